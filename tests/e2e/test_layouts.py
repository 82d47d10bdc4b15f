"""The recordings come back whole from any layout. LAYOUT_SEEDS=A:B tries other seeds."""

import os
import shutil
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.layouts import Layout
from tests.support.program import DEMO_JOBS, get_seeds, read_records

SEED_RANGE = os.environ.get("LAYOUT_SEEDS")
SEEDS = range(*map(int, SEED_RANGE.split(":"))) if SEED_RANGE else get_seeds(1000)


def get_expected_fields(layout, sample):
    is_placed = layout.has_graph and layout.spelling != "opaque"
    failure = sample.error and (sample.error.strip(), sample.failed_step, sample.instruction)
    return (
        None if layout.element == "coded" else layout.get_text(sample),
        sample.pcollection if is_placed else layout.get_id(sample),
        sample.sampled_at if layout.time != "none" else None,
        failure,
    )


def get_actual_fields(layout, record):
    failure = record["exception"]
    return (
        None if layout.element == "coded" else record["text"],
        record["pcollection"],
        record["sampled_at"] if layout.time != "none" else None,
        failure and (failure["trace"].strip(), failure["step"], failure["instruction_id"]),
    )


def write_job(layout, samples, directory):
    for name, data in layout.files(samples).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
    for part in ("job.json", "pipeline.pb") * layout.has_graph:
        shutil.copy(DEMO_JOBS / layout.fixture / part, directory)


def find_mismatch(seed):
    layout = Layout(seed)
    samples = layout.choose_samples()
    with tempfile.TemporaryDirectory(prefix="dfpeek-test-") as directory:
        write_job(layout, samples, Path(directory))
        try:
            found = Counter(
                get_actual_fields(layout, r)
                for r in read_records("samples", directory, "--with-text")
            )
        except AssertionError as error:
            return f"seed {seed}: {layout}\n{error}"
    expected = Counter(get_expected_fields(layout, sample) for sample in samples)
    if found == expected:
        return None
    lost, invented = (sorted(c, key=str) for c in (expected - found, found - expected))
    return f"seed {seed}: {layout}\n lost {lost[:1]}\n got {invented[:1]}"


class RandomLayouts(unittest.TestCase):
    def test_every_sample_pcollection_time_and_exception_comes_back(self):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            faults = [fault for fault in pool.map(find_mismatch, SEEDS) if fault]
        self.assertFalse(faults, f"{len(faults)} layouts fail:\n" + "\n".join(faults[:5]))
