"""Runs the commands of the README and the docs as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import proxied_pipelines as pipelines
from tests.support.cloud_case import CloudCase
from tests.support.installing import PYTHON_EXAMPLE, make_gcloud_environment, save_failure_log
from tests.support.program import DFPEEK, ROOT, make_environment, make_temp_directory

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELL_BLOCK = re.compile(r"```(?:sh|console)\n(.*?)```", re.DOTALL)
INLINE_COMMAND = re.compile(r"`(dfpeek [^`]*(?:demo:|JOB)[^`]*)`")
FAILING_EXAMPLE_EXIT = 1


def list_commands(page):
    """`make` builds what is under test, and a console block's other lines are output."""
    text = page.read_text()
    for block in SHELL_BLOCK.findall(text):
        lines = re.findall(r"^\$ (.*)", block, re.MULTILINE) or block.splitlines()
        yield from (line for line in lines if line and not line.startswith("make "))
    yield from INLINE_COMMAND.findall(SHELL_BLOCK.sub("", text))


class Documentation(CloudCase):
    fixtures = ["orders-failed"]

    def make_working_directory(self):
        directory = make_temp_directory(self)
        shutil.copytree(ROOT / "examples", directory / "examples")
        shutil.copy(PYTHON_EXAMPLE, directory / "pipeline.py")
        save_failure_log(directory / "task.log")
        return directory

    def run_command(self, command, directory):
        """JOB, JOB_ID and REGION stand for the user's job."""
        job = self.cloud.fixtures["orders-failed"]
        command = re.sub(r"\bJOB(_ID)?\b", job.id, command)
        command = command.replace("REGION", job.resource["location"])
        path = f"{Path(DFPEEK).parent}:{Path(sys.executable).parent}"
        if re.search(r"-- (mvn|go) ", command):
            pipelines.build_java_example()
            script = f'PATH="$0:$PATH"; {command}'
            return pipelines.run_isolated(["bash", "-c", script, path], cwd=directory)
        env = self.env | make_gcloud_environment(directory)
        return subprocess.run(
            ["bash", "-c", command],
            env=make_environment(env | {"PATH": f"{path}:{os.environ['PATH']}"}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            cwd=directory,
        )

    def test_every_command_runs(self):
        command_count = 0
        for page in PAGES:
            directory, commands = self.make_working_directory(), list(list_commands(page))
            if not shutil.which("gcloud") and any(one.startswith("gcloud") for one in commands):
                continue
            for command in commands:
                with self.subTest(page=page.name, command=command):
                    done = self.run_command(command, directory)
                    expected = FAILING_EXAMPLE_EXIT if "dfpeek run" in command else 0
                    self.assertEqual(done.returncode, expected, done.stderr)
                    if expected:
                        self.assertIn("Verdict: failed", done.stdout)
                command_count += 1
        self.assertGreater(command_count, 40)
