"""A vocabulary of a given size, or the smallest within a given loss."""

import logging
import math
from dataclasses import replace

from nlusift.metrics.counts import count_rows
from nlusift.metrics.scores import score
from nlusift.models.recurrent import Recurrent
from nlusift.sparsity.quantise import quantised
from nlusift.sparsity.settings import CompressSettings
from nlusift.sparsity.task import Sparsified, Task

log = logging.getLogger(__name__)

_CLOSE_ENOUGH = 1.15
_MOST_SHARED = 1 / 8


def compress(task: Task, settings: CompressSettings) -> Sparsified:
    return _smallest(task, settings) if settings.size is None else _of_size(task, settings, settings.size)


def _of_size(task: Task, settings: CompressSettings, size: int) -> Sparsified:
    network = task.network
    if size < len(network.vocabulary):
        inputs = {"size": size, "shared": min(settings.shared, int(_MOST_SHARED * size))}
        network = task.refit("compress", inputs, lambda: quantised(task.network, task.counts, **inputs), settings.refit)
    details = {"shared_vectors": len(network.shared), "words_sharing": sum(map(len, network.shared))}
    return Sparsified(network, useful=network.vocabulary, details=details)


def _smallest(task: Task, settings: CompressSettings) -> Sparsified:
    """Bisect on a log scale. The loss is that of the intents or of the slots, whichever is greater."""
    before = _scores(task, task.network)
    fails, works = 0, len(task.network.vocabulary)
    best, trials = _of_size(task, settings, works), []
    while works > max(fails * _CLOSE_ENOUGH, fails + 1):
        size = max(fails + 1, math.isqrt(fails * works) if fails else works // 4)
        found = _of_size(task, settings, size)
        loss = round(max(whole - cut for whole, cut in zip(before, _scores(task, found.network), strict=True)), 6)
        log.info("A vocabulary of %d loses %.2f points on validation.", size, 100 * loss)
        trials.append({"size": size, "loss": loss})
        if loss <= settings.max_loss:
            best, works = found, size
        else:
            fails = size
    return replace(best, details={**best.details, "trials": trials})


def _scores(task: Task, network: Recurrent) -> list[float]:
    counts = count_rows(task.valid, network.predict([row.text for row in task.valid]))
    return [score(name, counts) for name in network.labels.metrics_on(task.valid) if name in ("intent_acc", "slot_f1")]
