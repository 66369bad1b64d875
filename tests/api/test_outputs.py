"""No command's output takes the place of an input, a result or a user's work."""

import shutil
from pathlib import Path

import pytest

from nlusift.cli.main import main
from nlusift.errors import UserError
from nlusift.outputs import OutputFolder, guard, keeping_previous

OLD_RUN = Path(__file__).parents[1] / "runs/format_v1"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write(folder, **files):
    with folder.writing() as draft:
        for name, text in files.items():
            (draft / f"{name}.csv").write_text(text)


@pytest.mark.parametrize(
    "words",
    [
        "evaluate gold=rows.jsonl predictions=rows.jsonl out=run/result.json",
        "evaluate gold=rows.jsonl predictions=rows.jsonl out=run/model/vocabulary.json",
        "predict checkpoint=run input=rows.jsonl out=run/counts.parquet",
        "predict checkpoint=run input=row*.jsonl out=rows.jsonl",
        "convert input=rows.jsonl out=run/../run/counts.parquet",
        "convert input=rows.jsonl out=why/word_scores.csv",
        "select pool=rows.jsonl selection=random n=1 out=run/counts.parquet",
        "simulate checkpoint=run input=rows.jsonl out=logs.jsonl truth=run/counts.parquet",
        "explain checkpoint=run input=why/attributions.jsonl out=why",
        "explain checkpoint=run input=rows.jsonl out=run",
        "explain checkpoint=run input=rows.jsonl out=run/model",
        "run model=slot_gated out=why",
    ],
)
def test_a_command_that_would_replace_something_writes_nothing(workspace, capsys, words):
    shutil.copytree(OLD_RUN, "run")
    Path("rows.jsonl").write_text(row := '{"text": "play jazz", "intent": "play_music"}\n')
    with OutputFolder(Path("why"), "explain", ()).writing() as draft:
        (draft / "attributions.jsonl").write_text(row)
        (draft / "word_scores.csv").write_text("word,label,score\n")
    before = contents()
    assert main(words.split()) == 2
    assert "nothing was written" in capsys.readouterr().err
    assert contents() == before


def test_a_new_file_in_a_runs_folder_is_the_users_to_write_again(workspace):
    shutil.copytree(OLD_RUN, "run")
    Path("run/mine.json").touch()
    guard(Path("run/mine.json"), inputs=[Path("run")])
    with pytest.raises(UserError, match="also an input"):
        guard(Path("run/mine.json"), inputs=[Path("run/mine.json")])


def test_an_edited_file_stays_until_its_content_would_change_and_is_then_kept_beside(workspace):
    folder = OutputFolder(Path("out"), "explain", ["scores.csv", "other.csv"])
    write(folder, scores="first", other="first")
    Path("out/scores.csv").write_text("edited")
    write(folder, scores="first", other="second")
    assert {path.name: path.read_text() for path in Path("out").glob("*.csv*")} == {
        "scores.csv": "edited",
        "other.csv": "second",
    }
    write(folder, scores="second")
    assert {path.name: path.read_text() for path in Path("out").glob("*.csv*")} == {
        "scores.csv": "second",
        "scores.csv.1.bak": "edited",
    }


def test_a_folder_whose_list_has_no_hashes_loses_no_table(workspace):
    Path("out/.nlusift").mkdir(parents=True)
    Path("out/.nlusift/files.json").write_text('["picks.csv", "../outside.csv"]')
    for name in ("out/picks.csv", "outside.csv"):
        Path(name).write_text("edited")
    write(OutputFolder(Path("out"), "run", ["picks.csv"]), picks="new")
    assert Path("out/picks.csv.1.bak").read_text() == Path("outside.csv").read_text() == "edited"


@pytest.mark.parametrize(("new", "kept"), [("labelled", []), ("blank", ["labelled"])])
def test_a_file_that_people_work_in_is_kept_if_writing_changes_it(workspace, new, kept):
    Path("picks.csv").write_text("labelled")
    with keeping_previous(Path("picks.csv")):
        Path("picks.csv").write_text(new)
    assert [path.read_text() for path in Path().glob("*.bak")] == kept
