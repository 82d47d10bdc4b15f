"""A marker that is planted as a credential appears in no output. docs/secrets.md has the rules."""

import base64
import gzip
import json
import random
import string
import unittest
from pathlib import Path
from urllib.parse import quote, quote_plus

from tests.support.cloud_case import CloudCase
from tests.support.failed_jobs import (
    JOB_ID,
    make_error_entry,
    make_failed_job,
    make_job_message,
    make_launcher_log,
)
from tests.support.leak_search import (
    capture_command,
    collect_command_outputs,
    collect_ui_outputs,
    find_leaks,
    read_directory,
)
from tests.support.program import make_temp_directory, read_records, run
from tests.support.sample_files import (
    SampledElement,
    encode_field,
    encode_response,
    print_element,
    write_job,
)

SEEDS = range(2)
OPTION_NAMES = ["db_pw", "hmac_salt", "vaultToken", "apiKey", "googleAdsClientSecret", "password"]
# Texts in which the context marks @@ as a credential.
FORMS = [
    "postgresql://app:@@@db:5432/shop",
    "https://api.example.com/v1?api_key=@@&page=2",
    "jdbc:sqlserver://db;user=app;password=@@;encrypt=true",
    "jdbc:oracle:thin:app/@@@db:1521/shop",
    "app:@@@tcp(db:3306)/shop",
    "https://@@@o1.ingest.sentry.io/42",
    "Authorization: Bearer @@",
    '["--password", "@@"]',
    "{'client_secret': '@@'}",
    '{\\"password\\":\\"@@\\"}',
    'PlainLoginModule required username="app" password="@@";',
    "AccountName=a;AccountKey=@@==;EndpointSuffix=core.windows.net",
]
ENCODERS = [
    str,
    quote,
    quote_plus,
    json.dumps,
    repr,
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: base64.b64encode(f"a:{text}".encode()).decode(),
    lambda text: base64.urlsafe_b64encode(f"app{text}!"[2:].encode()).decode(),
]


def format_trace(text: str, line: int = 7, source: str = "load(row)") -> str:
    return (
        "Traceback (most recent call last):\n"
        f'  File "/template/main.py", line {line}, in load\n    {source}\n'
        f"ValueError: cannot use {text} here"
    )


def encode_pipeline(name: str, value: str, url: str) -> bytes:
    """One transform, with display data and a serialized function."""
    labelled = encode_field(1, "Label") + encode_field(2, value) + encode_field(6, name)
    display = encode_field(1, "beam:display_data:labelled:v1") + encode_field(2, labelled)
    function = encode_field(1, "beam:dofn:javasdk:0.1") + encode_field(
        3, gzip.compress(value.encode())
    )
    spec = encode_field(1, "beam:transform:pardo:v1") + encode_field(3, encode_field(1, function))
    transform = (
        encode_field(5, "Load")
        + encode_field(1, spec)
        + encode_field(6, display)
        + encode_field(8, encode_field(2, url))
    )
    return encode_field(1, encode_field(1, encode_field(1, "t1") + encode_field(2, transform)))


class GeneratedJob:
    """A failed job in `directory`, with a different marker in each credential."""

    def __init__(self, directory: Path, seed: int):
        self.random = random.Random(seed)
        self.markers: list[str] = []
        names = self.random.sample(OPTION_NAMES, 3)
        self.values = [self.new_marker() + self.random.choice(["", ' &"é', "/+\\"]) for _ in names]
        write_job(directory, {"Read": [], "Load": ["Read"]}, "FAILED")
        job = json.loads((directory / "job.json").read_text())
        options = {
            names[0]: self.values[0],
            "config": {names[1]: self.values[1]},
            "arguments": ["--password", self.new_marker()],
            **{f"target{index}": self.new_text() for index in range(4)},
        }
        job["environment"] = {"sdkPipelineOptions": {"options": options}}
        job["labels"] = {"token": self.new_marker()}
        job["pipelineDescription"]["displayData"] = [{"key": names[2], "strValue": self.values[2]}]
        messages = [make_job_message(self.new_text(), second) for second in range(6)]
        logs = [
            make_error_entry("worker", format_trace(self.new_text(), line))
            for line in range(20, 26)
        ]
        # Without frames, a group's id depends on the message.
        logs += [
            make_error_entry("worker", f"java.sql.SQLException: {self.new_text()}")
            for _ in range(3)
        ]
        logs[0]["jsonPayload"]["db_password"] = self.new_marker()
        replies = {"job": job, "messages": {"jobMessages": messages}, "logs": {"entries": logs}}
        for name, reply in replies.items():
            (directory / f"{name}.json").write_text(json.dumps(reply))
        (directory / "a.pb").write_bytes(self.new_sample_file())
        (directory / "b.pb.gz").write_bytes(gzip.compress(self.new_sample_file()))

    def new_marker(self) -> str:
        self.markers.append("q7" + "".join(self.random.choices(string.ascii_letters, k=12)))
        return self.markers[-1]

    def new_repeat(self) -> str:
        return self.random.choice(ENCODERS)(self.random.choice(self.values))

    def new_text(self) -> str:
        if self.random.random() < 0.3:
            return self.new_repeat()
        return self.random.choice(FORMS).replace("@@", self.new_marker(), 1)

    def new_sample_file(self) -> bytes:
        samples = [
            SampledElement(
                print_element(repr({"id": index, "note": self.new_repeat()})), 1772442909
            )
            for index in range(12)
        ]
        for line, sample in enumerate(samples[:6], 1):
            source = f"connect(password='{self.new_marker()}')"
            sample.error, sample.transform = format_trace(self.new_text(), line, source), "t1"
        samples[6].error = f"java.io.IOException: {self.new_text()}"
        return encode_response({"Read.out0": samples})


