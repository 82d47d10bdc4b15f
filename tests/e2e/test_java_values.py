"""A recorded Java job, and a few values of every coder. `make interop` checks 10,000 fresh ones."""

import shutil
import unittest

from tests.support import java_values
from tests.support.program import (
    DEMO_JOBS,
    FIXTURES,
    ROOT,
    make_temp_directory,
    parse_lines,
    read_records,
)

RECORDED = ROOT / "tests" / "record" / "java" / "values"


class RecordedJavaValues(unittest.TestCase):
    def test_coder_bytes(self):
        java_values.check_coded(self, RECORDED)

    def test_coder_bytes_after_a_runners_length_prefix(self):
        java_values.check_prefixed(self, RECORDED)

    def test_printed_text(self):
        java_values.check_printed(self, RECORDED)


def load_elements(rows):
    keys = ("value", *java_values.HEADER)
    return sorted(java_values.canonicalize_value([row[key] for key in keys]) for row in rows)


class RecordedJavaJob(unittest.TestCase):
    FIXTURE = FIXTURES / "parcels"

    def check_values(self, directory):
        expected = parse_lines((self.FIXTURE / "expected.jsonl").read_text(encoding="utf-8"))
        self.assertEqual(load_elements(read_records("samples", directory)), load_elements(expected))

    def test_printed_text_with_the_pipeline(self):
        self.check_values(DEMO_JOBS / "parcels")

    def test_printed_text_alone(self):
        self.check_values(DEMO_JOBS / "parcels" / "samples")

    def test_coder_bytes(self):
        directory = make_temp_directory(self)
        shutil.copytree(self.FIXTURE / "coded", directory / "samples")
        shutil.copy(DEMO_JOBS / "parcels" / "pipeline.pb", directory)
        self.check_values(directory)
