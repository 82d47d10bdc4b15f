"""Saved logs with more entries than one thread analyses at a time."""

import json
import unittest
from collections import Counter

from tests.support import saved_files as saved
from tests.support.program import make_temp_directory, read_records, run

ENTRY_COUNT = 2600
PASSWORD = "Zq7vT2mX9rLw4"


def make_entry(text, number):
    time = f"2026-05-04T10:{number // 60 % 60:02}:{number % 60:02}.001Z"
    return saved.make_entry(text, number=number) | {"timestamp": time}


def make_trace(line, message):
    return (
        "Traceback (most recent call last):\n"
        f'  File "/srv/orchard/weigh.py", line {line}, in process\n'
        f"    kilos = float(mass_{line})\n"
        f"ValueError: could not convert string to float: '{message}'"
    )


def get_bug_line(number):
    return 10 + number % 7 % 3


ENTRIES = [
    make_entry(make_trace(get_bug_line(number), f"{number} kg"), number)
    for number in range(ENTRY_COUNT)
]


def format_log(entries):
    return saved.format_json_lines(entries).encode()


class LargeLogs(unittest.TestCase):
    def test_each_form_counts_every_entry_under_its_own_frame(self):
        counts = Counter(map(get_bug_line, range(ENTRY_COUNT)))
        expected = [(line, f"kilos = float(mass_{line})", counts[line]) for line in sorted(counts)]
        directory = make_temp_directory(self)
        for name, content in saved.make_entry_files(ENTRIES).items():
            with self.subTest(name):
                (directory / name).write_text(content)
                groups = read_records("exceptions", directory / name)
                found = [(one["frame"]["line"], one["code"], one["count"]) for one in groups]
                self.assertEqual(sorted(found), expected)

    def test_a_corrupt_record_loses_no_other_and_is_reported_at_its_offset(self):
        padded = [entry | {"padding": "x" * 1000} for entry in ENTRIES]
        head, tail = format_log(padded[:2500]), format_log(padded[2500:])
        done = run("logs", "-", stdin=head + b'{"insertId": oops}\n' + tail, expect=3)
        self.assertEqual(len(done.stdout.splitlines()), ENTRY_COUNT)
        self.assertIn(f"the record at byte {len(head)} is not valid JSON", done.stderr)

    def test_logs_prints_every_entry_once_and_oldest_first(self):
        records = read_records("logs", "-", stdin=format_log(ENTRIES[::-1]))
        self.assertEqual(
            [record["text"] for record in records],
            [entry["jsonPayload"]["message"] for entry in ENTRIES],
        )

    def test_a_secret_in_the_last_command_line_is_masked_in_every_entry(self):
        entries = [make_entry(make_trace(10, f"{n} {PASSWORD}"), n) for n in range(ENTRY_COUNT)]
        entries.append(make_entry(f"Executing: python main.py --db_password={PASSWORD}", 3000))
        output = run("logs", "-", stdin=format_log(entries)).stdout
        self.assertNotIn(PASSWORD, output)
        self.assertEqual(output.count("<hidden>"), len(entries))

    def test_an_exception_without_frames_joins_a_distant_entry_that_has_them(self):
        header = "java.lang.IllegalStateException: ferry has no berth"
        entries = [make_entry(saved.JAVA_TRACE, 3000), *ENTRIES, make_entry(header, 3001)]
        for options in ([], ["--redact", "email"]):
            groups = read_records("exceptions", "-", *options, stdin=format_log(entries))
            java = [group for group in groups if group["type"].startswith("java.")]
            self.assertEqual([(one["frame"]["line"], one["count"]) for one in java], [(58, 2)])

    def test_a_byte_that_is_not_utf8_is_replaced_in_each_form(self):
        files = saved.make_entry_files([make_entry(make_trace(10, "caf@"), 1)])
        for name in ("array.json", "download.csv"):
            content = files[name].encode().replace(b"@", b"\xe9")
            [group] = json.loads(run("diagnose", "-", "--format=json", stdin=content).stdout)[
                "groups"
            ]
            self.assertEqual(group["message"], "could not convert string to float: 'caf\ufffd'")
