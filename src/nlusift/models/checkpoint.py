"""Saving and loading a model: safetensors and JSON, and nothing that can run code."""

import shutil
from pathlib import Path

from safetensors import SafetensorError

from nlusift.errors import UserError
from nlusift.models import settings as kinds
from nlusift.models.card import Card
from nlusift.models.network import Network
from nlusift.models.runtime import prepare
from nlusift.models.settings import ModelSettings, RuntimeSettings


def save(network: Network, settings: ModelSettings, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save(folder)
    Card(kind=type(settings).__name__, settings=settings.model_dump(), labels=network.labels).write(folder)
    for weights in folder.glob("*.safetensors"):  # they are made private, whatever the umask says
        shutil.copymode(folder / Card.FILE, weights)


def load(path: Path, runtime: RuntimeSettings | None = None) -> Network:
    """Load a run's folder, the `model` folder within it, or any Hugging Face sequence classifier's folder."""
    device = prepare(runtime or RuntimeSettings())
    folder = path / "model" if (path / "model").is_dir() else path
    if (folder / Card.FILE).is_file():
        card = Card.read(folder)
        kind = getattr(kinds, card.kind, None)
        if not (isinstance(kind, type) and issubclass(kind, ModelSettings)):
            raise UserError(
                f"{folder} holds a kind of model, {card.kind}, that this nlusift lacks. Upgrade to load it."
            )
        try:
            network = kind.parse(card.settings).restore(folder)
        except (SafetensorError, RuntimeError, ValueError) as error:
            raise UserError(f"{folder} is damaged: {str(error).splitlines()[0]}. Copy or train it again.") from None
    elif (folder / "config.json").is_file():
        from nlusift.models.classifier import Classifier

        network = Classifier.restore(folder)
    else:
        raise UserError(f"{path} holds no model. Give a finished run's folder, or a Hugging Face classifier's.")
    return network.to(device).eval()
