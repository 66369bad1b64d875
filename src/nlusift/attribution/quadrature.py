"""The path integral from the baseline to a text, with its steps spent where the logits change fastest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from captum.attr import IntegratedGradients
from numpy.typing import NDArray
from torch import Tensor

from nlusift.attribution.settings import AttributionSettings
from nlusift.models.batch import Batch, inference_batches, longs
from nlusift.models.encoding import Encoded
from nlusift.models.network import Network
from nlusift.models.progress import progress_bar

Floats = NDArray[np.float32]

_STEPS_A_STRETCH = 4
_UNCANCELLED = 3
"""The stretches' errors may partly cancel, so the sum of their sizes is held to this many times the tolerance."""


@dataclass(eq=False)
class Integral:
    """One text's attributions to some classes. The path runs from 0 at the baseline to 1 at the text."""

    text: Encoded
    classes: Sequence[int]
    stretches: dict[tuple[float, float], Floats] = field(default_factory=dict)  # [classes, subwords]
    logits: dict[float, Floats] = field(default_factory=dict)  # [classes], at the stretches' ends
    steps: int = 0

    @property
    def scores(self) -> Floats:
        return np.asarray(np.sum(list(self.stretches.values()), axis=0))

    @property
    def error(self) -> float:
        """How far the scores' sum misses the logit's change, for the class where that is worst."""
        return float(np.abs(self._misses().sum(axis=0)).max())

    def to_refine(self, settings: AttributionSettings) -> list[tuple[float, float]]:
        """Drop the worst stretch and return its halves, unless the integral is good enough or out of steps."""
        sizes = np.abs(self._misses()).max(axis=1)
        good = self.error <= settings.tolerance and sizes.sum() <= _UNCANCELLED * settings.tolerance
        if good or self.steps + 2 * _STEPS_A_STRETCH > settings.max_steps:
            return []
        start, end = list(self.stretches)[sizes.argmax()]
        del self.stretches[start, end]
        return [(start, (start + end) / 2), ((start + end) / 2, end)]

    def _misses(self) -> Floats:
        """[stretches, classes]. Words that cancel out leave a change near zero, so the unit is at least one logit."""
        gaps = [
            found.sum(axis=1) - self.logits[end] + self.logits[start] for (start, end), found in self.stretches.items()
        ]
        return np.asarray(np.array(gaps) / np.abs(self.logits[1] - self.logits[0]).clip(min=1))


class _Stretch(NamedTuple):
    integral: Integral
    start: float
    end: float


def integrate(network: Network, integrals: list[Integral], settings: AttributionSettings) -> list[Integral]:
    """Fill in the integrals, which must all have as many classes."""
    network.eval()
    count = math.ceil(settings.steps / _STEPS_A_STRETCH)
    pending = [_Stretch(each, part / count, (part + 1) / count) for each in integrals for part in range(count)]
    with progress_bar(len(pending), "attribute", "stretch", shown=network.progress) as bar:
        while pending:
            ends = {_Stretch(each, at, at): None for each, *both in pending for at in both if at not in each.logits}
            for stretches in _batches(network, list(ends)):
                _note_logits(network, stretches)
            for stretches in _batches(network, pending):
                _integrate(network, stretches)
                bar.update(len(stretches))
            unsettled = dict.fromkeys(stretch.integral for stretch in pending)
            pending = [_Stretch(each, *half) for each in unsettled for half in each.to_refine(settings)]
            bar.total += len(pending)
    return integrals


def _batches(network: Network, stretches: Sequence[_Stretch]) -> Iterator[list[_Stretch]]:
    texts, subwords = [stretch.integral.text for stretch in stretches], network.batch_subwords // _STEPS_A_STRETCH
    for indices in inference_batches(texts, subwords, one_width=network.needs_one_width):
        yield [stretches[index] for index in indices]


@torch.no_grad()
def _note_logits(network: Network, points: Sequence[_Stretch]) -> None:
    for point, logits in zip(points, _logits(network, points, _ends(network, points)[0])[0].cpu().numpy(), strict=True):
        point.integral.logits[point.start] = logits


def _integrate(network: Network, stretches: Sequence[_Stretch]) -> None:
    """Captum takes the packed stretches as one example, given once for each class."""

    def gradients(inputs: tuple[Tensor, ...], **_: object) -> tuple[Tensor, ...]:
        with torch.enable_grad():  # the classes share one forward pass
            totals = _logits(network, stretches, inputs[0]).sum(dim=(0, 1))
            return tuple(torch.autograd.grad(total, inputs[0], retain_graph=True)[0] for total in totals)

    method = IntegratedGradients(network)
    method.gradient_func = gradients
    starts, ends = ((each,) * len(stretches[0].integral.classes) for each in _ends(network, stretches))
    found = torch.cat(method.attribute(ends, starts, n_steps=_STEPS_A_STRETCH)).detach().sum(dim=2).cpu()
    by_text = found.split([len(stretch.integral.text.ids) for stretch in stretches], dim=1)
    for (integral, start, end), scores in zip(stretches, by_text, strict=True):
        integral.stretches[start, end] = scores.numpy()
        integral.steps += _STEPS_A_STRETCH


@torch.no_grad()
def _ends(network: Network, stretches: Sequence[_Stretch]) -> Tensor:
    """The embeddings at the stretches' starts and ends, [2, 1, subwords, size]. [CLS] and [SEP] stay as they are."""
    vectors = network.embeddings(longs(i for each, *_ in stretches for i in each.text.ids).to(network.device))
    shares = [both if first < last else (1, 1) for each, *both in stretches for first, last in each.text.offsets]
    return torch.lerp(network.padding(), vectors, vectors.new_tensor(shares).T[:, None, :, None])


def _logits(network: Network, stretches: Sequence[_Stretch], embedded: Tensor) -> Tensor:
    """[copies, subwords, size] -> [copies, stretches, classes]."""
    layout = Batch.pack([each.text for each, *_ in stretches] * len(embedded), tagged=False).to(network.device)
    classes = torch.tensor([each.classes for each, *_ in stretches], device=network.device)
    logits: Tensor = network.class_logits(embedded.flatten(0, 1), layout).unflatten(0, (len(embedded), -1))
    return logits.gather(2, classes.expand(len(embedded), -1, -1))
