"""The named tables: their sweeps, the published figures, verdicts and committed records."""
