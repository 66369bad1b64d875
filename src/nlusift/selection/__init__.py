"""From a pool, the training rows and a model to picks: see `select.select`."""
