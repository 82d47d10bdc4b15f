"""Listing jobs, finding one, and reading its parts."""

import gzip
import json
from collections import Counter
from datetime import timedelta

from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.cloud_errors import make_api_error
from tests.support.cloud_jobs import parse_timestamp
from tests.support.cloud_server import get_samples_prefix
from tests.support.program import DEMO_JOBS, make_temp_directory, parse_lines, run

CONSOLE = "https://console.cloud.google.com/dataflow"


class JobListTest(CloudCase):
    def list_ids(self, *arguments):
        return [job["id"] for job in self.records("jobs", *arguments)]

    def sort_newest_first(self, *fixtures):
        jobs = [self.cloud.fixtures[name] for name in fixtures or self.cloud.fixtures]
        return [j.id for j in sorted(jobs, key=lambda j: j.resource["createTime"], reverse=True)]

    def test_all_regions_take_one_request(self):
        self.assertEqual(self.list_ids(), self.sort_newest_first())
        self.assertEqual(len(self.cloud.requests), 1)

    def test_pages_are_followed(self):
        self.cloud.jobs.page_size = 2
        self.assertEqual(self.list_ids(), self.sort_newest_first())
        self.assertEqual(self.list_ids("--limit", "2"), self.sort_newest_first()[:2])

    def test_a_job_that_ends_between_pages_is_listed_once(self):
        def end_the_running_job(request):
            if "pageToken" in request.query:
                self.cloud.fixtures["buoys"].resource["currentState"] = "JOB_STATE_DRAINED"

        self.cloud.jobs.page_size = 3
        self.cloud.intercept = end_the_running_job
        self.assertEqual(max(Counter(self.list_ids()).values()), 1)

    def test_filters(self):
        orders = self.sort_newest_first("orders-failed", "orders-good")
        active = self.sort_newest_first("buoys", "vessels")
        self.assertEqual(self.list_ids("--state", "Active"), active)
        self.assertEqual(self.list_ids("--state", "JOB_STATE_DONE", "--name=orders"), orders[1:])
        self.assertEqual(len(self.list_ids("--state", "terminated")), len(self.cloud.fixtures) - 2)
        self.assertEqual(self.list_ids("--name", "NIGHT"), orders)
        self.assertEqual(self.list_ids("--region", "europe-west4"), orders)
        self.assertEqual(self.list_ids("--project", "another"), [])
        self.assert_contains(self.dfpeek("jobs", "--state", "broken", expect=2).stderr, "broken")

    def test_since_and_until_go_by_creation(self):
        newest = self.sort_newest_first()
        created = self.cloud.fixtures["orders-failed"].resource["createTime"]
        end = newest.index(self.cloud.fixtures["orders-failed"].id) + 1
        self.assertEqual(self.list_ids("--since", created), newest[:end])
        self.assertEqual(self.list_ids("--until", created, "--limit", "1"), [newest[end]])

    def test_labels_are_fetched_for_each_job(self):
        orders = self.sort_newest_first("orders-failed", "orders-good")
        self.assertEqual(self.list_ids("--label", "team=sales-data", "--label", "env"), orders)
        self.assertEqual(self.list_ids("--label", "team=sales"), [])
        self.cloud.denied.add("dataflow.jobs.get")
        done = self.dfpeek("jobs", "--label", "team", expect=3)
        self.assert_contains(done.stderr, "labels", "dataflow.jobs.get")

    def test_a_region_left_out_of_the_list_is_asked_by_itself(self):
        self.cloud.jobs.unlisted_regions.add("europe-west4")
        self.assertEqual(self.list_ids(), self.sort_newest_first())

    def test_a_silent_region_makes_the_list_partial(self):
        self.cloud.jobs.silent_regions.add("europe-west4")
        done = self.dfpeek("jobs", expect=3)
        self.assertEqual(len(parse_lines(done.stdout)), len(self.cloud.fixtures) - 2)
        self.assert_contains(done.stderr, "europe-west4")

    def test_a_failing_later_page_makes_the_list_partial(self):
        self.cloud.jobs.page_size = 2
        self.cloud.intercept = lambda r: (
            make_api_error(500, "No.") if "pageToken" in r.query else None
        )
        self.assertEqual(len(parse_lines(self.dfpeek("jobs", expect=3).stdout)), 2)

    def test_a_missing_permission_is_named(self):
        self.cloud.denied.add("dataflow.jobs.list")
        done = self.dfpeek("jobs", expect=4)
        self.assert_contains(done.stderr, "dataflow.jobs.list", "roles/dataflow.viewer")

    def test_a_missing_project_is_asked_for(self):
        del self.env["CLOUDSDK_CORE_PROJECT"]
        self.assert_contains(self.dfpeek("jobs", expect=2).stderr, "--project")


