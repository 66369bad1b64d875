import re
import shlex
import subprocess
import sys

import pytest

from nlusift import api
from nlusift.config.compose import Composer
from nlusift.config.overrides import parse_overrides
from nlusift.config.resources import CONF
from nlusift.errors import UserError
from nlusift.runs.expand import configure
from nlusift.runs.jobs import name_jobs
from nlusift.runs.launch import Launcher, choose_launcher

COMPOSER = Composer()


def configs(*words, launcher=None, composer=COMPOSER):
    return configure([parse_overrides(words).axes], composer, launcher or Launcher())


def command_of(path):
    return shlex.split(path.read_text().removeprefix("# @package _global_\n").partition("\n")[0])[1:]


@pytest.mark.parametrize("path", sorted(CONF.glob("*/*.yaml")), ids=lambda path: f"{path.parent.name}={path.stem}")
def test_every_config_composes_and_opens_with_a_command(path):
    group, name = path.parent.name, path.stem
    assert command_of(path)[0] == "nlusift"
    if group == "launcher":
        assert choose_launcher({"launcher": name}, COMPOSER).name == name
        return
    needs = ["dataset.train=a.csv"] if name == "files" else []
    if group == "sparsity":  # with the model that its opening command names
        needs = [word for word in command_of(path) if word.startswith("model=")]
    (config,) = configs(f"{group}={name}", *needs)
    assert group == "experiment" or getattr(getattr(config, group), "name", name) == name


@pytest.mark.parametrize("group", ["selection", "sparsity"])
def test_the_help_offers_the_arms_that_exist(group):
    offered = re.search(rf"{group}= +(.*\n(?: {{13}}.*\n)*)", api.run.__doc__)[1].partition(";")[0]
    names = set(re.findall(r"\w+", offered)) - {"default", "or", "a", "control"}
    assert names == {path.stem for path in (CONF / group).glob("*.yaml")}


def test_every_run_command_that_a_config_opens_with_is_valid():
    commands = [command_of(path) for path in CONF.rglob("*.yaml")]
    assert all(configs(*words[2:]) for words in commands if words[1] == "run")


@pytest.mark.parametrize(
    "path",
    ["données.csv", "a(1).csv", "l'été.csv", "1.10", "007", "a=b.csv", "[draft].csv", "true", "#1"],
)
@pytest.mark.parametrize("sweep", [[], ["-m"]])
def test_a_path_arrives_as_it_was_typed(workspace, path, sweep):
    assert parse_overrides([*sweep, f"dataset.train={path}"]).axes == {"dataset.train": [path]}
    (config,) = configs(*sweep, "dataset=files", f"dataset.train={path}")
    assert path in str(config.dataset.train)


def test_what_is_on_the_disk_changes_no_value(workspace):
    for name in ("0.1,0.2", "[a]", "my file, v2.csv"):
        (workspace / name).touch()
    assert parse_overrides(["-m", "model.lr=0.1,0.2", "dataset.train=[a]"]).axes == {
        "model.lr": ["0.1", "0.2"],
        "dataset.train": [["a"]],
    }
    for words in (["dataset.train=my file, v2.csv"], ["-m", "dataset.train='my file, v2.csv'"]):
        assert parse_overrides(words).axes == {"dataset.train": ["my file, v2.csv"]}


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("seed=0,1 -m", ["0", "1"]),
        ("-m seed=range(1,4)", ["1", "2", "3"]),
        ("--multirun ++model.lr=choice(0.1,0.2)", ["0.1", "0.2"]),
        ("-m dataset.train=[a.csv,b.csv],c.csv", [["a.csv", "b.csv"], "c.csv"]),
        ("-m dataset.train='a,b.csv'", ["a,b.csv"]),
        ("dataset.train=a.csv,b.csv", ["a.csv,b.csv"]),
        ("-m out=a,b", ["a,b"]),
        ("model.patience=null", [None]),
    ],
)
def test_values_follow_hydras_grammar(words, values):
    assert list(parse_overrides(words.split()).axes.values()) == [values]


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ("modle=bert_tiny", "There is no setting modle; did you mean model?"),
        ("model=distilbrt", "There is no model distilbrt; did you mean distilbert?"),
        ("model.epoch=3", "There is no setting model.epoch; did you mean model.epochs?"),
        ("-m selection=none,greedy selection.m=3", "There is no setting selection.m"),
        ("-m model=slot_gated,distilbert sparsity=sparse_emb", "model=distilbert lacks"),
        ("split=all selection=greedy", "needs a pool"),
        ("dataset=atis selection=random", "needs selection.n="),
        ("dataset=files", "dataset.train= is required."),
        ("seed=0,1", "add -m"),
        ("model.lr=0.1,0.2", "add -m"),
        ("lr=0.1", "There is no setting lr; did you mean model.lr?"),
        ("data=snips", "did you mean dataset?"),
        ("model.learning_rate=0.1", "There is no setting model.learning_rate; choose from "),
        ("+experiment=quik", "There is no experiment quik; did you mean quick?"),
        ("-m model.lr=interval(0.1,0.2)", "add hydra/sweeper=optuna"),
        ("-m model=glob(nothing*)", "matches no config"),
        ("hydra.job.chdir=true", "has no effect here"),
        ("--resolve", "add --cfg job"),
        ("--cfg job model.epoch=3", "did you mean model.epochs?"),
        ("--config-name nothing", "Cannot find primary config 'nothing'"),
        ("model._target_=no_such_package.Model", "No module named 'no_such_package'"),
        ("dataset=files dataset.train=typo.csv out=out", "typo.csv: no such file"),
        ("-m seed=0,1 dataset=files dataset.train=typo.csv out=out", "typo.csv: no such file"),
        ("hydra/sweeper=optuna model.lr=0.1,0.2 optimized_metric=test/intent_acc", "Use valid/intent_acc"),
        ("-m seed=0,-1", "seed=-1 is not allowed"),
        ("seed=0 seed=1", "given twice"),
        ("out=", "has no value"),
        ("-m seed=range(1000000000)", "more than 10,000 jobs"),
        ("model.lr=${rate}", "at model.lr"),
        ("model._target_=pathlib.Path", "names a ModelSettings class"),
        ("tracking.view=true", "needs tracking=online"),
    ],
)
def test_a_mistake_gets_one_sentence_before_any_work(stand_in, workspace, words, sentence):
    with pytest.raises(UserError, match=re.escape(sentence)) as caught:
        api.run(*words.split())
    assert "\n" not in str(caught.value)
    assert not list(workspace.iterdir())


