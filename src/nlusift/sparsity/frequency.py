"""The control for SparseEmb: keep the most frequent words."""

from nlusift.sparsity.pruning import Pruning
from nlusift.sparsity.sparse_emb import prune, refit
from nlusift.sparsity.task import Sparsified, Task


def most_frequent(task: Task, settings: Pruning, size: int | None) -> Sparsified:
    size = len(prune(task, settings).network.vocabulary) if size is None else size
    words = [word for word, _ in task.counts.most_common(size)]  # a tie goes to the word met first
    return Sparsified(refit(task, words, settings.refit), useful=words)
