"""The folder that `nlusift export` writes, run by ONNX Runtime. Free of torch."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nlusift.data.utterance import Slot, Target, Utterance
from nlusift.models.answers import answer, warn_of_unread
from nlusift.models.card import Card
from nlusift.models.decoding import TagDecoder
from nlusift.models.encoding import Encoded
from nlusift.models.settings import ModelSettings, RuntimeSettings

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
LABELS_FILE = "labels.json"

Outputs = dict[str, NDArray[np.float32]]

_TOKENS_A_BATCH = 512
_TEXTS_AT_ONCE = 20_000


class ExportedSettings(ModelSettings):
    name: str = "export"
    max_length: int
    frame: tuple[int, int]
    """How many tokens stand before and after every text."""
    threshold: float
    """The least scope score that is in scope."""
    unknown_id: int | None = None
    """The token for characters that a subword model cannot read."""

    def load(self, folder: Path, runtime: RuntimeSettings) -> "Exported":
        return Exported(self, folder, runtime)


class Exported:
    """The graph takes `input_ids` of one length, so that nothing is padded."""

    def __init__(self, settings: ExportedSettings, folder: Path, runtime: RuntimeSettings) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.settings, self.folder, self.labels = settings, folder, Card.read(folder).labels
        self._batch_tokens = runtime.batch_tokens or _TOKENS_A_BATCH
        self._decode = TagDecoder(self.labels.tags)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = runtime.threads or 0
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a class for its errors
            raise ValueError(error) from None
        self._tokenizer.no_truncation()
        self._outputs = [output.name for output in self._session.get_outputs()]

    def save(self, folder: Path) -> None:
        for name in (GRAPH_FILE, TOKENIZER_FILE, LABELS_FILE):
            shutil.copy(self.folder / name, folder)

    @property
    def target(self) -> Target:
        return self.labels.target

    @property
    def classes(self) -> list[str]:
        return self.labels.classes

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.output("domains" if self.target == "domain" else "probabilities", texts)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = self.output("embedding", texts)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12), dtype=np.float32)

    def output(self, name: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """One of the graph's outputs that has a row for each text."""
        found = {
            row.text: own for rows, out in self._run(texts or [""]) for row, own in zip(rows, out[name], strict=True)
        }
        return np.array([found[text] for text in texts or [""]])[: len(texts)]

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        answers, intents, domains = {}, self.labels.intents, list(self.labels.domains)
        unread: list[str] = []
        for rows, out in self._run(texts):
            best, confidence = out["probabilities"].argmax(axis=1).tolist(), out["probabilities"].max(axis=1).tolist()
            for i, (row, score) in enumerate(zip(rows, out["scope_score"].tolist(), strict=True)):
                domain = domains[out["domains"][i].argmax()] if domains else None
                slots = self._slots(row, out["tags"][i]) if "tags" in out else ()
                unread += row.unknown(self.settings.unknown_id)[:1]
                scope = score, self.settings.threshold
                answers[row.text] = answer(row.text, intents[best[i]], confidence[i], domain, slots, scope)
        warn_of_unread(unread)
        return [answers[text] for text in texts]

    def _slots(self, row: Encoded, logits: NDArray[np.float32]) -> tuple[Slot, ...]:
        return self.labels.slots(row.text, self._decode.slots(row, logits[row.anchors]))

    def _run(self, texts: Sequence[str]) -> Iterator[tuple[list[Encoded], Outputs]]:
        """Each distinct text once. A long text's windows are averaged, but for their tags."""
        distinct = list(dict.fromkeys(texts))
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            by_length = defaultdict(list)
            for row in self._encode(distinct[first : first + _TEXTS_AT_ONCE]):
                by_length[len(row.ids)].append(row)
            for length, group in by_length.items():
                size = max(1, self._batch_tokens // length)
                for rows in (group[start : start + size] for start in range(0, len(group), size)):
                    ids = np.array([row.ids for row in rows], dtype=np.int64)
                    yield rows, self._ask(ids) if length == rows[0].width else self._ask_windows(ids, rows[0].width)

    def _ask(self, ids: NDArray[np.int64]) -> Outputs:
        return dict(zip(self._outputs, self._session.run(None, {"input_ids": ids}), strict=True))

    def _ask_windows(self, ids: NDArray[np.int64], width: int) -> Outputs:
        parts = [self._ask(windows) for windows in np.split(ids, ids.shape[1] // width, axis=1)]
        found = {name: [part[name] for part in parts] for name in self._outputs}
        return {name: np.hstack(own) if name == "tags" else np.mean(own, axis=0) for name, own in found.items()}

    def _encode(self, texts: list[str]) -> Iterator[Encoded]:
        # One text is quicker without the thread pool.
        tokens = self._tokenizer.encode_batch(texts) if len(texts) > 1 else [self._tokenizer.encode(texts[0])]
        for text, row in zip(texts, tokens, strict=True):
            ids, offsets = row.ids or [0], row.offsets or [(0, 0)]
            yield Encoded.windowed(text, ids, offsets, self.settings.max_length, self.settings.frame)
