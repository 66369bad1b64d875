"""The package's configs, as GROUP/NAME.yaml."""
