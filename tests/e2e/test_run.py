"""`dfpeek run`, with a child that speaks the sampler's protocol instead of running Beam."""

import json
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from tests.support.program import (
    DFPEEK,
    ROOT,
    make_environment,
    make_temp_directory,
    read_records,
    run,
)
from tests.support.tmux import Terminal, wait_until

PYTHON = (sys.executable, "-B")
FAKE_PIPELINE = (*PYTHON, "-m", "tests.support.fake_pipeline")
IMPORT_FAKE = "from tests.support.fake_pipeline import *\n"
# A child and a grandchild that ignore stop signals. The grandchild leaves the process group.
PROCESS_TREE = """
import os, signal, time
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
os.write(1, b"%d\\n" % os.getpid())
time.sleep(600)
"""
# Enough of Beam for the runner check, and none of the names that sampling needs.
UNKNOWN_BEAM = {
    "__init__.py": "__version__ = '9.1.0'\n"
    "class Pipeline:\n"
    "    def __init__(self, runner=None, options=None, argv=None):\n"
    "        print('runner', runner)\n",
    "options/pipeline_options.py": "class PipelineOptions:\n    def __init__(self, flags): pass\n",
}


def is_running(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    return True


class RunCase(unittest.TestCase):
    def setUp(self):
        self.directory = make_temp_directory(self)
        self.temp_directory = make_temp_directory(self)
        self.env = {"PYTHONPATH": str(ROOT), "TMPDIR": str(self.temp_directory)}

    def run_command(self, *command, options=(), expect=0, **keywords):
        done = run(
            "run",
            *options,
            "--",
            *command,
            env=self.env,
            expect=expect,
            cwd=self.directory,
            **keywords,
        )
        self.assertEqual(list(self.temp_directory.iterdir()), [])
        return done

    def run_python(self, code, **keywords):
        return self.run_command(*PYTHON, "-c", code, **keywords)

    def save_run(self, name, *pipelines, options=()):
        self.run_command(*FAKE_PIPELINE, *pipelines, options=("-o", name, *options))
        return self.directory / name


class Captures(RunCase):
    def test_output_passes_through_and_the_exit_code_is_the_commands(self):
        code = IMPORT_FAKE + (
            "send_frames(encode_run(['1', 'two']))\n"
            "os.write(1, sys.stdin.buffer.read() + b'\\x1b[1m\\xff\\n')\n"
            "os.write(2, b'progress\\r')\n"
            "sys.exit(42)"
        )
        done = self.run_python(code, expect=42, stdin=b"input ")
        self.assertTrue(done.stdout.startswith("input \x1b[1m\udcff\nlocal-run"), done.stdout)
        self.assertEqual(done.stderr, "progress\r")
        for text in ("Verdict: failed", "ValueError", "/app/main.py:7", 'Input     "two"'):
            self.assertIn(text, done.stdout)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_a_signal_gives_the_shells_exit_code(self):
        done = self.run_command("/bin/sh", "-c", "kill -KILL $$", expect=128 + signal.SIGKILL)
        self.assertIn("The command exited with code 137", done.stdout)

    def test_lines_to_one_file_keep_their_order(self):
        script = "for n in 1 2 3 4 5; do echo out $n; echo error $n >&2; done"
        output = subprocess.check_output(
            [DFPEEK, "run", "--", "/bin/sh", "-c", script],
            env=make_environment(self.env),
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertTrue(output.startswith("".join(f"out {n}\nerror {n}\n" for n in range(1, 6))))

    def test_saved_run_has_samples_and_metrics_without_internal_pcollections(self):
        saved = self.save_run("saved", "5,300")
        samples = [(r["pcollection"], r["value"]) for r in read_records("samples", saved)]
        expected = [
            ("Read.out0", "5"),
            ("Parse.out0", 5),
            ("Read.out0", "300"),
            ("Parse.out0", 300),
        ]
        self.assertCountEqual(samples, expected)
        metrics = [
            (m["name"]["name"], m["name"]["context"], m.get("scalar", m.get("distribution")))
            for m in json.loads((saved / "metrics.json").read_text())["metrics"]
        ]
        user = {"namespace": "shop", "step": "t2"}
        counts = [
            ("ElementCount", {"output_user_name": name, "original_name": f"{name}-ElementCount"}, 2)
            for name in ("Read-out0", "Parse-out0")
        ]
        distribution = {"count": 2, "sum": 305, "min": 5, "max": 300}
        self.assertEqual(metrics, [*counts, ("parsed", user, 2), ("n", user, distribution)])

    def test_later_pipelines_are_named_by_their_number(self):
        saved = self.save_run("saved", "1", "2,x")
        samples = read_records("samples", saved, "--where", "exception")
        found = [(r["pcollection"], r["exception"]["step"], r["value"]) for r in samples]
        self.assertEqual(found, [("Pipeline 2/Read.out0", "Pipeline 2/Parse", "x")])
        values = [r["value"] for r in read_records("samples", saved, "--step", "Parse")]
        self.assertIn(1, values)

    def test_saved_runs_serve_as_baseline_and_in_diff(self):
        good, bad = self.save_run("good", "1,2,3"), self.save_run("bad", "x")
        done = self.run_command(*FAKE_PIPELINE, "x", options=("--baseline", good))
        self.assertIn("3 healthy samples", done.stdout)
        self.assertIn("ValueError", run("diff", good, bad, "--exit-code", expect=5).stdout)

    def test_an_unusable_output_directory_is_refused_before_the_command_runs(self):
        saved = self.save_run("saved", "1,2")
        run("pull", "demo:orders-good", "-o", self.directory / "cloud")
        for options, message in [
            (("-o", "saved"), "add --force to replace that run"),
            (("-o", "cloud", "--force"), "is not an empty directory"),
            (("-o", "saved/job.json/below"), "cannot create"),
        ]:
            done = self.run_python("print('ran')", options=options, expect=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(message, done.stderr)
        self.save_run("saved", "7", options=("--force",))
        self.assertCountEqual([r["value"] for r in read_records("samples", saved)], ["7", 7])

    def test_a_failure_outside_the_pipeline_is_diagnosed_from_the_output(self):
        done = self.run_python("import missing_module", expect=1)
        self.assertIn("ModuleNotFoundError: No module named 'missing_module'", done.stdout)
        self.assertNotIn("Runner v2", done.stdout)

    def test_a_sampling_failure_is_reported_and_keeps_the_exit_code(self):
        for frames, message in [
            ("encode_run(['1']) + encode_frame('F', b'no coder\\nAdd one.')", "no coder\nAdd one."),
            ("encode_run(['1']) + b'?1234'", "invalid frame of kind 0x3f"),
            ("b''", "the command ran no Beam pipeline"),
        ]:
            done = self.run_python(f"{IMPORT_FAKE}send_frames({frames})")
            self.assertIn(message, done.stderr)
            self.assertIn("Verdict: unknown", done.stdout)

    def test_secrets_and_redacted_values_stay_out_of_dfpeeks_output(self):
        code = IMPORT_FAKE + (
            "send_frames(encode_run(['{\"email\": \"Marker' + 'Email123\"}']))\n"
            "print('password=Marker' + 'Secret123')"
        )
        done = self.run_python(code, options=("--redact", "email"))
        self.assertIn("ValueError", done.stdout)
        self.assertNotIn("Marker", done.stdout + done.stderr)
        self.run_python(code, options=("-o", "saved"))
        log = (self.directory / "saved" / "logs.json").read_text()
        self.assertIn("password=<hidden>", log)

    def test_usage_errors(self):
        done = run("run", sys.executable, "main.py", "--project", "p", expect=2)
        self.assertIn("run needs -- before the command", done.stderr)
        self.assertIn("cannot run absent", self.run_command("absent", expect=1).stderr)
        done = self.run_python("", options=("--duration", "soon"), expect=2)
        self.assertIn("--duration must be like", done.stderr)


class PythonModules(RunCase):
    def write_files(self, directory, files):
        for name, text in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(text)

    def test_another_sitecustomize_still_runs(self):
        self.write_files(self.directory, {"site/sitecustomize.py": "VALUE = 'chained'"})
        self.env["PYTHONPATH"] = str(self.directory / "site")
        done = self.run_python("import sitecustomize; print(sitecustomize.VALUE)")
        self.assertTrue(done.stdout.startswith("chained\n"))

    def test_an_unknown_beam_runs_without_sampling(self):
        self.write_files(self.directory / "apache_beam", UNKNOWN_BEAM)
        done = self.run_python("import apache_beam; apache_beam.Pipeline('DirectRunner')")
        self.assertTrue(done.stdout.startswith("runner DirectRunner\n"))
        self.assertIn("Beam 9.1.0 is not supported", done.stderr)

    def test_a_remote_runner_in_the_code_is_refused(self):
        self.write_files(self.directory / "apache_beam", UNKNOWN_BEAM)
        code = "import apache_beam; apache_beam.Pipeline('DataflowRunner')"
        done = self.run_python(code, options=("-o", "saved"), expect=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("remote runner DataflowRunner", done.stderr)
        self.assertFalse((self.directory / "saved").exists())
        done = self.run_python(code, options=("--force-local",))
        self.assertTrue(done.stdout.startswith("runner DirectRunner\n"))

    def test_a_remote_runner_in_the_arguments_is_refused(self):
        command = (*PYTHON, "-c", "print('ran')")
        for arguments in (
            ["--runner=DataflowRunner"],
            ["--runner", "dataflow"],
            ["-runner=flink"],
            ["--test-pipeline-options=--project=p --runner 'TestDataflowRunner'"],
        ):
            done = self.run_command(*command, *arguments, expect=2)
            self.assertEqual(done.stdout, "")
            self.assertIn("--force-local", done.stderr)
        for arguments in (["--runner=DirectRunner", "dataflow"], ["-Pdirect-runner", "spark"]):
            self.assertTrue(self.run_command(*command, *arguments).stdout.startswith("ran\n"))


class Processes(RunCase):
    def test_no_process_or_file_remains_after_a_signal(self):
        numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)
        command = [DFPEEK, "run", "--", *PYTHON, "-c", PROCESS_TREE]
        env = make_environment(self.env)
        runs = [
            self.enterContext(subprocess.Popen(command, env=env, stdout=subprocess.PIPE))
            for _ in numbers
        ]
        descendants = [int(process.stdout.readline()) for process in runs for _ in range(2)]
        for process, number in zip(runs, numbers, strict=True):
            process.send_signal(number)
        self.assertEqual([process.wait() for process in runs], [-number for number in numbers])
        wait_until(
            lambda: not any(map(is_running, descendants)) and not os.listdir(self.temp_directory),
            lambda: f"{descendants} or {os.listdir(self.temp_directory)} remain",
        )

    def test_duration_stops_the_command_without_an_error(self):
        done = self.run_python("import time; time.sleep(600)", options=("--duration", "200ms"))
        self.assertIn("CANCELLED", done.stdout)

    def test_ui_is_live_and_compares_with_the_next_run(self):
        gate, lines = self.directory / "gate", self.directory / "lines"
        os.mkfifo(gate)
        lines.write_text("1,2")
        code = IMPORT_FAKE + (
            f"send_frames(encode_run(open('{lines}').read().split(',')))\n"
            "print('from the command')\n"
            f"open('{gate}').read()"
        )
        script = self.directory / "main.py"
        script.write_text(code)
        terminal = Terminal.for_test(
            self, "run", "--", *PYTHON, script, size=(120, 30), env=self.env
        )
        terminal.wait_for("RUNNING", "Read", "Parse")
        gate.write_text("")
        terminal.wait_for("DONE", "The command exited with code 0")
        lines.write_text("1,two")
        terminal.press("R")
        terminal.wait_for("RUNNING", "Parse")
        gate.write_text("")
        terminal.wait_for("Compare", "ValueError")
        terminal.press("Q")
        terminal.wait_for("exit=0")
        self.assertEqual(list(self.temp_directory.iterdir()), [])

    def test_a_hang_up_of_the_ui_ends_the_command(self):
        id_path = Path(self.directory, "id")
        script = f"echo $$ > {id_path}.new; /bin/mv {id_path}.new {id_path}; exec /bin/sleep 600"
        terminal = Terminal.for_test(self, "run", "--", "/bin/sh", "-c", script, env=self.env)
        terminal.wait_for("has not started a pipeline yet")
        wait_until(id_path.exists, lambda: "the command did not start")
        terminal.hang_up()
        wait_until(
            lambda: (
                not is_running(int(id_path.read_text())) and not os.listdir(self.temp_directory)
            ),
            lambda: "the command or its directory remains",
        )
