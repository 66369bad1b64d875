"""Defect rates by arm, domain and frequency, with intervals over dialogues (Schroedl et al., section 6.3)."""

from collections.abc import Iterable
from statistics import NormalDist

import polars as pl

from nlusift.errors import UserError
from nlusift.settings import suggest

CONTROL_NAMES = ("control", "baseline", "a")
MIN_DEFECTIVE_DIALOGUES = 5
"""With fewer in either arm the normal approximation is poor, and no interval is given."""

_CELL = ["domain", "traffic"]


def compare_arms(dialogues: Iterable[pl.DataFrame], control: str | None) -> pl.DataFrame:
    """Each arm against the control, overall (a null `domain`) and by domain, on `all` and `tail` traffic.

    Turns of one dialogue fail together, so the dialogue is the unit: a rate is a ratio of two sums over dialogues,
    and its variance comes from the delta method. The 95% interval and the test are on the log of the rates' ratio.
    """
    rates = _rates(pl.concat(_sums(turns) for turns in dialogues).group_by("arm", *_CELL).sum())
    control = _control(rates["arm"].unique().sort().to_list(), control)
    both = rates.filter(pl.col("arm") != control).join(
        rates.filter(pl.col("arm") == control), on=_CELL, how="left", suffix="_control", nulls_equal=True
    )
    ratio = pl.when(pl.col("defect_rate_control") > 0).then(pl.col("defect_rate") / pl.col("defect_rate_control"))
    error = (pl.col("log_variance") + pl.col("log_variance_control")).sqrt().replace(0, None)
    normal = NormalDist()
    margin = normal.inv_cdf(0.975) * error
    return both.sort("arm", *_CELL).select(
        "arm",
        pl.lit(control).alias("control"),
        *_CELL,
        "turns",
        "turns_control",
        "defect_rate",
        "defect_rate_control",
        relative_change=ratio - 1,
        low=ratio / margin.exp() - 1,
        high=ratio * margin.exp() - 1,
        p=(ratio.log().abs() / error).map_elements(lambda z: 2 * normal.cdf(-z), pl.Float64),
    )


def _sums(turns: pl.DataFrame) -> pl.DataFrame:
    mixed = turns.filter(pl.col("arm").n_unique().over("dialogue_id") > 1)
    if len(mixed):
        raise UserError(
            f"Dialogue {mixed['dialogue_id'].min()!r} has turns in more than one arm. "
            "A dialogue belongs to one arm, and its id must be unique across all the logs."
        )
    turns = turns.select("dialogue_id", "arm", "domain", "infrequent", "defect", traffic=pl.lit("all"))
    turns = pl.concat([turns, turns.filter("infrequent").with_columns(traffic=pl.lit("tail"))])
    turns = pl.concat([turns.drop_nulls("domain"), turns.with_columns(domain=pl.lit(None, pl.String))])
    t, d = pl.col("t").cast(pl.Float64), pl.col("d").cast(pl.Float64)
    return (
        turns.group_by("arm", *_CELL, "dialogue_id")
        .agg(t=pl.len(), d=pl.col("defect").sum())
        .group_by("arm", *_CELL)
        .agg(n=pl.len(), bad=(d > 0).sum(), t=t.sum(), d=d.sum(), tt=(t * t).sum(), dd=(d * d).sum(), td=(t * d).sum())
    )


def _rates(sums: pl.DataFrame) -> pl.DataFrame:
    n, bad, t, d, tt, dd, td = map(pl.col, ("n", "bad", "t", "d", "tt", "dd", "td"))
    rate = d / t
    residuals = (dd - 2 * rate * td + rate**2 * tt).clip(0)
    return sums.select(
        "arm",
        *_CELL,
        turns=t.cast(pl.Int64),
        defect_rate=rate,
        log_variance=pl.when(bad >= MIN_DEFECTIVE_DIALOGUES).then(n / (n - 1) * residuals / d**2),
    )


def _control(arms: list[str], control: str | None) -> str:
    if len(arms) < 2:
        raise UserError(f"The logs hold one arm, {arms[0]}. An A/B test needs the logs of two.")
    if control is None:
        usual = [arm for arm in arms if arm.casefold() in CONTROL_NAMES]
        if len(usual) != 1:
            raise UserError(f"Say which arm is the control: control=NAME, one of {', '.join(arms)}.")
        return usual[0]
    if control not in arms:
        raise UserError(f"The logs have no arm {control}; {suggest(control, arms)}")
    return control
