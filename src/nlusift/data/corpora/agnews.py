"""AG News: the official corpus, and a subset of its training rows."""

from pathlib import Path

import polars as pl

from nlusift.atomic import atomic
from nlusift.data.corpora import sources
from nlusift.data.corpus import Corpus, DatasetSettings
from nlusift.data.formats import hub
from nlusift.data.splits import partition
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

HUB_NAME = "fancyzhx/ag_news"
CLASSES = ("World", "Sports", "Business", "Sci/Tech")
OFFICIAL_ROWS = {"train": 120_000, "test": 7_600}
VALID_SIZE = 7_600
BASE_SIZE = 32_768


class AgNewsSettings(DatasetSettings):
    name: str = "agnews"

    def load(self) -> Corpus:
        return _corpus(_official("train"), _official("test"))


class AgNewsSubsetSettings(AgNewsSettings):
    name: str = "agnews_subset"

    def load(self) -> Corpus:
        files = sources.fetch("agnews")
        train = pl.read_csv(files["train_subset.csv"])
        note = (
            f"agnews_subset has {len(train):,} of AG News's {OFFICIAL_ROWS['train']:,} training rows, gathered from "
            "public copies and not compared with the official file, so its pool is smaller than the paper's."
        )
        return _corpus(train, _read_csv(files["test.csv"]), note)


def _corpus(train: pl.DataFrame, test: pl.DataFrame, *notes: str) -> Corpus:
    train_rows, test_rows = (
        [Utterance(text, CLASSES[label]) for text, label in frame.select("text", "label").iter_rows()]
        for frame in (train, test)
    )
    train_rows, valid = partition(train_rows, len(train_rows) - VALID_SIZE, seed=0)
    return Corpus(train_rows, valid, {"test": test_rows}, base_size=BASE_SIZE, notes=notes)


def _official(part: str) -> pl.DataFrame:
    path = sources.local_file(f"agnews/{part}.csv")
    frame = _read_csv(path) if path else _from_hub(part)
    if len(frame.drop_nulls().filter(pl.col("label").is_between(0, len(CLASSES) - 1))) != OFFICIAL_ROWS[part]:
        raise _not_official(path or HUB_NAME)
    return frame


def _read_csv(path: Path) -> pl.DataFrame:
    """Zhang et al.'s layout (no header; a class from 1, a title, a description), joined as on the Hub."""
    try:
        frame = pl.read_csv(path, has_header=False, schema={"class": pl.Int64, "title": pl.String, "body": pl.String})
    except pl.exceptions.PolarsError:
        raise _not_official(path) from None
    return frame.select(text=pl.concat_str("title", "body", separator=" "), label=pl.col("class") - 1)


def _from_hub(part: str) -> pl.DataFrame:
    """Keep a copy, so that later runs neither wait for the Hub nor import `datasets`."""
    path = sources.download_folder() / "agnews" / f"{part}.parquet"
    if not path.exists():
        try:
            rows = hub.load_dataset(HUB_NAME, None, part)
        except hub.HubError as error:
            cause = f"{HUB_NAME} could not be loaded from the Hugging Face Hub ({error})"
            raise sources.unavailable([f"agnews/{part}.csv"], cause) from None
        with atomic(path) as draft:
            pl.DataFrame(rows.to_dict()).write_parquet(draft)
    return pl.read_parquet(path)


def _not_official(source: Path | str) -> UserError:
    return UserError(
        f"{source} is not the official AG News: that has {OFFICIAL_ROWS['train']:,} training and "
        f"{OFFICIAL_ROWS['test']:,} test rows of class (1-4), title and description, with no header. "
        "Read other data with dataset=files."
    )
