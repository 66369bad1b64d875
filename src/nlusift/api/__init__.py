"""Every command as a Python function of the same name and arguments: `from nlusift import api`.

Each lives in the module `_NAME`, imported when first used. Its docstring is the command's `--help`.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nlusift.api._abtest import abtest as abtest
    from nlusift.api._audit import audit as audit
    from nlusift.api._compare import compare as compare
    from nlusift.api._convert import convert as convert
    from nlusift.api._evaluate import evaluate as evaluate
    from nlusift.api._explain import explain as explain
    from nlusift.api._export import export as export
    from nlusift.api._merge import merge as merge
    from nlusift.api._mine import mine as mine
    from nlusift.api._predict import predict as predict
    from nlusift.api._report import report as report
    from nlusift.api._reproduce import reproduce as reproduce
    from nlusift.api._run import run as run
    from nlusift.api._select import select as select
    from nlusift.api._simulate import simulate as simulate
    from nlusift.api._store import store as store

COMMANDS = {
    "run": "Run one experiment, or a sweep with -m",
    "reproduce": "Run a table's sweep and report it",
    "report": "Make tables and a page from finished runs",
    "compare": "Compare a new model with an old one, and gate on the result",
    "explain": "Show which words led a model to its errors",
    "audit": "Say what is wrong with a training set",
    "select": "Pick the pool rows worth labelling or adding",
    "merge": "Work people's answers into the training data",
    "predict": "Label utterances with a trained model",
    "export": "Make a small, quick ONNX model to ship",
    "evaluate": "Score any system's predictions",
    "convert": "Convert between data formats",
    "mine": "Find weakly labelled utterances in interaction logs",
    "abtest": "Compare defect rates between the arms of an A/B test",
    "simulate": "Write simulated interaction logs",
    "store": "Show or free the stage store's disk use",
}


def __getattr__(name: str) -> Any:
    if name not in COMMANDS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}._{name}"), name)


def __dir__() -> list[str]:
    return sorted(COMMANDS)
