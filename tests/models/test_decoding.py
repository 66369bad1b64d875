import itertools

import numpy as np
import torch

from nlusift.data.utterance import Slot
from nlusift.models.decoding import TagDecoder
from nlusift.models.encoding import Encoded
from nlusift.models.recurrent import Attention

TAGS = ["O", "B-a", "I-a", "B-b", "I-b"]


def test_the_decoder_finds_the_best_of_all_well_formed_sequences():
    def well_formed(path):
        return all(not tag.startswith("I-") or last[2:] == tag[2:] for last, tag in itertools.pairwise(["O", *path]))

    candidates = list(filter(well_formed, itertools.product(TAGS, repeat=4)))
    for logits in np.random.default_rng(0).normal(size=(30, 4, 5)).astype(np.float32):
        totals = [sum(logits[i, TAGS.index(tag)] for i, tag in enumerate(path)) for path in candidates]
        assert tuple(TagDecoder(TAGS)(logits)) == candidates[np.argmax(totals)]


def test_attention_is_the_papers_formula():
    torch.manual_seed(0)
    attention, states, query = Attention(4, 6), torch.randn(3, 4), torch.randn(6)
    weights = torch.cat([attention.v(torch.tanh(attention.w(h) + attention.u(query))) for h in states]).softmax(dim=0)
    torch.testing.assert_close(attention(states[None], query[None, None])[0, 0], weights @ states)


def test_a_slot_takes_a_whole_subword_of_several_characters_also_at_the_start():
    subwords = {"<s>": (0, 0), "▁": (0, 1), "北京": (0, 2), "上海": (2, 4), "冷": (4, 5)}
    row = Encoded("北京上海冷", range(5), list(subwords.values()), 5)
    logits = np.eye(3, dtype=np.float32)[[0, 0, 1, 1, 0]][row.anchors]
    assert TagDecoder(["O", "B-city", "I-city"]).slots(row, logits) == (Slot("city", 0, 2), Slot("city", 2, 4))
