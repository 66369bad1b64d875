"""The one reader of `key=value`, and the configs that it chooses from."""
