"""Traces as CI runners, the console, notebooks and spreadsheets change them."""

import csv
import io
import json
import unittest

from tests.support.program import make_temp_directory, run

PYTHON = """Traceback (most recent call last):
  File "/srv/orchard/weigh.py", line 27, in process
    return int(crate["kg"])
ValueError: not a weight"""
JAVA = """java.lang.IllegalStateException: no dock
\tat com.example.harbor.DockFn.processElement(DockFn.java:58)
\tat java.base/java.lang.Thread.run(Thread.java:840)"""
GO = """panic: no meter

goroutine 7 [running]:
main.(*readFn).ProcessElement(0x0)
\t/srv/meters/main.go:17 +0x4b"""
EXPECTED_GROUPS = {
    PYTHON: [("ValueError", "not a weight", 27)],
    JAVA: [("java.lang.IllegalStateException", "no dock", 58)],
    GO: [("panic", "no meter", 17)],
}
NOTEBOOK = """---------------------------------------------------------------------------
ValueError                                Traceback (most recent call last)
Cell In[3], line 5
      4 with beam.Pipeline() as pipeline:
----> 5     pipeline | beam.Map(weigh)

{location}
     26 def weigh(crate):
---> 27     return int(crate["kg"])

ValueError: not a weight"""


def add_prefix(text, prefix):
    lines = text.split("\n")
    return "".join(f"{prefix.replace('§', str(i))}{line}\n" for i, line in enumerate(lines))


class PastedTraces(unittest.TestCase):
    def assert_groups(self, text, trace, errors=()):
        done = run("diagnose", "-", "--format", "json", stdin=text.encode())
        diagnosis = json.loads(done.stdout)
        groups = [
            (group["type"], group["message"], (group["frame"] or {}).get("line"))
            for group in diagnosis["groups"]
        ]
        self.assertEqual(groups, EXPECTED_GROUPS[trace])
        self.assertEqual([error["text"] for error in diagnosis["errors"]], list(errors))

    def test_any_prefix_on_each_line_is_removed(self):
        for prefix in (
            "worker-1  | ",
            "deploy\tRun pipeline\t2026-05-04T10:00:0§.1234567Z ",
            "10:00:0§  ",
            "[2026-05-04T10:00:0§.123Z] ",
            "[pod/etl-7d9/main] ",
            "> ",
            "E       ",
            "[error] ",
            "[2026-05-04, 10:00:0§ +03] {beam.py:131} WARNING - ",
            "[2026-05-04 10:00:00,220] {runner.py:101} INFO - Job 44: Subtask weigh ",
        ):
            for trace in (PYTHON, JAVA):
                with self.subTest(prefix, trace=trace):
                    self.assert_groups(add_prefix(trace, prefix), trace)

    def test_a_line_that_only_starts_like_the_prefix_stays_complete(self):
        error = "Error: the upload failed"
        self.assert_groups(add_prefix(JAVA, "E   ") + error, JAVA, [error])

    def test_console_rows_that_hold_one_line_each_are_joined(self):
        for trace in EXPECTED_GROUPS:
            with self.subTest(trace):
                rows = add_prefix(f"{trace}\nFinished", "2026-05-04 10:00:00.00§ PST\n")
                self.assert_groups(rows, trace)

    def test_lost_or_replaced_indentation(self):
        self.assert_groups(PYTHON.replace("  ", ""), PYTHON)
        self.assert_groups(PYTHON.replace("  ", "\xa0 "), PYTHON)

    def test_a_notebooks_trace_gives_the_frame(self):
        for location in ("File ~/orchard/weigh.py:27, in weigh(crate)", "/a/weigh.py in weigh(c)"):
            with self.subTest(location):
                self.assert_groups(NOTEBOOK.format(location=location), PYTHON)

    def test_a_csv_with_renamed_columns(self):
        for header in (
            [["Time", "Level", "Message", "Worker"]],
            [["When", "Level", "textPayload", "Worker"]],
            [["", "", "jsonPayload", "jsonPayload"], ["timestamp", "severity", "message", "vm"]],
        ):
            text = io.StringIO()
            failure = ["2026-05-04T10:00:00Z", "ERROR", PYTHON, "harness-1"]
            progress = ["2026-05-04T10:00:01Z", "INFO", "Error count is 0", "harness-1"]
            csv.writer(text).writerows([*header, failure, progress])
            with self.subTest(header):
                self.assert_groups(text.getvalue(), PYTHON)

    def test_entries_with_only_their_text(self):
        self.assert_groups(json.dumps([{"textPayload": PYTHON}, {"textPayload": "Done"}]), PYTHON)

    def test_a_clients_warning_is_no_failure(self):
        message = "Failed to load libcudart.so.11.0: cannot open shared object file"
        for prefix in ("W0504 10:00:00.123456 140 ", "2026-05-04 10:00:00.123456: W "):
            text = f"{prefix}loader.cc:60] {message}\n"
            done = run("diagnose", "-", "--format", "json", stdin=text.encode())
            self.assertEqual(json.loads(done.stdout)["verdict"], "unknown")

    def test_a_failed_state_in_text_is_no_failed_launch(self):
        path = make_temp_directory(self) / "client.log"
        path.write_text("INFO:root:Job 2026-05-04_03_00_00-1234 is in state JOB_STATE_FAILED\n")
        self.assertNotIn("at launch", run("doctor", path).stdout)

    def test_empty_objects_are_no_samples(self):
        path = make_temp_directory(self) / "empty"
        path.write_text("{}\n" * 100)
        self.assertEqual(run("samples", path, "--format", "jsonl", expect=3).stdout, "")
