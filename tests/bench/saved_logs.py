"""A saved log of 50,000 traces, against jq, and in each form at two sizes.

dfpeek groups the traces into bugs. jq only prints each entry's message, which is what a user
would do before reading them. In an untimed run, jq also counts the entries that name each bug's
line of code, and those counts must equal dfpeek's. Ten times the entries should take at most ten
times as long. The UI is timed up to the first screen that shows the most frequent bug.
"""

import json
import subprocess
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from tests.bench.measure import (
    Command,
    ResourceUsage,
    format_duration,
    is_installed,
    make_bench_environment,
    make_timer,
    measure_medians,
    measure_usage,
    print_comparison,
    require_agreement,
)
from tests.bench.saved_log_data import BUGS, get_log, get_pulled_job
from tests.bench.terminal import open_terminal
from tests.support.program import DFPEEK

COUNT = 50_000
SPEED_GOAL = 5
MAX_EXTRA_MEGABYTES = 32  # beyond the file's size
FORMS = {
    "JSON Lines": "log.jsonl",
    "YAML": "log.yaml",
    "CSV": "log.csv",
    "text": "log.txt",
    "gzip": "log.json.gz",
}
COMMANDS = [
    "exceptions",
    "exceptions --show-secrets",
    "exceptions --redact email",
    "diagnose",
    "logs",
    "logs --grep crane",
    "logs --limit 10",
]
JQ_BUG_LINES = r"""
.[].jsonPayload | .exception // .message
| capture("(/app/port/\\w+\\.(py\", line |go:)|Fn\\.java:)(?<line>\\d+)").line
"""


def count_bugs(source: Path, env: Mapping[str, str]) -> list[tuple[int, int]]:
    """Each group's line of code and count, by line."""
    output = subprocess.check_output([DFPEEK, "exceptions", source], env=env)
    groups = map(json.loads, output.splitlines())
    return sorted((group["frame"]["line"], group["count"]) for group in groups)


def compare_with_jq(log: Path, env: Mapping[str, str]) -> None:
    title = f"Group {COUNT:,} saved traces"
    lines = subprocess.check_output(["jq", "-r", JQ_BUG_LINES, log], env=env).split()
    require_agreement(title, count_bugs(log, env), sorted(Counter(map(int, lines)).items()))
    ours = make_timer([DFPEEK, "exceptions", log], env)
    theirs = make_timer(["jq", "-r", ".[].jsonPayload.message", log], env)
    times = measure_medians({"ours": ours, "jq": theirs})
    version = subprocess.check_output(["jq", "--version"], env=env, text=True).strip()
    print_comparison(title, f"{version}, only extracting", times["ours"], times["jq"], SPEED_GOAL)


def check_memory(log: Path, env: Mapping[str, str]) -> None:
    peak = measure_usage([DFPEEK, "exceptions", log], env).peak_megabytes
    size = log.stat().st_size / 1e6
    goal = size + MAX_EXTRA_MEGABYTES
    verdict = "met" if peak < goal else "MISSED"
    print(f"Peak memory on {size:.0f} MB of log: {peak:.0f} MB, goal {goal:.0f} MB {verdict}")


def measure_ui(log: Path, env: Mapping[str, str]) -> ResourceUsage:
    with open_terminal([DFPEEK, log], env) as terminal:
        seconds = terminal.wait_for(BUGS[0].error.split(":")[0])
        return ResourceUsage(seconds, terminal.get_peak_megabytes())


def print_scaling(title: str, measure: Callable[[int], ResourceUsage]) -> None:
    small, large = (min(measure(count) for _ in range(2)) for count in (COUNT // 10, COUNT))
    print(
        f"{title:<36} {format_duration(small.seconds):>8} {small.peak_megabytes:4.0f} MB  "
        f"{format_duration(large.seconds):>8} {large.peak_megabytes:4.0f} MB  "
        f"{large.seconds / small.seconds:4.1f}x the time",
        flush=True,
    )


def benchmark_saved_logs(scratch: Path) -> None:
    env, log = make_bench_environment(scratch), get_log("log.json", COUNT)
    if is_installed("jq"):
        compare_with_jq(log, env)
    check_memory(log, env)

    def time_command(title: str, command: Command, get_source: Callable[[int], Path]) -> None:
        print_scaling(title, lambda count: measure_usage([*command, get_source(count)], env))

    print(f"{'Saved log':<36} {f'{COUNT // 10:,} traces':>16}  {f'{COUNT:,} traces':>16}")
    get_array = partial(get_log, "log.json")
    for command in COMMANDS:
        time_command(command, [DFPEEK, *command.split()], get_array)
    print_scaling("the UI", lambda count: measure_ui(get_array(count), env))
    piped = ["sh", "-c", 'cat "$1" | "$0" exceptions -', DFPEEK]
    time_command("exceptions, standard input", piped, get_array)
    sources = {form: partial(get_log, name) for form, name in FORMS.items()}
    expected = count_bugs(log, env)
    for form, get_source in (sources | {"pulled job": get_pulled_job}).items():
        require_agreement(form, count_bugs(get_source(COUNT), env), expected)
        time_command(f"exceptions, {form}", [DFPEEK, "exceptions"], get_source)
