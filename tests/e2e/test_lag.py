"""Lag from Cloud Monitoring, and stragglers and SDK problems from Dataflow."""

import json
import random
import subprocess
import threading
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.cloud_errors import make_api_error
from tests.support.live_jobs import JOB_ID, Json, format_time
from tests.support.loopback_http import Reply, Request
from tests.support.program import DFPEEK, make_environment, make_temp_directory, run
from tests.support.staged_jobs import add_staged_job, make_recent_series
from tests.support.time_series import make_autoscaling_event, make_ramp

GB = 10**9
QUERY_COUNT = 8
GROWING_BACKLOG = make_ramp(45.6 * GB, 48 * GB, 121)  # 1.2 GB an hour


def make_backlog(values: list[float], **options: Any) -> Json:
    return make_recent_series("backlog_bytes", values, stage="F56", **options)


def add_noise(values: list[float], fraction: float, seed: int) -> list[float]:
    draw = random.Random(seed)
    return [value * draw.uniform(1 - fraction, 1 + fraction) for value in values]


class LagCase(CloudCase):
    fixtures = []  # noqa: RUF012

    def setUp(self) -> None:
        super().setUp()
        self.job = add_staged_job(self.cloud)

    def diagnose(self, verdict: str, source: Any = JOB_ID, expect: int = 0) -> Any:
        record = json.loads(self.dfpeek("diagnose", source, expect=expect).stdout)
        self.assertEqual(record["verdict"], verdict, record)
        return record

    def get_symptom(self, kind: str = "lagging", source: Any = JOB_ID) -> Any:
        (symptom,) = self.diagnose("unhealthy", source)["symptoms"]
        self.assertEqual(symptom["kind"], kind)
        return symptom


class Lagging(LagCase):
    def test_growing_backlog_with_workers_at_their_maximum(self) -> None:
        self.job.time_series = [make_backlog(GROWING_BACKLOG, delay=7)]
        self.job.autoscaling_events = [
            make_autoscaling_event(format_time(200), 2),
            make_autoscaling_event(format_time(100), 8),
        ]
        symptom = self.get_symptom()
        self.assertEqual(symptom["step"], "Read")
        self.assertRegex(
            symptom["text"], r"\(Read, Parse\).*backlog of 48(\.0)? GB, growing 1.2 GB"
        )
        self.assertIn("at their maximum of 8", symptom["text"])
        self.assertIn("--max_num_workers", symptom["advice"])

    def test_in_flight_update_overrides_the_maximum(self) -> None:
        self.job.time_series = [make_backlog(GROWING_BACKLOG)]
        self.job.autoscaling_events = [make_autoscaling_event(format_time(100), 8)]
        self.job.resource["runtimeUpdatableParams"] = {"maxNumWorkers": 20}
        symptom = self.get_symptom()
        self.assertIn("8 of 20", symptom["text"])
        self.assertNotIn("--max_num_workers", symptom["advice"])

    def test_names_the_first_stage_that_is_behind_by_name_or_id(self) -> None:
        for labels, step in [("F7 F56", "Read"), ("S01 S16", "Read"), ("F7", "Group")]:
            self.job.time_series = [
                make_recent_series("per_stage_data_watermark_age", make_ramp(9, 3609, 61), stage=s)
                for s in labels.split()
            ]
            self.assertEqual(self.get_symptom()["step"], step)

    def test_names_the_bottleneck_and_its_current_cause(self) -> None:
        self.job.time_series = [
            make_backlog(GROWING_BACKLOG),
            make_recent_series("is_bottleneck", [True] * 9, 12, stage="F7", likely_cause="OTHER"),
            make_recent_series("is_bottleneck", [True] * 9, stage="F7", likely_cause="HOT_KEYS"),
            make_recent_series("is_bottleneck", [True, False], stage="F56", likely_cause="OTHER"),
        ]
        symptom = self.get_symptom()
        self.assertIn(
            "(Group, Weigh, Store) is the bottleneck; likely cause: hot keys", symptom["text"]
        )
        self.assertIn("with_hot_key_fanout", symptom["advice"])

    def test_high_and_not_falling(self) -> None:
        cases = [
            make_recent_series("system_lag", [1800] * 90),
            make_backlog(make_ramp(100 * GB, 48 * GB, 20) + [48 * GB] * 30),
            *(make_backlog(add_noise([48 * GB] * 90, 0.1, seed)) for seed in range(6)),
        ]
        for index, series in enumerate(cases):
            with self.subTest(index):
                self.job.time_series = [series]
                self.get_symptom()

    def test_pages_and_unaggregated_series(self) -> None:
        self.cloud.monitoring.page_size = 50
        self.cloud.monitoring.applies_aggregation = False
        self.job.time_series = [make_backlog(GROWING_BACKLOG), make_backlog([0] * 121)]
        self.assertIn("growing 1.2 GB an hour", self.get_symptom()["text"])

    def test_job_that_ended_is_read_up_to_its_end(self) -> None:
        self.job.resource |= {
            "currentState": "JOB_STATE_CANCELLED",
            "currentStateTime": format_time(1000),
        }
        self.job.time_series = [make_backlog(GROWING_BACKLOG, delay=1002)]
        self.assertIn("when the job ended", self.get_symptom()["text"])


