"""Files that released versions wrote open completely, with the values that Beam recorded."""

import gzip
import json
import unittest
from collections import defaultdict

from tests.support.java_values import is_consistent
from tests.support.program import FIXTURES, parse_lines, read_records, run

RELEASED = FIXTURES / "released" / "0.1.0"
HEADER = ("step", "pcollection", "sampled_at", "event_time", "event_time_limit", "windows", "pane")
# Each source's recorded sample files, and whether it has the elements' text.
SOURCES = {
    "orders-failed.pull": ({"000.pb", "001.pb"}, True),
    "orders-failed.jsonl.gz": ({"000.pb", "001.pb"}, True),
    "buoys.json.gz": ({"006.pb"}, False),
    "parcels.json": ({"008.pb"}, True),
    "meters.jsonl": ({"006.pb"}, False),
}


class ReleasedFiles(unittest.TestCase):
    def test_samples_are_those_that_beam_recorded(self):
        for source, (files, has_text) in SOURCES.items():
            expected = (FIXTURES / source.split(".")[0] / "expected.jsonl").read_text()
            rows = [row for row in parse_lines(expected) if row["file"] in files]
            actual = defaultdict(list)
            for record in read_records("samples", RELEASED / source, "--with-text"):
                file = record["source"].rsplit("/", 1)[1].removesuffix(".gz")
                actual[file, record["pcollection"]].append(record)
            self.assertEqual(sum(map(len, actual.values())), len(rows), source)
            for row in rows:
                with self.subTest(source, text=row["text"]):
                    record = actual[row["file"], row["pcollection"]][row["index"]]
                    self.assertEqual([record[key] for key in HEADER], [row[key] for key in HEADER])
                    self.assertTrue(is_consistent(record["value"], row["value"]), record["value"])
                    self.assertEqual(record["text"], row["text"] if has_text else None)
                    self.assert_exception(record["exception"], row["exception"])

    def assert_exception(self, actual, expected):
        self.assertEqual(actual is None, expected is None)
        if expected:
            fields, keys = actual | actual["frame"], ("type", "message", "file", "line")
            self.assertEqual([fields[key] for key in keys], [expected[key] for key in keys])

    def test_exports_keep_every_field(self):
        for path in RELEASED.glob("*.json*"):
            text = (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode()
            written = parse_lines(text) if ".jsonl" in path.name else json.loads(text)
            for old, new in zip(written, read_records("samples", path, "--with-text"), strict=True):
                self.assertEqual({key: new[key] for key in old}, old)

    def test_a_pull_directory_keeps_its_job_and_logs(self):
        directory = RELEASED / "orders-failed.pull"
        errors = json.loads((FIXTURES / "orders-failed" / "run.json").read_text())["errors"]
        output = run("diagnose", directory, "--format", "json").stdout
        self.assertIn("2026-03-02_01_15_09-1234567890123456789", output)
        steps = {group["step"] for group in read_records("exceptions", directory)}
        self.assertLessEqual({error["step"] for error in errors}, steps)
