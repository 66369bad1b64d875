"""Where a sweep's runs are logged."""

from importlib.util import find_spec
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from nlusift.settings import Settings


class TrackingSettings(Settings):
    name: Literal["offline", "online", "none"] = "offline"
    project: Annotated[str, Field(pattern=r"^[^/\\#?%:]{1,128}$")] = "nlusift"
    entity: str | None = None
    group: Annotated[str, Field(min_length=1, max_length=128)] | None = None
    """One group for all the command's runs. By default, a group is the runs that differ in their seed alone."""
    tags: list[Annotated[str, Field(min_length=1, max_length=64)]] = []
    view: bool = False
    """Save a view that compares a sweep's arms."""

    @field_validator("tags", mode="before")
    @classmethod
    def _several_in_a_word(cls, tags: object) -> object:
        return [tag.strip() for tag in tags.split(",")] if isinstance(tags, str) else tags or []

    @model_validator(mode="after")
    def _view_is_possible(self) -> Self:
        if self.view and (self.name != "online" or self.entity is None):
            raise ValueError("tracking.view=true saves to a server, so it needs tracking=online and tracking.entity=.")
        if self.view and find_spec("wandb_workspaces") is None:
            raise ValueError("tracking.view=true needs one more package: pip install wandb-workspaces.")
        return self
