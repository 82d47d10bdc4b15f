"""`dfpeek run` on live Java and Go pipelines, through the proxy and the real Prism."""

import json
import unittest
from datetime import datetime
from pathlib import Path

from tests.support import proxied_pipelines as pipelines
from tests.support.program import DFPEEK, make_temp_directory, parse_lines, read_records, run

MIN_TIMESTAMP_MS = -9223372036854775
# Runs its arguments beside a Prism of its own, which listens on port 8073 of the namespace.
WITH_JOB_SERVER = [
    "bash",
    "-c",
    """prism --serve_http=false >/dev/null 2>&1 &
    trap 'kill $!' EXIT
    until (: </dev/tcp/127.0.0.1/8073) 2>/dev/null; do kill -0 $! || exit 70; sleep 0.05; done
    "$@" """,
    "bash",
]


def parse_milliseconds(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def normalize_value(value):
    """Drops class names, and orders the values of a group."""
    match value:
        case dict():
            return {key: member for key, member in value.items() if key != "$type"}
        case [key, list() as values]:
            return [key, sorted(values)]
    return value


def format_row(value, time, window_end):
    return json.dumps([normalize_value(value), time, window_end], sort_keys=True)


def format_sample(sample):
    (window,) = sample["windows"]
    is_min = sample["event_time_limit"] == "min"
    return format_row(
        sample["value"],
        MIN_TIMESTAMP_MS if is_min else parse_milliseconds(sample["event_time"]),
        parse_milliseconds(window["end"]) if window["type"] == "interval" else 0,
    )


def find_line(source, text):
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line)


class ProxiedCase(unittest.TestCase):
    def setUp(self):
        self.directory = make_temp_directory(self)
        self.capture = self.directory / "capture"
        self.observed = self.directory / "observed.jsonl"
        self.env = {"OBSERVED_ELEMENTS": str(self.observed)}

    def check_samples(self, command, plain_options):
        """Compares with what the SDK's own steps saw, with and without dfpeek."""
        captured = pipelines.run_captured(self.capture, command, self.env)
        self.assertEqual(captured.returncode, 0, captured.stderr)
        rows = parse_lines(self.observed.read_text())
        steps, samples = read_records("steps", self.capture), read_records("samples", self.capture)
        outputs = {output["pcollection"]: output for step in steps for output in step["outputs"]}
        for name, count in {
            "Parsed": 4,
            "Rejected": 1,
            "Scores": 4,
            "Groups": 3,
            "Numbers": 4,
        }.items():
            with self.subTest(name):
                ((pcollection,),) = [
                    step["inputs"] for step in steps if step["step"].startswith(f"Observe{name}")
                ]
                expected = [format_row(*row[1:]) for row in rows if row[0] == name]
                actual = [format_sample(s) for s in samples if s["pcollection"] == pcollection]
                self.assertCountEqual(actual, expected)
                self.assertEqual((len(actual), outputs[pcollection]["elements"]), (count, count))
        self.assertLessEqual({sample["pcollection"] for sample in samples}, set(outputs))
        side_input = [s["value"] for s in samples if s["step"].startswith("Bonus/")]
        self.assertEqual(side_input.count(1000), 1)
        grouped = [s["pane"]["timing"] for s in samples if s["step"].startswith(("Group", "Sum"))]
        self.assertEqual(grouped, ["ON_TIME"] * 3)
        metrics = json.loads((self.capture / "metrics.json").read_text())["metrics"]
        counters = [m["scalar"] for m in metrics if m["name"]["name"] == "rejected_lines"]
        self.assertEqual(counters, [1])
        self.assertEqual(self.diagnose()["verdict"], "healthy")

        self.observed.unlink()
        plain = pipelines.run_isolated([*WITH_JOB_SERVER, *command, *plain_options], self.env)
        self.assertEqual(plain.returncode, 0, plain.stderr)
        self.assertIn("state: DONE\n", plain.stdout)
        self.assertTrue(captured.stdout.startswith(plain.stdout), captured.stdout)
        # The state step numbers elements in an unspecified order, so times are left out.
        plain_rows = parse_lines(self.observed.read_text())
        self.assertCountEqual(
            *([(row[0], normalize_value(row[1]), row[3]) for row in r] for r in (rows, plain_rows))
        )

    def diagnose(self):
        return json.loads(run("diagnose", self.capture, "--format", "json").stdout)

    def check_failure(self, command, source, marker, step, cwd=None):
        failed = pipelines.run_captured(self.capture, command, self.env, cwd)
        self.assertEqual(failed.returncode, 1, failed.stderr)
        diagnosis = self.diagnose()
        group, *others = diagnosis["groups"]
        # The worker may also log an error of its own while the runner shuts it down.
        repeats = [one for one in others if one["frame"] or group["message"] in one["trace"]]
        self.assertEqual(repeats, [])
        self.assertEqual((diagnosis["verdict"], group["count"]), ("failed", 1))
        self.assertEqual(group["step"].split("/")[0], step)
        self.assertEqual(
            (Path(group["frame"]["file"]).name, group["frame"]["line"]),
            (source.name, find_line(source, marker)),
        )
        return group


