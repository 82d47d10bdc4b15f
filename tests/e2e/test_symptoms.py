"""Each symptom, and a healthy job that resembles it, without samples or a staged pipeline."""

import json
from collections import Counter
from typing import Any
from unittest import mock

from tests.support.cloud_case import CloudCase
from tests.support.cloud_jobs import ServedJob
from tests.support.described_jobs import DescribedJob
from tests.support.live_jobs import Json, format_time, make_entry, make_trace
from tests.support.loopback_http import Connection, Reply
from tests.support.program import run
from tests.support.staged_jobs import make_recent_series
from tests.support.time_series import make_autoscaling_event, make_ramp
from tests.support.tmux import Terminal

GB = 10**9
LULL = """Operation ongoing in bundle process_bundle-77-12 for PTransform{{name=LookUpOwner, \
state=process-msecs}} for at least {seconds:.2f} seconds without outputting or completing.
Current Traceback:
  File "/usr/local/lib/python3.12/threading.py", line 1032, in _bootstrap
    self._bootstrap_inner()
  File "/app/tolls/owners.py", line 61, in process
    reply = requests.get(url)
  File "/usr/local/lib/python3.12/socket.py", line 720, in readinto
    return self._sock.recv_into(b)
"""
HOT_KEY = "A hot key 'gantry-9' was detected in step 'Sum/GroupByKey/Read' with age of '2700s'."


def make_tolls(billed_count: int = 1_000_000) -> DescribedJob:
    job = DescribedJob().add_step("LookUpOwner", 1_000_000).add_step("KeepBillable", billed_count)
    job.begin_stage("F4").add_step("Sum/GroupByKey", 400, kind="GROUP_BY_KEY_KIND")
    return job.add_step("Sum/Combine", 400).add_step("WriteInvoices/Write")


def make_stage_series(metric: str, values: list[Any], stage: str = "F31") -> Json:
    return make_recent_series(metric, values, stage=stage)


def add_lulls(job: ServedJob, minutes_ago: int) -> None:
    for minutes in range(5, 61, 5):
        text = LULL.format(seconds=minutes * 60 + 1.2)
        job.logs.append(make_entry(text, minutes_ago + 60 - minutes, severity="WARNING"))


def add_hot_key_straggler(job: ServedJob, **key: str) -> None:
    causes = {"hot_key": {"hotKey": {"detectedHotKeys": {"1": {"hotKeyAge": "3000s", **key}}}}}
    straggler = {"batchStraggler": {"startTime": format_time(50), "causes": causes}}
    job.stages = [
        {
            "stageId": "F4",
            "state": "EXECUTION_STATE_RUNNING",
            "startTime": format_time(60),
            "stragglerSummary": {"totalStragglerCount": "1", "recentStragglers": [straggler]},
        }
    ]


class SymptomCase(CloudCase):
    fixtures = []  # noqa: RUF012

    def assert_diagnosis(
        self, job: ServedJob, symptoms: list[tuple[str, str]], cause: str | None = None
    ) -> str:
        """`symptoms` holds each kind and step. Returns the text page."""
        code = 5 if symptoms else 0
        page = run("diagnose", job.id, env=self.env).stdout
        done = run("diagnose", job.id, "--format=json", "--exit-code", env=self.env, expect=code)
        report = json.loads(done.stdout)
        self.assertEqual([(one["kind"], one["step"]) for one in report["symptoms"]], symptoms)
        self.assertEqual(report["verdict"], "unhealthy" if symptoms else "healthy")
        self.assertEqual(report["cause"], cause)
        return page

    def assert_evidence(self, job: ServedJob, symptom: str, *evidence: str) -> None:
        """The UI opens on Health, and Enter on `symptom` shows `evidence`."""
        terminal = Terminal.for_test(self, job.id, size=(120, 30), env=self.env)
        terminal.wait_for("─ Health ─", symptom)
        terminal.press("Enter")
        terminal.wait_for(*evidence, without="─ Health ─")
        terminal.press("6")
        terminal.wait_for("─ Health ─", symptom)


