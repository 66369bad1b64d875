"""A package outside nlusift, with a plugin of each kind."""
