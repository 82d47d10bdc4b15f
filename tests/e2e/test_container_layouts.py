"""Layouts that a random draw would miss."""

import base64
import bz2
import gzip
import itertools
import json
import random
import re
import shutil
import unittest
from functools import partial

from tests.support import wire
from tests.support.layouts import PREFIX, load_recorded
from tests.support.program import DEMO_JOBS, make_temp_directory, parse_lines, read_records, run
from tests.support.sample_files import (
    SampledElement,
    encode_field,
    encode_response,
    encode_varint,
    print_element,
)

TRACE = "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 'qty'"
T0, T1 = "2026-03-02T09:20:31.000Z", "2026-03-02T09:21:02.500Z"
A, B = "Read.out0", "Price.out0"


def print_java(value):
    return f"ValueInGlobalWindow{{value={value}, pane=PaneInfo.NO_FIRING}}"


def print_go(value):
    return f"{value} [@-inf:[[*]]:{{unknown true true 0 0}}]"


def encode_lines(*rows):
    return "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)


class ContainerTest(unittest.TestCase):
    def write_directory(self, files, job=None):
        directory = make_temp_directory(self)
        for name, content in (files if isinstance(files, dict) else {"f": files}).items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(wire.to_bytes(content))
        for part in ("job.json", "pipeline.pb") if job else ():
            shutil.copy(DEMO_JOBS / job / part, directory)
        return directory

    def read(self, files, *options, job=None, expect=0):
        return read_records(
            "samples", self.write_directory(files, job), "--with-text", *options, expect=expect
        )

    def assert_samples(self, files, expected, *options, job=None, expect=0):
        """Each expected sample is a text and a PCollection, and a trace if it failed."""
        found = [
            (r["text"], r["pcollection"], *([r["exception"]["trace"]] if r["exception"] else []))
            for r in self.read(files, *options, job=job, expect=expect)
        ]
        self.assertEqual(found, expected)


