"""Ten rows an intent, from the files to test accuracy, beside SetFit on the same encoder, as whole processes.

`SETFIT_PYTHON` names the Python of an environment that has SetFit. `BENCHMARK_CORPORA` narrows the corpora.
"""

import json
import os
import sys
from pathlib import Path

from benchmarks.harness import Race, Result, nlusift, python, races, same_allocator, sized
from benchmarks.inputs import configured, labelled
from nlusift.models.language import ENGLISH_ENCODER
from nlusift.runs.record import Record

PEER = Path(__file__).parent / "peers" / "setfit_script.py"


def measure(scratch: Path) -> Result:
    rows = []
    for corpus in os.environ.get("BENCHMARK_CORPORA", "banking77 clinc150 hwu64").split():
        line, out = f"dataset={corpus} dataset.shots=10 model=sentence", scratch / corpus
        ours = nlusift("run", *line.split(), "tracking=none", f"out={out}", f"store={scratch / 'store'}")
        accuracy = Record.read(out).metrics["test"]["intent_acc"]
        data = configured(line)[1]
        parts = [dict(zip(("text", "label"), labelled(part), strict=True)) for part in (data.base, data.tests["test"])]
        (given := scratch / "rows.json").write_text(json.dumps(parts))
        with same_allocator():
            executable = os.environ.get("SETFIT_PYTHON", sys.executable)
            peer = python(PEER, ENGLISH_ENCODER, given, sized(20), scratch / "scores.json", executable=executable)
        head, best = max(json.loads((scratch / "scores.json").read_bytes()).items(), key=lambda item: item[1])
        work, answers = f"{corpus}, in {ours.gigabytes:.2f} GB", f"{accuracy:.2%} right against {best:.2%}"
        rows.append(Race(work, f"SetFit, {head} head", ours.seconds, peer.seconds, answers, accuracy >= best))
    return races("Ten rows an intent", rows)
