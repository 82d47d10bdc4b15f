"""Seeded random values, encoded and printed by the real Java SDK, read as the SDK sees them."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support import java_values
from tests.support.program import ROOT

SEED = 2026
COUNT = 10_000


class JavaValues(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        script = ROOT / "tests" / "record" / "java" / "classpath"
        classpath = subprocess.check_output([script], text=True).strip()
        generator = ["java", "-cp", classpath, "dfpeek.RandomValues"]
        subprocess.run([*generator, cls.directory, str(SEED), str(COUNT)], check=True)

    def test_enough_values_were_made(self):
        self.assertGreaterEqual(
            (self.directory / "expected.jsonl").read_bytes().count(b"\n"), COUNT
        )

    def test_coder_bytes(self):
        java_values.check_coded(self, self.directory)

    def test_coder_bytes_after_a_runners_length_prefix(self):
        java_values.check_prefixed(self, self.directory)

    def test_printed_text_gives_the_same_json(self):
        java_values.check_printed(self, self.directory)
