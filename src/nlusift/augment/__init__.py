"""Rewriting rows. It knows no model."""
