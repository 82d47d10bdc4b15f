"""Listing jobs and fetching files from a server 30 ms away, against gcloud and rclone."""

import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from tests.bench import data
from tests.bench.distant_cloud import start_distant_cloud
from tests.bench.measure import (
    is_installed,
    measure_medians,
    print_comparison,
    require_agreement,
    run_once,
)
from tests.support.program import DFPEEK, parse_lines

FILE_COUNT = 2_000
SAMPLES_IN_4_KB = 20
JOB_COUNT = 200


def make_small_files() -> Path:
    def write_files(directory: Path) -> None:
        rng = random.Random(data.SEED)
        for number in range(FILE_COUNT):
            (directory / f"{number:05}.pb").write_bytes(
                data.make_sample_file("printed", rng, SAMPLES_IN_4_KB)
            )

    return data.get_cached("small-files", write_files)


def list_jobs(scratch: Path) -> None:
    if not is_installed("gcloud"):
        return
    title, ours, theirs = f"List {JOB_COUNT} jobs", scratch / "ours", scratch / "theirs"
    with start_distant_cloud(scratch, jobs=JOB_COUNT) as cloud:
        env = cloud.env
        gcloud = ["gcloud", "dataflow", "jobs", "list", "--format=json", f"--limit={JOB_COUNT}"]
        times = measure_medians(
            {
                "ours": lambda: run_once([DFPEEK, "jobs"], env, ours),
                "gcloud": lambda: run_once(gcloud, env, theirs),
            }
        )
    ids = [
        [job["id"] for job in jobs]
        for jobs in (parse_lines(ours.read_text()), json.loads(theirs.read_text()))
    ]
    require_agreement(title, *ids)
    print_comparison(title, "gcloud dataflow jobs list", times["ours"], times["gcloud"], 10)


def read_contents(directory: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(directory.rglob("*.pb"))]


def make_copier(command: list[str], env: dict[str, str], target: Path) -> Callable[[], float]:
    def copy_files() -> float:
        target.mkdir()
        seconds = run_once([*command, target], env)
        require_agreement(command[0], read_contents(make_small_files()), read_contents(target))
        shutil.rmtree(target)
        return seconds

    return copy_files


def benchmark_fetch(scratch: Path) -> None:
    title, copies = f"Fetch and decode {FILE_COUNT:,} files", scratch / "copies"
    with start_distant_cloud(scratch, directory=make_small_files()) as cloud:
        env = cloud.env
        contestants = {
            "ours": lambda: run_once([DFPEEK, "samples", "gs://bench/tmp/"], env, scratch / "ours")
        }
        for transfers in (64, 128, 256, 512, 1024) if is_installed("rclone") else ():
            rclone = ["rclone", "copy", "--fast-list", f"--transfers={transfers}", ":gcs:bench/tmp"]
            contestants[f"rclone, {transfers} transfers"] = make_copier(rclone, env, copies)
        if is_installed("gcloud"):
            contestants["gcloud storage cp"] = make_copier(
                ["gcloud", "storage", "cp", "-r", "gs://bench/tmp"], env, copies
            )
        times = measure_medians(contestants)
        run_once([DFPEEK, "samples", make_small_files()], env, scratch / "local")
    found = [
        [one["value"] for one in parse_lines((scratch / name).read_text())]
        for name in ("ours", "local")
    ]
    require_agreement(title, *found)
    rclones = sorted(
        (name for name in times if name.startswith("rclone")), key=lambda name: times[name]
    )
    for peer, goal in (
        ("rclone, 64 transfers", 2),
        *((best, 1) for best in rclones[:1]),
        ("gcloud storage cp", 30),
    ):
        if peer in times:
            print_comparison(title, peer, times["ours"], times[peer], goal)
