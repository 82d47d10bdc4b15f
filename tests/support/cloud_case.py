"""A base for tests that run dfpeek against the scripted server."""

import subprocess
import unittest
from collections import Counter
from typing import Any

from tests.support.cloud_server import CloudServer
from tests.support.program import FIXTURES, parse_lines, run


def count_recorded_texts(fixture: str, files: str = "") -> Counter[str]:
    """What the SDK printed for each sample; only of the files whose numbers are in `files`."""
    lines = parse_lines((FIXTURES / fixture / "expected.jsonl").read_text())
    return Counter(line["text"] for line in lines if not files or line["file"][2] in files)


class CloudCase(unittest.TestCase):
    fixtures: list[str] | None = None  # all of them

    def setUp(self) -> None:
        self.cloud = CloudServer.for_test(self, fixtures=self.fixtures)
        self.env = self.cloud.env

    def dfpeek(self, *arguments: Any, expect: int = 0) -> subprocess.CompletedProcess[str]:
        return run(*arguments, "--format", "jsonl", env=self.env, expect=expect)

    def records(self, *arguments: Any) -> list[Any]:
        return parse_lines(self.dfpeek(*arguments).stdout)

    def assert_samples(self, expected: Counter[str], *arguments: Any, expect: int = 0) -> str:
        """`dfpeek samples` gives just these, each once. Returns what it said on stderr."""
        done = self.dfpeek("samples", *arguments, "--with-text", expect=expect)
        found = Counter(record["text"] for record in parse_lines(done.stdout))
        missing, extra = (expected - found).total(), (found - expected).total()
        self.assertEqual((missing, extra), (0, 0), f"missing and extra samples\n{done.stderr}")
        return done.stderr

    def assert_contains(self, text: str, *phrases: str) -> None:
        for phrase in phrases:
            self.assertIn(phrase, " ".join(text.split()))
