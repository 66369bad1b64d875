"""Other people's Hugging Face sequence classifiers, which answer here as they do in `pipeline`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import normalize

from nlusift.data.utterance import Target, Utterance
from nlusift.errors import UserError
from nlusift.models.answers import answer
from nlusift.models.batch import Batch, inference_batches
from nlusift.models.classifier import Classifier, labels_of, load_trained
from nlusift.models.encoding import Encoded
from nlusift.models.hub import locate
from nlusift.models.pretrained import load_tokenizer, load_weights, longest_input
from nlusift.models.progress import progress_bar
from nlusift.models.protocol import Model
from nlusift.models.runtime import place, prepare
from nlusift.models.runtime_settings import RuntimeSettings
from nlusift.models.tokenizer import has_offsets

_MAX_LENGTH = 512
_SUBWORDS_A_BATCH = 2048
_PROBE = "play some jazz"


@torch.inference_mode(False)
def load_foreign(folder: Path, runtime: RuntimeSettings) -> Model:
    """A `Classifier`, which can also be explained, where that gives the model's own answers."""
    hf_model, tokenizer_folder = (
        _with_adapter(folder) if (folder / "adapter_config.json").is_file() else (load_trained(folder), folder)
    )
    plain = ForeignClassifier(hf_model.to(prepare(runtime)).eval(), load_tokenizer(tokenizer_folder))
    if has_offsets(plain.hf_tokenizer) and not (plain.independent or hf_model.config.is_encoder_decoder):
        network = place(Classifier(labels_of(hf_model), hf_model, tokenizer_folder, _MAX_LENGTH), runtime)
        if _agree(network, plain):
            return network
    return plain


class ForeignClassifier:
    """It runs the model's own forward pass on token ids, and so has no gradients for attribution."""

    target: Target = "intent"

    def __init__(self, hf_model: Any, hf_tokenizer: Any) -> None:
        config = hf_model.config
        if config.problem_type == "regression":
            raise UserError(f"{config.name_or_path} is a regression model, which has no classes. Give a classifier.")
        self.hf_model, self.hf_tokenizer = hf_model, hf_tokenizer
        self.classes = labels_of(hf_model).intents
        self.independent = config.problem_type == "multi_label_classification" or config.num_labels == 1
        """Whether each class has a sigmoid of its own."""

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        logits = self._run(texts)[0]
        return (logits.sigmoid() if self.independent else logits.softmax(dim=1)).numpy()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return normalize(self._run(texts)[1]).numpy()

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        rows = zip(texts, self.class_probabilities(texts), strict=True)
        return [answer(text, self.classes[scores.argmax()], float(scores.max())) for text, scores in rows]

    @torch.no_grad()
    def _run(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Logits and mean states, in batches of one length, which need no padding. A long text is cut short."""
        config = self.hf_model.config
        logits, features = torch.zeros(len(texts), config.num_labels), torch.zeros(len(texts), config.hidden_size)
        if not texts:
            return logits, features
        limit = longest_input(self.hf_tokenizer, config, _MAX_LENGTH)
        # BART counts end-of-text tokens, so one that a user typed must stay text.
        options = {"truncation": True, "max_length": limit, "split_special_tokens": config.is_encoder_decoder}
        inputs = self.hf_tokenizer([text or " " for text in texts], **options)
        rows = [Encoded("", ids, (), len(ids)) for ids in inputs["input_ids"]]
        # GPT-2 refuses a batch unless it has a padding token.
        size = _SUBWORDS_A_BATCH if getattr(config, "pad_token_id", None) is not None else 1
        with progress_bar(len(texts), "predict", "row") as bar:
            for indices in inference_batches(rows, size):
                batch = {
                    name: torch.tensor([values[i] for i in indices], device=self.hf_model.device)
                    for name, values in inputs.items()
                }
                output = self.hf_model(**batch, output_hidden_states=True)
                states = output.encoder_last_hidden_state if config.is_encoder_decoder else output.hidden_states[-1]
                logits[indices], features[indices] = output.logits.cpu(), states.mean(dim=1).cpu()
                bar.update(len(indices))
        return logits, features


@torch.no_grad()
def _agree(network: Classifier, plain: ForeignClassifier) -> bool:
    batch = Batch.pack(network.encode([_PROBE] * 2), tagged=False).to(network.device)
    try:
        found = network.class_logits(network.embeddings(batch.ids), batch).cpu()
    except (ValueError, TypeError, RuntimeError, AssertionError):  # each architecture refuses embeddings in its own way
        return False
    return torch.allclose(found.softmax(dim=1), torch.from_numpy(plain.class_probabilities([_PROBE])), atol=1e-5)


def _with_adapter(folder: Path) -> tuple[Any, Path]:
    """A PEFT adapter merged into its base model, and the folder that has their tokenizer."""
    from peft import PeftModel

    if not (weights := folder / "adapter_model.safetensors").is_file():
        raise UserError(f"{folder} holds no {weights.name}, and nlusift reads no pickles. Save the adapter again.")
    adapter = json.loads((folder / "adapter_config.json").read_bytes())
    base = locate(str(adapter.get("base_model_name_or_path")))
    with safe_open(weights, "pt") as stored:
        names = stored.keys()
        heads = [name for name in names if name.endswith((".classifier.weight", ".out_proj.weight", ".score.weight"))]
        sizes = {"num_labels": stored.get_slice(heads[-1]).get_shape()[0]} if heads else {}
    config = transformers.AutoConfig.from_pretrained(folder if (folder / "config.json").is_file() else base, **sizes)
    hf_model, missing = load_weights(
        transformers.AutoModelForSequenceClassification, base, config=config, ignore_mismatched_sizes=True
    )
    if missing and not heads:
        raise UserError(f"{folder} is not an adapter of a trained sequence classifier: it lacks {min(missing)}.")
    try:
        merged = PeftModel.from_pretrained(hf_model, folder).merge_and_unload()
    except (AttributeError, ValueError, RuntimeError) as error:
        raise UserError(f"The adapter in {folder} cannot be merged into {base}: {str(error).splitlines()[0]}") from None
    return merged, folder if (folder / "tokenizer_config.json").is_file() else base
