"""Random values, encoded and printed by the real Go SDK, against the SDK's own reading of them."""

import json
import shutil
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

from apache_beam.portability.api import beam_fn_api_pb2

from tests.support.program import ROOT, parse_lines, read_records

COUNT = 10_000
HEADER = ("event_time", "event_time_limit", "windows", "pane")


def is_text(value):
    return isinstance(value, dict) and list(value) == ["$text"]


def is_exact(value):
    """So that 1, 1.0 and true differ, and so do the two zeros."""
    return json.dumps(value, sort_keys=True)


def is_consistent(actual, expected, text):
    """Whether the two are the same, but for parts that are left as they were printed."""
    if is_text(actual):
        return actual["$text"] in text
    if isinstance(expected, dict) and list(expected) == ["1"]:
        expected = {"value": expected["1"]}  # a protobuf field's name is only in the text
    if isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        return all(is_consistent(actual[key], expected[key], text) for key in expected)
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return all(is_consistent(*pair, text) for pair in zip(actual, expected, strict=True))
    # Go prints both as [], which is read as the empty list.
    return is_exact(actual) == is_exact(expected) or (actual, expected) == ([], [""])


class GoValues(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        recorder = subprocess.check_output([ROOT / "tests/record/go/build"], text=True).strip()
        subprocess.run([recorder, "values", cls.directory, str(COUNT)], check=True)
        cls.files = defaultdict(list)
        for row in parse_lines((cls.directory / "expected.jsonl").read_text(encoding="utf-8")):
            cls.files[row["file"]].append(row)

    def read_values(self, name):
        """Each record of a directory of sample files, with the SDK's row for it."""
        shutil.copy(self.directory / "pipeline.pb", self.directory / name)
        found = defaultdict(list)
        for record in read_records("samples", self.directory / name):
            found[Path(record["source"]).name].append(record)
        pairs = [
            pair
            for file, rows in self.files.items()
            for pair in zip(found[file], rows, strict=True)
        ]
        self.assertEqual(len(pairs), COUNT)
        for record, row in pairs:
            self.assertEqual([record[key] for key in HEADER], [row[key] for key in HEADER])
        return pairs

    def test_bytes_give_the_sdks_value(self):
        for record, row in self.read_values("coded"):
            self.assertEqual(is_exact(record["value"]), is_exact(row["value"]), row["text"])

    def test_text_gives_the_same_value_or_stays_text(self):
        (self.directory / "printed").mkdir()
        for file, rows in self.files.items():
            response = beam_fn_api_pb2.SampleDataResponse()
            for row in rows:
                elements = response.element_samples[row["pcollection_id"]].elements
                elements.add(element=row["text"].encode())
            (self.directory / "printed" / file).write_bytes(response.SerializeToString())
        whole = 0
        for record, row in self.read_values("printed"):
            self.assertTrue(
                is_consistent(record["value"], row["value"], row["text"]), (record, row)
            )
            whole += is_exact(record["value"]) == is_exact(row["value"])
        # The rest hold pointers, protobuf messages, or strings with separators in them.
        self.assertGreater(whole, 0.75 * COUNT)
