"""SparseEmb (Shen et al., section 3): find the useful vocabulary, and keep only that."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from nlusift.models.recurrent import Recurrent
from nlusift.sparsity.phase2 import Trial, trial
from nlusift.sparsity.pruning import Pruning
from nlusift.sparsity.search import lambda_for_size, least_lambda
from nlusift.sparsity.task import Sparsified, Task

log = logging.getLogger(__name__)


def sparse_emb(task: Task, settings: Pruning, keep: float | None = None) -> Sparsified:
    found = prune(task, settings, keep)
    if not settings.refit:
        return found
    return replace(found, network=refit(task, found.network.vocabulary, settings.refit))


def prune(task: Task, settings: Pruning, keep: float | None = None) -> Sparsified:
    """Phase 2 at the fixed λ, at one that keeps this share of the words, or at the least that meets the rule."""
    size = len(task.network.vocabulary)
    trials: dict[float, Trial] = {}

    def attempt(lam: float) -> Trial:
        tried = trials[lam] = trial(task, settings, lam)
        kept = len(tried.network.vocabulary)
        log.info("λ = %g keeps %d of %d words, and %d pseudo-words.", lam, kept, size, tried.pseudo_words_left)
        return tried

    if settings.lam is not None:
        chosen = attempt(settings.lam)
    elif keep is not None:
        chosen = trials[lambda_for_size(lambda lam: len(attempt(lam).network.vocabulary), keep * size, settings.search)]
    else:
        chosen = trials[least_lambda(lambda lam: attempt(lam).enough, settings.search)]
    details = {
        "lambda": chosen.lam,
        "tau": chosen.tau,
        "pseudo_words": size,
        "pseudo_words_left": chosen.pseudo_words_left,
        "rule_met": chosen.enough,
        "fits": len(trials),
        "trials": [
            {"lambda": lam, "words": len(tried.network.vocabulary), "pseudo_words_left": tried.pseudo_words_left}
            for lam, tried in trials.items()
        ],
    }
    return Sparsified(chosen.network, chosen.norms, chosen.network.vocabulary, details)


def refit(task: Task, words: Sequence[str], share: float) -> Recurrent:
    """Cut the phase-1 model down to `words`, and train it for a share of its schedule. The rest read as unknown."""
    vocabulary = sorted(words)
    if not share:
        return task.network.with_vocabulary(vocabulary)
    return task.refit("refit", {"words": vocabulary}, lambda: task.network.with_vocabulary(vocabulary), share)
