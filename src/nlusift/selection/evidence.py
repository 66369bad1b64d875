"""What a selection goes by."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nlusift.attribution.attributed import Attributed
from nlusift.attribution.word_scores import WordScores
from nlusift.data.utterance import Target
from nlusift.models.protocol import Model


@dataclass(frozen=True)
class Evidence:
    target: Target
    """The label that is a row's class."""
    scores: WordScores = field(default_factory=dict)
    """The word scores, all above zero."""
    attributed: Sequence[Attributed] = ()
    """The validation rows behind the scores, where they are at hand."""
    model: Model | None = None
