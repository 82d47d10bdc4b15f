"""`diff` names what changed, and nothing where nothing did."""

import json
import random
import shutil
import unittest

from tests.support.program import (
    DEMO_JOBS,
    get_seeds,
    make_temp_directory,
    parse_lines,
    read_records,
    run,
)
from tests.support.recorded import NAMES, load_rows_with_ids
from tests.support.sample_files import encode_values, write_job

GOOD, FAILED = "demo:orders-good", "demo:orders-failed"


def make_order(rng, number, day):
    """Its id, sequence number, times and file are new in every run."""
    return {
        "id": day * 10**6 + rng.randrange(10**6),
        "n": day * 10**6 + number,
        "at": f"2026-03-{day:02}T09:{rng.randrange(60):02}:00Z",
        "millis": (1772323200 + day * 86400 + rng.randrange(3600)) * 1000,
        "file": f"gs://orders/2026-03-{day:02}/part-{number % 2}",
        "kg": round(rng.gauss(100, 20), 1),
        "note": None if rng.random() < 0.05 else rng.choice(["a", "b", "c"]),
        "port": rng.choices(["Oslo", "Riga", "Gent"], [5, 3, 2])[0],
        "ship": {"flag": "NO"},
        # One element's items are all alike, so they are worth one draw and not forty.
        "tags": [rng.choice("xyz")] * rng.randrange(40),
    }


def get_change_locations(changes):
    return {(change["kind"], change["path"]) for change in changes}


