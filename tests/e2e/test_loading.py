"""Files to samples: order, size, damage, pipes, and following."""

import gzip
import json
import os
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
from tests.support.sample_files import (
    SampledElement,
    encode_response,
    encode_values,
    print_element,
    replace_file,
    write_job,
)


def read_values(*arguments, **options):
    return [record["value"] for record in read_records("samples", *arguments, **options)]


class Loading(unittest.TestCase):
    def setUp(self):
        self.directory = make_temp_directory(self)

    def start_process(self, *arguments, **options):
        process = subprocess.Popen(
            [DFPEEK, *arguments],
            env=make_environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **options,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_large_and_small_files_come_whole_and_in_order(self):
        start = 0
        for number, count in enumerate([30000, 1, 0, 30000, *[3] * 300]):
            content = encode_values(range(start, start + count))
            (self.directory / f"{number:03}").write_bytes(
                gzip.compress(content, 1) if number % 2 else content
            )
            start += count
        self.assertEqual(read_values(self.directory), list(range(start)))
        self.assertEqual(read_values(self.directory, "--limit", "5000"), list(range(5000)))

    def test_samples_past_the_memory_budget_come_back_and_leave_nothing(self):
        # A raw id holds every sample back until the last file is read.
        write_job(self.directory, {"Read": []})
        texts = [f"{number:04}" * 250000 for number in range(48)]
        for number, text in enumerate(texts):
            (self.directory / f"{number:02}").write_bytes(encode_values([text], "pc-1"))
        spill = make_temp_directory(self)
        for location in (spill, spill / "missing"):
            self.assertTrue(read_values(self.directory, env={"TMPDIR": str(location)}) == texts)
        self.assertEqual(list(spill.iterdir()), [])

    def test_equal_elements_are_separate_samples(self):
        for name in "ab":
            (self.directory / name).write_bytes(encode_values([1, 1]))
        self.assertEqual(
            len({record["id"] for record in read_records("samples", self.directory)}), 4
        )

    def test_a_cut_file_is_named_and_the_rest_shows(self):
        (self.directory / "a").write_bytes(encode_values([1, 2, 3])[:-10])
        (self.directory / "b").write_bytes(encode_values([4]))
        done = run("samples", self.directory, expect=3)
        self.assertEqual([record["value"] for record in parse_lines(done.stdout)], [1, 2, 4])
        self.assertIn(str(self.directory / "a"), done.stderr)

    def test_an_element_nested_past_the_limit_is_named_and_kept_as_text(self):
        deep = "[" * 5000 + "]" * 5000
        samples = [SampledElement(print_element(text)) for text in ("1", deep, "2")]
        (self.directory / "a").write_bytes(encode_response({"n1": samples}))
        done = run("samples", self.directory, expect=3)
        found = [record["value"] for record in parse_lines(done.stdout)]
        self.assertEqual(found, [1, {"$text": deep}, 2])
        self.assertIn("a: sample 2: the element is nested deeper than the limit", done.stderr)

    def test_a_link_to_its_own_directory_is_followed_once(self):
        (self.directory / "a").write_bytes(encode_values([1]))
        (self.directory / "again").symlink_to(self.directory)
        self.assertEqual(read_values(self.directory), [1])

    def test_standard_input(self):
        self.assertEqual(read_values("-", stdin=gzip.compress(encode_values(["a", 2]))), ["a", 2])

    def test_a_sample_without_a_time_takes_its_files(self):
        path = self.directory / "a"
        path.write_bytes(
            encode_response(
                {
                    "n1": [
                        SampledElement(print_element("1")),
                        SampledElement(print_element("2"), 1772443200),
                    ]
                }
            )
        )
        os.utime(path, (1772443231, 1772443231))
        times = [record["sampled_at"] for record in read_records("samples", path)]
        self.assertEqual(times, ["2026-03-02T09:20:31.000Z", "2026-03-02T09:20:00.000Z"])

    def test_the_time_of_a_later_copy_is_no_sample_time(self):
        job = {"currentState": "JOB_STATE_DONE", "currentStateTime": "2020-01-01T00:00:00Z"}
        (self.directory / "job.json").write_text(json.dumps(job))
        (self.directory / "a").write_bytes(encode_values([1]))
        self.assertIsNone(read_records("samples", self.directory)[0]["sampled_at"])

    def test_a_directory_name_that_misleads_hides_no_sample(self):
        write_job(self.directory, {"Read": [], "Parse": ["Read"]})
        replace_file(self.directory / "Read.out0" / "a", encode_values([1], "Parse.out0"))
        self.assertEqual(read_values(self.directory, "--step", "Parse"), [1])

    def test_following_adds_only_what_is_new_and_ends_with_the_job(self):
        write_job(self.directory, {"Read": []}, "RUNNING")
        replace_file(self.directory / "a", encode_values([1, 1, 2]))
        process = self.start_process("samples", self.directory, "--follow")
        first = [json.loads(process.stdout.readline())["value"] for _ in range(3)]
        self.assertEqual(first, [1, 1, 2])
        replace_file(self.directory / "a", encode_values([3, 1, 2, 1, 1]))
        replace_file(self.directory / "b", encode_values([2]))
        write_job(self.directory, {"Read": []}, "DONE")
        self.assertEqual(sorted(json.loads(line)["value"] for line in process.stdout), [1, 2, 3])
        self.assertEqual(process.wait(), 0)

    def test_following_stops_after_its_duration(self):
        (self.directory / "a").write_bytes(encode_values([1]))
        self.assertEqual(read_values(self.directory, "--follow", "--duration", "1ms"), [1])

    def test_ctrl_c_ends_following_with_whole_json(self):
        (self.directory / "a").write_bytes(encode_values([1]))
        process = self.start_process("samples", self.directory, "--follow", "--format", "json")
        start = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        self.assertEqual(json.loads(start + process.stdout.read())[0]["value"], 1)
        self.assertEqual(process.wait(), 0)

    def test_a_reader_that_leaves_is_no_failure(self):
        (self.directory / "a").write_bytes(encode_values(range(20000)))
        process = self.start_process("samples", self.directory)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(), 0)
