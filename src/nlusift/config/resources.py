"""Where the shipped `conf/` and `experiments/` folders are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

CHECKOUT = None if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]
"""The root of the source checkout, or None for an installed wheel, which carries both folders inside the package."""

CONF = (CHECKOUT or _PACKAGE) / "conf"
EXPERIMENTS = (CHECKOUT or _PACKAGE) / "experiments"
