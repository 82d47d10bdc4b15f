"""dfpeek in a real terminal: a pane of a tmux server that belongs to one test."""

import re
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Mapping
from pathlib import Path

from tests.support.program import DFPEEK, make_environment

TIMEOUT_SECONDS = 60
POLL_SECONDS = 0.02
SETTINGS = """
set -g status off
set -g default-terminal screen-256color
set -g set-clipboard on
set -g escape-time 0
"""


def wait_until(condition: Callable[[], object], describe: Callable[[], str]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(describe())
        time.sleep(POLL_SECONDS)


class Terminal:
    """A shell in an empty directory, with the environment of `program.environment`."""

    def __init__(self, size: tuple[int, int] = (80, 24), env: Mapping[str, str] | None = None):
        self.scratch = tempfile.TemporaryDirectory(prefix="dfpeek-")
        self.directory = Path(self.scratch.name).resolve() / "work"
        self.directory.mkdir()
        settings = self.directory.parent / "tmux.conf"
        settings.write_text(SETTINGS)
        socket = self.directory.parent / "tmux"
        self.command = [
            shutil.which("tmux") or "tmux",
            "-u",
            "-S",
            str(socket),
            "-f",
            str(settings),
        ]
        self.env = make_environment({"PS1": "$ ", **(env or {})})
        width, height = map(str, size)
        self.tmux(
            "new-session",
            "-d",
            "-x",
            width,
            "-y",
            height,
            "-c",
            str(self.directory),
            "/bin/sh",
            "-i",
        )
        self.wait_for("$")

    @classmethod
    def for_test(
        cls,
        test: unittest.TestCase,
        *arguments: str | Path,
        size: tuple[int, int] = (80, 24),
        env: Mapping[str, str] | None = None,
    ) -> Terminal:
        terminal = cls(size, env)
        test.addCleanup(terminal.close)
        terminal.start(*arguments)
        return terminal

    def tmux(self, *arguments: str) -> str:
        done = subprocess.run(
            [*self.command, *arguments], env=self.env, capture_output=True, check=True
        )
        return done.stdout.decode()

    def close(self) -> None:
        self.hang_up()
        self.scratch.cleanup()

    def hang_up(self) -> None:
        subprocess.run([*self.command, "kill-server"], env=self.env, capture_output=True)

    def start(self, *arguments: str | Path, before: str = "") -> None:
        """The shell then prints `exit=CODE`. `before` is put ahead of the command as it is."""
        command = shlex.join([DFPEEK, *map(str, arguments)])
        self.type(f'{before}{command}; echo exit"=$?"')
        self.press("Enter")

    def press(self, *keys: str) -> None:
        """As tmux names them: Enter, Escape, C-z."""
        self.tmux("send-keys", *keys)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", text)

    def screen(self, colours: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def wait_for(self, *texts: str, without: str | None = None) -> str:
        """Gives the first screen that has all the texts and no match of the pattern `without`.

        That screen may be half drawn, so whatever a test needs of it must be among the texts.
        """
        seen = ""

        def is_shown() -> bool:
            nonlocal seen
            seen = self.screen()
            return all(text in seen for text in texts) and not (
                without and re.search(without, seen)
            )

        wait_until(is_shown, lambda: f"waited for {texts} without {without!r}:\n{seen}")
        return seen
