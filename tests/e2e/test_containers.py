"""Compressed files are read, archives among sample files are named, and late samples are found."""

import base64
import gzip
import io
import json
import lzma
import random
import tarfile
import zipfile
from compression import zstd

from tests.e2e.test_container_layouts import (
    T0,
    A,
    ContainerTest,
    encode_lines,
    print_go,
    print_java,
)
from tests.support import wire
from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.cloud_server import get_samples_prefix, get_temp_prefix, load_fixture_samples
from tests.support.layouts import load_recorded
from tests.support.program import make_temp_directory, parse_lines, run
from tests.support.sample_files import SampledElement, encode_field, encode_response, print_element

TEXTS = [print_java(n) for n in range(3)]
SAMPLES = encode_response({A: map(SampledElement, TEXTS)})
EXPECTED = [(text, A) for text in TEXTS]
NOISE = random.Random(1).randbytes(2000)
# By a word of the message. Each starts with its specification's magic number.
OPAQUE = {
    "lz4 -dc": b"\x04\x22\x4d\x18" + NOISE,
    "snzip -dc": b"\xff\x06\0\0sNaPpY" + NOISE,
    "7z x": b"7z\xbc\xaf\x27\x1c" + NOISE,
    "avro-tools": b"Obj\x01" + NOISE,
    "read_parquet": b"PAR1\x15" + NOISE,
    "Riegeli": bytes.fromhex("83af70d10d884a3f") + NOISE,
}


