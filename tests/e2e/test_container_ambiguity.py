"""What a sample file leaves open is read correctly or reported, never silently guessed."""

import base64
import json
import re

from tests.e2e.test_container_layouts import (
    T0,
    T1,
    TRACE,
    A,
    B,
    ContainerTest,
    encode_lines,
    print_go,
    print_java,
)
from tests.support import wire
from tests.support.program import parse_lines, run
from tests.support.sample_files import SampledElement, encode_field, encode_response, print_element


class AmbiguityTest(ContainerTest):
    def read_with_messages(self, files, *options, expect):
        done = run(
            "samples", self.write_directory(files), "--format", "jsonl", *options, expect=expect
        )
        return parse_lines(done.stdout), " ".join(done.stderr.split())


class Errors(AmbiguityTest):
    def test_a_sample_that_refers_to_its_error_by_number_has_failed(self):
        for number in (0, 1):
            rows = [
                {"p": A, "e": print_java(n)} | ({"error": number} if n == 2 else {})
                for n in range(4)
            ]
            for content in (
                json.dumps({"errors": [TRACE], "samples": rows}),
                json.dumps({"samples": rows, "errors": {"1": TRACE, "0": TRACE}}),
                encode_lines({"id": number, "trace": TRACE}, *rows),
                encode_lines(*rows),
            ):
                found, messages = self.read_with_messages(content, expect=3)
                self.assertEqual([r["value"] for r in found if r["exception"]], [2], content)
                self.assertIn("refers to its error by number", messages)

    def test_a_protobuf_sample_with_an_unnamed_error_index_has_failed(self):
        zero, one = b"\x18\x00", b"\x18\x01"
        for healthy, failed in ((b"", zero), (b"", one), (zero, one)):
            samples = b"".join(
                encode_field(2, encode_field(1, A) + encode_field(2, print_java(n)) + index)
                for n, index in enumerate((healthy, healthy, failed, healthy))
            )
            for table in (encode_field(1, TRACE), encode_field(1, TRACE) * 2):
                for content in (table + samples, samples + table):
                    found, messages = self.read_with_messages(content, expect=3)
                    self.assertEqual([r["value"] for r in found if r["exception"]], [2], content)
                    self.assertIn("refers to its error by number", messages)

    def test_an_unnamed_error_index_far_from_its_table(self):
        records = [encode_field(1, A) + encode_field(2, print_java(n)) for n in range(4000)]
        records[3900] += b"\x18\x00"
        content = encode_field(1, TRACE) + b"".join(encode_field(2, r) for r in records)
        found, _ = self.read_with_messages(content, expect=3)
        self.assertEqual([r["value"] for r in found if r["exception"]], [3900])

    def read_delimited(self, layout, *, expect):
        """In `layout` a letter is an error record, and a digit or a dot a sample with or without
        that index. Returns each failed sample's position among the samples, and its error."""
        samples = iter(range(len(layout)))
        records = [
            encode_field(4, f"ValueError: {kind}")
            if kind.isalpha()
            else encode_field(1, A)
            + encode_field(2, print_java(next(samples)))
            + (b"" if kind == "." else bytes([0x18, int(kind)]))
            for kind in layout
        ]
        content = b"".join(map(wire.FRAMES["varint"], records))
        found, messages = self.read_with_messages(content, expect=expect)
        failed = {r["value"]: json.dumps(r["exception"]) for r in found if r["exception"]}
        errors = {
            n: "".join(re.findall(r"ValueError: (\w)", text)[:1]) for n, text in failed.items()
        }
        return errors, messages

    def test_an_error_record_does_not_attach_to_a_neighbour_if_samples_have_indexes(self):
        for layout, failed in (
            ("a..1.", [2]),
            ("..0.a", [2]),
            ("..a1.b2.", [2, 4]),
            ("ab.2..1", [1, 4]),
            ("0102ab", [1, 3]),
            (".1.0ab", [1, 3]),
            ("a.1" + "." * 3000 + "1.", [1, 3002]),
        ):
            with self.subTest(layout[:20]):
                errors, messages = self.read_delimited(layout, expect=3)
                self.assertEqual(errors, dict.fromkeys(failed, ""))
                self.assertIn("refers to its error by number", messages)

    def test_an_index_that_first_occurs_after_errors_were_shown_is_reported(self):
        _, messages = self.read_delimited("a" + "." * 3000 + "1.", expect=3)
        self.assertIn("may not be its own", messages)

    def test_an_omitted_index_of_0_is_reported(self):
        errors, messages = self.read_delimited("..a..b1.", expect=3)
        self.assertEqual(errors, {4: ""})
        self.assertIn("a failed sample may be missing or shown as healthy", messages)

    def test_an_error_record_attaches_where_its_position_and_the_index_agree(self):
        for layout, expected in (
            (".1a..", {1: "a"}),
            (".1a.1b.", {1: "a", 3: "b"}),
            ("01a01b0", {1: "a", 3: "b"}),
            ("..a..b.", {1: "a", 3: "b"}),
            ("78a79b7", {1: "a", 3: "b"}),
        ):
            with self.subTest(layout):
                self.assertEqual(self.read_delimited(layout, expect=0)[0], expected)

    def test_an_error_of_no_sample_is_reported(self):
        samples = [
            encode_field(2, encode_field(1, A) + encode_field(2, print_java(n))) for n in range(4)
        ]
        rows = [{"p": A, "e": print_java(n)} for n in range(4)]
        for content in (
            encode_field(1, TRACE) + b"".join(samples),
            json.dumps({"errors": [TRACE, TRACE], "samples": rows}),
            encode_lines(*rows, {"p": B, "trace": TRACE}, *rows),
        ):
            _, messages = self.read_with_messages(content, expect=3)
            self.assertIn("could not be matched to a sample", messages)
            self.read_with_messages(content, "--layout", "error=@none", expect=0)

    def test_a_flag_marks_a_failure(self):
        for key, healthy, failed in (
            ("failed", False, True),
            ("hasError", False, True),
            ("status", "OK", "FAILED"),
            ("error", None, {"code": 3}),
        ):
            rows = [
                {"p": A, "e": print_java(n), key: v}
                for n, v in enumerate((healthy, failed, healthy))
            ]
            self.assertEqual(
                [r["value"] for r in self.read(encode_lines(*rows)) if r["exception"]], [1]
            )

    def test_other_fields_mark_none(self):
        row = {
            "p": A,
            "e": print_java(1),
            "error": 0,
            "error_id": -1,
            "error_count": 2,
            "referrer": 1,
        }
        content = json.dumps({"failed": 2, "samples": [row, row]})
        self.assertEqual([record["exception"] for record in self.read(content)], [None, None])


