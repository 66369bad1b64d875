"""`sparsity=export`: a run whose model is an export, so that sweeps and reports can measure it. Free of torch."""

from typing import TYPE_CHECKING, ClassVar

from pydantic import PositiveInt

from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models.settings import ModelSettings, RecurrentSettings
from nlusift.sparsity.settings import SparsitySettings

if TYPE_CHECKING:
    from nlusift.sparsity.task import Reduced, TransformerTask

STEPS = 1000
_MOST_APART = 500


class ExportSettings(SparsitySettings):
    layers: PositiveInt | None = None
    """Distil into so many layers; by default all stay, and nothing is distilled."""
    trim: bool = True
    steps: PositiveInt = STEPS

    reads_pool: ClassVar[bool] = True

    def check(self, model: ModelSettings) -> None:
        if isinstance(model, RecurrentSettings):
            raise UserError(f"sparsity={self.name} is for transformers. `nlusift export` takes the run of any model.")
        super().check(model)

    def apply_to_transformer(self, task: "TransformerTask") -> "Reduced":
        from nlusift.export.graphs import exportable
        from nlusift.export.material import Material
        from nlusift.export.search import Search
        from nlusift.sparsity.task import Reduced

        texts = [*(row.text for row in task.train), *task.texts]
        apart = task.texts[::10][:_MOST_APART]  # they set the student's scope threshold
        untaught = set(apart)
        material = Material(task.train, [t for t in texts if t not in untaught], list(map(Utterance, apart)), False, "")
        search = Search(exportable(task.network), material, self.steps, task.seed, task.runtime, task.scratch)
        found = search.make(search.plan(self.layers, trimmed=self.trim))
        whole = sum(weight.numel() * weight.element_size() for weight in task.network.parameters()) / 1e6
        details = {"megabytes": round(found.megabytes, 2), "relative_size": found.megabytes / whole}
        return Reduced(found.model, details=details, settings=found.model.settings)
