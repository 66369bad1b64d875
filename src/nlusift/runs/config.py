"""Everything that decides one run."""

import contextlib
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from omegaconf import OmegaConf
from pydantic import Field, FilePath, SerializeAsAny, model_validator

from nlusift.atomic import file_hash
from nlusift.attribution.settings import AttributionSettings
from nlusift.config.compose import PRIMARY
from nlusift.config.overrides import as_word
from nlusift.data.corpus import DatasetSettings
from nlusift.data.formats import expand
from nlusift.data.splits import SplitSettings
from nlusift.errors import UserError
from nlusift.models.settings import ModelSettings, NetworkSettings, RuntimeSettings
from nlusift.plugins import code_of
from nlusift.runs.identity import Experiment, digest
from nlusift.runs.lightning import Components, TrainerSettings, outside_code
from nlusift.runs.record import HYDRA_FOLDER, Cell, Record
from nlusift.runs.tracking_settings import TrackingSettings
from nlusift.selection.settings import SelectionSettings
from nlusift.settings import Settings
from nlusift.sparsity.settings import SparsitySettings

METHOD_GROUPS = ("dataset", "model", "split", "selection", "attribution", "sparsity")
"""The groups that say what is measured. The others say where it runs and who is told."""


@dataclass(frozen=True)
class Origin:
    """What was typed to get a config."""

    values: Mapping[str, Any] = field(default_factory=dict)
    config_dir: Path | None = None
    config_name: str = PRIMARY

    @property
    def words(self) -> list[str]:
        return [as_word(key, value) for key, value in self.values.items()]

    @property
    def command(self) -> str:
        """It says nothing of where results go, so a published record names no place or account."""
        words = ["nlusift", "run", *(word for word in self.words if not word.startswith("tracking"))]
        if self.config_dir is not None:
            words += ["--config-dir", str(self.config_dir)]
        if self.config_name != PRIMARY:
            words += ["--config-name", self.config_name]
        return shlex.join(words)


class RunConfig(Settings):
    dataset: SerializeAsAny[DatasetSettings]
    model: SerializeAsAny[ModelSettings]
    split: SerializeAsAny[SplitSettings]
    selection: SerializeAsAny[SelectionSettings]
    attribution: SerializeAsAny[AttributionSettings]
    sparsity: SerializeAsAny[SparsitySettings]
    trainer: TrainerSettings = TrainerSettings()
    callbacks: Components = {}
    logger: Components = {}
    ckpt_path: FilePath | None = None
    runtime: SerializeAsAny[RuntimeSettings]
    tracking: TrackingSettings
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    origin: Origin = Field(default_factory=Origin, exclude=True, repr=False)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.sparsity.check(self.model)
        if self.selects and self.split.name == "all" and not self.dataset.has_pool:
            raise UserError(
                f"selection={self.selection.name} needs a pool to pick from, and split=all leaves none; "
                "use split=base, or give dataset=files a dataset.pool=."
            )
        if self.lightning and not isinstance(self.model, NetworkSettings):
            raise UserError(
                f"model={self.model.name} is not trained by Lightning, so it takes no {min(self.lightning)}."
            )
        if self.has_budget and self.budget is None:
            raise UserError(f"selection={self.selection.name} needs selection.n=, the number of rows to pick.")
        return self

    @property
    def selects(self) -> bool:
        return self.selection.name != "none"

    @property
    def fits_need_validation(self) -> bool:
        monitored = any(str(node.get("monitor")).startswith("valid") for node in self.callbacks.values())
        return self.model.needs_validation or self.sparsity.needs_validation or self.split.keep_valid or monitored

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
        pool = "+".join(filter(None, [self.dataset.pool_name, self.split.pool_name]))
        return Cell(dataset=self.dataset.name, model=self.model.label, arm=arm, pool=pool, budget=self.budget)

    @cached_property
    def code(self) -> dict[str, dict[str, Any]]:
        """The class behind each group that the run uses."""
        groups = (group for group in METHOD_GROUPS if group != "attribution" or self.selection.needs_scores)
        code: dict[str, dict[str, Any]] = {group: code_of(type(getattr(self, group))) for group in groups}
        if callbacks := outside_code(self.callbacks):
            code["callbacks"] = callbacks
        if self.ckpt_path:
            code["ckpt_path"] = {"_source_": file_hash(self.ckpt_path)}
        return code

    @property
    def lightning(self) -> dict[str, Any]:
        """What the user asks of Lightning that bears on a fit's result."""
        known = {**self.experiment.settings, **self.experiment.facts}
        return {key: value for key, value in known.items() if key.startswith(("trainer.", "callbacks.", "ckpt_path"))}

    @cached_property
    def experiment(self) -> Experiment:
        return Experiment.of(self.model_dump(mode="json"), self.code, self.budget)

    @cached_property
    def key(self) -> str:
        """Two configs with one key are the same job."""
        return digest([self.experiment.key, self.seed])

    def produced(self, record: Record) -> bool:
        return record.seed == self.seed and self.experiment.agrees(record.experiment)

    def write_hydra_folder(self, run: Path) -> None:
        """The resolved config, which `--config-dir RUN/.hydra --config-name config` runs again, and the overrides."""
        config = self.model_dump(mode="json")
        for group, settings in self:
            if isinstance(settings, Settings):
                kind = type(settings)
                config[group] = {"_target_": f"{kind.__module__}.{kind.__qualname__}", **config[group]}
        (folder := run / HYDRA_FOLDER).mkdir()
        for name, content in {"config.yaml": config, "overrides.yaml": self.origin.words}.items():
            (folder / name).write_text(OmegaConf.to_yaml(content), encoding="utf-8")


def input_files(configs: Iterable[RunConfig]) -> set[Path]:
    """Every file or folder that a setting names, with patterns and lists expanded."""
    texts = {
        (key.startswith("dataset."), text)
        for config in configs
        for key, value in config.experiment.settings.items()
        for text in (value if isinstance(value, list) else [value])
        if isinstance(text, str) and not key.endswith(".name") and text != config.dataset.pool_name
    }
    found: set[Path] = set()
    for is_data, text in texts:
        if is_data:
            with contextlib.suppress(UserError):  # It may name no file.
                found.update(expand(text))
        elif text and os.path.lexists(text):
            found.add(Path(text))
    return found
