"""Where a sweep's runs are logged."""

from importlib.util import find_spec
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nlusift.settings import Settings


class TrackingSettings(Settings):
    name: Literal["offline", "online", "none"] = "offline"
    project: Annotated[str, Field(pattern=r"^[^/\\#?%:]{1,128}$")] = "nlusift"
    entity: str | None = None
    view: bool = False
    """Save a view that compares a sweep's arms."""

    @model_validator(mode="after")
    def _view_is_possible(self) -> Self:
        if self.view and (self.name != "online" or self.entity is None):
            raise ValueError("tracking.view=true saves to a server, so it needs tracking=online and tracking.entity=.")
        if self.view and find_spec("wandb_workspaces") is None:
            raise ValueError("tracking.view=true needs one more package: pip install wandb-workspaces.")
        return self
