"""Samples to JSON Lines, and filtering, against Python, Java, jq and DuckDB."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

from tests.bench import data
from tests.bench.measure import (
    Command,
    is_installed,
    make_bench_environment,
    make_timer,
    measure_medians,
    print_comparison,
    require_agreement,
    run_once,
)
from tests.support.program import DFPEEK, ROOT

COUNT = 1_000_000
CHECKED_COUNT = 10_000
SHARED_KEYS = ("pcollection", "sampled_at", "value", "event_time", "windows", "pane")


def normalize_record(path: Path) -> list[str]:
    """Sorted, since a protobuf map has no order."""
    found = map(json.loads, path.read_bytes().splitlines())
    return sorted(json.dumps([record[key] for key in SHARED_KEYS]) for record in found)


def make_self_timed_runner(command: Command) -> float:
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL, cwd=ROOT))


def make_python_peer(form: str) -> Callable[[Path, Path], float]:
    return lambda job, out: make_self_timed_runner(
        [sys.executable, "-m", "tests.bench.python_peer", form, job, out]
    )


def make_java_peer(job: Path, out: Path) -> float:
    classpath = subprocess.check_output([ROOT / "tests/record/java/classpath"], text=True).strip()
    return make_self_timed_runner(
        ["java", "-cp", classpath, ROOT / "tests/bench/JavaPeer.java", job, out, "4"]
    )


def compare_decoding(
    scratch: Path, form: str, peer: str, convert: Callable[[Path, Path], float], goal: int
) -> None:
    env, title = make_bench_environment(scratch), f"1M {form} samples to JSON Lines"
    small, large = data.make_job(form, CHECKED_COUNT), data.make_job(form, COUNT)
    run_once([DFPEEK, "samples", small], env, scratch / "ours")
    convert(small, scratch / "theirs")
    require_agreement(
        title, normalize_record(scratch / "ours"), normalize_record(scratch / "theirs")
    )
    times = measure_medians(
        {
            "ours": make_timer([DFPEEK, "samples", large], env),
            peer: lambda: convert(large, Path(os.devnull)),
        },
        3,
    )
    print_comparison(title, peer, times["ours"], times[peer], goal)


def benchmark_decoding(scratch: Path) -> None:
    compare_decoding(
        scratch, "printed", "ast.literal_eval and json", make_python_peer("printed"), 20
    )
    compare_decoding(scratch, "coded", "Beam Python and json", make_python_peer("coded"), 10)
    compare_decoding(scratch, "coded", "Beam Java and Jackson", make_java_peer, 2)


def make_export(job: Path, scratch: Path) -> Path:
    path = scratch / f"{job.name}.jsonl"
    if not path.exists():
        run_once([DFPEEK, "export", job, "-o", path], make_bench_environment(scratch))
    return path


def read_ids(path: Path) -> list[str]:
    return [json.loads(line)["id"] for line in path.read_bytes().splitlines()]


def filter_with_duckdb(export: Path, out: Path) -> float:
    """It gets the lines unparsed and the one path to extract, which is its fastest way."""
    query = (
        "SELECT json FROM read_ndjson_objects(?) "
        "WHERE TRY_CAST(json_extract_string(json, '$.value.kg') AS DOUBLE) > 140"
    )
    with duckdb.connect() as database:
        start = time.perf_counter()
        rows = database.execute(query, [str(export)]).fetchall()
        seconds = time.perf_counter() - start
    out.write_text("".join(f"{line}\n" for (line,) in rows))
    return seconds


def filter_by_field(scratch: Path) -> None:
    env, title = make_bench_environment(scratch), "Filter 1M samples by a field"
    job = data.make_job("printed", COUNT)
    export = make_export(job, scratch)
    # The peers do not look inside the JSON strings of Read, which dfpeek does, and then drops.
    ours: Command = [DFPEEK, "samples", job, "--where", 'value.kg > 140 and step != "Read"']
    jq: Command = ["jq", "-c", "select(.value.kg? | numbers > 140)", export]
    contestants = {
        "ours": lambda: run_once(ours, env, scratch / "ours"),
        "DuckDB": lambda: filter_with_duckdb(export, scratch / "DuckDB"),
    }
    if is_installed("jq"):
        contestants["jq"] = lambda: run_once(jq, env, scratch / "jq")
    times = measure_medians(contestants)
    for peer, goal in (("jq", 20), ("DuckDB", 3)):
        if peer in times:
            require_agreement(title, read_ids(scratch / "ours"), read_ids(scratch / peer))
            print_comparison(title, f"{peer} on the export", times["ours"], times[peer], goal)
