"""What an intent's name means: which names are one label, and which stand for "none of these"."""

import re

from nlusift.data.words import fold

OUT_OF_SCOPE = "out_of_scope"
"""The intent of requests that are not served, where the training rows have no name of their own for it."""

_OUT_OF_SCOPE_KEYS = frozenset(
    {"outofscope", "oos", "outofdomain", "ood", "none", "nointent", "nonodesdetected", "irrelevant"}
    | {"fallback", "defaultfallbackintent", "fallbackintent", "amazon.fallbackintent"}
)


def label_key(label: str) -> str:
    """What two spellings of one label share: all but their case and spacing."""
    return re.sub(r"[\s_]+", "", fold(label))


def is_out_of_scope(intent: str) -> bool:
    """Whether an intent is one of the names that platforms and corpora give to requests outside all the others."""
    return label_key(intent.partition("/")[0]).replace("-", "") in _OUT_OF_SCOPE_KEYS
