"""Everything that decides one run."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, SerializeAsAny, model_validator

from nlusift.attribution.settings import AttributionSettings
from nlusift.data.corpus import DatasetSettings
from nlusift.data.formats import expand
from nlusift.data.splits import SplitSettings
from nlusift.errors import UserError
from nlusift.models.settings import ModelSettings, RuntimeSettings
from nlusift.runs.record import Cell
from nlusift.runs.tracking.settings import TrackingSettings
from nlusift.selection.settings import SelectionSettings
from nlusift.settings import Settings, flatten
from nlusift.sparsity.settings import SparsitySettings

METHOD_GROUPS = ("dataset", "model", "split", "selection", "attribution", "sparsity")
"""The groups that say what is measured. The others say where it runs and who is told."""


class RunConfig(Settings):
    dataset: SerializeAsAny[DatasetSettings]
    model: SerializeAsAny[ModelSettings]
    split: SerializeAsAny[SplitSettings]
    selection: SerializeAsAny[SelectionSettings]
    attribution: SerializeAsAny[AttributionSettings]
    sparsity: SerializeAsAny[SparsitySettings]
    runtime: SerializeAsAny[RuntimeSettings]
    tracking: TrackingSettings
    seed: Annotated[int, Field(ge=0, lt=2**31)]

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.sparsity.check(self.model)
        if self.selects and self.split.name == "all" and not self.dataset.has_pool:
            raise UserError(
                f"selection={self.selection.name} needs a pool to pick from, and split=all leaves none; "
                "use split=base, or give dataset=files a dataset.pool=."
            )
        if self.has_budget and self.budget is None:
            raise UserError(f"selection={self.selection.name} needs selection.n=, the number of rows to pick.")
        return self

    @property
    def selects(self) -> bool:
        return self.selection.name != "none"

    @property
    def fits_need_validation(self) -> bool:
        return getattr(self.model, "needs_validation", True) or self.sparsity.needs_validation

    @property
    def needs_validation(self) -> bool:
        return self.fits_need_validation or self.selection.needs_scores or self.split.explained is not None

    @property
    def has_budget(self) -> bool:
        return self.selection.needs_n

    @property
    def budget(self) -> int | None:
        """The number of picks asked for."""
        return (self.selection.n or self.dataset.picks) if self.has_budget else None

    @property
    def cell(self) -> Cell:
        arm = "+".join(name for name in (self.selection.name, self.sparsity.name) if name != "none") or "none"
        pool = "+".join(filter(None, [self.dataset.pool_name, "noisy" * bool(self.split.noise)]))
        return Cell(dataset=self.dataset.name, model=self.model.label, arm=arm, pool=pool, budget=self.budget)

    @property
    def experiment(self) -> dict[str, Any]:
        """The settings that bear on the result, flat. Two configs that agree here are the same job."""
        values = flatten(self.model_dump(mode="json", include={*METHOD_GROUPS, "seed"}))
        values["selection.n"] = self.budget
        unused: tuple[str, ...] = () if self.selection.needs_scores else ("attribution.",)
        unused += () if self.has_budget else ("selection.",)
        return {key: value for key, value in values.items() if key == "selection.name" or not key.startswith(unused)}

    def input_files(self) -> list[Path]:
        """Every file or folder that a setting names, with patterns and lists expanded."""
        found: list[Path] = []
        for key, value in flatten(self.model_dump(mode="json", exclude={"runtime", "tracking"})).items():
            for text in value if isinstance(value, list) else [value]:
                if not isinstance(text, str) or key.endswith(".name"):
                    continue
                if key.startswith("dataset."):
                    with contextlib.suppress(UserError):  # Most settings name no file.
                        found += expand(text)
                elif text and os.path.lexists(text):
                    found.append(Path(text))
        return found

    def produced(self, recorded: Mapping[str, Any]) -> bool:
        """Whether a record's config is this experiment. A setting added since then counts as its default."""
        try:
            groups = {group: type(getattr(self, group)).parse(recorded[group]) for group in METHOD_GROUPS}
            return self.model_copy(update={**groups, "seed": recorded["seed"]}).experiment == self.experiment
        except (UserError, KeyError):
            return False
