"""From word scores and a pool to picks."""
