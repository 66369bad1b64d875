"""What the benchmarks work on: public corpora, models trained on them, and synthetic pools and logs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import nlusift
from nlusift.config.overrides import parse_overrides
from nlusift.data.splits import Split, split
from nlusift.data.utterance import Utterance
from nlusift.runs.config import RunConfig
from nlusift.runs.expand import configure
from nlusift.runs.request import Options, read_request

FILES = 20


def configured(line: str) -> tuple[RunConfig, Split]:
    """The settings and the data of `nlusift run LINE`."""
    request = read_request(parse_overrides([*line.split(), "runtime.progress=false"]), Options)
    [config] = configure([request.axes], request.composer, request.launcher)
    return config, split(config.dataset.load(), config.split, config.seed)


def trained(line: str, folder: Path) -> Path:
    """A run's folder. The stage store keeps the model, so only the first benchmark to need it waits."""
    nlusift("run", *line.split(), "tracking=none", f"out={folder}")
    return folder


def labelled(rows: Sequence[Utterance]) -> tuple[list[str], list[str]]:
    return [row.text for row in rows], [row.intent or "" for row in rows]


def synthetic_pool(rows: Sequence[Utterance], size: int, seed: int = 0) -> pl.DataFrame:
    """Real rows, each followed by two words drawn from all their words, so that few are alike."""
    texts, intents = map(pl.Series, labelled(rows))
    words = texts.str.split(" ").explode()
    random = np.random.default_rng(seed)
    drawn = random.integers(len(texts), size=size)
    first, second = (words[random.integers(len(words), size=size)] for _ in range(2))
    return pl.DataFrame({"text": texts[drawn] + " " + first + " " + second, "intent": intents[drawn]})


def write_pool(rows: Sequence[Utterance], size: int, folder: Path) -> Path:
    folder.mkdir()
    for file in range(FILES):
        synthetic_pool(rows, size // FILES, file).write_parquet(folder / f"{file:02}.parquet")
    return folder


def write_scores(rows: Sequence[Utterance], path: Path) -> Path:
    """Random word scores for the words of every fifth row, as if those were a model's errors."""
    errors = pl.DataFrame(dict(zip(("word", "label"), labelled(rows[::5]), strict=True)))
    pairs = errors.with_columns(pl.col("word").str.split(" ")).explode("word").unique(maintain_order=True)
    pairs.with_columns(score=np.random.default_rng(0).exponential(size=len(pairs))).write_csv(path)
    return path


def write_logs(rows: Sequence[Utterance], turns: int, folder: Path) -> Path:
    """Shuffled dialogues of two turns: a fifth say `stop`, a tenth rephrase, and nearly all other texts differ."""
    folder.mkdir()
    texts = pl.Series([row.text for row in rows])
    random = np.random.default_rng(0)
    for file in range(FILES):
        number = random.permutation(np.arange(file, turns, FILES))
        dialogue = number // 2
        request = np.where(dialogue % 10 == 0, dialogue, number * 7919) % len(texts)
        frame = pl.DataFrame({"n": number, "d": dialogue, "request": request, "said": texts[request]})
        frame.select(
            dialogue_id=pl.format("dialogue-{}", "d"),
            time=pl.from_epoch(1_700_000_000 + 4 * pl.col("n")),
            text=pl.when(pl.col("d") % 5 == 1).then(pl.lit("stop")).otherwise(pl.format("{} {}", "said", "n")),
            asr_confidence=pl.Series(random.beta(14, 2, len(number))),
            intent=pl.format("intent_{}", pl.col("request") % 60),
            interrupted=pl.Series(random.random(len(number)) < 0.05),
            arm=pl.when(pl.col("d") % 7 < 3).then(pl.lit("control")).otherwise(pl.lit("treatment")),
        ).write_parquet(folder / f"{file:02}.parquet")
    return folder


def plain(rows: Sequence[Utterance]) -> list[Utterance]:
    """The rows that are ASCII words and numbers alone, which any splitter splits alike."""
    return [row for row in rows if all(word.isalnum() and word.isascii() for word in row.text.split())]
