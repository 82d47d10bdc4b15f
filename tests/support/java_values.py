"""Compares dfpeek's records with the Java SDK's own view of the values that RandomValues wrote."""

import json
import shutil
import unittest
from collections import defaultdict
from pathlib import Path
from typing import Any

from tests.support.program import make_temp_directory, parse_lines, read_records

Json = dict[str, Any]

HEADER = ("event_time", "event_time_limit", "windows", "pane")


def sort_pairs(fields: Json) -> Json:
    if list(fields) == ["$map"]:
        fields["$map"].sort(key=lambda pair: json.dumps(pair[0]))
    return fields


def canonicalize_value(value: Any) -> str:
    """Tells 1 from 1.0 and from true, which == does not. The order of keys does not count."""
    ordered = json.loads(json.dumps(value), object_hook=sort_pairs)
    return json.dumps(ordered, sort_keys=True, ensure_ascii=False)


def is_consistent(read: Any, real: Any) -> bool:
    """Whether the two are the same, apart from parts that were left as text."""
    if isinstance(read, dict) and list(read) == ["$text"]:
        return True
    if isinstance(read, dict) and isinstance(real, dict):
        return read.keys() == real.keys() and all(is_consistent(read[k], real[k]) for k in read)
    if isinstance(read, list) and isinstance(real, list):
        return len(read) == len(real) and all(map(is_consistent, read, real, strict=True))
    return canonicalize_value(read) == canonicalize_value(real)


def read_pairs(test: unittest.TestCase, directory: Path, samples: str) -> list[tuple[Json, Json]]:
    """Each record that dfpeek gives for one of the directory's files, with what was expected."""
    job = make_temp_directory(test)
    for name in ("pipeline.pb", samples):
        shutil.copy(directory / name, job)
    by_kind: dict[str, list[Json]] = defaultdict(list)
    for record in read_records("samples", job):
        by_kind[record["step"].split("/")[0]].append(record)
    expected = parse_lines((directory / "expected.jsonl").read_text(encoding="utf-8"))
    test.assertEqual(sum(map(len, by_kind.values())), len(expected))
    pairs = [(by_kind[row["kind"]][row["index"]], row) for row in expected]
    for record, row in pairs:
        test.assertEqual([record[key] for key in HEADER], [row[key] for key in HEADER], row["text"])
    return pairs


def assert_coded_value(test: unittest.TestCase, record: Json, row: Json) -> None:
    real = row.get("coded_value", row["value"])
    test.assertEqual(canonicalize_value(record["value"]), canonicalize_value(real), row["kind"])


def check_coded(test: unittest.TestCase, directory: Path) -> None:
    for record, row in read_pairs(test, directory, "coded.pb"):
        assert_coded_value(test, record, row)


def check_prefixed(test: unittest.TestCase, directory: Path) -> None:
    for record, row in read_pairs(test, directory, "prefixed.pb"):
        assert_coded_value(test, record, row)


def check_printed(test: unittest.TestCase, directory: Path) -> None:
    """Wild strings can forge any structure, so of those only the header is checked."""
    for record, row in read_pairs(test, directory, "printed.pb"):
        if row["legible"]:
            test.assertEqual(
                canonicalize_value(record["value"]), canonicalize_value(row["value"]), row["text"]
            )
        elif not row["wild"]:
            test.assertTrue(is_consistent(record["value"], row["value"]), row["text"])
