"""The installed man page in groff, and the installed completions at the Tab key of real shells."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.installing import run_make
from tests.support.program import run
from tests.support.tmux import Terminal

# What is typed, and what Tab adds to it.
COMPLETIONS = {
    "sam": "ples",
    "--the": "me",
    "--theme da": "rk",
    "--project p diag": "nose",
    "some-job --mou": "se",
    "samples --with": "-text",
    "samples --format jsonl --lim": "it",
    "samples --lab": "",
    "samples sav": "ed.jsonl",
    "jobs --sta": "te",
    "jobs --state can": "celled",
    "jobs --state=can": "celled",
    "--project p jobs --state dra": "ined",
    "diagnose job --format mar": "kdown",
    "export job -o sav": "ed.jsonl",
    "export job --output=sav": "ed.jsonl",
    "--descriptor-set sa": "ved.jsonl",
    "--region diag": "",
    "completion z": "sh",
}
END = "%END"


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="dfpeek-")))
        run_make("install", f"PREFIX={cls.prefix}")
        cls.share = cls.prefix / "share"

    def test_man_page(self):
        done = subprocess.run(
            ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", self.share / "man/man1/dfpeek.1"],
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertEqual(done.stderr, "")
        commands = re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.MULTILINE)
        self.assertIn("diagnose", commands)
        for command in commands:
            self.assertIn(f"dfpeek {command}", done.stdout)
            for option in re.findall(r"--[a-z-]+", run(command, "--help").stdout):
                self.assertIn(option, done.stdout)

    def assert_completes(self, shell, setup):
        path = f"{self.prefix / 'bin'}:{os.environ['PATH']}"
        env = {"PATH": path, "HOME": str(self.prefix), "XDG_DATA_DIRS": str(self.share)}
        terminal = Terminal((120, 24), env)
        self.addCleanup(terminal.close)
        (terminal.directory / "saved.jsonl").touch()
        terminal.type(f"exec {shell}\n{setup}; printf '\\033[H\\033[2Jre%s\\n' ady\n")
        terminal.wait_for("ready")
        for typed, added in COMPLETIONS.items():
            terminal.type(f"dfpeek {typed}\t{END}")
            screen = terminal.wait_for(END)
            with self.subTest(typed):
                self.assertRegex(screen, f"dfpeek {re.escape(typed + added)}[ =]?{END}")
            terminal.press("C-u")
            terminal.wait_for(without=END)

    def test_bash(self):
        self.assert_completes("bash --norc", f". {self.share}/bash-completion/completions/dfpeek")

    def test_zsh(self):
        directory = self.share / "zsh/site-functions"
        self.assert_completes("zsh -f", f"fpath+={directory}; autoload compinit; compinit -u -D")

    def test_fish(self):
        # Without this directory, fish starts to read every man page in the background.
        (self.prefix / ".local/share/fish/generated_completions").mkdir(parents=True)
        self.assert_completes("fish", "set fish_autosuggestion_enabled 0")
