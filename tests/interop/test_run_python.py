"""`dfpeek run` on live Python pipelines, with the newest Beam and the oldest supported one."""

import json
import subprocess
import sys
import unittest
from collections import defaultdict
from pathlib import Path

from tests.support.program import (
    CLOSED_ENDPOINT,
    ROOT,
    TOOLS,
    make_environment,
    make_temp_directory,
    read_records,
    run,
)
from tests.support.proxied_pipelines import build_prism

PIPELINES = ROOT / "tests" / "interop" / "local_pipelines"


def summarize_sample(record):
    """In the shape that local_pipelines/observe.py prints."""
    window, pane = record["windows"][0], record["pane"]
    is_interval = window["type"] == "interval"
    return {
        "step": record["pcollection"],
        "value": record["value"],
        "time": record["event_time"] if is_interval else None,
        "window": [window["start"], window["end"]] if is_interval else None,
        "pane": [pane["timing"], pane["index"], pane["first"], pane["last"]],
    }


def find_line(path, marker):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if marker in line)


def remove_source_lines(text):
    """Whether Python finds the source of a compiled frame depends on its line cache."""
    return [line for line in text.splitlines() if not line.startswith("    ")]


class LivePipelines:
    python: Path

    def setUp(self):
        self.home = make_temp_directory(self)
        self.saved = make_temp_directory(self) / "run"
        # The proxy is closed, so an SDK that tries a download reaches nothing.
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "PYTHONDONTWRITEBYTECODE": "1",
            "no_proxy": "localhost,127.0.0.1",
            **dict.fromkeys(("http_proxy", "https_proxy"), f"http://{CLOSED_ENDPOINT}"),
        }

    def run_python(self, *arguments, options=(), expect=0):
        command = ("run", "-o", self.saved, *options, "--", self.python, *arguments)
        done = run(*command, env=self.env, cwd=PIPELINES, expect=expect)
        self.assertEqual(list(self.home.iterdir()), [])
        return done

    def assert_samples_equal_output(self, output):
        """Returns the samples by PCollection."""
        expected = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        observed_steps = {element["step"] for element in expected}
        samples = defaultdict(list)
        for record in read_records("samples", self.saved):
            samples[record["pcollection"]].append(summarize_sample(record))
        self.assertCountEqual([s for step in observed_steps for s in samples[step]], expected)
        return samples

    def test_batch_samples_equal_the_sdks_values(self):
        done = self.run_python("-m", "batch")
        samples = self.assert_samples_equal_output(done.stdout)
        self.assertIn("Verdict:", done.stdout)
        self.assertEqual(len(samples["Group.out0"]), 9)
        self.assertEqual([s["value"] for s in samples["Parse/ParDo(Parse).out2"]], ["a,many"])
        # The next step changes these in place.
        self.assertEqual([s["value"]["count"] for s in samples["Record.out0"]], list(range(12)))
        thinned = [sample["value"] for sample in samples["Many.out0"]]
        self.assertEqual(thinned[:100], list(range(100)))
        self.assertIn(len(thinned), range(150, 400))
        self.assertTrue(all(".out" in name for name in samples), list(samples))

        metrics = {
            m["name"]["context"].get("output_user_name", m["name"]["name"]): m
            for m in json.loads((self.saved / "metrics.json").read_text())["metrics"]
        }
        counts = {"Many-out0": 13000, "Both-out0": 24, "Parse/ParDo(Parse)-out1": 0, "rejected": 1}
        self.assertEqual({name: metrics[name]["scalar"] for name in counts}, counts)
        distribution = {"count": 12, "sum": 66, "min": 0, "max": 11}
        self.assertEqual(metrics["amount"]["distribution"], distribution)

    def test_each_failure_has_its_line_and_input(self):
        path = PIPELINES / "failures.py"
        self.run_python(path)
        found = [
            (group["step"], group["type"], group["frame"]["line"])
            for group in read_records("exceptions", self.saved)
        ]
        expected = [
            ("Split", "ValueError", find_line(path, "# yield_line")),
            ("Pipeline 2/Flush", "ConnectionError", find_line(path, "# finish_line")),
            ("Pipeline 3/Mean", "ZeroDivisionError", find_line(path, "# combine_line")),
            ("Pipeline 4/Split", "ValueError", find_line(path, "# yield_line")),
        ]
        self.assertCountEqual(found, expected)
        inputs = read_records("samples", self.saved, "--where", "exception")
        self.assertEqual({record["value"] for record in inputs}, {"one bad word", "bad again"})
        outputs = read_records("samples", self.saved, "--pcollection", "Pipeline 5/Split.out0")
        self.assertCountEqual([record["value"] for record in outputs], [7, 14])

    def test_stream_on_beams_own_runner(self):
        self.assert_stream_samples(self.run_python("stream.py"))

    def test_stream_on_prism(self):
        # Beam's client of Prism leaves staging directories.
        self.env["TMPDIR"] = str(make_temp_directory(self))
        wrapper = make_temp_directory(self) / "prism"
        wrapper.write_text(f'#!/bin/sh\n: > "$0.started"\nexec "{build_prism()}" "$@"\n')
        wrapper.chmod(0o700)
        done = self.run_python("stream.py", options=("--prism", wrapper))
        self.assertTrue(wrapper.with_suffix(".started").exists())
        self.assert_stream_samples(done)

    def assert_stream_samples(self, done):
        samples = self.assert_samples_equal_output(done.stdout)
        panes = [(sample["value"], sample["pane"][0]) for sample in samples["Group.out0"]]
        self.assertEqual(panes, [(["a", [1, 2]], "ON_TIME"), (["a", [3]], "LATE")])


