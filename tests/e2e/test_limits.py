"""The limits of docs/limits.md, each just below and past it, with 1 GiB of address space."""

import base64
import gzip
import json
import os
import pickle
import subprocess
import sys
import unittest

from tests.support.program import DFPEEK, make_environment, make_temp_directory, parse_lines
from tests.support.sample_files import (
    SampledElement,
    encode_response,
    encode_values,
    encode_varint,
    print_element,
)
from tests.support.wire import FRAMES

MIB = 1 << 20
TRACEBACK = "Traceback (most recent call last):\n"


def make_line(element, **fields):
    return json.dumps({"pcollection": "Read.out0", "element": element, **fields}).encode() + b"\n"


def surround_with_valid_lines(middle):
    return make_line(print_element("1")) + middle + make_line(print_element("2"))


def repeat_bytes(piece, mebibytes):
    """Gzip members, so that the inflated bytes are never in this process."""
    return gzip.compress(piece * (MIB // len(piece)), 1) * mebibytes


def pad_text(content, mebibytes):
    """Compressed, with that much text in place of the word PADDING."""
    before, after = content.split(b"PADDING")
    return gzip.compress(before) + repeat_bytes(b"a b ", mebibytes) + gzip.compress(after)


def run_capped(*arguments):
    script = 'ulimit -v 1048576 && exec "$0" "$@" --format jsonl'
    command = ["/bin/sh", "-c", script, DFPEEK, *arguments]
    return subprocess.run(command, env=make_environment(), capture_output=True, text=True)


def print_java(value):
    return f"ValueInGlobalWindow{{value={value}, pane=PaneInfo.NO_FIRING}}"


@unittest.skipIf(os.environ.get("SANITIZE"), "sanitizers reserve terabytes of addresses")
@unittest.skipUnless(sys.platform == "linux", "only Linux enforces ulimit -v")
class Limits(unittest.TestCase):
    def read_samples(self, content, copies=1, refusal=None, *options):
        """The values from that many such files. A good file after them must show too."""
        directory = make_temp_directory(self)
        names = [directory / f"odd{number}" for number in range(copies)]
        for name in names:
            name.write_bytes(content)
        (directory / "whole").write_bytes(encode_values(["good"]))
        done = run_capped("samples", directory, *options)
        self.assertEqual(done.returncode, 3 if refusal else 0, done.stderr)
        for name in names if refusal else []:
            self.assertRegex(done.stderr, f"{name}: .*{refusal}")
        values = [record["value"] for record in parse_lines(done.stdout)]
        values.remove("good")
        return values

    def test_the_size_of_an_element(self):
        content = surround_with_valid_lines(make_line(print_element("'PADDING'")))
        first, large, last = self.read_samples(pad_text(content, 63))
        self.assertEqual((first, len(large), last), (1, 63 * MIB, 2))
        self.assertEqual(self.read_samples(pad_text(content, 64), 2, "limit of 64 MiB"), [1, 2] * 2)
        self.assertEqual(
            self.read_samples(pad_text(content, 257), 3, "limit of 256 MiB"), [1, 2] * 3
        )

    def test_the_size_of_a_field_beside_an_element(self):
        content = pad_text(
            surround_with_valid_lines(make_line(print_element("3"), remark="PADDING")), 200
        )
        self.assertEqual(self.read_samples(content, 1, "field larger than the limit"), [1, 3, 2])

    def test_the_size_of_an_error_text(self):
        failed = make_line(
            print_element("3"), error="Traceback (most recent call last):\nKeyError: PADDING"
        )
        self.assertEqual(
            self.read_samples(pad_text(surround_with_valid_lines(failed), 200), 1, "64 MiB"), [1, 2]
        )

    def test_the_values_in_an_element(self):
        max_count = 4 * MIB
        self.assertEqual(
            len(self.read_samples(make_line(print_element(repr([0] * (max_count - 9)))))[0]),
            max_count - 9,
        )
        text = repr([0] * (max_count + 1))
        (value,) = self.read_samples(make_line(print_element(text)), 1, "4,194,304 values")
        self.assertTrue(value == {"$text": text})

    def make_cause_chain(self, *traces):
        """Of each group: its type, the line of the user's frame, and whether it is partial."""
        path = make_temp_directory(self) / "failures"
        path.write_bytes(b"".join(make_line(print_element("1"), error=trace) for trace in traces))
        done = run_capped("exceptions", path)
        self.assertEqual(done.returncode, 0, done.stderr)
        return {
            (group["type"], (group["frame"] or {}).get("line"), group["partial"])
            for group in parse_lines(done.stdout)
        }

    def test_the_frames_of_a_trace(self):
        def format_python_trace(kind, count):
            outer = '  File "a.py", line 1, in f\n' * (count - 1)
            return f'{TRACEBACK}{outer}  File "a.py", line 7, in g\n{kind}: x\n'

        def format_java_trace(kind, count):
            outer = "\tat a.B.f(B.java:1)\n" * (count - 2)
            cause = f"Caused by: a.{kind}: x\n\tat a.B.g(B.java:7)\n\tat a.B.f(B.java:1)\n"
            return f"java.lang.RuntimeException: y\n{outer}{cause}"

        def format_go_trace(message, count):
            outer = "a.f()\n\t/a.go:1\n" * (count - 1)
            return f"panic: {message}\n\ngoroutine 1 [running]:\na.g()\n\t/a.go:7\n{outer}"

        for form, kind in (
            (format_python_trace, "KeyError"),
            (format_java_trace, "a.KeyError"),
            (format_go_trace, "panic"),
        ):
            with self.subTest(form.__name__):
                self.assertEqual(
                    self.make_cause_chain(form("KeyError", 65_536)), {(kind, 7, False)}
                )
                self.assertEqual(self.make_cause_chain(form("KeyError", 66_000)), {(kind, 7, True)})
        found = self.make_cause_chain(
            format_python_trace("KeyError", 2_000_000), format_python_trace("OSError", 2_000_000)
        )
        self.assertEqual(found, {("KeyError", 7, True), ("OSError", 7, True)})

    def test_the_exceptions_of_a_trace(self):
        caused = "\nThe above exception was the direct cause of the following exception:\n\n"
        raised = f'{TRACEBACK}  File "a.py", line 7, in g\nKeyError: x\n'
        self.assertEqual(
            self.make_cause_chain(caused.join([raised] * 4000)), {("KeyError", 7, False)}
        )
        self.assertEqual(
            self.make_cause_chain(caused.join([raised] * 4200)), {("KeyError", 7, True)}
        )
        top = "java.lang.Error: x\n\tat a.B.g(B.java:7)\n"
        for piece in "Caused by: a.BError\n", "\tSuppressed: a.BError\n":
            ((_, at, is_partial),) = self.make_cause_chain(top + piece * 4200)
            self.assertEqual((at, is_partial), (7, True))
        ((kind, _, is_partial),) = self.make_cause_chain("java.lang.Error: " * 4200)
        self.assertEqual((kind, is_partial), ("java.lang.Error", True))

    def test_the_size_of_an_integer(self):
        def read_samples(number, refusal=None):
            pickled = pickle.dumps([number] * 50, 4)
            content = encode_response(
                {"Read.out0": [SampledElement(encode_varint(len(pickled)) + pickled)]}
            )
            (value,) = self.read_samples(content, 1, refusal, "--coder", "pickle")
            return value

        self.addCleanup(sys.set_int_max_str_digits, sys.get_int_max_str_digits())
        sys.set_int_max_str_digits(0)
        bound = 1 << (8 * 8192 - 1)
        for number in bound - 1, -bound:
            self.assertTrue(read_samples(number) == [number] * 50)
        for number in bound, -bound - 1, 1 << MIB:
            self.assertEqual(list(read_samples(number, "limit of 8,192 bytes")), ["$bytes"])

    def test_the_fields_of_a_record(self):
        def make_fields(depth):
            """8,000 fields, and then that many levels below each."""
            nested = json.loads('{"n":' * depth + "0" + "}" * depth)
            grids = [
                {f"a{a}": {f"b{b}": leaf for b in range(80)} for a in range(100)}
                for leaf in (0, nested)
            ]
            return surround_with_valid_lines(make_line(print_element("3"), remark=grids))

        self.assertEqual(self.read_samples(make_fields(3)), [1, 3, 2])
        for depth in 4, 20:
            self.assertEqual(
                self.read_samples(make_fields(depth), 2, "32,768 different"), [1, 2] * 2
            )
        wide = {f"f{number}": number for number in range(50_000)}
        self.assertEqual(
            self.read_samples(surround_with_valid_lines(make_line(print_element("3"), **wide))),
            [1, 3, 2],
        )

    def test_nesting_in_a_value(self):
        for form in print_element, print_java:
            (value,) = self.read_samples(make_line(form("[" * 200 + "]" * 200)))
            self.assertEqual(json.dumps(value), "[" * 200 + "]" * 200)
            for depth in 201, 200_000:
                text = "[" * depth + "]" * depth
                (value,) = self.read_samples(make_line(form(text)), 1, "deeper than the limit")
                self.assertTrue(value == {"$text": text})

    def test_nesting_in_a_file(self):
        for depth in 201, 200_000:
            record = b"[" * depth + json.dumps(print_element("3")).encode() + b"]" * depth + b"\n"
            self.assertEqual(
                self.read_samples(surround_with_valid_lines(record), 1, "deeper than"), [1, 2]
            )
            self.assertEqual(self.read_samples(record, 1, "deeper than"), [])

    def test_compression_bombs(self):
        for piece in b"\0", b"\n", b"{}\n", b"\x08\x01":
            self.assertEqual(self.read_samples(repeat_bytes(piece, 31)), [])
            self.assertEqual(self.read_samples(repeat_bytes(piece, 35), 3, "limit of 32 MiB"), [])
        self.assertEqual(
            self.read_samples(gzip.compress(repeat_bytes(b"\0", 513)), 1, "inflates past"), []
        )

    def test_samples_before_a_bomb_show(self):
        record = FRAMES["varint"](
            encode_response({"Read.out0": [SampledElement(print_element("1"))]})
        )
        self.assertEqual(
            self.read_samples(gzip.compress(record * 9) + repeat_bytes(b"\0", 511)), [1] * 9
        )
        content = gzip.compress(record * 9) + repeat_bytes(b"\0", 513)
        self.assertEqual(self.read_samples(content, 1, "inflates past"), [1] * 9)

    def read_bare_values(self, content, message):
        path = make_temp_directory(self) / "values.gz"
        path.write_bytes(content)
        done = run_capped("samples", path)
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertIn(message, done.stderr)
        return [record["value"] for record in parse_lines(done.stdout)]

    def test_a_bomb_of_bare_values(self):
        line = b"[1, 2]".ljust(16 * 1024 - 1) + b"\n"
        values = self.read_bare_values(repeat_bytes(line, 40), "limit of 32 MiB")
        self.assertEqual(values, [[1, 2]] * (32 * MIB // len(line)))

    def test_a_bare_value_that_truncated_compression_cuts_is_left_out(self):
        content = gzip.compress(b"12\n34\n56\n7890\n", 0)
        content = content[: content.index(b"90\n")]
        self.assertEqual(self.read_bare_values(content, "truncated"), [12, 34, 56])

    def test_a_bomb_within_a_record(self):
        field = base64.b64encode(gzip.compress(bytes(129 * MIB), 1)).decode()
        content = surround_with_valid_lines(make_line(field))
        self.assertEqual(set(self.read_samples(content, 4, "limit of 128 MiB")[::3]), {1})
