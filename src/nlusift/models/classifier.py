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
        hf_model, _ = load_weights(
            AutoModelForSequenceClassification,
            folder,
            id2label=dict(enumerate(labels.intents)),
            label2id={intent: index for index, intent in enumerate(labels.intents)},
            ignore_mismatched_sizes=True,
        )
        return cls(labels, hf_model, folder, settings.max_length)

    @classmethod
    def restore(cls, folder: Path, max_length: int = 512) -> Self:
        hf_model, missing = load_weights(AutoModelForSequenceClassification, folder)
        if missing:
            raise UserError(f"{folder} is not a trained sequence classifier: it lacks {min(missing)}. Train it first.")
        intents = [str(hf_model.config.id2label[index]) for index in range(hf_model.config.num_labels)]
        return cls(Labels(intents=intents), hf_model, folder, max_length)

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        if self.needs_one_width:
            grid = embedded.view(len(batch.widths), batch.widths[0], -1)
            output = self.hf_model(inputs_embeds=grid, output_hidden_states=True)
            logits, first = output.logits, output.hidden_states[-1].mean(dim=1)
        else:
            first, _ = unpadded.encode(self.hf_model.base_model, embedded, batch, first_only=True)
            logits = unpadded.classify(self.hf_model, first)
        return Logits(batch.by_utterance(logits), batch.by_utterance(first))
