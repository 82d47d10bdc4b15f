"""The jobs list, and choosing a run: --state, suggestions, --wait, and the pages that it takes."""

import json
import subprocess

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import format_time, make_message
from tests.support.program import DFPEEK, make_environment, run
from tests.support.project_jobs import BUG, add_bug_and_quota_failures, add_finished_runs, add_run
from tests.support.tmux import Terminal


class ChoosingTest(CloudCase):
    fixtures = []

    def get_diagnosed_id(self, *arguments, expect=0):
        return json.loads(self.dfpeek("diagnose", *arguments, expect=expect).stdout)["job"]["id"]

    def test_state_chooses_among_the_runs_of_a_name(self):
        add_run(self.cloud, "nightly", "FAILED", 900, 20, (BUG,))
        failed = add_run(self.cloud, "nightly", "FAILED", 60, 20, (BUG,))
        retry = add_run(self.cloud, "nightly", "QUEUED", 1)
        self.assertEqual(self.get_diagnosed_id("nightly"), retry.id)
        self.assertEqual(self.get_diagnosed_id("nightly", "--state", "active"), retry.id)
        for command in ("diagnose", "exceptions", "steps", "samples", "profile", "doctor"):
            with self.subTest(command):
                self.cloud.requests.clear()
                run(command, "nightly", "--state", "Failed", env=self.env, expect=None)
                self.assertIn(failed.id, self.cloud.get_requests("job")[0].path)
        for state in ("done", "running"):
            error = self.dfpeek("diagnose", "nightly", "--state", state, expect=1).stderr
            self.assert_contains(error, f"in the state {state}", f"{retry.id}, is QUEUED")
        self.dfpeek("diagnose", "nightly", "--state", "broken", expect=2)

    def test_an_unknown_name_gets_the_nearest_ones(self):
        for name in ("orders-nightly", "billing"):
            region = add_run(self.cloud, name, "DONE", 60).resource["location"]
        for options in ((), ("--region", region)):
            error = self.dfpeek("diagnose", "order-nigthly", *options, expect=1).stderr
            self.assertIn("Nearest names: orders-nightly.", error)
        self.assertNotIn("Nearest", self.dfpeek("diagnose", "zzzzzz", expect=1).stderr)

    def test_wait_diagnoses_the_chosen_run_once_it_has_ended(self):
        for state, code in (("FAILED", 5), ("DONE", 0)):
            job = add_run(self.cloud, state.lower(), "RUNNING", 30)
            command = [
                DFPEEK,
                "diagnose",
                state.lower(),
                "--state=running",
                "--wait",
                "--exit-code",
            ]
            with subprocess.Popen(
                [*command, "--format=json"],
                env=make_environment(self.env),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            ) as process:
                self.assertIn(f"waiting for job {job.id}", process.stderr.readline())
                add_run(self.cloud, state.lower(), "RUNNING", 0)
                job.messages.append(make_message(BUG, 0))
                job.resource |= {
                    "currentState": f"JOB_STATE_{state}",
                    "currentStateTime": format_time(0),
                }
                output, errors = process.communicate(timeout=60)
            self.assertEqual(process.returncode, code, errors)
            self.assertEqual(json.loads(output)["job"]["id"], job.id)

    def test_a_job_that_outlasts_the_duration_is_no_success(self):
        job = add_run(self.cloud, "slow", "RUNNING", 30)
        options = ("slow", "--wait", "--duration", "300ms")
        self.assertEqual(self.get_diagnosed_id(*options), job.id)
        done = self.dfpeek("diagnose", *options, "--exit-code", expect=3)
        self.assertIn("had not ended after --duration 300ms", done.stderr)
        self.assertIn("--wait", self.dfpeek("diagnose", "slow", "--duration=1s", expect=2).stderr)
        self.dfpeek("diagnose", "demo:orders-failed", "--wait", "--exit-code", expect=5)