class Demo(LagCase):
    def test_vessels_is_behind_its_stuck_step(self) -> None:
        symptoms = {s["kind"]: s for s in self.diagnose("unhealthy", "demo:vessels")["symptoms"]}
        self.assertEqual(symptoms["stuck"]["step"], "LookUpVessel")
        self.assert_contains(symptoms["lagging"]["text"], "LookUpVessel", "maximum of 8")


class Healthy(LagCase):
    def test_series_that_resemble_lag(self) -> None:
        watermark = "per_stage_data_watermark_age"
        cases = {
            "draining": [make_backlog(add_noise(make_ramp(90 * GB, 48 * GB, 90), 0.01, 0))],
            "draining after growth, with an old watermark": [
                make_backlog(make_ramp(0, 60 * GB, 100) + make_ramp(59 * GB, 50 * GB, 10)),
                make_recent_series(watermark, make_ramp(60, 6660, 110), stage="F7"),
            ],
            "past spike": [make_recent_series("system_lag", make_ramp(5, 2400, 40) + [5] * 6)],
            "one outlier": [make_recent_series("system_lag", [5] * 60 + [900])],
            "steady small lag": [make_recent_series("system_lag", add_noise([40] * 90, 0.5, 0))],
            "sawtooth": [
                make_recent_series(watermark, [60 * (i % 60) for i in range(175)], stage="F7")
            ],
            "seconds of work": [
                make_backlog([20 * GB] * 60),
                make_recent_series("estimated_backlog_processing_time", [9] * 60, stage="F56"),
            ],
            "stage that stopped reporting": [make_backlog(GROWING_BACKLOG, delay=90)],
            "no series": [],
        }
        for name, series in cases.items():
            with self.subTest(name):
                self.job.time_series = series
                self.diagnose("healthy")

    def test_draining_backlog_is_a_note(self) -> None:
        self.job.time_series = [make_backlog(make_ramp(60 * GB, 48 * GB, 61))]
        (note,) = self.diagnose("healthy")["notes"]
        self.assertRegex(note["text"], r"catching up.*falling 12(\.0)? GB an hour")

    def test_watermark_age_within_the_window_size(self) -> None:
        self.job.time_series = [make_recent_series("data_watermark_age", make_ramp(0, 7200, 121))]
        self.get_symptom()
        window = self.job.resource["pipelineDescription"]["originalPipelineTransform"][1]
        window["displayData"] = [{"key": "size", "durationValue": "86400s"}]
        self.diagnose("healthy")

    def test_window_size_from_a_recorded_pipeline(self) -> None:
        """The longest windows of the buoys job are 4 minutes."""
        job = self.cloud.add_fixture("buoys", samples="")
        for minutes, is_lagging in (33, False), (35, True):
            job.time_series = [make_recent_series("data_watermark_age", [60 * minutes] * 30)]
            (record,) = self.records("diagnose", job.id)
            kinds = [symptom["kind"] for symptom in record["symptoms"]]
            self.assertEqual("lagging" in kinds, is_lagging)

    def test_job_that_started_minutes_ago(self) -> None:
        job = add_staged_job(self.cloud, age_minutes=12)
        job.time_series = [make_backlog(make_ramp(40 * GB, 48 * GB, 9), delay=1)]
        self.diagnose("healthy")


class Gaps(LagCase):
    def test_denial_names_the_role(self) -> None:
        self.cloud.denied.add("monitoring.timeSeries.list")
        (gap,) = self.diagnose("unknown")["gaps"]
        self.assertIn("roles/monitoring.viewer", gap)

    def test_disabled_api(self) -> None:
        error = make_api_error(403, "Cloud Monitoring API has not been used in project 1 before.")
        self.cloud.intercept = lambda request: error if request.kind == "series" else None
        (gap,) = self.diagnose("unknown")["gaps"]
        self.assertIn("Enable that API", gap)

    def test_partial_reply(self) -> None:
        for fields in {"executionErrors": [{"message": "zone-b"}]}, {"unreachable": ["zone-b"]}:
            self.cloud.monitoring.extra_fields = fields
            self.job.time_series = []
            self.assertIn("zone-b", self.diagnose("unknown")["gaps"][0])
            self.job.time_series = [make_backlog(GROWING_BACKLOG)]
            self.assertIn("zone-b", self.diagnose("unhealthy")["gaps"][0])

    def test_one_failed_query(self) -> None:
        for metric, verdict in ("backlog_bytes", "unknown"), ("is_bottleneck", "healthy"):

            def fail_query(request: Request, metric: str = metric) -> Reply | None:
                is_match = metric in request.query.get("filter", "")
                return make_api_error(400, "Invalid.") if is_match else None

            self.cloud.intercept = fail_query
            self.diagnose(verdict)

    def test_execution_details_are_optional(self) -> None:
        for status in 400, 403, 404, 500:
            error = make_api_error(status, "Experimental.")
            self.cloud.intercept = lambda r, e=error: e if r.kind == "stages" else None  # type: ignore[misc]
            self.assertEqual(self.diagnose("healthy")["gaps"], [])


