"""`profile`, against the same figures worked out in Python."""

import random
import statistics
import unittest
from collections import Counter, defaultdict
from decimal import Decimal

from tests.support.program import make_temp_directory, read_records, run
from tests.support.recorded import NAMES, is_number, list_leaves, load_rows_with_ids, to_plain_value
from tests.support.sample_files import NO_FIRING, SampledElement, encode_response, encode_values


def index_fields(profile):
    return {field["path"]: field for field in profile["fields"]}


class RecordedSamples(unittest.TestCase):
    def check_field(self, field, values, sample_count):
        self.assertEqual(field["missing"], sample_count - len(values))
        self.assertEqual(field["nulls"], values.count(None))
        counts = Counter(value for value in values if value is not None)
        self.assertEqual(field["values"]["distinct"], len(counts))
        self.assertEqual(
            [top["count"] for top in field["values"]["top"]],
            [count for _, count in counts.most_common(10)],
        )
        for top in field["values"]["top"]:
            self.assertTrue(top["cut"] or counts[to_plain_value(top["value"])] == top["count"], top)
        numbers = [value for value in values if is_number(value)]
        if not numbers:
            self.assertIsNone(field["numbers"])
            return
        spread, floats = field["numbers"], [float(number) for number in numbers]
        self.assertEqual(
            (to_plain_value(spread["min"]), to_plain_value(spread["max"])),
            (min(numbers), max(numbers)),
        )
        self.assertAlmostEqual(spread["mean"], statistics.fmean(floats))
        self.assertAlmostEqual(spread["median"], statistics.median(floats))
        self.assertEqual(sum(bin["count"] for bin in spread["histogram"]), len(floats))
        for bin in spread["histogram"]:
            self.assertEqual(bin["count"], sum(bin["from"] <= n < bin["below"] for n in floats))

    def check_pcollection(self, profile, rows):
        self.assertEqual(profile["samples"], len(rows))
        self.assertEqual(profile["exceptions"], sum(bool(row["exception"]) for row in rows))
        self.assertEqual(profile["sizes"]["max"], max(len(row["text"].encode()) for row in rows))
        self.assertEqual(+Counter(profile["panes"]), Counter(row["pane"]["timing"] for row in rows))
        self.assertEqual(
            {
                (w["start"], w["end"], timing): n
                for w in profile["windows"]
                for timing, n in w["panes"].items()
                if n
            },
            Counter(
                (w.get("start"), w.get("end"), row["pane"]["timing"])
                for row in rows
                for w in row["windows"]
            ),
        )
        if isinstance(rows[0]["value"], list):
            keys = Counter(repr(row["value"][0]) for row in rows)  # a key may be a dict
            hottest = profile["keys"]["top"][0]
            self.assertEqual(hottest["count"], keys[repr(hottest["value"])])
            self.assertEqual(hottest["count"], max(keys.values()))
        by_path = defaultdict(list)
        for row in rows:
            for path, value in list_leaves(row["value"]):
                by_path[path].append(value)
        for path, values in by_path.items():
            field = index_fields(profile).get(path)
            # Go's list of quarters and a dead letter's traceback have one path for all their items.
            if "Quarters" in path or path.startswith("value[1][2]["):
                continue
            if not field["holding_json"] and field["values"]:
                with self.subTest(path):
                    self.check_field(field, values, len(rows))

    def test_every_figure(self):
        for name in NAMES:
            by_pcollection = defaultdict(list)
            for row in load_rows_with_ids(name):
                by_pcollection[row["pcollection"]].append(row)
            profiles = read_records("profile", f"demo:{name}")
            self.assertEqual({p["pcollection"] for p in profiles}, set(by_pcollection))
            for profile in profiles:
                with self.subTest(name, pcollection=profile["pcollection"]):
                    self.check_pcollection(profile, by_pcollection[profile["pcollection"]])

    def test_the_page(self):
        page = run("profile", "demo:buoys", "--step", "Summarize").stdout
        rows = [row for row in load_rows_with_ids("buoys") if row["step"] == "Summarize"]
        timings = Counter(row["pane"]["timing"] for row in rows)
        self.assertIn("of samples, not totals", page)
        self.assertIn(f"Summarize.out0: {len(rows)} samples", page)
        self.assertIn(
            f"{timings['EARLY']} early, {timings['ON_TIME']} on time, {timings['LATE']} late", page
        )
        self.assertTrue(run("profile", "demo:buoys", env={"LC_ALL": "C"}).stdout.isascii())


