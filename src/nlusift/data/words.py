"""The one word splitter, shared by models, attribution and selection."""

import functools
import unicodedata

import regex

Span = tuple[int, int]

BLANK = ".BLK"
"""What sanitisation writes for a useless word. Word-based models read it as they read an unknown word."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[^\W{_UNSPACED}]"
_NOT_A_POSSESSIVE = rf"(?:[^\WsS{_UNSPACED}]{_LETTER}*|[sS]{_LETTER}+)"

TOKEN_PATTERN = rf"\{BLANK}\b|{_LETTER}+(?:[-.:]{_LETTER}+|['’]{_NOT_A_POSSESSIVE})*|\b['’][sS]\b|\S\p{{M}}*"
"""A word with its inner punctuation (`e-mail`, `7:30`, `don't`), a possessive `'s`, or any other single character.

Scripts written without spaces therefore split into characters. The pattern has no look-around, so polars reads it too.
"""

_TOKEN = regex.compile(TOKEN_PATTERN)
_PUNCTUATION = regex.compile(r"[\p{P}\p{C}]+")


def token_spans(text: str) -> list[Span]:
    """Where the words and punctuation marks of a text stand."""
    return [match.span() for match in _TOKEN.finditer(text)]


@functools.lru_cache(maxsize=1 << 17)
def fold(token: str) -> str:
    """The form under which two tokens are the same word."""
    return unicodedata.normalize("NFKC", token).casefold().replace("’", "'")


def is_word(token: str) -> bool:
    """Whether a token is more than punctuation."""
    return not _PUNCTUATION.fullmatch(token)


def words(text: str) -> list[str]:
    """A text's folded words, in order, without its punctuation."""
    return [fold(token) for token in _TOKEN.findall(text) if is_word(token)]


def vocabulary_form(token: str) -> str:
    """A token as word-based models know it: folded, with every whole number as `0`, as the models' authors have it."""
    return "0" if token.isdigit() else fold(token)
