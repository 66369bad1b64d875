"""Every command that takes rows, on few and on many, as a whole process and as a Python call after its imports."""

import time
from pathlib import Path

from benchmarks.harness import Result, isolated, nlusift
from benchmarks.inputs import configured, synthetic_pool, trained, write_logs
from nlusift import api
from nlusift.cli.arguments import parse
from nlusift.report.document import Line, Table

FEW = 200
COMMANDS = {
    "convert input={rows} out={out}.csv": 200_000,
    "evaluate gold={rows} predictions={rows} out={out}.json": 200_000,
    "mine logs={logs} out={out}.jsonl": 2_000_000,
    "abtest logs={logs}": 2_000_000,
    "select checkpoint={model} pool={rows} n=50 selection=margin out={out}.csv": 50_000,
    "select checkpoint={model} pool={rows} n=50 out={out}.csv": 50_000,
    "predict checkpoint={model} input={rows} out={out}.csv": 50_000,
    "explain checkpoint={model} input={rows} out={out}": 10_000,
    "simulate checkpoint={model} input={rows} out={out}.jsonl": 10_000,
    "run dataset=files dataset.train={rows} model=slot_gated model.epochs=1 store={out}-store out={out}": 50_000,
}


def measure(scratch: Path) -> Result:
    line = "dataset=atis model=slot_gated"
    rows, model = configured(line)[1].base, trained(line, scratch / "run")
    for size in {FEW, *COMMANDS.values()}:
        synthetic_pool(rows, size).write_csv(scratch / f"{size}.csv")
        write_logs(rows, size, scratch / f"logs-{size}")
    lines = []
    for number, (command, many) in enumerate(COMMANDS.items()):

        def words(size: int, way: str, command: str = command, number: int = number) -> list[str]:
            places = {"rows": f"{size}.csv", "logs": f"logs-{size}", "out": f"{number}-{size}-{way}"}
            return command.format(model=model, **{key: scratch / name for key, name in places.items()}).split()

        seconds = [nlusift(*words(size, "process")).seconds for size in (FEW, many)]
        _, *called = isolated(calls, words(FEW, "imports"), words(FEW, "call"), words(many, "call"))
        name = " ".join(word for word in command.split() if "=" not in word or word.startswith("selection="))
        lines.append(Line([name, f"{many:,}", *(f"{value:.2f}" for value in (*seconds, *called))]))
    header = ["", "many", f"process, {FEW}", "process, many", f"call, {FEW}", "call, many"]
    return Result(Table("Seconds for few and for many rows", header, lines))


def calls(*commands: list[str]) -> list[float]:
    """The seconds of each command as a Python call, one after another in this process."""
    seconds = []
    for name, *words in commands:
        function = getattr(api, name)
        arguments, keywords = parse(function, words)
        start = time.perf_counter()
        function(*arguments, **keywords)
        seconds.append(time.perf_counter() - start)
    return seconds
