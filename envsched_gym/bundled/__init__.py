"""Where the bundled data is. In a checkout these are links to the top-level folders; a wheel holds copies."""

from pathlib import Path

ENVIRONMENTS = (Path(__file__).parent / "environments").resolve()
REGISTRY = (Path(__file__).parent / "registry").resolve()
DEFAULT_SUITE = REGISTRY / "suites" / "default.yaml"