class Lag(SymptomCase):
    def serve_backlog(self, first: float, last: float) -> ServedJob:
        job = make_tolls().serve(self.cloud)
        job.autoscaling_events = [make_autoscaling_event(format_time(300), 12)]
        job.time_series = [
            make_stage_series("backlog_bytes", make_ramp(first, last, 61)),
            make_stage_series("backlog_bytes", [0] * 61, "F4"),
            make_recent_series("system_lag", [8] * 30 + [45] + [8] * 30),
            make_recent_series("data_watermark_age", [20] * 61),
            make_recent_series(
                "elements_produced_count",
                [30_000] * 61,
                ptransform="ReadPassages/Read",
                pcollection="ReadPassages/Read.out0",
            ),
        ]
        return job

    def test_growing_backlog(self) -> None:
        job = self.serve_backlog(12 * GB, 48 * GB)
        page = self.assert_diagnosis(job, [("lagging", "ReadPassages/Read")])
        self.assert_contains(page, "backlog of 48 GB", "growing 36 GB an hour", "maximum of 12")
        self.assert_evidence(job, "lagging: ", "─ Steps", "DecodePlate")

    def test_draining_backlog_is_healthy(self) -> None:
        self.assert_diagnosis(self.serve_backlog(90 * GB, 48 * GB), [])

    def test_charts_show_the_series(self) -> None:
        page = run("diagnose", self.serve_backlog(0, 48 * GB).id, env=self.env).stdout
        self.assertRegex(page, r"throughput +█+  500/s\n")
        self.assertRegex(page, r"watermark age +█+  20s\n")
        self.assertRegex(page, r"backlog +[ ▁]*▂+▃+▄+▅+▆+▇+█+  48 GB\n")
        self.assertRegex(page, r"system lag +[▂▃]+█+[▂▃]+  8s, peak 45s\n")
        self.assertRegex(page, r"workers +█+  12 of at most 12\n")
        self.assertRegex(page, r"time \(UTC\) .*\d\d:\d\d.* \d\d:\d\d")


class SlowSteps(SymptomCase):
    def test_step_stuck_for_an_hour(self) -> None:
        job = make_tolls().serve(self.cloud)
        add_lulls(job, minutes_ago=2)
        page = self.assert_diagnosis(job, [("stuck", "LookUpOwner")], "stuck")
        self.assert_contains(page, "stuck for at least 1h", "/app/tolls/owners.py:61")
        self.assert_evidence(job, "stuck: ", "─ Messages", "Operation ongoing")
        entries = self.records("logs", job.id, "--step", "LookUpOwner", "--since", "10m")
        expected = [LULL.format(seconds=seconds).strip() for seconds in (3301.2, 3601.2)]
        self.assertEqual([entry["text"].strip() for entry in entries], expected)

    def test_burst_two_days_ago_is_healthy(self) -> None:
        job = make_tolls().serve(self.cloud)
        add_lulls(job, minutes_ago=2880)
        job.logs += [make_entry(make_trace("TimeoutError: 30"), 2880 + i / 10) for i in range(80)]
        self.assert_diagnosis(job, [])
        self.assertEqual(len(self.records("logs", job.id, "--severity", "error")), 80)

    def serve_hot_key(self, is_logged: bool) -> ServedJob:
        job = make_tolls().serve(self.cloud, is_batch=True)
        job.logs = [make_entry(HOT_KEY, 3, "harness", "WARNING")] if is_logged else []
        return job

    def test_logged_hot_key(self) -> None:
        job = self.serve_hot_key(is_logged=True)
        page = self.assert_diagnosis(job, [("hot-key", "Sum/GroupByKey/Read")], "hot-key")
        self.assert_contains(page, "'gantry-9'", "45m")

    def test_hot_key_of_a_straggler(self) -> None:
        job = self.serve_hot_key(is_logged=False)
        add_hot_key_straggler(job, key="gantry-9")
        page = self.assert_diagnosis(job, [("hot-key", "Sum/GroupByKey")], "hot-key")
        self.assert_contains(page, "'gantry-9'", "50m")

    def test_logged_hot_key_includes_its_straggler(self) -> None:
        job = self.serve_hot_key(is_logged=True)
        add_hot_key_straggler(job)
        self.assert_diagnosis(job, [("hot-key", "Sum/GroupByKey/Read")], "hot-key")

    def test_straggler_supplies_a_key_that_was_not_logged(self) -> None:
        job = self.serve_hot_key(is_logged=False)
        job.logs = [make_entry(HOT_KEY.replace(" 'gantry-9'", ""), 3, "harness", "WARNING")]
        add_hot_key_straggler(job, key="gantry-9")
        page = self.assert_diagnosis(job, [("hot-key", "Sum/GroupByKey/Read")], "hot-key")
        self.assertIn("'gantry-9'", page)
        redacted = run("diagnose", job.id, "--redact", "gantry", env=self.env).stdout
        self.assertNotIn("gantry-9", redacted)

    def test_hot_keys_of_two_stages_stay_separate(self) -> None:
        job = self.serve_hot_key(is_logged=True)
        add_hot_key_straggler(job)
        job.stages[0]["stageId"] = "F31"
        expected = [("hot-key", "Sum/GroupByKey/Read"), ("hot-key", "ReadPassages/Read")]
        self.assert_diagnosis(job, expected, "hot-key")


