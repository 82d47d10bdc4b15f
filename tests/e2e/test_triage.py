"""`dfpeek triage` and the Triage view."""

import csv
import io

from tests.support.cloud_case import CloudCase
from tests.support.cloud_monitoring import make_point
from tests.support.leak_search import collect_project_outputs, find_leaks
from tests.support.live_jobs import START_TIME, format_time, make_entry, make_message, make_trace
from tests.support.program import parse_lines, run
from tests.support.project_jobs import (
    BUG,
    QUOTA_FAILURE,
    add_bug_and_quota_failures,
    add_finished_runs,
    add_run,
)
from tests.support.tmux import Terminal, wait_until

STUCK = (
    "Operation ongoing in bundle process_bundle-7 for PTransform{name=Geocode, state=process-msecs}"
    " for at least 901.20 seconds without outputting or completing."
)
PERMISSION = "Access Denied: Table p:d.t: Permission {} denied on table p:d.t"


def get_ids(*jobs):
    return [job.id for job in jobs]


def set_system_lag(job, seconds_by_age_minutes):
    now = START_TIME.timestamp()
    job.time_series = [
        {
            "metric": {
                "type": "dataflow.googleapis.com/job/system_lag",
                "labels": {"job_id": job.id},
            },
            "resource": {"type": "dataflow_job"},
            "metricKind": "GAUGE",
            "valueType": "INT64",
            "points": [
                make_point(now - 60 * age, "INT64", seconds_by_age_minutes(age))
                for age in range(2, 120)
            ],
        }
    ]


