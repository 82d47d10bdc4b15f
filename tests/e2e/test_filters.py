"""--where, --grep and the other ways to choose samples, against the same choice made in Python."""

import json
import operator
import random
import re
import shutil
import unittest
from decimal import Decimal

from tests.support.program import (
    DEMO_JOBS,
    FIXTURES,
    get_seeds,
    make_temp_directory,
    read_records,
    run,
)
from tests.support.recorded import NAMES, is_number, list_leaves, load_rows_with_ids
from tests.support.sample_files import SampledElement, encode_response, print_element

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def get_ids(source, *options):
    return {record["id"] for record in read_records("samples", source, *options)}


def to_exact_number(number):
    return Decimal(str(number))


def make_random_comparison(rng, rows):
    """A test of one field, with a value that some sample has, and the same as a function."""
    path, expected_value = rng.choice(list(list_leaves(rng.choice(rows)["value"])))
    if rng.random() < 0.1:
        return (
            f"missing({path})",
            lambda fields: (
                not any(
                    name == path or name.startswith((f"{path}.", f"{path}[")) for name in fields
                )
            ),
        )
    if is_number(expected_value):
        symbol, holds = rng.choice([*ORDERS.items(), ("==", operator.eq)])
        return (
            f"{path} {symbol} {expected_value}",
            lambda fields: (
                is_number(fields.get(path))
                and holds(to_exact_number(fields[path]), to_exact_number(expected_value))
            ),
        )
    return (
        f"{path} == {json.dumps(expected_value)}",
        lambda fields: (
            path in fields
            and (type(fields[path]) is type(expected_value) and fields[path] == expected_value)
        ),
    )


def make_random_filter(rng, rows, depth=2):
    if depth == 0 or rng.random() < 0.4:
        return make_random_comparison(rng, rows)
    (one, first), (other, second) = (make_random_filter(rng, rows, depth - 1) for _ in range(2))
    return rng.choice(
        [
            (f"({one}) and ({other})", lambda fields: first(fields) and second(fields)),
            (f"({one}) or ({other})", lambda fields: first(fields) or second(fields)),
            (f"not ({one})", lambda fields: not first(fields)),
        ]
    )


