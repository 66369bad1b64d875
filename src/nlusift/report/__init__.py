"""Statistics, tables and pages, made from run records alone."""
