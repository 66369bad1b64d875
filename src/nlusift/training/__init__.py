"""The Lightning module, its data, and the one training loop."""
