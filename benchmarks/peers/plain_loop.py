"""The two recurrent models in plain PyTorch, with their authors' settings: batch 16, Adam at 0.001, clipping at 5."""

import time
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

Row = tuple[list[str], list[str], str]
"""Words, tags and intent."""

_IGNORED = -100


class Attention(nn.Module):
    def __init__(self, size: int, query_size: int) -> None:
        super().__init__()
        self.w, self.u, self.v = nn.Linear(size, size, False), nn.Linear(query_size, size), nn.Linear(size, 1, False)

    def forward(self, states: Tensor, queries: Tensor, real: Tensor) -> Tensor:
        scores = self.v(torch.tanh(self.w(states)[:, None] + self.u(queries)[:, :, None]))[..., 0]
        return scores.masked_fill(~real[:, None], -torch.inf).softmax(dim=2) @ states


class Model(nn.Module):
    def __init__(self, words: int, tags: int, intents: int, gated: bool) -> None:
        super().__init__()
        self.gated, size = gated, 64 if gated else 128
        self.embedding, self.dropout = nn.Embedding(words, size), nn.Dropout(0.5)
        self.lstm = nn.LSTM(size, size, batch_first=True, bidirectional=True)
        self.intent_attention, self.slot_attention = Attention(2 * size, 4 * size), Attention(2 * size, 2 * size)
        self.intent, self.slot = nn.Linear((6 if gated else 2) * size, intents), nn.Linear(4 * size, tags)
        if gated:
            self.gate_w, self.gate_v = nn.Linear(6 * size, 2 * size), nn.Linear(2 * size, 1, False)
        for name, parameter in self.named_parameters():
            (nn.init.xavier_uniform_ if parameter.ndim > 1 else nn.init.zeros_)(parameter)
            if name.startswith("lstm.bias_ih"):
                parameter.data[size : 2 * size] = 1

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        real = ids > 0
        packed = pack_padded_sequence(self.dropout(self.embedding(ids)), real.sum(dim=1), True, enforce_sorted=False)
        packed, (hidden, cell) = self.lstm(packed)
        states = self.dropout(pad_packed_sequence(packed, batch_first=True)[0])
        summary = torch.cat([*cell, *hidden], dim=1)[:, None]
        utterance, contexts = self.intent_attention(states, summary, real), self.slot_attention(states, states, real)
        if self.gated:
            utterance = torch.cat([utterance, summary], dim=2)
            contexts = contexts * self.gate_v(torch.tanh(contexts + self.gate_w(utterance)))
        return self.intent(utterance[:, 0]), self.slot(torch.cat([contexts, states], dim=2))


def train(rows: Sequence[Row], valid: Sequence[Row], gated: bool) -> list[tuple[float, float]]:
    """The seconds so far and the validation sentence accuracy after each of at most 20 epochs, with patience 5."""
    start = time.perf_counter()
    torch.manual_seed(0)
    words = {word: index for index, word in enumerate(sorted({word for row in rows for word in row[0]}), 2)}
    tags = {tag: index for index, tag in enumerate(sorted({tag for row in (*rows, *valid) for tag in row[1]}))}
    intents = {intent: index for index, intent in enumerate(sorted({row[2] for row in (*rows, *valid)}))}
    training, validation = (
        [
            (torch.tensor([words.get(w, 1) for w in r[0]]), torch.tensor([tags[t] for t in r[1]]), intents[r[2]])
            for r in part
        ]
        for part in (rows, valid)
    )

    def batches(encoded: list[tuple[Tensor, Tensor, int]], size: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        for indices in torch.randperm(len(encoded)).split(size):
            ids, gold_tags, gold = zip(*(encoded[index] for index in indices.tolist()), strict=True)
            yield pad_sequence(ids, True), pad_sequence(gold_tags, True, _IGNORED), torch.tensor(gold)

    model = Model(len(words) + 2, len(tags), len(intents), gated)
    optimiser, loss = torch.optim.Adam(model.parameters(), 1e-3), nn.CrossEntropyLoss(ignore_index=_IGNORED)
    curve: list[tuple[float, float]] = []
    while len(curve) < 20 and (len(curve) <= 5 or max(curve, key=lambda point: point[1]) in curve[-5:]):
        model.train()
        for ids, gold_tags, gold in batches(training, 16):
            intent_logits, tag_logits = model(ids)
            (loss(intent_logits, gold) + loss(tag_logits.flatten(0, 1), gold_tags.flatten())).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimiser.step()
            optimiser.zero_grad()
        model.eval()
        right = 0
        with torch.no_grad():
            for ids, gold_tags, gold in batches(validation, 64):
                intent_logits, tag_logits = model(ids)
                tagged = ((tag_logits.argmax(dim=2) == gold_tags) | (gold_tags == _IGNORED)).all(dim=1)
                right += int((tagged & (intent_logits.argmax(dim=1) == gold)).sum())
        curve.append((time.perf_counter() - start, right / len(valid)))
    return curve
