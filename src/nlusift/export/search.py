"""The smallest export within a loss: first one with half the layers, and then larger or smaller ones."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import cast

from nlusift.errors import UserError
from nlusift.export.embeddings import QuantisedEmbedding
from nlusift.export.graphs import Exportable, network_of
from nlusift.export.judging import LEAST_ROWS, Judge, Loss
from nlusift.export.material import Material
from nlusift.export.student import cut_down, layer_count
from nlusift.export.threshold import matched, probes, scope_scores
from nlusift.export.writing import write_labels, write_model
from nlusift.models import checkpoint
from nlusift.models.answers import EVEN
from nlusift.models.exported import Exported
from nlusift.models.runtime_settings import RuntimeSettings
from nlusift.models.sentence import Sentence
from nlusift.models.transformer import Transformer
from nlusift.sparsity.distil import Lesson, distil, lessons_of
from nlusift.sparsity.subwords import by_frequency, token_counts, vocabulary_of, with_tokens

log = logging.getLogger(__name__)

_TOKENS = 16_500
"""Besides single characters. Many tokens in few bits lose less than few tokens in many."""
_RATE = 4e-4
_ROOM_FOR_LESS = 0.02
"""With so much of `max_loss` to spare, a model with fewer layers is worth a try."""


@dataclass(frozen=True)
class Plan:
    layers: int | None = None
    """So many are distilled; None keeps the teacher's as they are."""
    trimmed: bool = False
    group: int | None = None
    """How many embedding weights share a byte; None leaves every weight in 32 bits."""

    def __str__(self) -> str:
        layers = f"{self.layers} layer{'s' if self.layers > 1 else ''}, distilled" if self.layers else "all layers"
        vocabulary = "trimmed vocabulary" if self.trimmed else "whole vocabulary"
        return f"{layers}, {vocabulary}, {'int8' if self.group else 'fp32'}"


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    model: Exported
    loss: Loss | None
    accuracy: float | None

    @property
    def megabytes(self) -> float:
        return megabytes(self.model.folder)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file()) / 1e6


@dataclass
class Search:
    teacher: Exportable
    material: Material
    steps: int
    seed: int
    runtime: RuntimeSettings
    scratch: Path
    tried: list[Candidate] = field(default_factory=list)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.teacher, self.material.judging, labelled=self.material.labelled)

    @property
    def can_judge(self) -> bool:
        return len(self.judge.texts) >= LEAST_ROWS and 2 * len(self.judge.rows) >= LEAST_ROWS

    def smallest(self, max_loss: float) -> Candidate:
        """With too few rows to judge, nothing is dropped."""
        if not self.can_judge:
            return self.make(Plan(group=2 if isinstance(self.teacher, Transformer) else 1))

        def room(candidate: Candidate) -> float:
            return max_loss - (candidate.loss.worst if candidate.loss else 0.0) + 1e-9

        best = next((each for each in map(self.make, self._growing()) if room(each) >= 0), None) or self.make(Plan())
        while best is self.tried[-1] and room(self.tried[0]) >= 0 and room(best) >= _ROOM_FOR_LESS:
            if (layers := (best.plan.layers or 0) * 2 // 3) < 1:
                break
            if room(smaller := self.make(Plan(layers, True, 3))) >= 0:
                best = smaller
        return best

    def plan(self, layers: int | None, *, trimmed: bool = True) -> Plan:
        """The plan for a number of layers that the user chose."""
        depth = (isinstance(self.teacher, Transformer) and layer_count(self.teacher)) or 0
        if layers and layers > depth:
            raise UserError(f"layers={layers} is more than the {depth} that this model can be cut down from.")
        if layers and not self.material.texts:
            raise UserError(f"layers={layers} needs texts to distil on. Give train=FILES, and pool=FILES if you can.")
        return Plan(layers, True, 3) if layers or trimmed else Plan(group=1)

    def make(self, plan: Plan) -> Candidate:
        log.info("Making a model with %s.", plan)
        model = self._trimmed() if plan.trimmed else self.teacher
        weight = network_of(model).embeddings.weight
        embeddings = QuantisedEmbedding(weight, plan.group) if plan.group else None
        if plan.layers and embeddings and isinstance(model, Transformer):
            weight.detach().copy_(embeddings.dequantised())  # the student learns to read them so
            cut_down(model, plan.layers, [lesson.text for lesson in self._lessons[:: len(self._lessons) // 500 + 1]])
            distil(model, self._lessons, self.steps, _RATE, self.seed, self.runtime)
            if self.material.train:
                model.finish(self.material.train)
        folder = self.scratch / str(len(self.tried))
        threshold = float(self.teacher.head.threshold) if isinstance(self.teacher, Sentence) else EVEN
        write_model(model, folder, threshold, embeddings)
        exported = checkpoint.load(folder, self.runtime)
        assert isinstance(exported, Exported)
        if plan.layers and isinstance(self.teacher, Sentence):
            self._match_threshold(self.teacher, exported)
        answers = exported.predict([row.text for row in self.judge.rows])
        loss = self.judge.loss(exported, answers, distilled=bool(plan.layers)) if answers else None
        self.tried.append(Candidate(plan, exported, loss, self.judge.accuracy(answers)))
        return self.tried[-1]

    def _growing(self) -> Iterator[Plan]:
        if isinstance(self.teacher, Transformer) and self.material.texts:
            depth = layer_count(self.teacher) or 1
            halves = sorted({math.ceil(depth / 2), math.ceil(2 * depth / 3)} - {depth})
            yield from (Plan(layers, True, 3) for layers in halves)
            yield Plan(None, True, 3)
        if isinstance(self.teacher, Transformer):
            yield Plan(group=2)
        yield Plan(group=1)

    def _trimmed(self) -> Exportable:
        assert isinstance(self.teacher, Transformer)
        vocabulary = vocabulary_of(self.teacher)
        ranked = by_frequency(vocabulary, token_counts(self.teacher, self.material.texts))
        return cast(Exportable, with_tokens(self.teacher, ranked, len(vocabulary.required) + _TOKENS))

    @cached_property
    def _lessons(self) -> list[Lesson]:
        assert isinstance(self.teacher, Transformer)
        return lessons_of(self.teacher, self.material.texts, self.steps, self.seed)

    def _match_threshold(self, teacher: Sentence, student: Exported) -> None:
        made_up = probes(teacher, self.material.texts, self.seed)
        before = [*self.judge.scope_scores, *scope_scores(teacher, made_up)]
        after = scope_scores(student, [*self.judge.texts, *made_up])
        threshold = matched(student.settings.threshold, before, after)
        student.settings = student.settings.model_copy(update={"threshold": threshold})
        write_labels(student.labels, student.settings, student.folder)
