"""The UI and the commands on a job that has written 100,000 sample files in a week.

The server answers every request 30 ms late. The UI is timed from its start until the newest sample
is in its table, and until it has stopped downloading. Each command runs with --since 15m, which
about 160 files can match, and is timed once. Downloads include the search's reads of first bytes.
"""

import re
from pathlib import Path

from tests.bench.distant_cloud import DistantCloud, start_distant_cloud
from tests.bench.long_job import JOB_ID, REGION
from tests.bench.measure import Command, format_duration, run_once
from tests.bench.terminal import open_terminal
from tests.support.program import DFPEEK

FILE_COUNT = 100_000
JOB = [JOB_ID, "--region", REGION]
RECENT_JOB = [*JOB, "--since", "15m"]
MAX_UI_DOWNLOADS = 3300
MAX_RECENT_DOWNLOADS = 170


def print_result(task: str, seconds: float, cloud: DistantCloud, goal: int, note: str = "") -> None:
    counts = cloud.take_request_counts()
    verdict = "met" if counts["download"] <= goal else "MISSED"
    print(
        f"{task:<36} {format_duration(seconds):>8}  {counts['list']:>5,} list calls  "
        f"{counts['download']:>6,} downloads  goal {goal:,} {verdict}{note}",
        flush=True,
    )


def measure_ui(task: str, job: list[str], cloud: DistantCloud, goal: int) -> None:
    with open_terminal([DFPEEK, *job], cloud.env) as terminal:
        terminal.wait_for("3 Samples")
        start = terminal.since
        terminal.send("3")
        terminal.since = start
        seconds = terminal.wait_for(rf"number: {FILE_COUNT - 1}\b")
        is_loaded = re.compile(r"samples read . following").search
        loaded_seconds = seconds if is_loaded(terminal.text()) else terminal.wait_until(is_loaded)
        note = f"; loaded in {format_duration(loaded_seconds)}"
        note += f", {terminal.get_peak_megabytes():.0f} MB"
    print_result(task, seconds, cloud, goal, note)


def benchmark_week(scratch: Path) -> None:
    commands: dict[str, tuple[Command, int]] = {
        "diagnose": (RECENT_JOB, MAX_RECENT_DOWNLOADS),
        "exceptions": (RECENT_JOB, MAX_RECENT_DOWNLOADS),
        "steps": (RECENT_JOB, MAX_RECENT_DOWNLOADS),
        "diff": ([JOB_ID, *RECENT_JOB], 2 * MAX_RECENT_DOWNLOADS),
        "pull": ([*RECENT_JOB, "-o", scratch / "week"], MAX_RECENT_DOWNLOADS),
        "doctor": (JOB, 30),
    }
    with start_distant_cloud(scratch, files=FILE_COUNT) as cloud:
        measure_ui("UI, newest row of 100,000 files", JOB, cloud, MAX_UI_DOWNLOADS)
        measure_ui("UI --since 15m", RECENT_JOB, cloud, MAX_RECENT_DOWNLOADS)
        for name, (arguments, goal) in commands.items():
            seconds = run_once([DFPEEK, name, *arguments], cloud.env)
            print_result(name + " --since 15m" * ("--since" in arguments), seconds, cloud, goal)
