"""Distillation: a transformer learns to answer texts, misspelt or not, as a teacher answers the clean ones."""

import copy
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, cross_entropy

from nlusift.augment.noise import with_typo
from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans
from nlusift.models.batch import Batch, inference_batches
from nlusift.models.encoding import Encoded
from nlusift.models.progress import progress_bar
from nlusift.models.runtime import uses_bf16
from nlusift.models.runtime_settings import RuntimeSettings
from nlusift.models.transformer import Transformer
from nlusift.sparsity.subwords import common_words
from nlusift.sparsity.task import Reduced, TransformerTask

_BATCH_SIZE = 32
_OWN_RATE = 2e-4
_TEMPERATURE = 2.0
_EMBEDDING_WEIGHT = 10.0
_MISSPELT = 0.5
_TEXTS_A_STEP = 10
_LONGEST = 400


@dataclass(frozen=True)
class Lesson:
    """A text, and the teacher's answer to it."""

    text: str
    intents: Tensor
    features: Tensor
    tags: Tensor | None
    domains: Tensor | None


def self_distilled(task: TransformerTask, most_steps: int) -> Reduced:
    """A model that copes with typos: the student is a copy of the teacher."""
    texts = [*(row.text for row in task.train), *task.texts]
    # On few texts, the whole rate and length would cost accuracy on clean ones.
    share = min(1.0, max(0.5, len(texts) / (most_steps * _TEXTS_A_STEP)))
    steps = math.ceil(share * most_steps)
    lessons = lessons_of(task.network, texts, steps, task.seed)
    student = copy.deepcopy(task.network)
    distil(student, lessons, steps, share * _OWN_RATE, task.seed, task.runtime)
    student.finish(task.train)
    return Reduced(student)


@torch.no_grad()
def lessons_of(teacher: Transformer, texts: Sequence[str], steps: int, seed: int) -> list[Lesson]:
    """Few texts are extended by mixtures of them and of common words, to cover other wordings."""
    draw = random.Random(seed)
    words = common_words(teacher, texts)
    texts = [text[:_LONGEST] for text in draw.sample(texts, min(len(texts), steps * _BATCH_SIZE))]
    mixed = [_mixed(texts, words, draw) for _ in range(steps * _TEXTS_A_STEP - len(texts))]
    rows, lessons = teacher.eval().encode([*texts, *mixed]), {}
    for indices in inference_batches(rows, teacher.batch_subwords):
        batch = Batch.pack([rows[index] for index in indices], tagged=bool(teacher.labels.tags)).to(teacher.device)
        logits = teacher(teacher.embeddings(batch.ids), batch)
        tags = None if logits.tags is None else logits.tags.split(batch.token_counts)
        for i, index in enumerate(indices):
            domains = None if logits.domains is None else logits.domains[i]
            lessons[index] = Lesson(rows[index].text, logits.intents[i], logits.features[i], tags and tags[i], domains)
    return [lessons[index] for index in range(len(rows))]


def distil(
    student: Transformer, lessons: Sequence[Lesson], steps: int, rate: float, seed: int, runtime: RuntimeSettings
) -> None:
    """Only the encoder's layers learn, so that the student's vectors lie where the teacher's heads expect them."""
    torch.manual_seed(seed)
    draw = random.Random(seed)
    student.requires_grad_(False).hf_model.base_model.requires_grad_(True)
    student.embeddings.requires_grad_(False)
    weights = [weight for weight in student.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(20 * (step + 1), steps - step) / steps)
    bf16 = uses_bf16(runtime, student.device, wide=student.wide)
    # Training mode also takes attention off the fused kernel, whose backward pass is slow on a CPU.
    for module in student.train().modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # the typos are noise enough
    queue: list[Lesson] = []
    with progress_bar(steps, "distil", "step", shown=runtime.progress) as bar, torch.enable_grad():
        for _ in range(steps):
            queue = queue or draw.sample(lessons, len(lessons))
            taught, queue = queue[:_BATCH_SIZE], queue[_BATCH_SIZE:]
            with torch.autocast(student.device.type, torch.bfloat16, enabled=bf16):
                loss = _loss(student, taught, [_as_typed(lesson.text, draw) for lesson in taught])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            bar.update()
    student.eval()


def _loss(student: Transformer, lessons: Sequence[Lesson], texts: Sequence[str]) -> Tensor:
    rows: list[Encoded] = student.encode(texts)
    total = torch.zeros((), device=student.device)
    for indices in inference_batches(
        rows, sum(len(row.ids) for row in rows) * len(rows), one_width=student.needs_one_width
    ):
        own = [lessons[index] for index in indices]
        batch = Batch.pack([rows[index] for index in indices], tagged=bool(student.labels.tags))
        domains = [lesson.domains for lesson in own if lesson.domains is not None]
        batch.domains = torch.stack(domains).argmax(dim=1) if domains else None  # route as the teacher does
        batch = batch.to(student.device)
        logits = student(student.embeddings(batch.ids), batch)
        features = torch.stack([lesson.features for lesson in own])
        loss = _EMBEDDING_WEIGHT * (1 - cosine_similarity(logits.features.float(), features)).mean()
        loss = loss + _soft(logits.intents, torch.stack([lesson.intents for lesson in own]))
        if domains:
            loss = loss + _soft(logits.domains, torch.stack(domains))
        if logits.tags is not None and len(logits.tags):
            loss = loss + _soft(logits.tags, torch.cat([lesson.tags for lesson in own if lesson.tags is not None]))
        total = total + loss * len(own) / len(rows)
    return total


def _soft(logits: Tensor, teachers: Tensor) -> Tensor:
    """The loss of Hinton et al. (2015)."""
    return _TEMPERATURE**2 * cross_entropy(logits.float() / _TEMPERATURE, (teachers / _TEMPERATURE).softmax(dim=1))


def _as_typed(text: str, draw: random.Random) -> str:
    if draw.random() >= _MISSPELT:
        return text
    row = with_typo(Utterance(text), draw)
    typed = with_typo(row, draw).text if draw.random() < _MISSPELT else row.text
    return typed if len(token_spans(typed)) == len(token_spans(text)) else text  # the tags must stay with their words


def _mixed(texts: Sequence[str], words: Sequence[str], draw: random.Random) -> str:
    """A text with some of its words left out or replaced, or with another's ending."""
    own, other = draw.choice(texts).split(), draw.choice(texts).split()
    if draw.random() < 0.3:
        own = own[: draw.randint(1, max(len(own), 1))] + other[draw.randrange(max(len(other), 1)) :]
    changes = ((word, draw.random()) for word in own)
    mixed = [draw.choice(words or other or [word]) if luck < 0.2 else word for word, luck in changes if luck < 0.85]
    return " ".join(mixed or own)[:_LONGEST]
