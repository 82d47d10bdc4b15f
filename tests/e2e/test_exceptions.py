"""Groups of exceptions, and how their inputs differ from healthy ones."""

import json
import random
import shutil
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

from tests.support.program import (
    DEMO_JOBS,
    FIXTURES,
    make_temp_directory,
    parse_lines,
    read_records,
    run,
)
from tests.support.sample_files import (
    SampledElement,
    encode_response,
    print_element,
    replace_file,
    write_job,
)

FAILING = ["orders-failed", "buoys", "parcels", "meters"]
CORPUS = FIXTURES / "traces.jsonl"
NULL_HEADER = "org.apache.beam.sdk.util.UserCodeException: java.lang.NullPointerException"


def load_recorded_errors(fixture: str) -> list[Any]:
    return json.loads((FIXTURES / fixture / "run.json").read_text())["errors"]


def get_bug(group: Any) -> tuple[Any, ...]:
    frame = group["frame"] or {}
    return group["step"], group["type"], frame.get("file"), frame.get("line")


def make_traceback(error: str, code: str = "work(row)") -> str:
    frame = f'  File "/app/a.py", line 7, in f\n    {code}'
    return f"Traceback (most recent call last):\n{frame}\n{error}\n"


def print_java_value(text: str) -> str:
    return f"ValueInGlobalWindow{{value={text}, pane=PaneInfo.NO_FIRING}}"


def write_logs(directory: Path, payloads: list[Any]) -> None:
    entries = [
        {"timestamp": "2026-03-02T09:20:00Z", "severity": "ERROR", "jsonPayload": payload}
        for payload in payloads
    ]
    replace_file(directory / "logs.json", json.dumps({"entries": entries}).encode())