def make_zip(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def make_tar(members, compression=""):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return output.getvalue()


ARCHIVES = [
    ("unzip", make_zip({"a/": b"", "a/0": SAMPLES})),
    ("tar -xf", make_tar({"0": SAMPLES})),
    ("tar -xf", make_tar({"0.gz": gzip.compress(SAMPLES)}, "gz")),
    ("tar -xf", make_tar({"0": SAMPLES}, "zst")),
]
PACKAGES = {
    "app.jar": make_zip({"Test.class": TEXTS[0]}),
    "lib-1.0-py3-none-any.whl": make_zip({"lib/test.py": print_element("1")}),
    "beam-2.0.tar.gz": make_tar(
        {"beam/PKG-INFO": b"", "beam/t.py": print_element("1").encode()}, "gz"
    ),
    "worker": b"\x7fELF" + NOISE,
}
TEMP_FILES = {"bq_load/0.avro": OPAQUE["avro-tools"], "model/m.zip": make_zip({"weights": NOISE})}


class Compression(ContainerTest):
    def test_zstd_and_xz_are_read(self):
        for compress in (zstd.compress, lzma.compress):
            self.assert_samples(compress(SAMPLES), EXPECTED)
            self.assert_samples(compress(SAMPLES) + compress(SAMPLES), EXPECTED * 2)
            self.assert_samples(gzip.compress(compress(SAMPLES)), EXPECTED)
            texts = [print_java(n) for n in range(6000)]
            self.assert_samples(compress(encode_lines(*texts).encode()), [(t, None) for t in texts])

    def test_a_skippable_zstd_frame(self):
        self.assert_samples(b"\x50\x2a\x4d\x18\4\0\0\0size" + zstd.compress(SAMPLES), EXPECTED)

    def test_truncation_is_reported(self):
        for name, compress in (("zstd", zstd.compress), ("xz", lzma.compress)):
            done = run("samples", self.write_directory(compress(SAMPLES)[:-5]), expect=3)
            self.assertIn(f"{name} data is truncated", done.stderr)

    def test_text_with_the_magic_number_of_tar_is_read(self):
        text = print_java("x" * 230 + "mustard")
        self.assertEqual(text.index("ustar"), 257)
        self.assert_samples(encode_lines(text), [(text, None)])


class LocalArchives(ContainerTest):
    def test_the_source_is_named_with_its_command(self):
        for command, content in [*ARCHIVES, *OPAQUE.items()]:
            directory = self.write_directory({"f": content})
            for source in (directory / "f", directory, "-"):
                with self.subTest(command, source=source):
                    self.assertIn(command, run("samples", source, stdin=content, expect=3).stderr)

    def test_one_among_sample_files_is_named_and_the_rest_is_read(self):
        for command, content in [*ARCHIVES, *OPAQUE.items()]:
            for name in ("w1/lost", "w2/lost", "x/samples/lost"):
                directory = self.write_directory({"w1/0": SAMPLES, name: content})
                done = run("samples", directory, "--format", "jsonl", expect=3)
                self.assertEqual(len(parse_lines(done.stdout)), len(TEXTS))
                self.assertRegex(done.stderr, f"(?s){name}: it is .*{command}")

    def test_an_archive_of_samples_is_named_in_any_directory(self):
        for command, content in ARCHIVES:
            directory = self.write_directory({"a/0": SAMPLES, "b/0": content})
            self.assertIn(command, run("samples", directory, expect=3).stderr)

    def test_packages_and_temp_files_are_no_error(self):
        self.assert_samples({"0": SAMPLES, **PACKAGES, **TEMP_FILES}, EXPECTED)
        self.assert_samples(PACKAGES | TEMP_FILES, [], job="parcels")


class BucketArchives(CloudCase):
    fixtures = ()

    def add_job(self, is_named, with_samples=True):
        """Returns the job and its samples' prefix, which has the job's id if `is_named`."""
        self.cloud.buckets.clear()
        job = self.cloud.add_fixture("meters", samples="")
        temp, self.time = get_temp_prefix(job.resource), load_fixture_samples("meters")[0][2]
        prefix = f"{temp}/{job.id if is_named else 'w'}/s"
        for name, data, written in load_fixture_samples("meters") if with_samples else []:
            self.cloud.put(f"{prefix}/{name}", data, written)
        for name, content in (PACKAGES | TEMP_FILES).items():
            for directory in (temp, f"{temp}/{job.id}"):
                self.cloud.put(f"{directory}/{name}", content, self.time)
        return job, prefix

    def test_staged_and_temp_files_cause_no_error(self):
        for is_named in (True, False):
            self.assert_samples(count_recorded_texts("meters"), self.add_job(is_named)[0].id)
        self.assertEqual(self.records("samples", self.add_job(True, False)[0].id), [])

    def test_an_archive_among_the_samples_is_named_live_and_pulled(self):
        for is_named in (True, False):
            for command, content in (ARCHIVES[0], ("lz4 -dc", OPAQUE["lz4 -dc"])):
                job, prefix = self.add_job(is_named)
                self.cloud.put(f"{prefix}/lost", content, self.time)
                pulled = make_temp_directory(self) / "job"
                run("pull", job.id, "-o", pulled, env=self.env)
                for source in (job.id, pulled):
                    errors = self.assert_samples(count_recorded_texts("meters"), source, expect=3)
                    self.assert_contains(errors, f"{prefix}/lost: it is", command)

    def test_a_job_whose_only_samples_are_archived(self):
        for is_named in (True, False):
            job, prefix = self.add_job(is_named, with_samples=False)
            self.cloud.put(f"{prefix}/0", ARCHIVES[0][1], self.time)
            self.assert_contains(
                self.dfpeek("samples", job.id, expect=3).stderr, f"{prefix}/0: it is"
            )
        self.cloud.put(url := f"{get_samples_prefix(job.resource)}/0", OPAQUE["lz4 -dc"], self.time)
        for source in (job.id, url):
            self.assert_contains(self.dfpeek("samples", source, expect=3).stderr, f"{url}: it is")

    def test_zstd_and_late_samples_are_found_by_probing(self):
        job, prefix = self.add_job(is_named=False, with_samples=False)
        padding = b"".join(encode_field(9, f"heartbeat number {n}") for n in range(10_000))
        for number, (name, data, written) in enumerate(load_fixture_samples("meters")[:2]):
            content = padding + data if number == 0 else zstd.compress(gzip.decompress(data))
            self.cloud.put(f"{prefix}/{name}", content, written)
        self.assert_samples(count_recorded_texts("meters", "01"), job.id)


class LateSamples(ContainerTest):
    def make_files(self, size):
        others = [{"kind": "beat", "note": f"worker {n} " + "." * 200} for n in range(size // 220)]
        rows = [{"p": A, "e": text} for text in TEXTS]
        messages = [encode_field(5, row["kind"]) + encode_field(6, row["note"]) for row in others]
        messages += [encode_field(1, A) + encode_field(2, text) for text in TEXTS]
        encoded = [{"p": A, "e": base64.b64encode(text.encode()).decode()} for text in TEXTS]
        return {
            "json lines": encode_lines(*others, *rows),
            "base64": encode_lines(*others, *encoded),
            "json array": json.dumps(others + rows, indent=1),
            "json document": json.dumps({"status": others, "samples": rows}),
            "protobuf": b"".join(encode_field(1, message) for message in messages),
            **{n: b"".join(map(wire.FRAMES[n], messages)) for n in ("varint", "u32be")},
        }

    def test_they_are_read_in_every_framing(self):
        for size in (210_000, 1_500_000):
            for name, content in self.make_files(size).items():
                with self.subTest(name, size=size):
                    self.assert_samples(content, EXPECTED)

    def test_after_lines_of_text(self):
        texts = [print_go(n) for n in range(3)]
        padding = encode_lines(*(f"heartbeat {n} of the worker" for n in range(10_000)))
        self.assert_samples(padding + encode_lines(*texts), [(text, None) for text in texts])
        self.assert_samples(padding + encode_lines(f"# {A}", *TEXTS), EXPECTED)

    def test_samples_at_the_end_of_a_saved_log_are_reported(self):
        log = encode_lines(*({"severity": "INFO", "message": f"started {n}"} for n in range(6000)))
        directory = self.write_directory(
            log + encode_lines(*({"p": A, "e": text} for text in TEXTS))
        )
        self.assertIn("3 of its records are neither", run("samples", directory, expect=3).stderr)

    def test_coded_elements(self):
        samples = load_recorded("buoys")[:3]
        messages = [encode_field(5, f"heartbeat {n} " + "." * 200) for n in range(6000)]
        messages += [encode_field(1, A) + encode_field(2, sample.coded) for sample in samples]
        self.assertEqual(len(self.read(b"".join(map(wire.FRAMES["varint"], messages)))), 3)

    def test_past_the_limit_lines_are_read_and_other_framings_are_reported(self):
        files = self.make_files(9_000_000)
        self.assert_samples(files["json lines"], EXPECTED)
        for name in ("varint", "json document"):
            done = run("samples", self.write_directory(files[name]), expect=3)
            self.assertIn("past the limit of 8 MiB", done.stderr)

    def test_a_late_mention_in_a_log_is_no_sample(self):
        log = encode_lines(
            *(f"{T0} INFO started {n}" for n in range(6000)), f"{T0} WARN saw {print_java(1)}"
        )
        self.assert_samples({"0": SAMPLES, "log": log}, EXPECTED)