class TriageTest(CloudCase):
    fixtures = []

    def get_job_sets(self, *options):
        return sorted(sorted(problem["jobs"]) for problem in self.records("triage", *options))

    def test_five_failures_of_one_bug_and_two_of_one_quota_among_900_jobs(self):
        add_finished_runs(self.cloud, 893)
        bug_jobs, quota_jobs = add_bug_and_quota_failures(self.cloud)
        bug, quota = parse_lines(self.dfpeek("triage", "--exit-code", expect=5).stdout)
        self.assertEqual(
            (bug["cause"], bug["type"], bug["message"], bug["jobs"]),
            ("exception", "KeyError", "'country'", get_ids(*bug_jobs)),
        )
        self.assertEqual(bug["first_seen"][:19], format_time(321)[:19])
        self.assertEqual(bug["last_seen"][:19], format_time(81)[:19])
        self.assertEqual((quota["cause"], quota["jobs"]), ("quota", get_ids(*quota_jobs)))
        self.assertIn("CPUS", quota["advice"])
        self.assertLessEqual(len(self.cloud.get_requests("logs")), 20)
        self.assertEqual(len(self.cloud.get_requests("messages")), 7)
        rows = csv.DictReader(io.StringIO(run("triage", "--format", "csv", env=self.env).stdout))
        self.assertEqual([row["cause"] for row in rows], ["exception", "quota"])

    def test_different_quotas_permissions_and_bugs_are_different_problems(self):
        summary = (
            "Workflow failed. Causes: Project p has insufficient quota(s) to execute this workflow "
            "with 1 instances in region us-east1. Quota summary (required/available): 1/23 "
            "instances, {} CPUs, {} in-use IP addresses."
        )
        texts = [
            QUOTA_FAILURE.format(name="a", quota="CPUS"),
            summary.format("4/0", "1/8"),
            summary.format("4/24", "1/0"),
            QUOTA_FAILURE.format(name="a", quota="SSD_TOTAL_GB"),
            PERMISSION.format("bigquery.tables.getData"),
            PERMISSION.format("bigquery.tables.updateData"),
            BUG,
            make_trace("ZeroDivisionError: division by zero", 90),
            "Workflow failed.",
            "Workflow failed.",
        ]
        ids = [
            add_run(self.cloud, f"job-{index}", "FAILED", 60, 20, (text,)).id
            for index, text in enumerate(texts)
        ]
        self.assertEqual(self.get_job_sets(), [ids[:2], *([one] for one in ids[2:])])

    def test_since_goes_by_the_failure_and_not_by_the_creation(self):
        recent = add_run(self.cloud, "stream", "FAILED", 20_000, 19_990, (BUG,))
        old = add_run(self.cloud, "batch", "FAILED", 2000, 20, (BUG,))
        self.assertEqual(self.get_job_sets(), [[recent.id]])
        self.assertEqual(self.get_job_sets("--since", "2d"), [get_ids(recent, old)])
        self.assertEqual(self.get_job_sets("--since", "2d", "--name", "bat"), [[old.id]])
        self.assertIn("--since", self.dfpeek("triage", "--since", "soon", expect=2).stderr)

    def test_label_selects_jobs(self):
        add_run(self.cloud, "a", "FAILED", 60, 20, (BUG,), labels={"team": "search"})
        job = add_run(self.cloud, "b", "FAILED", 60, 20, (BUG,), labels={"team": "pay"})
        self.assertEqual(self.get_job_sets("--label", "team=pay"), [[job.id]])

    def test_a_running_job_counts_only_while_it_is_failing(self):
        add_run(self.cloud, "quiet", "RUNNING", 5000)
        add_run(self.cloud, "queued", "QUEUED", 2)
        add_run(self.cloud, "retried", "DONE", 60, 20, (BUG,))
        recovered = add_run(self.cloud, "recovered", "RUNNING", 5000)
        recovered.logs += [make_entry(BUG, 600 + minutes) for minutes in range(5)]
        page = run("triage", "--format", "text", "--exit-code", env=self.env).stdout
        self.assert_contains(page, "No failed or unhealthy job was found.", "3 that are active")

        failed = add_run(self.cloud, "batch", "FAILED", 60, 20, (BUG,))
        failing = add_run(self.cloud, "failing", "RUNNING", 5000)
        failing.logs += [make_entry(BUG, minutes) for minutes in range(1, 90)]
        stuck = add_run(self.cloud, "stuck", "RUNNING", 5000)
        stuck.logs += [make_entry(STUCK, minutes, severity="WARNING") for minutes in (1, 6, 11)]
        starved = add_run(self.cloud, "starved", "RUNNING", 5000)
        starved.logs += [
            make_entry("Out of memory: Killed process 812 (python)", 2, "system", "INFO")
        ]
        self.assertEqual(
            [(problem["cause"], problem["jobs"]) for problem in self.records("triage")],
            [
                ("exception", get_ids(failing, failed)),
                ("out-of-memory", [starved.id]),
                ("stuck", [stuck.id]),
            ],
        )

    def test_lag_is_screened_for_the_project_and_read_only_for_suspects(self):
        jobs = [add_run(self.cloud, f"stream-{n}", "RUNNING", 5000) for n in range(12)]
        for job in jobs:
            set_system_lag(job, lambda age: 4)
        set_system_lag(jobs[0], lambda age: 7200 - 60 * age)
        set_system_lag(jobs[1], lambda age: 900 if age == 10 else 4)
        (problem,) = self.records("triage")
        self.assertEqual((problem["symptom"], problem["jobs"]), ("lagging", [jobs[0].id]))
        filters = " ".join(request.query["filter"] for request in self.cloud.get_requests("series"))
        self.assertEqual([job for job in jobs if job.id in filters], jobs[:2])

    def test_flooding_jobs_hide_neither_other_jobs_nor_their_own_rarer_bug(self):
        self.cloud.jobs.page_size = 100
        flooding = [add_run(self.cloud, f"flood-{n}", "RUNNING", 5000) for n in range(3)]
        for index, job in enumerate(flooding):
            job.logs += [make_entry(BUG, index + n / 2000) for n in range(1500)]
            job.logs.append(make_entry(BUG, 700))
        flooding[0].logs.append(make_entry(make_trace("ValueError: rare", 55), 6))
        quiet = add_run(self.cloud, "quiet", "RUNNING", 5000)
        quiet.logs.append(make_entry(BUG, 7))
        done = self.dfpeek("triage")
        frequent, rare = parse_lines(done.stdout)
        self.assertEqual(frequent["jobs"], get_ids(*flooding, quiet))
        self.assertEqual(frequent["first_seen"][:19], format_time(700)[:19])
        self.assertEqual((rare["type"], rare["jobs"]), ("ValueError", [flooding[0].id]))
        self.assert_contains(done.stderr, "worker logs of 3 jobs", "not all read")
        self.assertLessEqual(len(self.cloud.get_requests("logs")), 20)

    def test_a_start_up_log_gives_the_cause_when_no_worker_started(self):
        job = add_run(self.cloud, "pip", "FAILED", 90, 60)
        job.messages[:] = [make_message("Workflow failed.", 30)]
        text = "ERROR: No matching distribution found for orchard-scales==9.9"
        job.logs.append(make_entry(text, 80, "worker-startup", "INFO"))
        self.assertEqual([problem["cause"] for problem in self.records("triage")], ["dependency"])

    def test_many_jobs_stay_within_the_filter_size_and_the_call_budget(self):
        jobs = [add_run(self.cloud, f"stream-{n}", "RUNNING", 5000 - n) for n in range(210)]
        jobs[0].logs.append(make_entry(BUG, 1))
        self.assertEqual(self.get_job_sets(), [[jobs[0].id]])
        self.assertEqual(len(self.cloud.get_requests("logs")), 4)

    def test_there_is_no_all_clear_for_what_was_not_read(self):
        add_run(self.cloud, "stream", "RUNNING", 5000)
        self.cloud.jobs.logging.empty_page_count = 50
        page = run("triage", "--format", "text", "--exit-code", env=self.env, expect=3).stdout
        self.assert_contains(page, "No problem in what could be read.", "logs of 1 job (stream)")
        self.assertLessEqual(len(self.cloud.get_requests("logs")), 20)

        self.cloud.jobs.logging.empty_page_count = 0
        for permission in (
            "logging.logEntries.list",
            "dataflow.messages.list",
            "dataflow.jobs.get",
            "monitoring.timeSeries.list",
        ):
            with self.subTest(permission):
                self.cloud.denied = {permission}
                self.assertIn(permission, self.dfpeek("triage", "--exit-code", expect=3).stderr)
        self.cloud.denied = {"dataflow.jobs.list"}
        self.assertEqual(self.dfpeek("triage", "--exit-code", expect=4).stdout, "")

    def test_secrets_and_redacted_values_are_in_no_output(self):
        secret, email = "Zq8vLm2Xw7Rt", "ada7lovelace9"
        trace = make_trace(f"ValueError: login {secret} failed for {{'email': '{email}'}}")
        options = {"sdkPipelineOptions": {"options": {"db_password": secret}}}
        add_run(self.cloud, "load", "FAILED", 60, 20, (trace,), environment=options)
        plain = collect_project_outputs(self, env=self.env)
        self.assertEqual(find_leaks(plain, [secret, email]), [(name, email) for name in plain])
        redacted = collect_project_outputs(self, "--redact", "email", env=self.env)
        self.assertEqual(find_leaks(redacted, [secret, email]), [])

    def test_one_key_shows_the_worst_cause_and_a_second_copies_it(self):
        add_finished_runs(self.cloud, 100)
        bug_jobs, _ = add_bug_and_quota_failures(self.cloud)
        terminal = Terminal.for_test(self, env=self.env)
        terminal.tmux("set-option", "-g", "set-clipboard", "on")
        terminal.wait_for("107 jobs")
        terminal.press("w")
        terminal.wait_for("2 problems in 7 jobs", "KeyError: 'country'", "weigh.py:27", "CPUS")
        terminal.press("Y")
        wait_until(lambda: terminal.tmux("list-buffers"), terminal.screen)
        markdown = terminal.tmux("show-buffer")
        self.assert_contains(markdown, "# Triage of project demo-project", "KeyError: 'country'")
        for job in bug_jobs:
            self.assertIn(
                f"https://console.cloud.google.com/dataflow/jobs/{job.resource['location']}/"
                f"{job.id}?project=demo-project",
                markdown,
            )
        terminal.press("x", "Enter")
        terminal.wait_for("Saved the diagnosis")
        self.assertEqual((terminal.directory / "triage.md").read_text(), markdown)
        terminal.press("Enter")
        terminal.wait_for("load-a  FAILED", "1 Exceptions")
        terminal.press("q", "Tab", "/", *"billing", "Enter", "Enter")
        terminal.wait_for("billing  FAILED", "1 Exceptions")

    def test_the_demo_has_a_triage(self):
        terminal = Terminal.for_test(self, "demo")
        terminal.wait_for("recorded demo jobs")
        terminal.press("w")
        terminal.wait_for("problems in", "1 failed", "Details")
