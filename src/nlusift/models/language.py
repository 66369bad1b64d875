"""Which languages some texts are in, and so which encoder reads them."""

import functools
import random
from collections import Counter

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_TEXTS_A_SAMPLE = 8
"""One short utterance does not show its language. Neighbours in a file usually share theirs."""
_MOST_SAMPLES = 300
_LEAST_SHARE = 0.1
_SURELY = 10.0
"""The log-odds against English from which a single text counts as foreign. Few English ones reach it."""
_LEAST_FOREIGN, _LEAST_FOREIGN_SHARE = 3, 0.07


@functools.lru_cache(maxsize=8)
def languages(texts: tuple[str, ...]) -> list[str]:
    """The ISO codes of the languages that a tenth or more of the texts are in, commonest first."""
    import py3langid

    count = max(len(texts) // _TEXTS_A_SAMPLE, 1)
    starts = range(0, count * _TEXTS_A_SAMPLE, _TEXTS_A_SAMPLE * (count // _MOST_SAMPLES + 1))
    samples = (" ".join(texts[start : start + _TEXTS_A_SAMPLE])[:2000].lower() for start in starts)
    found = Counter(py3langid.classify(sample)[0] for sample in samples)
    codes = [code for code, n in found.most_common() if n >= _LEAST_SHARE * found.total()] or [
        found.most_common()[0][0]
    ]
    return [*codes, *_among_english(texts)] if codes == ["en"] else codes


def _among_english(texts: tuple[str, ...]) -> list[str]:
    """The commonest other language, if enough foreign texts stand singly between English ones."""
    import py3langid

    sample = random.Random(0).sample(texts, min(len(texts), _MOST_SAMPLES))
    rankings = (py3langid.rank(text[:2000].lower()) for text in sample)
    found = Counter(ranked[0][0] for ranked in rankings if ranked[0][1] - dict(ranked)["en"] > _SURELY)
    enough = found.total() >= max(_LEAST_FOREIGN, _LEAST_FOREIGN_SHARE * len(sample))
    return [found.most_common()[0][0]] if enough else []


def encoder_for(texts: tuple[str, ...]) -> str:
    return ENGLISH_ENCODER if languages(texts) == ["en"] else MULTILINGUAL_ENCODER
