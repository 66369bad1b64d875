"""The datasets that `dataset=` names: one module each, with its settings and its loader."""