def get_group_ids(source: Path, *options: str) -> list[str]:
    return sorted(group["group"] for group in read_records("exceptions", source, *options))


class GeneratedJobs(unittest.TestCase):
    def generate_job(self, seed: int) -> tuple[Path, list[str]]:
        directory = make_temp_directory(self)
        return directory, GeneratedJob(directory, seed).markers

    def test_no_command_prints_a_marker(self):
        for seed in SEEDS:
            source, markers = self.generate_job(seed)
            outputs = collect_command_outputs(self, source)
            for name in ("text", "markdown", "json", "csv"):
                outputs |= capture_command("doctor", source, "--format", name)
            self.assertEqual(find_leaks(outputs, markers), [], seed)

    def test_no_view_shows_or_copies_a_marker(self):
        source, markers = self.generate_job(10)
        self.assertEqual(find_leaks(collect_ui_outputs(self, source), markers), [])
        self.assertTrue(find_leaks(collect_ui_outputs(self, source, "--show-secrets"), markers))

    def test_no_search_finds_a_marker(self):
        source, markers = self.generate_job(11)
        pattern = "|".join(markers)
        self.assertEqual(read_records("samples", source, "--grep", pattern), [])
        self.assertTrue(read_records("samples", source, "--grep", pattern, "--show-secrets"))

    def test_a_pull_holds_no_marker_and_gives_the_same_records(self):
        for seed in SEEDS:
            source, markers = self.generate_job(seed)
            pulled = make_temp_directory(self)
            # The second pull must replace the files that the first left unmasked.
            run("pull", source, "-o", pulled, "--show-secrets")
            leaked = {marker for _, marker in find_leaks(read_directory(pulled), markers)}
            self.assertEqual(leaked, set(markers))
            run("pull", source, "-o", pulled)
            self.assertEqual(find_leaks(read_directory(pulled), markers), [], seed)
            for command in ("samples", "exceptions"):
                self.assertEqual(read_records(command, pulled), read_records(command, source), seed)

    def test_group_ids_do_not_depend_on_show_secrets(self):
        for seed in SEEDS:
            source, _ = self.generate_job(seed)
            self.assertEqual(get_group_ids(source, "--show-secrets"), get_group_ids(source))


