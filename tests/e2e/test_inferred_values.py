"""Elements whose printed text is ambiguous: what is read, and what is marked as inferred."""

import csv
import io
import shutil
import unittest

from tests.support.awkward_values import check_python_values
from tests.support.java_values import canonicalize_value
from tests.support.program import (
    FIXTURES,
    ROOT,
    make_temp_directory,
    parse_lines,
    read_records,
    run,
)
from tests.support.reproducers import export_reproducer
from tests.support.sample_files import SampledElement, encode_response, print_element

AWKWARD = ROOT / "tests" / "record" / "java" / "awkward"
NULL_POINTER = "java.lang.NullPointerException"


def print_java(text: str) -> str:
    return f"ValueInGlobalWindow{{value={text}, paneInfo=PaneInfo.NO_FIRING}}"


def print_table_row(columns: str) -> str:
    return print_java(f"GenericData{{classInfo=[f], {{{columns}}}}}")


def print_go(text: str) -> str:
    return f"{text} [@0:[[*]]:{{unknown true true 0 0}}]"


def write_samples(test, healthy, failing=(), error=NULL_POINTER):
    path = make_temp_directory(test) / "samples.pb"
    samples = [SampledElement(text) for text in healthy]
    for index, text in enumerate(failing):
        samples.append(
            SampledElement(text, error=error, transform="Use", instruction=f"bundle-{index}")
        )
    path.write_bytes(encode_response({"Read.out0": samples}))
    return path


class RecordedElements(unittest.TestCase):
    maxDiff = None

    def read_awkward_values(self, file_name):
        directory = make_temp_directory(self)
        for name in ("pipeline.pb", file_name):
            shutil.copy(AWKWARD / name, directory)
        by_step = {
            row["step"]: row for row in parse_lines((AWKWARD / "expected.jsonl").read_text())
        }
        found = read_records("samples", directory)
        self.assertGreater(len(found), 50)
        return [(record, by_step[record["step"].split("/")[0]]) for record in found]

    def test_java_text_is_correct_or_marked(self):
        for record, row in self.read_awkward_values("printed.pb"):
            with self.subTest(row["text"]):
                expected = {"$text": row["text"]} if row["reading"] == "TEXT" else row["value"]
                is_correct = canonicalize_value(record["value"]) == canonicalize_value(expected)
                self.assertEqual(is_correct, row["reading"] != "MISREAD", record["value"])
                self.assertEqual(
                    record["value_inferred"], row["reading"] in {"INFERRED", "MISREAD"}
                )

    def test_java_bytes_are_never_inferred(self):
        for record, row in self.read_awkward_values("coded.pb"):
            with self.subTest(row["text"]):
                if isinstance(record["value"], dict):  # toString omits these
                    record["value"].pop("jsonTimePartitioning", None)
                    record["value"].pop("jsonClustering", None)
                self.assertEqual(
                    canonicalize_value(record["value"]), canonicalize_value(row["value"])
                )
                self.assertFalse(record["value_inferred"])

    def test_python_values_are_correct_or_undecoded(self):
        check_python_values(self, ROOT / "tests" / "record" / "python" / "awkward")

    def test_corpus_without_coders(self):
        cases = parse_lines((FIXTURES / "values.jsonl").read_text())
        path = write_samples(self, [case["text"] for case in cases])
        # Where the text does not determine the object.
        readings = {
            "tablerow-log-line": {
                "level": "WARN",
                "message": "retry failed",
                "attempt": 3,
                "code": 503,
            },
            "tablerow-repeated-commas": {"cities": ["Paris", "France", "Austin", "TX"]},
            "tablerow-bq-read-strings": {
                "id": 1234567,
                "zip": 94107,
                "price": 9.5,
                "ts": "2026-03-02 09:20:02.5 UTC",
            },
            "kv-dataframe": ["k", {"$text": "    sku  qty\n0   A-1    2\n1  B, 2    1"}],
        }
        for case, record in zip(cases, read_records("samples", path), strict=True):
            with self.subTest(case["name"]):
                expected = readings.get(case["name"], case["object"])
                self.assertEqual(canonicalize_value(record["value"]), canonicalize_value(expected))
                self.assertEqual(record["value_inferred"], case["sdk"] == "java")


