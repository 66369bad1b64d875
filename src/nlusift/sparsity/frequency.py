"""The control for SparseEmb: keep the most frequent words."""

from nlusift.sparsity.settings import FrequencySettings
from nlusift.sparsity.sparse_emb import prune, refit
from nlusift.sparsity.task import Sparsified, Task


def most_frequent(task: Task, settings: FrequencySettings) -> Sparsified:
    size = len(prune(task, settings).network.vocabulary) if settings.size is None else settings.size
    words = [word for word, _ in task.counts.most_common(size)]  # a tie goes to the word met first
    return Sparsified(refit(task, words, settings.refit), useful=words)
