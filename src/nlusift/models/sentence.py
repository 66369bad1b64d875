"""A sentence encoder fine-tuned under a cosine head that starts from the intents' mean vectors."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.models import calibration
from nlusift.models.batch import Batch, longs, to_device
from nlusift.models.dropout import Dropout
from nlusift.models.labels import Labels
from nlusift.models.network import Logits
from nlusift.models.pooling import Pooling, PoolingConfig
from nlusift.models.pretrained import load_encoder
from nlusift.models.transformer import Transformer

_HEADS_FILE = "heads.safetensors"
_POOLING_FILE = "pooling.json"
_TAGGER_SIZE = 256
_MOST_EXAMPLES = 4096
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\WA-Z\d_]*")


class Head(nn.Module):
    scale: Tensor
    """Turns cosines into calibrated logits."""
    threshold: Tensor
    """The least scope score that is in scope."""

    def __init__(self, pooling: Pooling, states: int, labels: Labels) -> None:
        super().__init__()
        self.pooling, size = pooling, pooling.size(states)
        self.prototypes = nn.Parameter(torch.zeros(len(labels.intents), size))
        self.register_buffer("scale", torch.tensor(calibration.USUAL_SCALE))
        self.register_buffer("threshold", torch.tensor(calibration.USUAL_THRESHOLD))
        if labels.tags:
            self.tagger = nn.Sequential(
                Dropout(0.1),
                nn.Linear(states + size, _TAGGER_SIZE),
                nn.GELU(),
                nn.Linear(_TAGGER_SIZE, len(labels.tags)),
            )


class Sentence(Transformer):
    needs_validation = False
    training_scale, smoothing, head_lr = 12.0, 0.05, 1e-3
    examples: Tensor
    """The vectors of training rows that are in scope, [rows, size]."""

    def __init__(self, labels: Labels, folder: Path, pooling: Pooling, max_length: int) -> None:
        super().__init__(labels, load_encoder(folder), folder, max_length, pooling.config.prompt)
        self.needs_one_width = False
        # Words that the few training rows lack must stay where pretraining put them, beside those that they have.
        self.embeddings.requires_grad_(False)
        self.head = Head(pooling, self.hf_model.config.hidden_size, labels)
        self.register_buffer("examples", self.head.prototypes.detach()[:0], persistent=False)
        self.in_scope = torch.tensor([not is_out_of_scope(intent) for intent in labels.intents], dtype=torch.bool)

    @classmethod
    def pretrained(cls, labels: Labels, folder: Path, name: str, prompt: str | None, max_length: int) -> Self:
        return cls(labels, folder, Pooling.of_encoder(folder, name, prompt), max_length)

    @classmethod
    def restore(cls, labels: Labels, folder: Path, max_length: int) -> Self:
        pooling = Pooling(PoolingConfig.model_validate_json((folder / _POOLING_FILE).read_bytes()))
        network, weights = cls(labels, folder, pooling, max_length), load_file(folder / _HEADS_FILE)
        network.examples = weights.pop("examples").float()
        network.head.load_state_dict(weights)
        return network

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file({**self.head.state_dict(), "examples": self.examples.half()}, folder / _HEADS_FILE)
        (folder / _POOLING_FILE).write_text(self.head.pooling.config.model_dump_json(), encoding="utf-8")

    def training_rows(self, rows: Sequence[Utterance]) -> list[Utterance]:
        """Each intent's name is one more row, where it has words."""
        names = ((" ".join(_NAME_WORD.findall(intent)).lower(), intent) for intent in self.labels.intents)
        return [*rows, *(Utterance(text, intent) for text, intent in names if text and not is_out_of_scope(intent))]

    def held_back(self, rows: Sequence[Utterance], seed: int) -> list[int]:
        calibrated = self.head.threshold != calibration.USUAL_THRESHOLD
        return [] if calibrated else calibration.held_back(rows, seed)

    @torch.no_grad()
    def start(self, rows: Sequence[Utterance]) -> None:
        if not self.head.prototypes.any():
            vectors, intents = self._vectors(self.training_rows(rows))
            sums = torch.zeros(self.head.prototypes.shape).index_add(0, intents, vectors)
            self.head.prototypes.copy_(normalize(sums))

    @torch.no_grad()
    def calibrate(self, learnt: Sequence[Utterance], held: Sequence[Utterance]) -> None:
        self.finish(learnt)
        vectors, intents = (each.to(self.device) for each in self._vectors(held))
        cosines = vectors @ normalize(self.head.prototypes).T
        self.head.scale.fill_(calibration.scale(cosines.cpu(), intents.cpu()))
        scopes = zip(held, self.scope(Logits(self.head.scale * cosines, vectors)), strict=True)
        scores = [scope[0] for row, scope in scopes if scope and not is_out_of_scope(row.intent or "")]
        self.head.threshold.fill_(calibration.threshold(scores))

    @torch.no_grad()
    def finish(self, rows: Sequence[Utterance]) -> None:
        known = [row for row in self.training_rows(rows) if not is_out_of_scope(row.intent or "")]
        self.examples = self._vectors(known[:: len(known) // _MOST_EXAMPLES + 1])[0].half().float().to(self.device)

    def _vectors(self, rows: Sequence[Utterance]) -> tuple[Tensor, Tensor]:
        index: dict[str | None, int] = {intent: number for number, intent in enumerate(self.labels.intents)}
        return torch.from_numpy(self.embed([row.text for row in rows])), longs(index[row.intent] for row in rows)

    def set_dropout(self, rate: float) -> None:
        for module in self.hf_model.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def parameter_groups(self) -> list[dict[str, Any]]:
        fresh = set(self.head.parameters()) - set(self.head.pooling.parameters())
        return self.groups_with_head([p for p in self.head.parameters() if p in fresh], self.head_lr)

    def intent_loss(self, logits: Tensor, intents: Tensor) -> Tensor:
        return cross_entropy(logits * (self.training_scale / self.head.scale), intents, label_smoothing=self.smoothing)

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        states = self.states(embedded, batch)
        with torch.autocast(states.device.type, enabled=False):  # bf16 is too coarse for cosines
            pooled = self.head.pooling(states.float(), batch, self.tokenizer.frame[0])
            vectors = normalize(batch.by_utterance(pooled))
            intents = self.head.scale * vectors @ normalize(self.head.prototypes).T
        if batch.anchors is None:
            return Logits(intents, vectors)
        owners = to_device(torch.arange(batch.size).repeat_interleave(longs(batch.token_counts)), states.device)
        context = vectors[owners] * vectors.shape[1] ** 0.5 / 2
        return Logits(intents, vectors, self.head.tagger(torch.cat([states[batch.anchors], context], dim=1)))

    def scope(self, logits: Logits) -> list[tuple[float, float] | None]:
        if not len(self.examples):
            return super().scope(logits)
        in_scope = self.in_scope.to(self.device)
        nearest = (normalize(logits.features) @ self.examples.T).amax(dim=1)
        scores = (nearest + logits.intents[:, in_scope].amax(dim=1) / self.head.scale) / 2
        scores = scores.clamp(min=0) * logits.intents.softmax(dim=1)[:, in_scope].sum(dim=1)
        threshold = float(self.head.threshold)
        return [(score, threshold) for score in scores.tolist()]