class ValueInferred(unittest.TestCase):
    def setUp(self):
        self.path = write_samples(self, [print_java("[a, b]"), print_java("a b")])

    def get_flags(self, *arguments):
        return [record["value_inferred"] for record in read_records("samples", *arguments)]

    def test_go(self):
        texts = ["KV<a,1>", "12", "map[a:b]", "New York", "{a 1}"]
        path = write_samples(self, map(print_go, texts))
        self.assertEqual(self.get_flags(path), [True, True, True, False, False])

    def test_python(self):
        texts = ["('k', Smith, John, 'x')", "{'a': Smith, John}", "('k', NaT, 1)"]
        path = write_samples(self, map(print_element, texts))
        self.assertEqual(self.get_flags(path), [True, False, False])

    def test_csv(self):
        rows = csv.DictReader(io.StringIO(run("samples", self.path, "--format", "csv").stdout))
        self.assertEqual([row["value_inferred"] for row in rows], ["true", "false"])

    def test_filter(self):
        self.assertEqual(self.get_flags(self.path, "--where", "value_inferred == true"), [True])

    def test_export_keeps_it(self):
        export = self.path.with_name("export.jsonl")
        export.write_text(run("samples", self.path, "--format", "jsonl").stdout)
        self.assertEqual(self.get_flags(export), [True, False])

    def test_reproducer_shows_the_stored_text(self):
        path = write_samples(self, [], [print_table_row("zip=94107, a=\\u000a\nb")])
        source = export_reproducer(path)
        self.assertIn("are inferred from unquoted text. As stored:\n", source)
        self.assertRegex(source, r"//   GenericData\{.*zip=94107, a=\\\\u000a\S+b\}\}\n")


class Differences(unittest.TestCase):
    def find_differences(self, healthy, failing, error=NULL_POINTER):
        """(path, kind) for TableRows; the same from the samples and from an export of them."""
        path = write_samples(self, map(print_table_row, healthy), [print_table_row(failing)], error)
        export = path.with_name("export.jsonl")
        export.write_text(run("samples", path, "--format", "jsonl").stdout)
        results = []
        for source in (path, export):
            [group] = read_records("exceptions", source)
            results.append([(found["path"], found["kind"]) for found in group["differences"]])
        self.assertEqual(*results)
        return results[0]

    def test_digits_are_no_other_type(self):
        healthy = [f"zip={10007 + 997 * i}, price={i + 1}.5" for i in range(40)]
        self.assertEqual(self.find_differences(healthy, "zip=02134, price=9.50"), [])

    def test_a_word_among_numbers_is_another_value(self):
        healthy = [f"qty={i}" for i in range(40)]
        self.assertEqual(self.find_differences(healthy, "qty=two"), [("value.qty", "value")])

    def test_brackets_in_a_string_are_no_other_type(self):
        healthy = ["title=open", "title=closed"] * 20
        self.assertEqual(self.find_differences(healthy, "title=[x]"), [("value.title", "value")])

    def test_text_that_was_not_split_is_no_other_type(self):
        self.assertEqual(self.find_differences([f"a=x{i}" for i in range(40)], "a=x, a=y"), [])

    def test_a_comma_in_a_string_makes_no_field(self):
        healthy = ["level=WARN, message=disk full", "level=WARN, message=slow start"] * 20
        found = self.find_differences(
            healthy, "level=WARN, message=retry failed, attempt=3, code=5"
        )
        self.assertEqual(found, [("value.message", "value")])

    def test_a_comma_in_a_string_makes_no_length(self):
        healthy = ["cities=[Paris, Austin]", "cities=[France, TX]"] * 20
        self.assertEqual(self.find_differences(healthy, "cities=[Paris, France, Austin, TX]"), [])

    def test_real_differences_show(self):
        healthy = [f"name=Ann Lee, qty={i % 5 + 1}, tags=[a, b]" for i in range(40)]
        for failing, expected in {
            "name=Ann Lee, qty=1, coupon=X, tags=[a, b]": ("value.coupon", "extra"),
            "name=Ann Lee, tags=[a, b]": ("value.qty", "missing"),
            "name=null, qty=1, tags=[a, b]": ("value.name", "null"),
            "name=Ann Lee, qty=-7, tags=[a, b]": ("value.qty", "value"),
            "name=Ann Lee, qty=1, tags=[]": ("value.tags", "value"),
            "name=Ann Lee, qty=1, tags=a": ("value.tags", "type"),
        }.items():
            with self.subTest(failing):
                self.assertEqual(self.find_differences(healthy, failing), [expected])

    def test_a_field_that_the_error_names_is_real(self):
        error = "java.lang.IllegalArgumentException: no such field: coupon"
        found = self.find_differences(["name=Ann Lee"] * 40, "name=Ann Lee, coupon=X", error)
        self.assertEqual(found, [("value.coupon", "extra")])