class Recordings(unittest.TestCase):
    def test_each_bug_is_one_group_with_its_line_and_count(self):
        for fixture in FAILING:
            with self.subTest(fixture):
                expected = Counter(
                    (error["step"], error["type"], error["file"], error["line"])
                    for error in load_recorded_errors(fixture)
                )
                groups = read_records("exceptions", f"demo:{fixture}")
                self.assertEqual({get_bug(group): group["count"] for group in groups}, expected)
                self.assertEqual(len(groups), len(expected))
                for group in groups:
                    self.assertEqual(sum(group["timeline"]["counts"]), group["count"])
                    self.assertLessEqual(group["first_seen"], group["last_seen"])

    def test_the_guilty_field_comes_first(self):
        cases = [(fixture, []) for fixture in FAILING[:3]]
        for fixture, more in [*cases, ("orders-failed", ["--baseline", "demo:orders-good"])]:
            lines = parse_lines((FIXTURES / fixture / "expected.jsonl").read_text())
            guilty = {
                (failure["step"], failure["type"]): failure["guilty"]
                for failure in (line["exception"] for line in lines)
                if failure and failure["guilty"]
            }
            groups = read_records("exceptions", f"demo:{fixture}", *more)
            found = {(g["step"], g["type"]): g["differences"][0]["path"] for g in groups}
            self.assertEqual({bug: found[bug] for bug in guilty}, guilty)

    def test_retries_are_not_distinct_inputs(self):
        group = read_records("exceptions", "demo:orders-failed")[0]
        self.assertEqual(
            (group["count"], group["distinct_inputs"], len(group["inputs"])), (11, 8, 8)
        )
        self.assertEqual({one["exception"]["group"] for one in group["inputs"]}, {group["group"]})
        self.assertEqual(group["evidence"], ["samples", "logs", "messages"])
        self.assertEqual(
            {one["message"]: one["count"] for one in group["messages"]},
            Counter(
                e["root_message"] for e in load_recorded_errors("orders-failed") if e["line"] == 32
            ),
        )

    def test_java_without_logs_has_the_same_counts_and_paths_but_no_frames(self):
        with_logs = read_records("exceptions", "demo:parcels")
        for kept in (["job.json", "pipeline.pb"], []):
            directory = make_temp_directory(self)
            shutil.copytree(DEMO_JOBS / "parcels" / "samples", directory / "samples")
            for name in kept:
                shutil.copy(DEMO_JOBS / "parcels" / name, directory)
            groups = read_records("exceptions", directory)
            self.assertEqual([group["frame"] for group in groups], [None] * 4)
            for found, expected in zip(groups, with_logs, strict=True):
                self.assertEqual(
                    (found["step"], found["count"]), (expected["step"], expected["count"])
                )
                self.assertEqual(
                    [s["step"] for s in found["path"]], [s["step"] for s in expected["path"]]
                )
        self.assertEqual(
            [step["step"].split("/")[0] for step in with_logs[0]["path"]],
            ["ReadArchive", "ParseScan", "ToParcel", "AssignRoute"],
        )

    def test_an_export_gives_the_same_groups(self):
        keys = [
            "group",
            "step",
            "type",
            "message",
            "frame",
            "count",
            "distinct_inputs",
            "differences",
        ]
        for fixture in FAILING[:3]:
            path = make_temp_directory(self) / "all.jsonl"
            run("export", f"demo:{fixture}", "-o", path)
            found, expected = (
                [{key: group[key] for key in keys} for group in read_records("exceptions", source)]
                for source in (path, f"demo:{fixture}")
            )
            self.assertEqual(found, expected)

    def test_filters_choose_among_failures_not_their_copies_upstream(self):
        groups = read_records("exceptions", "demo:parcels", "--step", "ToParcel")
        self.assertEqual(
            [(g["type"], g["count"]) for g in groups], [("java.lang.ClassCastException", 1)]
        )
        groups = read_records("exceptions", "demo:orders-failed", "--where", 'value.qty == "six"')
        self.assertEqual([(g["type"], g["count"]) for g in groups], [("ValueError", 1)])
        self.assertEqual(len(read_records("exceptions", "demo:meters", "--step", "FindPeaks")), 1)

    def test_a_baseline_tells_new_bugs_from_old(self):
        for baseline, is_new in (("demo:orders-good", True), ("demo:orders-failed", False)):
            groups = read_records("exceptions", "demo:orders-failed", "--baseline", baseline)
            self.assertEqual([group["new"] for group in groups], [is_new] * 4)

    def test_no_exception_does_not_read_as_nothing(self):
        done = run("exceptions", "demo:orders-good", "--format", "jsonl")
        self.assertEqual(done.stdout, "")
        self.assertIn("No exception", done.stderr)

    def test_the_corpus(self):
        cases = parse_lines(CORPUS.read_text())
        samples = [
            SampledElement(
                print_element(str(number)), error=case["error"], transform="Work-ptransform-1"
            )
            for number, case in enumerate(cases)
        ]
        groups = read_records("exceptions", "-", stdin=encode_response({"in": samples}))
        self.assertEqual(len(groups), len({case["group"] for case in cases}))
        for group in groups:
            members = [cases[one["value"]] for one in group["inputs"]]
            self.assertEqual(len({case["group"] for case in members}), 1)
            frame = group["frame"] and {key: group["frame"][key] for key in ("file", "line")}
            self.assertEqual(
                (group["type"], group["message"], frame),
                (members[0]["root_type"], members[0]["root_message"], members[0]["user_frame"]),
            )


