"""Time each feature beside its peer, and check that their answers agree. Run it on an idle machine."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from rich.console import Console

from benchmarks.harness import QUICK, isolated, machine, measure_alone
from nlusift.report.document import Document

NAMES = (
    "finetune",
    "fewshot",
    "attribution",
    "diversity",
    "scale",
    "recurrent",
    "sweep",
    "predict",
    "startup",
    "commands",
    "week",
    "gate",
    "export",
)
PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
CLOSING = "<!-- /benchmark -->"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    use = parser.add_mutually_exclusive_group()
    use.add_argument("--quick", action="store_true", help="only see that they run, on small inputs")
    use.add_argument("--publish", action="store_true", help=f"write the tables into docs/{PAGE.name}")
    parser.add_argument("--block", default="", help="publish to the block `NAME BLOCK`, kept for other hardware")
    arguments = parser.parse_args()
    if unknown := set(arguments.names).difference(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    blocks = {name: f"<!-- benchmark: {name} {arguments.block}".strip() + " -->\n" for name in arguments.names or NAMES}
    if missing := [opening for opening in blocks.values() if opening not in PAGE.read_text("utf-8")]:
        parser.error(f"{PAGE.name} has no block {missing[0].strip()}")
    if arguments.quick:
        os.environ[QUICK] = "1"
    place = isolated(machine)
    disagreements = 0
    for name, opening in blocks.items():
        with tempfile.TemporaryDirectory() as scratch:
            result = measure_alone(name, Path(scratch))
        disagreements += len(result.disagreements)
        document = Document(name, [result.table], problems=result.disagreements, notes=[place])
        Console().print(document)
        if arguments.publish:
            before, _, rest = PAGE.read_text("utf-8").partition(opening)
            PAGE.write_text(f"{before}{opening}\n{document.markdown()}\n{rest[rest.index(CLOSING) :]}", "utf-8")
    return int(disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
