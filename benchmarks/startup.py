"""What a new process pays, beside `import gymnasium`."""

import resource
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.measure import Row

_MAKE = "import envsched_gym, gymnasium; gymnasium.make('envsched/library-v0').reset()"
_COMMANDS = {
    "import gymnasium": ["-c", "import gymnasium"],
    "import envsched_gym": ["-c", "import envsched_gym"],
    "envsched --help": ["-m", "envsched_gym", "--help"],
    "Import, gym.make and reset of a bundled id": ["-c", _MAKE],
    "envsched check library": ["-m", "envsched_gym", "check", "library"],
    "envsched check, the bundled suite": ["-m", "envsched_gym", "check"],
}


def _process_seconds(arguments: list[str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def rows(large: bool) -> Iterator[Row]:
    turns = [{name: _process_seconds(arguments) for name, arguments in _COMMANDS.items()} for _ in range(5)]
    baseline, *names = _COMMANDS
    best = {name: min(turn[name] for turn in turns) for name in _COMMANDS}
    for name in names:
        yield Row(name, best[name], best[baseline], against=baseline)