class Joining(unittest.TestCase):
    def get_groups(self, samples: list[SampledElement], payloads: list[Any]) -> list[Any]:
        directory = make_temp_directory(self)
        write_job(directory, {"Read": [], "A": ["Read"], "B": ["A"]})
        replace_file(directory / "s.pb", encode_response({"Read.out0": samples}))
        write_logs(directory, payloads)
        return read_records("exceptions", directory)

    def make_log_entry(self, line: int, **more: str) -> Any:
        cause = f"Caused by: java.lang.NullPointerException\n\tat com.acme.Fn.run(Fn.java:{line})"
        return {"exception": f"{NULL_HEADER}\n\tat org.apache.beam.A.b(A.java:1)\n{cause}", **more}

    def make_sample(self, instruction: str, step: str = "A") -> SampledElement:
        return SampledElement(
            print_java_value(instruction), None, NULL_HEADER, f"{step}-ptransform-1", instruction
        )

    def test_by_instruction_when_two_bugs_share_a_header(self):
        opening = "Exception while trying to handle InstructionRequest "
        groups = self.get_groups(
            [self.make_sample("b-1"), self.make_sample("b-2")],
            [
                self.make_log_entry(10, message=opening + "b-1"),
                self.make_log_entry(20, message=opening + "b-2"),
            ],
        )
        found = {g["inputs"][0]["value"]: (g["frame"]["line"], g["count"]) for g in groups}
        self.assertEqual(found, {"b-1": (10, 1), "b-2": (20, 1)})

    def test_by_step_and_header_when_exactly_one_matches(self):
        groups = self.get_groups(
            [self.make_sample("b-1")],
            [self.make_log_entry(10, step="A"), self.make_log_entry(20, step="B")],
        )
        found = {g["step"]: (g["frame"]["line"], g["distinct_inputs"], g["count"]) for g in groups}
        self.assertEqual(found, {"A": (10, 1, 1), "B": (20, 0, 1)})

    def test_not_at_all_when_two_match(self):
        groups = self.get_groups(
            [self.make_sample("b-1")], [self.make_log_entry(10), self.make_log_entry(20)]
        )
        self.assertEqual([group["frame"] for group in groups if group["inputs"]], [None])
        self.assertEqual(len(groups), 3)

    def test_a_failure_that_a_fused_step_wraps_anew_counts_once(self):
        wrapper = "java.lang.IllegalStateException: could not route"
        logged = self.make_log_entry(10, instruction="b-1")
        logged["exception"] = f"{wrapper}\n\tat a.B.c(B.java:1)\nCaused by: {logged['exception']}"
        upstream = SampledElement(print_java_value("raw"), None, wrapper, "A-ptransform-1", "b-1")
        (group,) = self.get_groups([upstream, self.make_sample("b-1", "B")], [logged])
        self.assertEqual((group["count"], [one["step"] for one in group["path"]]), (1, ["A", "B"]))

    def test_one_bug_in_two_steps_is_two_groups(self):
        groups = self.get_groups([self.make_sample("b-1", "A"), self.make_sample("b-2", "B")], [])
        self.assertEqual(sorted(group["step"] for group in groups), ["A", "B"])

    def test_a_sample_cut_to_its_first_line_gets_the_rest_from_the_log(self):
        whole = make_traceback("ValueError: bad")
        sample = SampledElement(print_element("1"), None, whole.split("\n")[0], "A", "b-1")
        message = f"Error processing instruction b-1. Original traceback is\n{whole}"
        (group,) = self.get_groups([sample], [{"message": message}])
        self.assertEqual((*get_bug(group), group["count"]), ("A", "ValueError", "/app/a.py", 7, 1))


class InputNotes(unittest.TestCase):
    def test_a_default_representation_gets_advice(self):
        for element in (
            print_element("<shop.Order object at 0x7f3a2c1d5e50>"),
            print_java_value("com.example.Leg@1f2e3d"),
        ):
            failure = SampledElement(element, None, make_traceback("ValueError"), "Price")
            page = run("diagnose", "-", stdin=encode_response({"Read.out0": [failure]})).stdout
            self.assertIn("Only the object's class and address", " ".join(page.split()))


