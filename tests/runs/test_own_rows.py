import pytest
import tiny

from nlusift import api
from nlusift.data.formats import write_utterances
from nlusift.errors import UserError
from nlusift.models import checkpoint

WORDS = {
    "music": "jazz rock pop blues folk soul funk punk opera rap",
    "food": "pie rice soup fish egg ham tea jam nut fig",
}


@pytest.mark.parametrize("sparsity", [(), ("sparsity=unknown_vector",)])
def test_the_saved_model_has_learnt_the_rows_that_were_held_out_for_the_estimate(workspace, tmp_path, sparsity):
    lines = [f"{intent} {word},{intent}" for intent, words in WORDS.items() for word in words.split()]
    (tmp_path / "train.csv").write_text("\n".join(["text,intent", *lines]))
    (tmp_path / "valid.csv").write_text("text,intent\nsome music,music\nsome food,food\n")
    files = [f"dataset.{name}={tmp_path / name}.csv" for name in ("train", "valid")]
    small = ["model=slot_gated", "model.epochs=1", "runtime.threads=1", "tracking=none", *sparsity]
    run = api.run("dataset=files", *files, *small, f"out={tmp_path / 'run'}")

    rows = run.record.details["rows"]
    assert rows["test"] >= 4 and rows["base"] + rows["test"] == run.record.details["refit"]["rows"] == 20
    assert set(checkpoint.load(run.folder).vocabulary) == {*WORDS, *" ".join(WORDS.values()).split()}
    assert f"estimated on {rows['test']} rows held out" in str(run) and "95% interval" in str(run)
    with pytest.raises(UserError, match="may have learnt them"):
        api.compare(run.folder, run.folder / "model")


def test_a_rerun_spares_a_model_that_it_starts_from_and_a_report_when_the_encoder_is_mistyped(workspace, tmp_path):
    write_utterances(tiny.rows(40), tmp_path / "train.jsonl")
    words = ["dataset=files", "dataset.train=train.jsonl", "model=frozen", "tracking=none", "out=sweep", "-m"]
    api.run(*words, f"model.encoder={tiny.encoder(tmp_path / 'encoder')}")
    before = (tmp_path / "sweep" / "summary.csv").read_text()
    with pytest.raises(UserError, match="also an input"):
        api.run(*words, f"model.encoder={next(tmp_path.glob('sweep/*/model'))}")
    with pytest.raises(UserError, match="is not a folder"):
        api.run(*words, "model.encoder=./encodr")
    assert (tmp_path / "sweep" / "summary.csv").read_text() == before
