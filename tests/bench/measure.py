"""Times programs side by side, and prints each comparison as it is made."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.support.program import CLOSED_ENDPOINT, make_environment

Command = Sequence[str | Path]
SEARCH_PATH = os.pathsep.join([f"{os.environ['DFPEEK_TOOLS']}/peers/bin", os.environ["PATH"]])


def make_bench_environment(home: Path, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Peers have endpoints of their own, so a dead proxy keeps them on loopback too."""
    proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{CLOSED_ENDPOINT}")
    return make_environment(
        {
            "PATH": SEARCH_PATH,
            "HOME": str(home),
            "no_proxy": "127.0.0.1",
            **proxies,
            **(extra or {}),
        }
    )


def is_installed(program: str) -> bool:
    found = shutil.which(program, path=SEARCH_PATH) is not None
    if not found:
        print(f"{program} is not installed, so it is left out")
    return found


def run_once(command: Command, env: Mapping[str, str], output: Path | str = os.devnull) -> float:
    with open(output, "wb") as out:
        start = time.perf_counter()
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE
        )
        seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{command} gave {done.returncode}: {done.stderr.decode()[-2000:]}")
    return seconds


class ResourceUsage(NamedTuple):
    seconds: float
    peak_megabytes: float


def measure_usage(command: Command, env: Mapping[str, str]) -> ResourceUsage:
    """By GNU time: a child of this process would report this process's own peak."""
    with tempfile.NamedTemporaryFile() as report:
        seconds = run_once(["time", "-f", "%M", "-o", report.name, *command], env)
        return ResourceUsage(seconds, int(report.read()) / 1000)


def measure_medians(
    contestants: Mapping[str, Callable[[], float]], rounds: int = 5
) -> dict[str, float]:
    """Takes turns, so that a slow moment of the machine falls on all alike. What has used
    ten seconds is not run again."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, contestant in contestants.items():
            if sum(times[name]) < 10:
                times[name].append(contestant())
    return {name: statistics.median(found) for name, found in times.items()}


def make_timer(command: Command, env: Mapping[str, str]) -> Callable[[], float]:
    return lambda: run_once(command, env)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_comparison(job: str, peer: str, ours: float, theirs: float, goal: float) -> None:
    ratio = theirs / ours
    verdict = "met" if ratio >= goal else "MISSED"
    print(
        f"{job:<36} {format_duration(ours):>8}  {peer:<28} {format_duration(theirs):>8}  "
        f"{ratio:6.1f}x  goal {goal:g}x {verdict}",
        flush=True,
    )


def require_agreement(job: str, ours: Sequence[object], theirs: Sequence[object]) -> None:
    if not ours or ours != theirs:
        pair = next(((a, b) for a, b in zip(ours, theirs, strict=False) if a != b), None)
        raise RuntimeError(
            f"{job}: {len(ours)} results against {len(theirs)}; first difference {pair}"
        )
