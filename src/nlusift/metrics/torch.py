"""The metrics as torchmetrics."""

from collections.abc import Sequence

import polars as pl
import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from nlusift.data.utterance import Utterance
from nlusift.metrics.counts import COUNT_COLUMNS, count
from nlusift.metrics.scores import score


class UtteranceMetrics(Metric):
    """Any of the metrics of `metrics.scores`, over gold and predicted utterances.

    `domains` names the gold domains that SemER weights; rows of any other form one more.
    """

    full_state_update = False
    counts: list[Tensor]

    def __init__(self, metrics: Sequence[str], domains: Sequence[str] = ()) -> None:
        super().__init__()
        self.metrics = list(metrics)
        self.domains: dict[str | None, int] = {domain: index for index, domain in enumerate(domains)}
        self.add_state("counts", default=[], dist_reduce_fx="cat")

    def update(self, predicted: Sequence[Utterance], gold: Sequence[Utterance]) -> None:
        rows = [(self.domains.get(g.domain, -1), *count(g, p)) for g, p in zip(gold, predicted, strict=True)]
        self.counts.append(torch.tensor(rows, device=self.device))

    def compute(self) -> dict[str, Tensor]:
        counts = self._frame()
        return {metric: torch.tensor(score(metric, counts), dtype=torch.float64) for metric in self.metrics}

    def _frame(self) -> pl.DataFrame:
        return pl.DataFrame(dim_zero_cat(self.counts).cpu().numpy(), schema=["domain", *COUNT_COLUMNS], orient="row")


class SemER(UtteranceMetrics):
    """The semantic error rate: under each domain's name, and under `semer` weighted by the domains' utterances."""

    higher_is_better = False

    def __init__(self, domains: Sequence[str] = ()) -> None:
        super().__init__(["semer"], domains)

    def compute(self) -> dict[str, Tensor]:
        groups = self._frame().partition_by("domain", as_dict=True)
        own = {f"semer/{name}": score("semer", groups[(i,)]) for name, i in self.domains.items() if (i,) in groups}
        return super().compute() | {name: torch.tensor(rate, dtype=torch.float64) for name, rate in own.items()}
