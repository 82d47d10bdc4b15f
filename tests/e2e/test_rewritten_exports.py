"""Exports that other tools have rewritten read the same, or the unreadable field is named."""

import copy
import json
import unittest
from datetime import datetime, timedelta, timezone

from tests.support.program import make_temp_directory, parse_lines, read_records, run

# The example of docs/record.md.
RECORD = {
    "id": "0031175004123865",
    "job": "2026-03-02_01_15_09-1234567890123456789",
    "sdk": "python",
    "step": "Parse",
    "pcollection": "Parse.out0",
    "sampled_at": "2026-03-02T09:20:31.250Z",
    "value": {
        "$type": "Order",
        "#line": 1,
        "price": {"$type": "Decimal", "$text": "1.10"},
        "by_day": {"$type": "Counter", "$map": [[1, {"$float": "nan"}]]},
        "raw": {"$bytes": "/w=="},
        "name": "Zoë <🙂>",
    },
    "event_time": "1970-01-01T00:00:05.000Z",
    "event_time_limit": None,
    "windows": [
        {"type": "interval", "start": "2026-03-02T09:20:00.000Z", "end": "2026-03-02T09:21:00.000Z"}
    ],
    "pane": {"first": True, "last": False, "timing": "EARLY", "index": 2, "on_time_index": -1},
    "exception": {
        "step": "Price",
        "type": "ValueError",
        "message": "32",
        "frame": {"file": "/app/shop/main.py", "line": 32, "function": "price"},
        "group": "5be0c2d17a9e3f40",
        "instruction_id": "process_bundle-7-3",
        "trace": "Traceback …",
    },
    "source": "gs://bucket/tmp/0",
    "step_inferred": True,
    "text": "(1,)",
}
BARE = dict.fromkeys(RECORD) | {"id": "9f3c1a7e04d2b86c", "source": "a", "step_inferred": False}
LONG = RECORD | {"value": "x" * 200_000}
RECORDS = [RECORD, BARE]


def format_lines(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows)


def replace_field(path, value):
    record = parent = copy.deepcopy(RECORD)
    *parents, key = path.split(".")
    for name in parents:
        parent = parent["windows"][0] if name == "windows[]" else parent[name]
    parent[key] = value
    return record


def drop_nulls(row):
    return {key: value for key, value in row.items() if value is not None}


