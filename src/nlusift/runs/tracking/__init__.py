"""Weights & Biases: a run for each job, and one for the finished table."""