class PCollections(AmbiguityTest):
    def test_one_that_is_referred_to_by_number_is_unknown(self):
        for count in (2, 4):
            rows = [{"p": 1 - n % 2, "e": print_java(n)} for n in range(count)]
            for content in (
                json.dumps({"pcollections": [A, B], "samples": rows}),
                json.dumps({"pcollections": {"0": A, "1": B}, "samples": rows}),
                encode_lines({"id": 0, "name": A}, {"id": 1, "name": B}, *rows),
            ):
                found, messages = self.read_with_messages(content, expect=3)
                self.assertEqual([r["pcollection"] for r in found], [None] * count, content)
                self.assertIn("refer to their PCollection by number", messages)

    def test_a_numeric_directory_is_suggested(self):
        files = {"7/a": encode_lines(print_java(1)), "8/a": encode_lines(print_java(2))}
        self.assertIn("pcollection=@name.1", self.read_with_messages(files, expect=0)[1])
        self.assert_samples(
            files, [(print_java(1), "7"), (print_java(2), "8")], "--layout", "pcollection=@name.1"
        )

    def test_a_marker_file_is_no_sample(self):
        files = {
            f"{A}/000.txt": encode_lines(print_go("KV<a,1>")),
            f"{B}/worker-3-001.txt": encode_lines("7"),
        }
        for marker in (
            "_SUCCESS",
            "DONE",
            "README.txt",
            "000.done",
            ".000.txt.crc",
            "_COMMITTED_1",
        ):
            self.assert_samples(
                files | {f"{A}/{marker}": "done\n"}, [(print_go("KV<a,1>"), A), ("7", B)]
            )


class Times(AmbiguityTest):
    def test_as_keys_of_a_map(self):
        for first, second in ((T0, T1), ("1772443231000", "1772443262500")):
            for texts in ((print_java(1), print_java(2)), (print_go(1), "7")):
                found = self.read(json.dumps({A: {first: texts[0], second: texts[1]}}))
                self.assertEqual(
                    [(r["text"], r["pcollection"], r["sampled_at"]) for r in found],
                    [(texts[0], A, T0), (texts[1], A, T1)],
                )

    def test_as_a_duration_or_beside_their_nanoseconds(self):
        for fields in (
            {"t": "1772443262.5s"},
            {"seconds": 1772443262, "nanos": 500_000_000},
            {"event_nanos": 7, "time_seconds": "1772443262", "time_nanos": 500_000_000},
        ):
            (record,) = self.read(encode_lines({"p": A, "e": print_java(1)} | fields))
            self.assertEqual(record["sampled_at"], T1)

    def test_one_that_may_be_the_start_of_a_go_value_is_noted(self):
        (record,), messages = self.read_with_messages(
            encode_lines(f"{T0} {print_go(7)}"), "--with-text", expect=0
        )
        self.assertEqual(record["text"], f"{T0} {print_go(7)}")
        self.assertIn("was kept in its value", messages)


class Encodings(AmbiguityTest):
    def test_varint_records_after_a_line_feed(self):
        for count in (2, 3, 40):
            for size in (*range(0, 70, 9), 300):
                texts = [print_java(f"{n}{'x' * size}") for n in range(count)]
                for pcollection, messages in (
                    (None, [text.encode() for text in texts]),
                    (A, [encode_field(1, A) + encode_field(2, text) for text in texts]),
                    (A, [encode_response({A: [SampledElement(text)]}) for text in texts]),
                ):
                    with self.subTest(count=count, size=size, first=messages[0][:20]):
                        content = b"\n" + b"".join(map(wire.FRAMES["varint"], messages))
                        self.assert_samples(content, [(text, pcollection) for text in texts])

    def test_no_break_spaces_late_in_a_file(self):
        for text in (print_java(1), print_element("1"), print_go(1)):
            texts = [text] * 4000 + [text.replace(" ", "\xa0")]
            for content in (encode_lines(*texts), encode_lines(*({"e": one} for one in texts))):
                self.assertIn("U+00A0", self.read_with_messages(content, expect=3)[1])

    def test_backslashes_that_may_be_escapes_are_noted(self):
        content = encode_lines(f"{A}\t{print_java('a\\nb')}")
        self.assertIn("kept as written", self.read_with_messages(content, expect=0)[1])
        content = encode_lines(f"{A}\t{print_java('C:\\Users')}")
        self.assertNotIn("kept as written", self.read_with_messages(content, expect=0)[1])

    def test_binary_yaml_is_reported(self):
        encoded = base64.b64encode(print_java(1).encode()).decode()
        content = encode_lines(f"- id: {A}", "  element: !!binary |", f"    {encoded}")
        self.assertIn("dfpeek cannot read", self.read_with_messages(content, expect=3)[1])
