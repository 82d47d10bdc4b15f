"""--redact fails closed: near misses, unnamed values, names as values, and killed exports."""

import base64
import json
import os
import random
import string
import subprocess
import sys
import unittest
from itertools import product
from urllib.parse import quote

from tests.support.leak_search import collect_command_outputs, collect_ui_outputs, find_leaks
from tests.support.live_jobs import make_message, make_trace
from tests.support.program import DFPEEK, make_environment, make_temp_directory, read_records, run
from tests.support.sample_files import (
    SampledElement,
    encode_response,
    encode_values,
    print_element,
    write_job,
)

HIDDEN, WITHHELD = "<redacted>", "<withheld>"
SHAPES = [
    lambda s: s,
    lambda s: ["7", s, "Oslo"],
    lambda s: (s, {"n": 1}),
    lambda s: {"payload": s.encode()},
    lambda s: {"note": f"7,{s},Oslo"},
    lambda s: {"\ufeffemail": s},
    lambda s: {" Email ": s},
    lambda s: {"user.email": s},
    lambda s: {"PRÉNOM": s},
    lambda s: {"ИМЯ": s},
    lambda s: {"field": "email", "old": s, "later": s[::-1]},
    lambda s: {"names": ["id", "email"], "entries": ["7", s]},
    lambda s: {"qualifier": b"email", "cells": [{"value": s.encode()}]},
    lambda s: {"email": s, "link": f"https://x.example/?to={quote(s)}"},
    lambda s: {"email": s, "token": base64.b64encode(s.encode()).decode()},
    lambda s: {"counts": {s: 1}},
]
# As Java and Go print them, with {} for the marker.
UNQUOTED_SHAPES = [
    "{}",
    "[7, {}, Oslo]",
    "KV{{{}, 1}}",
    "Customer{{id=7, email={}}}",
    "Customer{{id=7, email=a, {}}}",
    "GenericData{{classInfo=[f], {{user.email={}}}}}",
    "FailsafeElement{{originalPayload=7,{},Oslo, payload=x, errorMessage='null'}}",
    "{{7 {} Oslo}}",
    "map[email:{}]",
]
WINDOWED_FORMS = [
    "TimestampedValueInGlobalWindow{{value={}, timestamp=2026-03-02T09:20:00.000Z, "
    "pane=PaneInfo.NO_FIRING}}",
    "{} [@1772443200000:[[*]]:{{3 true true 0 0}}]",
]
NAMES = "email,prénom,имя"


