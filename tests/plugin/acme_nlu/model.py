"""Naive Bayes over words, without torch."""

import json

import numpy as np
from scipy.special import softmax

from nlusift.models.answers import answer
from nlusift.models.settings import EstimatorSettings


class NaiveBayes:
    target = "intent"

    def __init__(self, classes, words, weights):
        self.classes, self.words, self.weights = classes, words, weights

    def embed(self, texts):
        counts = word_counts(texts, self.words) + 1e-6
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)

    def class_probabilities(self, texts):
        return softmax(word_counts(texts, self.words) @ np.float32(self.weights).T, axis=1)

    def predict(self, texts):
        rows = zip(texts, self.class_probabilities(texts), strict=True)
        return [answer(text, self.classes[row.argmax()], float(row.max())) for text, row in rows]

    def save(self, folder):
        (folder / "bayes.json").write_text(json.dumps(vars(self)))


class WordCounts(EstimatorSettings):
    smoothing: float = 1.0

    def fit(self, train, seed, runtime):
        classes = sorted({row.intent for row in train})
        words = sorted({word for row in train for word in row.text.split()})
        joined = [" ".join(row.text for row in train if row.intent == name) for name in classes]
        counts = word_counts(joined, words) + self.smoothing
        return NaiveBayes(classes, words, np.log(counts / counts.sum(axis=1, keepdims=True)).tolist())

    def load(self, folder, runtime):
        return NaiveBayes(**json.loads((folder / "bayes.json").read_text()))


def word_counts(texts, words):
    return np.float32([[text.split().count(word) for word in words] for text in texts]).reshape(-1, len(words))
