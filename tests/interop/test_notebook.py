"""A cache that the real InteractiveRunner wrote gives the rows of ib.collect."""

import json
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

from tests.support.program import ROOT, parse_lines, run

KEYS = ("value", "event_time", "event_time_limit", "windows", "pane")


class NotebookCaches(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory(prefix="dfpeek-test-")
        cls.addClassCleanup(directory.cleanup)
        cls.directory = Path(directory.name)
        session = [sys.executable, "-m", "tests.interop.notebook_session", directory.name]
        done = subprocess.run(session, cwd=ROOT, capture_output=True, text=True, timeout=600)
        if done.returncode:
            raise AssertionError(done.stderr)
        cls.rows = json.loads((cls.directory / "rows.json").read_text())

    def assert_rows(self, kind):
        done = run("samples", self.directory / kind, "--format", "jsonl")
        found = defaultdict(list)
        for record in parse_lines(done.stdout):
            self.assertEqual(record["sdk"], "python")
            found[record["pcollection"].split("-")[0]].append({key: record[key] for key in KEYS})
        self.assertEqual(found.keys(), self.rows[kind].keys())
        for variable, rows in self.rows[kind].items():
            self.assertTrue(rows)
            self.assertEqual(found[variable], [{key: row[key] for key in KEYS} for row in rows])
        return done.stderr

    def test_batch(self):
        self.assertIn("inferred", self.assert_rows("batch"))

    def test_streaming(self):
        self.assert_rows("streaming")
