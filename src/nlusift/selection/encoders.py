"""Which embeddings a strategy compares texts by."""

from collections.abc import Sequence

from nlusift.data.utterance import Utterance
from nlusift.models.protocol import Model
from nlusift.models.settings import FrozenSettings, ModelSettings, RuntimeSettings, SentenceEncoderSettings
from nlusift.selection.evidence import Encoder
from nlusift.selection.settings import SelectionSettings
from nlusift.selection.shortlist import ShortlistSettings


def encoder_for(
    strategy: SelectionSettings,
    model: Model,
    trained_as: ModelSettings | None,
    train: Sequence[Utterance],
    runtime: RuntimeSettings,
) -> Encoder | None:
    """The encoder that the strategy names, else the one that a sentence model started from.

    Picks by the fine-tuned encoder's embeddings were out of scope more often.
    """
    if not isinstance(strategy, ShortlistSettings) or not strategy.compares_texts:
        return None
    if strategy.encoder is not None:
        return FrozenSettings(name="frozen", encoder=strategy.encoder).load_encoder(train, runtime)
    if isinstance(trained_as, FrozenSettings):
        return model
    if isinstance(trained_as, SentenceEncoderSettings):
        frozen = FrozenSettings(name="frozen", **trained_as.model_dump(include={"encoder", "prompt", "max_length"}))
        return frozen.load_encoder(train, runtime)
    return None
