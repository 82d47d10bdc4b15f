"""Health, triage, logs and redaction, at a usual size and at ten times that.

A command's row has dfpeek's CPU time at both sizes, since the scripted server is slower than
dfpeek, and its requests and serial round trips to a server 30 ms away. A view's row has the time
from a key to its repaint at the larger size.
"""

import re
import resource
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.bench import feature_inputs as inputs
from tests.bench.measure import Command, format_duration, make_bench_environment, run_once
from tests.bench.terminal import (
    PAGE_DOWN,
    PAGE_UP,
    RESIZE,
    KeyTime,
    open_terminal,
    print_key_times,
)
from tests.support.cloud_server import CloudServer
from tests.support.loopback_http import Reply, Request
from tests.support.program import DFPEEK

LATENCY_SECONDS = 0.030
# Ten times the input may take this many times as long, which leaves room for noise.
MAX_GROWTH = 13
VIEW_KEYS = [*"jjjG", PAGE_UP, "k", RESIZE, RESIZE, "g", PAGE_DOWN, *"zZ/er\rnN/zq\r\x7f"]


class CommandCost(NamedTuple):
    cpu_seconds: float
    request_count: int
    round_trip_count: int


class TimedServer(CloudServer):
    def __init__(self) -> None:
        self.intervals: list[tuple[float, float]] = []  # each request's end and start
        super().__init__(fixtures=[])
        self.latency = LATENCY_SECONDS

    def serve(self, request: Request) -> Reply:
        start = time.monotonic()
        reply = super().serve(request)
        self.intervals.append((max(time.monotonic(), start + LATENCY_SECONDS), start))
        return reply

    def count_round_trips(self) -> int:
        """The longest series of requests of which each began after the previous one ended."""
        count, previous_end = 0, 0.0
        for end, start in sorted(self.intervals):
            if start >= previous_end:
                count, previous_end = count + 1, end
        return count


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_command(cloud: TimedServer, arguments: Command, scratch: Path) -> CommandCost:
    cloud.intervals.clear()
    before = get_child_cpu_seconds()
    run_once([DFPEEK, *arguments], make_bench_environment(scratch, cloud.env))
    cpu_seconds = get_child_cpu_seconds() - before
    return CommandCost(cpu_seconds, len(cloud.intervals), cloud.count_round_trips())


def print_growth(title: str, usual: CommandCost, large: CommandCost) -> None:
    growth = large.cpu_seconds / usual.cpu_seconds
    requests = (
        f"  {usual.request_count} and {large.request_count} requests, "
        f"{usual.round_trip_count} and {large.round_trip_count} round trips"
    )
    print(
        f"{title:<48} CPU {format_duration(usual.cpu_seconds):>8} and "
        f"{format_duration(large.cpu_seconds):>8}  {growth:4.1f}x  goal {MAX_GROWTH}x "
        f"{'met' if growth <= MAX_GROWTH else 'MISSED'}{requests if large.request_count else ''}",
        flush=True,
    )


def compare_sizes(
    title: str, clouds: Sequence[TimedServer], commands: Sequence[Command], scratch: Path
) -> None:
    pairs = zip(clouds, commands, strict=True)
    print_growth(title, *(measure_command(cloud, command, scratch) for cloud, command in pairs))


def measure_view_keys(
    title: str, cloud: CloudServer, arguments: Command, views: Iterable[str], scratch: Path
) -> None:
    """Each of `views` is the keys that open it. The first must show "loading" until it is ready."""
    command = [DFPEEK, *map(str, arguments)]
    with open_terminal(command, make_bench_environment(scratch, cloud.env)) as terminal:
        terminal.wait_for(r"\? help")
        times: list[KeyTime] = []
        started = terminal.since
        for index, opening_keys in enumerate(views):
            times += map(terminal.time_key, opening_keys)
            terminal.wait_for_screen(lambda text: not re.search("loading|Reading|listing", text))
            if index == 0:
                print(f"{title:<48} loaded in {format_duration(time.perf_counter() - started)}")
            times += map(terminal.time_key, VIEW_KEYS * 2)
    print_key_times(f"{title}, key to repaint", times)


def benchmark_health(scratch: Path) -> None:
    with TimedServer() as usual, TimedServer() as large:
        inputs.add_lagging_job(usual, 150)
        job_id = inputs.add_lagging_job(large, 1500).id
        for name in ("diagnose", "steps", "doctor"):
            command = [name, job_id, "--format=table"]
            compare_sizes(f"{name}, 150 and 1,500 steps", (usual, large), [command] * 2, scratch)
        measure_view_keys("UI, 1,500 steps", large, [job_id], "62145", scratch)


def benchmark_project(scratch: Path) -> None:
    with TimedServer() as usual, TimedServer() as large:
        inputs.add_project_jobs(usual, 300)
        inputs.add_project_jobs(large, 3000)
        compare_sizes("triage, 300 and 3,000 jobs", (usual, large), [["triage"]] * 2, scratch)
        measure_view_keys("UI, triage of 3,000 jobs", large, [], ["w", "\t", "Js"], scratch)


def benchmark_logs(scratch: Path) -> None:
    with TimedServer() as usual, TimedServer() as large:
        clouds, paths = (usual, large), []
        for cloud, entry_count in zip(clouds, (5000, 50_000), strict=True):
            job = inputs.add_lagging_job(cloud, 10)
            job.logs = inputs.make_log_entries(entry_count)
            paths.append(inputs.save_log_entries(job.logs, scratch / f"{entry_count}.json"))
        sizes = "5,000 and 50,000"
        for options in (["--limit=20"], ["--severity=error"]):
            command = ["logs", job.id, *options]
            compare_sizes(f"logs {options[0]}, {sizes}", clouds, [command] * 2, scratch)
        for options in (["--format=jsonl"], ["--format=table"], ["--redact=email"]):
            commands = [["logs", str(path), *options] for path in paths]
            compare_sizes(f"logs FILE {options[0]}, {sizes}", clouds, commands, scratch)
        measure_view_keys("UI, 50,000 entries", large, [paths[1]], ["1", "4", "!", "6"], scratch)


def benchmark_redaction(scratch: Path) -> None:
    jobs = [inputs.make_customer_job(count) for count in (100_000, 1_000_000)]
    few, many = (f"--redact={','.join(inputs.PERSONAL_FIELDS[:count])}" for count in (3, 30))
    absent = [f"guardian_{name}" for name in inputs.PERSONAL_FIELDS[3:]]
    with TimedServer() as cloud:
        for title, commands in {
            "samples, 100,000 and 1M": [["samples", str(job)] for job in jobs],
            "samples --redact, 100,000 and 1M": [["samples", str(job), few] for job in jobs],
            "samples --redact, 3 and 30 names": [
                ["samples", str(jobs[0]), few],
                ["samples", str(jobs[0]), many],
            ],
            "samples --redact, 3 and 30 names, 27 absent": [
                ["samples", str(jobs[0]), names] for names in (few, ",".join([few, *absent]))
            ],
        }.items():
            compare_sizes(title, (cloud, cloud), commands, scratch)
        measure_view_keys(
            "UI, 1M samples, 30 names", cloud, [jobs[1], many], ["3", "a", "\r"], scratch
        )


def benchmark_features(scratch: Path) -> None:
    for benchmark in (benchmark_health, benchmark_project, benchmark_logs, benchmark_redaction):
        benchmark(scratch)