class NewestBeam(LivePipelines, unittest.TestCase):
    python = Path(sys.executable)

    def run_without_dfpeek(self, *arguments):
        """On the runner that dfpeek chooses, since DirectRunner would try to download Prism."""
        return subprocess.run(
            [self.python, *arguments, "--runner=FnApiRunner"],
            env=make_environment(self.env),
            cwd=PIPELINES,
            capture_output=True,
            text=True,
        )

    def test_output_is_identical_without_dfpeek(self):
        expected = self.run_without_dfpeek("batch.py").stdout
        self.assertIn("a,many", expected)
        output = self.run_python("batch.py").stdout.partition("local-run")[0]
        # Beam orders the branches of a pipeline differently in each run.
        self.assertCountEqual(output.splitlines(), expected.splitlines())

    def test_example_fails_as_without_dfpeek_and_is_diagnosed(self):
        path = ROOT / "examples" / "python" / "orders.py"
        plain = self.run_without_dfpeek(path)
        done = self.run_python(path, "--runner=FnApiRunner", expect=plain.returncode)
        errors = done.stderr.partition("dfpeek: saved")[0]
        self.assertEqual(remove_source_lines(errors), remove_source_lines(plain.stderr))
        self.assertIn(f"orders.py:{find_line(path, 'float(order')} in compute_revenue", done.stdout)
        (failure,) = read_records("samples", self.saved, "--where", "exception")
        self.assertEqual(failure["value"]["price"], "19,99")

    def test_remote_runners_in_the_code_need_force_local(self):
        done = self.run_python("remote.py", expect=2)
        self.assertEqual(done.stdout, "refused\n" * 5)
        self.assertIn("--force-local", done.stderr)
        done = self.run_python("remote.py", options=("--force-local",))
        self.assertEqual(done.stdout.partition("local-run")[0], "ran\n" * 5)


class OldestBeam(LivePipelines, unittest.TestCase):
    python = TOOLS / "oldest-beam" / "bin" / "python"

    @classmethod
    def setUpClass(cls):
        requirements = PIPELINES / "oldest_requirements.txt"
        subprocess.run([ROOT / "tools/make-venv", cls.python.parents[1], requirements], check=True)

    def test_pytest_with_a_subprocess(self):
        self.run_python("-m", "pytest", "-q", "-p", "no:cacheprovider", "under_pytest.py")
        values = {
            record["pcollection"]: record["value"] for record in read_records("samples", self.saved)
        }
        self.assertEqual((values["Double.out0"], values["Pipeline 2/Double.out0"]), (8, 42))
