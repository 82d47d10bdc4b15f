"""Runs the built dfpeek in an environment that can reach nothing but loopback."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
DEMO_JOBS = ROOT / "source" / "demo" / "jobs"
DFPEEK = os.environ.get("DFPEEK", str(ROOT / "build" / "dfpeek"))
TOOLS = Path(os.environ.get("DFPEEK_TOOLS", Path.home() / ".cache" / "dfpeek-tools"))

# Nothing listens on the discard port, so a request that a test did not expect fails at once.
CLOSED_ENDPOINT = "127.0.0.1:9"
SANITIZER_EXIT = 99

# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def make_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """No credentials, no gcloud, no proxy, and every endpoint on loopback."""
    return {
        "PATH": "/nonexistent",
        "HOME": "/nonexistent",
        "LC_ALL": "C.UTF-8",
        "GCE_METADATA_HOST": CLOSED_ENDPOINT,
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW": f"http://{CLOSED_ENDPOINT}/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": f"http://{CLOSED_ENDPOINT}/storage/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_LOGGING": f"http://{CLOSED_ENDPOINT}/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_MONITORING": f"http://{CLOSED_ENDPOINT}/",
        "CLOUDSDK_AUTH_TOKEN_HOST": f"http://{CLOSED_ENDPOINT}/token",
        **{f"{name}SAN_OPTIONS": f"exitcode={SANITIZER_EXIT}" for name in ("A", "L", "T", "UB")},
        **(extra or {}),
    }


def run(
    *arguments: str | Path,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    expect: int | None = 0,
    cwd: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    """Fails unless the exit code is `expect`; None takes any that dfpeek itself gives."""
    done = subprocess.run(
        [DFPEEK, *arguments],
        env=make_environment(env),
        input=stdin,
        capture_output=True,
        timeout=300,
        cwd=cwd,
    )
    out, err = (text.decode(errors="surrogateescape") for text in (done.stdout, done.stderr))
    if done.returncode not in (range(6) if expect is None else [expect]):
        raise AssertionError(f"dfpeek {arguments} gave {done.returncode}, not {expect}:\n{err}")
    return subprocess.CompletedProcess(done.args, done.returncode, out, err)


def get_seeds(count: int) -> range:
    """Sanitizers check memory, not results, so they get a tenth of a property test's seeds."""
    return range(max(count // 10, 4) if os.environ.get("SANITIZE") else count)


def parse_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line]


def read_records(*arguments: str | Path, **options: Any) -> list[Any]:
    """The records that a command prints as JSON Lines."""
    return parse_lines(run(*arguments, "--format", "jsonl", **options).stdout)


def make_temp_directory(test: unittest.TestCase) -> Path:
    """An empty directory that goes when the test ends."""
    directory = tempfile.TemporaryDirectory(prefix="dfpeek-test-")
    test.addCleanup(directory.cleanup)
    return Path(directory.name)
