from dataclasses import replace

import pytest
import tiny
import torch
from sparsity.small_task import trained_task

from nlusift.sparsity.settings import FrequencySettings, SanitizeSettings, SparseEmbSettings, UnknownVectorSettings
from nlusift.sparsity.solvers import GroupDualAveraging
from nlusift.sparsity.task import Task
from nlusift.sparsity.vocabulary import ranked_vocabulary
from nlusift.training.fit import fit

TRAIN, VALID = tiny.rows(400), tiny.rows(40, seed=1)
PHASE2 = {
    "solver": "dual_averaging",
    "moves": "all",
    "suffixed": 0.5,
    "epochs": 1,
    "steps": 80,
    "batch_size": 32,
    "lr": 1e-3,
}
SEARCH = {"start": 0.001, "grid": 0.0001, "tolerance": 1, "max_fits": 8}


def method(kind=SparseEmbSettings, phase2=None, **changes):
    phase2 = {**PHASE2, "row_step": 0.3, **(phase2 or {})}
    return kind(**{"name": "any", "prune_share": 1, "refit": 0, "phase2": phase2, "search": SEARCH, **changes})


@pytest.fixture(scope="module")
def task():
    settings = tiny.settings("slot_gated")
    return trained_task(settings, TRAIN, VALID)


def filler_norms(network):
    return [network.embeddings.weight[network.rows[word]].norm().item() for word in tiny.FILLER]


def intents(network):
    return [row.intent for row in network.predict([row.text for row in VALID])]


def test_the_filler_goes_and_the_keywords_stay():
    settings = tiny.settings("att_birnn", joint=False, lr=1e-2)
    task = trained_task(settings, TRAIN, VALID)
    result = method().apply(task)
    assert not set(result.useful) & set(tiny.FILLER)
    assert set(tiny.KEYWORDS) <= set(result.useful)
    assert intents(result.network) == [row.intent for row in VALID]
    assert result.details["pseudo_words_left"] == 0
    assert result.details["fits"] <= 8
    assert result.network.embeddings.weight.shape == (len(result.useful) + 1, 16)
    ranked = ranked_vocabulary(task.counts, result)
    assert set(ranked["word"][: len(result.useful)]) == set(result.useful)
    assert set(ranked.filter(~ranked["useful"])["norm"]) == {0}


def test_without_a_penalty_every_word_stays(task):
    result = method(lam=0).apply(task)
    assert result.useful == task.network.vocabulary
    assert (result.details["lambda"], result.details["tau"], result.details["fits"]) == (0, 0, 1)


@pytest.mark.parametrize("solver", ["dual_averaging", "smoothed"])
def test_the_papers_choice_moves_only_the_embedding(task, solver):
    result = method(lam=0.05, tau=0.001, phase2={"moves": "embedding", "solver": solver, "lr": 0.03}).apply(task)
    before, after = task.network.state_dict(), result.network.state_dict()
    assert all(torch.equal(before[name], after[name]) for name in before if name != "embedding.weight")
    assert sum(result.norms[word] for word in tiny.FILLER) < 0.3 * sum(filler_norms(task.network))
    assert not after["embedding.weight"][0].any()


@pytest.mark.parametrize("solver", ["dual_averaging", "smoothed"])
def test_an_interrupted_phase_2_resumes_to_the_same_weights(task, tmp_path, solver):
    def interrupted_fit(name, inputs, build, train, schedule, recipe):
        steps = iter(range(50))

        def augment(batch):
            if next(steps, None) is None:
                raise InterruptedError
            return recipe.augment(batch)

        options = {"runtime": tiny.QUIET, "scratch": tmp_path}
        with pytest.raises(InterruptedError):
            fit(build, train, VALID, schedule, 0, recipe=replace(recipe, augment=augment), **options)
        assert any(tmp_path.iterdir())
        return fit(build, train, VALID, schedule, 0, recipe=recipe, **options)[0]

    settings = method(lam=0.01, phase2={"solver": solver})
    assert settings.apply(replace(task, fit=interrupted_fit)).norms == settings.apply(task).norms


def test_dual_averaging_finds_the_group_lassos_known_solution(task):
    """The minimum of `½‖E − A‖² + λ Σ‖E_i‖` shrinks each row of A by λ."""
    network = task.network.with_vocabulary(["play", "pause"])
    goal = torch.zeros(3, 16)
    goal[1, :2], goal[2, :2] = torch.tensor([3.0, 4.0]), torch.tensor([0.3, 0.4])
    optimiser = GroupDualAveraging(network, lr=1e-3, lam=1.0, row_step=3.0)
    for _ in range(1500):
        ((network.embeddings(torch.arange(3)) - goal).square().sum() / 2).backward()
        optimiser.step()
    torch.testing.assert_close(network.embeddings.weight[1].detach(), goal[1] * 4 / 5, atol=0.02, rtol=0)
    assert not network.embeddings.weight[2].any()


def test_the_frequency_control_keeps_as_many_words_as_sparse_emb(task):
    sparse, frequent = method(lam=0.01).apply(task), method(FrequencySettings, lam=0.01, refit=0.5).apply(task)
    assert 0 < len(frequent.useful) == len(sparse.useful) < len(task.counts)
    dropped = task.counts.keys() - set(frequent.useful)
    assert min(task.counts[word] for word in frequent.useful) >= max(task.counts[word] for word in dropped)
    assert sorted(frequent.useful) == frequent.network.vocabulary


def test_after_sanitisation_an_unknown_word_reads_as_the_trained_blank(task):
    result = method(SanitizeSettings, lam=0.01).apply(task)
    assert len(result.sanitized) == len(TRAIN)
    assert any(".BLK" in row.text for row in result.sanitized)
    unknown, blanked = result.network.class_probabilities(["zzz play jazz", ".BLK play jazz"])
    assert unknown == pytest.approx(blanked, abs=1e-6)
    assert result.network.embeddings.weight[0].any()
    assert not task.network.embeddings.weight[0].any()


def test_the_unknown_vector_control_trains_that_vector_and_keeps_every_word(task):
    rows = [*TRAIN, *(type(TRAIN[0])(f"play rare{i}", "play") for i in range(20))]
    start = Task(task.network.settings.build(rows), rows, [], task.fit)
    network = UnknownVectorSettings(name="unknown_vector", rate=0.5).apply(start).network
    assert network.embeddings.weight[0].any()
    assert network.vocabulary == start.network.vocabulary
