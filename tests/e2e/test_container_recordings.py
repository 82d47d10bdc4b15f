"""The recorded jobs in layouts that a random draw would miss."""

import base64
import gzip
import itertools
import json
from datetime import datetime
from functools import partial
from urllib.parse import quote

from tests.e2e.test_container_layouts import T1, ContainerTest, encode_lines, print_java
from tests.support import wire
from tests.support.layouts import load_recorded
from tests.support.program import DEMO_JOBS
from tests.support.sample_files import encode_field, encode_varint

JOBS = ("orders-failed", "parcels", "meters")
HEADER = bytes.fromhex("7fdf3b645a1cac09000000010f")


def get_millis(sample):
    return round(datetime.fromisoformat(sample.sampled_at).timestamp() * 1000)


def make_row(sample):
    failure = {"x": sample.error} if sample.error else {}
    return {"p": sample.pipeline_id, "t": sample.sampled_at, "e": sample.text, **failure}


def encode_message(sample):
    failure = encode_field(3, sample.error) if sample.error else b""
    return (
        encode_field(1, sample.text)
        + encode_field(2, encode_field(1, get_millis(sample)))
        + failure
    )


def encode_with_id(sample):
    return encode_message(sample) + encode_field(9, sample.pipeline_id)


def encode_delimited(samples, framing="varint"):
    return b"".join(wire.FRAMES[framing](encode_with_id(sample)) for sample in samples)


