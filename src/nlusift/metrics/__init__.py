"""Per-utterance counts, and the metrics made of them."""
