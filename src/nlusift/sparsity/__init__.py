"""SparseEmb, its controls, and sanitisation."""