class Java(ProxiedCase):
    source = pipelines.SOURCES / "Visits.java"

    def make_command(self, omitted_jar="none"):
        paths = [
            path for path in pipelines.build_class_path(self.source) if omitted_jar not in path
        ]
        return [*pipelines.JAVA, "-cp", ":".join(paths), "live.Visits"]

    def test_samples_equal_the_elements(self):
        options = ["--runner=PortableRunner", "--jobEndpoint=localhost:8073"]
        self.check_samples(self.make_command(), [*options, "--defaultEnvironmentType=LOOPBACK"])

    def test_step_that_emits_before_it_throws(self):
        self.env["FAILING_USER"] = "bob"
        group = self.check_failure(self.make_command(), self.source, "// fails here", "Score")
        inputs = [normalize_value(sample["value"]) for sample in group["inputs"]]
        self.assertEqual(inputs, [{"user": "bob", "seconds": 20}])

    def test_run_blocks_as_on_the_direct_runner(self):
        self.env["SKIPS_WAITING"] = "1"
        done = pipelines.run_captured(self.capture, self.make_command(), self.env)
        self.assertEqual(done.returncode, 0, done.stderr)
        names = [row[0] for row in parse_lines(self.observed.read_text())]
        self.assertEqual((names.count("Groups"), names.count("Numbers")), (3, 4))

    def test_example_under_maven(self):
        source = pipelines.JAVA_EXAMPLE / "src/main/java/example/Orders.java"
        command = ["mvn", "-o", "-q", "exec:java", "-Dexec.args=--runner=DirectRunner"]
        self.env["MAVEN_OPTS"] = " ".join(pipelines.JAVA[1:])
        example = pipelines.build_java_example()
        group = self.check_failure(command, source, "parseInt", "ParseOrder", example)
        self.assertEqual([sample["value"] for sample in group["inputs"]], ["cocoa,three"])

    def test_missing_dependencies_are_named(self):
        for artifact in ("jamm", "beam-runners-portability-java"):
            with self.subTest(artifact):
                command = [DFPEEK, "run", "--", *self.make_command(omitted_jar=artifact)]
                failed = pipelines.run_isolated(command, self.env)
                self.assertEqual(failed.returncode, 1)
                self.assertIn(f"<artifactId>{artifact}</artifactId>", failed.stderr)


class Go(ProxiedCase):
    source = pipelines.SOURCES / "visits.go"

    def test_samples_equal_the_elements(self):
        self.check_samples([pipelines.build_go_program(self.source)], [])

    def test_panic(self):
        self.env["FAILING_USER"] = "bob"
        command = [pipelines.build_go_program(self.source)]
        self.check_failure(command, self.source, "// fails here", "Score")

    def test_example_under_go_run(self):
        source = pipelines.GO_EXAMPLE / "main.go"
        pipelines.build_go_program(source)  # downloads the modules
        command = ["go", "run", ".", "--runner", "direct"]
        self.check_failure(command, source, "fields[1]", "ParseOrder", pipelines.GO_EXAMPLE)

    def test_running_job_server(self):
        options = ["--job-endpoint", "localhost:8073", "-o", self.capture]
        program = pipelines.build_go_program(self.source)
        command = [*WITH_JOB_SERVER, DFPEEK, "run", *options, "--", program]
        self.assertEqual(pipelines.run_isolated(command, self.env).returncode, 0)
        values = [sample["value"] for sample in read_records("samples", self.capture)]
        self.assertIn("bob#1", values)
