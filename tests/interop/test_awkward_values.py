"""Seeded pandas, protobuf and free-form reprs, and coder trees with a runner's length prefixes."""

import subprocess
import sys
import unittest

from tests.support.awkward_values import check_python_values
from tests.support.program import ROOT, make_temp_directory


class AwkwardValues(unittest.TestCase):
    def test_python_values_are_correct_or_undecoded(self):
        directory = make_temp_directory(self)
        recorder = ROOT / "tests" / "record" / "python" / "awkward_values.py"
        subprocess.run([sys.executable, recorder, directory, "2026", "1000"], check=True)
        check_python_values(self, directory)
