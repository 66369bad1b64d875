import numpy as np
import polars as pl
import pytest
from report.made_up_runs import counts_of
from scipy import stats

from nlusift.metrics.scores import weighted_score
from nlusift.report.statistics import Sample, holm, influence, paired


def accuracy(right, rows=""):
    """The textbook influence of a mean, whose squares sum to s² / n."""
    n = len(right)
    return Sample(right.mean(), np.arange(n), (right - right.mean()) / np.sqrt(n * (n - 1)), rows)


def experiment(rng, seeds, gain, seed_sd, utterance_sd, utterances=500):
    """An arm whose true gain over the control's 0.6 is `gain`, on a fresh test set and fresh seeds."""
    ease = rng.uniform(0.4, 0.8, utterances)
    helped = rng.choice([-utterance_sd, utterance_sd], utterances)
    luck = rng.random((seeds, utterances))
    arm_luck = np.where(rng.random(luck.shape) < 0.1, rng.random(luck.shape), luck)
    arm = arm_luck < ease + gain + helped + rng.normal(0, seed_sd, (seeds, 1))
    return [accuracy(right) for right in arm], [accuracy(right) for right in luck < ease]


@pytest.mark.parametrize(
    ("seeds", "seed_sd", "utterance_sd", "most"),
    [
        (2, 0.03, 0.0, 0.975),
        (2, 0.0, 0.15, 1.0),  # two seeds say little about their own spread, so the interval errs on the wide side
        (3, 0.03, 0.0, 0.975),
        (3, 0.01, 0.15, 0.995),
        (5, 0.0, 0.0, 0.98),
        (5, 0.02, 0.1, 0.98),
        (5, 0.0, 0.15, 0.98),
    ],
)
def test_intervals_cover_the_truth_about_95_times_in_100(seeds, seed_sd, utterance_sd, most):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(500):
        arm, control = experiment(rng, seeds, 0.02, seed_sd, utterance_sd)
        absolute, relative = paired(arm, control), paired(arm, control, relative=True)
        covered.append(
            [abs(absolute.mean - 0.02) <= absolute.margin, abs(relative.mean - 0.02 / 0.6) <= relative.margin]
        )
    assert all(0.925 <= share <= most for share in np.mean(covered, axis=0))


def test_an_effect_of_the_detectable_size_is_found_about_four_times_in_five():
    rng = np.random.default_rng(0)
    size = np.mean([paired(*experiment(rng, 5, 0.03, 0.015, 0.05)).detectable for _ in range(100)])
    found = [paired(*experiment(rng, 5, size, 0.015, 0.05)).p < 0.05 for _ in range(300)]
    assert 0.7 <= np.mean(found) <= 0.9


def test_without_test_set_variation_it_is_scipys_paired_t_test():
    arm, control = [0.91, 0.95, 0.92, 0.96], [0.90, 0.91, 0.92, 0.93]
    found = paired(*([Sample(score, np.arange(9), np.zeros(9)) for score in side] for side in (arm, control)))
    expected = stats.ttest_rel(arm, control)
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(expected.confidence_interval())
    assert found.p == pytest.approx(expected.pvalue, rel=1e-3)


def test_one_seed_gives_the_paired_interval_over_utterances_and_no_p_value():
    arm, control = np.random.default_rng(0).random((2, 200)) < 0.8
    found = paired([accuracy(arm)], [accuracy(control)])
    expected = stats.ttest_rel(arm * 1.0, control * 1.0).confidence_interval()
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(expected)
    assert found.p is None and found.detectable is None


def test_seeds_that_agree_do_not_hide_the_test_sets_variation():
    arm, control = np.arange(700) < 683, np.arange(700) < 682
    found = paired([accuracy(arm)] * 5, [accuracy(control)] * 5)
    assert found.p == pytest.approx(stats.ttest_rel(arm * 1.0, control * 1.0).pvalue, rel=1e-3)


def test_seeds_that_tie_by_chance_are_no_surer_than_the_test_set_allows():
    rows = np.arange(700)
    # Each seed gains a net five utterances, and no two gain the same ones.
    arms = [(rows >= 100) ^ np.isin(rows, [*range(k, k + 10), *range(200 + k, 205 + k)]) for k in (0, 10)]
    found = paired([accuracy(arm) for arm in arms], [accuracy(rows >= 100)] * 2)
    expected = stats.ttest_rel(np.mean(arms, axis=0), (rows >= 100) * 1.0).confidence_interval()
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(expected)


def test_identical_arms_do_not_differ():
    same = [accuracy(np.arange(50) < 40)] * 3
    found = paired(same, same)
    assert (found.mean, found.margin, found.p) == (0, 0, 1)


def test_runs_on_different_utterances_are_not_paired_row_by_row():
    arm, control = np.arange(300) < 250, np.arange(400) < 300
    found = paired([accuracy(arm, "a")], [accuracy(control, "b")])
    welch = stats.ttest_ind(arm * 1.0, control * 1.0, equal_var=False).confidence_interval()
    assert found.margin == pytest.approx((welch.high - welch.low) / 2, rel=0.01)


@pytest.mark.parametrize("metric", ["intent_acc", "slot_f1", "semer"])
def test_the_jackknife_agrees_with_scipys_bootstrap(metric):
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 5, 400)
    counts = counts_of(rng.random(400) < 0.8).with_columns(
        slots_gold=gold,
        slots_right=(right := rng.binomial(gold, 0.8)),
        slots_predicted=right + rng.poisson(0.3, 400),
        semer_errors=gold - right,
        semer_labels=gold + 1,
        domain=pl.Series(rng.choice(["a", "b", "c"], 400)),
    )

    def resampled(rows, axis):
        return weighted_score(metric, counts, np.array([np.bincount(own, minlength=400) * 1.0 for own in rows]))

    expected = stats.bootstrap([np.arange(400)], resampled, n_resamples=3000, method="percentile", rng=rng)
    assert np.linalg.norm(influence(metric, counts)[1]) == pytest.approx(expected.standard_error, rel=0.05)


def test_four_rewrites_of_an_utterance_count_as_one_observation():
    right = np.arange(100) < 80
    rewrites = counts_of(np.tile(right, 4), source=np.tile(np.arange(100), 4))
    assert np.linalg.norm(influence("intent_acc", rewrites)[1]) == pytest.approx(stats.sem(right * 1.0), rel=1e-4)


def test_holm_steps_down():
    # Sorted: 0.005 × 4, 0.01 × 3, 0.03 × 2, and 0.04 raised to the 0.06 before it.
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]