class Differences(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(4)

    def make_row(self, number: int) -> dict[str, Any]:
        pick = self.random
        return {
            "id": f"{pick.getrandbits(64):016x}",
            "n": number,
            "at": f"2026-03-{1 + number // 1000:02}T09:{number % 60:02}:00Z",
            "millis": 1772442909000 + 977 * number,
            "kg": round(pick.uniform(1, 30), 2),
            "size": pick.choice("SML"),
            "count": str(pick.randrange(10_000)),
            "note": pick.choice([None, "fragile"]),
            "items": [{"sku": pick.randrange(10**6)} for _ in range(pick.randint(1, 4))],
            "body": json.dumps({"v": pick.randint(1, 3)}),
        }

    def get_only_group(
        self,
        change: Any,
        error: str = make_traceback("ValueError"),
        healthy: int = 200,
        wrap: Any = None,
    ) -> Any:
        wrap = wrap or (lambda row: row)
        samples = [
            SampledElement(print_element(repr(wrap(self.make_row(number)))))
            for number in range(healthy)
        ]
        for number in range(5000, 5004):
            row = self.make_row(number)
            change(row)
            samples.append(SampledElement(print_element(repr(wrap(row))), None, error, "Work"))
        (group,) = read_records("exceptions", "-", stdin=encode_response({"in": samples}))
        return group

    def test_each_kind_comes_first_and_ids_and_times_never_show(self):
        cases = [
            ("value.kg", "missing", lambda row: row.pop("kg")),
            ("value.kg", "null", lambda row: row.update(kg=None)),
            ("value.kg", "type", lambda row: row.update(kg="7")),
            ("value.kg", "value", lambda row: row.update(kg=-1.0)),
            ("value.kg", "value", lambda row: row.update(kg=float("nan"))),
            ("value.size", "value", lambda row: row.update(size="XL")),
            ("value.count", "value", lambda row: row.update(count=row["count"] + "kg")),
            ("value.at", "value", lambda row: row.update(at="02/03/2026")),
            ("value.id", "value", lambda row: row.update(id="")),
            ("value.gift", "extra", lambda row: row.update(gift=True)),
            ("value.items", "value", lambda row: row.update(items=[])),
            ("value.items[*].sku", "missing", lambda row: row["items"][-1].clear()),
            ("value.body.v", "null", lambda row: row.update(body='{"v": null}')),
            ("value.body", "type", lambda row: row.update(body='{"v": ')),
        ]
        for path, kind, change in cases:
            with self.subTest(path=path, kind=kind):
                found = [
                    (one["path"], one["kind"]) for one in self.get_only_group(change)["differences"]
                ]
                self.assertEqual(found, [(path, kind)])

    def test_a_pair_is_compared_by_index(self):
        group = self.get_only_group(lambda row: row.pop("kg"), wrap=lambda row: (row["id"], row))
        self.assertEqual([one["path"] for one in group["differences"]], ["value[1].kg"])

    def test_ordinary_inputs_differ_in_nothing(self):
        group = self.get_only_group(lambda row: None)
        self.assertEqual((group["differences"], group["healthy_samples"]), ([], 200))

    def test_the_field_in_the_line_of_code_breaks_a_tie(self):
        error = make_traceback("TypeError", 'row["size"].lower()')
        group = self.get_only_group(lambda row: row.update(kg=None, size=None), error)
        self.assertEqual([one["path"] for one in group["differences"]], ["value.size", "value.kg"])

    def test_with_few_healthy_samples_the_quoted_value_beats_a_serial_number(self):
        error = make_traceback("KeyError: 'XL'", 'prices[row["size"]]')
        for healthy in (3, 12):
            group = self.get_only_group(lambda row: row.update(size="XL"), error, healthy)
            paths = [one["path"] for one in group["differences"]]
            self.assertEqual(paths[0], "value.size")
        self.assertNotIn("value.n", paths, "twelve in a row are a serial number")

    def test_a_field_with_many_values_is_not_unusual_for_having_one_more(self):
        def make_row_with_town(row):
            return row | {"town": f"t{self.random.randrange(400)}{'0' * (row['n'] >= 5000)}"}

        self.assertEqual(
            self.get_only_group(lambda row: None, wrap=make_row_with_town)["differences"], []
        )

    def test_a_new_date_shows_only_if_the_code_reads_it(self):
        def make_row_with_day(row):
            return row | {"day": "2026-02-30" if row["n"] >= 5000 else "2026-02-27"}

        for code, paths in [('parse(row["day"])', ["value.day"]), ("work(row)", [])]:
            group = self.get_only_group(
                lambda row: None, make_traceback("ValueError", code), wrap=make_row_with_day
            )
            self.assertEqual([one["path"] for one in group["differences"]], paths)

    def test_without_healthy_samples_it_says_so_and_marks_what_the_message_names(self):
        cases = [
            (make_traceback("KeyError: 'port'", 'row["port"]'), "value.port", None),
            (make_traceback("KeyError: 'XL'", "prices[size]"), "value.size", None),
            ("org.apache.avro.AvroTypeException: no (field=kg)", "value.kg", None),
            (
                make_traceback("JSONDecodeError: Expecting value: line 1 column 7 (char 6)"),
                "value.body",
                7,
            ),
        ]
        for error, path, offset in cases:
            group = self.get_only_group(
                lambda row: row.update(size="XL", body='{"é": x}'), error, healthy=0
            )
            self.assertEqual(
                (group["differences"], group["named"]), ([], [{"path": path, "offset": offset}])
            )
            self.assertIn("no healthy samples", group["comparison"])