class RecordedSamples(unittest.TestCase):
    def check_filter(self, name, options, keeps):
        with self.subTest(name, options=options):
            expected = {row["id"] for row in load_rows_with_ids(name) if keeps(row)}
            self.assertTrue(expected)
            self.assertEqual(get_ids(f"demo:{name}", *options), expected)

    def test_random_filters(self):
        for name in NAMES:
            rng, rows = random.Random(name), load_rows_with_ids(name)
            fields = {row["id"]: dict(list_leaves(row["value"])) for row in rows}
            for _ in get_seeds(60):
                text, holds = make_random_filter(rng, rows)
                with self.subTest(name, where=text):
                    expected = {id for id in fields if holds(fields[id])}
                    self.assertEqual(get_ids(f"demo:{name}", "--where", text), expected)

    def test_random_searches_find_every_sample_that_holds_the_text(self):
        for name in NAMES:
            rng, rows = random.Random(name), load_rows_with_ids(name)
            texts = {
                row["id"]: [leaf for _, leaf in list_leaves(row["value"]) if isinstance(leaf, str)]
                for row in rows
            }
            every = sorted({text for some in texts.values() for text in some if text})
            for _ in get_seeds(30):
                text = rng.choice(every)
                start = rng.choice([0, rng.randrange(len(text))])
                regex = rng.choice(["", "^"] if start == 0 else [""]) + re.escape(text[start:][:9])
                with self.subTest(name, grep=regex):
                    expected = {
                        row["id"]
                        for row in rows
                        if any(re.search(regex, one) for one in [row["text"], *texts[row["id"]]])
                    }
                    failed = {row["id"] for row in rows if row["exception"]}
                    found = get_ids(f"demo:{name}", "--grep", regex)
                    self.assertLessEqual(expected, found)
                    # The JSON of a payload is searched as a whole too.
                    if name != "parcels":
                        self.assertLessEqual(found, expected | failed)

    def test_the_record_beside_the_value(self):
        def apply_filter(name, text, keeps):
            self.check_filter(name, ["--where", text], keeps)

        apply_filter("buoys", 'pane.timing == "late"', lambda row: row["pane"]["timing"] == "LATE")
        apply_filter("buoys", "pane.index > 1", lambda row: row["pane"]["index"] > 1)
        apply_filter("buoys", "not exception", lambda row: not row["exception"])
        apply_filter(
            "buoys",
            'event_time >= "2026-03-02T08:05:00+01:00"',
            lambda row: row["event_time"] >= "2026-03-02T07:05:00.000Z",
        )
        apply_filter(
            "buoys",
            'windows[*].start == "2026-03-02 07:04"',
            lambda row: any(w.get("start") == "2026-03-02T07:04:00.000Z" for w in row["windows"]),
        )
        apply_filter("buoys", "len(windows) > 1", lambda row: len(row["windows"]) > 1)
        apply_filter(
            "buoys",
            'value[0] ~ "^buoy-\\d3$"',
            lambda row: isinstance(row["value"], list) and row["value"][0] == "buoy-33",
        )
        apply_filter(
            "orders-failed",
            'exception.type in ("KeyError", "TypeError")',
            lambda row: row["exception"] and row["exception"]["type"] in ("KeyError", "TypeError"),
        )
        apply_filter("orders-failed", "event_time == null", lambda row: row["event_time"] is None)

    def test_grep_sees_the_exception(self):
        self.check_filter(
            "orders-failed",
            ["--grep", "invalid literal.*'t"],
            lambda row: re.search(
                "invalid literal.*'t", (row["exception"] or {}).get("message", "")
            ),
        )

    def test_steps_and_pcollections(self):
        for typed in ("Parse", "Parse/ParDo(ParseOrder)", "parseorder"):
            self.check_filter(
                "orders-failed", ["--step", typed], lambda row: "Parse" in row["step"]
            )
        self.check_filter("buoys", ["--step", "SeaTemperature"], lambda row: "Sea" in row["step"])
        row = load_rows_with_ids("orders-good")[-1]
        for typed in (row["pcollection"], row["pcollection_id"]):
            self.check_filter(
                "orders-good",
                ["--pcollection", typed],
                lambda other: other["pcollection"] == row["pcollection"],
            )

    def test_a_pcollection_by_the_short_name_that_the_ui_shows(self):
        for typed, name in [
            ("Parse.out0", "Parse/ParDo(ParseOrder).out0"),
            ("parse.OUT1", "Parse/ParDo(ParseOrder).out1"),
            ("price.out0", "Price.out0"),
        ]:
            self.check_filter(
                "orders-failed",
                ["--pcollection", typed],
                lambda row, name=name: row["pcollection"] == name,
            )
        steps = read_records("steps", "demo:orders-failed", "--pcollection", "Read.out0")
        self.assertEqual([step["step"].split("/")[2] for step in steps], ["SDFBoundedSourceReader"])

    def test_a_misspelt_or_ambiguous_name_offers_others(self):
        for options, said in [
            (["--step", "Prise"], "The nearest: 'Price'"),
            (["--step", "ParDo"], "is in the names of"),
            (["--pcollection", "Price.out"], "The nearest: 'Price.out0'"),
        ]:
            self.assertIn(said, run("profile", "demo:orders-good", *options, expect=2).stderr)

    def test_since_and_until_split_at_one_time(self):
        middle = sorted(row["sampled_at"] for row in load_rows_with_ids("buoys"))[150]
        self.check_filter("buoys", ["--since", middle], lambda row: row["sampled_at"] >= middle)
        self.check_filter("buoys", ["--until", middle], lambda row: row["sampled_at"] < middle)
        self.assertEqual(get_ids("demo:buoys", "--since", "15m"), set())
        options = ["--since", "2026-03-03", "--until", "2026-03-02"]
        self.assertIn("is after", run("samples", "demo:buoys", *options, expect=2).stderr)

    def test_ids(self):
        id = load_rows_with_ids("meters")[40]["id"]
        for typed in (id, id.upper(), id[:8]):
            self.assertEqual(get_ids("demo:meters", "--id", typed), {id})
        run("samples", "demo:meters", "--id", "xyz", expect=2)

    def test_coder_bytes_are_filtered_as_their_text_is(self):
        directory = make_temp_directory(self) / "job"
        shutil.copytree(DEMO_JOBS / "orders-good", directory, ignore=lambda *_: ["samples"])
        shutil.copytree(FIXTURES / "orders-good" / "coded", directory / "samples")
        for options in (["--where", "value.qty > 2"], ["--grep", "^SPRING"], ["--grep", "POT-0."]):
            printed_ones, coded_ones = (
                sorted(
                    json.dumps(record["value"]) for record in read_records("samples", job, *options)
                )
                for job in ("demo:orders-good", directory)
            )
            self.assertTrue(coded_ones)
            self.assertEqual(coded_ones, printed_ones)


