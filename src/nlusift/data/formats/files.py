"""From what a user types for `FILES` to the files themselves."""

import glob
import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from nlusift.data.formats.columns import listed
from nlusift.data.formats.folders import data_among, walk, whole
from nlusift.data.formats.hub import FORMAT as HUB
from nlusift.data.formats.outputs import OwnOutputs, is_from_predict
from nlusift.data.formats.registry import find_format
from nlusift.errors import UserError

logger = logging.getLogger(__name__)


def _named(value: Any) -> Any:
    """Check the shape here, where one sentence can say what is wrong with it."""
    names = value if isinstance(value, list | tuple) else [value]
    if not names or not all(isinstance(name, str | os.PathLike) and str(name).strip() for name in names):
        raise ValueError(f"Expected a file, a folder, a pattern or a list of them, not {value!r}.")
    return value


Files = Annotated[str | Path | Sequence[str | Path], BeforeValidator(_named)]
"""A file, a folder, a pattern, `hf:OWNER/NAME`, or several of them: `a,b`, `[a,b]` or a Python list."""


def expand(files: Files) -> list[Path]:
    """The files meant, each once: in the order given, and by name within a folder or a pattern."""
    return one_role_each({"": files})[""]


def one_role_each(named: Mapping[str, Files]) -> dict[str, list[Path]]:
    """Each role's files. A folder or a pattern gives up the part of it that another role names."""
    matches = {
        role: [
            {path.resolve(): path for path in match}
            for name in ([files] if isinstance(files, str | Path) else files)
            for match in _expand(str(name))
        ]
        for role, files in named.items()
    }
    kept = {}
    for role, own in matches.items():
        others = [match.keys() for other, theirs in matches.items() if other != role for match in theirs]
        unique: dict[Path, Path] = {}
        for match in own:
            taken = {path for other in others if other < match.keys() for path in other}
            for resolved in [path for path in match if path not in taken] or match:
                unique.setdefault(resolved, match[resolved])
        kept[role] = list(unique.values())
    return kept


def _expand(name: str) -> list[list[Path]]:
    """The files of each name in a list, or of the one name."""
    if not name.strip():
        raise UserError("A file's name is empty. Give a file, a folder or a pattern.")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for `~$book.xlsx`)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a list too long to be one name)
        return [[whole(path)]]
    if os.path.isdir(path):  # noqa: PTH112
        return [_data_among([path], name)]
    bracketed = name.startswith("[") and name.endswith("]")
    if bracketed or "," in name:
        parts = re.findall(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))\s*(?:,|$)""", name[1:-1] if bracketed else name)
        if items := ["".join(part).strip() for part in parts]:
            return [found for item in items for found in (_expand(item) if item != name else [])]
    if HUB.claims(path):
        return [[path]]
    if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207 (the pattern may be absolute)
        return [_data_among([Path(match) for match in matches], name)]
    raise UserError(f"{name}: no such file or folder. Check the name; the working folder is {Path.cwd()}.")


def _data_among(paths: list[Path], name: str) -> list[Path]:
    outputs = OwnOutputs()
    found = {path: path in outputs for path in walk(_outermost(paths), find_format, outputs)}
    data, others = data_among([path for path, is_output in found.items() if not is_output], find_format)
    guessed = [path for path in data if is_from_predict(path)]
    if len(guessed) < len(data):  # Beside other data, a model's guesses would pass for labels.
        found |= dict.fromkeys(guessed, True)
    if own := [path.name for path, is_output in found.items() if is_output]:
        if not data:
            raise UserError(f"{name} holds only nlusift's own outputs: {listed(own)}. To read one, name the file.")
        logger.info(f"{name}: nlusift's own outputs are passed over: {listed(own)}.")
    if not data:
        raise UserError(f"{name} holds no file of utterances in a known format. Name the files themselves.")
    if others:
        logger.info(f"{name}: not taken for utterances, and so passed over: {listed(others)}.")
    return [path for path in data if not found[path]]


def _outermost(paths: list[Path]) -> list[Path]:
    """`**` matches a folder and all that is in it."""
    matched = set(paths)
    return [path for path in paths if matched.isdisjoint(path.parents)]
