"""Time a command from outside, and describe the machine."""

from __future__ import annotations

import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from autograder.release.workers import all_cores

AUTOGRADER = Path(sys.executable).with_name("autograder")
IMPORT_SYMPY = (sys.executable, "-c", "import sympy")

# Linux counts a parent's memory in its child's peak, so commands are started by this, which is tiny.
_LAUNCHER = """
import os, sys, time
output, *command = sys.argv[1:]
redirect = [(os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=redirect), 0)
megabytes = usage.ru_maxrss / 1e6 * (1 if sys.platform == "darwin" else 1024)
print([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes])
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak resident size of the largest of them


@dataclass(frozen=True)
class Line:
    """A line of the table. One with no `reach` is only for information."""

    work: str
    ours: str
    beside: str
    result: str
    reach: str = ""
    met: bool = True


def measure(*command: object, output: Path | str = os.devnull, settings: Mapping[str, str] | None = None) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _LAUNCHER, str(output), *words],
        env={**environment, **(settings or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    expect(done.returncode == 0, f"`{' '.join(words)}` failed:\n{done.stderr}")
    return Cost(*json.loads(done.stdout))


def typical(costs: Sequence[Cost]) -> Cost:
    """The median times, and the most memory."""
    return Cost(median(c.seconds for c in costs), median(c.cpu_seconds for c in costs), max(c.megabytes for c in costs))


def expect(holds: object, fault: str) -> None:
    """Work that was not done must not pass for work done quickly."""
    if not holds:
        raise SystemExit(f"The benchmark is void: {fault}")


def duration(seconds: float) -> str:
    value, unit = (
        (seconds, "s") if seconds >= 1 else (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "µs")
    )
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def faster(work: str, ours: float, other: str, theirs: float, reach: int = 0) -> Line:
    result = f"{theirs / ours:.1f}× faster" if theirs >= ours else f"{ours / theirs:.1f}× slower"
    beside = f"{other}: {duration(theirs)}"
    return Line(work, duration(ours), beside, result, f"{reach}× faster" if reach else "", theirs >= reach * ours)


def hardware() -> str:
    facts = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", facts.read_text(encoding="utf-8")) if facts.exists() else None
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {all_cores()} cores, {gigabytes:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
