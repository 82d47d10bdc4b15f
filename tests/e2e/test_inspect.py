"""dfpeek inspect, and --layout."""

import json
import re
import unittest

from tests.support.layouts import Layout
from tests.support.program import get_seeds, make_temp_directory, read_records, run
from tests.support.sample_files import print_element


class Inspect(unittest.TestCase):
    def write_file(self, content):
        path = make_temp_directory(self) / "file"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def test_the_layout_it_prints_reads_the_same_samples(self):
        for seed in get_seeds(120):
            layout = Layout(seed)
            path = self.write_file(next(iter(layout.files(layout.choose_samples()).values())))
            with self.subTest(seed=seed):
                (printed_layout,) = re.findall(r"^Layout: +(.*)", run("inspect", path).stdout, re.M)
                self.assertEqual(
                    read_records("samples", path, "--layout", printed_layout),
                    read_records("samples", path),
                )

    def test_no_value_key_or_id_is_shown(self):
        samples = [
            {
                "e": print_element("'secret1'"),
                "tags": {f"secret{n}@x.example": 77345, f"secret_{n}": "secret"},
            }
            for n in range(5)
        ]
        for content in (
            json.dumps({"by": {"Secret/Step.out0": samples}}),
            json.dumps({"secret": {"secrets": 77345}}),
            "secret,secrets\n" + "a,77345\n" * 9,
            "Secret: 77345\nhello\n",
        ):
            path = self.write_file(content)
            self.assertNotRegex(run("inspect", path).stdout, "(?i)secret|77345")
            self.assertRegex(run("inspect", path, "--values").stdout, "77345")

    def test_values_cannot_reach_the_terminal(self):
        path = self.write_file(json.dumps({"\x1b[2J": "\x1b]52;c;x\x07", "e": print_element("1")}))
        self.assertNotRegex(run("inspect", path, "--values").stdout, "[\x1b\x07]")

    def test_other_files_are_named(self):
        self.assertIn("Avro", run("inspect", self.write_file(b"Obj\1\4")).stdout)

    def test_a_layout_overrides_what_is_inferred(self):
        row = {
            "a": {"list": [{"text": print_element("1"), "bare": "two"}]},
            "id": "X.out0",
            "own": "mine",
        }
        path = self.write_file(json.dumps(row))
        for element in ("a.list.bare", "a.list[].bare", "$.a.list[*].bare", "a.*.bare"):
            (found,) = read_records(
                "samples", path, "--with-text", "--layout", f"element={element}, pcollection=own"
            )
            self.assertEqual((found["text"], found["pcollection"]), ("two", "mine"))

    def test_a_malformed_layout_is_a_usage_error(self):
        for layout, word in (
            ("elemnt=a", "elemnt"),
            ("element", "KEY=PATH"),
            ("framing=x", "varint"),
        ):
            self.assertIn(
                word, run("samples", self.write_file("x"), "--layout", layout, expect=2).stderr
            )
