"""The sentence model: its encoder, its slots, and what it does with requests out of scope."""

import json

import numpy as np
import pytest
import tiny
import torch
import transformers
from safetensors.torch import save_file

from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError
from nlusift.models import calibration, checkpoint, language
from nlusift.models.settings import FrozenSettings
from nlusift.training.fit import Recipe, fit
from nlusift.training.train import train_model

TRAIN = tiny.rows(120)
TEXTS = ["play jazz", "uma umb forecast new delhi umc"]


def trained(folder, rows=TRAIN, name="sentence", **changes):
    settings = tiny.settings(name, folder / "encoder", **changes)
    checkpoint.save(train_model(settings, rows, (), 0, runtime=tiny.QUIET)[0], settings, folder / "model")
    return checkpoint.load(folder / "model", tiny.QUIET)


def described(folder, pooling, prompts=None, dense=None):
    """An encoder with the files that sentence-transformers keeps beside it."""
    modules = [{"path": "", "type": "Transformer"}, {"path": "1_Pooling", "type": "models.Pooling"}]
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    if dense is not None:
        modules.append({"path": "2_Dense", "type": "models.Dense"})
        (folder / "2_Dense").mkdir()
        sizes = {"in_features": 32, "out_features": len(dense), "bias": False}
        activation = {"activation_function": "torch.nn.modules.activation.Tanh"}
        (folder / "2_Dense/config.json").write_text(json.dumps(sizes | activation))
        save_file({"linear.weight": dense}, folder / "2_Dense/model.safetensors")
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts or {}))
    return FrozenSettings(name="frozen", encoder=str(folder)).load_encoder(TRAIN, tiny.QUIET)


def states(folder, text):
    model, tokenizer = (
        transformers.AutoModel.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    return model.eval()(torch.tensor([tokenizer(text)["input_ids"]])).last_hidden_state[0].detach()


@pytest.mark.parametrize("kind", ["bert", "mpnet"])
@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_mean_tokens": True}, lambda h: h.mean(dim=0)),
        ({"pooling_mode_cls_token": True}, lambda h: h[0]),
        ({"pooling_mode": "max"}, lambda h: h.amax(dim=0)),
        ({"pooling_mode": "lasttoken"}, lambda h: h[-1]),
    ],
)
def test_an_encoder_pools_in_its_own_way(tmp_path, kind, pooling, pool):
    tiny.encoder(tmp_path, kind)
    expected = torch.nn.functional.normalize(torch.stack([pool(states(tmp_path, text)) for text in TEXTS]))
    np.testing.assert_allclose(described(tmp_path, pooling).embed(TEXTS), expected, atol=1e-5)


def test_an_encoders_prompt_and_dense_layer_are_used(tmp_path):
    tiny.encoder(tmp_path)
    dense, prompts = torch.randn(8, 32), {"prompts": {"task": "noon wake "}, "default_prompt_name": "task"}
    encoder = described(tmp_path, {"pooling_mode": "mean", "include_prompt": False}, prompts, dense)
    expected = (dense @ states(tmp_path, "noon wake play jazz")[3:].mean(dim=0)).tanh()
    np.testing.assert_allclose(encoder.embed(["play jazz"])[0], expected / expected.norm(), atol=1e-5)
    assert encoder.encode(["play jazz"])[0].subwords == [[3], [4]]


@pytest.mark.parametrize(
    ("texts", "encoder"),
    [
        (["what is my balance", "play some jazz please", "set an alarm for seven"], language.ENGLISH_ENCODER),
        (["wie ist mein Kontostand", "spiel bitte etwas Jazz", "stell den Wecker"], language.MULTILINGUAL_ENCODER),
        (["我的余额是多少", "放点爵士乐"], language.MULTILINGUAL_ENCODER),
        (["what is the balance of my account"] * 40 + ["quel est mon solde"] * 8, language.MULTILINGUAL_ENCODER),
        ((["what is the balance of my account"] * 9 + ["我的余额是多少"]) * 8, language.MULTILINGUAL_ENCODER),
        (
            (["what is the balance of my account"] * 9 + ["wie hoch ist mein Kontostand"]) * 8,
            language.MULTILINGUAL_ENCODER,
        ),
        (["what is the balance of my account"] * 20 + ["muchas gracias por todo"], language.ENGLISH_ENCODER),
    ],
)
def test_the_encoder_knows_the_training_rows_language_and_is_named(texts, encoder):
    rows, settings = [Utterance(text, "a") for text in texts], FrozenSettings(name="frozen")
    assert settings.settled(rows).encoder == encoder
    assert encoder in settings.notes(rows)[0]


def test_characters_that_the_encoder_lacks_are_learnt_and_any_others_are_named(tmp_path, caplog):
    model = trained(tmp_path, [*TRAIN, *[Utterance("👍", "yes"), Utterance("👎", "no")] * 8])
    assert [len({row.ids[1] for row in model.encode(["👍", "👎", "🦆"])})] == [3]
    model.predict(["play 👍"])
    assert not caplog.messages
    model.predict(["play 🦆"])
    assert 'cannot read, as in "🦆"' in caplog.text


