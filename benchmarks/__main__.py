"""Time each feature beside its peer, and check that their answers agree. Run it on an idle machine."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from rich.console import Console

from benchmarks.harness import isolated, machine, measure_alone
from nlusift.report.document import Document

NAMES = ("finetune", "attribution", "diversity", "scale", "recurrent", "sweep", "predict", "startup", "commands")
PAGE = Path(__file__).parent.parent / "docs" / "performance.md"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--publish", action="store_true", help=f"write the tables into docs/{PAGE.name}")
    parser.add_argument("--block", default="", help="publish to the block `NAME BLOCK`, kept for other hardware")
    arguments = parser.parse_args()
    if unknown := set(arguments.names).difference(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    place = isolated(machine)
    disagreements = 0
    for name in arguments.names or NAMES:
        with tempfile.TemporaryDirectory() as scratch:
            result = measure_alone(name, Path(scratch))
        disagreements += len(result.disagreements)
        document = Document(name, [result.table], problems=result.disagreements, notes=[place])
        Console().print(document)
        if arguments.publish:
            block = f"{name} {arguments.block}".strip()
            before, opening, _, closing, after = re.split(
                rf"(<!-- benchmark: {block} -->\n)(.*?)(<!-- /benchmark -->)", PAGE.read_text("utf-8"), flags=re.DOTALL
            )
            PAGE.write_text(f"{before}{opening}\n{document.markdown()}\n{closing}{after}", "utf-8")
    return int(disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
