"""Reproducers, filled in as a user would and run on the real Python and Java SDKs."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
import types
import unittest
import warnings
from unittest import mock

import apache_beam as beam
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.transforms.window import IntervalWindow
from apache_beam.utils.windowed_value import PaneInfo, PaneInfoTiming, WindowedValue

from tests.interop.test_python_values import canonicalize_value, record_job
from tests.support import java_values
from tests.support.program import ROOT, make_temp_directory, parse_lines, read_records, run
from tests.support.python_values import element_to_json, value_to_json
from tests.support.reproducers import (
    export_reproducer,
    list_hostile_texts,
    list_recorded_bugs,
    make_failure,
    to_stored_value,
    write_coded_job,
    write_failed_job,
)

RECORDERS = ROOT / "tests" / "record"

PYTHON_TRANSFORMS = {
    "orders-failed": {
        "Parse/ParDo(ParseOrder)": "beam.ParDo(orders.ParseOrder())",
        "Price": "beam.Map(orders.price)",
        "Revenue/ByCountry": "beam.Map(orders.by_country)",
    },
    "buoys": {"Measure": "beam.Map(buoys.measure)"},
}


def name_sdk(directory, name):
    job = {"id": "1", "jobMetadata": {"sdkVersion": {"versionDisplayName": name}}}
    (directory / "job.json").write_text(json.dumps(job))


def load_module(source, **names):
    module = types.ModuleType("reproducer")
    exec(compile(source, "reproducer", "exec"), vars(module))
    vars(module).update(names)
    return module


def run_tests(module):
    """What each of the module's tests raised."""
    raised = []

    class Result(unittest.TestResult):
        def addError(self, test, error):
            raised.append(error)

        def addSubTest(self, test, subtest, error):
            raised.extend([error] if error else [])

    sys.modules[module.__name__] = module
    unittest.defaultTestLoader.loadTestsFromModule(module).run(Result())
    del sys.modules[module.__name__]
    return raised


def get_user_exception(error):
    """Beam adds the step to the message, or else raises a RuntimeError that quotes it."""
    while error.__context__ and "[while running" in str(error):
        error = error.__context__
    kind = f"{type(error).__module__}.{type(error).__name__}".removeprefix("builtins.")
    return f"{kind}: {error}"


def find_line(file, traceback):
    line = None
    while traceback:
        if traceback.tb_frame.f_code.co_filename.endswith(file.removeprefix("/app")):
            line = traceback.tb_lineno
        traceback = traceback.tb_next
    return line


