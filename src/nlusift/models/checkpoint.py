"""Saving and loading a model: safetensors and JSON, and nothing that can run code. Only a torch model needs torch."""

import shutil
from pathlib import Path

from safetensors import SafetensorError

from nlusift import plugins
from nlusift.errors import UserError
from nlusift.models.card import Card, checksums
from nlusift.models.exported import ExportedSettings as ExportedSettings  # a card can name only an imported class
from nlusift.models.labels import Labels
from nlusift.models.protocol import Model, SavableModel
from nlusift.models.settings import ModelSettings, RuntimeSettings


def save(model: SavableModel, settings: ModelSettings, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    kind, values = plugins.class_name(type(settings)), settings.model_dump()
    Card(kind=kind, settings=values, labels=Labels.of_model(model), checksums=checksums(folder)).write(folder)
    for weights in folder.glob("*.safetensors"):  # they are made private, whatever the umask says
        shutil.copymode(folder / Card.FILE, weights)


def load(path: Path, runtime: RuntimeSettings | None = None) -> Model:
    """Load a run's folder, the `model` folder within it, or any Hugging Face sequence classifier's folder."""
    runtime, folder = runtime or RuntimeSettings(), _model_folder(Path(path))
    if (folder / Card.FILE).is_file():
        Card.read(folder).verify(folder)
        try:
            return saved_settings(folder).load(folder, runtime)
        except (SafetensorError, RuntimeError, ValueError, KeyError) as error:
            raise UserError(f"{folder} is damaged: {str(error).splitlines()[0]}. Copy or train it again.") from None
    if any((folder / name).is_file() for name in ("config.json", "adapter_config.json")):
        from nlusift.models.foreign import load_foreign

        return load_foreign(folder, runtime)
    raise UserError(f"{path} holds no model. Give a finished run's folder, or a Hugging Face classifier's.")


def saved_settings(path: Path) -> ModelSettings:
    """The settings that a model of ours was trained with."""
    card = Card.read(_model_folder(path))
    return plugins.saved_class(card.kind, ModelSettings).parse(card.settings)  # type: ignore[type-abstract]


def _model_folder(path: Path) -> Path:
    return path / "model" if (path / "model").is_dir() else path
