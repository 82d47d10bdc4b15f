"""Reproducers as text, and Python's run without Beam. tests/interop runs them on the real SDKs."""

import ast
import json
import re
import sys
import unittest
import warnings
from datetime import datetime
from decimal import Decimal
from types import SimpleNamespace
from unittest import mock

from tests.support.program import DEMO_JOBS, make_temp_directory, read_records, run
from tests.support.reproducers import (
    export_reproducer,
    list_hostile_texts,
    list_recorded_bugs,
    make_failure,
    to_stored_value,
    write_coded_job,
    write_failed_job,
)
from tests.support.sample_files import SampledElement, print_element, write_job

NO_FIRING = "paneInfo=PaneInfo.NO_FIRING"


def get_replayed_inputs(source):
    """For each test of a Python reproducer, its step and the arguments of its elements."""
    beam = mock.MagicMock()
    modules = re.findall(r"(?m)^(?:from|import) (apache_beam[\w.]*)", source)
    names = {"__name__": "reproducer"}
    with mock.patch.dict(sys.modules, dict.fromkeys(modules, beam)), warnings.catch_warnings():
        warnings.simplefilter("error")
        exec(compile(to_stored_value(source), "reproducer", "exec"), names)
    tests = []
    names |= {
        "replay": lambda _, step, *elements: tests.append((step, list(elements))),
        "transform_for": lambda step: step,
        "element": lambda value, **header: SimpleNamespace(value=value, header=header),
        "window": lambda start, end: {"type": "interval", "start": start, "end": end},
        "instance": lambda name, /, *args, **fields: {"$type": name, **fields},
    }
    for name, method in vars(names["ReproTest"]).items():
        if name.startswith("test"):
            method(None)
    return tests


def get_values(source):
    return [element.value for _, elements in get_replayed_inputs(source) for element in elements]


def format_typed_text(value):
    text = value.isoformat() if isinstance(value, datetime) else str(value)
    return {"$type": type(value).__name__, "$text": text}


def print_java(value):
    return f"ValueInGlobalWindow{{value={value}, {NO_FIRING}}}"


def list_java_tests(source):
    """For each test of a Java reproducer, its step and its number of inputs."""
    bodies = re.findall(r'(?s)transformFor\("(.*?)"\),(.*?)\n  }\n', source)
    return sorted((step, body.count("// Sample ")) for step, body in bodies)


class Recordings(unittest.TestCase):
    def test_python_inputs_are_the_recorded_ones(self):
        def get_summary(value, time, windows):
            return json.dumps([value, time, windows], default=format_typed_text, sort_keys=True)

        for fixture in ("orders-failed", "buoys"):
            expected = sorted(
                (step, sorted(get_summary(r["value"], r["event_time"], r["windows"]) for r in rows))
                for (step, _, _), rows in list_recorded_bugs(fixture).items()
            )
            for source in (f"demo:{fixture}", write_coded_job(self, fixture)):
                found = []
                for step, elements in get_replayed_inputs(export_reproducer(source)):
                    headers = [{"windows": [{"type": "global"}]} | e.header for e in elements]
                    inputs = [
                        get_summary(element.value, header.get("time"), header["windows"])
                        for element, header in zip(elements, headers, strict=True)
                    ]
                    found.append((step, sorted(inputs)))
                self.assertEqual(sorted(found), expected, source)

    def test_each_test_names_its_bug(self):
        for fixture in ("orders-failed", "buoys", "parcels"):
            source = export_reproducer(f"demo:{fixture}")
            for (step, kind, line), rows in list_recorded_bugs(fixture).items():
                location = f"{rows[0]['exception']['file']}:{line} "
                said = rf"{re.escape(f'{step} raised {kind}')}\n.*\n.* at {re.escape(location)}"
                self.assertRegex(source, said)
            self.assertEqual(source.count("FILL IN"), 1)
            self.assertNotRegex(source, "NOTE(?!: types and item boundaries are inferred)")

    def test_java_takes_the_input_of_the_step_that_failed(self):
        expected = sorted(
            (bug[0], len(rows)) for bug, rows in list_recorded_bugs("parcels").items()
        )
        exported = make_temp_directory(self) / "parcels.jsonl"
        run("export", "demo:parcels", "-o", exported)
        for source in ("demo:parcels", write_coded_job(self, "parcels"), exported):
            self.assertEqual(list_java_tests(export_reproducer(source)), expected, source)
        self.assertIn("NOTE: made from a JSON export", export_reproducer(exported))

    def test_a_chosen_sample_of_an_upstream_step_says_which_failed(self):
        first = read_records(
            "samples", "demo:parcels", "--where", "exception", "--step", "ListArchives"
        )
        source = export_reproducer("demo:parcels", "--id", first[0]["id"])
        self.assertIn("// ReadArchive/ParMultiDo(ReadArchive) only passed it on.", source)
        self.assertIn("// ParseScan/ParMultiDo(ParseScan) raised", source)

    def test_a_healthy_sample_can_be_chosen(self):
        sample = read_records("samples", "demo:orders-good", "--step", "Price", "--limit", "1")[0]
        [(step, [element])] = get_replayed_inputs(
            export_reproducer("demo:orders-good", "--id", sample["id"])
        )
        self.assertEqual(step, "Revenue/ByCountry")
        self.assertEqual(element.value["order_id"], sample["value"]["order_id"])

    def test_redacted_fields_are_in_no_output(self):
        for source, field, secret in [
            ("demo:orders-failed", "qty,order_id", "'two'|\"two\"|A-853619|A-709501"),
            ("demo:parcels", "service,account", "SAME_DAY|AC-10"),
        ]:
            self.assertRegex(export_reproducer(source), secret)
            redacted = export_reproducer(source, "--redact", field)
            self.assertNotRegex(redacted, secret)
            self.assertIn("NOTE: some fields are redacted", redacted)

    def test_the_limit_is_for_each_test(self):
        source = export_reproducer("demo:orders-failed", "--limit", "1")
        counts = [len(elements) for _, elements in get_replayed_inputs(source)]
        self.assertEqual(counts, [1] * len(list_recorded_bugs("orders-failed")))
        self.assertIn("The limit left out", source)


