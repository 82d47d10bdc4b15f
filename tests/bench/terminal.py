"""A program on a pseudo-terminal, and the moments at which its screen changes."""

import fcntl
import os
import pty
import re
import select
import signal
import statistics
import struct
import termios
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyte

from tests.bench.measure import Command, format_duration

ROWS, COLUMNS = 40, 140
TIMEOUT_SECONDS = 600
QUIET_SECONDS = 0.5
ESCAPE, PAGE_DOWN, PAGE_UP = "\x1b", "\x06", "\x02"
RESIZE = "resize"  # stands for a key in time_key


class KeyTime(NamedTuple):
    key: str
    seconds: float
    cpu_seconds: float  # of the UI thread, which the machine's load does not inflate


class Terminal:
    def __init__(self, pid: int, descriptor: int, started: float) -> None:
        self.pid, self.descriptor, self.since = pid, descriptor, started
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.unseen = b""

    def send(self, keys: str) -> None:
        self.drain()
        self.since = time.perf_counter()
        os.write(self.descriptor, keys.encode())

    def read(self, seconds: float) -> int:
        if not select.select([self.descriptor], [], [], seconds)[0]:
            return 0
        chunk = os.read(self.descriptor, 1 << 16)
        self.unseen += chunk
        return len(chunk)

    def drain(self, seconds: float = 0) -> None:
        while self.read(seconds):
            pass

    def text(self) -> str:
        self.stream.feed(self.unseen)
        self.unseen = b""
        return "\n".join(self.screen.display)

    def wait_until(self, holds: Callable[[str], object]) -> float:
        """Seconds from the start, or the last keys, to the output that made it hold."""
        while self.read(TIMEOUT_SECONDS):
            self.drain()
            seconds = time.perf_counter() - self.since
            if holds(self.text()):
                return seconds
        raise TimeoutError(self.text())

    def replay_until(self, holds: Callable[[str], object]) -> float:
        """As wait_until, for short work. The output is only timed as it comes and is emulated
        afterwards, since emulating one screen takes a core for longer than a search does."""
        arrivals = []
        while self.read(QUIET_SECONDS):
            arrivals.append((time.perf_counter() - self.since, self.unseen))
            self.unseen = b""
        held_since = None
        for seconds, output in arrivals:
            self.unseen = output
            held_since = (held_since or seconds) if holds(self.text()) else None
        return held_since or self.wait_until(holds)

    def wait_for(self, pattern: str) -> float:
        return self.wait_until(lambda text: re.search(pattern, text))

    def time_repaint(self, key: str) -> float:
        """For a key that changes most rows, which takes far more bytes than a line of progress."""
        self.send(key)
        received = 0
        while received < 1000:
            received += self.read(TIMEOUT_SECONDS)
        seconds = time.perf_counter() - self.since
        self.drain(0.003)
        return seconds

    def read_ui_thread_schedule(self) -> tuple[float, int, bool]:
        """Its CPU seconds, how many times it has run, and whether it is sleeping."""
        task = Path(f"/proc/{self.pid}/task/{self.pid}")
        is_sleeping = (task / "stat").read_text().rsplit(") ", 1)[1].startswith("S")
        nanoseconds, _, run_count = map(int, (task / "schedstat").read_text().split())
        return nanoseconds / 1e9, run_count, is_sleeping

    def toggle_width(self) -> None:
        columns = COLUMNS if self.screen.columns != COLUMNS else COLUMNS - 30
        self.text()
        self.screen.resize(ROWS, columns)
        self.since = time.perf_counter()
        fcntl.ioctl(self.descriptor, termios.TIOCSWINSZ, struct.pack("4H", ROWS, columns, 0, 0))

    def time_key(self, key: str) -> KeyTime:
        """Until the first output or, if the key changes nothing, until the UI thread sleeps."""
        self.drain(0.003)
        if key == RESIZE:
            self.text()
        cpu_before, runs_before, _ = self.read_ui_thread_schedule()
        if key == RESIZE:
            self.toggle_width()
        else:
            self.send(key)
        while not self.read(0.001):
            _, run_count, is_sleeping = self.read_ui_thread_schedule()
            if is_sleeping and run_count > runs_before:
                break
        seconds = time.perf_counter() - self.since
        return KeyTime(key, seconds, self.read_ui_thread_schedule()[0] - cpu_before)

    def wait_for_screen(self, holds: Callable[[str], object]) -> None:
        """As wait_until, for a condition that may hold already."""
        self.drain(0.01)
        if not holds(self.text()):
            self.wait_until(holds)

    def get_peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1000


def print_key_times(title: str, times: list[KeyTime]) -> None:
    goal_seconds = 0.005
    wall, cpu = (
        statistics.quantiles(values, n=100, method="inclusive")[98]
        for values in ([one.seconds for one in times], [one.cpu_seconds for one in times])
    )
    slowest = max(times, key=lambda one: one.cpu_seconds)
    print(
        f"{title:<48} p99 {format_duration(wall):>8}  CPU {format_duration(cpu):>8}  "
        f"most CPU {format_duration(slowest.cpu_seconds):>8} for {slowest.key!r:<8} "
        f"goal {format_duration(goal_seconds)} {'met' if wall < goal_seconds else 'MISSED'}",
        flush=True,
    )


@contextmanager
def open_terminal(command: Command, env: Mapping[str, str]) -> Iterator[Terminal]:
    """The clock starts after the fork, which takes a process of this size long."""
    ready, started = os.pipe()
    pid, descriptor = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        os.write(started, struct.pack("d", time.perf_counter()))
        os.execvpe(command[0], list(map(str, command)), {**env, "TERM": "linux"})
    try:
        yield Terminal(pid, descriptor, struct.unpack("d", os.read(ready, 8))[0])
    finally:
        os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        for one in (descriptor, ready, started):
            os.close(one)