class RedactShapes(unittest.TestCase):
    def write_values(self, values):
        path = make_temp_directory(self) / "samples.pb"
        path.write_bytes(encode_values(values))
        return path

    def read_values(self, values, *options):
        return [
            row["value"] for row in read_records("samples", self.write_values(values), *options)
        ]

    def test_generated_shapes_and_exceptions_that_quote_them(self):
        rng, directory = random.Random(11), make_temp_directory(self)
        marker = "".join(rng.choices(string.ascii_lowercase, k=12))
        wrappers = [lambda v: v, lambda v: [v], lambda v: ("k", v), lambda v: {"body": v}]
        samples = []
        for shape in SHAPES * 4:
            text = repr(rng.choice(wrappers)(shape(f"{marker}@example.com")))
            samples += [
                SampledElement(print_element(text)),
                SampledElement(
                    print_element(text), 1772443200, f"ValueError: bad row {text}", "Check"
                ),
            ]
        for shape, form in product(UNQUOTED_SHAPES, WINDOWED_FORMS):
            text = shape.format(f"{marker}@example.com")
            error = f"java.lang.IllegalStateException: bad row {text}"
            samples.append(SampledElement(form.format(text), 1772443200, error, "Check"))
        messages = [
            make_message(f"Error message from worker: {trace}", 1)
            for trace in (
                make_trace(f"ModuleNotFoundError: No module named '{marker}'"),
                make_trace(f'RuntimeError: failed\n{{"error": {{"message": "no user {marker}"}}}}'),
            )
        ]
        (directory / "messages.json").write_text(json.dumps({"jobMessages": messages}))
        write_job(directory, {"Read": [], "Check": ["Read"]}, "FAILED")
        (directory / "samples.pb").write_bytes(encode_response({"Read.out0": samples}))
        self.assertIn(marker, run("samples", directory).stdout)
        outputs = collect_command_outputs(self, directory, "--redact", NAMES)
        outputs |= collect_ui_outputs(self, directory, "--redact", NAMES)
        self.assertEqual(find_leaks(outputs, [marker, marker[::-1]]), [])
        self.assertEqual(
            read_records("samples", directory, "--redact", NAMES, "--grep", marker), []
        )

    def test_keep_shows_unnamed_values_but_no_hidden_field(self):
        values = [("NL", {"email": "ann@x.example", "city": "Oslo"})]
        fields = {"email": HIDDEN, "city": "Oslo"}
        self.assertEqual(self.read_values(values, "--redact", "email"), [[WITHHELD, fields]])
        for path in ("value[0]", "value"):
            kept = self.read_values(values, "--redact", "email", "--keep", path)
            self.assertEqual(kept, [["NL", fields]])
        table = run("samples", self.write_values(values), "--redact", "email", "--format", "table")
        self.assertIn("--keep PATH", table.stderr)

    def test_a_near_miss_in_the_last_sample_writes_nothing(self):
        path = self.write_values([{"n": 1}] * 5000 + [{"email": "ann@x.example"}])
        for command in (
            ["samples"],
            ["samples", "--limit", "1"],
            ["samples", "--format", "csv"],
            ["export", "-o", path.with_name("out.jsonl")],
            ["diagnose"],
            ["exceptions"],
            ["steps"],
            ["profile"],
            ["diff", path],
        ):
            done = run(*command, path, "--redact", "emial", expect=2)
            self.assertEqual(done.stdout, "", command)
            self.assertIn("'email'", done.stderr)
        self.assertEqual(list(path.parent.iterdir()), [path])

    def test_a_name_may_appear_after_a_similar_one(self):
        values = [{"emails": 2}] * 5000 + [{"email": "ann@x.example"}]
        expected = values[:-1] + [{"email": HIDDEN}]
        self.assertEqual(self.read_values(values, "--redact", "email"), expected)
        self.assertEqual(self.read_values(values, "--redact", "email", "--limit", "1"), values[:1])
        self.assertEqual(self.read_values(values, "--redact", "phone"), values)

    def test_a_message_shows_what_its_input_shows(self):
        value = {"email": "ann@x.example", "site": "shop.x.example"}
        failed = SampledElement(
            print_element(repr(value)), 1, "ValueError: bad 'shop.x.example'", "Check"
        )
        path = make_temp_directory(self) / "samples.pb"
        path.write_bytes(encode_response({"Read.out0": [failed]}))
        exception = read_records("samples", path, "--redact", "email")[0]["exception"]
        self.assertIn("bad 'shop.x.example'", json.dumps(exception))

    def test_a_logged_message_shows_what_its_input_shows(self):
        groups = read_records("exceptions", "demo:parcels", "--redact", "account")
        for key in ("message", "trace"):
            self.assertIn("for service 'SAME_DAY'", " ".join(group[key] for group in groups))

    @unittest.skipUnless(sys.platform == "linux", "O_TMPFILE is Linux's")
    def test_a_killed_export_leaves_no_file(self):
        source, directory = make_temp_directory(self), make_temp_directory(self).resolve()
        write_job(source, {"Read": []}, "RUNNING")
        (source / "samples.pb").write_bytes(encode_values([1]))
        command = [DFPEEK, "export", source, "--follow", "-o", directory / "out.jsonl"]
        with subprocess.Popen(command, env=make_environment()) as process:
            descriptors = f"/proc/{process.pid}/fd"
            while process.poll() is None and not any(
                os.path.realpath(f"{descriptors}/{name}").startswith(str(directory))
                for name in os.listdir(descriptors)
            ):
                pass
            process.kill()
        self.assertEqual(process.returncode, -9)
        self.assertEqual(list(directory.iterdir()), [])