class SampleFiles(unittest.TestCase):
    MARKER = "q7MarkerValue"
    TRACE = format_trace(f"postgresql://app:{MARKER}@db/shop")

    def assert_masked_when_read_and_pulled(self, path: Path) -> Path:
        pulled = make_temp_directory(self)
        run("pull", path, "-o", pulled)
        outputs = read_directory(pulled) | capture_command("inspect", path, "--values")
        self.assertEqual(find_leaks(outputs, [self.MARKER]), [])
        for source in (path, pulled):
            (sample,) = read_records("samples", source)
            self.assertEqual(sample["value"], {"id": 1})
            self.assertEqual(
                sample["exception"]["trace"], self.TRACE.replace(self.MARKER, "<hidden>")
            )
        return pulled

    def write_sample_file(self) -> Path:
        path = make_temp_directory(self) / "samples.pb"
        path.write_bytes(
            encode_response(
                {"Read.out0": [SampledElement(print_element("{'id': 1}"), 9, self.TRACE)]}
            )
        )
        return path

    def test_only_the_credential_changes_in_a_binary_file(self):
        path = self.write_sample_file()
        (saved,) = (self.assert_masked_when_read_and_pulled(path) / "samples").iterdir()
        expected = path.read_bytes().replace(self.MARKER.encode(), b"<hidden*****>")
        self.assertEqual(saved.read_bytes(), expected)

    def test_an_export_with_credentials(self):
        export = make_temp_directory(self) / "export.jsonl"
        run("export", self.write_sample_file(), "-o", export, "--show-secrets")
        self.assertIn(self.MARKER, export.read_text())
        self.assert_masked_when_read_and_pulled(export)

    def test_a_json_file_keeps_its_other_fields(self):
        path = make_temp_directory(self) / "samples.jsonl.gz"
        sample = {"element": print_element("{'id': 1}"), "error": self.TRACE, "shard": "keep-me"}
        path.write_bytes(gzip.compress(json.dumps(sample).encode()))
        saved = read_directory(self.assert_masked_when_read_and_pulled(path) / "samples")
        self.assertIn(b"keep-me", b"".join(saved.values()))

    def test_a_file_that_encodes_its_texts_is_rewritten(self):
        path = make_temp_directory(self) / "samples.b64"
        path.write_bytes(base64.b64encode(self.write_sample_file().read_bytes()))
        self.assert_masked_when_read_and_pulled(path)

    def test_a_pulled_pipeline_keeps_its_structure(self):
        source, pulled = make_temp_directory(self), make_temp_directory(self)
        (source / "job.json").write_text(json.dumps(make_failed_job({"db_pw": "another1"})))
        pipeline = encode_pipeline("password", self.MARKER, f"redis://:{self.MARKER}@cache")
        (source / "pipeline.pb").write_bytes(pipeline)
        run("pull", source, "-o", pulled)
        function = pipeline[pipeline.index(b"\x1f\x8b") :][
            : len(gzip.compress(self.MARKER.encode()))
        ]
        expected = pipeline.replace(function, b"<hidden".ljust(len(function) - 1, b"*") + b">")
        expected = expected.replace(self.MARKER.encode(), b"<hidden*****>")
        self.assertEqual((pulled / "pipeline.pb").read_bytes(), expected)

    def test_saved_logs_and_traces(self):
        job = make_failed_job(
            {"db_pw": self.MARKER, "note": self.MARKER}, projectId="p", name="job"
        )
        contents = {
            "trace.txt": self.TRACE,
            "logs.json": json.dumps([make_error_entry("worker", self.TRACE)], indent=2),
            "description.json": json.dumps(job),
        }
        for name, content in contents.items():
            path, pulled = make_temp_directory(self) / name, make_temp_directory(self)
            path.write_text(content)
            run("pull", path, "-o", pulled)
            outputs = read_directory(pulled)
            for source in (path, pulled):
                page = capture_command("diagnose", source, "--format", "json")
                self.assertIn(b"<hidden>", b"".join(page.values()), name)
                outputs |= page
            self.assertEqual(find_leaks(outputs, [self.MARKER]), [])

    def test_an_error_does_not_repeat_a_credential(self):
        done = run("samples", f"https://app:{self.MARKER}@example.com/a", expect=2)
        self.assertIn("app:<hidden>@", done.stderr)


class CloudJobs(CloudCase):
    def test_a_failed_launch_and_its_labels(self):
        marker = "q7MarkerValue"
        job = make_failed_job({"db_pw": marker}, labels={"token": marker})
        self.cloud.add_job(job, logs=make_launcher_log(format_trace(marker)))
        outputs = capture_command("jobs", "--label", "token", "-v", env=self.env)
        outputs |= capture_command("diagnose", JOB_ID, "-v", env=self.env)
        self.assertEqual(find_leaks(outputs, [marker]), [])
        self.assertIn(b"cannot use <hidden> here", b"".join(outputs.values()))

    def test_a_repeat_of_an_option_that_only_the_launcher_logs(self):
        self.cloud.add_job(make_failed_job(), logs=make_launcher_log(format_trace("hunter2")))
        self.assertIn("cannot use <hidden> here", run("diagnose", JOB_ID, env=self.env).stdout)
        pulled = make_temp_directory(self)
        run("pull", JOB_ID, "-o", pulled, env=self.env)
        self.assertNotIn(b"hunter2", (pulled / "logs.json").read_bytes())

    def test_only_secret_values_are_hidden(self):
        options = {"secret": "orders", "credentials": {"a": "b"}, "partition_key": "day1"}
        self.cloud.add_job(make_failed_job(options, name="orders-nightly"))
        job = self.records("diagnose", JOB_ID)[0]["job"]
        self.assertEqual(job["name"], "orders-nightly")
        expected = {
            "secret": "<hidden>",
            "credentials": '{"a":"<hidden>"}',
            "partition_key": "day1",
        }
        self.assertEqual(job["parameters"], expected)
