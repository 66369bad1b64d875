"""One file a strategy, each named by a YAML in `conf/selection/`."""
