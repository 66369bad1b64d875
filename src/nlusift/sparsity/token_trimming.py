"""Cutting down a subword tokenizer, so that a dropped token's word splits into smaller kept ones."""

import json
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from tokenizers import Tokenizer

from nlusift.errors import UserError


class SubwordVocabulary:
    """The tokens of a WordPiece, Unigram or BPE tokenizer."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._json = tokenizer, tokenizer.to_str()
        content = json.loads(self._json)
        self._model = content["model"]
        if self._model["type"] not in ("WordPiece", "Unigram", "BPE"):
            raise UserError(f"A {self._model['type']} tokenizer has no smaller tokens to split a dropped one into.")
        self.ids: dict[str, int] = tokenizer.get_vocab()
        self.tokens = {number: token for token, number in self.ids.items()}
        self._added = {token["id"] for token in content["added_tokens"]}
        self._parts = {self._merged(*pair): pair for pair in reversed(self._model.get("merges", ()))}

    @cached_property
    def required(self) -> set[int]:
        """Special tokens and single characters. With these, no text that could be read becomes unknown."""
        fallbacks = {f"<0x{byte:02X}>" for byte in range(256)} | {self._model.get("unk_token")}
        single = {number for token, number in self.ids.items() if self._is_character(token) or token in fallbacks}
        return single | self._added | ({self._model["unk_id"]} - {None} if "unk_id" in self._model else set())

    def common_first(self, used: Iterable[int]) -> list[int]:
        """The tokens written in the same characters as the used ones, in their order of frequency in pretraining."""
        alphabet = {character for number in used for character in self._bare(self.tokens[number])}
        fitting = [number for number, token in sorted(self.tokens.items()) if alphabet.issuperset(self._bare(token))]
        if self._model["type"] == "Unigram":
            scores = dict(self._model["vocab"])
            return sorted(fitting, key=lambda number: -scores.get(self.tokens[number], 0.0))
        return fitting

    def first(self, ranked: Iterable[int], size: int) -> list[int]:
        """The required tokens, and the best others up to `size`. A BPE token brings those that it is merged from."""
        kept = set(self.required)
        for number in ranked:
            if len(kept) >= size:
                break
            waiting = [self.tokens[number]]
            while waiting:
                token = waiting.pop()
                kept.add(self.ids[token])
                waiting += self._parts.get(token, ())
        return sorted(kept)

    def trimmed(self, kept: Collection[int]) -> Tokenizer:
        """A tokenizer of these tokens alone, numbered in their old order."""
        new = {old: number for number, old in enumerate(sorted(kept))}
        content = json.loads(self._json)
        model = content["model"]
        if model["type"] == "Unigram":
            model["vocab"] = [entry for old, entry in enumerate(model["vocab"]) if old in new]
            model["unk_id"] = new.get(model["unk_id"])
        else:
            model["vocab"] = {token: new[old] for token, old in model["vocab"].items() if old in new}
        if "merges" in model:
            model["merges"] = [
                pair for pair in model["merges"] if {*pair, self._merged(*pair)} <= model["vocab"].keys()
            ]
        for token in content["added_tokens"]:
            token["id"] = new[token["id"]]
        _renumber(content["post_processor"] or {}, new)
        return Tokenizer.from_str(json.dumps(content | {"padding": None}))

    def _is_character(self, token: str) -> bool:
        """WordPiece lists each character as a word's continuation too, even one that always stands alone."""
        if len(character := self._bare(token)) > 1:
            return False
        if character == token or self._model["type"] != "WordPiece":
            return True
        return len(self._words(f"a{character}")) == 1

    def _words(self, text: str) -> list[Any]:
        normalizer, splitter = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        text = normalizer.normalize_str(text) if normalizer else text
        return splitter.pre_tokenize_str(text) if splitter else [text]

    def _bare(self, token: str) -> str:
        prefix, suffix = (self._model.get(key) or "" for key in ("continuing_subword_prefix", "end_of_word_suffix"))
        return token.removeprefix(prefix).removesuffix(suffix) or token

    def _merged(self, first: str, second: str) -> str:
        return first + second.removeprefix(self._model.get("continuing_subword_prefix") or "")


def _renumber(processor: dict[str, Any], new: dict[int, int]) -> None:
    for inner in processor.get("processors", ()):
        _renumber(inner, new)
    for special in processor.get("special_tokens", {}).values():
        special["ids"] = [new[old] for old in special["ids"]]
    for name in {"cls", "sep"} & processor.keys():
        processor[name][1] = new[processor[name][1]]
