"""steps, exceptions, diagnose and diff free the samples that they will not read again."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import unittest

from tests.e2e.test_slow_steps import make_hot_key_line, make_warning
from tests.support.program import (
    DEMO_JOBS,
    DFPEEK,
    make_environment,
    make_temp_directory,
    read_records,
    run,
)
from tests.support.sample_files import (
    SampledElement,
    encode_response,
    encode_values,
    print_element,
    write_job,
)

START = 1772443200
STEPS = {"Read": [], "Parse": ["Read"], "Price": ["Parse"]}
PYTHON_TRACE = (
    'Traceback (most recent call last):\n  File "/app/price.py", line 7, in price\n'
    "ValueError: not a number: {}\n"
)
JAVA_TRACE = (
    "java.lang.NumberFormatException: {}\n\tat com.acme.Price.processElement(Price.java:7)\n"
)
# A small parent, since a child inherits its parent's peak. No file may be written.
MEASURE_SCRIPT = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def make_sample(value, index=0):
    return SampledElement(print_element(repr(value)), START + index)


def make_failure(value, index=0, message="x", trace=PYTHON_TRACE, step="Price"):
    sample = make_sample(value, index)
    sample.error, sample.transform = trace.format(message), step
    sample.instruction = f"process_bundle-{index}"
    return sample


def write_files(test, files):
    directory = make_temp_directory(test)
    write_job(directory, STEPS)
    for index, content in enumerate(files):
        (directory / f"{index:05}.pb").write_bytes(content)
    return directory


@unittest.skipIf(os.environ.get("SANITIZE"), "sanitizers quarantine freed memory")
@unittest.skipUnless(sys.platform == "linux", "the unit of ru_maxrss varies")
class FlatMemory(unittest.TestCase):
    def check_peak(self, directory, *commands):
        """Each job is larger than the limit, and writing a temporary file ends the process."""
        for name in commands:
            operands = [directory] * (2 if name == "diff" else 1)
            done = subprocess.run(
                [sys.executable, "-c", MEASURE_SCRIPT, DFPEEK, name, *operands],
                env=make_environment(),
                capture_output=True,
                text=True,
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertLess(int(done.stdout), 100_000, name)

    def test_many_healthy_samples(self):
        samples = [make_sample(index) for index in range(5000)] + [make_failure("x")]
        content = gzip.compress(encode_response({"Parse.out0": samples}))
        self.check_peak(write_files(self, [content] * 300), "steps", "exceptions", "diagnose")

    def test_large_elements(self):
        samples = [make_sample("a" * 100_000)] * 9 + [make_failure("b" * 100_000)]
        content = gzip.compress(encode_response({"Parse.out0": samples}))
        self.check_peak(write_files(self, [content] * 120), "steps", "diagnose", "diff")

    def test_a_retry_loop(self):
        failures = [make_failure("b" * 20_000, index) for index in range(50)]
        content = gzip.compress(encode_response({"Parse.out0": failures}))
        self.check_peak(write_files(self, [content] * 150), "steps", "diagnose", "diff")


class RetainedSamples(unittest.TestCase):
    """The jobs have more samples of each kind than are retained."""

    def test_counts_times_inputs_and_comparison(self):
        def make_file(first):
            samples = [
                make_failure({"kg": f"w{index}"}, index, f"w{index % 30}")
                if index % 10 == 5
                else make_sample({"kg": index}, index)
                for index in range(first, first + 1000)
            ]
            return encode_response({"Parse.out0": samples})

        files = [make_file(first) for first in range(0, 12_000, 1000)]
        directory = write_files(self, [*files, files[0]])
        (group,) = read_records("exceptions", directory)
        self.assertEqual((group["count"], group["distinct_inputs"]), (1300, 1200))
        self.assertEqual(
            (group["first_seen"], group["last_seen"]),
            ("2026-03-02T09:20:05.000Z", "2026-03-02T12:39:55.000Z"),
        )
        self.assertEqual(sum(group["timeline"]["counts"]), 1300)
        self.assertEqual(sum(variant["count"] for variant in group["messages"]), 1300)
        failures = read_records("samples", directory, "--where", "exception")
        self.assertEqual(group["inputs"], failures[:1000])
        # Every fourth of 11,700 is the first stride that selects fewer than 4,096.
        comparison = "Compared 200 of the inputs with 2,925 of 11,700 healthy samples"
        self.assertIn(comparison, group["comparison"])
        self.assertIn(comparison, " ".join(run("diagnose", directory).stdout.split()))
        self.assertEqual(group["differences"][0]["path"], "value.kg")
        steps = {row["step"]: row for row in read_records("steps", directory)}
        self.assertEqual((steps["Parse"]["samples"], steps["Price"]["exceptions"]), (13_000, 1300))

        baseline = write_files(self, [encode_values([{"kg": 1}] * 5000, "Parse.out0")])
        (group,) = read_records("exceptions", directory, "--baseline", baseline)
        self.assertIn("2,500 of 5,000 healthy samples", group["comparison"])

    def test_a_message_that_first_occurs_after_the_retained_inputs(self):
        failures = [make_failure(index, index, 1 + index // 1500) for index in range(1501)]
        directory = write_files(self, [encode_response({"Parse.out0": failures})])
        (group,) = read_records("exceptions", directory)
        self.assertEqual(
            [(variant["message"], variant["count"]) for variant in group["messages"]],
            [("not a number: 1", 1500), ("not a number: 2", 1)],
        )

    def test_a_fused_failure_whose_downstream_copy_is_lost(self):
        def make_file(pcollection, step, count):
            failures = [make_failure(i, i, "x", JAVA_TRACE, step) for i in range(count)]
            return encode_response({pcollection: failures})

        files = [make_file("Read.out0", "Parse", 1201), make_file("Parse.out0", "Price", 1200)]
        directory = write_files(self, files)
        self.assertEqual(
            [row["exceptions"] for row in read_records("steps", directory)], [0, 1, 1200]
        )
        downstream, upstream = read_records("exceptions", directory)
        self.assertEqual((downstream["count"], upstream["count"]), (1200, 1))
        self.assertEqual([entry["step"] for entry in downstream["path"]], ["Parse", "Price"])
        self.assertEqual([record["value"] for record in upstream["inputs"]], [1200])

    def test_a_hot_key_is_counted_in_all_samples(self):
        content = encode_values([("farm-7", 1), ("farm-1", 2), ("farm-2", 3)] * 1000, "Parse.out0")
        directory = write_files(self, [content] * 3)
        entry = make_warning(make_hot_key_line("farm-7", "Price"), 2)
        (directory / "logs.json").write_text(json.dumps({"entries": [entry]}))
        (symptom,) = json.loads(run("diagnose", directory, "--format=json").stdout)["symptoms"]
        self.assertIn("3,000 of 9,000 samples of Parse.out0", symptom["text"])

    def test_a_freed_sample_still_resolves_an_ambiguous_length_prefix(self):
        """In FastPrimitivesCoder, 04 03 A-0 is 'A-0', or b'A-0' after a length. 01 07 is only 7."""
        directory = make_temp_directory(self)
        for name in "job.json", "pipeline.pb":
            shutil.copy(DEMO_JOBS / "orders-good" / name, directory)
        failure = SampledElement(b"\x04\x03A-0", START, PYTHON_TRACE.format("x"), "Price")
        samples = [failure] * 20 + [SampledElement(b"\x01\x07", START)]
        (directory / "samples.pb").write_bytes(
            encode_response({"Parse/ParDo(ParseOrder).out0": samples})
        )
        # With a baseline, none of the job's own healthy samples is retained.
        (group,) = read_records("exceptions", directory, "--baseline", "demo:orders-good")
        self.assertEqual([record["value"] for record in group["inputs"]], ["A-0"])