class GeneratedSamples(unittest.TestCase):
    def select_samples(self, reprs, *options, expect=0):
        """The places of the elements that are chosen."""
        path = make_temp_directory(self) / "samples.pb"
        samples = [
            SampledElement(print_element(text), 1772443200 + location)
            for location, text in enumerate(reprs)
        ]
        path.write_bytes(encode_response({"Read.out0": samples}))
        found = read_records("samples", path, *options, expect=expect)
        return [int(record["sampled_at"][17:19]) for record in found]

    def check_filter(self, reprs, cases):
        for text, expected in cases.items():
            with self.subTest(text):
                self.assertEqual(self.select_samples(reprs, "--where", text), expected)

    def test_numbers_compare_exactly(self):
        numbers = [2**53, 2**53 + 1, float(2**53), 2**63, 10**40 + 1, -(10**40), 0.1]
        numbers += [Decimal("0.1"), Decimal("0.1000000000000000000001"), 0, -0.0]
        reprs = [repr({"n": number}) for number in numbers]
        for literal in (2**53, 2**53 + 1, 2**63 - 1, 10**40, -(10**40), 0):
            for symbol, holds in [*ORDERS.items(), ("==", operator.eq), ("!=", operator.ne)]:
                expected = [location for location, n in enumerate(numbers) if holds(n, literal)]
                self.check_filter(reprs, {f"value.n {symbol} {literal}": expected})
        self.check_filter(reprs, {"value.n == 0.10": [6, 7], "0.1 < value.n and value.n < 1": [8]})

    def test_types_missing_and_null(self):
        self.check_filter(
            ["{'a': 2}", "{'a': '2'}", "{'a': None}", "{}", "{'a': False}", "{'a': [1, 2]}", "7"],
            {
                "value.a == 2": [0],
                "value.a == '2'": [1],
                "value.a > 1.5": [0],
                "value.a != 2": [1, 2, 4, 5],
                "not value.a == 2": [1, 2, 3, 4, 5, 6],
                "value.a == null": [2],
                "value.a IS NULL": [2],
                "value.a is not None and value.a is not False": [0, 1, 5],
                "missing(value.a)": [3, 6],
                "exists(value.a) && !value.a": [2, 4],
                'type(value.a) == "string"': [1],
                "value.a == [1, 2.0]": [5],
                "value.a contains 2 or value.a contains '2'": [1, 5],
                "value.a[-1] = 2 AND value.a[*] < 2": [5],
                "value.a not in [2, null]": [1, 4, 5],
                'value.a ~ "2"': [0, 1, 5],
                'value.a !~ "2"': [2, 4],
                "value == 7 or value.a == 2 and value.a == 3": [6],
            },
        )

    def test_unusual_keys(self):
        self.check_filter(
            [
                "{'odd key': 1}",
                "{7: 'x'}",
                "{('a', 1): 2}",
                "{'größe': 3}",
                "Leg(id=4)",
                "{'q\"': 5}",
            ],
            {
                'value["odd key"] == 1': [0],
                "value[7] == 'x'": [1],
                """value['["a",1]'] == 2""": [2],
                "value.größe": [3],
                'value.$type == "Leg"': [4],
                'value["q\\""]': [5],
            },
        )

    def test_what_the_stored_text_does_not_spell_out(self):
        reprs = [
            repr('{"\\u006bg": 150, "port": "\\u004fslo"}'),
            repr({"port": "Oslo", "old_kg": 1, "kg": 141, "kg2": 0}),
            repr({"inner": {"kg": 500}, "kg": 3}),
            "OrderedDict([('kg', 200)])",
            "PubsubMessage(b'{\"kg\": 1e3}', {})",
            "{'at': datetime.datetime(2026, 3, 2, 7, 0, 30, 71000)}",
            repr({"port": "Tromsø".encode()}),
            repr(json.dumps({"port": 'it\'s "A"\n', "kg": 150})),
        ]
        self.check_filter(
            reprs,
            {
                "value.kg > 140": [0, 1, 3, 7],
                r'value.port == "it\'s \"A\"\n"': [7],
                'value.port == "Oslo"': [0, 1],
                "value.data.kg > 140": [4],
                "exists(value.attributes)": [4],
                'value.at == "2026-03-02T07:00:30.071Z"': [5],
                'value.port == "Tromsø"': [6],
            },
        )
        for regex, expected in {
            "Oslo": [0, 1],
            "(?i)^oslo$": [0, 1],
            "30.071": [5],
            "071000": [5],
            "attributes": [4],
            "msø": [6],
            's "A"': [7],
            r"A.\s": [7],
        }.items():
            self.assertEqual(self.select_samples(reprs, "--grep", regex), expected, regex)

    def test_a_long_text_is_searched_to_its_end(self):
        self.assertEqual(
            self.select_samples([repr("ab" * 50_000 + "!")], "--grep", "'(a|b)*!"), [0]
        )

    def test_a_search_that_is_given_up_makes_the_result_partial(self):
        reprs = [repr("a" * 60 + "! b")]
        self.assertEqual(self.select_samples(reprs, "--grep", "(a+)+b", expect=3), [])

    def test_errors_point_at_the_offset(self):
        for text, location, said in [
            ("value.kg >", 10, "the filter ends"),
            ("kg > 140", 0, "value.kg"),
            ("pane.timing == LATE", 15, '"LATE"'),
            ('pane.timing == "SOON"', 15, "ON_TIME"),
            ("pane.timming == 1", 5, "timing"),
            ("value.a == 1 value.b", 13, "'and' or 'or'"),
            ("(value.a == 1", 13, ")"),
            ('value.a == "open', 11, "never closed"),
            ('value.a ~ "x(y"', 14, "regular expression"),
            ("value.user-id == 1", 10, "brackets"),
            ("value.a LIKE 'x%'", 8, "~"),
            ("value.day == 2026-03-02", 13, "quotes"),
            ('event_time > "3/2/2026"', 13, "day first or month first"),
            ("size(value) > 1", 0, "len(PATH)"),
            ('"sku" == "A-17"', 9, "no field"),
            ("value.é == ?", 11, "not '?'"),
        ]:
            with self.subTest(text):
                error = run("samples", "demo:buoys", "--where", text, expect=2).stderr
                self.assertIn(f"\n  {text}\n  {' ' * location}^\n", error)
                self.assertIn(said, error)
        self.assertIn("column", run("samples", "demo:buoys", "--grep", "a(", expect=2).stderr)
        deep = "(" * 5000 + "exception" + ")" * 5000
        self.assertIn("limit", run("samples", "demo:buoys", "--where", deep, expect=2).stderr)