class Values(unittest.TestCase):
    def test_retries_fold(self):
        job = write_failed_job(
            self, [make_failure(print_element(text)) for text in ("1", "2", "1", "1")]
        )
        source = export_reproducer(job)
        self.assertEqual(get_values(source), [1, 2])
        self.assertIn("failed 3 times", source)

    def test_fused_java_steps_without_a_graph(self):
        thrown = "java.lang.IllegalStateException: no"
        steps = {"Price-ptransform-12": 3, "Read-ptransform-9": 1, "Parse-ptransform-10": 2}
        job = write_failed_job(
            self, [make_failure(print_java(value), step, thrown) for step, value in steps.items()]
        )
        source = export_reproducer(job)
        self.assertEqual(list_java_tests(source), [("Price", 1)])
        self.assertIn("element(3)", source)

    def test_python_values_come_back(self):
        values = [
            *[(), (1,), ((1,),), [(1, "a")], {3}, set(), {(1, 2): b"\0'\"\xff"}, {frozenset({1})}],
            *[-(2**200), -0.0, 1e300, float("nan"), float("-inf"), Decimal("1.10"), None, True],
            *[("x" * 200,), list(range(100)), datetime(2026, 3, 2, 1, 2, 3, 4)],
        ]
        job = write_failed_job(self, [make_failure(print_element(repr(value))) for value in values])
        self.assertEqual(
            list(map(repr, get_values(export_reproducer(job)))), list(map(repr, values))
        )

    def test_an_integer_too_long_for_a_literal(self):
        job = write_failed_job(self, [make_failure(print_element("1" + "0" * 5000))])
        self.assertTrue(get_values(export_reproducer(job)) == [10**5000])

    def test_what_cannot_be_rebuilt_is_text_and_said(self):
        deep = "[" * 150 + "]" * 150
        source = export_reproducer(
            write_failed_job(self, [make_failure(print_element(f"[<Conn 7>, {deep}]"))])
        )
        [[connection, nested]] = get_values(source)
        self.assertEqual(connection, "<Conn 7>")
        self.assertEqual(re.sub("[^][]", "", repr(nested)), deep)
        self.assertIn("Some values could not be rebuilt", source)
        self.assertIn("# NOTE: what could not be rebuilt is embedded as text", source)

    def test_bytes_that_are_not_the_value_are_said_to_be_so(self):
        job = write_failed_job(self, [make_failure(b"\x02\x08\x07")])
        write_job(job, {"Read": [], "Parse": ["Read"]})
        self.assertIn(
            "NOTE: this could not be decoded", export_reproducer(job, "--coder", "unknown")
        )
        self.assertIn("NOTE: a protobuf message", export_reproducer(job, "--coder", "proto"))


