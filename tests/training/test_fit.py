import os
import signal

import pytest
import tiny
import torch

from nlusift.errors import UserError
from nlusift.models.settings import RuntimeSettings
from nlusift.training.fit import Recipe, fit

TRAIN, VALID = tiny.rows(64), tiny.rows(20, seed=1)
SETTINGS = tiny.settings("slot_gated", epochs=4, dropout=0.5)


def train(settings=SETTINGS, seed=0, runtime=tiny.QUIET, **options):
    return fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, seed, runtime=runtime, **options)


def counting(at=None, act=None):
    """A recipe that changes nothing but counts its steps, and acts on one of them."""
    steps = []

    def augment(batch):
        steps.append(batch)
        if len(steps) == at:
            act()
        return batch

    return Recipe(augment=augment), steps


def test_a_seed_settles_the_weights():
    first, again, other = (train(seed=seed)[0].embeddings.weight for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize(
    ("sent", "raised"), [(signal.SIGTERM, SystemExit), (signal.SIGINT, KeyboardInterrupt)], ids=["SIGTERM", "Ctrl-C"]
)
def test_an_interrupted_fit_goes_on_from_its_last_epoch_to_the_very_same_weights(tmp_path, sent, raised):
    recipe, whole = counting()
    undisturbed, curve = train(recipe=recipe)
    with pytest.raises(raised) as stop:
        train(recipe=counting(len(whole) // 2 + 2, lambda: os.kill(os.getpid(), sent))[0], scratch=tmp_path)
    assert getattr(stop.value, "code", 143) == 143
    recipe, rest = counting()
    resumed, resumed_curve = train(recipe=recipe, scratch=tmp_path)
    assert len(rest) == len(whole) // 2
    assert resumed_curve == curve
    torch.testing.assert_close(resumed.state_dict(), undisturbed.state_dict(), rtol=0, atol=0)


def test_a_small_training_set_gets_the_steps_that_its_intents_need():
    recipe, steps = counting()
    train(SETTINGS.model_copy(update={"epochs": None, "steps": 60, "steps_per_intent": 10}), recipe=recipe)
    assert 90 <= len(steps) < 90 * 1.3


def test_patience_stops_a_fit_that_no_longer_gains():
    _, curve = train(SETTINGS.model_copy(update={"epochs": 20, "lr": 1e-9, "patience": 2}))
    assert len(curve) == 3


def test_a_diverged_fit_is_an_error():
    with pytest.raises(UserError, match="diverged"):
        train(recipe=Recipe(penalty=lambda network: network.embeddings.weight.sum() * float("nan")))


@pytest.mark.parametrize("name", ["classifier", "ic_ner"])
def test_mixed_precision_trains_and_keeps_fp32_weights(tmp_path, name):
    settings = tiny.settings(name, tmp_path, steps=30)
    network, curve = train(settings, runtime=RuntimeSettings(device="cpu", precision="bf16", progress=False))
    assert curve[-1]["loss"] < curve[0]["loss"]
    assert {p.dtype for p in network.parameters()} == {torch.float32}


@pytest.mark.parametrize(
    ("precision", "native", "width", "expected"),
    [
        ("auto", True, 384, torch.bfloat16),
        ("auto", False, 384, torch.float32),
        ("auto", True, 32, torch.float32),
        ("fp32", True, 384, torch.float32),
    ],
)
def test_a_cpu_trains_in_bf16_only_where_that_is_faster(tmp_path, monkeypatch, precision, native, width, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    settings = tiny.settings("classifier", tmp_path, epochs=1)
    tiny.encoder(tmp_path, width=width)
    network, seen = settings.build(TRAIN), set()
    network.register_forward_hook(lambda _, __, logits: seen.add(logits.intents.dtype))
    runtime = RuntimeSettings(device="cpu", precision=precision, progress=False)
    fit(lambda: network, TRAIN[:16], [], settings, 0, runtime=runtime)
    assert seen == {expected}


def test_training_on_the_used_rows_of_the_table_gives_the_weights_of_training_on_all(tmp_path, monkeypatch):
    settings = tiny.settings("classifier", tmp_path, steps=20)
    rows = [row for row in tiny.rows(60) if row.intent != "wake"]

    def weights():
        return fit(lambda: settings.build(rows), rows, tiny.rows(8, 1), settings, 0, runtime=tiny.QUIET)[0].state_dict()

    compact = weights()
    monkeypatch.delattr("nlusift.models.transformer.Transformer.limited_to")
    torch.testing.assert_close(compact, weights(), atol=1e-4, rtol=0)
