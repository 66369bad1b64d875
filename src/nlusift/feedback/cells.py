"""Times, flags and confidences as people export them. Each parser gives null for a value that it cannot read."""

import itertools

import polars as pl

_TRUE = ("true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai", "verdadero")
_FALSE = ("false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso")
_MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", r"\n")

_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d %Y", "%a %d %B %Y")
_SLASHED_DATES = (("%d/%m/%Y", "%d-%m-%Y"), ("%m/%d/%Y", "%m-%d-%Y"))
_CLOCKS = ("%H:%M:%S%.f", "%H:%M:%S%.f%#z", "%I:%M:%S%.f %p", "%H:%M", "%H:%M%#z", "%I:%M %p")
_EXCEL_DAYS = (36_526, 73_051)
"""The years 2000 to 2099, as a spreadsheet counts days."""


class AmbiguousTimes(ValueError):
    """Times that can be read in two ways. The message is the way out."""

    def __init__(self, which: pl.Series, message: str) -> None:
        super().__init__(message)
        self.which = which


def as_text(cells: pl.Series) -> pl.Series:
    """Trimmed text, and null for whatever stands for no value."""
    text = cells.cast(pl.String).str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(_MISSING).fill_null(False), None)


def flags(text: pl.Series) -> pl.Series:
    meanings = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
    return text.str.to_lowercase().replace_strict(meanings, default=None, return_dtype=pl.Boolean)


def numbers(text: pl.Series) -> pl.Series:
    values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return values.set(values.is_finite().not_().fill_null(False), None)


def confidences(text: pl.Series) -> pl.Series:
    values = numbers(text.str.strip_chars_end("% \xa0")) / (1 + 99 * text.str.ends_with("%").cast(pl.Int8))
    return values.set(values.is_between(0, 1).not_().fill_null(False), None)


def seconds(text: pl.Series, time_format: str | None) -> pl.Series:
    """Seconds since 1970. A time without a zone counts as UTC; only the gaps within a dialogue matter."""
    if time_format == "seconds":
        return numbers(text)
    if time_format == "excel":
        return (numbers(text) - 25_569) * 86_400
    if time_format is not None:
        return _parsed(text, time_format)
    counts = numbers(text)
    if counts.null_count() < len(counts) and counts.is_between(*_EXCEL_DAYS).all():
        raise AmbiguousTimes(
            counts.is_not_null(),
            "may count seconds or a spreadsheet's days. Give time_format=seconds or time_format=excel",
        )
    # Since 1970 in seconds, or in milli-, micro- or nanoseconds.
    for _ in range(3):
        counts = counts.zip_with((counts < 1e11).fill_null(True), counts / 1000)
    if counts.null_count() == text.null_count():
        return counts
    text = (
        text.str.replace(r"(\d)T(\d)", "$1 $2")
        .str.replace(r"\s*(Z|UTC|GMT)$", "")
        .str.replace(r"(:\d\d),(\d)", "$1.$2")
    )
    text = text.str.replace_all(r"[,\s]+", " ").str.replace(r" ([+-]\d\d:?\d*)$", "$1")
    found = _fill(counts, text, _DATES)
    day_first, month_first = (_fill(found, text, dates) for dates in _SLASHED_DATES)
    if day_first.null_count() == month_first.null_count() and not day_first.equals(month_first):
        raise AmbiguousTimes(
            day_first.ne_missing(month_first),
            "may have the day or the month first. "
            "Give a pattern such as time_format='%d/%m/%Y %H:%M:%S' or time_format='%m/%d/%Y %I:%M:%S %p'",
        )
    return min(day_first, month_first, key=pl.Series.null_count)


def _fill(found: pl.Series, text: pl.Series, dates: tuple[str, ...]) -> pl.Series:
    for date, clock in itertools.product(dates, _CLOCKS):
        if found.null_count() > text.null_count():
            parsed = _parsed(text, f"{date} {clock}")
            # `%Y` also takes the `01` of `01/02/2024`, and a year in two digits: neither gives a time after 1970.
            found = found.zip_with(found.is_not_null() | (parsed < 0).fill_null(True), parsed)
    return found


def _parsed(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.to_datetime(pattern, time_unit="us", strict=False).dt.epoch("us") / 1e6