class RewrittenExports(unittest.TestCase):
    def read_export(self, content, expect=0):
        path = make_temp_directory(self) / "export.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        done = run("samples", path, "--with-text", "--format", "jsonl", expect=expect)
        return [{key: row[key] for key in RECORD} for row in parse_lines(done.stdout)], done.stderr

    def assert_records(self, content, expected):
        self.assertEqual(self.read_export(content)[0], expected)

    def test_key_order_and_white_space(self):
        for rows in (RECORDS, [BARE], [LONG, BARE]):
            reverse = json.loads(json.dumps(rows), object_pairs_hook=lambda p: dict(p[::-1]))
            for content in (
                format_lines(rows, sort_keys=True, indent=2),
                format_lines(reverse, ensure_ascii=False),
                format_lines(map(drop_nulls, rows)),
                json.dumps(rows, sort_keys=True, indent=0),
                json.dumps([rows[:1], rows[1:]]),
                "".join(f"\x1e{json.dumps(row)}\n" for row in rows),
                json.dumps({"value": rows, "Count": 2}, indent=4).encode("utf-16"),
            ):
                with self.subTest(content[:60]):
                    self.assert_records(content, rows)

    def test_a_sorted_export_of_each_sdk(self):
        for name in ("orders-failed", "parcels", "meters"):
            rows = read_records("samples", f"demo:{name}")
            content = format_lines(rows, sort_keys=True, indent=2).encode()
            self.assertEqual(read_records("samples", "-", stdin=content), rows)

    def test_null_keys_that_a_table_adds(self):
        row = replace_field(
            "value.raw", {"$type": None, "$text": None, "$bytes": "/w==", "a": None}
        )
        row["value"]["$map"] = row["windows"][0]["value"] = None
        self.assert_records(format_lines([row]), [RECORD])
        nans = {key: float("nan") for key in BARE if BARE[key] is None and key != "value"}
        self.assert_records(format_lines([BARE | nans]), [BARE])

    def test_spellings_of_scalars(self):
        spellings = {
            "exception.frame.line": [32.0, "32", "32.0", "3.2e1"],
            "exception.message": [32],
            "id": [31175004123865],
            "pane.index": [2.0, "2"],
            "pane.on_time_index": [-1.0, "-1"],
            "pane.first": ["true", "True", 1, 1.0],
            "pane.last": ["FALSE", 0],
            "pane.timing": ["early"],
            "step_inferred": ["True", 1],
            "windows": [RECORD["windows"][0]],
        }
        rows = [replace_field(path, one) for path, values in spellings.items() for one in values]
        content = format_lines(rows) + format_lines([RECORD]).replace(": 32,", ": 3.2e1,")
        self.assert_records(content, [RECORD] * (len(rows) + 1))

    def test_spellings_of_times(self):
        rows = []
        for spell in (
            lambda time: time.isoformat(" ").replace("+00:00", "+00"),
            lambda time: time.astimezone(timezone(timedelta(hours=-8))).isoformat(),
            lambda time: time.replace(tzinfo=None).isoformat(),
            lambda time: f"{time:%Y-%m-%d %H:%M:%S.%f} UTC",
            lambda time: f"/Date({round(time.timestamp() * 1000)})/",
            lambda time: time.timestamp(),
            lambda time: round(time.timestamp() * 1000),
            lambda time: str(round(time.timestamp() * 1000)),
            lambda time: round(time.timestamp() * 1000) * 10**6,
        ):
            rows.append(row := copy.deepcopy(RECORD))
            for parent in (row, row["windows"][0]):
                for key in parent.keys() & {"sampled_at", "event_time", "start", "end"}:
                    parent[key] = spell(datetime.fromisoformat(parent[key]))
        self.assert_records(format_lines(rows), [RECORD] * len(rows))

    def test_an_unreadable_field_is_named_and_the_sample_is_kept(self):
        invalid = {
            **dict.fromkeys(("job", "step", "pcollection", "source", "text"), ["a"]),
            **dict.fromkeys(("id", "sdk", "event_time_limit", "step_inferred"), "other"),
            **dict.fromkeys(("windows", "pane", "exception", "exception.frame"), "@{a=1}"),
            **{f"exception.{key}": [1] for key in RECORD["exception"] if key != "frame"},
            **{f"exception.frame.{key}": 32.5 for key in RECORD["exception"]["frame"]},
            **{f"pane.{key}": "other" for key in RECORD["pane"]},
            **{f"windows[].{key}": "other" for key in RECORD["windows"][0]},
            "sampled_at": "03/02/2026 09:20:31",
            "event_time": 5,
        }
        for path, value in invalid.items():
            with self.subTest(path):
                (first, second), errors = self.read_export(
                    format_lines([BARE, replace_field(path, value)]), expect=3
                )
                self.assertIn(f"record 2: field {path} is not ", errors)
                self.assertEqual((first, second["value"]), (BARE, RECORD["value"]))
                self.assertIsNotNone(second["exception"])

    def test_an_unreadable_value_is_named(self):
        without_value = {key: value for key, value in BARE.items() if key != "value"}
        for row in (without_value, BARE | {"value.a": 1}, BARE | {"value": {"$bytes": 1}}):
            rows, errors = self.read_export(format_lines([row, RECORD]), expect=3)
            self.assertIn("record 1: field value ", errors)
            self.assertEqual(rows, [RECORD])

    def test_a_flattened_exception_is_still_a_failure(self):
        (row,), errors = self.read_export(format_lines([BARE | {"exception.type": "E"}]), expect=3)
        self.assertIn("field exception is not an object", errors)
        self.assertIsNotNone(row["exception"])

    def test_a_truncated_line_of_a_sorted_export_loses_no_other(self):
        line = format_lines([RECORD], sort_keys=True)
        rows, errors = self.read_export(line + line[:300] + "\n" + line, expect=3)
        self.assertEqual(rows, [RECORD, RECORD])
        self.assertIn("is corrupt", errors)

    def test_a_first_line_that_is_no_record_loses_no_other(self):
        for first in ("// exported today\n", format_lines([RECORD])[300:]):
            rows, errors = self.read_export(first + format_lines(RECORDS), expect=3)
            self.assertEqual(rows, RECORDS)
            self.assertIn("is corrupt", errors)