class JobSourceTest(CloudCase):
    def setUp(self):
        super().setUp()
        self.job = self.cloud.fixtures["orders-failed"]
        self.texts = count_recorded_texts("orders-failed")

    def test_each_recording_reads_as_it_does_from_its_directory(self):
        def read_content(records):
            return [{k: r[k] for k in r if k not in ("id", "source")} for r in records]

        for fixture, job in self.cloud.fixtures.items():
            with self.subTest(fixture):
                self.assert_samples(count_recorded_texts(fixture), job.id)
                local = self.records("samples", DEMO_JOBS / fixture)
                self.assertEqual(read_content(self.records("samples", job.id)), read_content(local))

    def test_a_name_is_its_newest_run(self):
        self.cloud.jobs.page_size = 1
        self.assert_samples(self.texts, "orders-nightly")
        self.assert_samples(self.texts, "orders-nightly", "--region", "europe-west4")

    def test_console_urls_need_no_list(self):
        self.env["CLOUDSDK_CORE_PROJECT"] = "another"
        for url in (
            f"{CONSOLE}/jobs/europe-west4/{self.job.id}?project=demo-project",
            f"{CONSOLE}/jobs/europe-west4/{self.job.id};step=A%2FB;mainTab=JOB_GRAPH"
            "?authuser=1&project=demo-project&pageState=(%22a%22:1)#top",
            f"{CONSOLE[8:]}/jobsDetail/locations/europe-west4/jobs/{self.job.id}?project=demo-project",
        ):
            self.assert_samples(self.texts, url)
        self.assertEqual(self.cloud.get_requests("jobs"), [])

    def test_the_region_is_found_despite_a_wrong_one(self):
        self.assert_samples(self.texts, self.job.id, "--region", "asia-east1")

    def test_without_the_list_the_configured_region_is_tried(self):
        self.cloud.denied.add("dataflow.jobs.list")
        self.assert_contains(self.dfpeek("steps", self.job.id, expect=4).stderr, "--region")
        self.env["CLOUDSDK_COMPUTE_REGION"] = "europe-west4"
        self.assert_samples(self.texts, self.job.id)

    def test_an_unknown_job_says_what_to_do(self):
        for source in ("2026-01-01_00_00_00-1", "no-such-job"):
            done = self.dfpeek("samples", source, expect=1)
            self.assert_contains(done.stderr, source, "demo-project", "dfpeek jobs")
        self.dfpeek("samples", f"{CONSOLE}/jobs?project=demo-project", expect=2)

    def test_a_job_in_a_silent_region_is_not_called_unknown(self):
        self.cloud.jobs.silent_regions.add("europe-west4")
        self.assert_contains(self.dfpeek("samples", self.job.id, expect=1).stderr, "europe-west4")

    def test_a_job_that_failed_at_launch_opens_with_a_lesser_view(self):
        self.job.launch_error = "The launch failed."
        self.assert_samples(self.texts, self.job.id)

    def test_samples_show_without_the_other_permissions(self):
        self.cloud.denied |= {"logging.logEntries.list", "dataflow.messages.list"}
        self.assert_contains(
            self.assert_samples(self.texts, self.job.id), "logging.logEntries.list"
        )

    def test_a_forbidden_bucket_names_the_permission(self):
        self.cloud.denied.add("storage.objects.list")
        done = run("samples", self.job.id, env=self.env, expect=None)
        self.assertIn(done.returncode, (3, 4))
        self.assert_contains(done.stderr, "storage.objects.list", "gs://demo-temp/tmp/")

    def test_each_spelling_of_the_temp_location(self):
        environment = self.job.resource["environment"]
        environment["sdkPipelineOptions"]["options"]["temp_location"] = None
        for prefix in (
            "gs://demo-temp/tmp/",
            "demo-temp.storage.googleapis.com/tmp",
            "gs://demo-temp",
        ):
            environment["tempStoragePrefix"] = prefix
            self.assert_samples(self.texts, self.job.id)

    def test_a_prefix_or_an_object(self):
        directory = get_samples_prefix(self.job.resource)
        self.cloud.put(f"{directory}0/000.pb", (DEMO_JOBS / "meters/samples/000.pb").read_bytes())
        self.assert_samples(self.texts, directory)
        self.assert_samples(self.texts, f"{directory}/")
        self.assert_samples(self.texts, f"{directory}/00*")
        self.assertEqual(self.cloud.get_requests("jobs", "job"), [])
        self.cloud.denied.add("storage.objects.list")
        self.assert_samples(count_recorded_texts("orders-failed", "0"), f"{directory}/000.pb")
        self.assert_contains(
            self.dfpeek("samples", directory, expect=4).stderr, "storage.objects.list"
        )
        self.assert_contains(self.dfpeek("samples", "gs://", expect=2).stderr, "gs://BUCKET")

    def test_a_missing_bucket_is_an_error(self):
        self.assert_contains(self.dfpeek("samples", "gs://nowhere/x", expect=1).stderr, "not exist")

    def test_a_saved_directory_in_a_bucket_has_its_graph(self):
        saved = DEMO_JOBS / "parcels"
        for path in (path for path in saved.rglob("*") if path.is_file()):
            url = f"gs://kept/a b/{path.relative_to(saved)}"
            self.cloud.put(url, gzip.compress(path.read_bytes()), encoding="gzip")
        self.assertEqual(self.records("steps", "gs://kept/a b"), self.records("steps", saved))

    def test_unusual_object_names(self):
        job = self.cloud.add_fixture("meters", "gs://odd/é +%2F#?&/../{}")
        self.assert_samples(count_recorded_texts("meters"), job.id, "--samples", "gs://odd")


