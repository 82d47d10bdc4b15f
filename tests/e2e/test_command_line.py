"""Usage errors, help, and what is made from the same tables."""

import re
import shlex
import shutil
import subprocess
import unittest

from tests.support.program import make_temp_directory, run

COMMANDS = (
    "demo jobs steps samples exceptions diagnose profile diff export pull doctor inspect decode"
)


class CommandLine(unittest.TestCase):
    def test_mistakes_exit_with_2_and_name_the_cause(self):
        cases = {
            "samples": "needs SOURCE",
            "smaples demo:buoys": "no command 'smaples'",
            "samples demo:buoys more": "does not take 'more'",
            "samples demo:buoys --frob": "no option --frob",
            "samples demo:buoys --limit": "--limit needs a value",
            "samples demo:buoys --limit ten": "not 'ten'",
            "samples demo:buoys --follow=yes": "takes no value",
            "samples demo:buoys --format xml": "not 'xml'",
            "samples demo:buoys --since 01/02/2026": "day first or month first",
            "samples demo:buoys --duration 5s": "requires --follow",
            "samples demo:buoys --step a --step b": "given twice",
            "jobs --grep x": "does not apply to jobs",
            "export demo:buoys": "needs -o",
        }
        for line, cause in cases.items():
            with self.subTest(line):
                done = run(*line.split(), expect=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_source_that_is_not_there(self):
        self.assertIn("demo:buoys", run("samples", "demo:nope", expect=1).stderr)
        self.assertIn("No such file", run("samples", "./nope.pb", expect=1).stderr)

    def test_options_may_come_first_and_in_any_case(self):
        done = run("--format=JSONL", "--limit", "1", "samples", "demo:buoys")
        self.assertEqual(done.stdout.count("\n"), 1)

    def test_help_fits_and_the_manual_has_all_of_it(self):
        overview = run("--help").stdout
        manual = run("manual").stdout.replace("\\-", "-")
        for command in COMMANDS.split():
            self.assertRegex(overview, rf"\n  {command} ")
            text = run(command, "--help").stdout
            options = text.split("Options:")[1].split("Example:")[0]
            self.assertLessEqual(max(map(len, options.splitlines())), 80)
            for option in re.findall(r"--[a-z-]+", options):
                self.assertIn(option, manual)

    def test_examples_on_built_in_jobs_run(self):
        examples = [run(name, "--help").stdout.split("Example: ")[1] for name in COMMANDS.split()]
        offline = [shlex.split(example)[1:] for example in examples if "demo" in example]
        self.assertGreater(len(offline), 5)
        for arguments in offline:
            done = run(*arguments, cwd=make_temp_directory(self))
            self.assertTrue(done.stdout or done.stderr, arguments)

    @unittest.skipUnless(shutil.which("bash"), "needs bash")
    def test_bash_completes_commands_options_and_choices(self):
        script = run("completion", "bash").stdout
        cases = {
            "sa": "samples",
            "export x --for": "--format --force",
            "samples --format js": "json jsonl",
        }
        for typed, offered in cases.items():
            ask = f"COMP_WORDS=(dfpeek {typed}); COMP_CWORD={len(typed.split())}; _dfpeek"
            answer = subprocess.check_output(
                ["bash", "-c", f"{script}{ask}; echo ${{COMPREPLY[*]}}"]
            )
            self.assertEqual(answer.decode().strip(), offered)
