"""Clocks, memory gauges and the table that they print to."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

# A child's peak starts at its parent's size, so a small process in between does the measuring.
_LAUNCHER = """
import json, resource, subprocess, sys, tempfile, time
start = time.perf_counter()
with tempfile.TemporaryFile() as out:
    code = subprocess.call(sys.argv[1:], stdout=out)
    out.seek(0)
    output = out.read(1000).decode(errors="replace")
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([code, seconds, peak * (1 if sys.platform == "darwin" else 1024), output]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int | None = None
    output: str = ""  # The start of what a process printed.


def race[Key](entrants: Mapping[Key, Callable[[], object]], rounds: int = 5) -> dict[Key, float]:
    """Each entrant's best time. They take turns, so that a slow spell hits them all."""
    best = dict.fromkeys(entrants, float("inf"))
    for _ in range(rounds):
        for key, entrant in entrants.items():
            start = time.perf_counter()
            entrant()
            best[key] = min(best[key], time.perf_counter() - start)
    return best


def run_python(*arguments: str | Path, rounds: int = 1, exit_code: int = 0) -> Cost:
    """The cost of a whole Python process, at its fastest."""
    costs = []
    for _ in range(rounds):
        command = [sys.executable, "-c", _LAUNCHER, sys.executable, *arguments]
        finished = subprocess.run(command, capture_output=True, text=True, check=True)
        code, *cost = json.loads(finished.stdout)
        if code != exit_code:
            raise RuntimeError(f"{arguments} exited with {code}: {finished.stderr}")
        costs.append(Cost(*cost))
    return min(costs, key=lambda cost: cost.seconds)


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| | Time | Peak memory | Against |\n|---|--:|--:|---|", flush=True)


def row(name: str, cost: Cost, against: str = "") -> None:
    print(f"| {name} | {duration(cost.seconds)} | {megabytes(cost)} | {against} |", flush=True)


def megabytes(cost: Cost) -> str:
    return "" if cost.peak_bytes is None else f"{cost.peak_bytes / 1e6:,.0f} MB"


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    value = seconds / size
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
