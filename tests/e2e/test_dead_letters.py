"""Sampled dead letters become caught groups, in the shapes of Beam and Google's templates."""

import json

from tests.support.cloud_case import CloudCase
from tests.support.leak_search import find_leaks
from tests.support.program import ROOT, make_temp_directory, parse_lines, read_records, run
from tests.support.sample_files import SampledElement, encode_response, print_element
from tests.support.tmux import Terminal

TRACE_LINES = [
    "Traceback (most recent call last):\n",
    '  File "/app/orchard/scale.py", line 27, in weigh\n    return int(crate["kg"])\n',
    "ValueError: invalid literal for int() with base 10: 'heavy'\n",
]
TRACE = "".join(TRACE_LINES)
MESSAGE = "invalid literal for int() with base 10: 'heavy'"
CRATE = {"crate": "C-1", "kg": "heavy"}
ROW_ERROR = {"reason": "invalid", "location": "kg", "debugInfo": "", "message": "Not an integer."}
JAVA_TRACE = (
    'java.lang.NumberFormatException: For input string: "heavy"\n'
    "\tat com.orchard.Scale.read(Scale.java:27)\n"
)


def print_caught(payload, trace_lines=TRACE_LINES):
    return f"({payload!r}, (<class 'ValueError'>, \"ValueError('x')\", {trace_lines!r}))"


def print_failsafe(payload, message="null", trace="null"):
    return (
        "TimestampedValueInGlobalWindow{value=FailsafeElement{"
        f"originalPayload={payload}, payload={payload}, errorMessage={message}, stacktrace={trace}"
        "}, timestamp=2026-03-02T09:15:00.000Z, pane=PaneInfo.NO_FIRING}"
    )


def make_transform(name, inputs, output_count=1, kind="PAR_DO_KIND"):
    outputs = [f"{name}.out{index}" for index in range(output_count)]
    ports = {"inputCollectionName": inputs, "outputCollectionName": outputs}
    return {"name": name, "id": name, "kind": kind} | ports


def make_count(pcollection, count):
    context = {"output_user_name": pcollection.replace(".", "-")}
    key = {"origin": "dataflow/v1b3", "name": "ElementCount", "context": context}
    return {"name": key, "scalar": count}


