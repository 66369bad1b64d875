import numpy as np
import pytest
import tiny
from scipy.stats import binomtest

from nlusift import api
from nlusift.cli.main import main
from nlusift.config.resources import EXPERIMENTS
from nlusift.data.formats import write_utterances
from nlusift.metrics.gate import judge, sign_test

GOLD = [(f"{intent} {number}", intent) for intent in ("play", "stop", "call", "shop") for number in range(40)]
GOLD += [(f"help {number}", "help") for number in range(3)]


@pytest.fixture
def gate(workspace, capsys):
    def write(name, rows):
        (workspace / name).write_text("\n".join(["text,intent", *map(",".join, rows)]))

    def run(answers, *words, gold=("gold=gold.csv",)):
        write("new.csv", [(text, answers.get(text, intent)) for text, intent in GOLD[::-1]])
        code = main(["compare", "old.csv", "new.csv", *gold, "out=summary.md", *words])
        return code, (workspace / "summary.md").read_text() if code < 2 else capsys.readouterr().err

    write("gold.csv", GOLD)
    write("old.csv", [(text, "Stop" if text == "call 0" else intent.title()) for text, intent in GOLD])
    write("must.csv", GOLD[:2])
    return run


def test_a_few_changed_rows_pass_and_are_listed(gate):
    code, summary = gate({"play 1": "stop", "shop 1": "stop"}, "max_drop=0")
    assert code == 0 and summary.startswith("# The gate passed.") and "1 fixed, 2 broken" in summary
    assert "| play 1 | play | play | stop |" in summary and "| call 0 | call | stop | call |" in summary
    assert "could be chance: help." in summary


def test_an_intent_that_loses_thirty_points_fails_unless_that_much_is_allowed(gate):
    answers = {f"play {number}": "stop" for number in range(12)}
    code, summary = gate(answers, "max_drop=0.1")
    assert code == 1 and "The intent play is worse beyond chance: 28 of its 40 rows are right, where 40 were" in summary
    assert gate(answers, "max_drop=0.35")[0] == gate(answers)[0] == 0


def test_a_loss_spread_thinly_over_the_intents_fails_as_a_whole(gate):
    code, summary = gate({text: "help" for text, _ in GOLD[1:160:10]}, "max_drop=0.02")
    assert code == 1 and "The whole is worse" in summary and "The intent" not in summary


@pytest.mark.parametrize(("also", "cause"), [({}, "has vanished"), ({"play 0": "help"}, "has lost all its rows")])
def test_a_small_intent_that_is_gone_fails_whatever_is_allowed(gate, also, cause):
    code, summary = gate({f"help {number}": "stop" for number in range(3)} | also, "max_drop=0.5")
    assert code == 1 and f"The intent help {cause}" in summary


def test_one_must_pass_row_fails_the_gate(gate):
    code, summary = gate({"play 1": "stop"}, "must_pass=must.csv")
    assert code == 1 and '"play 1" should be play but is stop' in summary
    assert gate({"play 2": "stop"}, "must_pass=must.csv")[0] == 0


def test_without_gold_labels_there_are_changed_answers_and_no_gate(gate):
    assert "has changed in 2 of 163" in gate({"play 1": "stop"}, gold=())[1]
    code, message = gate({}, "max_drop=0.02", gold=())
    assert code == 2 and "Give gold=FILE" in message


def test_runs_answer_other_gold_rows_with_their_models_and_know_their_intents(workspace):
    rows = tiny.rows(60)
    lost = rows[0].intent
    write_utterances(rows, workspace / "old.jsonl")
    write_utterances([row for row in rows if row.intent != lost], workspace / "new.jsonl")
    write_utterances(tiny.rows(5, seed=1), workspace / "gold.jsonl")
    for name in ("old", "new"):
        small = ["model=slot_gated", "model.epochs=1", "runtime.threads=1", "tracking=none"]
        api.run("dataset=files", f"dataset.train={name}.jsonl", *small, f"out={name}")
    for result in (api.compare("old", "new", max_drop=0.5), api.compare("old", "new", gold="gold.jsonl", max_drop=0.5)):
        assert result.failed and f"The intent {lost} has vanished" in result.problems[0]


def test_published_jobs_give_their_overlap(workspace):
    jobs = [EXPERIMENTS / f"ic-ner/results/cpu/atis-ic_ner-none-seed{seed}" for seed in (0, 0)]
    result = api.compare(*jobs, max_drop=0.01)
    assert not result.failed and "on 893 utterances: 0 fixed, 0 broken" in result.title
    assert "| 0 | 0 |" in result.markdown() and "100.0% of" in result.markdown()


def test_the_sign_test_is_scipys():
    assert sign_test(9, 2) == pytest.approx(binomtest(9, 11, alternative="greater").pvalue)


@pytest.mark.parametrize(("intents", "rows"), [(10, 60), (60, 10), (100, 2)])
def test_models_that_differ_by_chance_seldom_fail(intents, rows):
    rng, names = np.random.default_rng(0), [str(row // rows) for row in range(intents * rows)]
    pairs = rng.random((100, 2, len(names))) < 0.9
    assert sum(judge(names, old, new, 0.0).failed for old, new in pairs) <= 5
