"""Listing the files and the jobs of a project that is 30 ms away.

newest   The time until `samples JOB --since TIME` has printed the sample of the newest file and
         has ended, which takes the job's lookup, the complete listing and a download. rclone only
         lists the files' prefix. The server sends both the same items, and its CPU time is printed.
refresh  `samples JOB --follow` while a file is written every 0.7 seconds. Lag is the time from a
         write to its record. The calls are those of the median refresh.
name     Requests and time for a job by name, and for `jobs --limit 3`.
"""

import json
import statistics
import subprocess
import threading
import time
from pathlib import Path

from tests.bench.distant_cloud import DistantCloud, start_distant_cloud
from tests.bench.long_job import BUCKET, JOB_ID, PREFIX
from tests.bench.measure import (
    Command,
    format_duration,
    is_installed,
    make_bench_environment,
    make_timer,
    measure_medians,
    print_comparison,
    require_agreement,
    run_once,
)
from tests.support.cloud_server import CloudServer
from tests.support.program import DFPEEK, parse_lines
from tests.support.project_jobs import add_finished_runs

FILE_COUNT = 100_000
LARGE_FILE_COUNT = 1_000_000
NEWEST_GOAL = 5
FOLLOW_SECONDS = 20
WRITE_INTERVAL_SECONDS = 0.7
LAG_GOAL_SECONDS = 5
JOB_COUNT = 3_000
JOB_PAGE_SIZE = 100
LATENCY_SECONDS = 0.030


def make_newest_command(cloud: DistantCloud) -> Command:
    return [DFPEEK, "samples", JOB_ID, "--since", cloud.get_newest_time()]


def require_newest_sample(title: str, output: Path, file_count: int) -> None:
    numbers = [record["value"]["number"] for record in parse_lines(output.read_text())]
    require_agreement(title, [max(numbers)], [file_count - 1])


def print_listing_cost(cloud: DistantCloud, command: Command) -> None:
    cloud.take_request_counts()
    start = cloud.get_cpu_seconds()
    run_once(command, cloud.env)
    server_time = format_duration(cloud.get_cpu_seconds() - start)
    print(
        f"  {cloud.take_request_counts()['list']} list calls; the server's CPU time {server_time}"
    )


def compare_newest(scratch: Path, shape: str) -> None:
    title, ours, theirs = f"Newest of {FILE_COUNT:,}, {shape}", scratch / "ours", scratch / "theirs"
    rclone = ["rclone", "lsf", "-R", "--files-only", "--fast-list", f":gcs:{BUCKET}/{PREFIX}"]
    with start_distant_cloud(scratch, files=FILE_COUNT, shape=shape) as cloud:
        command = make_newest_command(cloud)
        times = measure_medians(
            {
                "ours": lambda: run_once(command, cloud.env, ours),
                "rclone": lambda: run_once(rclone, cloud.env, theirs),
            }
        )
        require_newest_sample(title, ours, FILE_COUNT)
        require_agreement(title, [len(set(theirs.read_text().splitlines()))], [FILE_COUNT])
        print_comparison(
            title, "rclone lsf --fast-list", times["ours"], times["rclone"], NEWEST_GOAL
        )
        print_listing_cost(cloud, command)


def benchmark_newest(scratch: Path) -> None:
    for shape in ("workers", "hash") if is_installed("rclone") else ():
        compare_newest(scratch, shape)
    title, output = f"Newest of {LARGE_FILE_COUNT:,}, workers", scratch / "ours"
    with start_distant_cloud(scratch, files=LARGE_FILE_COUNT, shape="workers") as cloud:
        command = make_newest_command(cloud)
        seconds = run_once(command, cloud.env, output)
        require_newest_sample(title, output, LARGE_FILE_COUNT)
        print(f"{title:<36} {format_duration(seconds):>8}")
        print_listing_cost(cloud, command)


def measure_lags(cloud: DistantCloud) -> list[float]:
    def record_arrivals() -> None:
        for line in records:
            printed_at[json.loads(line)["value"]["number"]] = time.monotonic()

    written_at: dict[int, float] = {}
    printed_at: dict[int, float] = {}
    command = [*make_newest_command(cloud), "--follow", f"--duration={FOLLOW_SECONDS}s"]
    # The last write must show in a refresh, before the full listing that ends the command.
    last_write_time = time.monotonic() + FOLLOW_SECONDS - LAG_GOAL_SECONDS
    with subprocess.Popen(command, env=cloud.env, stdout=subprocess.PIPE) as process:
        assert process.stdout
        records = process.stdout
        records.readline()
        reader = threading.Thread(target=record_arrivals)
        reader.start()
        while time.monotonic() < last_write_time:
            written_at[cloud.write_file()] = time.monotonic()
            time.sleep(WRITE_INTERVAL_SECONDS)
        reader.join()
    require_agreement("Refresh", sorted(printed_at), sorted(written_at))
    return [printed_at[number] - written_at[number] for number in written_at]


def benchmark_refresh(scratch: Path) -> None:
    for shape in ("counter", "workers"):
        with start_distant_cloud(scratch, files=FILE_COUNT, shape=shape) as cloud:
            lags = measure_lags(cloud)
            # The first and the last refresh include a full listing.
            call_counts = cloud.count_list_calls_per_refresh()
        verdict = "met" if max(lags) < LAG_GOAL_SECONDS else "MISSED"
        print(
            f"{f'Refresh among {FILE_COUNT:,}, {shape}':<36} "
            f"{statistics.median(call_counts[1:-1]):g} list calls, full listing {call_counts[0]}; "
            f"lag median {format_duration(statistics.median(lags))}, "
            f"maximum {format_duration(max(lags))}  goal {LAG_GOAL_SECONDS} s {verdict}",
            flush=True,
        )


def benchmark_job_lookup(scratch: Path) -> None:
    with CloudServer(fixtures=[]) as cloud:
        add_finished_runs(cloud, JOB_COUNT)
        cloud.jobs.page_size, cloud.latency = JOB_PAGE_SIZE, LATENCY_SECONDS
        env = make_bench_environment(scratch, cloud.env)
        name = list(cloud.jobs.by_id.values())[5].resource["name"]
        for title, arguments in (
            (f"A job by name among {JOB_COUNT:,}", ["steps", name]),
            (f"jobs --limit 3 among {JOB_COUNT:,}", ["jobs", "--limit", "3"]),
        ):
            run_command = make_timer([DFPEEK, *arguments], env)
            seconds = measure_medians({title: run_command})[title]
            cloud.requests.clear()
            run_command()
            page_count = len(cloud.get_requests("jobs"))
            print(
                f"{title:<36} {format_duration(seconds):>8}  {len(cloud.requests)} requests, "
                f"{page_count} of {JOB_COUNT // JOB_PAGE_SIZE} pages  "
                f"goal 1 page {'met' if page_count == 1 else 'MISSED'}",
                flush=True,
            )
