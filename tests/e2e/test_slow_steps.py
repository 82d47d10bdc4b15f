"""The symptoms `stuck` and `hot-key`, from log lines in the words of Beam's source."""

import json
import re
import shlex

from tests.e2e.test_verdicts import TWO_DAYS, VerdictCase
from tests.support.live_jobs import JOB_ID, format_time, make_entry, make_job
from tests.support.program import make_temp_directory, read_records, run
from tests.support.sample_files import encode_values, write_job

PYTHON_STACK = """
Current Traceback:
  File "/usr/local/lib/python3.12/threading.py", line 1032, in _bootstrap
    self._bootstrap_inner()

  File "/app/orchard/scale.py", line 58, in process
    reply = session.get(url)

  File "/usr/local/lib/python3.12/socket.py", line 720, in readinto
    return self._sock.recv_into(b)
"""
JAVA_STACK = """
  at java.base/sun.nio.ch.Net.poll(Native Method)
  at com.orchard.Scale.read(Scale.java:58)
  at com.orchard.WeighFn$DoFnInvoker.invokeProcessElement(Unknown Source)
"""
GO_STACK = """
goroutine 61 [IO wait]:
example.com/orchard/scale.Read(0xc000)
\t/src/orchard/scale.go:58 +0x1d
"""
PYTHON_FRAME, JAVA_FRAME = "/app/orchard/scale.py:58", "Scale.java:58"
NO_OUTPUT = "without outputting or completing"
STUCK_LINES = [
    (
        "Operation ongoing in bundle process_bundle-7-2 for PTransform{name=Weigh-ptransform-41, "
        f"state=process-msecs}} for at least 2700.20 seconds {NO_OUTPUT}.{PYTHON_STACK}",
        "WARNING",
        PYTHON_FRAME,
    ),
    (
        "Operation ongoing for over 2700.20 seconds in state process-msecs in step Weigh without "
        f"returning.{PYTHON_STACK}",
        "WARNING",
        PYTHON_FRAME,
    ),
    (
        "Operation ongoing in bundle process_bundle-7-2 for PTransform{id=Weigh-ptransform-41, "
        f"name=Weigh, state=process}} for at least 45m00s {NO_OUTPUT}:{JAVA_STACK}",
        "WARNING",
        JAVA_FRAME,
    ),
    (
        f"Operation ongoing in step Weigh for at least 45m00s {NO_OUTPUT} in state process in "
        f"thread DataflowWorkUnits-3 with id 41{JAVA_STACK}",
        "WARNING",
        JAVA_FRAME,
    ),
    (
        f"Processing stuck in step Weigh for at least 45m00s {NO_OUTPUT} in state finish"
        f"{JAVA_STACK}",
        "WARNING",
        JAVA_FRAME,
    ),
    (
        f"Operation ongoing in transform s1 for at least 45m0.2s {NO_OUTPUT} in state "
        f"PROCESS_BUNDLE{GO_STACK}",
        "INFO",
        "scale.go:58",
    ),
    (
        "Processing of an element in bundle process_bundle-7-2 for PTransform{name=Weigh, "
        "state=process-msecs} has exceeded the specified timeout of 45.00 minutes. SDK harness "
        f"will be terminated.{PYTHON_STACK}",
        "ERROR",
        PYTHON_FRAME,
    ),
]
BUNDLE_LINE = "Operation ongoing in bundle for at least 45m00s without completing"
HOT_KEY_ADVICE = "This is a symptom of key distribution being skewed."


def make_warning(text, minutes_ago):
    return make_entry(text, minutes_ago, severity="WARNING")


def make_hot_key_line(key, step="Weigh"):
    named = "" if key is None else f"'{key}' "
    return f"A hot key {named}was detected in step '{step}' with age of '725s'. {HOT_KEY_ADVICE}"


