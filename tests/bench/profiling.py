"""`profile` against DuckDB's SUMMARIZE.

dfpeek reads the sample files. DuckDB reads dfpeek's CSV export of them, whose columns are the
flattened fields, and is timed without its start-up. Both use every core. DuckDB gets only the
columns that `profile` reports on, and does not group by step or look into lists and JSON strings,
as dfpeek does. Both must agree on the count, minimum and maximum of each numeric column."""

import json
import time
from pathlib import Path
from typing import Any

import duckdb

from tests.bench import data
from tests.bench.measure import (
    make_bench_environment,
    measure_medians,
    print_comparison,
    require_agreement,
    run_once,
)
from tests.support.program import DFPEEK

COUNT = 1_000_000
QUERY = """SUMMARIZE SELECT step, sampled_at, COLUMNS('^value($|[.[])'), event_time, windows,
    "pane.timing", "exception.type" FROM read_csv('{path}')"""
NUMERIC_TYPES = ("BIGINT", "DOUBLE")

ColumnRange = tuple[str, int, float, float]  # path, count, minimum and maximum


def summarize_with_duckdb(export: Path, ranges: list[ColumnRange]) -> float:
    """Replaces `ranges` with those of the numeric columns."""
    with duckdb.connect() as database:
        start = time.perf_counter()
        rows = database.execute(QUERY.format(path=export)).fetchall()
        seconds = time.perf_counter() - start
    ranges[:] = [
        (name, round(count * (1 - float(null_percent) / 100)), float(low), float(high))
        for name, kind, low, high, *_, count, null_percent in rows
        if kind in NUMERIC_TYPES
    ]
    return seconds


def compute_range(profiles: list[dict[str, Any]], path: str) -> ColumnRange:
    """Over all steps but Read, whose JSON strings the export does not flatten."""
    numbers = [
        field["numbers"]
        for profile in profiles
        for field in profile["fields"]
        if profile["step"] != "Read" and field["path"] == path
    ]
    return (
        path,
        sum(one["count"] for one in numbers),
        min(one["min"] for one in numbers),
        max(one["max"] for one in numbers),
    )


def compare_profiles(scratch: Path, form: str) -> None:
    env, title = make_bench_environment(scratch), f"Profile 1M {form} samples"
    job, export, output = data.make_job(form, COUNT), scratch / "export.csv", scratch / "ours"
    run_once([DFPEEK, "samples", job, "--format=csv"], env, export)
    ranges: list[ColumnRange] = []
    times = measure_medians(
        {
            "ours": lambda: run_once([DFPEEK, "profile", job, "--format=json"], env, output),
            "DuckDB": lambda: summarize_with_duckdb(export, ranges),
        }
    )
    export.unlink()
    profiles = json.loads(output.read_bytes())
    require_agreement(title, [compute_range(profiles, path) for path, *_ in ranges], ranges)
    print_comparison(title, "DuckDB's SUMMARIZE on CSV", times["ours"], times["DuckDB"], 2)


def benchmark_profile(scratch: Path) -> None:
    for form in ("printed", "coded"):
        compare_profiles(scratch, form)
