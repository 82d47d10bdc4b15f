"""Symptoms and differences that element counts show, on jobs without samples."""

import json
import tempfile
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.cloud_jobs import ServedJob
from tests.support.counted_jobs import CountedJob
from tests.support.program import run

STEP = "Ingest/Orders/Validate"
LEAF = f"{STEP}/ParMultiDo(Validate)"


def make_filtering_job(output_count: int, row_count: int = 1_000_000) -> CountedJob:
    job = CountedJob(row_count).add_step(LEAF, output_count)
    return job.add_step("Ingest/Orders/Format", output_count).add_step("WriteRows", 0)


def make_branching_job(tag: str, side_count: int, consumer: str) -> CountedJob:
    main_count = 1_000_000 - side_count
    job = CountedJob().add_step(LEAF, {"output": main_count, tag: side_count})
    job.add_step("Ingest/Orders/DropInvalid", main_count).add_step("WriteRows", 0)
    job.add_step("ToJson", side_count, reads=(LEAF, tag))
    return job.add_step(f"{consumer}/StreamingInserts/ParMultiDo(Insert)", 0)


class CountsCase(CloudCase):
    fixtures = []

    def add_job(self, job: ServedJob) -> str:
        self.cloud.jobs.by_id[job.id] = job
        return job.id

    def diagnose(self, *arguments: str) -> Any:
        return json.loads(run("diagnose", *arguments, "--format", "json", env=self.env).stdout)

    def assert_symptom(self, report: Any, kind: str, step: str, *phrases: str) -> None:
        self.assertEqual(report["verdict"], "unhealthy")
        self.assertEqual([(s["kind"], s["step"]) for s in report["symptoms"]], [(kind, step)])
        self.assert_contains(report["symptoms"][0]["text"], *phrases)

    def assert_healthy(self, job: ServedJob) -> None:
        report = self.diagnose(self.add_job(job))
        self.assertEqual((report["verdict"], report["symptoms"]), ("healthy", []))


class DeadLetters(CountsCase):
    def test_tag_or_consumer_marks_the_error_output(self) -> None:
        for tag, consumer in (("failedRows", "WriteOther"), ("out1", "WriteToDLQ")):
            with self.subTest(tag):
                job = self.add_job(make_branching_job(tag, 400_000, consumer).serve())
                self.assert_symptom(self.diagnose(job), "dead-letters", STEP, "40%", consumer)

    def test_side_output_that_is_no_error_is_healthy(self) -> None:
        self.assert_healthy(make_branching_job("deadline", 400_000, "WriteBadges").serve())

    def test_running_job(self) -> None:
        job = make_branching_job("errors", 400_000, "WriteErrors").serve(state="RUNNING")
        self.assert_symptom(self.diagnose(self.add_job(job)), "dead-letters", STEP, "has sent 40%")

    def test_dozen_in_a_million_is_healthy(self) -> None:
        self.assert_healthy(make_branching_job("errors", 12, "WriteErrors").serve())

    def test_refused_metrics_give_unknown(self) -> None:
        job = self.add_job(make_branching_job("errors", 400_000, "WriteErrors").serve())
        self.cloud.denied.add("dataflow.metrics.get")
        report = self.diagnose(job)
        self.assertEqual(report["verdict"], "unknown")
        self.assertIn("dataflow.metrics.get", " ".join(report["gaps"]))


class LowOutput(CountsCase):
    def test_drop_against_last_successful_run_survives_pull(self) -> None:
        good = self.add_job(make_filtering_job(980_000).serve("sales-20260517-0300", days_ago=3))
        self.add_job(make_filtering_job(1000).serve("sales-20260518-0300", "FAILED", days_ago=2))
        self.add_job(make_filtering_job(1000).serve("sales-eu-20260519-0300", days_ago=1))
        job = self.add_job(make_filtering_job(1000).serve("sales-20260520-0300"))
        self.assert_symptom(self.diagnose(job), "low-output", STEP, "0.1%", "98%", good)
        with tempfile.TemporaryDirectory() as directory:
            run("pull", job, "-o", directory, env=self.env)
            self.cloud.jobs.by_id.clear()
            self.assert_symptom(self.diagnose(directory), "low-output", STEP, "0.1%", "98%", good)

    def test_inserted_step_is_named(self) -> None:
        old = CountedJob().add_step("Ingest/Orders/Format", 1_000_000).add_step("WriteRows", 0)
        self.add_job(old.serve(days_ago=1))
        report = self.diagnose(self.add_job(make_filtering_job(1000).serve()))
        self.assert_symptom(report, "low-output", STEP, "0.1%", "100%")

    def test_empty_output_may_have_no_count(self) -> None:
        self.add_job(make_filtering_job(980_000).serve(days_ago=1))
        job = make_filtering_job(0)
        job.metrics = [m for m in job.metrics if m["scalar"] > 7 or "Impulse" in str(m)]
        self.assert_symptom(self.diagnose(self.add_job(job.serve())), "low-output", STEP, "(0 of")

    def test_running_batch_is_not_judged(self) -> None:
        self.add_job(make_filtering_job(980_000).serve(days_ago=1))
        job = make_filtering_job(1000).serve(state="RUNNING")
        job.resource["type"] = "JOB_TYPE_BATCH"
        self.assert_healthy(job)

    def test_search_needs_a_steep_drop(self) -> None:
        def count_listings(output_count: int) -> int:
            job = self.add_job(make_filtering_job(output_count).serve())
            self.diagnose(job, "--region", "us-central1")
            return len(self.cloud.get_requests("jobs"))

        self.assertEqual([count_listings(980_000), count_listings(1000)], [0, 1])

    def test_baseline_replaces_the_search(self) -> None:
        good = self.add_job(make_filtering_job(980_000).serve("other", days_ago=1))
        report = self.diagnose(self.add_job(make_filtering_job(1000).serve()), "--baseline", good)
        self.assert_symptom(report, "low-output", STEP, "98% in the baseline")

    def test_selective_filter_is_healthy(self) -> None:
        self.assert_healthy(make_filtering_job(1000).serve())
        self.add_job(make_filtering_job(1400).serve(days_ago=1))
        self.assert_healthy(make_filtering_job(1000).serve())

    def test_combiner_is_healthy(self) -> None:
        def make_combining_job(key_count: int) -> CountedJob:
            return CountedJob().add_step("Totals/GroupByKey", key_count).add_step("WriteRows", 0)

        self.add_job(make_combining_job(90_000).serve(days_ago=1))
        self.assert_healthy(make_combining_job(40).serve())


