"""Reading an unknown word as the known one that it may be a misspelling, an abbreviation or another form of."""

from collections.abc import Mapping, Sequence

import torch
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import extractOne
from torch import Tensor, nn

UNKNOWN = 0
"""The row of unknown, pruned and blanked words. It starts at zero, and stays there unless training meets one."""

_UNLIKE, _ALIKE = 0.8, 0.95
_LEVELS = 10


class WordEmbedding(nn.Embedding):
    """Word vectors. With a lexicon, an id past the last row is a row blended with the unknown word's, by its doubt."""

    lexicon: Sequence[str] = ()
    """The words that an unknown one may be read as. Of two that are as near, the first is taken."""

    def id_of(self, word: str, rows: Mapping[str, int]) -> int:
        if word in rows or not (self.lexicon and 2 < len(word) < 40 and word.isalpha()):
            return rows.get(word, UNKNOWN)
        if not (near := extractOne(word, self.lexicon, scorer=JaroWinkler.similarity, score_cutoff=_UNLIKE)):
            return UNKNOWN
        doubt = round(_LEVELS * max(_ALIKE - near[1], 0) / (_ALIKE - _UNLIKE))
        return rows[near[0]] + doubt * self.num_embeddings

    def forward(self, input: Tensor) -> Tensor:
        if not self.lexicon:
            return super().forward(input)
        doubts = (input // self.num_embeddings).unsqueeze(-1).to(self.weight.dtype) / _LEVELS
        return torch.lerp(super().forward(input % self.num_embeddings), self.weight[UNKNOWN], doubts)
