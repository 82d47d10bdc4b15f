"""pandas and DuckDB load the exports with the very calls that docs/export.md gives."""

import contextlib
import json
import re
import unittest

import duckdb
import pandas as pd

from tests.support.program import ROOT, make_temp_directory, run
from tests.support.recorded import NAMES, load_rows_with_ids
from tests.support.sample_files import encode_values

DOCUMENT = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
CALLS = re.findall(r"^df = ((?:pd|duckdb)\..*samples\.(jsonl|csv).*)$", DOCUMENT, re.MULTILINE)
INTEGERS = [2**63 - 1, -(2**63), 2**53 + 1, None, -5]


class Exports(unittest.TestCase):
    def load_tables(self, source):
        """Each call, with the rows that it gives as dicts."""
        directory = make_temp_directory(self)
        self.assertEqual(len(CALLS), 4)
        for call, extension in CALLS:
            run("export", source, "-o", directory / f"samples.{extension}", "--force")
            with contextlib.chdir(directory):
                table = eval(call, {"pd": pd, "duckdb": duckdb, "json": json})
                if isinstance(table, pd.DataFrame):
                    rows = table.astype(object).where(table.notna(), None).to_dict("records")
                else:
                    rows = [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]
            yield call, rows

    def read_tables(self, values):
        path = make_temp_directory(self) / "samples.pb"
        path.write_bytes(encode_values(values))
        return self.load_tables(path)

    def test_recorded_jobs(self):
        for name in NAMES:
            expected = {row["id"]: row["pcollection"] for row in load_rows_with_ids(name)}
            for call, rows in self.load_tables(f"demo:{name}"):
                with self.subTest(name, call=call):
                    self.assertEqual({row["id"]: row["pcollection"] for row in rows}, expected)

    def test_64_bit_integers_in_fields(self):
        text = 'a, "b"\nÅ 港'
        for call, rows in self.read_tables([{"n": number, "text": text} for number in INTEGERS]):
            with self.subTest(call):
                values = [
                    row.get("value") or {"n": row["value.n"], "text": row["value.text"]}
                    for row in rows
                ]
                self.assertEqual([repr(value["n"]) for value in values], [*map(repr, INTEGERS)])
                self.assertEqual({value["text"] for value in values}, {text})

    def test_64_bit_integers_as_elements(self):
        for call, rows in self.read_tables(INTEGERS):
            with self.subTest(call):
                self.assertEqual([repr(row["value"]) for row in rows], [*map(repr, INTEGERS)])

    def test_a_type_that_changes_late(self):
        for call, rows in self.read_tables([{"qty": 1}] * 30_000 + [{"qty": "two"}]):
            with self.subTest(call):
                self.assertIn("two", str(rows[-1].get("value") or rows[-1]["value.qty"]))
