"""An intent classifier that is a plain Hugging Face sequence classifier, on disk and in its logits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from torch import Tensor
from transformers import AutoModelForSequenceClassification

from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models import unpadded
from nlusift.models.batch import Batch
from nlusift.models.labels import Labels
from nlusift.models.network import Logits
from nlusift.models.pretrained import load_weights, locate
from nlusift.models.settings import ClassifierSettings
from nlusift.models.transformer import Transformer


class Classifier(Transformer):
    @classmethod
    def build(cls, settings: ClassifierSettings, train: Sequence[Utterance]) -> Self:
        labels, folder = Labels.of(train), locate(settings.encoder)
        stock, _ = load_weights(
            AutoModelForSequenceClassification,
            folder,
            id2label=dict(enumerate(labels.intents)),
            label2id={intent: index for index, intent in enumerate(labels.intents)},
            ignore_mismatched_sizes=True,
        )
        return cls(labels, stock, folder, settings.max_length)

    @classmethod
    def restore(cls, folder: Path, max_length: int = 512) -> Self:
        stock, missing = load_weights(AutoModelForSequenceClassification, folder)
        if missing:
            raise UserError(f"{folder} is not a trained sequence classifier: it lacks {min(missing)}. Train it first.")
        intents = [str(stock.config.id2label[index]) for index in range(stock.config.num_labels)]
        return cls(Labels(intents=intents), stock, folder, max_length)

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        if self.needs_one_width:
            logits = self.stock(inputs_embeds=embedded.view(len(batch.widths), batch.widths[0], -1)).logits
        else:
            first, _ = unpadded.encode(self.stock.base_model, embedded, batch, first_only=True)
            logits = unpadded.classify(self.stock, first)
        return Logits(batch.by_utterance(logits))
