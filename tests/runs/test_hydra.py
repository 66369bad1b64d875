"""What someone who knows Hydra would type."""

import datetime
import shlex

import pytest
import yaml
from hydra import compose, initialize_config_dir

from nlusift import api
from nlusift.cli.completion import completions
from nlusift.cli.main import main
from nlusift.config.overrides import parse_overrides
from nlusift.config.resources import CONF
from nlusift.runs.record import Record
from nlusift.runs.request import Options, read_request

QUICK = ("model=slot_gated", "tracking=none")


@pytest.fixture
def conf(workspace):
    def write(name, text):
        (path := workspace / "conf" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return ["--config-dir", "conf"]

    return write


def test_cfg_job_prints_the_config_and_runs_nothing(workspace):
    words = ["dataset=files", "seed=3", "model=slot_gated", "model.epochs=${seed}", "dataset.valid=é (1).csv"]
    shown = yaml.safe_load(api.run(*words, "--cfg", "job"))
    assert (shown["model"]["epochs"], shown["dataset"]["train"]) == ("${seed}", "???")
    assert shown["dataset"]["valid"] == "é (1).csv"
    assert yaml.safe_load(api.run(*words, "--cfg=job", "--resolve", "-p", "model"))["epochs"] == 3
    assert yaml.safe_load(api.reproduce("--cfg", "job", "demo", "seed=1"))["seed"] == 1
    assert not list(workspace.iterdir())


def test_info_tells_where_the_config_came_from(conf):
    mine = conf("model/mine.yaml", "defaults: [slot_gated, _self_]\n")
    assert "model/mine" in api.run(*mine, "model=mine", "--info", "defaults")
    assert "Config search path" in api.reproduce("demo", "--info")


def test_an_experiment_sets_choices_and_values_and_the_command_line_wins(stand_in, conf):
    text = """# @package _global_
defaults:
  - override /model: att_birnn
  - override /selection: random
seed: 4
out: mine/${model.name}
model: {lr: 0.5}
selection: {n: 7}
"""
    words = [*conf("experiment/mine.yaml", text), "+experiment=mine", "tracking=none"]
    run = api.run(*words, "model.epochs=2")
    assert (str(run.folder), run.record.seed, run.record.cell.budget) == ("mine/att_birnn", 4, 7)
    assert {"lr": 0.5, "epochs": 2}.items() <= run.record.config["model"].items()
    assert run.record.config["split"]["name"] == "base"
    assert api.run(*words, "model=slot_gated").record.cell.model == "slot_gated"
    assert api.run("experiment=quick", "tracking=none").record.cell.arm == "diversity"


def test_a_primary_config_of_ones_own(stand_in, conf):
    mine = conf("mine.yaml", "defaults:\n  - run\n  - override model: att_birnn\n  - _self_\nseed: 5\n")
    record = api.run(*mine, "--config-name", "mine", "tracking=none", "selection=random").record
    assert (record.cell.model, record.cell.arm, record.seed) == ("att_birnn", "random", 5)


def test_a_dataset_chooses_the_default_model(stand_in, conf):
    mine = conf("dataset/mine.yaml", "defaults: [demo, _self_, {override /model@_global_.model: att_birnn}]\n")
    report = api.run("-m", *mine, "dataset=mine,demo", "tracking=none")
    assert {run.record.cell.model for run in report.runs.finished} == {"att_birnn", "distilbert"}
    assert api.run(*mine, "dataset=mine", *QUICK).record.cell.model == "slot_gated"


def test_glob_sweeps_a_groups_configs():
    request = read_request(parse_overrides(["-m", "sparsity=glob(*,exclude=[none,s*])"]), Options)
    expected = {path.stem for path in CONF.glob("sparsity/*.yaml") if path.stem[0] != "s"} - {"none"}
    assert set(request.axes["sparsity"]) == expected


def test_the_output_folder_is_interpolated(stand_in):
    year = datetime.date.today().year
    assert str(api.run(*QUICK, "hydra.run.dir=logs/${now:%Y}/${seed}").folder) == f"logs/{year}/0"
    assert str(api.run(*QUICK, "out=${hydra.job.name}-${model.name}").folder) == "nlusift-slot_gated"


def test_a_run_can_be_repeated_by_its_command_and_from_its_hydra_folder(stand_in, workspace):
    api.run("-m", *QUICK, "selection=none,random", "selection.n=5", "model.name='a b'", "seed=0,2", "out=out")
    job = workspace / "out/demo-a_b-none-seed2"
    record = Record.read(job)
    assert {"seed=2", "split=base"} <= set(yaml.safe_load((job / ".hydra/overrides.yaml").read_text()))
    for words in (shlex.split(record.command)[2:], ["-cd", f"{job}/.hydra", "-cn", "config"]):
        again = api.run(*words, "tracking.name=none").record
        assert (again.experiment, again.seed) == (record.experiment, 2)


@pytest.mark.parametrize(
    ("words", "plugin", "settings"),
    [
        ("hydra/launcher=joblib hydra.launcher.n_jobs=-1", "joblib", {"n_jobs": -1}),
        ("launcher=joblib hydra.launcher.pre_dispatch=all", "joblib", {"pre_dispatch": "all"}),
        ("hydra/launcher=submitit_slurm hydra.launcher.nodes=2", "submitit_slurm", {"nodes": 2, "timeout_min": 1440}),
        ("hydra/launcher=submitit_local hydra.launcher.timeout_min=5", "submitit_local", {"timeout_min": 5}),
        ("+experiment=cluster", "submitit_slurm", {"partition": "gpu"}),
    ],
)
def test_hydras_launcher_keys_reach_its_plugins(conf, words, plugin, settings):
    text = "# @package _global_\ndefaults: [{override /hydra/launcher: submitit_slurm}]\n"
    mine = conf("experiment/cluster.yaml", text + "hydra: {launcher: {partition: gpu}}\n")
    launcher = read_request(parse_overrides([*mine, *words.split()]), Options).launcher
    assert launcher.plugin == plugin
    assert settings.items() <= launcher.plugin_settings.items()


def test_optuna_finds_the_best_on_validation_and_averages_seeds(stand_in, workspace):
    words = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=5", "hydra.sweeper.n_jobs=2", "seed=0,1"]
    found = api.run("-m", *QUICK, *words, "model.lr=tag(log,interval(0.001,0.5))", "model.joint=true,false", "out=out")
    tried = [Record.read(path.parent).config["model"]["lr"] for path in workspace.glob("out/*seed0/result.json")]
    assert len(set(tried)) == 5
    assert len(found.report.runs.finished) == 10
    written = yaml.safe_load((workspace / "out/optimization_results.yaml").read_text())
    assert written["best_params"]["model.lr"] == min(tried, key=lambda lr: abs(lr - 0.03))
    assert written["best_params"]["model.joint"] in (True, False)


def test_a_search_from_an_experiment_and_of_a_table(stand_in, workspace, capsys):
    few = ["hydra.sweeper.n_trials=2", "tracking=none"]
    assert main(["run", "+experiment=tune_lr", "model=slot_gated", "hydra/sweeper/sampler=random", *few]) == 0
    assert "Best on validation: trial" in capsys.readouterr().out
    found = api.reproduce("demo", "seed=0", "selection=none", "hydra/sweeper=optuna", "model.epochs=range(1,9)", *few)
    assert found.best.params["model.epochs"] in range(1, 9)


def test_a_callers_own_hydra_is_left_alone(stand_in, workspace, conf):
    conf("theirs.yaml", "answer: 42\n")
    with initialize_config_dir(str(workspace / "conf"), version_base="1.3"):
        api.run(*QUICK)
        api.run("--cfg", "job")
        assert compose("theirs").answer == 42


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("nlusift repr", ["reproduce"]),
        ("nlusift run model=sl", ["model=slot_gated"]),
        ("nlusift run -m model=slot_gated,att", ["model=slot_gated,att_birnn"]),
        ("nlusift run model=slot_gated model.hid", ["model.hidden_size="]),
        ("nlusift run +experiment=qu", ["+experiment=quick"]),
        ("nlusift reproduce de", ["demo"]),
        ("nlusift predict che", ["checkpoint="]),
    ],
)
def test_tab_completion(line, expected):
    assert completions(line) == expected


def test_the_completion_script_asks_nlusift(capsys, monkeypatch):
    assert main(["-sc", "install=bash"]) == 0
    assert "hydra_bash_completion nlusift" in capsys.readouterr().out
    monkeypatch.setenv("COMP_LINE", "nlusift run tracking=o")
    assert main(["-sc", "query=bash"]) == 0
    assert capsys.readouterr().out == "tracking=offline tracking=online\n"
