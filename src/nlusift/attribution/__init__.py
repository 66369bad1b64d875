"""From a model and its errors to word attributions."""
