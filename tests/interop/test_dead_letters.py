"""Real pipelines with a dead-letter output are diagnosed down to the line and the payload."""

import importlib
import json
import logging
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from tests.interop.test_repro import RECORDERS, find_line, load_module, name_sdk, run_tests
from tests.support.program import make_temp_directory, read_records
from tests.support.reproducers import export_reproducer
from tests.support.sample_files import SampledElement, encode_response

PYTHON_SOURCE = RECORDERS / "python" / "app" / "shop" / "payments.py"
JAVA_SOURCE = RECORDERS / "java" / "src" / "com" / "northline" / "parcels" / "WeighScans.java"
BAD_PAYMENT = {"id": "P-2", "method": "wero", "cents": 900}
BAD_SCANS = ["P3,2kg", "P5,heavy"]


def find_line_number(source, code):
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if code in line)


def convert_to_error_row(letter):
    """The row of Beam YAML's error outputs, whose package needs an extra to import."""
    element, (_, text, lines) = letter
    return beam.Row(element=element, msg=text, stack="".join(lines))


class Python(unittest.TestCase):
    def setUp(self):
        logging.disable(logging.CRITICAL)
        self.addCleanup(logging.disable, logging.NOTSET)
        paths = [str(RECORDERS / "python"), str(RECORDERS / "python" / "app"), *sys.path]
        self.enterContext(mock.patch.object(sys, "path", paths))
        self.payments = importlib.import_module("shop.payments")
        self.line = find_line_number(PYTHON_SOURCE, "fee = FEES")

    def record_job(self, is_printed):
        """Settles two payments, and converts the dead letter as Beam YAML does."""
        pipeline = beam.Pipeline()
        _, rejected = (
            pipeline
            | "Start" >> beam.Impulse()
            | "Read" >> beam.Map(lambda _: {})
            | "Settle" >> beam.ParDo(self.payments.Settle()).with_exception_handling()
        )
        rejected | "AsRow" >> beam.Map(convert_to_error_row)
        proto = importlib.import_module("recording").pipeline_proto(pipeline)
        runner = importlib.import_module("runner").Runner(
            proto, "Read", {"Read": 1, "Settle:bad": 1, "AsRow": 1}, seed=0
        )
        for payment in (BAD_PAYMENT | {"id": "P-1", "method": "card"}, BAD_PAYMENT):
            runner.feed(GlobalWindows.windowed_value(payment))
        samples = runner.harness.sampler.samples().element_samples
        runner.harness.stop()
        for name, sampled in sorted(samples.items()):
            elements = [sample.element for sample in sampled.elements]
            if is_printed:
                decode = runner.coder(name).get_impl().decode_nested
                elements = [repr(decode(element)) for element in elements]
            directory = make_temp_directory(self)
            name_sdk(directory, "Apache Beam Python 3.14 SDK")
            (directory / "pipeline.pb").write_bytes(proto.SerializeToString())
            response = encode_response({name: map(SampledElement, elements)})
            (directory / "samples.pb").write_bytes(response)
            yield directory

    def test_the_tuple_and_the_yaml_row_printed_and_coded(self):
        for is_printed in (True, False):
            jobs = self.record_job(is_printed)
            groups = [group for job in jobs for group in read_records("exceptions", job)]
            self.assertEqual(len(groups), 2)
            for group in groups:
                self.assertEqual((group["caught"], group["type"]), (True, "KeyError"))
                self.assertTrue(group["step"].startswith("Settle/"), group["step"])
                self.assertEqual(group["frame"]["line"], self.line)
                self.assertEqual([record["value"] for record in group["inputs"]], [BAD_PAYMENT])

    def test_the_reproducer_raises_the_caught_error(self):
        (group,) = read_records("exceptions", "demo:payments")
        step = json.dumps(group["step"])
        source = export_reproducer("demo:payments").replace(f"{step}: None", f"{step}: settle")
        raised = run_tests(load_module(source, settle=beam.ParDo(self.payments.Settle())))
        lines = [find_line("shop/payments.py", traceback) for _, _, traceback in raised]
        self.assertEqual(lines, [self.line] * group["distinct_inputs"])


class Java(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        classpath = subprocess.check_output([RECORDERS / "java" / "classpath"], text=True).strip()
        command = ["java", "-cp", classpath, "dfpeek.RecordDeadLetters", cls.directory]
        subprocess.run([*command, "P1,250", *BAD_SCANS, "P6,430"], check=True, capture_output=True)

    def test_each_type_printed_and_coded(self):
        line = find_line_number(JAVA_SOURCE, "Integer.parseInt")
        for name in ("printed.pb", "coded.pb"):
            job = make_temp_directory(self)
            name_sdk(job, "Apache Beam SDK for Java")
            for file in (name, "pipeline.pb"):
                shutil.copy(self.directory / file, job)
            groups = {g["step"].split("/")[0]: g for g in read_records("exceptions", job)}
            self.assertCountEqual(groups, ["Route", "AsMap", "Failsafe", "Insert"])
            rows = [record["value"] for record in groups.pop("Insert")["inputs"]]
            self.assertEqual(rows, [{"scan": scan} for scan in BAD_SCANS])
            for group in groups.values():
                self.assertTrue(group["caught"])
                self.assertEqual(group["type"], "java.lang.NumberFormatException")
                frame = group["frame"]
                self.assertEqual((frame["file"], frame["line"]), (JAVA_SOURCE.name, line))
                self.assertEqual([record["value"] for record in group["inputs"]], BAD_SCANS)
            self.assertIn('"P5,heavy"', export_reproducer(job))
