"""Compares dfpeek's records with the values that tests/record/python/awkward_values.py wrote."""

import shutil
import unittest
from collections import defaultdict
from pathlib import Path
from typing import Any

from tests.support.java_values import canonicalize_value
from tests.support.program import make_temp_directory, parse_lines, read_records


def check_python_values(test: unittest.TestCase, directory: Path) -> None:
    job_directory = make_temp_directory(test)
    for name in ("pipeline.pb", "samples.pb"):
        shutil.copy(directory / name, job_directory)
    values_by_step: dict[str, list[Any]] = defaultdict(list)
    for record in read_records("samples", job_directory):
        values_by_step[record["step"]].append(record["value"])
    coded_count = undecoded_count = 0
    for row in parse_lines((directory / "expected.jsonl").read_text()):
        step, value = row["step"], values_by_step[row["step"]].pop(0)
        is_random_tree = step.removeprefix("Coded").isdigit()
        is_undecoded = step == "CodedAmbiguous" or (is_random_tree and value == row["undecoded"])
        coded_count += is_random_tree
        undecoded_count += is_random_tree and is_undecoded
        with test.subTest(step):
            test.assertEqual(
                canonicalize_value(value),
                canonicalize_value(row["undecoded" if is_undecoded else "value"]),
            )
    test.assertLess(undecoded_count, coded_count / 3)
