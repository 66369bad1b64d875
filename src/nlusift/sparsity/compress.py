"""A vocabulary of a given size, or the smallest within a given loss."""

import logging
import math
from collections.abc import Callable, Sequence

from nlusift.data.utterance import Utterance
from nlusift.metrics.counts import count_rows
from nlusift.metrics.scores import score
from nlusift.models.network import Network
from nlusift.models.recurrent import Recurrent
from nlusift.sparsity.quantise import quantised
from nlusift.sparsity.task import N, Sparsified, Task

log = logging.getLogger(__name__)

Trials = list[dict[str, float]]

_CLOSE_ENOUGH = 1.15
_MOST_SHARED = 1 / 8


def compress(task: Task, size: int | None, max_loss: float, shared: int, refit: float) -> Sparsified:
    def of_size(size: int) -> Recurrent:
        if size >= len(task.network.vocabulary):
            return task.network
        inputs = {"size": size, "shared": min(shared, int(_MOST_SHARED * size))}
        return task.refit("compress", inputs, lambda: quantised(task.network, task.counts, **inputs), refit)

    searched = {}
    if size is None:
        network, searched["trials"] = smallest(of_size, 0, len(task.network.vocabulary), task.valid, max_loss)
    else:
        network = of_size(size)
    details = {"shared_vectors": len(network.shared), "words_sharing": sum(map(len, network.shared)), **searched}
    return Sparsified(network, useful=network.vocabulary, details=details)


def smallest(
    of_size: Callable[[int], N], fails: int, works: int, valid: Sequence[Utterance], max_loss: float
) -> tuple[N, Trials]:
    """Bisect between two sizes on a log scale. The loss is the greater of the intents' and the slots'."""
    best, trials = of_size(works), []
    before = _scores(valid, best)
    while works > max(fails * _CLOSE_ENOUGH, fails + 1):
        size = max(fails + 1, math.isqrt(fails * works) if fails else works // 4)
        found = of_size(size)
        loss = round(max(whole - cut for whole, cut in zip(before, _scores(valid, found), strict=True)), 6)
        log.info("A vocabulary of %d loses %.2f points on validation.", size, 100 * loss)
        trials.append({"size": size, "loss": loss})
        if loss <= max_loss:
            best, works = found, size
        else:
            fails = size
    return best, trials


def _scores(valid: Sequence[Utterance], network: Network) -> list[float]:
    counts = count_rows(valid, network.predict([row.text for row in valid]))
    return [score(name, counts) for name in network.labels.metrics_on(valid) if name in ("intent_acc", "slot_f1")]
