"""Working people's answers into training data, and changing nothing else."""
