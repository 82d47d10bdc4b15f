"""Commands download only the sample files that they need, and say nothing false of the others."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import START_TIME, format_time, make_trace
from tests.support.program import make_temp_directory, run
from tests.support.sample_files import SampledElement, encode_response, print_element
from tests.support.week_job import WeekJob

FILE_COUNT = 200
SINCE_MINUTES = 600
SINCE = format_time(SINCE_MINUTES)
CLOCK_SKEW_MINUTES = 1
OTHER_JOB_ID = "2026-05-04_04_00_00-9999888877776666555"


class SkippedFilesCase(CloudCase):
    fixtures = []  # noqa: RUF012

    def make_job(self, **options: Any) -> WeekJob:
        job = WeekJob(self.cloud, **options)
        job.write_week(FILE_COUNT)
        job.write_failure(8000, "ValueError: bruised", {"crate": -1})
        job.write_failure(3, "KeyError: 'crate'", {"pallet": 7})
        # The worker's clock is ahead, so the sample is newer than its file.
        job.write_file(SINCE_MINUTES + CLOCK_SKEW_MINUTES / 2)
        return job

    def list_recent_files(self, job: WeekJob) -> list[int]:
        return job.list_files_between(SINCE_MINUTES + CLOCK_SKEW_MINUTES)

    def get_diagnosis(self, *arguments: Any) -> Any:
        return self.records("diagnose", *arguments)[0]


class SinceTest(SkippedFilesCase):
    def test_commands_download_only_recent_files_and_give_the_same_result(self) -> None:
        for command in ("diagnose", "exceptions", "steps"):
            with self.subTest(command):
                self.cloud.requests.clear()
                job = self.make_job()
                result = self.records(command, job.id, "--since", SINCE)
                self.assertEqual(job.list_downloads(), self.list_recent_files(job))

                self.cloud.requests.clear()
                job = self.make_job(is_rewritten=True)
                self.assertEqual(result, self.records(command, job.id, "--since", SINCE))
                self.assertEqual(len(job.list_downloads()), len(job.minutes_ago))

    def test_diff_skips_the_old_files_of_both_runs(self) -> None:
        results = []
        for is_rewritten in (True, False):
            self.cloud.requests.clear()
            old = WeekJob(self.cloud, OTHER_JOB_ID, is_rewritten)
            old.write_week(FILE_COUNT)
            new = self.make_job(is_rewritten=is_rewritten)
            results.append(self.records("diff", old.id, new.id, "--since", SINCE))
        self.assertIn("KeyError", json.dumps(results[0]))
        self.assertEqual(results[0], results[1])
        for job in (old, new):
            self.assertEqual(job.list_downloads(), self.list_recent_files(job))

    def test_a_baseline_run_is_read_completely(self) -> None:
        baseline = WeekJob(self.cloud, OTHER_JOB_ID)
        baseline.write_week(FILE_COUNT)
        self.get_diagnosis(self.make_job().id, "--since", SINCE, "--baseline", baseline.id)
        self.assertEqual(baseline.list_downloads(), list(range(FILE_COUNT)))

    def test_a_job_with_only_old_files_is_not_said_to_have_no_samples(self) -> None:
        job = WeekJob(self.cloud)
        job.write_file(5000)
        diagnosis = self.get_diagnosis(job.id, "--since", SINCE)
        self.assertEqual((diagnosis["verdict"], diagnosis["gaps"]), ("healthy", []))
        for command in ("diagnose", "exceptions", "steps"):
            done = run(command, job.id, "--since", SINCE, env=self.env)
            self.assertNotRegex(done.stdout + done.stderr, "none holds|no sample files|No sample")
        self.assertEqual(job.list_downloads(), [])
        done = run("exceptions", job.id, "--since", SINCE, env=self.env)
        self.assertIn("files that were read nor the job's messages and logs show", done.stderr)

    def test_the_modification_time_of_a_local_file_hides_no_sample(self) -> None:
        directory, pulled = make_temp_directory(self), make_temp_directory(self)
        now = int(START_TIME.timestamp())
        # A reproducible archive's times, and that of a ZIP file from another time zone.
        for index, modified in enumerate((0, 315532800, now - 12 * 3600)):
            sample = SampledElement(print_element(str(index)), now, "ValueError: bruised")
            path = directory / f"{index}.pb"
            path.write_bytes(encode_response({"Read.out0": [sample]}))
            os.utime(path, (modified, modified))
        run("pull", directory, "-o", pulled, "--since", SINCE)
        for source in (directory, pulled):
            records = self.records("samples", source, "--since", SINCE)
            self.assertEqual([record["value"] for record in records], [0, 1, 2])
            (group,) = self.records("exceptions", source, "--since", SINCE)
            self.assertEqual(group["count"], 3)

    def test_until_skips_nothing_since_a_later_file_can_hold_an_earlier_sample(self) -> None:
        job = self.make_job(is_rewritten=True)
        groups = self.records("exceptions", job.id, "--until", SINCE)
        self.assertEqual([(g["type"], len(g["inputs"])) for g in groups], [("ValueError", 1)])


class LimitTest(SkippedFilesCase):
    def test_the_files_of_other_steps_do_not_increase_the_downloads(self) -> None:
        job = WeekJob(self.cloud)
        for step in ("Read", "Weigh"):
            for _ in range(500):
                job.write_file(1, step)
        (record,) = self.records("samples", job.id, "--step", "Weigh", "--limit", "1")
        self.assertEqual(record["value"], {"crate": 500})
        self.assertLess(len(job.list_downloads()), 250)


class PullTest(SkippedFilesCase):
    def setUp(self) -> None:
        super().setUp()
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory())) / "pulled"
        self.job = self.make_job()

    def pull(self, *options: str) -> str:
        return run("pull", self.job.id, "-o", self.directory, *options, env=self.env).stderr

    def read_manifest_header(self) -> Any:
        return json.loads((self.directory / "dfpeek-pull.jsonl").read_text().splitlines()[0])

    def test_since_saves_only_recent_files_and_the_directory_says_so(self) -> None:
        recent = self.list_recent_files(self.job)
        omitted_count = len(self.job.minutes_ago) - len(recent)
        note = f"pull --since left out {omitted_count} sample files"
        self.assertIn(note, self.pull("--since", SINCE))
        self.assertEqual(self.job.list_downloads(), recent)
        header = self.read_manifest_header()
        self.assertEqual(
            (header["version"], header["files"], header["omitted_files"]),
            (1, len(recent), omitted_count),
        )
        self.assertIn(note, self.dfpeek("samples", self.directory).stderr)
        self.assertEqual(
            self.records("exceptions", self.directory, "--since", SINCE),
            self.records("exceptions", self.job.id, "--since", SINCE),
        )
        self.assertEqual(self.get_diagnosis(self.directory, "--since", SINCE)["gaps"], [])
        (gap,) = self.get_diagnosis(self.directory)["gaps"]
        self.assertIn(f"partial: {len(recent)} of {len(self.job.minutes_ago)} files", gap)
        page = run("diagnose", self.directory).stdout
        self.assert_contains(page, "bruised", "None is in the sample files that were read")

    def test_a_later_pull_completes_the_directory_and_since_never_shrinks_it(self) -> None:
        self.pull("--since", SINCE)
        for options in ((), ("--since", SINCE)):
            self.assertNotIn("left out", self.pull(*options))
            self.assertNotIn("omitted_files", self.read_manifest_header())
            self.assertEqual(self.job.list_downloads(), list(range(len(self.job.minutes_ago))))
            groups = self.records("exceptions", self.directory)
            self.assertEqual(
                {(group["type"], len(group["inputs"])) for group in groups},
                {("KeyError", 1), ("ValueError", 1)},
            )

    def test_an_exception_that_omitted_files_may_hold_is_neither_new_nor_gone(self) -> None:
        other = WeekJob(self.cloud, OTHER_JOB_ID)
        other.write_failure(5, "OSError: logged", {"crate": -2})
        for job in (self.job, other):
            job.write_file(5000, error=make_trace("TypeError: sampled"), transform="weigh")
        self.pull("--since", SINCE)
        groups = self.records("exceptions", other.id, "--baseline", self.directory)
        self.assertEqual(
            {group["type"]: group["new"] for group in groups}, {"OSError": True, "TypeError": None}
        )
        for runs in ((self.directory, other.id), (other.id, self.directory)):
            done = run("diff", *runs, "--format", "jsonl", env=self.env)
            self.assertIn("OSError: logged", done.stdout)
            self.assertNotIn("TypeError", done.stdout)
            self.assertRegex(done.stderr, "run has .*TypeError: sampled.* is unknown")

    def test_diff_exits_with_0_only_if_no_omitted_file_can_match(self) -> None:
        self.pull("--since", SINCE)
        arguments = ("diff", self.directory, self.directory, "--exit-code")
        self.assertIn("No difference", run(*arguments, expect=3).stdout)
        self.assertIn("No difference", run(*arguments, "--since", SINCE, expect=0).stdout)

    def test_since_applies_to_a_prefix_without_a_job(self) -> None:
        run("pull", "gs://orchard/temp/", "-o", self.directory, "--since", SINCE, env=self.env)
        self.assertEqual(self.job.list_downloads(), self.list_recent_files(self.job))

    def test_an_invalid_time_is_a_usage_error(self) -> None:
        done = run("pull", self.job.id, "-o", self.directory, "--since", "soon", expect=2)
        self.assertIn("--since", done.stderr)


class DoctorTest(SkippedFilesCase):
    def get_samples_finding(self, job: WeekJob) -> Any:
        (finding,) = [one for one in self.records("doctor", job.id) if one["check"] == "samples"]
        return finding

    def test_reads_only_the_newest_files(self) -> None:
        job = WeekJob(self.cloud)
        job.write_week(FILE_COUNT)
        finding = self.get_samples_finding(job)
        self.assertEqual(job.list_downloads(), list(range(FILE_COUNT - 20, FILE_COUNT)))
        self.assertEqual(finding["level"], "ok")
        self.assert_contains(finding["text"], "lie in 20 files", "leaves out 180 older files")

    def test_reads_on_until_a_file_holds_a_sample(self) -> None:
        job = WeekJob(self.cloud)
        job.write_week(FILE_COUNT)
        names = [f"temp/{job.id}/shuffle/{number:07}.pb" for number in range(1000, 1030)]
        self.cloud.put_many("orchard", names, b"\xff" * 40, format_time(-1))
        self.assertEqual(self.get_samples_finding(job)["level"], "ok")
        self.assertEqual({*job.list_downloads()}, {*range(130, FILE_COUNT), *range(1000, 1030)})
