"""Files that hold no samples, and files that are cut or damaged."""

import bz2
import gzip
import io
import json
import random
import zipfile

from tests.e2e.test_container_layouts import (
    T0,
    TRACE,
    A,
    ContainerTest,
    encode_lines,
    print_go,
    print_java,
)
from tests.support import wire
from tests.support.program import DEMO_JOBS, parse_lines, run
from tests.support.sample_files import SampledElement, encode_field, encode_response, print_element


def make_ordinary_files():
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("Example.class", print_java("1"))
    rows = [{"id": n, "value": f"({n}, 2)", "at": T0, "pcollection": "x"} for n in range(50)]
    log = [f"{T0} INFO worker: started {n}" for n in range(5)]
    files = {
        "staging/app.jar": jar.getvalue(),
        "bq/load.avro": b"Obj\1\4\x16avro.schema" + bytes(50),
        "bq/load.json": encode_lines(*rows),
        "out/part-0.json.gz": gzip.compress(json.dumps(rows).encode()),
        "out/part-0.csv": encode_lines("id,name", '1,"a, b"', "2,(c)"),
        "out/part-0.txt.bz2": bz2.compress(b"the: 3\nquick: 1\n"),
        "out/part-0.tfrecord": wire.encode_tfrecord(
            encode_field(
                1, encode_field(1, "age") + encode_field(2, encode_field(1, encode_field(1, "x")))
            )
        ),
        "logs/worker.log": encode_lines(*log, f"{T0} WARN saw {print_element('1')}", TRACE),
        "logs/worker.json": encode_lines(
            *({"severity": "INFO", "message": m} for m in [*log, "got " + print_go("KV<a,1>")])
        ),
        "noise": random.Random(1).randbytes(300_000),
        "empty": b"",
    }
    for job in DEMO_JOBS.iterdir():
        files |= {f"{job.name}/{path.name}": path.read_bytes() for path in job.glob("*.*")}
    return files


class OrdinaryFiles(ContainerTest):
    def test_they_give_no_samples_and_no_problem(self):
        self.assertEqual(self.read(make_ordinary_files()), [])

    def test_not_beside_samples_either(self):
        for sample in (
            encode_response({A: [SampledElement(print_java("1"))]}),
            encode_lines({"value": print_java("1"), "p": A}),
            encode_lines(f"# {A}", print_java("1")),
        ):
            self.assert_samples(
                {**make_ordinary_files(), "s/1": sample}, [(print_java("1"), A)], job="parcels"
            )


class CorruptFiles(ContainerTest):
    TEXTS = tuple(print_element(f"'value {n}'") for n in range(12))

    def make_layouts(self):
        messages = [
            encode_field(1, A) + encode_field(2, text) + encode_field(3, 7) for text in self.TEXTS
        ]
        rows = [{"p": A, "e": text, "n": 7} for text in self.TEXTS]
        return {
            "response": encode_response(
                {A: [SampledElement(text, 1772443231) for text in self.TEXTS]}
            ),
            **{name: b"".join(map(frame, messages)) for name, frame in wire.FRAMES.items()},
            "json lines": encode_lines(*rows).encode(),
            "json document": json.dumps({"s": rows}, indent=1).encode(),
            "text format": "".join(
                f's {{\n p: "{A}"\n e: "{t}"\n}}\n' for t in self.TEXTS
            ).encode(),
            "text": encode_lines(f"# {A}", *self.TEXTS).encode(),
        }

    def assert_partial(self, content, texts, *words):
        done = run(
            "samples", self.write_directory(content), "--with-text", "--format", "jsonl", expect=3
        )
        self.assertEqual(
            [(r["text"], r["pcollection"]) for r in parse_lines(done.stdout)],
            [(t, A) for t in texts],
        )
        for word in words:
            self.assertIn(word, done.stderr)

    def test_a_cut_file_gives_its_whole_samples(self):
        for name, data in self.make_layouts().items():
            with self.subTest(name):
                size = len(data) * 15 // 24 + 8
                self.assert_partial(data[:size], self.TEXTS[:7], "byte")

    def test_the_cut_is_given_by_its_offset(self):
        self.assert_partial(
            self.make_layouts()["varint"][:-9],
            self.TEXTS[:-1],
            f"truncated at byte {len(self.make_layouts()['varint']) - 9}",
        )

    def test_a_file_cut_in_its_first_element(self):
        self.assert_partial(self.make_layouts()["response"][:60], [], "truncated")

    def test_the_end_of_a_cut_line_is_no_bare_value(self):
        self.assert_partial(
            encode_lines(f"# {A}", print_go("1"), print_go("2"))[:-20], [print_go("1")], "truncated"
        )

    def test_cut_compression(self):
        data = self.make_layouts()["json lines"]
        self.assert_partial(gzip.compress(data)[:-4], self.TEXTS, "gzip data is truncated")
        self.assert_partial(bz2.compress(data)[:-40], [], "bzip2 data is truncated")

    def test_a_damaged_record_loses_no_other(self):
        layouts = self.make_layouts()
        for name, damage in (("json lines", b"value 4\n"), ("tfrecord", b"valXe 4'")):
            with self.subTest(name):
                data = layouts[name].replace(b"value 4'", damage)
                self.assert_partial(data, self.TEXTS[:4] + self.TEXTS[5:], "is corrupt")

    def test_a_bomb_is_refused(self):
        self.assert_partial(gzip.compress(bytes(2**20)) * 600, [], "inflates past the limit")

    def test_an_oversized_element_is_refused_and_the_rest_shows(self):
        huge = print_element("'" + "x" * 2**26 + "'")
        messages = [encode_field(1, A) + encode_field(2, text) for text in (huge, *self.TEXTS)]
        self.assert_partial(b"".join(map(wire.FRAMES["varint"], messages)), self.TEXTS, "64 MiB")

    def test_deep_nesting_is_refused(self):
        deep = "[" * 500 + "]" * 500
        content = self.make_layouts()["json lines"].decode() + deep + "\n"
        self.assert_partial(content, self.TEXTS, "nested deeper")

    def test_a_layout_that_names_no_field_is_blamed(self):
        directory = self.write_directory(self.make_layouts()["varint"])
        done = run("samples", directory, "--layout", "element=9.9", expect=3)
        self.assertIn("none at the framing or element path of --layout", done.stderr)

    def test_elements_in_an_unknown_container_are_reported(self):
        content = b"".join(b"\xff\0" * 20 + text.encode() for text in self.TEXTS)
        self.assert_partial(content, [], "dfpeek inspect")
