"""Whether time grows no faster than the data, and memory not at all.

Each run gives both the wall-clock time and the peak resident memory. A command is repeated up to
three times, until it has taken a second; the time is the median, and the memory the maximum.
"""

import base64
import bz2
import gzip
import json
import random
import shutil
import statistics
from collections.abc import Callable
from functools import cache
from pathlib import Path

from tests.bench import data
from tests.bench.measure import (
    Command,
    ResourceUsage,
    format_duration,
    make_bench_environment,
    measure_usage,
    print_comparison,
)
from tests.support.program import DFPEEK, FIXTURES, parse_lines
from tests.support.sample_files import SampledElement, encode_field, encode_response, encode_varint

SIZES = (10_000, 1_000_000, 10_000_000)
LARGE_SIZES = (10, 100, 1_000)
MAX_MEGABYTES = 100


def print_heading(title: str, sizes: tuple[int, ...]) -> None:
    columns = "".join(f"{size:>12,}" for size in sizes)
    print(f"\n{title:<22}{columns}   growth   memory at each size, MB")


def measure_command(command: Command, scratch: Path) -> ResourceUsage:
    runs: list[ResourceUsage] = []
    while len(runs) < 3 and sum(run.seconds for run in runs) < 1:
        runs.append(measure_usage(command, make_bench_environment(scratch)))
        shutil.rmtree(scratch / "pulled", ignore_errors=True)
    return ResourceUsage(
        statistics.median(run.seconds for run in runs), max(run.peak_megabytes for run in runs)
    )


def print_growth(title: str, commands: list[Command], scratch: Path) -> ResourceUsage:
    """Growth is the time of the largest size over ten times that of the one before. Returns the
    usage at the largest size."""
    usages = [measure_command(command, scratch) for command in commands]
    print(
        f"{title:<22}{''.join(f'{format_duration(usage.seconds):>12}' for usage in usages)}"
        f"{usages[-1].seconds / usages[-2].seconds / 10:9.2f}"
        f"   {', '.join(f'{usage.peak_megabytes:.0f}' for usage in usages)}",
        flush=True,
    )
    return usages[-1]


def time_commands(jobs: list[Path], scratch: Path) -> dict[str, ResourceUsage]:
    """Returns each command's usage on the largest job."""
    commands: dict[str, list[Command]] = {
        name: [[DFPEEK, *name.split(), job] for job in jobs]
        for name in (
            "samples",
            "steps",
            "exceptions",
            "diagnose",
            "profile",
            "samples --format csv",
        )
    }
    commands["diff"] = [[DFPEEK, "diff", job, job] for job in jobs]
    commands["pull"] = [[DFPEEK, "pull", job, "-o", scratch / "pulled"] for job in jobs]
    return {name: print_growth(name, sized, scratch) for name, sized in commands.items()}


def benchmark_commands(scratch: Path) -> None:
    print_heading("Samples", SIZES)
    usages = time_commands([data.make_job("printed", size) for size in SIZES], scratch)
    for name in "steps", "exceptions", "diagnose", "diff":
        megabytes = usages[name].peak_megabytes
        print(
            f"{f'{name}, {SIZES[-1]:,} samples':<36} {megabytes:5.0f} MB  "
            f"goal under {MAX_MEGABYTES} MB {'met' if megabytes < MAX_MEGABYTES else 'MISSED'}"
        )
    diff_seconds, profile_seconds = usages["diff"].seconds, usages["profile"].seconds
    title = f"diff, {SIZES[-1]:,} samples"
    print_comparison(title, "profile of both runs", diff_seconds, 2 * profile_seconds, 1)


def benchmark_large_elements(scratch: Path) -> None:
    print_heading("Elements of 1 MB", LARGE_SIZES)
    time_commands([data.make_large_element_job(size) for size in LARGE_SIZES], scratch)


def select_commands(rng: random.Random) -> list[tuple[str, str, int]]:
    """PCollection, printed element and time."""
    steps = rng.choices(list(data.KINDS["printed"]), k=data.SAMPLES_PER_FILE)
    samples = [(step, rng.choice(data.make_pool("printed", step))) for step in steps]
    return [(f"{step}.out0", str(sample.element), sample.seconds or 0) for step, sample in samples]


def encode_json_lines(rng: random.Random, encode: Callable[[str], str] = str) -> bytes:
    rows = (
        {"pc": name, "at": seconds, "text": encode(text)}
        for name, text, seconds in select_commands(rng)
    )
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def encode_delimited(rng: random.Random) -> bytes:
    rows = (
        encode_field(2, name) + encode_field(5, text) + encode_field(7, seconds)
        for name, text, seconds in select_commands(rng)
    )
    return b"".join(encode_varint(len(row)) + row for row in rows)


def encode_text_format(rng: random.Random) -> bytes:
    return "".join(
        f'sample {{\n  pc: "{name}"\n'
        f"  text: {json.dumps(text, ensure_ascii=False)}\n  at: {seconds}\n}}\n"
        for name, text, seconds in select_commands(rng)
    ).encode()


@cache
def load_recorded_texts(fixture: str) -> list[SampledElement]:
    return [
        SampledElement(row["text"])
        for row in parse_lines((FIXTURES / fixture / "expected.jsonl").read_text())
    ]


def load_recorded(fixture: str) -> Callable[[random.Random], bytes]:
    return lambda rng: encode_response(
        {"Read.out0": rng.choices(load_recorded_texts(fixture), k=data.SAMPLES_PER_FILE)}
    )


def encode_printed_response(rng: random.Random) -> bytes:
    return data.make_sample_file("printed", rng, data.SAMPLES_PER_FILE)


FORMS: dict[str, Callable[[random.Random], bytes]] = {
    "gzip": lambda rng: gzip.compress(encode_printed_response(rng), 6),
    "bzip2": lambda rng: bz2.compress(encode_printed_response(rng)),
    "delimited protobuf": encode_delimited,
    "JSON Lines": encode_json_lines,
    "base64 in JSON": lambda rng: encode_json_lines(
        rng, lambda text: base64.b64encode(text.encode()).decode()
    ),
    "protobuf text": encode_text_format,
    "plain text": lambda rng: "".join(f"{text}\n" for _, text, _ in select_commands(rng)).encode(),
    "printed by Java": load_recorded("parcels"),
    "printed by Go": load_recorded("meters"),
}


def benchmark_forms(scratch: Path) -> None:
    print_heading("samples, stored as", SIZES)
    print_growth(
        "coder bytes",
        [[DFPEEK, "samples", data.make_job("coded", size)] for size in SIZES],
        scratch,
    )
    for name, make_file in FORMS.items():
        jobs = [
            data.get_directory(
                f"{name}-{size}", size // data.SAMPLES_PER_FILE, make_file, distinct=20
            )
            for size in SIZES
        ]
        print_growth(name, [[DFPEEK, "samples", job] for job in jobs], scratch)
