import random

import tiny
from rapidfuzz.distance import DamerauLevenshtein

from nlusift.augment.noise import with_typo


def test_a_typo_is_one_edit_and_leaves_each_slot_on_its_words():
    draw = random.Random(0)
    for row in tiny.rows(300):
        typed = with_typo(row, draw)
        assert DamerauLevenshtein.distance(row.text, typed.text) <= 1
        before, after = (each.text[: each.slots[0].start].split() for each in (row, typed))
        assert len(before) == len(after)
        assert [w[0] for w in typed.value(typed.slots[0]).split()] == [w[0] for w in row.value(row.slots[0]).split()]
        assert typed.text[typed.slots[0].end : typed.slots[0].end + 1] in ("", " ")
    assert sum(with_typo(row, draw) != row for row in tiny.rows(100)) > 85
