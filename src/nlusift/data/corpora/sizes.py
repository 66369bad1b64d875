"""A corpus in six numbers (Shen et al., Table 1)."""

from nlusift.data.corpus import Corpus
from nlusift.data.formats.annotations import word_spans
from nlusift.data.tags import tags_of
from nlusift.data.utterance import INTENT_SEPARATOR
from nlusift.data.words import vocabulary_form


def statistics(corpus: Corpus) -> dict[str, int]:
    """Count as the paper does: whitespace tokens in training; BIO tags, `O` too, and single intents in all splits."""
    rows = [*corpus.train, *corpus.valid, *corpus.tests["test"]]
    tags = {tag for row in rows for tag in tags_of(row.slots, word_spans(row.text))}
    return {
        "vocabulary": len({vocabulary_form(token) for row in corpus.train for token in row.text.split()}),
        "slots": len(tags),
        "intents": len({intent for row in rows for intent in (row.intent or "").split(INTENT_SEPARATOR)}),
        "train": len(corpus.train),
        "valid": len(corpus.valid),
        "test": len(corpus.tests["test"]),
    }
