"""Jobs to make reproducers of, and what the tests of both languages look for in them."""

import json
import random
import shutil
import unittest
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tests.support.program import DEMO_JOBS, FIXTURES, make_temp_directory, parse_lines, run
from tests.support.sample_files import SampledElement, encode_response

Json = dict[str, Any]

# What could end a string or a comment in Python or Java, or change how a file is read.
HOSTILE_PIECES = [
    *"\"'\\\n\r\t\0\x0c\x1a\x1b\x7f\x85\u2028\u202e\ufeff\ud83d\xe9\U0001f600u{}#",
    *['"""', "'''", "*/", "/*", "//", "\r\n", "\\u000a", "\\u0022", "\\\\u005c", "\\uZ", "\\N{"],
    *["%s%n", "coding: utf-7", "+AAo-", "escaped()", '"); escaped(); //', "__x", "class"],
]


def list_hostile_texts(seed: int, count: int) -> list[str]:
    dice = random.Random(seed)
    mixed = ["".join(dice.choices(HOSTILE_PIECES, k=dice.randrange(2, 7))) for _ in range(count)]
    return list(dict.fromkeys([*HOSTILE_PIECES, *mixed]))


def to_stored_value(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def make_failure(
    element: str | bytes, step: str = "Parse", error: str = "ValueError: no"
) -> SampledElement:
    return SampledElement(element, error=error, transform=step)


def write_failed_job(test: unittest.TestCase, samples: Iterable[SampledElement]) -> Path:
    directory = make_temp_directory(test)
    (directory / "samples.pb").write_bytes(encode_response({"Read.out0": samples}))
    return directory


def write_coded_job(test: unittest.TestCase, fixture: str) -> Path:
    """The recorded job with coder bytes in place of printed text, and without its logs."""
    directory = make_temp_directory(test)
    shutil.copytree(FIXTURES / fixture / "coded", directory / "samples")
    for name in ("job.json", "pipeline.pb"):
        shutil.copy(DEMO_JOBS / fixture / name, directory)
    return directory


def export_reproducer(source: str | Path, *options: str) -> str:
    return run("export", source, "--format", "repro", "-o", "-", *options).stdout


def list_recorded_bugs(fixture: str) -> dict[tuple[str, str, int], list[Json]]:
    """The distinct inputs of the step that failed, by that step, the exception and the line."""
    bugs: dict[tuple[str, str, int], dict[str, Json]] = defaultdict(dict)
    for row in parse_lines((FIXTURES / fixture / "expected.jsonl").read_text(encoding="utf-8")):
        thrown = row["exception"]
        if thrown and thrown.get("failed_step", thrown["step"]) == thrown["step"]:
            bug = bugs[thrown["step"], thrown["type"], thrown["line"]]
            bug[json.dumps([row["value"], row["event_time"], row["windows"]])] = row
    return {bug: list(rows.values()) for bug, rows in bugs.items()}
