"""The datasets that `dataset=` names: one module each, with its settings and its loader."""

from nlusift.data.corpora.sizes import statistics

__all__ = ["statistics"]
