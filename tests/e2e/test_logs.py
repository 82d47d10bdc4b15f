"""`dfpeek logs`, the same filters in the Messages view, and the Health view."""

import json

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import (
    JOB_ID,
    WORKERS_READY,
    make_entry,
    make_job,
    make_message,
    make_trace,
)
from tests.support.program import make_temp_directory, parse_lines, read_records, run
from tests.support.tmux import Terminal

PIP_LINE = "Collecting orchard==1.2"
RETRY_WARNING = "crate scale is slow, retrying"
STUCK = "Operation ongoing in step Weigh for at least 45m00s without outputting or completing"
TRACE = make_trace("KeyError: 'mass'")


class LogCase(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def setUp(self) -> None:
        super().setUp()
        logs = [
            make_entry(PIP_LINE, 50, "worker-startup", "INFO"),
            make_entry("weighed crate 7", 40, severity="INFO"),
            make_entry(RETRY_WARNING, 30, severity="WARNING"),
            *(make_entry(TRACE, minutes_ago) for minutes_ago in (4, 3, 2)),
        ]
        messages = [make_message(WORKERS_READY, 45, "DETAILED")]
        self.job = self.cloud.add_job(make_job(), messages=messages, logs=logs)

    def get_texts(self, *options: str) -> list[str]:
        return [record["text"] for record in self.records("logs", JOB_ID, *options)]


class LogsCommand(LogCase):
    def test_each_filter_selects_its_entries_oldest_first(self):
        cases = {
            (): [RETRY_WARNING, *[TRACE] * 3],
            ("--severity", "ERROR"): [TRACE] * 3,
            ("--severity", "info", "--log", "worker-startup"): [PIP_LINE],
            ("--severity", "info", "--log", "job-message"): [WORKERS_READY],
            ("--severity", "info", "--grep", "crate [0-9]"): ["weighed crate 7"],
            ("--severity", "info", "--grep", "orchard==1"): [PIP_LINE],
            ("--severity", "info", "--since", "42m", "--until", "35m"): ["weighed crate 7"],
            ("--step", "Weigh"): [TRACE] * 3,
            ("--severity", "info", "--limit", "4"): [RETRY_WARNING, *[TRACE] * 3],
        }
        for options, expected in cases.items():
            with self.subTest(options):
                self.assertEqual(self.get_texts(*options), expected)

    def test_a_record_has_the_documented_keys(self):
        record = self.records("logs", JOB_ID)[-1]
        self.assertEqual(record.pop("time")[:19], self.job.logs[-1]["timestamp"][:19])
        expected = {"severity": "error", "log": "worker", "step": "Weigh", "text": TRACE}
        self.assertEqual(record, expected | {"worker": "orchard-harness-0001"})

    def test_the_filter_reaches_logging_in_one_call(self):
        self.get_texts("--log", "worker", "--grep", 'say "hi"')
        (request,) = self.cloud.get_requests("logs")
        self.assert_contains(
            json.loads(request.body)["filter"],
            'severity>=WARNING AND log_id("dataflow.googleapis.com/worker") AND "say \\"hi\\""',
        )

    def test_the_table_folds_traces_and_retries(self):
        lines = run("logs", JOB_ID, "--format", "table", env=self.env).stdout.splitlines()
        self.assertEqual(len(lines), 2)
        self.assert_contains(lines[1], "3× worker: KeyError: 'mass'", "weigh.py:27")
        text = run("logs", JOB_ID, "--format", "text", env=self.env).stdout
        self.assertEqual(text.count("Traceback"), 3)

    def test_a_truncated_listing_is_partial_unless_the_limit_is_met(self):
        self.cloud.jobs.page_size = 2
        self.job.logs += [make_entry(f"error {i}", 1 - i / 100) for i in range(60)]
        self.assert_contains(self.dfpeek("logs", JOB_ID, expect=3).stderr, "not all read")
        self.assertEqual(self.get_texts("--limit", "1"), ["error 59"])

    def test_refused_logs_are_no_empty_result(self):
        self.cloud.denied.add("logging.logEntries.list")
        self.assert_contains(self.dfpeek("logs", JOB_ID, expect=4).stderr, "logging.viewer")

    def test_following_prints_each_entry_once_until_the_job_ends(self):
        def end_job(request):
            if request.kind == "job" and self.cloud.get_requests("logs") and not self.job.has_ended:
                self.job.resource |= make_job("CANCELLED")
                self.job.logs.append(make_entry("last error", 0.5))

        self.cloud.intercept = end_job
        done = self.dfpeek("logs", JOB_ID, "--follow")
        texts = [record["text"] for record in parse_lines(done.stdout)]
        self.assertEqual(texts, [RETRY_WARNING, *[TRACE] * 3, "last error"])

    def test_saved_entries_are_listed_too(self):
        path = make_temp_directory(self) / "saved"
        path.write_text(json.dumps(self.job.logs))
        records = read_records("logs", path, "--severity", "info", "--log", "worker-startup")
        self.assertEqual([record["text"] for record in records], [PIP_LINE])

    def test_invalid_options_are_usage_errors(self):
        for options in (("--severity", "loud"), ("--grep", "("), ("--step", "Wiegh")):
            self.assertEqual(self.dfpeek("logs", JOB_ID, *options, expect=2).stdout, "")

    def test_advice_that_names_a_log_gives_a_command_that_shows_it(self):
        stuck = make_message("Workflow failed. Causes: no worker activity has been seen", 2)
        self.cloud.add_job(make_job("FAILED"), messages=[stuck], logs=self.job.logs[:1])
        advice = self.records("diagnose", JOB_ID)[0]["errors"][0]["advice"]
        arguments = advice[advice.index("dfpeek logs") :].split()[1:]
        self.assertEqual([record["text"] for record in self.records(*arguments)], [PIP_LINE])


class Views(LogCase):
    def open_job(self) -> Terminal:
        return Terminal.for_test(self, JOB_ID, size=(120, 30), env=self.env)

    def test_the_messages_view_folds_retries_and_reads_what_a_filter_asks_for(self):
        terminal = self.open_job()
        terminal.wait_for("Verdict: unhealthy")
        terminal.press("4")
        terminal.wait_for("3× worker: KeyError", without=PIP_LINE)
        terminal.press("f")
        terminal.type("log:worker-startup orchard")
        terminal.press("Enter")
        terminal.wait_for(PIP_LINE, without="KeyError")
        terminal.press("Escape")
        terminal.wait_for("3× worker: KeyError", without=PIP_LINE)

    def test_a_running_job_opens_on_health_and_enter_shows_the_evidence(self):
        self.job.logs.append(make_entry(STUCK, 1, severity="WARNING"))
        terminal = self.open_job()
        terminal.wait_for("retry-loop: Weigh is still failing", "stuck: ")
        terminal.press("Enter")
        terminal.wait_for("Root cause", "weigh.py:27")
        terminal.press("q", "/")
        terminal.type("stuck: ")
        terminal.press("Enter", "Enter")
        terminal.wait_for("Operation ongoing in step Weigh", "› Messages")
