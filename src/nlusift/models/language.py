"""Which languages some texts are in, and so which encoder reads them."""

import functools
from collections import Counter

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_TEXTS_A_SAMPLE = 8
"""One short utterance does not show its language. Neighbours in a file usually share theirs."""
_MOST_SAMPLES = 300
_LEAST_SHARE = 0.1


@functools.lru_cache(maxsize=8)
def languages(texts: tuple[str, ...]) -> list[str]:
    """The ISO codes of the languages that a tenth or more of the texts are in, commonest first."""
    import py3langid

    count = max(len(texts) // _TEXTS_A_SAMPLE, 1)
    starts = range(0, count * _TEXTS_A_SAMPLE, _TEXTS_A_SAMPLE * (count // _MOST_SAMPLES + 1))
    samples = (" ".join(texts[start : start + _TEXTS_A_SAMPLE])[:2000].lower() for start in starts)
    found = Counter(py3langid.classify(sample)[0] for sample in samples)
    return [code for code, n in found.most_common() if n >= _LEAST_SHARE * found.total()] or [found.most_common()[0][0]]


def encoder_for(texts: tuple[str, ...]) -> str:
    return ENGLISH_ENCODER if languages(texts) == ["en"] else MULTILINGUAL_ENCODER
