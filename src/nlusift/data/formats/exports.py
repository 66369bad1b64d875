"""What the exports of assistant platforms share: lists of examples somewhere in JSON files, in one language or more."""

import codecs
import contextlib
import functools
import json
import shutil
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from nlusift.data.formats.base import Format, Located, broken, note, reject
from nlusift.data.formats.columns import USUAL, Columns
from nlusift.data.formats.json_text import REMOVED, Style, respliced
from nlusift.data.formats.jsonl import json_fault
from nlusift.data.formats.streams import document, encoding_of, open_bytes, suffix
from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.settings import suggest

TEMPLATE = "template"
"""The field that keeps an example as it was written, where its placeholders were filled in."""


class Documents(dict[Path, Any]):
    """JSON files, each parsed when it is first asked for. One that does not exist is empty."""

    def __missing__(self, path: Path) -> Any:
        self[path] = load_json(path) if path.is_file() else {}
        return self[path]


class Example(NamedTuple):
    holder: list[Any]
    position: int
    """Its place in the list that holds it."""
    parse: Callable[[Any], Utterance]
    """Makes the list's item an utterance, or raises `ValueError`."""
    language: str | None = None


class Export(Format):
    unit = "utterance"
    one_project = True

    @abstractmethod
    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]: ...

    def default_language(self, path: Path, documents: Documents) -> str | None:
        return None

    def synonyms(self, path: Path) -> Iterable[tuple[str, str]]:
        files = (file for folder in self.entity_folders(path) for file in _json_files(folder))
        return [pair for file in ([path] if path.is_file() else files) for pair in synonyms_in(load_json(file))]

    def entity_folders(self, path: Path) -> list[Path]:
        """Where an export that is a folder lists its entities' values."""
        return []

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        chosen, others = self._chosen(path, Documents(), columns)
        examples = [example for example in chosen if not _is_blank(example)]
        several = others or len({example.language for example in examples}) > 1
        templates = 0
        for number, (holder, position, parse, language) in enumerate(examples, 1):
            try:
                row = parse(holder[position])
            except ValueError as error:
                reject(path, number, error, self.unit)
                continue
            templates += TEMPLATE in row.extra
            yield number, replace(row, extra={**row.extra, "language": language}) if several else row
        if blank := len(chosen) - len(examples):
            note(path, f"empty examples are left out: {blank:,}.")
        if others:
            counts = ", ".join(f"{count:,} in {language}" for language, count in others.most_common())
            way_out = "columns.language=CODE reads another language, and columns.language=all every one."
            note(path, f"utterances in other languages are left out: {counts}. {way_out}")
        if templates:
            note(path, f"{templates:,} of {len(examples):,} utterances are templates; each placeholder got a value.")

    def _chosen(self, path: Path, documents: Documents, columns: Columns) -> tuple[list[Example], Counter[str]]:
        """The examples in the language to read, and how many each other language has."""
        examples = list(self.examples(path, documents, columns))
        counts = Counter(example.language for example in examples if example.language)
        if not counts or columns.language == "all":
            return examples, Counter()
        wanted = _spelt_as(columns.language or self.default_language(path, documents) or "", counts)
        if columns.language and not wanted:
            raise UserError(f"{path} has no utterances in {columns.language}; {suggest(columns.language, counts)}")
        wanted = wanted or max(counts, key=lambda each: (counts[each], each.startswith("en"), each.endswith("US")))
        del counts[wanted]
        return [example for example in examples if example.language not in counts], counts


class AmendableExport(Export):
    @abstractmethod
    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        """Put a row in the documents, with its intent and its slots' types if they are new."""

    def stored(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> Utterance:
        """`as_stored`, for a row with slots."""
        return row

    def as_stored(self, rows: Sequence[Utterance], path: Path, columns: Columns) -> list[Utterance]:
        documents, _, language = self._opened(path, columns)
        return [self.stored(row, path, documents, language) if row.slots else row for row in rows]

    def changes(
        self, source: Path, added: Sequence[Utterance], removed: Collection[int], columns: Columns
    ) -> dict[Path, bytes]:
        """The new content of each file that `amend` changes or makes."""
        documents, examples, language = self._opened(source, columns)
        for row in added:
            if not row.text.strip() or not row.intent_marked:
                raise ValueError("each row needs a text and an intent.")
            try:
                self.add(row, source, documents, language)
            except (AttributeError, TypeError):
                raise ValueError(
                    f"the files of {row.intent} are not as {self.name} writes them. Export it again."
                ) from None
        for position in removed:
            examples[position].holder[examples[position].position] = REMOVED
        edited = {path: _edited(path, value) for path, value in documents.items() if value != {}}
        return {path: content for path, content in edited.items() if content is not None}

    def amend(
        self, source: Path, out: Path, added: Sequence[Utterance], removed: Collection[int], columns: Columns = USUAL
    ) -> None:
        changes = self.changes(source, added, removed, columns)
        if source.is_dir():
            shutil.copytree(source, out)
        elif set(changes) - {source} or source.suffix.lower() == ".gz":
            raise ValueError("it is packed, or only a part of an export. Give the whole export, unpacked or as a zip.")
        else:
            shutil.copyfile(source, out)
        for path, content in changes.items():
            target = out / path.relative_to(source) if source.is_dir() else out
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)

    def _opened(self, path: Path, columns: Columns) -> tuple[Documents, list[Example], str | None]:
        """An export's files, the examples that `read` gives, and the language of new ones."""
        documents = Documents()
        examples = [example for example in self._chosen(path, documents, columns)[0] if not _is_blank(example)]
        languages = {example.language for example in examples if example.language}
        return documents, examples, languages.pop() if len(languages) == 1 else self.default_language(path, documents)


