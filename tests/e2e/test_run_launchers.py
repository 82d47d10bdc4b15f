"""How `dfpeek run` starts Java and Go commands. Shell scripts stand in for them and for Prism."""

import re
import shlex
import unittest

from tests.support.program import make_temp_directory, run

JAVA_OPTIONS = (
    "--runner=PortableRunner --jobEndpoint=PROXY --defaultEnvironmentType=LOOPBACK "
    "--experiments=enable_data_sampling"
)
GO_OPTIONS = "--endpoint=PROXY --environment_type=LOOPBACK"
PRINT_ARGUMENTS = 'printf "argument %s\\n" "$@"'
# The line of a Go binary's build information that names Beam.
GO_BUILD_INFO = "exit\ndep\tgithub.com/apache/beam/sdks/v2\tv2.79.0"
WAIT = "exec sleep 100"


class Launchers(unittest.TestCase):
    def setUp(self):
        self.directory = make_temp_directory(self)
        self.env = {"PATH": f"{self.directory}:/usr/bin:/bin", "HOME": str(self.directory)}
        self.prism = self.write_script("stand-in-prism", WAIT)
        for name in ("java", "mvn", "gradlew", "go"):
            self.write_script(name, PRINT_ARGUMENTS)
        self.write_script("pipeline", f"{PRINT_ARGUMENTS}\n{GO_BUILD_INFO}")

    def write_script(self, name, body):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def run_command(self, command, *options, expect=0):
        return run("run", *options, "--", *shlex.split(command), env=self.env, expect=expect)

    def test_options_reach_the_pipeline(self):
        cases = {
            "java -cp x Main --runner=DirectRunner --a=b": f"-cp x Main --a=b {JAVA_OPTIONS}",
            "env A=b java Main --endpoint=kept": f"Main --endpoint=kept {JAVA_OPTIONS}",
            "mvn exec:java": f"exec:java '-Dexec.args={JAVA_OPTIONS}'",
            """mvn '-Dexec.args=--runner=DataflowRunner --a="b --runner=c"' exec:java""": (
                f"""'-Dexec.args=--a="b --runner=c" {JAVA_OPTIONS}' exec:java"""
            ),
            "gradlew run": f"run '--args={JAVA_OPTIONS}'",
            "gradlew run --args '--a=b --jobEndpoint=x'": f"run --args '--a=b {JAVA_OPTIONS}'",
            "go run -tags x . operand": f"run -tags x . {GO_OPTIONS} operand",
            "go -C d run a.go b.go -n 1": f"-C d run a.go b.go {GO_OPTIONS} -n 1",
            "pipeline -runner dataflow -n 1": f"--runner=universal {GO_OPTIONS} -n 1",
            "go version": "version",
        }
        for command, expected in cases.items():
            with self.subTest(command):
                output = self.run_command(command, "--force-local", "--prism", self.prism).stdout
                output = re.sub(r"127\.0\.0\.1:\d+", "PROXY", output)
                self.assertEqual(re.findall("(?m)^argument (.*)", output), shlex.split(expected))

    def test_remote_runner_is_refused(self):
        for command in (
            "java Main --runner=DataflowRunner",
            "mvn exec:java '-Dexec.args=--a=b --runner=FlinkRunner'",
            "gradlew run --args=--runner=org.apache.beam.runners.spark.SparkRunner",
            "go run . -runner dataflow",
        ):
            with self.subTest(command):
                refused = self.run_command(command, "--prism", self.prism, expect=2)
                self.assertIn("--force-local", refused.stderr)
                self.assertEqual(refused.stdout, "")

    def test_program_without_a_pipeline_is_reported(self):
        for command, advice in (("java Main", "fromArgs"), ("pipeline", "flag.Parse")):
            with self.subTest(command):
                self.assertIn(advice, self.run_command(command, "--prism", self.prism).stderr)

    def test_prism_lookup_order(self):
        self.env["PATH"] = str(self.directory)
        self.write_script("java", "exec /bin/sleep 100")
        missing = self.run_command("java Main", expect=1)
        self.assertIn("go install github.com/apache/beam/sdks/v2/go/cmd/prism", missing.stderr)
        cached = ".apache_beam/cache/prism/bin/apache_beam-v2.79.0-prism-linux-amd64"
        for name, options in ((cached, []), ("prism", []), ("chosen", ["--prism", "chosen"])):
            with self.subTest(name):
                self.write_script(name, f"echo {name} has crashed; exit 7")
                failed = self.run_command("java Main", *options, expect=1)
                self.assertIn(f"Prism exited with code 7: {name} has crashed", failed.stderr)

    def test_job_endpoint_must_be_on_loopback(self):
        # The stand-in never connects, so a failing check would reach nothing.
        refused = self.run_command("java Main", "--job-endpoint", "flink.example:8099", expect=2)
        self.assertIn("is not a loopback address", refused.stderr)
