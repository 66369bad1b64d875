"""Time each feature beside its peer, and check that their answers agree. Run it on an idle machine."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from rich.console import Console

from benchmarks.harness import measure_alone
from nlusift.models.settings import RuntimeSettings
from nlusift.report.document import Document
from nlusift.study.provenance import hardware, versions

NAMES = ("finetune", "attribution", "diversity", "scale", "recurrent", "sweep", "predict", "startup", "commands")
PAGE = Path(__file__).parent.parent / "docs" / "performance.md"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--publish", action="store_true", help=f"write the tables into docs/{PAGE.name}")
    arguments = parser.parse_args()
    if unknown := set(arguments.names).difference(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    machine, made = hardware(RuntimeSettings()), versions()
    place = f"{machine['cores']} cores of {machine['cpu']}, torch {made['torch']}, commit {made.get('commit', '')[:8]}"
    disagreements = 0
    for name in arguments.names or NAMES:
        with tempfile.TemporaryDirectory() as scratch:
            result = measure_alone(name, Path(scratch))
        disagreements += len(result.disagreements)
        document = Document(name, [result.table], problems=result.disagreements, notes=[place])
        Console().print(document)
        if arguments.publish:
            before, opening, _, closing, after = re.split(
                rf"(<!-- benchmark: {name} -->\n)(.*?)(<!-- /benchmark -->)", PAGE.read_text("utf-8"), flags=re.DOTALL
            )
            PAGE.write_text(f"{before}{opening}\n{document.markdown()}\n{closing}{after}", "utf-8")
    return int(disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
