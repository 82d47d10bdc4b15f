"""The time that `dfpeek run` adds to a Python pipeline."""

import resource
import statistics
import sys
from pathlib import Path

from tests.bench.measure import Command, format_duration, make_bench_environment, run_once
from tests.support.program import DFPEEK

MAX_RATIO = 1.25
ROUND_COUNT = 5


def read_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def benchmark_sampling_overhead(scratch: Path) -> None:
    environment = make_bench_environment(scratch)
    plain: Command = [sys.executable, Path(__file__).with_name("million_elements.py")]
    commands = {"plain": plain, "sampled": [DFPEEK, "run", "--", *plain]}
    timings: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(ROUND_COUNT):
        for name, command in commands.items():
            cpu_before = read_child_cpu_seconds()
            seconds = run_once(command, environment, scratch / name)
            timings[name].append((seconds, read_child_cpu_seconds() - cpu_before))
    if not (scratch / "sampled").read_text().startswith((scratch / "plain").read_text()):
        raise RuntimeError("the pipeline's output differs under dfpeek run")
    for index, clock in enumerate(("wall-clock time", "CPU time")):
        without, sampled = (
            statistics.median(timing[index] for timing in timings[name]) for name in commands
        )
        verdict = "met" if sampled / without <= MAX_RATIO else "MISSED"
        print(
            f"Run 1M elements, {clock:<19} {format_duration(sampled):>8}  "
            f"{'without dfpeek':<28} {format_duration(without):>8}  "
            f"{sampled / without:6.2f}x  goal at most {MAX_RATIO}x {verdict}",
            flush=True,
        )
