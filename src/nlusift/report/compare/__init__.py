"""Two models on the same utterances: what changed, and whether the new one may ship."""
