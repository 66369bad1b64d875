"""A run as cached stages; sweeps; tracking."""
