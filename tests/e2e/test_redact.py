"""--redact: no hidden value in any output, and everything else as it was."""

import base64
import json
import random
import re
import shutil
import string
import unittest

from tests.support.program import DEMO_JOBS, FIXTURES, make_temp_directory, read_records, run
from tests.support.recorded import list_leaves, load_rows_with_ids
from tests.support.sample_files import (
    NO_FIRING,
    SampledElement,
    encode_field,
    encode_response,
    encode_values,
    print_element,
    write_job,
)

HIDDEN, WITHHELD = "<redacted>", "<withheld>"
FORMATS = {
    "samples": ["table", "json", "jsonl", "csv", "text"],
    "exceptions": ["table", "json", "csv"],
    "diagnose": ["text", "markdown", "json"],
    "profile": ["text", "json", "csv"],
    "steps": ["table"],
}
TRACE = (
    'Traceback (most recent call last):\n  File "/app/main.py", line 7, in check\n'
    "    raise ValueError(reason)\nValueError: {}\n"
)


def collect_outputs(source, other, fields):
    """The text of each command in each format, with what its base64 holds."""
    commands = [[name, source, "--format", one] for name in FORMATS for one in FORMATS[name]]
    commands += [["samples", source, "--with-text", "--format", one] for one in ("jsonl", "csv")]
    commands += [
        ["diff", *pair, "--format", one]
        for pair in ((other, source), (source, other))
        for one in ("text", "json")
    ]
    commands += [
        ["diagnose", source, "--baseline", other],
        ["export", source, "-o", "-", "--format", "repro"],
    ]
    for command in commands:
        done = run(*command, "--redact", fields, expect=None)
        text = done.stdout + done.stderr
        if "repro" not in command and done.returncode not in (0, 3):
            raise AssertionError(f"{command}: {done.stderr}")
        encoded = set(re.findall(r"[A-Za-z0-9+/]{16,}", text))
        decoded = b" ".join(base64.b64decode(one[: len(one) // 4 * 4]) for one in encoded)
        yield command, text + decoded.decode(errors="replace")


def print_java(text):
    return f"ValueInGlobalWindow{{value={text}, pane=PaneInfo.NO_FIRING}}"


# Each holds a secret under the name "email", in one of the ways that an element can.
HOLDERS = [
    lambda s: print_element(repr({"email": s, "n": 1})),
    lambda s: print_element(repr({"users": [{"Email": {"work": [s]}}], "why": f"sent to {s}"})),
    lambda s: print_element(repr(("key", json.dumps({"inner": json.dumps({"e_mail": s})})))),
    lambda s: print_element(repr(json.dumps({"email": s}).replace("email", "\\u0065mail"))),
    lambda s: print_element(repr(json.dumps({"email": s, "more": 1})[:-4])),
    lambda s: print_element(
        f"PubsubMessage({json.dumps({'email': s}).encode()!r}, {{'email': '{s}'}})"
    ),
    lambda s: print_element(f"User(email='{s}', at=<x.Y object at 0x7f>)"),
    lambda s: print_element(f"<User {s}>"),
    lambda s: print_element(repr([("email", s), ("n", 1)])),
    lambda s: print_element(repr({"headers": [{"value": s, "key": "email"}]})),
    lambda s: print_element(repr({"email": s.upper(), "normalised": s})),
    lambda s: print_element(
        repr({"url": f"https://x.example/?email={s}&n=1", "xml": f"<email>{s}</email>"})
    ),
    lambda s: print_element(repr({"blob": b"\xff\x00" + s.encode()})),
    lambda s: print_element(
        repr({"data": base64.b64encode(json.dumps({"email": s}).encode()).decode()})
    ),
    lambda s: print_element(repr(f"7,{s},Oslo")),
    lambda s: print_element(repr({f"email={s}": 1})),
    lambda s: f"(1, 0.0, (UserWindow(email='{s}'),), {NO_FIRING})",
    lambda s: print_java(f"User{{email={s}, n=1}}"),
    lambda s: print_java(f"KV{{email, {s}}}"),
    lambda s: print_java(f"KV{{a, {s}, c}}"),
    lambda s: print_java(f"User({s},Some(1))"),
    lambda s: print_java(f"GenericData{{classInfo=[f], {{email={s}}}}}"),
    lambda s: print_java(
        f"Impl{{topic=null, payload={list(json.dumps({'email': s}).encode())}, "
        "attributeMap={}, messageId=1, orderingKey=null}"
    ),
    lambda s: f"{{{s} 7}} [@-inf:[[*]]:{{3 true true 0 0}}]",
    lambda s: encode_field(1, s) + b"\xff",
]
# And each quotes it as a message can.
MESSAGE_VARIANTS = [
    lambda s: f"bad address {s}",
    lambda s: f"bad address '{s.upper()}'",
    lambda s: f"cannot parse {{'email': '{s}'",
    lambda s: f"two lines\n    {s} is wrong\n{s}: no",
    lambda s: f"bytes {list(s.encode())}",
    lambda s: f"Key({s[:-2]})",
]


def make_secret(rng):
    core = "".join(rng.choices(string.ascii_lowercase, k=12))
    return core, rng.choice([core, f"{core}@example.com", f"Dr {core.title()}", f"{core}-4711"])


class Leaks(unittest.TestCase):
    def assert_hidden(self, outputs, secrets):
        for command, text in outputs:
            words = " ".join(set(re.findall(r"[a-z]{9,}|(?:\d+, ){5,}\d*", text.lower())))
            self.assertEqual([secret for secret in secrets if secret in words], [], command)

    def write_run(self, directory, rng, cores):
        def plant_secret():
            core, text = make_secret(rng)
            cores.extend([core[:9], str(list(core.encode()))[1:30]])
            return text

        samples = []
        for holder in HOLDERS:
            for text_variant in [None, None, *MESSAGE_VARIANTS]:
                text = plant_secret()
                samples += [
                    SampledElement(
                        holder(text),
                        1772443200,
                        text_variant and TRACE.format(text_variant(text)),
                        "Check",
                    )
                ] * 2
        # Java files a failure under steps upstream too, whose elements lack the field.
        for text_variant in MESSAGE_VARIANTS:
            samples.append(
                SampledElement(
                    print_java("part-1"),
                    1772443200,
                    f"java.lang.IllegalStateException: {text_variant(plant_secret())}",
                    "Read",
                )
            )
        write_job(directory, {"Read": [], "Check": ["Read"]}, "FAILED")
        (directory / "samples.pb").write_bytes(encode_response({"Read.out0": samples}))
        texts = [
            form.format(text_variant(plant_secret()))
            for text_variant in MESSAGE_VARIANTS
            for form in (TRACE, "{}", "panic: {}")
        ]
        time = "2026-03-02T09:20:00Z"
        messages = [
            {"time": time, "messageImportance": "JOB_MESSAGE_ERROR", "messageText": text}
            for text in texts[::2]
        ]
        entries = [
            {
                "timestamp": time,
                "severity": "ERROR",
                "logName": "dataflow.googleapis.com%2Fworker",
                "jsonPayload": {"message": text},
            }
            for text in texts[1::2]
        ]
        (directory / "messages.json").write_text(json.dumps({"jobMessages": messages}))
        (directory / "logs.json").write_text(json.dumps({"entries": entries}))

    def test_made_up_secrets_in_every_form(self):
        for seed in range(2):
            rng, directory, cores = random.Random(seed), make_temp_directory(self), []
            for name in ("old", "new"):
                self.write_run(directory / name, rng, cores)
            self.assert_hidden(
                collect_outputs(directory / "new", directory / "old", "email"), cores
            )
            self.assertIn(cores[0], run("samples", directory / "old").stdout.lower())
            run("export", directory / "new", "--with-text", "-o", directory / "plain.jsonl")
            self.assert_hidden(
                collect_outputs(directory / "plain.jsonl", directory / "old", "email"), cores
            )

    def test_recorded_jobs(self):
        for name, fields, pattern in [
            ("orders-failed", "order_id,qty,channel", r"A-\d{6}|'two'|'three'|1 pack|marketplace"),
            ("parcels", "parcel,parcel_id,id,service", r"NL\d{7}|SAME_DAY|EXPRESS"),
            ("meters", "meter,tariff,[0]", r"GW-\d+|ev-flex|economy7"),
            ("buoys", "buoy,value[0]", r"buoy-\d\d"),
        ]:
            coded = make_temp_directory(self) / "job"
            shutil.copytree(DEMO_JOBS / name, coded, ignore=lambda *_: ["samples"])
            shutil.copytree(FIXTURES / name / "coded", coded / "samples")
            self.assertRegex(run("samples", f"demo:{name}").stdout, pattern)
            for source in (f"demo:{name}", coded):
                for command, text in collect_outputs(source, "demo:orders-good", fields):
                    self.assertEqual(re.findall(pattern, text), [], command)

    def test_a_search_cannot_see_what_is_hidden(self):
        for options in (["--grep", "marketplace"], ["--where", 'value.channel == "marketplace"']):
            self.assertEqual(
                read_records("samples", "demo:orders-failed", "--redact", "channel", *options), []
            )

    def test_raw_bytes_and_pull_are_refused(self):
        directory, id = make_temp_directory(self), load_rows_with_ids("buoys")[0]["id"]
        for command in (["export", "--format", "raw", "--id", id], ["pull"]):
            done = run(
                *command, "demo:buoys", "-o", directory / "out", "--redact", "buoy", expect=2
            )
            self.assertIn("raw", done.stderr)
        self.assertEqual(list(directory.iterdir()), [])


class RetainedValues(unittest.TestCase):
    def read_redacted(self, value, fields):
        path = make_temp_directory(self) / "samples.pb"
        path.write_bytes(encode_values([value]))
        return read_records("samples", path, "--redact", fields)[0]["value"]

    def test_other_fields_ids_frames_and_groups(self):
        options = ["--redact", "sku", "--keep", "value[0]"]
        found = {r["id"]: r for r in read_records("samples", "demo:orders-failed", *options)}
        for row in load_rows_with_ids("orders-failed"):
            record = found[row["id"]]
            if row["exception"] and "JSON" in row["exception"]["type"]:
                self.assertEqual(record["value"], WITHHELD)
            else:
                expected = {
                    path: HIDDEN if path.endswith(".sku") else value
                    for path, value in list_leaves(row["value"])
                }
                self.assertEqual(dict(list_leaves(record["value"])), expected)
            for key in ("type", "message") if row["exception"] else ():
                self.assertEqual(record["exception"][key], row["exception"][key])
        for name in ("orders-failed", "parcels", "meters"):
            plain, hidden = (
                [
                    [
                        group[key]
                        for key in ("group", "step", "type", "frame", "count", "distinct_inputs")
                    ]
                    for group in read_records("exceptions", f"demo:{name}", *options)
                ]
                for options in ([], ["--redact", "order_id,parcel,parcel_id,id,meter"])
            )
            self.assertEqual(hidden, plain)

    def test_names_and_paths(self):
        value = {"id": 1, "customer": {"id": 2}, "items": [{"id": 3}], "user-name": "x", "a.b": 4}
        for fields, changed in {
            "customer.id": {"customer": {"id": HIDDEN}},
            "value.id": {"id": HIDDEN},
            "items.id": {"items": [{"id": HIDDEN}]},
            "value.items[*].id": {"items": [{"id": HIDDEN}]},
            " userName, a.b ,": {"user-name": HIDDEN, "a.b": HIDDEN},
            "ID": {"id": HIDDEN, "customer": {"id": HIDDEN}, "items": [{"id": HIDDEN}]},
        }.items():
            self.assertEqual(self.read_redacted(value, fields), value | changed, fields)
        self.assertEqual(self.read_redacted(("key", [1]), "value[0]"), [HIDDEN, [1]])

    def test_a_repeat_of_a_hidden_value(self):
        for secret, rest in (("Ann Lee", ", hello"), ("word " * 200_000, "")):
            value = {"name": secret, "text": f"Dear {secret}, hello", "other": "Ann Leeds"}
            expected = value | {"name": HIDDEN, "text": f"Dear {HIDDEN}{rest}"}
            self.assertEqual(self.read_redacted(value, "name"), expected)

    def test_a_repeat_of_a_long_hidden_number(self):
        value = (4711001, {"account": 4711001, "rank": 100, "pin": 100, "next": 47110012})
        self.assertEqual(
            self.read_redacted(value, "account,pin"),
            [HIDDEN, value[1] | {"account": HIDDEN, "pin": HIDDEN}],
        )

    def test_a_name_that_nothing_has_is_pointed_out(self):
        self.assertIn("'emial'", run("samples", "demo:buoys", "--redact", "buoy,emial").stderr)
        self.assertEqual(run("samples", "demo:buoys", "--redact", "buoy").stderr, "")
        for fields in (",", "a[x"):
            run("samples", "demo:buoys", "--redact", fields, expect=2)
