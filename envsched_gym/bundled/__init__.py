"""Where the bundled data is: at the top of a checkout, and copied into this folder in a wheel."""

from pathlib import Path

_HERE = Path(__file__).resolve().parent
_DATA = _HERE if (_HERE / "registry").is_dir() else _HERE.parents[1]

ENVIRONMENTS = _DATA / "environments"
REGISTRY = _DATA / "registry"
SUITES = REGISTRY / "suites"
DEFAULT_SUITE = SUITES / "default.yaml"