class Requests(LagCase):
    def test_only_a_verdict_on_a_started_streaming_job_queries_monitoring(self) -> None:
        for command in "steps", "exceptions", "samples", "profile":
            run(command, JOB_ID, env=self.env, expect=None)
        for state in "DONE", "QUEUED":
            add_staged_job(self.cloud, state)
            self.dfpeek("diagnose", JOB_ID)
        self.assertEqual(self.cloud.get_requests("series"), [])

    def test_health_requests_share_the_round_trip_of_the_messages(self) -> None:
        """All arrive although none is answered, so none adds a serial round trip."""
        unanswered: set[tuple[str, str]] = set()
        has_all = threading.Event()

        def withhold_reply(request: Request) -> Reply | None:
            if request.kind not in ("series", "stages", "messages"):
                return None
            unanswered.add((request.kind, request.query.get("filter", "")))
            if len(unanswered) == QUERY_COUNT + 2:
                has_all.set()
            return Reply(200, b"{}", delay=3600)

        self.cloud.intercept = withhold_reply
        command = [DFPEEK, "diagnose", JOB_ID]
        with subprocess.Popen(command, env=make_environment(self.env)) as process:
            has_all.wait(timeout=60)
            process.kill()
        self.assertEqual(len(unanswered), QUERY_COUNT + 2)

    def test_pulled_directory_gives_the_same_symptom(self) -> None:
        self.job.time_series = [make_backlog(GROWING_BACKLOG)]
        self.job.autoscaling_events = [make_autoscaling_event(format_time(100), 8)]
        directory = make_temp_directory(self) / "pulled"
        run("pull", JOB_ID, "-o", directory, env=self.env)
        self.assert_contains(self.get_symptom(source=directory)["text"], "48", "maximum of 8")

        # As 0.1.0 wrote it.
        for name in "time-series.json", "stages.json":
            (directory / name).unlink()
        self.assertIn("lag and backlog", self.diagnose("unknown", directory)["gaps"][0])


class Stages(LagCase):
    def add_straggler(self, causes: Json) -> None:
        job = add_staged_job(self.cloud, type="JOB_TYPE_BATCH")
        straggler = {"batchStraggler": {"startTime": format_time(50), "causes": causes}}
        self.cloud.jobs.page_size = 1
        job.stages = [
            {
                "stageId": "S16",
                "state": "EXECUTION_STATE_SUCCEEDED",
                "startTime": format_time(80),
                "endTime": format_time(60),
            },
            {
                "stageId": "F7",
                "state": "EXECUTION_STATE_RUNNING",
                "startTime": format_time(60),
                "endTime": format_time(-60),
                "progress": {"currentProgress": 0.75},
                "stragglerSummary": {"totalStragglerCount": "3", "recentStragglers": [straggler]},
            },
        ]

    def test_straggler_with_a_hot_key(self) -> None:
        keys = {
            "1": {"hotKeyAge": "60s", "key": "pear"},
            "2": {"hotKeyAge": "2700.5s", "key": "quince"},
        }
        self.add_straggler({"hot_key": {"hotKey": {"detectedHotKeys": keys}}})
        symptom = self.get_symptom("hot-key")
        self.assertEqual(symptom["step"], "Group")
        self.assert_contains(symptom["text"], "'quince'", "45m")
        redacted = run("diagnose", JOB_ID, "--redact", "fruit", env=self.env).stdout
        self.assertIn("hot key", redacted)
        self.assertNotIn("quince", redacted)

    def test_straggler_without_a_cause_is_a_note(self) -> None:
        self.add_straggler({})
        (note,) = self.diagnose("healthy")["notes"]
        self.assertIn("3 stragglers", note["text"])
        page = run("diagnose", JOB_ID, env=self.env).stdout
        self.assert_contains(page, "(Read, Parse): succeeded in 20m", "running for 1h", "75% done")

    def test_sdk_problems_are_notes(self) -> None:
        self.job.resource["jobMetadata"]["sdkVersion"] |= {
            "sdkSupportStatus": "UNSUPPORTED",
            "bugs": [{"type": "DATALOSS", "severity": "SEVERE", "uri": "https://example.com/1"}],
        }
        texts = " ".join(note["text"] for note in self.diagnose("healthy")["notes"])
        self.assert_contains(texts, "2.70.0 is no longer supported", "data loss", "example.com/1")