class Counts(SymptomCase):
    def serve_split(self, second_consumer: str) -> ServedJob:
        job = DescribedJob().add_step("Validate", 600_000, 400_000).add_step("WriteTrips/Write")
        job.add_step("ToJson", 400_000, reads="Validate.out1")
        return job.add_step(f"{second_consumer}/Write").serve(self.cloud)

    def test_dead_letters_without_a_tag(self) -> None:
        job = self.serve_split("WriteDeadLetters")
        page = self.assert_diagnosis(job, [("dead-letters", "Validate")])
        self.assert_contains(page, "40%", "WriteDeadLetters")
        self.assert_evidence(job, "dead-letters: ", "─ Steps", "Validate")

    def test_second_output_is_healthy(self) -> None:
        self.assert_diagnosis(self.serve_split("WriteTrucks"), [])

    def test_low_output_of_a_batch(self) -> None:
        good = make_tolls(950_000).serve(self.cloud, "DONE", days_ago=1)
        job = make_tolls(1000).serve(self.cloud, "DONE")
        page = self.assert_diagnosis(job, [("low-output", "KeepBillable")])
        self.assert_contains(page, "1,000 of 1,000,000", "95%", good.id)
        for operands in ([job.id], [good.id, job.id]):
            changes = run("diff", *operands, "--exit-code", env=self.env, expect=5).stdout
            self.assert_contains(changes, "KeepBillable", "950,000", "1,000")
        self.assert_evidence(job, "low-output: ", "─ Steps", "KeepBillable")

    def test_low_output_of_a_stream(self) -> None:
        make_tolls(950_000).serve(self.cloud, "UPDATED", days_ago=3)
        job = make_tolls(1000).serve(self.cloud)
        self.assert_diagnosis(job, [("low-output", "KeepBillable")])
        job.resource["createTime"] = job.resource["currentStateTime"] = format_time(20)
        self.assert_diagnosis(job, [])

    def test_selective_filter_and_combiner_are_healthy(self) -> None:
        job = make_tolls(1000).serve(self.cloud, "DONE")
        self.assert_diagnosis(job, [])
        make_tolls(1100).serve(self.cloud, "DONE", days_ago=1)
        self.assert_diagnosis(job, [])

    def serve_late_data(self, count: int) -> ServedJob:
        context = {"step": "Sum-GroupByKey", "namespace": "LateDataDroppingDoFnRunner"}
        job = make_tolls().add_metric("user", "droppedDueToLateness", count, **context)
        return job.serve(self.cloud)

    def test_late_data(self) -> None:
        page = self.assert_diagnosis(self.serve_late_data(70_000), [("late-data", "Sum")])
        self.assert_contains(page, "70,000", "7%")

    def test_three_late_elements_are_healthy(self) -> None:
        self.assert_diagnosis(self.serve_late_data(3), [])


class Doctor(SymptomCase):
    def test_advice_that_names_a_log_gives_its_command(self) -> None:
        job = make_tolls().serve(self.cloud)
        job.messages[0]["messageText"] = "Starting 3 workers in us-central1-b..."
        job.logs = [make_entry("Pulling the image", 3990, "worker-startup", "INFO")]
        findings = run("doctor", job.id, "--format=json", env=self.env).stdout
        command = f"logs {job.id} --severity info --log worker-startup"
        self.assertIn(f"dfpeek {command}", findings)
        self.assertEqual(
            [one["text"] for one in self.records(*command.split())], ["Pulling the image"]
        )


class RoundTrips(SymptomCase):
    def test_diagnosis_takes_five_serial_round_trips(self) -> None:
        """The server holds a round's replies until all of its requests have arrived."""
        expected = [
            Counter(jobs=1),
            Counter(job=1),
            Counter(messages=1, logs=2, metrics=1, stages=1, series=8, objects=1, download=1),
            Counter(objects=2),
            Counter(bucket=1),
        ]
        job = make_tolls().serve(self.cloud)
        job.time_series = [make_stage_series("backlog_bytes", make_ramp(12 * GB, 48 * GB, 61))]
        add_lulls(job, minutes_ago=2)
        rounds: list[Counter[str]] = []
        held: list[tuple[Connection, Reply]] = []
        send_reply = Connection.send

        def release_round(index: int) -> None:
            if index != len(rounds):
                return
            rounds.append(Counter(request.kind for request in self.cloud.requests[-len(held) :]))
            while held:
                send_reply(*held.pop(0))

        def hold_reply(connection: Connection, reply: Reply) -> None:
            held.append((connection, reply))
            index = len(rounds)
            if index >= len(expected) or len(held) == expected[index].total():
                release_round(index)
            else:  # an incomplete round fails the assertion instead of deadlocking
                self.cloud.loop.call_later(20, release_round, index)

        with mock.patch.object(Connection, "send", hold_reply):
            page = run("diagnose", job.id, env=self.env).stdout
        self.assertEqual(rounds, expected)
        self.assert_contains(page, "stuck: LookUpOwner", "lagging: Stage F31")