class Python(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        logging.disable(logging.CRITICAL)
        self.addCleanup(logging.disable, logging.NOTSET)
        app = str(RECORDERS / "python" / "app")
        self.enterContext(mock.patch.object(sys, "path", [app, *sys.path]))

    def test_each_input_raises_what_it_raised_in_the_job(self):
        for fixture, transforms in PYTHON_TRANSFORMS.items():
            thrown = [
                row["exception"] for rows in list_recorded_bugs(fixture).values() for row in rows
            ]
            expected = [(f"{e['type']}: {e['message']}", e["line"]) for e in thrown]
            for job in (f"demo:{fixture}", write_coded_job(self, fixture)):
                imports = "from coastwatch import buoys; from shop import orders\n    "
                source = export_reproducer(job).replace(
                    "transforms = {", imports + "transforms = {"
                )
                for step, transform in transforms.items():
                    source = source.replace(f'"{step}": None', f'"{step}": {transform}')
                found = [
                    (get_user_exception(error), find_line(thrown[0]["file"], traceback))
                    for _, error, traceback in run_tests(load_module(source))
                ]
                self.assertCountEqual(found, expected, job)

    def test_unfilled_it_says_what_to_do(self):
        file = make_temp_directory(self) / "test_waves.py"
        run("export", "demo:buoys", "-o", file)
        done = subprocess.run([sys.executable, file], capture_output=True, text=True)
        self.assertIn("NotImplementedError: Fill in 'Measure' in transform_for", done.stderr)

    def test_the_transform_sees_time_windows_pane_and_a_stand_in(self):
        def record_outcome(
            value,
            time=beam.DoFn.TimestampParam,
            window=beam.DoFn.WindowParam,
            pane=beam.DoFn.PaneInfoParam,
        ):
            if window.start == 60:
                raise LookupError(value.kg, time.micros, window.end.micros, pane.index)
            return "key", 1

        windows = [IntervalWindow(0, 120), IntervalWindow(60, 180)]
        pane = PaneInfo(False, True, PaneInfoTiming.LATE, 3, 2)
        text = str(WindowedValue("?", 61.5, windows, pane)).replace("'?'", "Crate(kg=7)")
        source = export_reproducer(write_failed_job(self, [make_failure(text)]))
        with self.assertWarnsRegex(UserWarning, "stand-in for 'Crate'"):
            [(_, error, _)] = run_tests(
                load_module(source, transform_for=lambda _: beam.Map(record_outcome))
            )
        self.assertEqual(get_user_exception(error), "LookupError: (7, 61500000, 180000000, 3)")

        grouping = beam.Map(lambda crate: (crate.kg, crate)) | beam.GroupByKey()
        with warnings.catch_warnings(action="ignore"):
            self.assertEqual(run_tests(load_module(source, transform_for=lambda _: grouping)), [])

    def get_rebuilt_inputs(self, pipeline, elements, stored):
        """The reproducer's element for each of the given ones that has no NOTE."""
        directory = make_temp_directory(self)
        for name, pairs in elements.items():
            response = beam_fn_api_pb2.SampleDataResponse()
            for index, pair in enumerate(pairs):
                thrown = {"transform_id": f"{name} {index}", "error": "ValueError: no"}
                response.element_samples[name].elements.add(element=stored(*pair), exception=thrown)
            (directory / f"{name}.pb").write_bytes(response.SerializeToString())
        (directory / "pipeline.pb").write_bytes(pipeline.SerializeToString())
        name_sdk(directory, "Apache Beam Python 3.14 SDK")
        source = export_reproducer(directory)
        noted = set(re.findall(r'transform_for\("(.*)"\),\n.*\n *# NOTE', source))
        found = {}
        module = load_module(
            source,
            transform_for=lambda step: step,
            replay=lambda _, step, element: found.update({step: element}),
        )
        with warnings.catch_warnings(action="ignore"):
            self.assertEqual(run_tests(module), [])
        return {step: element for step, element in found.items() if step not in noted}

    def test_random_values_come_back(self):
        pipeline, everything = record_job()
        # An enum that is local to a function cannot be found, and rows lose their class's name.
        elements = {
            name: [pair for pair in pairs[:60] if not re.search(r"Level\.|Stop\(", str(pair[1]))]
            for name, pairs in everything.items()
        }
        total = sum(map(len, elements.values()))
        for stored in (lambda data, _: data, lambda _, element: str(element).encode()):
            found = self.get_rebuilt_inputs(pipeline, elements, stored)
            self.assertGreater(len(found), 0.95 * total)
            for step, element in found.items():
                name, index = step.split()
                real = elements[name][int(index)][1]
                value = value_to_json(real.value)
                self.assertEqual(
                    canonicalize_value(value_to_json(element.value), value),
                    canonicalize_value(value, value),
                    real,
                )
                rebuilt, expected = element_to_json(element), element_to_json(real)
                for key in java_values.HEADER:
                    self.assertEqual(rebuilt[key], expected[key], real)


class Java(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        script = RECORDERS / "java" / "classpath"
        cls.classpath = subprocess.check_output([script], text=True).strip()

    def get_outcomes(self, job, transform, *options, name="ReproTest", classes=""):
        """The lines of dfpeek.Replay; `transform` is an expression for each step's name."""
        directory = make_temp_directory(self)
        file = directory / f"{name}.java"
        run("export", job, "-o", file, *options)
        source = file.read_text(encoding="ascii").replace("CLASSES = {", "CLASSES = {" + classes)
        file.write_text(
            re.sub(r'(transforms.put\((".*"), )null', lambda m: m[1] + transform(m[2]), source)
        )
        path = f"{directory}{os.pathsep}{self.classpath}"
        quick = "-XX:TieredStopAtLevel=1"
        compiler = ["javac", f"-J{quick}", "--release", "8", "-proc:none", "-Xlint:-options"]
        subprocess.run([*compiler, "-cp", path, file], check=True)
        output = subprocess.check_output(["java", quick, "-cp", path, "dfpeek.Replay", name])
        return parse_lines(output.decode())

    def list_seen_values(self, job, *options):
        """The elements that reach a transform, which has the input type of any Kind it is after."""
        return self.get_outcomes(job, lambda step: f"dfpeek.Replay.report({step})", *options)

    def test_template_compiles_without_warnings(self):
        template = ROOT / "export" / "repro" / "templates" / "ReproTest.java"
        options = [
            "--release",
            "8",
            "-proc:none",
            "-Werror",
            "-Xlint:all,-options,-path,-classfile",
        ]
        command = [
            "javac",
            *options,
            "-cp",
            self.classpath,
            "-d",
            make_temp_directory(self),
            template,
        ]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_input_throws_what_it_threw_in_the_job(self):
        def make_transform(step):
            return f"ParDo.of(new com.northline.parcels.{step[1:].split('/')[0]}Fn())"

        keys = ("type", "message", "file", "line")
        rows = [row for rows in list_recorded_bugs("parcels").values() for row in rows]
        expected = [{key: row["exception"][key] for key in keys} for row in rows]
        for job, name in (
            ("demo:parcels", "ScansTest"),
            (write_coded_job(self, "parcels"), "Test"),
        ):
            self.assertCountEqual(self.get_outcomes(job, make_transform, name=name), expected)

    def test_values_come_back_with_their_types(self):
        recorded = RECORDERS / "java" / "values"
        rows = parse_lines((recorded / "expected.jsonl").read_text(encoding="utf-8"))
        for samples in ("coded.pb", "printed.pb"):
            job = make_temp_directory(self)
            for name in ("pipeline.pb", samples):
                shutil.copy(recorded / name, job)
            name_sdk(job, "Apache Beam SDK for Java")
            expected_value = {
                record["id"]: row
                for record, row in java_values.read_pairs(self, recorded, samples)
                if row["kind"] != "Joined"  # a CoGbkResult, which needs its pipeline's tags
                and (samples == "coded.pb" or (row["legible"] and row["index"] == 0))
            }
            self.assertGreater(len(expected_value), len(rows) / 4)
            found = self.list_seen_values(job, "--id", ",".join(expected_value))
            self.assertEqual({line["message"] for line in found if "message" in line}, set())
            self.assertSetEqual(
                {get_summary(line, line["windows"][0]) for line in found},
                {
                    get_summary(row, window)
                    for row in expected_value.values()
                    for window in row["windows"]
                },
            )

    def test_classes_that_the_transform_does_not_name(self):
        leg = {"$type": "Leg", "service": "SAME_DAY", "weightKg": 2}
        job = export_job(self, [leg], ["Price"])
        parse = "Integer.valueOf(((com.northline.parcels.Leg) it).service)"
        mapping = "org.apache.beam.sdk.transforms.MapElements.into(TypeDescriptor.of(Object.class))"

        def get_exception(**options):
            [line] = self.get_outcomes(job, lambda _: f"{mapping}.via(it -> {parse})", **options)
            return line["message"]

        self.assertIn("Add Leg.class to CLASSES", get_exception())
        listed = get_exception(classes="com.northline.parcels.Leg.class")
        self.assertEqual(listed, 'For input string: "SAME_DAY"')

    def test_hostile_text_stays_text(self):
        texts = list_hostile_texts(seed=5, count=400)
        steps = [f"a{text}z" for text in texts[:60] if "\ud83d" not in text]
        job = export_job(self, [texts], steps)
        found = self.list_seen_values(job)
        self.assertCountEqual([line["kind"] for line in found], steps)
        self.assertIn(texts, [line["value"] for line in found])

    def test_values_past_the_limits_of_a_class_file(self):
        large = [
            "\u20ac\0\U0001f600" * 40_000,
            {"$bytes": "/wAB" * 50_000},
            [f"item {number}" for number in range(70_000)],
            {f"key {number}": [number, None] for number in range(5_000)},
            json.loads("[" * 55 + "null" + "]" * 55),
        ]
        found = self.list_seen_values(export_job(self, large, ["Load"] * len(large)))
        self.assertTrue([line["value"] for line in found] == large)


def get_summary(row, window):
    time = row["event_time"] or row["event_time_limit"].replace("max", "end_of_global_window")
    return (
        row["kind"],
        java_values.canonicalize_value(row["value"]),
        time,
        json.dumps(window, sort_keys=True),
    )


def export_job(test, values, steps):
    """A Java job's export, with an exception in each step. Steps past the values get 0."""
    [record] = read_records("samples", "demo:parcels", "--where", "exception", "--limit", "1")
    lines = [
        record
        | {"value": values[number] if number < len(values) else 0}
        | {"exception": record["exception"] | dict.fromkeys(("step", "message", "type"), step)}
        for number, step in enumerate(steps)
    ]
    file = make_temp_directory(test) / "samples.jsonl"
    file.write_bytes(to_stored_value("".join(json.dumps(line) + "\n" for line in lines)))
    return file
