import pytest

from nlusift import api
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