class StuckSteps(VerdictCase):
    def test_each_line_gives_the_step_the_duration_and_the_frame(self):
        for text, severity, frame in STUCK_LINES:
            with self.subTest(text=text[:60]):
                self.serve_job(logs=[make_entry(text, 2, severity=severity)])
                cause = "timeout" if severity == "ERROR" else "stuck"
                (symptom,) = self.check_diagnosis("unhealthy", cause)["symptoms"]
                self.assertEqual((symptom["kind"], symptom["step"]), ("stuck", "Weigh"))
                self.assert_contains(symptom["text"], " 45m", frame)

    def test_a_line_without_a_step_takes_that_of_the_labels(self):
        entry = make_warning(BUNDLE_LINE, 2) | {"resource": {"labels": {"step_id": "Weigh"}}}
        self.serve_job(logs=[entry])
        (symptom,) = self.check_diagnosis("unhealthy", "stuck")["symptoms"]
        self.assertEqual(symptom["step"], "Weigh")

    def test_a_step_has_one_symptom_for_its_latest_episode(self):
        line = "Operation ongoing in step {} for at least {:02}m00s " + NO_OUTPUT
        logs = [make_warning(line.format("Weigh", 5 * n), 31 - 5 * n) for n in range(1, 7)]
        logs += [make_warning(line.format("Weigh", 55), TWO_DAYS), make_warning(BUNDLE_LINE, 1)]
        logs += [make_warning(line.format("Pack", 5), 3)]
        self.serve_job(logs=logs)
        symptoms = self.check_diagnosis("unhealthy", "stuck")["symptoms"]
        self.assertCountEqual([symptom["step"] for symptom in symptoms], ["Pack", "Weigh"])
        (weigh,) = [symptom for symptom in symptoms if symptom["step"] == "Weigh"]
        self.assertIn("at least 30m", weigh["text"])
        self.assertEqual(weigh["first_seen"][:19], format_time(26)[:19])
        self.assertEqual(weigh["last_seen"][:19], format_time(1)[:19])

    def test_a_step_that_was_stuck_two_days_ago_is_healthy(self):
        self.serve_job(logs=[make_warning(STUCK_LINES[0][0], TWO_DAYS)])
        self.assertEqual(self.check_diagnosis("healthy", None)["symptoms"], [])

    def test_a_drain_or_a_cancel_is_stuck_only_when_it_is_long(self):
        for state, minutes, text in [
            ("DRAINING", 170, None),
            ("DRAINING", 240, "draining for 4h"),
            ("CANCELLING", 20, None),
            ("CANCELLING", 40, "cancelling for 40m"),
        ]:
            with self.subTest(state=state, minutes=minutes):
                self.cloud.add_job(make_job(state) | {"currentStateTime": format_time(minutes)})
                record = self.check_diagnosis("unhealthy" if text else "healthy", None)
                self.assertEqual([s["kind"] for s in record["symptoms"]], ["stuck"] * bool(text))
                self.assertTrue(all(text in symptom["text"] for symptom in record["symptoms"]))


class HotKeys(VerdictCase):
    def diagnose_line(self, line, *options):
        self.serve_job(logs=[make_warning(line, 2), make_warning(line, 7)])
        (symptom,) = self.check_diagnosis("unhealthy", "hot-key", *options)["symptoms"]
        self.assertEqual((symptom["kind"], symptom["step"]), ("hot-key", "Weigh"))
        self.assertIn("12m 5s", symptom["text"])
        return symptom

    def test_a_logged_key_is_shown(self):
        symptom = self.diagnose_line(make_hot_key_line("farm-7"))
        self.assertIn("'farm-7'", symptom["text"])
        self.assertNotIn("hot_key_logging", symptom["advice"])

    def test_without_a_key_the_advice_names_the_flag(self):
        symptom = self.diagnose_line(make_hot_key_line(None))
        self.assertIn("--enable_hot_key_logging", symptom["advice"])

    def test_redact_withholds_the_key(self):
        self.diagnose_line(make_hot_key_line("ada@example.com"), "--redact", "email")
        self.assertNotIn("ada@", self.dfpeek("diagnose", JOB_ID, "--redact", "email").stdout)

    def test_a_key_that_was_hot_two_days_ago_is_healthy(self):
        self.serve_job(logs=[make_warning(make_hot_key_line("farm-7"), TWO_DAYS)])
        self.assertEqual(self.check_diagnosis("healthy", None)["symptoms"], [])

    def test_the_advice_selects_the_samples_that_have_the_key(self):
        for key, other in [("o'farm", "farm-1"), (7, 77)]:
            directory = make_temp_directory(self)
            write_job(directory, {"Key": [], "Sum/GroupByKey": ["Key"]})
            entry = make_warning(make_hot_key_line(key, "Sum/GroupByKey/Read"), 2)
            (directory / "logs.json").write_text(json.dumps({"entries": [entry]}))
            pairs = [(key, 1), (other, 2), (key, 3), (other, key), (key, 5)]
            (directory / "samples.pb").write_bytes(encode_values(pairs, "Key.out0"))
            (symptom,) = json.loads(run("diagnose", directory, "--format=json").stdout)["symptoms"]
            self.assertIn("3 of 5 samples of Key.out0", symptom["text"])
            options = shlex.split(re.search(r"--pcollection .*'", symptom["advice"])[0])
            records = read_records("samples", directory, *options)
            self.assertEqual([r["value"] for r in records], [[key, 1], [key, 3], [key, 5]])
