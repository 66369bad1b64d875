"""An intent classifier that is a plain Hugging Face sequence classifier, on disk and in its logits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models import unpadded
from nlusift.models.batch import Batch
from nlusift.models.labels import Labels
from nlusift.models.network import Logits
from nlusift.models.pretrained import load_weights
from nlusift.models.transformer import Transformer


class Classifier(Transformer):
    @classmethod
    def build(cls, folder: Path, train: Sequence[Utterance], max_length: int) -> Self:
        labels = Labels.of(train)
        hf_model, missing = load_weights(
            AutoModelForSequenceClassification,
            folder,
            id2label=dict(enumerate(labels.intents)),
            label2id={intent: index for index, intent in enumerate(labels.intents)},
            problem_type=None,
            ignore_mismatched_sizes=True,
        )
        # An encoder that was a classifier brings a head for other labels, or for these in another order.
        encoder = set(hf_model.base_model.modules())
        for name, layer in hf_model.named_modules():
            if isinstance(layer, nn.Linear) and layer not in encoder and f"{name}.weight" not in missing:
                layer.reset_parameters()
        return cls(labels, hf_model, folder, max_length)

    @classmethod
    def restore(cls, folder: Path, max_length: int) -> Self:
        hf_model = load_trained(folder)
        return cls(labels_of(hf_model), hf_model, folder, max_length)

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        if self.packs:
            features, _ = unpadded.encode(self.hf_model.base_model, embedded, batch, first_only=True)
            logits = unpadded.classify(self.hf_model, features)
        else:
            grid = embedded.view(len(batch.widths), batch.widths[0], -1)
            output = self.hf_model(inputs_embeds=grid, output_hidden_states=True)
            logits, features = output.logits, output.hidden_states[-1].mean(dim=1)
        return Logits(batch.by_utterance(logits), batch.by_utterance(features))


def load_trained(folder: Path) -> Any:
    hf_model, missing = load_weights(AutoModelForSequenceClassification, folder)
    if missing:
        raise UserError(f"{folder} is not a trained sequence classifier: it lacks {min(missing)}. Train it first.")
    return hf_model


def labels_of(hf_model: Any) -> Labels:
    return Labels(intents=[str(hf_model.config.id2label[index]) for index in range(hf_model.config.num_labels)])
