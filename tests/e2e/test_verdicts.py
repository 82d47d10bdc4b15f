"""Verdicts, leading causes and coverage: no all-clear without evidence, and no false alarm."""

from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import (
    JOB_ID,
    WORKERS_READY,
    format_time,
    make_entry,
    make_job,
    make_message,
    make_trace,
)
from tests.support.program import make_temp_directory, parse_lines, run
from tests.support.tmux import Terminal

EXIT_CODES = {"healthy": 0, "unknown": 3, "unhealthy": 5, "failed": 5}
TWO_DAYS = 2 * 24 * 60
KUBELET_ERROR = 'Error syncing pod, skipping: failed to "StartContainer" with CrashLoopBackOff'
OUT_OF_MEMORY = "Out of memory: Killed process 4242 (python) total-vm:9000000kB"
DISCONNECTED = "Error message from worker: SDK harness sdk-0-0 disconnected."
STUCK = "Operation ongoing in step Weigh for at least 45m00s without outputting or completing"


def make_burst(exception: str, first_minutes_ago: float, count: int, line: int = 27) -> list[Any]:
    """One entry a minute."""
    return [make_entry(make_trace(exception, line), first_minutes_ago - i) for i in range(count)]


class VerdictCase(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def serve_job(self, state: str = "RUNNING", logs: Any = (), messages: Any = ()) -> None:
        ready = make_message(WORKERS_READY, 3990, "DETAILED")
        self.cloud.add_job(make_job(state), messages=[ready, *messages], logs=list(logs))

    def check_diagnosis(
        self, verdict: str, cause: str | None, *options: str, source: str = JOB_ID
    ) -> Any:
        done = self.dfpeek("diagnose", source, "--exit-code", *options, expect=EXIT_CODES[verdict])
        (record,) = parse_lines(done.stdout)
        self.assertEqual((record["verdict"], record["cause"]), (verdict, cause))
        return record

    def get_page(self, *options: str) -> str:
        return run("diagnose", JOB_ID, *options, env=self.env).stdout


class Verdicts(VerdictCase):
    def test_a_healthy_job_says_what_was_checked(self):
        for state in ("RUNNING", "DONE", "CANCELLED"):
            self.serve_job(state)
            record = self.check_diagnosis("healthy", None)
            self.assertEqual((record["gaps"], record["symptoms"]), ([], []))
            self.assert_contains(self.get_page(), "healthy", "Checked: job messages, worker logs")

    def test_a_failed_job_is_failed_whatever_was_read(self):
        self.serve_job("FAILED")
        self.cloud.denied.add("logging.logEntries.list")
        self.check_diagnosis("failed", None)

    def test_a_refused_source_gives_no_all_clear(self):
        self.serve_job()
        for source, permission in (
            ("logs", "logging.logEntries.list"),
            ("messages", "dataflow.messages.list"),
        ):
            self.cloud.denied = {permission}
            record = self.check_diagnosis("unknown", None)
            self.assertEqual(record["coverage"][source], "unreadable")
            self.assert_contains(record["gaps"][0], permission)

    def test_a_job_that_has_not_started_is_unknown(self):
        for job in (make_job("QUEUED"), make_job("RUNNING", age_minutes=2)):
            self.cloud.add_job(job)
            self.assertIn("not started", self.check_diagnosis("unknown", None)["summary"])

    def test_a_filter_that_hides_the_present_gives_no_all_clear(self):
        self.serve_job(logs=make_burst("KeyError: 'mass'", 10, 10))
        self.check_diagnosis("unknown", None, "--until", "1h")
        self.serve_job()
        self.check_diagnosis("healthy", None, "--since", "15m")

    def test_an_ongoing_bug_leads_a_larger_one_that_stopped(self):
        old, new = make_burst("KeyError: 'mass'", TWO_DAYS, 90), make_burst("TypeError", 9, 9, 31)
        self.serve_job(logs=old + new)
        record = self.check_diagnosis("unhealthy", "exception")
        groups = [(group["type"], group["ongoing"]) for group in record["groups"]]
        self.assertEqual(groups, [("TypeError", True), ("KeyError", False)])
        symptoms = [(symptom["kind"], symptom["step"]) for symptom in record["symptoms"]]
        self.assertEqual(symptoms, [("retry-loop", "Weigh")])
        self.assert_contains(self.get_page(), "still failing after 8m", "stopped 1d 22h ago")

    def test_a_burst_two_days_ago_is_history_also_in_a_pulled_copy(self):
        self.serve_job(logs=make_burst("KeyError: 'mass'", TWO_DAYS, 30))
        self.assertEqual(self.check_diagnosis("healthy", None)["groups"][0]["count"], 30)
        directory = str(make_temp_directory(self) / "pulled")
        run("pull", JOB_ID, "-o", directory, env=self.env)
        self.check_diagnosis("healthy", None, source=directory)

    def test_an_hourly_failure_is_ongoing_between_its_occurrences(self):
        self.serve_job(logs=[make_entry(make_trace("TypeError"), 40 + 60 * i) for i in range(12)])
        self.check_diagnosis("unhealthy", "exception")

    def test_a_job_that_succeeded_after_retries_is_healthy(self):
        self.serve_job("DONE", logs=make_burst("KeyError: 'mass'", 4, 2))
        self.check_diagnosis("healthy", None)

    def test_a_startup_error_is_history_once_the_workers_are_ready(self):
        logs = [make_entry(KUBELET_ERROR, 4, "kubelet")]
        ready = make_message(WORKERS_READY, 3, "DETAILED")
        self.cloud.add_job(make_job(age_minutes=6), messages=[ready], logs=logs)
        self.assertFalse(self.check_diagnosis("healthy", None)["errors"][0]["ongoing"])
        self.cloud.add_job(make_job("FAILED", age_minutes=6), messages=[ready], logs=logs)
        self.check_diagnosis("failed", None)
        self.cloud.add_job(make_job(age_minutes=6), logs=logs)
        self.check_diagnosis("unhealthy", "container")

    def test_a_cause_leads_its_effect(self):
        logs = [make_entry(OUT_OF_MEMORY, 3, "system", "INFO")]
        self.serve_job("FAILED", logs, [make_message(DISCONNECTED, 2)])
        self.check_diagnosis("failed", "out-of-memory")

    def test_a_stuck_step_is_a_symptom_only_while_it_lasts(self):
        self.serve_job(logs=[make_entry(STUCK, 3, severity="WARNING")])
        self.assertEqual(self.check_diagnosis("unhealthy", "stuck")["symptoms"][0]["kind"], "stuck")
        self.serve_job(logs=[make_entry(STUCK, TWO_DAYS, severity="WARNING")])
        self.check_diagnosis("healthy", None)

    def test_a_stuck_step_explains_a_bare_failure_only_if_it_is_recent(self):
        for minutes_ago, cause in ((5, "stuck"), (TWO_DAYS, None)):
            logs = [make_entry(STUCK, minutes_ago, severity="WARNING")]
            self.serve_job("FAILED", logs, [make_message("Workflow failed.", 2)])
            self.check_diagnosis("failed", cause)

    def test_a_workers_own_error_lines_are_no_symptom(self):
        self.serve_job(logs=[make_entry(f"cache miss for crate {i}", i) for i in range(1, 9)])
        self.assertEqual(self.check_diagnosis("healthy", None)["errors"][0]["count"], 8)


class TruncatedLogs(VerdictCase):
    def setUp(self) -> None:
        super().setUp()
        flood = [make_entry(make_trace("KeyError: 'mass'"), 1 + i / 6) for i in range(22_000)]
        rare = [make_entry(make_trace("TypeError", 31), 1800 + i / 20) for i in range(2_000)]
        self.serve_job(logs=flood + rare)

    def test_every_output_marks_an_incomplete_count(self):
        record = self.check_diagnosis("unhealthy", "exception")
        flood, rare = record["groups"]
        self.assertEqual((flood["type"], rare["type"]), ("KeyError", "TypeError"))
        for group, true_count in ((flood, 22_000), (rare, 2_000)):
            self.assertTrue(group["count"] == true_count or group["count_is_lower_bound"])
        self.assertTrue(flood["count_is_lower_bound"] and record["gaps"])
        self.assertEqual(record["coverage"]["logs"], "partial")
        timeline = flood["timeline"]
        empty_buckets = {index for index, count in enumerate(timeline["counts"]) if not count}
        self.assertLessEqual(empty_buckets, set(timeline["unread"]))
        for output_format in ("text", "markdown"):
            page = self.get_page("--format", output_format)
            self.assert_contains(page, "at least", "were not all read", "?")
        terminal = Terminal.for_test(self, JOB_ID, size=(120, 40), env=self.env)
        terminal.wait_for("partial")
        terminal.press("1")
        terminal.wait_for("at least", "were not all read", "?")

    def test_a_time_range_finds_the_rare_bug_in_full(self):
        bounds = ("--since", format_time(1901), "--until", format_time(1799))
        groups = self.records("exceptions", JOB_ID, *bounds)
        counts = {(g["type"], g["count"], g["count_is_lower_bound"]) for g in groups}
        self.assertIn(("TypeError", 2_000, False), counts)