class GeneratedSamples(unittest.TestCase):
    def write_directory(self, values, per_file=5000):
        directory = make_temp_directory(self)
        for start in range(0, len(values), per_file):
            (directory / f"{start:09}.pb").write_bytes(
                encode_values(values[start : start + per_file])
            )
        return directory

    def profile_fields(self, values):
        (profile,) = read_records("profile", self.write_directory(values))
        return index_fields(profile)

    def test_many_samples_are_estimated_and_state_so(self):
        rng = random.Random(1)
        values = [
            {
                "key": "hot" if rng.random() < 0.2 else f"k{rng.randrange(30_000)}",
                "n": rng.gauss(50, 10),
            }
            for _ in range(100_000)
        ]
        fields = self.profile_fields(values)
        keys, numbers = Counter(v["key"] for v in values), sorted(v["n"] for v in values)
        top, spread = fields["value.key"]["values"], fields["value.n"]["numbers"]
        self.assertEqual((top["exact"], spread["exact"]), (False, False))
        self.assertEqual([(t["value"], t["count"]) for t in top["top"]], [("hot", keys["hot"])])
        self.assertAlmostEqual(top["distinct"] / len(keys), 1, delta=0.05)
        self.assertEqual((spread["min"], spread["max"]), (numbers[0], numbers[-1]))
        self.assertAlmostEqual(spread["median"], numbers[50_000], delta=1)
        self.assertAlmostEqual(spread["p95"], numbers[95_000], delta=2)
        self.assertEqual(sum(bin["count"] for bin in spread["histogram"]), len(values))

    def test_extremes_keep_their_digits(self):
        numbers = [2**63 + 1, 2**63, -(2**53) - 1, -(2**53), float("nan"), Decimal("1.10")]
        text = [{"n": number} for number in numbers]
        spread = self.profile_fields(text)["value.n"]["numbers"]
        self.assertEqual(
            (spread["min"], spread["max"], spread["count"]), (-(2**53) - 1, 2**63 + 1, 5)
        )

    def test_histograms_hold_numbers_of_any_size(self):
        for numbers in (
            [0],
            [1e-310, 2e-310],
            [-1e299, 1e299],
            [2**62, 2**62 + 1024],
            [0.1, 0.3, 0.7],
        ):
            bins = self.profile_fields(numbers)["value"]["numbers"]["histogram"]
            for bin in bins:
                self.assertEqual(
                    bin["count"], sum(bin["from"] <= n < bin["below"] for n in numbers)
                )
            self.assertEqual(sum(bin["count"] for bin in bins), len(numbers))
        self.assertEqual(
            self.profile_fields([-1.7e308, 1.7e308])["value"]["numbers"]["histogram"], []
        )

    def test_items_of_lists_share_a_path(self):
        fields = self.profile_fields([{"items": [{"n": 1}, {"n": None}]}, {"items": []}])
        item = fields["value.items[*].n"]
        self.assertEqual((item["count"], item["nulls"], item["missing"]), (2, 1, 1))
        self.assertEqual(fields["value.items"]["lengths"]["max"], 2)

    def test_keys_that_are_data_are_bounded(self):
        values = [{"kind": "a", f"user{number}": 1} for number in range(6000)]
        fields = self.profile_fields(values)
        self.assertEqual((len(fields), fields["value"]["has_more_fields"]), (1001, True))
        self.assertEqual(fields["value.kind"]["count"], 6000)
        self.assertLess(len(run("profile", self.write_directory(values)).stdout.splitlines()), 12)

    def test_estimates_are_the_same_in_every_run(self):
        rng, directory = random.Random(1), make_temp_directory(self)
        for number in range(60):
            values = [round(rng.gauss(100, 20), 1) for _ in range(1000)]
            (directory / f"{number:02}.pb").write_bytes(encode_values(values))
        first, *others = (read_records("profile", directory) for _ in range(4))
        self.assertFalse(first[0]["fields"][0]["values"]["exact"])
        self.assertEqual(others, [first] * 3)

    def test_many_windows_share_rows(self):
        starts = range(1772400000, 1772400000 + 7 * 2000, 7)
        samples = [
            SampledElement(f"(1, {s}.0, ([{s}.0, {s + 5}.0),), {NO_FIRING})") for s in starts
        ]
        path = make_temp_directory(self) / "sessions.pb"
        path.write_bytes(encode_response({"Sessions.out0": samples}))
        (profile,) = read_records("profile", path)
        by_minute = Counter(start // 60 for start in starts)
        self.assertEqual([w["samples"] for w in profile["windows"]], list(by_minute.values()))

    def test_values_cannot_control_the_terminal(self):
        directory = self.write_directory([{"\x1b[2J": "\x1b]0;x\x07\u202e"}] * 2)
        for format in ("text", "json", "csv"):
            page = run("profile", directory, "--format", format).stdout
            self.assertFalse(set(page) & set("\x1b\x07\u202e"), page)