class Structures(ContainerTest):
    def test_bare_values_of_the_element_field_are_samples(self):
        rows = [{"p": A, "e": text} for text in ("7", print_go("KV<a,1>"), "{x 1}", "plain words")]
        self.assert_samples(encode_lines(*rows), [(row["e"], A) for row in rows])

    def test_a_file_of_bare_values_is_read_by_its_siblings_whichever_comes_first(self):
        for bare, windowed in (("a", "z"), ("z", "a")):
            files = {
                bare: encode_lines({"p": B, "e": "7", "t": T0}),
                windowed: encode_lines({"p": A, "e": print_go("KV<a,1>"), "t": T0}),
                "out": encode_lines({"e": "the job's own", "total": 3, "name": "x"}),
            }
            self.assert_samples(files, [(print_go("KV<a,1>"), A), ("7", B)])

    def test_a_sample_response_needs_no_header(self):
        self.assert_samples(
            encode_response({A: [SampledElement("abc"), SampledElement("12")]}),
            [("abc", A), ("12", A)],
        )

    def test_an_error_that_quotes_its_element_is_no_second_sample(self):
        for element, error in (
            (print_go("KV<a,1>"), "panic: bad input " + print_go("KV<a,1>")),
            (print_java("1"), "java.lang.IllegalStateException: " + print_java("1")),
            (print_element("1"), PREFIX + print_element("1")),
        ):
            rows = [{"p": A, "e": element}, {"p": A, "x": {"m": error}, "e": element}]
            self.assert_samples(encode_lines(*rows), [(element, A), (element, A, error)])

    def test_text_is_preferred_to_the_bytes_beside_it(self):
        samples = load_recorded("buoys")[:3]
        data = b"".join(
            encode_field(1, encode_field(1, s.coded) + encode_field(2, s.text) + encode_field(3, A))
            for s in samples
        )
        self.assert_samples(data, [(s.text, A) for s in samples])

    def test_failed_samples_may_have_a_list_of_their_own(self):
        document = {
            "ok": [{"p": A, "e": print_java("1")}],
            "bad": [{"p": B, "in": print_java("2"), "w": TRACE}],
        }
        self.assert_samples(
            json.dumps(document), [(print_java("1"), A), (print_java("2"), B, TRACE)]
        )

    def test_an_error_without_an_element_is_given_to_no_neighbour(self):
        rows = [
            {"p": A, "e": print_java("1")},
            {"p": A, "w": TRACE},
            {"p": A, "e": print_java("2")},
        ]
        expected = [(print_java("1"), A), (print_java("2"), A)]
        self.assert_samples(encode_lines(*rows), expected, expect=3)
        self.assert_samples(
            json.dumps({"s": rows[::2], "errors": [{"w": TRACE}]}), expected, expect=3
        )

    def test_a_field_that_says_ok_is_no_error(self):
        rows = [
            {"p": A, "e": print_java(n), "s": s}
            for n, s in enumerate(["OK", TRACE, "", None, "OK"])
        ]
        self.assertEqual(
            [bool(r["exception"]) for r in self.read(encode_lines(*rows))], [0, 1, 0, 0, 0]
        )

    def test_any_text_beside_a_failing_transform_is_an_error(self):
        failure = {"a": "process_bundle-1", "b": "Price-ptransform-4", "c": "boom"}
        rows = [{"p": A, "e": print_java("1")}, {"p": A, "e": print_java("2"), "x": failure}]
        exception = self.read(encode_lines(*rows))[1]["exception"]
        self.assertEqual((exception["trace"], exception["step"]), ("boom", "Price"))

    def test_a_remark_beside_a_steps_name_is_no_error(self):
        remark, step, bundle = {"r": "lorem ipsum"}, {"s": "Price"}, {"b": "process_bundle-1"}
        for extras in ([{}, remark | step, {}], [remark, step, {}], [remark, {}, bundle]):
            rows = [{"p": B, "e": print_java(n)} | extra for n, extra in enumerate(extras)]
            expected = [(print_java(n), B) for n in range(3)]
            self.assert_samples(encode_lines(*rows), expected, job="orders-failed")

    def test_groups_are_nested_messages(self):
        def encode_group(number, content):
            return encode_varint(number << 3 | 3) + content + encode_varint(number << 3 | 4)

        for count in (2, 4000):
            texts = [print_java(n) for n in range(count)]
            samples = [encode_group(2, encode_field(3, text)) for text in texts]
            samples[1] = encode_group(
                2, encode_field(3, texts[1]) + encode_group(4, encode_field(1, TRACE))
            )
            expected = [(text, A, TRACE) if text == texts[1] else (text, A) for text in texts]
            for content in (
                b"".join(wire.FRAMES["varint"](encode_field(1, A) + one) for one in samples),
                b"".join(encode_group(1, encode_field(1, A) + one) for one in samples),
                encode_group(1, encode_field(1, A) + b"".join(samples)),
            ):
                self.assert_samples(content, expected)

    def test_an_error_in_a_list_of_names_and_values(self):
        labels = [{"p": A, "host": "a b"}, {"p": B, "host": "a b", "why": TRACE}]
        expected = [(print_java(0), A), (print_java(1), B, TRACE)]
        for entry in (
            lambda k, v: {"key": k, "value": {"stringValue": v}},
            lambda k, v: {"value": v, "name": k},
        ):
            entries = [[entry(*pair) for pair in one.items()] for one in labels]
            beside = [{"e": print_java(n), "a": one} for n, one in enumerate(entries)]
            among = [{"a": [entry("e", print_java(n)), *one]} for n, one in enumerate(entries)]
            self.assert_samples(encode_lines(*beside), expected)
            self.assert_samples(encode_lines(*among), expected)
        maps = [
            b"".join(encode_field(2, encode_field(1, k) + encode_field(2, v)) for k, v in m.items())
            for m in labels
        ]
        content = b"".join(
            encode_field(1, encode_field(1, print_java(n)) + one) for n, one in enumerate(maps)
        )
        self.assert_samples(content, expected)

    def test_bytes_as_an_array_of_numbers(self):
        texts = [print_java("é"), "7"]
        for number in (lambda byte: byte, lambda byte: (byte ^ 128) - 128):
            rows = [{"p": A, "e": [number(byte) for byte in text.encode()]} for text in texts]
            self.assert_samples(json.dumps(rows, indent=1), [(text, A) for text in texts])

    def test_samples_behind_a_long_header(self):
        noise = base64.b64encode(random.Random(1).randbytes(150_000)).decode()
        samples = [{"p": A, "e": print_java(1)}]
        for content in (
            json.dumps({"h": {"pad": noise}, "s": samples}),
            json.dumps({"h": ["some words"] * 20_000, "s": samples}),
            encode_field(1, noise)
            + encode_field(2, encode_field(1, A) + encode_field(2, print_java(1))),
        ):
            self.assert_samples(content, [(print_java(1), A)])

    def test_an_id_flattened_for_an_objects_name(self):
        name = "Parse/ParDo(ParseOrder).out1"
        for flat in (name.replace("/", "_"), re.sub(r"\W", "-", name), re.sub(r"\W+", "_", name)):
            files = {f"w1-{flat}-0007.txt": encode_lines(print_java(1))}
            self.assert_samples(files, [(print_java(1), name)], job="orders-failed")

    def test_a_flattened_id_that_fits_two_is_neither(self):
        steps = [
            {"kind": "ParallelDo", "name": f"s{n}", "properties": properties}
            for n, name in enumerate(("A/B", "A:B", "B", "C/B"))
            for properties in [{"user_name": name, "output_info": [{"output_name": "out"}]}]
        ]
        files = {
            "job.json": json.dumps({"id": "2026-03-02_01_15_09-1", "name": "j", "steps": steps}),
            "A_B.out0/1": encode_lines(print_java(1)),
            "C_B.out0/1": encode_lines(print_java(2)),
        }
        found = {r["text"]: (r["pcollection"], r["step"]) for r in self.read(files)}
        self.assertEqual(
            found, {print_java(1): ("A_B.out0", None), print_java(2): ("C/B.out0", "C/B")}
        )

    def test_an_id_within_a_resource_name(self):
        name = "Parse/ParDo(ParseOrder).out1"
        for kind, job in (("data", "orders-failed"), ("pcollections", None)):
            rows = [
                {"n": f"projects/p/jobs/j/{kind}/{one}/samples/{n}", "e": print_java(n)}
                for n, one in enumerate((name, B))
            ]
            self.assert_samples(
                encode_lines(*rows), [(print_java(0), name), (print_java(1), B)], job=job
            )
        row = {"n": f"projects/p/jobs/j/from/{B}/to/{name}/1", "e": print_java(0)}
        self.assertIsNone(self.read(encode_lines(row), job="orders-failed")[0]["step"])

    def test_an_exception_in_parts(self):
        for parts, trace in (
            ({"lines": TRACE.split("\n")}, TRACE),
            ({"message": "no such key", "type": "KeyError"}, "KeyError: no such key"),
            ({"type": "KeyError", "message": "'qty'", "stack": TRACE}, TRACE),
        ):
            rows = [{"p": A, "e": print_java("1")}, {"p": A, "e": print_java("2"), "error": parts}]
            self.assert_samples(
                encode_lines(*rows), [(print_java("1"), A), (print_java("2"), A, trace)]
            )

    def test_short_bare_values_in_base64(self):
        texts = [print_go("KV<a,1>"), "7", "ab"]
        rows = [{"p": A, "e": base64.b64encode(text.encode()).decode()} for text in texts]
        self.assert_samples(encode_lines(*rows), [(text, A) for text in texts])

    def test_lengths_in_decimal(self):
        record = json.dumps({"p": A, "e": print_java("1")})
        for frame in ("{}\n{}", "{}:{},"):
            self.assert_samples(frame.format(len(record), record) * 2, [(print_java("1"), A)] * 2)

    def test_tuples_and_parallel_lists(self):
        expected = [(print_java("1"), A), (print_java("2"), B, TRACE)]
        rows = [[A, T0, print_java("1"), None], [B, T1, print_java("2"), TRACE]]
        columns = dict(zip("ptex", zip(*rows, strict=True), strict=True))
        for content in (encode_lines(*rows), json.dumps(rows), json.dumps(columns)):
            self.assert_samples(content, expected)
            self.assertEqual([r["sampled_at"] for r in self.read(content)], [T0, T1])

    def test_messages_written_one_after_another(self):
        data = (
            encode_field(1, A)
            + encode_field(2, print_java("1"))
            + encode_field(1, B)
            + encode_field(2, print_java("2"))
            + encode_field(3, TRACE)
        )
        data += encode_field(1, A) + encode_field(2, print_java("3"))
        self.assert_samples(
            data, [(print_java("1"), A), (print_java("2"), B, TRACE), (print_java("3"), A)]
        )

    def test_the_pcollection_may_follow_thousands_of_elements(self):
        texts = [print_java(n) for n in range(5000)]
        data = b"".join(encode_field(1, encode_field(1, text)) for text in texts) + encode_field(
            2, A
        )
        for content in (data, json.dumps({"e": texts, "p": A})):
            self.assert_samples(content, [(text, A) for text in texts])

    def test_the_pcollection_among_labels(self):
        labels = [{"key": "worker", "value": "w-1"}, {"key": "pc", "value": A}]
        for body in ({"e": print_java("1")}, {"e": [print_java("1"), print_java("1")]}):
            self.assertEqual(
                {r["pcollection"] for r in self.read(encode_lines({"l": labels, **body}))}, {A}
            )

    def test_a_table_of_pcollections_is_not_guessed_from(self):
        document = {"ids": [A, B], "s": [{"i": i, "e": print_java(i)} for i in (1, 1, 0)]}
        self.assertEqual(
            {r["pcollection"] for r in self.read(json.dumps(document), expect=3)}, {None}
        )

    def test_a_step_and_its_output(self):
        rows = [
            {"step": "Parse/ParDo(ParseOrder)", "tag": "out1"},
            {"step": "Price", "tag": "out0"},
        ]
        found = self.read(
            encode_lines(*({**row, "e": print_element("1")} for row in rows)), job="orders-failed"
        )
        self.assertEqual([r["pcollection"] for r in found], ["Parse/ParDo(ParseOrder).out1", B])

    def test_structure_within_strings(self):
        record = json.dumps({"p": A, "e": print_java("1")}).encode()
        for inner in (
            record.decode(),
            base64.b64encode(gzip.compress(record)).decode(),
            record.hex(),
        ):
            self.assert_samples(encode_lines({"data": inner}), [(print_java("1"), A)])

    def test_a_message_whose_tag_and_length_are_letters(self):
        error = 'java.lang.NumberFormatException: For input string: "' + "x" * 59 + '"'
        message = (
            encode_field(1, A)
            + encode_field(2, print_java(1))
            + encode_field(3, encode_field(14, error))
        )
        self.assert_samples(message, [(print_java(1), A, error)])
        element = print_java("x" * 36)
        encoded = base64.b64encode(element.encode())
        for wrapped in (encode_field(14, encoded), encode_field(8, encode_field(6, encoded))):
            self.assertTrue(wrapped.replace(b"=", b"").isalnum())
            self.assert_samples(encode_field(1, A) + encode_field(2, wrapped), [(element, A)])

    def test_words_beside_a_list_of_samples_are_no_error(self):
        rows = [{"p": A, "e": print_java(1)}, {"p": A, "e": PREFIX + print_java(2), "x": TRACE}]
        for notes in ({"a": "written by the runner"}, {"a": "some words", "b": "process_bundle-7"}):
            self.assert_samples(
                json.dumps({**notes, "s": rows}),
                [(print_java(1), A), (PREFIX + print_java(2), A, TRACE)],
            )

    def test_a_number_long_after_a_running_jobs_start_is_not_its_time(self):
        found = self.read(
            encode_lines({"a": 1993000000123456, "b": T0, "e": print_java(1)}), job="buoys"
        )
        self.assertEqual([record["sampled_at"] for record in found], [T0])

    def test_flat_text_format_whose_strings_hold_structure(self):
        fields = ['a: "{\\"n\\": 1}"', 'b: "{\\"n\\": 2}"', f'p: "{A}"', "n: 7", 'c: "[1]"']
        content = encode_lines(
            *fields, f'e: "{print_java(1)}"', "", *fields, f'e: "{print_java(2)}"'
        )
        self.assert_samples(content, [(print_java(1), A), (print_java(2), A)])

    def test_a_mark_before_the_records(self):
        record = encode_field(1, A) + encode_field(2, print_java("1"))
        self.assert_samples(
            b"DFS\0\1" + (encode_varint(len(record)) + record) * 3, [(print_java("1"), A)] * 3
        )
        self.assert_samples(
            encode_lines("samples v1", {"p": A, "e": print_java("1")}), [(print_java("1"), A)]
        )

    def test_the_sample_time_among_other_times(self):
        element = "TimestampedValueInGlobalWindow{value=1, timestamp=%s, pane=PaneInfo.NO_FIRING}"
        event, started = "2026-03-02T09:19:00.000Z", "2026-03-02T09:18:00.000Z"
        rows = [
            {"a": event, "b": started, "c": "2026-04-01T00:00:00Z", "d": t, "e": element % event}
            for t in (T0, T1)
        ]
        found = self.read(encode_lines(*rows), job="orders-failed")
        self.assertEqual([record["sampled_at"] for record in found], [T0, T1])

    def test_an_unknown_id_is_told_from_the_workers_across_files(self):
        values = {"q7": "{'a': 1}", "q8": "('k', 2)", "q9": "[3]"}
        pairs = [(worker, name) for worker in ("m1", "m2") for name in values]
        expected = [(print_element(values[name]), name) for _, name in pairs for _ in range(2)]
        in_names = {
            f"{w}/{name}/0": encode_lines(print_element(values[name])) * 2 for w, name in pairs
        }
        in_fields = {
            f"{n}": encode_lines({"a": w, "b": name, "c": print_element(values[name])}) * 2
            for n, (w, name) in enumerate(pairs)
        }
        self.assert_samples(in_names, expected)
        self.assert_samples(in_fields, expected)

    def test_a_files_own_note_is_not_its_unknown_id(self):
        values = {"q7": "{'a': 1}", "q8": "('k', 2)", "q9": "[3]"}
        files = {
            f"{name}/{n}": json.dumps(
                {"note": f"run of {name} {n}", "s": [print_element(value)] * 4}
            )
            for name, value in values.items()
            for n in range(2)
        }
        self.assert_samples(
            files, [(print_element(v), name) for name, v in values.items() for _ in range(8)]
        )

    def test_a_failing_transform_is_no_pcollection(self):
        row = {"e": print_element("1"), "x": {"a": "Price-ptransform-4", "b": {"c": TRACE}}}
        (found,) = self.read(encode_lines(row), job="orders-failed")
        self.assertEqual((found["pcollection"], found["exception"]["step"]), (None, "Price"))

    def test_an_exception_by_position(self):
        rows = [
            [A, print_java(1), None],
            [A, print_java(2), ["process_bundle-1", "Price-ptransform-4", TRACE]],
        ]
        exception = self.read(encode_lines(*rows))[1]["exception"]
        self.assertEqual(
            [exception[key] for key in ("instruction_id", "step", "trace")],
            ["process_bundle-1", "Price", TRACE],
        )

    def test_a_pipeline_before_the_samples_adds_none(self):
        pipeline = (DEMO_JOBS / "parcels/pipeline.pb").read_bytes()
        content = encode_field(1, pipeline) + encode_field(
            2, encode_response({A: [SampledElement(print_go(n), 1772443231) for n in (1, 2)]})
        )
        self.assert_samples(content, [(print_go(1), A), (print_go(2), A)])

    def test_no_pcollection_is_made_up(self):
        files = {
            f"samples/batch-{n}.json": encode_lines({"v": "2.1", "e": print_java(n)}) * 3
            for n in range(3)
        }
        self.assertEqual({record["pcollection"] for record in self.read(files)}, {None})

    def test_headings_and_errors_survive_any_batch_boundary(self):
        expected = [
            (print_java(n), f"S{n // 700}.out0", *[f"a.b.BadError: {n}"] * (n % 3 == 0))
            for n in range(9000)
        ]
        text, rows = [], []
        for n, (element, name, *error) in enumerate(expected):
            text += [f"== {name} =="] * (n % 700 == 0) + [element, *error]
            rows += [{"p": name}] * (n % 700 == 0) + [{"e": element}, *({"w": e} for e in error)]
        self.assert_samples(encode_lines(*text), expected)
        self.assert_samples(encode_lines(*rows), expected)


