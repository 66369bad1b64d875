"""The command line: a thin shell over `nlusift.api`."""