class PagingTest(CloudCase):
    fixtures = []

    def setUp(self):
        super().setUp()
        self.cloud.jobs.page_size = 100
        add_finished_runs(self.cloud, 3000)
        self.jobs = list(self.cloud.jobs.by_id.values())

    def count_requests(self, kind):
        return len(self.cloud.get_requests(kind))

    def test_a_name_and_a_limit_need_only_the_first_page(self):
        add_run(self.cloud, "stream", "RUNNING", 90_000)
        found = self.records("jobs", "--limit", "3")
        self.assertEqual([job["id"] for job in found], [job.id for job in self.jobs[:3]])
        self.assertEqual(self.count_requests("jobs"), 1)
        self.cloud.requests.clear()
        self.dfpeek("steps", self.jobs[5].resource["name"])
        self.assertIn(self.jobs[5].id, self.cloud.get_requests("job")[0].path)
        self.assertEqual(self.count_requests("jobs"), 1)

    def test_a_limit_with_a_label_gets_only_the_newest_jobs(self):
        for job in self.jobs[::4]:
            job.resource["labels"] = {"team": "pay"}
        found = self.records("jobs", "--limit", "3", "--label", "team=pay")
        self.assertEqual([job["id"] for job in found], [job.id for job in self.jobs[0:12:4]])
        self.assertLess(self.count_requests("job"), 100)
        self.assertLess(self.count_requests("jobs"), 15)

    def test_a_run_that_ended_later_does_not_hide_a_newer_one(self):
        add_run(self.cloud, "backfill", "DONE", 9000, 8999)
        newer = add_run(self.cloud, "backfill", "DONE", 5000)
        self.dfpeek("steps", "backfill")
        self.assertIn(newer.id, self.cloud.get_requests("job")[0].path)

    def test_a_list_in_another_order_is_read_to_its_end(self):
        self.cloud.jobs.sort_key = lambda job: -int(job.id.rpartition("-")[2]) % 1000
        found = self.records("jobs", "--limit", "3")
        self.assertEqual([job["id"] for job in found], [job.id for job in self.jobs[:3]])
        self.assertEqual(self.count_requests("jobs"), 30)

    def test_a_region_that_failed_is_listed_after_an_early_stop(self):
        newest = add_run(self.cloud, "far", "DONE", 25, location="asia-east1")
        self.cloud.jobs.unlisted_regions = {"asia-east1"}
        self.assertEqual([job["id"] for job in self.records("jobs", "--limit", "1")], [newest.id])
        self.assertEqual(self.count_requests("jobs"), 2)


class JobsListTest(CloudCase):
    fixtures = []

    def setUp(self):
        super().setUp()
        add_finished_runs(self.cloud, 240, 6)
        add_bug_and_quota_failures(self.cloud)
        add_run(self.cloud, "clicks", "RUNNING", 50_000)

    def test_the_table_leads_with_failures_and_their_reasons(self):
        rows = run("jobs", "--format", "table", env=self.env).stdout.splitlines()[1:]
        self.assertEqual([row.split()[2] for row in rows[:9]], [*["FAILED"] * 7, "RUNNING", "DONE"])
        self.assert_contains(rows[0], "billing", " 5m ", "quota CPUS")
        self.assert_contains(rows[2], "load-a", " 20m ", "KeyError: 'country'")
        self.assertEqual(self.cloud.get_requests("logs"), [])

    def test_records_sort_and_fold(self):
        self.assertEqual(self.records("jobs")[0]["duration_seconds"], 300)
        self.assertEqual(self.cloud.get_requests("job", "messages"), [])
        self.assertEqual(self.records("jobs", "--sort=duration", "--limit=1")[0]["name"], "clicks")
        folded = self.records("jobs", "--fold", "--sort", "name")
        self.assertEqual([row["run_count"] for row in folded], [*[1] * 8, *[40] * 6])
        self.assertEqual(folded[-1]["recent_states"], ["DONE"] * 7)
        for name, state, age in (("etl-20260302", "FAILED", 40), ("etl-20260301", "DONE", 1480)):
            add_run(self.cloud, name, state, age)
        (row,) = self.records("jobs", "--fold", "--name", "etl")
        self.assertEqual((row["name"], row["recent_states"]), ("etl-20260302", ["FAILED", "DONE"]))
        self.dfpeek("jobs", "--sort", "size", expect=2)

    def test_the_view_folds_runs_and_searches_the_labels_of_all_jobs(self):
        for job in list(self.cloud.jobs.by_id.values())[200:230]:
            job.resource["labels"] = {"team": "pay"}
        terminal = Terminal.for_test(self, env=self.env)
        screen = terminal.wait_for("248 jobs", "KeyError", "quota CPUS", "40 ✓✓✓✓✓✓✓", "clicks")
        self.assertRegex(screen, r"warehouse\S*…\S*region-05")
        terminal.press("G", "Space")
        terminal.wait_for("region-05", without=r"region-05.*40 ✓")
        terminal.press("/", *"team=pay", "Enter")
        terminal.wait_for("30 of 248 jobs", without="labels")