class LongRecords(ContainerTest):
    """A file's first bytes fit several framings, and its head may end within the first record."""

    CODED = bytes.fromhex("8000019cadd70000000000018000019cadd8eac0e0d4030f")

    def test_the_framing_is_found_whatever_their_size(self):
        rng = random.Random(3)
        elements = {
            "printed": [print_element(repr("é" * size)) for size in range(40)],
            "coded": [self.CODED + encode_varint(size) + rng.randbytes(size) for size in range(90)],
        }
        frames = {n: f for n, f in wire.FRAMES.items() if n not in ("tfrecord", "base64 lines")}
        frames |= {f"field {n}": partial(encode_field, n) for n in (1, 2, 3)}
        shapes = {
            "map entry": lambda name, listed: encode_field(1, name) + encode_field(2, listed),
            "response": lambda name, listed: encode_field(
                1, encode_field(1, name) + encode_field(2, listed)
            ),
            "id last": lambda name, listed: listed + encode_field(2, name),
        }
        for form, frame, shape in itertools.product(elements, frames, shapes):
            pool = [
                encode_field(1, SampledElement(one, 1772443231).message()) for one in elements[form]
            ]
            for _ in range(6 if frame == "field 1" else 1):
                counts = [int(2 ** rng.uniform(8, 12)) for _ in range(rng.randint(1, 4))]
                listed = [b"".join(rng.choices(pool, k=count)) for count in counts]
                content = b"".join(frames[frame](shapes[shape](A, one)) for one in listed)
                with self.subTest(form=form, frame=frame, shape=shape, counts=counts):
                    total = f"{sum(counts):,}"
                    self.assertIn(
                        f" {total} ({total} with a PCollection, {total} with a time,",
                        run("inspect", self.write_directory(content) / "f").stdout,
                    )

    def test_a_mark_that_reads_as_a_length_up_to_the_second_record(self):
        texts = [print_java(n) for n in range(30)]
        first = wire.FRAMES["varint"](encode_field(2, print_java("x" * 8)))
        rest = b"".join(wire.FRAMES["varint"](encode_field(2, text)) for text in texts)
        content = bytes([len(first) + 3]) + b"FS\1" + first + rest
        self.assertEqual([r["text"] for r in self.read(content)], [print_java("x" * 8), *texts])

    def test_a_mark_of_one_byte(self):
        texts = [print_java(n) for n in range(3000)]
        entry = encode_field(1, A) + encode_field(
            2, b"".join(encode_field(1, encode_field(1, text)) for text in texts)
        )
        for content in (
            b"\1" + encode_field(3, entry) * 2,
            b"\0" + wire.FRAMES["u64be"](entry) * 2,
        ):
            self.assertEqual([r["text"] for r in self.read(content)], texts * 2)

    def test_a_mark_whose_last_letter_is_a_tag(self):
        listed = b"".join(
            encode_field(1, SampledElement(print_java(n), 1772443231).message()) for n in range(400)
        )
        for record in (
            encode_field(1, listed + encode_field(2, A)),
            encode_field(2, encode_field(1, encode_field(1, A) + encode_field(2, listed))),
        ):
            self.assertEqual(
                [(r["text"], r["sampled_at"]) for r in self.read(b"DFSM" + record * 3)],
                [(print_java(n), T0) for n in range(400)] * 3,
            )


