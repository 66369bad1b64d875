"""How well `audit` and `selection=clean` find wrong labels, beside cleanlab on the same embeddings. Nothing is timed.

python -m benchmarks.labels --peer ENV/bin/python --noisy-agnews samples10000valMed.csv [--publish]
"""

import argparse
import random
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

from nlusift.data.corpora.intents import IntentCorpusSettings
from nlusift.data.corpora.massive import MassiveSettings
from nlusift.data.corpora.sources import fetch
from nlusift.data.duplicates import dedup_key
from nlusift.data.noise import with_confusable_labels
from nlusift.data.splits import partition
from nlusift.data.utterance import Utterance
from nlusift.models.settings import FrozenSettings, RuntimeSettings
from nlusift.quality.audit import audit
from nlusift.selection.evidence import Evidence
from nlusift.selection.select import select
from nlusift.selection.shards import MemoryShard
from nlusift.selection.strategies.clean import Clean

PAGE = Path(__file__).parent.parent / "docs" / "audit.md"
OPENING, CLOSING = "<!-- benchmark: labels -->\n", "<!-- /benchmark -->"
MODEL = FrozenSettings(name="frozen", encoder="sentence-transformers/all-MiniLM-L6-v2", share_encoder=True)
POOL_ROWS, BASE_ROWS, TEST_ROWS = 3000, 300, 1000


class Case(NamedTuple):
    name: str
    base: list[Utterance]
    noisy: list[Utterance]
    true: list[Utterance]
    test: list[Utterance]


def simulated() -> Iterator[Case]:
    for name in ("banking77", "clinc150", "hwu64"):
        corpus = IntentCorpusSettings.parse({"name": name}).load()
        base, rest = partition(corpus.train, BASE_ROWS, seed=0)
        true, test = partition(rest, POOL_ROWS, seed=0)[0], partition(corpus.tests["test"], TEST_ROWS, seed=0)[0]
        yield Case(f"{name}, simulated", base, with_confusable_labels(true, 0.2, seed=0), true, test)


def slurp() -> Case:
    """The distinct transcripts of every second sentence, with the labels that SLURP's baseline gave them."""
    files, massive = fetch("slurp"), MassiveSettings().load()
    sentences = pl.read_ndjson(files["test.jsonl"]).sort("slurp_id")[1::2]
    truth = {
        recording["file"]: f"{row['scenario']}_{row['action']}"
        for row in sentences.iter_rows(named=True)
        for recording in row["recordings"]
    }
    heard = pl.read_ndjson(files["multi_slurp_hermit_predictions.jsonl"]).filter(pl.col("file").is_in(list(truth)))
    rows = heard.filter(pl.col("text") != "").unique("text", keep="first", maintain_order=True).to_dicts()
    noisy = [Utterance(row["text"], f"{row['scenario']}_{row['action']}") for row in rows]
    true = [Utterance(row["text"], truth[row["file"]]) for row in rows]
    spoken = set(map(str, sentences["slurp_id"]))
    test = [row for row in massive.tests["test"] if str(row.extra["id"]) not in spoken]
    return Case("SLURP, real", partition(massive.train, BASE_ROWS, seed=0)[0], noisy, true, test)


def noisy_agnews(path: Path) -> Case:
    rows = pl.read_csv(path, infer_schema=False).to_dicts()
    random.Random(0).shuffle(rows)
    true = [Utterance(row["text"], row["gt"]) for row in rows]
    noisy = [replace(row, intent=given["label"]) for row, given in zip(true[:POOL_ROWS], rows, strict=False)]
    return Case("NoisyAG-News, real", true[-BASE_ROWS:], noisy, true[:POOL_ROWS], true[POOL_ROWS:][:TEST_ROWS])


def cleanlab(python: Path, rows: list[Utterance], embeddings: np.ndarray) -> dict[str, np.ndarray]:
    labels = np.unique([row.intent for row in rows], return_inverse=True)[1]
    groups = np.unique([dedup_key(row.text) for row in rows], return_inverse=True)[1]
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(given, embeddings=embeddings, labels=labels, groups=groups)
        script = Path(__file__).parent / "peers" / "cleanlab_labels.py"
        subprocess.run([python, "-W", "ignore", "-P", script, given, found], check=True)
        return dict(np.load(found))


def measure(case: Case, python: Path) -> tuple[str, str]:
    """The case's line in each of the two tables."""

    def accuracy(added: list[Utterance]) -> float:
        guesses = MODEL.fit([*case.base, *added], 0, RuntimeSettings()).predict([row.text for row in case.test])
        return 100 * np.mean([guess.intent == row.intent for guess, row in zip(guesses, case.test, strict=True)])

    model = MODEL.fit(case.base, 0, RuntimeSettings())
    embeddings = model.embed([row.text for row in case.noisy])
    wrong = np.array([row.intent != true.intent for row, true in zip(case.noisy, case.true, strict=True)])
    peer = cleanlab(python, case.noisy, embeddings)
    scores = audit(case.noisy, embeddings).quality, peer["self_confidence"], peer["normalized_margin"]
    precisions = " | ".join(f"{100 * average_precision_score(wrong, -each):.1f}" for each in scores)

    evidence = Evidence("intent", model=model, train=case.base)
    clean = [pick.utterance for pick in select([MemoryShard(case.noisy)], Clean(), evidence, n=0, seed=0).picks]
    passed = [row for row, flagged in zip(case.noisy, peer["flagged"], strict=True) if not flagged]
    noisy, theirs, ours, true = map(accuracy, (case.noisy, passed, clean, case.true))
    closed = f"{(ours - noisy) / (true - noisy):.0%}" if true - noisy >= 1 else "no gap"
    return (
        f"| {case.name} | {len(wrong):,} | {wrong.mean():.0%} | {precisions} |",
        f"| {case.name} | {noisy:.1f} | {theirs:.1f} | {ours:.1f} | {true:.1f} | {closed} |",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.labels", description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the Python of an environment that has cleanlab")
    parser.add_argument("--noisy-agnews", type=Path, help="dataset/samples10000valMed.csv of hhf-hd/NoisyAG-News")
    parser.add_argument("--publish", action="store_true", help=f"write the tables into docs/{PAGE.name}")
    arguments = parser.parse_args()
    ranking = [
        "| average precision | rows | wrong | `audit` | cleanlab, self-confidence | cleanlab, margin |",
        "| --- | ---: | ---: | ---: | ---: | ---: |",
    ]
    training = [
        "| accuracy after adding | all rows | what cleanlab passes | `clean` | all, with true labels | gap closed |",
        "| --- | ---: | ---: | ---: | ---: | ---: |",
    ]
    for case in [slurp(), *([noisy_agnews(arguments.noisy_agnews)] if arguments.noisy_agnews else []), *simulated()]:
        for table, line in zip((ranking, training), measure(case, arguments.peer), strict=True):
            table.append(line)
            print(line, flush=True)
    if arguments.publish:
        before, _, rest = PAGE.read_text("utf-8").partition(OPENING)
        tables = "\n".join(["", *ranking, "", *training, "", ""])
        PAGE.write_text(f"{before}{OPENING}{tables}{rest[rest.index(CLOSING) :]}", "utf-8")


if __name__ == "__main__":
    main()