class DeadLetterCase(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def write_job(self, samples, state="DONE", counts=None):
        """Weigh.out1 is an error output, which is flattened with that of Label."""
        directory = make_temp_directory(self)
        transforms = [
            make_transform("Read", []),
            make_transform("Weigh", ["Read.out0"], 2),
            make_transform("Label", ["Weigh.out0"], 2),
            make_transform("FormatErrors", ["Weigh.out1"]),
            make_transform("Merge", ["FormatErrors.out0", "Label.out1"], kind="FLATTEN_KIND"),
        ]
        job = {
            "id": "2026-03-02_01_15_09-1",
            "currentState": f"JOB_STATE_{state}",
            "pipelineDescription": {"originalPipelineTransform": transforms},
        }
        metrics = {"metrics": [make_count(*item) for item in (counts or {}).items()]}
        for name, reply in {"job": job, "messages": {}, "logs": {}, "metrics": metrics}.items():
            (directory / f"{name}.json").write_text(json.dumps(reply))
        elements = {
            name: [SampledElement(t if "Window{" in t else print_element(t)) for t in texts]
            for name, texts in samples.items()
        }
        (directory / "samples.pb").write_bytes(encode_response(elements))
        return directory

    def diagnose(self, samples, *options, **job):
        source = self.write_job(samples, **job)
        return json.loads(run("diagnose", source, "--format=json", *options).stdout)


class Shapes(DeadLetterCase):
    def check_group(self, text, pcollection, message, line, payload=CRATE):
        with self.subTest(text=text[:70]):
            (group,) = self.diagnose({pcollection: [text]})["groups"]
            self.assertEqual((group["caught"], group["step"]), (True, "Weigh"))
            self.assertEqual(group["message"], message)
            self.assertEqual(group["frame"] and group["frame"]["line"], line)
            self.assertEqual([record["value"] for record in group["inputs"]], [payload])

    def test_beams_shapes_are_recognized_on_any_output(self):
        for text, message, line in [
            (print_caught(CRATE), MESSAGE, 27),
            (f"Row(element={CRATE!r}, msg=\"ValueError('x')\", stack={TRACE!r})", MESSAGE, 27),
            (repr(("p:d.t", CRATE, [ROW_ERROR])), "Not an integer. (field=kg)", None),
            (repr({"error_message": "Too heavy", "failed_row": CRATE}), "Too heavy", None),
        ]:
            self.check_group(text, "Weigh.out0", message, line)

    def test_failsafe_elements(self):
        text = print_failsafe("C-1,heavy", "For input string", JAVA_TRACE)
        self.check_group(text, "Weigh.out0", 'For input string: "heavy"', 27, "C-1,heavy")
        text = print_failsafe("C-1,heavy", json.dumps({"errors": [ROW_ERROR], "index": 0}))
        self.check_group(text, "Weigh.out0", "Not an integer. (field=kg)", None, "C-1,heavy")

    def test_plain_records_count_only_on_an_error_output(self):
        frames = TRACE_LINES[1]
        for record, message, line in [
            ({"payload": CRATE, "error": "x", "stack_trace": TRACE}, MESSAGE, 27),
            ({"row": CRATE, "error": f"ValueError: {MESSAGE}", "traceback": frames}, MESSAGE, 27),
            (CRATE | {"error": "Too heavy"}, "Too heavy", None),
            ((CRATE, TRACE), MESSAGE, 27),
        ]:
            self.check_group(repr(record), "Weigh.out1", message, line)
            self.assertEqual(self.diagnose({"Weigh.out0": [repr(record)]})["groups"], [])

    def test_an_envelope_without_an_error_is_healthy(self):
        for text in (print_failsafe("C-1,12"), repr(CRATE | {"error": None})):
            record = self.diagnose({"Weigh.out1": [text]})
            self.assertEqual((record["verdict"], record["groups"]), ("healthy", []))


class Groups(DeadLetterCase):
    def test_a_dead_letter_counts_once_on_its_way_to_the_sink(self):
        first, second = print_caught(CRATE), print_caught(CRATE | {"crate": "C-2"})
        samples = {"Merge.out0": [first, second], "FormatErrors.out0": [first]}
        (group,) = self.diagnose(samples)["groups"]
        self.assertEqual((group["step"], group["count"], group["distinct_inputs"]), ("Weigh", 2, 2))

    def test_the_share_decides_the_verdict_in_any_state(self):
        for state in ("DONE", "RUNNING"):
            for letter_count, verdict in [(12, "healthy"), (400_000, "unhealthy")]:
                counts = {"Read.out0": 1_000_000, "Weigh.out1": letter_count}
                counts["Weigh.out0"] = 1_000_000 - letter_count
                samples = {"Weigh.out1": [print_caught(CRATE)]}
                record = self.diagnose(samples, state=state, counts=counts)
                self.assertEqual((record["verdict"], len(record["groups"])), (verdict, 1))
                symptoms = [(symptom["kind"], symptom["step"]) for symptom in record["symptoms"]]
                self.assertEqual(symptoms, [("dead-letters", "Weigh")] * (verdict == "unhealthy"))
                for symptom in record["symptoms"]:
                    self.assert_contains(symptom["text"], "40%", "ValueError")

    def test_an_output_that_only_its_samples_identify_has_its_counts_too(self):
        counts = {"Read.out0": 1000, "Weigh.out0": 1000, "Label.out0": 700, "Label.out1": 300}
        (symptom,) = self.diagnose({"Label.out1": [print_caught(CRATE)]}, counts=counts)["symptoms"]
        self.assertEqual((symptom["kind"], symptom["step"]), ("dead-letters", "Label"))
        self.assert_contains(symptom["text"], "300 of 1,000", "scale.py:27")

    def test_a_caught_error_is_not_why_a_job_failed(self):
        record = self.diagnose({"Weigh.out1": [print_caught(CRATE)]}, state="FAILED")
        self.assertEqual((record["verdict"], record["cause"]), ("failed", None))

    def test_unsampled_dead_letters_in_the_input_hide_no_difference(self):
        crates = [{"crate": f"C-{n}", "kg": "heavy" if n % 5 < 2 else n} for n in range(100)]
        letters = [print_caught({"crate": f"D-{n}", "kg": "heavy"}) for n in range(12)]
        record = self.diagnose({"Read.out0": map(repr, crates), "Weigh.out1": letters})
        (group,) = record["groups"]
        self.assertEqual(group["differences"][0]["path"], "value.kg")

    def test_redact_and_masking_apply_to_the_payload_and_the_error(self):
        email, password = "marker1234", "hunter2hunter2"
        payload = {"email": email}
        lines = [
            *TRACE_LINES[:2],
            f"ValueError: no {email} in postgres://app:{password}@db/crates\n",
        ]
        source = self.write_job({"Weigh.out1": [print_caught(payload, lines)]})
        for markers, options in [([password], []), ([password, email], ["--redact", "email"])]:
            outputs = {
                f"{command} {name}": run(
                    command, source, "--format", name, *options
                ).stdout.encode()
                for command, name in [("diagnose", "text"), ("diagnose", "json")]
            }
            outputs["repro"] = run(
                "export", source, "--format=repro", "-o-", *options
            ).stdout.encode()
            self.assertIn(b"scale.py", outputs["repro"])
            self.assertEqual(find_leaks(outputs, markers), [])


class RecordedJob(DeadLetterCase):
    def test_the_demo_is_diagnosed_down_to_the_line_and_the_payload(self):
        expected = parse_lines((ROOT / "tests/fixtures/payments/expected.jsonl").read_text())
        payloads = [row["value"][0] for row in expected if isinstance(row["value"], list)]
        (group,) = read_records("exceptions", "demo:payments")
        self.assertEqual([record["value"] for record in group["inputs"]], payloads)
        self.assertEqual(group["code"], 'fee = FEES[payment["method"]] * int(payment["cents"])')
        self.assertEqual(group["differences"][0]["path"], "value.method")


class Retries(DeadLetterCase):
    """The last bad order of the recorded job failed 4 times."""

    def test_the_table_folds_retries_and_the_records_do_not(self):
        options = ("samples", "demo:orders-failed", "--where", "exception")
        table = run(*options, "--format=table").stdout
        self.assertEqual(len(read_records(*options)), 18)
        self.assertEqual((table.count("failed in"), table.count("tried 4 times")), (15, 1))

    def test_the_samples_view_folds_retries(self):
        arguments = ("demo:orders-failed", "--where", "exception")
        terminal = Terminal.for_test(self, *arguments, size=(120, 30))
        self.assertEqual(terminal.wait_for("18 of", "4×").count("4×"), 1)