class Recordings(ContainerTest):
    """Each layout gives back a whole recorded job."""

    def assert_job(self, job, make_files, copies=1):
        samples = list(load_recorded(job)) * copies
        found = self.read(make_files(samples), job=job)
        self.assertCountEqual(
            [
                (
                    r["text"],
                    r["pcollection"],
                    r["sampled_at"],
                    r["exception"] and r["exception"]["trace"].strip(),
                )
                for r in found
            ],
            [(s.text, s.pcollection, s.sampled_at, s.error and s.error.strip()) for s in samples],
        )

    def assert_layouts(self, layouts, copies=1):
        for (name, make_files), job in itertools.product(layouts.items(), JOBS):
            with self.subTest(name, job=job):
                self.assert_job(job, make_files, copies)

    def test_headings_whose_field_numbers_the_records_use_too(self):
        def encode_sections(frame, heading):
            return lambda samples: b"".join(
                frame(heading(name)) + b"".join(frame(encode_message(s)) for s in group)
                for name, group in itertools.groupby(samples, lambda s: s.pipeline_id)
            )

        self.assert_layouts(
            {
                "as the element": encode_sections(wire.FRAMES["u32be"], partial(encode_field, 1)),
                "as the time": encode_sections(
                    wire.FRAMES["varint"], lambda id: encode_field(1, 7) + encode_field(2, id)
                ),
                "only the id": encode_sections(wire.FRAMES["varint"], str.encode),
            }
        )

    def test_a_heading_that_holds_the_jobs_id_is_no_sample(self):
        job = json.loads((DEMO_JOBS / "parcels/job.json").read_text())["id"]
        content = b"".join(
            map(wire.encode_tfrecord, [encode_field(1, job), encode_field(1, print_java(1))])
        )
        self.assertEqual([r["text"] for r in self.read(content, job="parcels")], [print_java(1)])

    def test_maps_from_names_and_from_the_samples_own_ids(self):
        def encode_struct(sample):
            return b"".join(
                encode_field(1, encode_field(1, key) + encode_field(2, encode_field(3, text)))
                for key, text in make_row(sample).items()
            )

        self.assert_layouts(
            {
                "Struct": lambda samples: b"".join(
                    wire.FRAMES["varint"](encode_struct(s)) for s in samples
                ),
                "ids": lambda samples: json.dumps(
                    {"s": {f"k{n}": make_row(s) for n, s in enumerate(samples)}}
                ),
            }
        )

    def test_a_series_of_records_within_a_string(self):
        self.assert_layouts(
            {
                "lines": lambda samples: encode_field(
                    2, gzip.compress(encode_lines(*(make_row(s) for s in samples)).encode())
                ),
                "delimited": lambda samples: json.dumps(
                    {"d": base64.b64encode(encode_delimited(samples)).decode()}
                ),
            }
        )

    def test_base64_that_runs_past_the_head(self):
        def encode_document(samples):
            return b"".join(encode_field(1, encode_with_id(s)) for s in samples)

        self.assert_layouts(
            {
                "one line": lambda samples: base64.b64encode(encode_document(samples)),
                "wrapped": lambda samples: base64.encodebytes(encode_document(samples)),
                "in JSON": lambda samples: json.dumps(
                    {"d": base64.b64encode(gzip.compress(encode_document(samples), 0)).decode()}
                ),
            },
            copies=5,
        )

    def test_a_count_before_the_records(self):
        def add_count(samples):
            return len(samples).to_bytes(4) + encode_delimited(samples, "u32be")

        for copies in (1, 5):
            self.assert_layouts({"u32be": add_count}, copies)

    def test_texts(self):
        def encode_each(write):
            return lambda samples: "".join(map(write, samples))

        def format_trace(sample):
            return encode_lines(sample.error.rstrip()) if sample.error else ""

        def format_debug_string(samples):
            rows = [{wire.Key(key, 1): text for key, text in make_row(s).items()} for s in samples]
            return "goo.gle/debugproto  \n" + wire.encode_text_format({wire.Key("s", 1): rows})

        self.assert_layouts(
            {
                "traces below rows": encode_each(
                    lambda s: f"{s.sampled_at}\t{s.pipeline_id}\t{s.text}\n{format_trace(s)}"
                ),
                "levels": encode_each(
                    lambda s: f"{s.sampled_at} INFO {s.pipeline_id}: {s.text}\n{format_trace(s)}"
                ),
                "epoch": encode_each(
                    lambda s: f"{get_millis(s)} {s.pipeline_id} {s.text}\n{format_trace(s)}"
                ),
                "NUL after JSON": encode_each(lambda s: json.dumps(make_row(s)) + "\0"),
                "escaped ids": encode_each(
                    lambda s: encode_lines(make_row(s) | {"p": quote(s.pcollection, safe="")})
                ),
                "Go's times": encode_each(
                    lambda s: encode_lines(
                        make_row(s) | {"t": s.sampled_at.replace("T", " ")[:-1] + " +0000 UTC"}
                    )
                ),
                "DebugString": format_debug_string,
            }
        )

    def test_milliseconds_as_a_double(self):
        message = wire.encode_protobuf(
            {wire.Key("t", 1): 1772443262500.0, wire.Key("e", 2): print_java(1)}
        )
        self.assertEqual([r["sampled_at"] for r in self.read(message)], [T1])

    def test_coder_bytes_alone_or_after_a_mark(self):
        samples = [s for s in load_recorded("parcels") if not s.error]
        for files in (
            {f"{quote(s.pipeline_id, safe='')}/{n}": s.coded for n, s in enumerate(samples)},
            {
                f"{quote(s.pipeline_id, safe='')}/{n}": (base64.b64encode(s.coded) + b"\n")
                for n, s in enumerate(samples)
            },
            b"DFSP\1"
            + b"".join(
                wire.FRAMES["varint"](encode_field(1, s.pipeline_id) + encode_field(2, s.coded))
                for s in samples
            ),
        ):
            self.assertCountEqual(
                [(r["pcollection"], r["text"]["$bytes"]) for r in self.read(files, job="parcels")],
                [(s.pcollection, base64.b64encode(s.coded).decode()) for s in samples],
            )

    def test_lines_of_base64_that_are_as_wide_as_wrapped_ones(self):
        values = [f"{n:034}" for n in range(5)]
        coded = [HEADER + encode_varint(len(v)) + v.encode() for v in values]
        content = b"".join(map(wire.FRAMES["base64 lines"], coded))
        self.assertEqual([r["value"] for r in self.read(content, "--coder", "utf8")], values)