class LateData(CountsCase):
    def make_job(self, dropped_count: int) -> ServedJob:
        job = CountedJob().add_step("Totals/PerMinute/GroupByKey", 900).add_step("WriteRows", 0)
        value = {"scalar": dropped_count}
        job.add_user_metric("Totals/PerMinute/GroupByKey", "droppedDueToLateness", value)
        return job.serve()

    def test_dropped_share_is_a_symptom(self) -> None:
        report = self.diagnose(self.add_job(self.make_job(120_000)))
        self.assert_symptom(report, "late-data", "Totals/PerMinute", "12%", "120,000")

    def test_few_dropped_elements_are_healthy(self) -> None:
        self.assert_healthy(self.make_job(3))


class Diff(CountsCase):
    def list_changes(self, old: ServedJob, new: ServedJob) -> list[tuple[Any, ...]]:
        self.add_job(old)
        records = self.records("diff", self.add_job(new))
        return [(r["kind"], r["step"], r["old"], r["new"]) for r in records]

    def test_low_output(self) -> None:
        changes = self.list_changes(
            make_filtering_job(980_000).serve("sales-41", days_ago=1),
            make_filtering_job(1000).serve("sales-42"),
        )
        self.assertEqual(changes, [("element_count", STEP, 980_000, 1000)])

    def test_twice_the_input_is_one_change(self) -> None:
        old = make_filtering_job(500_000).add_user_metric(LEAF, "skipped", {"scalar": 500_000})
        new = make_filtering_job(1_000_000, 2_000_000)
        new.add_user_metric(LEAF, "skipped", {"scalar": 1_000_000})
        changes = self.list_changes(old.serve(days_ago=1), new.serve(minutes=38))
        self.assertEqual(changes, [("element_count", "Read/ParDo(ReadRows)", 1_000_000, 2_000_000)])

    def test_counter_and_duration(self) -> None:
        new = make_filtering_job(500_000).add_user_metric(LEAF, "no_price", {"scalar": 9000})
        changes = self.list_changes(
            make_filtering_job(500_000).serve(days_ago=1), new.serve(minutes=90)
        )
        self.assertEqual(changes, [("counter", STEP, 0, 9000), ("duration", None, 1200, 5400)])

    def test_no_difference_names_what_was_compared(self) -> None:
        self.add_job(make_filtering_job(1000).serve(days_ago=1))
        done = run("diff", self.add_job(make_filtering_job(1000).serve()), env=self.env)
        self.assertIn("No difference in steps, counts, duration or exceptions.", done.stdout)

    def test_no_successful_run(self) -> None:
        job = self.add_job(make_filtering_job(1000).serve())
        self.assertIn("No earlier run named sales", self.dfpeek("diff", job, expect=1).stderr)


class StepRecords(CountsCase):
    def test_shares_tags_and_metrics(self) -> None:
        job = make_branching_job("errors", 400_000, "WriteErrors")
        sizes = {"count": 4, "sum": 50, "min": 2, "max": 30}
        job.add_user_metric(LEAF, "rows", {"scalar": 5})
        job.add_user_metric(LEAF, "size", {"distribution": sizes})
        job.add_user_metric(LEAF, "size_MAX", {"scalar": 30})
        context = {"output_user_name": f"{LEAF}-out1"}
        job.add_update("dataflow/v1b3", "MeanByteCount", context, {"scalar": 212})
        [step] = self.records("steps", self.add_job(job.serve()), "--step", LEAF)
        self.assertEqual(step["share"], 0.6)
        self.assertEqual(
            [(o["tag"], o["share"], o["is_error"], o["mean_bytes"]) for o in step["outputs"]],
            [(None, 0.6, False, None), ("errors", 0.4, True, 212)],
        )
        self.assertEqual(step["counters"], [{"name": "rows", "namespace": "app", "value": 5}])
        self.assertEqual(
            step["distributions"],
            [{"name": "size", "namespace": "app", "mean": 12.5, "count": 4, "min": 2, "max": 30}],
        )
