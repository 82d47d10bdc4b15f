"""A Flex launcher's log, in the form that public reports of failed launches show."""

import json
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.failed_jobs import (
    FAILED,
    JOB_ID,
    PYTHON,
    make_failed_job,
    make_job_message,
    make_launcher_log,
)
from tests.support.program import make_temp_directory, run

HANDLED = """Traceback (most recent call last):
  File "/template/settings.py", line 3, in load
    open(path)
FileNotFoundError: no settings
INFO:root:Using defaults"""
JAVA = """java.lang.RuntimeException: cannot build
\tat org.apache.beam.sdk.Pipeline.applyInternal(Pipeline.java:559)
\tat com.shop.Main.main(Main.java:20)
Caused by: java.lang.IllegalArgumentException: no topic
Give one with --topic
\tat com.shop.Topics.find(Topics.java:31)
\t... 2 more"""
JAVA_HANDLED = "java.io.IOException: retrying\n\tat com.shop.Net.get(Net.java:5)"
THREAD = 'Exception in thread "main" '


class FailedLaunch(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def diagnose_launch(self, logs: list[dict[str, Any]], **job: Any) -> Any:
        self.cloud.add_job(make_failed_job(**job), messages=[make_job_message(FAILED)], logs=logs)
        return self.records("diagnose", JOB_ID)[0]

    def assert_bug(self, logs: list[dict[str, Any]], *expected: Any) -> None:
        found = [
            (bug["type"], bug["message"], bug["frame"]["line"], bug["count"])
            for bug in self.diagnose_launch(logs)["groups"]
        ]
        self.assertEqual(found, [expected])

    def test_pythons_last_traceback_is_the_cause(self):
        prefixed = "\n".join(f"py: {line}" for line in PYTHON.split("\n"))
        for trace in (PYTHON, prefixed, ("INFO", PYTHON)):
            for step in (1, 0):
                logs = make_launcher_log(HANDLED, trace, step=step)
                self.assert_bug(logs, "KeyError", "'orders'", 12, 1)

    def test_javas_last_trace_is_the_cause_and_counts_once(self):
        split = ("ERROR", THREAD + "; see consecutive INFO logs for details.")
        whole = ("ERROR", "UncaughtExceptionLogger - The template launch failed.\n" + JAVA)
        for output in ([THREAD + JAVA], [split, JAVA], [whole], [whole, THREAD + JAVA]):
            logs = make_launcher_log(JAVA_HANDLED, *output)
            self.assert_bug(logs, "java.lang.IllegalArgumentException", "no topic", 31, 1)

    def test_every_view_has_the_cause_and_none_the_parameters(self):
        self.diagnose_launch(make_launcher_log(PYTHON))
        directory = str(make_temp_directory(self) / "saved")
        run("pull", JOB_ID, "-o", directory, env=self.env)
        for command in (["diagnose", JOB_ID], ["exceptions", JOB_ID], ["diagnose", directory]):
            page = run(*command, "--format", "text", env=self.env).stdout
            self.assert_contains(page, "KeyError: 'orders'", "main.py:12")
            self.assertNotIn("hunter2", page)

    def test_a_handled_exception_is_not_blamed(self):
        missing = "main.py: error: the following arguments are required: --input"
        record = self.diagnose_launch(make_launcher_log(HANDLED, "usage: main.py [-h]", missing))
        self.assertEqual(record["groups"], [])
        self.assertIn(missing, [error["text"] for error in record["errors"]])
        for handled in (HANDLED, JAVA_HANDLED):
            record = self.diagnose_launch(make_launcher_log(handled, *["INFO: staging"] * 9))
            self.assertEqual(record["groups"], [])

    def test_an_info_line_with_a_known_cause_is_an_error(self):
        line = "flag provided but not defined: -inptu"
        record = self.diagnose_launch(make_launcher_log(line, "Usage of /template/main:"))
        self.assertIn(line, [error["text"] for error in record["errors"]])

    def test_the_launcher_of_a_job_that_started_is_not_read(self):
        steps = [{"kind": "ParallelDo", "name": "s1", "properties": {"user_name": "Price"}}]
        self.assertEqual(self.diagnose_launch(make_launcher_log(PYTHON), steps=steps)["groups"], [])
        directory = make_temp_directory(self) / "saved"
        run("pull", JOB_ID, "-o", str(directory), env=self.env)
        saved = json.loads((directory / "logs.json").read_text())["entries"]
        self.assertEqual([logged["severity"] for logged in saved], ["ERROR"])