class HostileText(unittest.TestCase):
    TEXTS = list_hostile_texts(seed=4, count=300)

    def check_nothing_escaped(self, source):
        names = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
        self.assertNotIn("escaped", names)
        self.assertIsNone(re.search("[\0-\t\x0b-\x1f\x7f-\x9f\u2028\u202e]", source))

    def test_in_values_and_field_names(self):
        values = [{text: [text, to_stored_value(text)]} for text in self.TEXTS]
        source = export_reproducer(
            write_failed_job(self, [make_failure(print_element(repr(value))) for value in values])
        )
        self.assertEqual(get_values(source), values)
        self.check_nothing_escaped(source)

    def test_in_names_of_classes_and_fields(self):
        objects = [{"$type": text, text: 1} for text in self.TEXTS if "\ud83d" not in text]
        [record] = read_records("samples", "demo:buoys", "--where", "exception", "--limit", "1")
        file = make_temp_directory(self) / "samples.jsonl"
        file.write_text("".join(json.dumps(record | {"value": o}) + "\n" for o in objects))
        source = export_reproducer(file)
        self.assertEqual(get_values(source), objects)
        self.check_nothing_escaped(source)

    def test_in_steps_traces_and_the_job(self):
        def make_trace(text):
            frame = f'  File "/app/{text}.py", line 3, in {text}'
            return to_stored_value(f"Traceback (most recent call last):\n{frame}\nKeyError: {text}")

        steps = [f"a{text}z" for text in self.TEXTS if "\ud83d" not in text]
        job = write_failed_job(
            self, [make_failure(print_element("1"), step, make_trace(step)) for step in steps]
        )
        resource = json.loads((DEMO_JOBS / "buoys" / "job.json").read_text())
        (job / "job.json").write_text(json.dumps(resource | {"name": 'coding: utf-7\n"""\rx('}))
        source = export_reproducer(job)
        self.assertEqual([step for step, _ in get_replayed_inputs(source)], steps)
        self.check_nothing_escaped(source)


class Files(unittest.TestCase):
    def get_export_error(self, source, name, expect=1):
        directory = make_temp_directory(self)
        done = run("export", source, "--format", "repro", "-o", directory / name, expect=expect)
        self.assertEqual(list(directory.iterdir()), [])
        return done.stderr

    def test_the_class_follows_the_file(self):
        directory = make_temp_directory(self)
        for source, name, declared in [
            ("demo:parcels", "ScansTest.java", "public class ScansTest {"),
            ("demo:parcels", "repro.java", "public class repro {"),
            ("demo:parcels", "bad scans.txt", "public class BadScans {"),
            ("demo:buoys", "test_waves.py", "class TestWaves(unittest.TestCase):"),
            ("demo:buoys", '9"\nx(.py', "class Repro9XTest(unittest.TestCase):"),
        ]:
            run("export", source, "--format", "repro", "-o", directory / name)
            self.assertIn(declared, (directory / name).read_text())

    def test_the_count_is_of_inputs(self):
        count = sum(map(len, list_recorded_bugs("parcels").values()))
        done = run("export", "demo:parcels", "-o", make_temp_directory(self) / "Repro.java")
        self.assertIn(f"wrote {count} samples", done.stderr)

    def test_names_that_java_cannot_compile(self):
        self.assertIn("BadScans.java", self.get_export_error("demo:parcels", "bad-scans.java", 2))
        for name in ("class.java", "String.java", "Pipeline.java", "1.java"):
            self.assertIn("cannot be its name", self.get_export_error("demo:parcels", name, 2))

    def test_the_other_language(self):
        self.assertIn("in Python", self.get_export_error("demo:buoys", "Repro.java", 2))
        self.assertIn("in Java", self.get_export_error("demo:parcels", "repro.py", 2))

    def test_go(self):
        self.assertIn("in Go", self.get_export_error("demo:meters", "repro.py"))

    def test_no_exception_samples(self):
        self.assertIn("no exception samples", self.get_export_error("demo:orders-good", "repro.py"))

    def test_mixed_sdks(self):
        job = write_failed_job(
            self, [make_failure(print_element("1")), make_failure(print_java(1), "Other")]
        )
        self.assertIn("several SDKs", self.get_export_error(job, "repro.py"))

    def test_unknown_sdk(self):
        job = write_failed_job(self, [SampledElement(b"\x01\x02", error="no", transform="Parse")])
        self.assertIn("which SDK", self.get_export_error(job, "repro.py"))