class RecordedRuns(unittest.TestCase):
    def test_the_good_and_the_bad_night(self):
        changes = read_records("diff", GOOD, FAILED)
        failures = [
            row["exception"] for row in load_rows_with_ids("orders-failed") if row["exception"]
        ]
        self.assertEqual(
            {(c["step"], c["new"]["type"]) for c in changes if c["kind"] == "exception_new"},
            {(failure["step"], failure["type"]) for failure in failures},
        )
        self.assertEqual(
            get_change_locations(changes) - {("exception_new", None)},
            {
                ("top_value", "value.channel"),
                ("type", "value.qty"),
                ("null_rate", "value.unit_cents"),
                ("missing_rate", "value.customer.country"),
                ("type", "value"),  # a line that was cut short is no longer JSON
                ("option", "input"),
            },
        )
        for change in changes:
            if change["where"]:
                self.assertTrue(read_records("samples", FAILED, "--where", change["where"]), change)
        self.assertIn('"marketplace" in', run("diff", GOOD, FAILED).stdout)
        gone = [c for c in read_records("diff", FAILED, GOOD) if c["kind"] == "exception_gone"]
        self.assertEqual(len(gone), len({(f["step"], f["type"]) for f in failures}))

    def test_exit_codes(self):
        run("diff", GOOD, FAILED, "--exit-code", expect=5)
        self.assertIn("No difference", run("diff", FAILED, FAILED, "--exit-code").stdout)
        run("diff", GOOD, "demo:no-such-job", expect=None)
        run("diff", GOOD, FAILED, "--step", "Nowhere", expect=2)

    def check_halves(self, first, second):
        directory = make_temp_directory(self)
        for name, lines in (("first", first), ("second", second)):
            (directory / name).write_text("".join(lines), encoding="utf-8")
        self.assertEqual(read_records("diff", directory / "first", directory / "second"), [])

    def test_random_halves_of_one_run(self):
        for name in NAMES:
            lines = run("samples", f"demo:{name}").stdout.splitlines(keepends=True)
            for seed in get_seeds(30):
                random.Random(seed).shuffle(lines)
                with self.subTest(name, seed=seed):
                    self.check_halves(lines[::2], lines[1::2])

    def test_the_earlier_and_the_later_half_of_one_run(self):
        for name in NAMES:
            lines = run("samples", f"demo:{name}").stdout.splitlines(keepends=True)
            lines.sort(key=lambda line: parse_lines(line)[0]["sampled_at"])
            with self.subTest(name):
                self.check_halves(lines[: len(lines) // 2], lines[len(lines) // 2 :])

    def test_halves_of_the_files_of_one_run(self):
        for name in NAMES:
            files = sorted(path.name for path in (DEMO_JOBS / name / "samples").iterdir())
            middle = len(files) // 2
            for halves in ((files[::2], files[1::2]), (files[:middle], files[middle:])):
                directory = make_temp_directory(self)
                for side, left_out in zip(("first", "second"), halves, strict=True):
                    ignore = shutil.ignore_patterns(*left_out)
                    shutil.copytree(DEMO_JOBS / name, directory / side, ignore=ignore)
                with self.subTest(name, halves=halves):
                    self.assertEqual(
                        read_records("diff", directory / "first", directory / "second"), []
                    )

    def test_sdk_and_options(self):
        directory = make_temp_directory(self) / "job"
        shutil.copytree(DEMO_JOBS / "orders-good", directory)
        job = json.loads((directory / "job.json").read_text())
        job["jobMetadata"]["sdkVersion"]["version"] = "9.1.0"
        job["environment"]["sdkPipelineOptions"]["options"] |= {
            "max_num_workers": 40,
            "db_password": "hunter2",
            "pipelineUrl": "gs://demo-temp/staging/another.pb",
        }
        (directory / "job.json").write_text(json.dumps(job))
        changes = read_records("diff", GOOD, directory)
        self.assertEqual(
            get_change_locations(changes),
            {("sdk", None), ("option", "max_num_workers"), ("option", "db_password")},
        )
        self.assertIn("9.1.0", changes[0]["new"])
        self.assertNotIn("hunter2", json.dumps(changes))


class GeneratedRuns(unittest.TestCase):
    def compare_runs(self, change, count=300, seed=0):
        """Two days' orders, of which the second's pass through `change`."""
        rng, directory = random.Random(seed), make_temp_directory(self)
        (directory / "old").write_bytes(encode_values(make_order(rng, n, 1) for n in range(count)))
        (directory / "new").write_bytes(
            encode_values(change(make_order(rng, n, 2), rng) for n in range(count))
        )
        return get_change_locations(read_records("diff", directory / "old", directory / "new"))

    def test_two_ordinary_days(self):
        for seed in get_seeds(60):
            count = [8, 40, 300][seed % 3]
            self.assertEqual(self.compare_runs(lambda value, _: value, count, seed), set(), seed)
        self.assertEqual(self.compare_runs(lambda value, _: value, 20_000), set())

    def test_each_kind_of_change_is_named_alone(self):
        def remove_field(key, share):
            return lambda value, rng: {
                k: v for k, v in value.items() if k != key or rng.random() >= share
            }

        def set_field(key, make, share=1.0):
            return lambda value, rng: value | {key: make(value)} if rng.random() < share else value

        for kind, path, change in [
            ("field_added", "value.extra", set_field("extra", lambda _: {"inner": 1})),
            ("field_removed", "value.ship", remove_field("ship", 1)),
            ("missing_rate", "value.port", remove_field("port", 0.2)),
            ("missing_rate", "value.tags", set_field("tags", lambda _: [])),
            ("missing_rate", "value.tags", set_field("tags", lambda _: [], 0.3)),
            ("type", "value.kg", set_field("kg", lambda value: str(value["kg"]))),
            ("type", "value.kg", set_field("kg", lambda _: "heavy", 0.1)),
            ("null_rate", "value.note", set_field("note", lambda _: None, 0.3)),
            ("range", "value.kg", set_field("kg", lambda value: value["kg"] + 20)),
            ("range", "value.kg", set_field("kg", lambda value: value["kg"] * 1000, 0.1)),
            ("top_value", "value.port", set_field("port", lambda _: "Kiel", 0.15)),
        ]:
            with self.subTest(kind, path=path):
                self.assertEqual(self.compare_runs(change), {(kind, path)})

    def test_a_renamed_field_shows_in_a_few_samples(self):
        def rename_field(value, _):
            return {"harbour" if key == "port" else key: inner for key, inner in value.items()}

        self.assertEqual(
            self.compare_runs(rename_field, 3),
            {("field_added", "value.harbour"), ("field_removed", "value.port")},
        )

    def test_steps(self):
        directory = make_temp_directory(self)
        write_job(directory / "old", {"Read": [], "Check": ["Read"]})
        write_job(directory / "new", {"Read": [], "Write/A": ["Read"], "Write/B": ["Write/A"]})
        changes = read_records("diff", directory / "old", directory / "new")
        self.assertEqual(
            [(c["kind"], c["step"]) for c in changes],
            [("step_added", "Write"), ("step_removed", "Check")],
        )