@pytest.mark.parametrize("name", ["sentence", "slot_gated"])
def test_slots_come_back_with_their_roles_and_synonyms(tmp_path, name):
    def trip(verb, first, second):
        start, values = len(verb) + len(first) + 6, {"new delhi": {"value": "DEL"}}
        slots = (
            Slot("city", len(verb) + 1, len(verb) + 1 + len(first), {"role": "from", **values.get(first, {})}),
            Slot("city", start, start + len(second), {"role": "to", **values.get(second, {})}),
        )
        return Utterance(f"{verb} {first} uma {second}", verb, slots=slots)

    cities = ["oslo", "new delhi", "rock"]
    rows = [trip(verb, a, b) for verb in ("play", "wake") for a in cities for b in cities] * 4
    assert trained(tmp_path, rows, name, steps=150).predict([rows[1].text])[0].slots == rows[1].slots


def test_a_slot_that_ends_inside_a_word_is_learnt(tmp_path):
    rows = [Utterance(f"{v} at {h}pm", v, slots=(Slot("hour", 8, 9),)) for v in ("wake", "call") for h in range(1, 9)]
    assert trained(tmp_path, rows, "slot_gated").predict(["wake at 3pm"])[0].slots == (Slot("hour", 8, 9),)


def test_rows_that_do_not_mark_slots_do_not_teach_that_there_are_none(tmp_path):
    unmarked = [Utterance(row.text, row.intent) for row in tiny.rows(300, seed=2)]
    assert trained(tmp_path, [*TRAIN[:60], *unmarked], steps=150).predict(["play jazz"])[0].slots == (
        Slot("genre", 5, 9),
    )


def test_rows_of_an_out_of_scope_intent_are_out_of_scope(tmp_path):
    chatter = [Utterance(f"{a} {b}", "out_of_scope") for a in tiny.FILLER[:6] for b in tiny.FILLER[:6]]
    inside, outside = trained(tmp_path, [*TRAIN, *chatter]).predict(["play jazz", "umb ume"])
    assert (inside.extra["out_of_scope"], outside.extra["out_of_scope"]) == (False, True)
    assert inside.extra["scope_score"] > 0.5 > outside.extra["scope_score"]


def test_an_intents_name_is_one_more_row(tmp_path):
    names = ["PlayMusic", "card_arrival", "faq/ask-PIN", "17", "out_of_scope"]
    network = tiny.settings("sentence", tmp_path).build([Utterance("play", name) for name in names])
    assert sorted(row.text for row in network.training_rows([])) == ["card arrival", "faq ask pin", "play music"]


@pytest.mark.parametrize("intents", [2, 4])
def test_the_frozen_model_learns_saves_and_loads(tmp_path, intents):
    rows = [row for row in TRAIN if row.intent in list(tiny.KEYWORDS)[:intents]]
    settings = FrozenSettings(name="frozen", encoder=tiny.encoder(tmp_path / "encoder"), inverse_penalty=1e4)
    checkpoint.save(train_model(settings, rows, (), 0, runtime=tiny.QUIET)[0], settings, tmp_path / "model")
    answers = checkpoint.load(tmp_path / "model", tiny.QUIET).predict([row.text for row in rows])
    assert np.mean([a.intent == row.intent for a, row in zip(answers, rows, strict=True)]) > 0.9
    assert "ignores the slots" in settings.notes(rows)[0]


def test_a_row_too_long_to_train_on_is_refused(tmp_path):
    with pytest.raises(UserError, match="at most 8,192"):
        trained(tmp_path, [*TRAIN, Utterance("play " * 9000, "play")])


def test_calibration_sees_only_rows_that_training_has_not_met_and_all_are_learnt_in_the_end(tmp_path, monkeypatch):
    rows = list({row.text: row for row in TRAIN}.values())
    settings, met, seen = tiny.settings("sentence", tmp_path, typos=0, epochs=5), set(), []
    network = settings.build(rows)
    texts = {tuple(row.ids): row.text for row in network.encode([row.text for row in rows])}

    def note(batch):
        met.update(texts.get(tuple(ids.tolist())) for ids in batch.ids.split(batch.widths))
        return batch

    monkeypatch.setattr(network, "calibrate", lambda _, held: seen.append(({row.text for row in held}, set(met))))
    fit(lambda: network, rows, (), settings, 0, recipe=Recipe(augment=note), runtime=tiny.QUIET)
    ((held, met_before),) = seen
    assert len(held) == pytest.approx(len(rows) / 5, abs=3)
    assert not held & met_before
    assert met >= {row.text for row in rows}


def test_the_scale_is_the_one_that_the_answers_were_drawn_with():
    torch.manual_seed(0)
    cosines = torch.rand(4000, 5)
    assert calibration.scale(cosines, (9 * cosines).softmax(dim=1).multinomial(1)[:, 0]) == pytest.approx(9, rel=0.06)


def test_the_threshold_rejects_one_row_in_twenty_and_is_lenient_on_few():
    assert calibration.threshold([n / 100 for n in range(1, 100)]) == 0.05
    assert calibration.threshold([0.9, 0.8, 0.85]) == pytest.approx(0.2 * 0.8 + 0.8 * calibration.USUAL_THRESHOLD)
