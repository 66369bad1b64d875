import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeFloat
from rich.filesize import decimal

from nlusift.errors import UserError
from nlusift.runs.store import Entry, Store
from nlusift.settings import checked


@dataclass(frozen=True)
class Usage:
    root: Path
    kept: list[Entry]
    freed: list[Entry]

    def __str__(self) -> str:
        kinds = defaultdict(list)
        for entry in self.kept:
            kinds[entry.name if entry.finished else "unfinished"].append(entry)
        lines = [f"{kind:<16}{_amount(entries)}" for kind, entries in kinds.items()]
        freed = [f"Freed {_amount(self.freed)}."] if self.freed else []
        return "\n".join([*freed, *lines, f"{self.root} holds {_amount(self.kept)}."])


@checked
def store(
    *,
    store: Path | None = None,
    free: Literal["all", "unfinished"] | None = None,
    unused_days: NonNegativeFloat | None = None,
) -> Usage:
    """Show the stage store's disk use, or free it. Runs' folders are not touched; a freed stage is computed again.

    store=        default: $NLUSIFT_STORE, else outputs/store
    free=         all, or unfinished: what interrupted stages left behind
    unused_days=  with free=, only stages that no run has used for this many days

    Example: nlusift store free=all unused_days=30
    """
    if unused_days is not None and free is None:
        raise UserError("unused_days= says what free= may delete; add free=all.")
    stages = Store(store)
    cutoff = time.time() - (unused_days or 0) * 86_400
    kept, freed = [], []
    for entry in stages.entries():
        unwanted = free == "all" or (free == "unfinished" and not entry.finished)
        if unwanted and entry.last_used <= cutoff and stages.remove(entry.key):
            freed.append(entry)
        else:
            kept.append(entry)
    return Usage(stages.root, kept, freed)


def _amount(entries: list[Entry]) -> str:
    return (
        f"{decimal(sum(entry.size for entry in entries))} in {len(entries):,} stage{'' if len(entries) == 1 else 's'}"
    )