class JobPartsTest(CloudCase):
    fixtures = ["parcels"]

    def run_pull(self, *names):
        directory = make_temp_directory(self) / "job"
        self.pulled = run("pull", self.cloud.fixtures["parcels"].id, "-o", directory, env=self.env)
        return [json.loads((directory / f"{name}.json").read_text()) for name in names]

    def test_pages_are_joined(self):
        job = self.cloud.fixtures["parcels"]
        self.cloud.jobs.page_size = 4
        messages, logs = self.run_pull("messages", "logs")
        self.assertEqual(messages["jobMessages"], job.messages)
        self.assertCountEqual(logs["entries"], job.logs)

    def test_errors_that_no_filter_can_exclude_are_read_within_the_quota(self):
        job = self.cloud.fixtures["parcels"]
        start = parse_timestamp(job.resource["createTime"])
        job.logs = [
            {
                "insertId": str(n),
                "severity": "ERROR",
                "timestamp": (start + timedelta(milliseconds=n)).isoformat(),
            }
            for n in range(8000)
        ]
        (logs,) = self.run_pull("logs")
        self.assertCountEqual([e["insertId"] for e in logs["entries"]], map(str, range(8000)))
        self.assertLessEqual(len(self.cloud.get_requests("logs")), 20)
        self.assertEqual(logs["unreadSpans"], [])
