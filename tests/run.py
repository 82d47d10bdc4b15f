"""Runs test files in parallel, and prints the output of those that fail.

Usage: python -m tests.run TEST..., where each is a unittest file or an executable.
"""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Many tests wait for a terminal or a server rather than compute.
PROCESS_COUNT = int(os.environ.get("TEST_JOBS", 2 * (os.process_cpu_count() or 1)))
SLOWEST_TESTS = {"test_diff", "test_filters", "test_keys", "test_limits", "test_redact"}
TOTAL_PATTERN = re.compile(r"^Ran (\d+) tests?|(\d+) test\(s\) run|^Replayed (\d+) inputs", re.M)
SKIPPED_PATTERN = re.compile(r"skipped=(\d+)|SKIPPED \].* (\d+) test\(s\)")


@dataclass
class Result:
    has_passed: bool
    test_count: int
    skipped_count: int


def sum_matches(pattern: re.Pattern[str], output: str) -> int:
    return sum(int("".join(groups)) for groups in pattern.findall(output))


def run_test_file(path: str) -> Result:
    command = [sys.executable, "-m", "unittest", path] if path.endswith(".py") else [path]
    start_time = time.monotonic()
    process = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = process.stdout.decode(errors="replace")
    result = Result(
        process.returncode == 0,
        sum_matches(TOTAL_PATTERN, output),
        sum_matches(SKIPPED_PATTERN, output),
    )
    status = "ok  " if result.has_passed else f"{output}\nFAIL"
    skipped = f", {result.skipped_count} skipped" if result.skipped_count else ""
    seconds = time.monotonic() - start_time
    print(f"{status} {path}: {result.test_count} tests{skipped}, {seconds:.1f} s", flush=True)
    return result


def main(paths: list[str]) -> int:
    # Starting with the slowest files keeps every core busy to the end.
    paths.sort(key=lambda path: (Path(path).stem not in SLOWEST_TESTS, Path(path).suffix != ".py"))
    with ThreadPoolExecutor(PROCESS_COUNT) as executor:
        results = list(executor.map(run_test_file, paths))
    passed_count = sum(r.test_count - r.skipped_count for r in results if r.has_passed)
    failed_file_count = sum(not result.has_passed for result in results)
    skipped_count = sum(result.skipped_count for result in results)
    print(f"{passed_count} passed, {failed_file_count} failed, {skipped_count} skipped")
    return 1 if failed_file_count or not passed_count else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
