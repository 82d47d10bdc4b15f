"""An export is whole or absent, private, and harms no earlier file."""

import gzip
import json
import resource
import signal
import subprocess
import unittest

from tests.support.program import (
    DFPEEK,
    make_environment,
    make_temp_directory,
    parse_lines,
    read_records,
    run,
)
from tests.support.sample_files import SampledElement, encode_response, encode_values, print_element


class ExportFiles(unittest.TestCase):
    def setUp(self):
        self.source = make_temp_directory(self) / "samples.pb"
        self.source.write_bytes(encode_values(range(3000)))
        self.directory = make_temp_directory(self)
        self.path = self.directory / "out.jsonl"

    def assert_only_file(self, content):
        self.assertEqual(list(self.directory.iterdir()), [self.path])
        self.assertEqual(self.path.read_text(), content)

    def test_the_extension_gives_the_format(self):
        readers = {"a.jsonl": parse_lines, "a.JSON": json.loads}
        for name, read in readers.items():
            for suffix, unpack in (("", bytes), (".gz", gzip.decompress)):
                path = self.directory / (name + suffix)
                run("export", self.source, "-o", path)
                found = read(unpack(path.read_bytes()).decode())
                self.assertEqual([record["value"] for record in found], list(range(3000)))
                self.assertEqual(path.stat().st_mode & 0o777, 0o600)

    def test_text_is_the_printed_element(self):
        run("export", self.source, "--limit", "2", "-o", self.directory / "a.txt")
        self.assertEqual(
            (self.directory / "a.txt").read_text(), f"{print_element('0')}\n{print_element('1')}\n"
        )

    def test_an_empty_result_is_still_json(self):
        run("export", self.source, "--where", "value < 0", "-o", self.directory / "a.json")
        self.assertEqual(json.loads((self.directory / "a.json").read_text()), [])

    def test_an_unknown_extension_is_refused(self):
        self.assertIn("--format", run("export", self.source, "-o", "a.xlsx", expect=2).stderr)

    def test_only_force_replaces_a_file(self):
        self.path.write_text("earlier")
        self.assertIn("--force", run("export", self.source, "-o", self.path, expect=1).stderr)
        self.assert_only_file("earlier")
        run("export", self.source, "-o", self.path, "--force")
        self.assertEqual(self.path.read_text().count("\n"), 3000)

    def test_raw_gives_one_samples_exact_bytes(self):
        element = b"ValueInGlobalWindow{value=\x1b[2J\xff\r\n, pane=PaneInfo.NO_FIRING}"
        self.source.write_bytes(
            encode_response({"n1": [SampledElement(print_element("1")), SampledElement(element)]})
        )
        chosen = read_records("samples", self.source)[1]["id"]
        run("export", self.source, "--id", chosen, "--format", "raw", "-o", self.path)
        self.assertEqual(self.path.read_bytes(), element)
        done = run("export", self.source, "--format", "raw", "-o", "-", expect=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("--id", done.stderr)

    def test_no_format_for_people_lets_a_control_through(self):
        hostile = "\x1b]52;c;x\x07\u009b\u202e"
        element = f"ValueInGlobalWindow{{value={hostile}, pane=PaneInfo.NO_FIRING}}"
        failed = SampledElement(element, error=f"a.BadException: {hostile}", transform=hostile)
        self.source.write_bytes(encode_response({f"n{hostile}": [failed]}))
        for command, form in (
            ("samples", "table"),
            ("samples", "text"),
            ("samples", "jsonl"),
            ("steps", "table"),
        ):
            done = run(command, self.source, "--format", form)
            self.assertIn("]52;c;x", done.stdout)
            self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x07\u009b\u202e]")

    def test_several_ids_give_several_samples(self):
        found = read_records("samples", self.source)
        chosen = read_records(
            "samples", self.source, "--id", f"{found[2500]['id']},{found[7]['id']}"
        )
        self.assertEqual([record["value"] for record in chosen], [7, 2500])

    def test_an_unknown_id_leaves_the_earlier_file(self):
        self.path.write_text("earlier")
        done = run("export", self.source, "--id", "0" * 16, "-o", self.path, "--force", expect=1)
        self.assertIn("no sample has the id", done.stderr)
        self.assert_only_file("earlier")

    def test_a_full_disk_leaves_the_earlier_file(self):
        self.path.write_text("earlier")
        done = subprocess.run(
            [DFPEEK, "export", self.source, "-o", self.path, "--force"],
            env=make_environment(),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600000, 600000)),
            capture_output=True,
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write to", done.stderr)
        self.assert_only_file("earlier")

    def test_a_signal_leaves_the_earlier_file(self):
        self.path.write_text("earlier")
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            command = [DFPEEK, "export", "-", "-o", self.path, "--force"]
            with subprocess.Popen(
                command, env=make_environment(), stdin=subprocess.PIPE
            ) as process:
                # A pipe holds far less than this, so the export has begun once it is written.
                process.stdin.write(self.source.read_bytes() * 40)
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
            self.assertEqual(self.path.read_text(), "earlier")
            if number != signal.SIGKILL:
                self.assert_only_file("earlier")
