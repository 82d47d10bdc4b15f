"""Every sample that the three real SDKs recorded, against what the SDK itself saw."""

import base64
import json
import shutil
import unittest
from collections import Counter, defaultdict

from tests.support.java_values import canonicalize_value, is_consistent
from tests.support.program import (
    DEMO_JOBS,
    FIXTURES,
    make_temp_directory,
    parse_lines,
    read_records,
    run,
)

NAMES = sorted(path.parent.name for path in FIXTURES.glob("*/expected.jsonl"))
HEADER = ("step", "pcollection", "event_time", "event_time_limit", "windows", "pane")
KEYS = {"id", "job", "sdk", "sampled_at", "value", "exception", "source", "step_inferred", *HEADER}
KEYS.add("value_inferred")


def load_expected_rows(name):
    return parse_lines((FIXTURES / name / "expected.jsonl").read_text(encoding="utf-8"))


def pair_rows(test, name, found):
    by_location = defaultdict(list)
    for record in found:
        file = record["source"].rsplit("/", 1)[1].removesuffix(".gz")
        by_location[file, record["pcollection"]].append(record)
    rows = load_expected_rows(name)
    test.assertEqual(len(found), len(rows))
    return [(by_location[row["file"], row["pcollection"]][row["index"]], row) for row in rows]


class Recordings(unittest.TestCase):
    def test_all_three_sdks_are_recorded(self):
        sdks = {json.loads((FIXTURES / name / "run.json").read_text())["sdk"] for name in NAMES}
        self.assertEqual(sdks, {"python", "java", "go"})

    def test_printed_samples(self):
        for name in NAMES:
            job = json.loads((FIXTURES / name / "run.json").read_text())
            found = read_records("samples", f"demo:{name}", "--with-text")
            for record, row in pair_rows(self, name, found):
                with self.subTest(name, text=row["text"]):
                    self.assertEqual(set(record), KEYS | {"text"})
                    self.assertEqual((record["job"], record["sdk"]), (job["id"], job["sdk"]))
                    for key in (*HEADER, "sampled_at", "text"):
                        self.assertEqual(record[key], row[key], key)
                    self.assertTrue(is_consistent(record["value"], row["value"]), record["value"])
                    if job["sdk"] == "python":
                        self.assertEqual(
                            canonicalize_value(record["value"]), canonicalize_value(row["value"])
                        )

    def test_coded_samples(self):
        for name in NAMES:
            directory = make_temp_directory(self)
            shutil.copytree(FIXTURES / name / "coded", directory / "coded")
            for part in ("job.json", "pipeline.pb"):
                shutil.copy(DEMO_JOBS / name / part, directory)
            for record, row in pair_rows(
                self, name, read_records("samples", directory, "--with-text")
            ):
                with self.subTest(name, text=row["text"]):
                    for key in HEADER:
                        self.assertEqual(record[key], row[key], key)
                    real = row.get("coded_value", row["value"])
                    self.assertEqual(canonicalize_value(record["value"]), canonicalize_value(real))
                    stored = base64.b64decode(record["text"]["$bytes"])
                    self.assertIn(stored, (directory / "coded" / row["file"]).read_bytes())

    def test_exceptions_stand_beside_their_input(self):
        checked = 0
        for name in NAMES:
            for record, row in pair_rows(self, name, read_records("samples", f"demo:{name}")):
                exception, real = record["exception"], row["exception"]
                self.assertEqual(exception is None, real is None, row["text"])
                if real:
                    checked += 1
                    self.assertIn(exception["step"], (real["step"], real.get("failed_step")))
                    self.assertEqual(exception["type"], real["type"])
                    self.assertEqual(exception["message"], real["message"])
                    self.assertEqual(exception["frame"]["file"], real["file"])
                    self.assertEqual(exception["frame"]["line"], real["line"])
        self.assertGreater(checked, 20)

    def test_ids_are_distinct_and_the_same_from_any_copy(self):
        for name in NAMES:
            built_in = [record["id"] for record in read_records("samples", f"demo:{name}")]
            on_disk = [record["id"] for record in read_records("samples", DEMO_JOBS / name)]
            self.assertEqual(built_in, on_disk)
            self.assertEqual(len(set(built_in)), len(built_in))

    def test_steps_have_the_recorded_counts(self):
        for name in NAMES:
            rows = load_expected_rows(name)
            recorded = json.loads((FIXTURES / name / "run.json").read_text())
            totals = recorded["element_counts"]
            steps = read_records("steps", f"demo:{name}")
            outputs = {out["pcollection"]: out for step in steps for out in step["outputs"]}
            self.assertEqual(
                {name: out["samples"] for name, out in outputs.items() if out["samples"]},
                Counter(row["pcollection"] for row in rows),
            )
            for row in rows:
                self.assertEqual(
                    outputs[row["pcollection"]]["elements"], totals[row["pcollection_id"]]
                )
            self.assertEqual(
                {step["step"]: step["exceptions"] for step in steps if step["exceptions"]},
                Counter(error["step"] for error in recorded["errors"]),
            )

    def test_either_description_gives_the_same_graph(self):
        for name in NAMES:
            graphs = []
            for part in ("job.json", "pipeline.pb"):
                directory = make_temp_directory(self)
                shutil.copy(DEMO_JOBS / name / part, directory)
                steps = read_records("steps", directory)
                # A job's pipelineDescription numbers the outputs and omits their tags.
                for step in steps:
                    for output in step["outputs"]:
                        del output["tag"]
                graphs.append([(step["step"], step["inputs"], step["outputs"]) for step in steps])
            self.assertGreater(len(graphs[0]), 5)
            self.assertEqual(graphs[0], graphs[1])

    def test_exports_open_again_as_they_were(self):
        directory = make_temp_directory(self)
        for name in NAMES:
            first = run("samples", f"demo:{name}", "--with-text").stdout
            for extension in ("jsonl", "json", "jsonl.gz", "json.gz"):
                path = directory / f"{name}.{extension}"
                run("export", f"demo:{name}", "--with-text", "-o", path)
                self.assertEqual(run("samples", path, "--with-text").stdout, first)
