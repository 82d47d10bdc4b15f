"""dfpeek decode, with bytes from the Python SDK's coders."""

import base64
import json
import pickle
import unittest

from tests.support.program import DEMO_JOBS, FIXTURES, make_temp_directory, run

PAIR = bytes.fromhex("03544845c801")
WINDOWED = "8000018e13de6688000000018000018e13deeac0e0d40311000302610a"


def run_decode(spec, stdin, *options, expect=0):
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    return run("decode", "--coder", spec, *options, stdin=stdin, expect=expect)


class Decode(unittest.TestCase):
    def test_every_way_of_writing_bytes_gives_one_value(self):
        encoded = base64.b64encode(PAIR).decode()
        for text in (
            PAIR,
            "03544845c801",
            "\ufeff03 54 48\r\n45 C8 01\r\n\r\n",
            "0x03544845C801",
            "0x3, 0x54, 0x48, 0x45, 0xc8, 0x1",
            "03:54:48:45:c8:01",
            r"\x03\x54\x48\x45\xc8\x01",
            "00000000: 0354 4845 c801                           .THE..\n",
            "00000000  03 54 48 45 c8 01                                 |.THE..|\n00000006\n",
            f"{encoded[:4]}\r\n{encoded[4:]}\r\n",
            f'"{encoded}"',
            json.dumps({"$bytes": encoded}),
            f"{PAIR!r}\n",
            "[3, 84, 72, 69, -56, 1]",
            "[3 84 72 69 200 1]",
        ):
            with self.subTest(text):
                done = run_decode("kv(utf8,varint)", text)
                self.assertEqual((done.stdout, done.stderr), ('["THE",200]\n', ""))

    def test_a_file_is_read(self):
        path = make_temp_directory(self) / "element.bin"
        path.write_bytes(PAIR)
        self.assertEqual(run_decode("kv(utf8,varint)", b"", path).stdout, '["THE",200]\n')

    def test_an_impossible_header_is_named(self):
        # The first pane, with an index of 5.
        done = run_decode("varint", "8000018e13de6688000000011105", expect=1)
        self.assertIn("an invalid pane", done.stderr)

    def test_a_limit_is_named_in_either_context(self):
        done = run_decode("pickle", pickle.dumps([1 << 65_535] * 50, 4), expect=1)
        self.assertIn("limit of 8,192 bytes", done.stderr)

    def test_a_header_gives_time_windows_and_pane(self):
        window = {"start": "2024-03-06T13:05:00.000Z", "end": "2024-03-06T13:06:00.000Z"}
        pane = {"first": True, "last": False, "timing": "EARLY", "index": 0, "on_time_index": -1}
        expected = {
            "value": {"$bytes": "YQo="},
            "event_time": "2024-03-06T13:05:26.152Z",
            "event_time_limit": None,
            "windows": [{"type": "interval", **window}],
            "pane": pane,
        }
        for spec in ("windowed(fast_primitives,interval)", "fast_primitives"):
            self.assertEqual(json.loads(run_decode(spec, WINDOWED).stdout), expected)

    def test_a_coder_comes_from_a_pipeline(self):
        pipeline = DEMO_JOBS / "meters" / "pipeline.pb"
        self.assertEqual(run_decode("c2", "026869", "--pipeline", pipeline).stdout, '"hi"\n')
        done = run_decode("c99", "00", "--pipeline", pipeline, expect=2)
        self.assertIn("no coder with the id c99", done.stderr)

    def test_a_second_reading_is_announced(self):
        done = run_decode("utf8", "6869")
        self.assertEqual(done.stdout, '"hi"\n')
        self.assertIn("outer context", done.stderr)
        done = run_decode("kv(varint,kv(varint,varint))", "AAAB")
        self.assertEqual(done.stdout, "[0,[0,1]]\n")
        self.assertIn("read as base64", done.stderr)

    def test_cut_bytes_are_an_error_unless_the_context_is_outer(self):
        done = run_decode("utf8", "056869", expect=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("read as hex", done.stderr)
        self.assertIn("5 bytes exceeds the 2 remaining", done.stderr)
        self.assertIn("--context outer", done.stderr)
        self.assertEqual(run_decode("utf8", "056869", "--context", "outer").stdout, '"\\u0005hi"\n')

    def test_mistakes_are_named(self):
        self.assertIn("needs --coder", run("decode", expect=2).stderr)
        self.assertIn("varint", run_decode("varnit", "00", expect=2).stderr)
        self.assertIn(
            "--input must be", run_decode("bool", "00", "--input", "oct", expect=2).stderr
        )
        self.assertIn("is not hex", run_decode("bool", "0g", "--input", "hex", expect=1).stderr)
        self.assertIn("is empty", run_decode("bool", "", expect=1).stderr)
        not_descriptors = ["--descriptor-set", FIXTURES / "meters" / "run.json"]
        self.assertIn("protoc", run_decode("proto", "00", *not_descriptors, expect=2).stderr)