def fits_no_intent(row: Utterance, intents: Iterable[Any]) -> bool:
    """Whether a row belongs with the platform's own negative examples, and not in a new intent."""
    return row.intent is None or (is_out_of_scope(row.intent) and row.intent not in intents)


def load_json(path: Path) -> Any:
    try:
        return from_json(document(path).rstrip(" \t\n\x1a") or "[]")
    except ValueError as error:
        raise broken(path, *json_fault(error)) from None


@functools.lru_cache(maxsize=1)
def peek_json(path: Path) -> Any:
    """A `.json` file's value, or None, for `claims` alone. Many formats ask, so it is kept until all have."""
    with contextlib.suppress(UserError):
        if suffix(path) == ".json" and path.is_file():
            return load_json(path)
    return None


def get(value: Any, keys: str) -> Any:
    """What stands under dotted keys, or None; the value itself for no key."""
    for key in filter(None, keys.split(".")):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any, keys: str = "") -> list[Any]:
    """The list under dotted keys, or an empty one."""
    return found if isinstance(found := get(value, keys), list) else []


def list_in(holder: dict[str, Any], key: str) -> list[Any]:
    """The list under a key, made if there is none."""
    if not isinstance(holder.get(key), list):
        holder[key] = []
    return items(holder, key)


def counted(value: Any, sections: Sequence[str]) -> list[str]:
    """`unread`'s words for those of some sections that a document has."""
    found = {name: get(value, name) for name in sections}
    return [f'the section "{name}" ({len(part):,})' for name, part in found.items() if isinstance(part, list) and part]


def synonyms_in(value: Any) -> Iterator[tuple[str, str]]:
    """The synonyms of the entities' values at any depth of a document, each with its value."""
    names = (get(value, key) for key in ("value", "sampleValue.value", "listKey", "canonicalForm"))
    if (name := next((each for each in names if isinstance(each, str)), None)) is None:
        for inner in value.values() if isinstance(value, dict) else items(value):
            yield from synonyms_in(inner) if isinstance(inner, list | dict) else ()
        return
    for entry in items(value, "synonyms") or items(value, "list"):
        texts = items(entry, "values") or [get(entry, "value") or entry]
        yield from ((text, name) for text in texts if isinstance(text, str))


def children(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if not child.name.startswith(".")) if folder.is_dir() else []


def _is_blank(example: Example) -> bool:
    """Platforms keep an example that was added and never typed, and tutorials give their fallback one."""
    item = example.holder[example.position]
    chunks = next((get(item, key) for key in ("data", "parts") if isinstance(get(item, key), list)), None)
    texts = (
        [get(item, "text") or get(item, "utterance") or item] if chunks is None else [get(c, "text") for c in chunks]
    )
    return all(isinstance(text, str) and not text.strip() for text in texts)


def _json_files(path: Path) -> list[Path]:
    return [path] if path.is_file() and suffix(path) == ".json" else [f for c in children(path) for f in _json_files(c)]


def _spelt_as(wanted: str, languages: Collection[str]) -> str | None:
    """The export's own code for a language: `en_US` for `en-us`, or for `en` if it has no other English."""
    plain = {language.lower().replace("_", "-"): language for language in languages}
    wanted = wanted.lower().replace("_", "-")
    regional = [language for code, language in plain.items() if code.partition("-")[0] == wanted]
    return plain.get(wanted) or (regional[0] if len(regional) == 1 else None)


def _edited(path: Path, value: Any) -> bytes | None:
    """A file's content with a new value, in its own layout and encoding; None if the value is the old one."""
    if not path.is_file():
        return json.dumps(value, ensure_ascii=False, indent=2).encode()
    if load_json(path) == value:
        return None
    with open_bytes(path) as file:
        text = codecs.decode(file.read(), encoding := encoding_of(path))
    return respliced(text, value, Style(text, "\r\n" if "\r\n" in text else "\n")).encode(encoding)