@pytest.mark.parametrize(
    ("words", "splits"),
    [
        ("selection=none", ["all"]),
        ("-m selection=none,greedy", ["base", "base"]),
        ("split.size=50", ["base"]),
        ("dataset=files dataset.train=a.csv dataset.pool=b.csv selection=random selection.n=5", ["all"]),
    ],
)
def test_a_sweep_that_needs_a_pool_trains_every_arm_on_the_base_set(words, splits):
    assert [config.split.name for config in configs(*words.split())] == splits


def test_jobs_have_distinct_readable_folders_with_seeds_varying_fastest():
    jobs = name_jobs(configs("-m", "seed=0,1", "model=slot_gated", "selection=none,random", "selection.n=5,9"))
    arms = ["none", "random-n5", "random-n9"]
    assert [job.folder for job in jobs] == [f"demo-slot_gated-{arm}-seed{seed}" for arm in arms for seed in (0, 1)]


def test_a_swept_path_stays_inside_the_sweeps_folder():
    jobs = name_jobs(configs("-m", "dataset=files", "dataset.train=../../é.csv,../../è.csv"))
    assert len({job.folder for job in jobs}) == 2
    assert all(re.fullmatch(r"\w[\w.+-]*", job.folder, re.ASCII) for job in jobs)


def test_a_setting_goes_to_the_arms_that_have_it():
    jobs = name_jobs(configs("-m", "model=slot_gated", "sparsity=none,frequency", "sparsity.size=5,9"))
    assert [getattr(job.config.sparsity, "size", None) for job in jobs] == [None, 5, 9]


def test_parallel_jobs_share_the_cores_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    launcher = choose_launcher(
        parse_overrides(["hydra/launcher=joblib", "hydra.launcher.n_jobs=4"]).take("launcher", "launcher.n_jobs")
    )
    assert configs(launcher=launcher)[0].runtime.threads == 2
    assert configs("runtime.threads=3", launcher=launcher)[0].runtime.threads == 3


def test_a_users_config_is_used_and_never_hidden(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/quick.yaml").write_text("defaults: [slot_gated, _self_]\nepochs: 2\n")
    (config,) = configs("model=quick", composer=Composer(tmp_path))
    assert (config.model.name, config.model.epochs) == ("slot_gated", 2)
    (tmp_path / "model/quick.yaml").rename(tmp_path / "model/distilbert.yaml")
    with pytest.raises(UserError, match="name of a built-in"):
        api.run("--config-dir", str(tmp_path))


def test_help_config_errors_reports_and_picks_from_scores_never_import_torch(stand_in, workspace):
    api.run("-m", "tracking=none", "out=sweep")
    (workspace / "scores.csv").write_text("word,label,score\njazz,music,1\n")
    (workspace / "pool.csv").write_text("text,intent\nplay jazz,music\n")
    commands = [([name, "--help"], 0) for name in api.COMMANDS] + [
        (["run", "sparsity=sparse_emb"], 2),
        (["reproduce", "demo", "model.epoch=1"], 2),
        (["report", "sweep"], 0),
        (["select", "pool=pool.csv", "scores=scores.csv", "n=1", "selection=greedy", "out=picks.jsonl"], 0),
    ]
    script = f"""
import sys
from nlusift.cli.main import main
for words, code in {commands!r}:
    assert main(words) == code, words
    assert "torch" not in sys.modules, words
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
