"""Steps, their order, and the placing of samples in them."""

import json
import unittest

from tests.support.program import make_temp_directory, read_records, run
from tests.support.sample_files import (
    SampledElement,
    encode_field,
    encode_response,
    encode_values,
    print_element,
    write_job,
)

TRACE = 'Traceback (most recent call last):\n  File "/app/a.py", line 3, in f\nValueError: no\n'


def make_failure(transform):
    return SampledElement(print_element("1"), error=TRACE, transform=transform)


def make_entry(number, key, value):
    return encode_field(number, encode_field(1, key) + encode_field(2, value))


class Graphs(unittest.TestCase):
    def setUp(self):
        self.directory = make_temp_directory(self)

    def test_producers_come_first_and_composites_stay_together(self):
        inputs = {
            "Write/Flush": ["Write/Open"],
            "Log": ["Read"],
            "Write/Open": ["Read"],
            "Read": [],
        }
        write_job(self.directory, inputs)
        names = [step["step"] for step in read_records("steps", self.directory)]
        self.assertEqual(names, ["Read", "Write/Open", "Write/Flush", "Log"])

    def test_a_circle_and_a_long_chain_are_listed(self):
        write_job(self.directory, {f"S{n}": [f"S{(n + 1) % 20000}"] for n in range(20000)})
        self.assertEqual(len(read_records("steps", self.directory)), 20000)

    def test_every_spelling_of_a_pcollection_is_one(self):
        write_job(self.directory, {"Read": [], "Parse": ["Read"]})
        transform = (
            encode_field(5, "Parse") + make_entry(3, "in", "n1") + make_entry(4, "out", "n2")
        )
        components = make_entry(1, "e2", transform) + make_entry(
            2, "n2", encode_field(1, "Parse.output")
        )
        (self.directory / "pipeline.pb").write_bytes(encode_field(1, components))
        for number, name in enumerate(("Parse.out0", "Parse-out0", "n2", "Parse.output")):
            (self.directory / f"{number}.pb").write_bytes(encode_values([number], name))
        found = [
            (one["step"], one["pcollection"]) for one in read_records("samples", self.directory)
        ]
        self.assertEqual(found, [("Parse", "Parse.out0")] * 4)

    def test_a_consumer_tells_which_of_two_outputs_is_which(self):
        transforms = [
            {"name": "Split", "outputCollectionName": ["Split.out0", "Split.out1"]},
            {"name": "Keep", "inputCollectionName": ["Split.out0"]},
        ]
        job = {"pipelineDescription": {"originalPipelineTransform": transforms}}
        (self.directory / "job.json").write_text(json.dumps(job))
        split = encode_field(5, "Split") + make_entry(4, "bad", "n1") + make_entry(4, "good", "n2")
        keep = encode_field(5, "Keep") + make_entry(3, "in", "n2")
        (self.directory / "pipeline.pb").write_bytes(
            encode_field(1, make_entry(1, "e1", split) + make_entry(1, "e2", keep))
        )
        (self.directory / "a.pb").write_bytes(
            encode_values(["good"], "n2") + encode_values(["bad"], "n1")
        )
        found = {
            one["value"]: one["pcollection"] for one in read_records("samples", self.directory)
        }
        self.assertEqual(found, {"good": "Split.out0", "bad": "Split.out1"})

    def test_a_failure_in_a_later_file_resolves_a_raw_id(self):
        write_job(self.directory, {"Read": [], "Parse": ["Read"]})
        for number in range(50):
            (self.directory / f"{number:02}.pb").write_bytes(
                encode_values([1], "pc-7") + encode_values([2], "pc-8")
            )
        (self.directory / "99.pb").write_bytes(
            encode_response({"pc-7": [make_failure("Parse-ptransform-31")]})
        )
        found = read_records("samples", self.directory)
        self.assertEqual(
            {(one["pcollection"], one["step"], one["step_inferred"]) for one in found},
            {("pc-7", "Read", True), ("pc-8", None, False)},
        )
        self.assertEqual(found[-1]["exception"]["step"], "Parse")
        self.assertIn(
            "pc-7 (inferred: Read)", run("steps", self.directory, "--format", "table").stdout
        )

    def test_conflicting_failures_resolve_no_id(self):
        write_job(self.directory, {"Read": [], "Parse": ["Read"], "Price": ["Parse"]})
        failures = [make_failure("Parse"), make_failure("Price"), make_failure("Parse")]
        (self.directory / "a.pb").write_bytes(encode_response({"pc-7": failures}))
        self.assertEqual(
            [one["step"] for one in read_records("samples", self.directory)], [None] * 3
        )

    def test_a_tentative_count_is_never_added(self):
        write_job(self.directory, {"Read": [], "Parse": ["Read"], "Write": ["Parse"]})

        def make_metric(output, scalar, **context):
            context["output_user_name"] = output
            name = {"origin": "dataflow/v1b3", "name": "ElementCount", "context": context}
            return {"name": name, "scalar": scalar}

        metrics = [
            make_metric("Read-out0", 2**53 + 1),
            make_metric("Read-out0", 99, tentative="true"),
            make_metric("Parse-out0", 7.0, tentative="true"),
        ]
        (self.directory / "metrics.json").write_text(json.dumps({"metrics": metrics}))
        counts = [step["outputs"][0]["elements"] for step in read_records("steps", self.directory)]
        self.assertEqual(counts, [2**53 + 1, 7, None])

    def test_a_damaged_description_loses_no_sample(self):
        (self.directory / "job.json").write_text('{"id": ')
        (self.directory / "a.pb").write_bytes(encode_values([1, 2]))
        done = run("samples", self.directory, expect=3)
        self.assertEqual(done.stdout.count("\n"), 2)
        self.assertIn("job.json: not valid JSON", done.stderr)
