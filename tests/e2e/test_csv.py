"""CSV, as Python's csv module reads it."""

import csv
import gzip
import io
import json
import unittest
from decimal import Decimal

from tests.support.program import make_temp_directory, read_records, run
from tests.support.recorded import NAMES, load_rows_with_ids
from tests.support.sample_files import encode_values


def parse_table(text):
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def get_cells(value, path="value"):
    """The cells that hold no bytes, list or time of an SDK's own type."""
    if isinstance(value, dict) and "$text" not in value and "$bytes" not in value:
        for key, inner in value.items():
            yield from get_cells(inner, f"{path}.{key}")
    elif isinstance(value, list) and path == "value":
        for index, inner in enumerate(value):
            yield from get_cells(inner, f"value[{index}]")
    elif isinstance(value, dict) and "$text" in value:
        yield path, value["$text"]
    elif not isinstance(value, dict | list):
        yield path, "" if value is None else value if isinstance(value, str) else json.dumps(value)


class Csv(unittest.TestCase):
    def export_csv(self, values):
        directory = make_temp_directory(self)
        (directory / "samples.pb").write_bytes(encode_values(values))
        self.source = directory / "samples.pb"
        run("export", self.source, "-o", directory / "out.csv.gz")
        return parse_table(gzip.decompress((directory / "out.csv.gz").read_bytes()).decode())

    def test_recorded_samples(self):
        for name in NAMES:
            lines = parse_table(
                run("samples", f"demo:{name}", "--format", "csv", "--with-text").stdout
            )
            by_id = {line["id"]: line for line in lines}
            self.assertEqual(len(lines), len(load_rows_with_ids(name)))
            for row in load_rows_with_ids(name):
                line = by_id[row["id"]]
                expected = dict(get_cells(row["value"])) | dict(get_cells(row["pane"], "pane"))
                expected |= {
                    key: row[key] or "" for key in ("step", "event_time", "sampled_at", "text")
                }
                expected["exception.message"] = (row["exception"] or {}).get("message", "")
                self.assertEqual({key: line[key] for key in expected}, expected)
                self.assertEqual(json.loads(line["windows"]), row["windows"])
                self.assertNotIn(None, [*line, *line.values()])

    def test_a_field_that_is_null_or_an_object_has_only_the_columns_of_its_parts(self):
        first = {"a": None, "b": None, "c": None, "c2": 1, "d": 5}
        second = {"a": {"x": None}, "b": (1, 2), "c": None, "c2": 2, "d": {"x": 6}}
        lines = self.export_csv([first, second, second | {"a": {"x": {"y": 3}}}])
        names = [name.removeprefix("value.") for name in lines[0] if name.startswith("value.")]
        self.assertEqual(names, ["a.x.y", "b[0]", "b[1]", "c", "c2", "d", "d.x"])
        self.assertEqual([line["value.a.x.y"] for line in lines], ["", "", "3"])
        self.assertEqual([line["value.d"] for line in lines], ["5", "", ""])
        self.assertNotIn(None, [key for line in lines for key in line])

    def test_a_group_without_a_frame_adds_no_column(self):
        lines = parse_table(run("exceptions", "demo:meters", "--format", "csv").stdout)
        self.assertEqual({bool(line["frame.file"]) for line in lines}, {True, False})
        self.assertNotIn("frame", lines[0])

    def test_no_cell_is_a_formula(self):
        formulas = [
            "=1+1",
            "+1",
            "-1+1",
            "@SUM(A1)",
            "\t=1",
            "\r=1",
            " =1",
            "＝1",
            "-",
            '=A("x,y")',
        ]
        self.assertEqual(
            [line["value"] for line in self.export_csv(formulas)], [f"'{f}" for f in formulas]
        )
        (line,) = self.export_csv([{"=key": b"=1", "list": ["=1"]}])
        self.assertEqual((line['value["=key"]'], line["value.list"]), ("'=1", '["=1"]'))

    def test_negative_numbers_stay_numbers(self):
        numbers = [-5, -(2**63), -(10**30), -1.5e-7, Decimal("-1.10"), "-12", float("-inf")]
        cells = [line["value"] for line in self.export_csv(numbers)]
        self.assertEqual(cells[:6], [str(number) for number in numbers[:6]])
        self.assertEqual(float(cells[6]), float("-inf"))

    def test_a_file_keeps_text_exactly_and_standard_output_is_safe(self):
        texts = ['a,"b"', "two\r\nlines", "a;b", " padded ", "Åland 港", "bell\x07\x1b[2J"]
        self.assertEqual([line["value"] for line in self.export_csv(texts)], texts)
        shown = parse_table(run("samples", self.source, "--format", "csv").stdout)
        self.assertEqual([line["value"] for line in shown], [*texts[:-1], "bell\\x07\\x1b[2J"])

    def test_null_and_the_empty_string_differ(self):
        self.export_csv([{"a": None, "b": "", "c": 1}])
        self.assertIn(',,"",1,', run("samples", self.source, "--format", "csv").stdout)

    def test_a_field_of_the_last_of_many_samples_has_a_column(self):
        lines = self.export_csv([{"n": n, "pad": "x" * 300} for n in range(30_000)] + [{"late": 1}])
        self.assertEqual([line["value.n"] for line in lines], [*map(str, range(30_000)), ""])
        self.assertEqual(lines[-1]["value.late"], "1")

    def test_fields_past_the_last_column_are_kept_as_json(self):
        lines = self.export_csv([{f"k{n}": f'say "{n}"' for n in range(2002)}])
        self.assertEqual(lines[0]["value.k1999"], 'say "1999"')
        more = {"value.k2000": 'say "2000"', "value.k2001": 'say "2001"'}
        self.assertEqual(json.loads(lines[0]["more"]), more)

    def test_no_samples_give_a_header(self):
        text = run("samples", "demo:buoys", "--format", "csv", "--grep", "no such text").stdout
        self.assertRegex(text, r"\Aid,job,[^\n]*\n\Z")

    def test_records_of_other_commands(self):
        lines = parse_table(run("steps", "demo:buoys", "--format", "csv").stdout)
        self.assertEqual(
            [(line["step"], json.loads(line["inputs"])) for line in lines],
            [(step["step"], step["inputs"]) for step in read_records("steps", "demo:buoys")],
        )