class Exports(ContainerTest):
    def test_they_open_again_however_they_were_saved(self):
        original = read_records("samples", "demo:parcels")
        for content in (
            encode_lines(*original),
            gzip.compress(json.dumps(original).encode()),
            json.dumps(original, indent=2, sort_keys=True).replace("\n", "\r\n"),
        ):
            self.assertEqual(read_records("samples", self.write_directory(content)), original)

    def test_a_cut_export(self):
        original = read_records("samples", "demo:meters")[:3]
        for content in (encode_lines(*original)[:-20], json.dumps(original[:2])[:-1]):
            self.assertEqual(
                read_records("samples", self.write_directory(content), expect=3), original[:2]
            )


class NotebookCoders(ContainerTest):
    HEADER = bytes.fromhex("7fdf3b645a1cac09000000010f")

    def make_cache(self, *shards):
        return {
            f"full/key-1-2-3-{n:05}-of-{len(shards):05}": bz2.compress(
                b"".join(base64.b64encode(self.HEADER + value) + b"\n" for value in values)
            )
            for n, values in enumerate(shards)
        }

    def assert_values(self, files, values, said, *options):
        done = run("samples", self.write_directory(files), "--format", "jsonl", *options)
        self.assertEqual([record["value"] for record in parse_lines(done.stdout)], values)
        self.assertIn(said, done.stderr)

    def test_the_one_coder_that_fits(self):
        self.assert_values(
            self.make_cache([b"\3the\2", b"\1a\1"]), [["the", 2], ["a", 1]], "tuple(utf8,varint)"
        )

    def test_two_that_fit_are_not_chosen_between(self):
        self.assert_values(self.make_cache([b"a"]), [{"$bytes": "YQ=="}], "both utf8 and varint")
        self.assert_values(self.make_cache([b"a"]), ["a"], "", "--coder", "utf8")

    def test_every_shard_is_probed(self):
        self.assert_values(self.make_cache([b"a"], [b"\xac\2"]), [97, 300], "inferred to be varint")
