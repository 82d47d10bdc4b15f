"""The output of real Beam pipelines that fail, piped into `dfpeek diagnose -`."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

from tests.support.program import CLOSED_ENDPOINT, ROOT, make_temp_directory, run

PIPELINES = ROOT / "tests" / "interop" / "failing_pipelines"


def find_failing_line(source):
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith("fails here"))


class ClientOutput(unittest.TestCase):
    def check_diagnosis(self, command, source, expected_type):
        failed = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "GCE_METADATA_HOST": CLOSED_ENDPOINT},
            timeout=300,
        )
        self.assertEqual(failed.returncode, 1)
        diagnosis = json.loads(run("diagnose", "-", "--format", "json", stdin=failed.stdout).stdout)
        self.assertEqual(diagnosis["verdict"], "failed")
        (group,) = diagnosis["groups"]
        self.assertEqual(
            (
                group["type"],
                Path(group["frame"]["file"]).name,
                group["frame"]["line"],
                group["count"],
            ),
            (expected_type, source.name, find_failing_line(source), 1),
        )
        return group

    def test_python(self):
        source = PIPELINES / "weigh.py"
        group = self.check_diagnosis([sys.executable, source], source, "KeyError")
        self.assertEqual(group["step"], "Weigh")

    def test_java(self):
        source, classes = PIPELINES / "Dock.java", make_temp_directory(self)
        jars = subprocess.check_output([ROOT / "tests/record/java/classpath"], text=True).strip()
        subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", classes, source], check=True)
        command = ["java", "-cp", f"{classes}:{jars}", "harbour.Dock"]
        self.check_diagnosis(command, source, "java.lang.NumberFormatException")

    def test_go(self):
        source, program = PIPELINES / "meters" / "main.go", make_temp_directory(self) / "meters"
        subprocess.run(["go", "build", "-C", source.parent, "-o", program, "."], check=True)
        group = self.check_diagnosis([program], source, "panic")
        self.assertIn("index out of range [7] with length 2", group["message"])
