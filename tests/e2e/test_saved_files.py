"""Saved logs, client output and job descriptions as the SOURCE."""

import gzip
import json
import shutil
import unittest

from tests.support import saved_files as saved
from tests.support.program import DEMO_JOBS, make_temp_directory, read_records, run
from tests.support.saved_files import JOB_ID, OTHER_JOB_ID, PYTHON_FILES, make_entry

KEY_ERROR = ("KeyError", "/srv/orchard/weigh.py", 27)
JAVA_ERROR = ("java.lang.IllegalStateException", "DockFn.java", 58)
JOB = {
    "createTime": "2026-05-04T10:00:00.000000Z",
    "currentState": "JOB_STATE_FAILED",
    "id": JOB_ID,
    "location": "us-central1",
    "name": "j1",
    "projectId": "p1",
    "type": "JOB_TYPE_BATCH",
}


def run_diagnose(source, **options):
    return json.loads(run("diagnose", source, "--format", "json", **options).stdout)


def diagnose_text(text, **options):
    return run_diagnose("-", stdin=text if isinstance(text, bytes) else text.encode(), **options)


def get_groups(diagnosis):
    return [
        (group["type"], group["frame"]["file"], group["frame"]["line"], group["count"])
        for group in diagnosis["groups"]
    ]


def get_job(diagnosis):
    return tuple(diagnosis["job"][key] for key in ("id", "name", "region", "state"))


def reverse_keys(value):
    if isinstance(value, dict):
        return {key: reverse_keys(value[key]) for key in reversed(value)}
    return value


class Forms(unittest.TestCase):
    def test_each_form_gives_the_failure_once_as_a_file_and_in_a_directory(self):
        for name, text in PYTHON_FILES.items():
            path = make_temp_directory(self) / "saved"
            path.write_text(text)
            for source in (path, path.parent):
                with self.subTest(name, is_directory=source.is_dir()):
                    self.assertEqual(get_groups(run_diagnose(source)), [(*KEY_ERROR, 1)])

    def test_encodings_and_line_ends_do_not_change_the_result(self):
        variants = {
            "crlf": lambda text: text.replace("\n", "\r\n").encode(),
            "cr": lambda text: text.replace("\n", "\r").encode(),
            "bom": lambda text: text.encode("utf-8-sig"),
            "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
            "blank lines": lambda text: f"\n\n{text}\n\n\n".encode(),
            "gzip": lambda text: gzip.compress(text.encode()),
        }
        for name, text in PYTHON_FILES.items():
            expected = diagnose_text(text)
            for variant, encode in variants.items():
                with self.subTest(name, variant=variant):
                    self.assertEqual(diagnose_text(encode(text)), expected)

    def test_key_order_and_preambles_do_not_change_the_result(self):
        expected = diagnose_text(json.dumps([make_entry()]))
        files = saved.make_entry_files([reverse_keys(make_entry())])
        files["token first"] = json.dumps({"nextPageToken": "", "entries": [make_entry()]})
        files["warning"] = "WARNING: This command is using impersonation.\n" + files["array.json"]
        header, rows = files["download.csv"].split("\n", 1)
        files["title and case"] = f"Incident 12\n\n{header.upper()}\n{rows}"
        files["cr rows"] = f"{header}\r{rows}"
        files["semicolons"] = saved.format_csv([make_entry()], ";")
        for name, text in files.items():
            with self.subTest(name):
                self.assertEqual(diagnose_text(text), expected)

    def test_java_and_go_clients(self):
        gradle = "2026-05-04T10:05:02.001+0000 [ERROR] [system.err] "
        go_error = ("panic", "/srv/meters/main.go", 17)
        for name, text, error in [
            ("maven", saved.JAVA_CLIENT, JAVA_ERROR),
            ("gradle", saved.prefix_lines(saved.JAVA_CLIENT, gradle), JAVA_ERROR),
            ("airflow", saved.make_airflow_2_log(saved.JAVA_CLIENT), JAVA_ERROR),
            ("go", saved.GO_CLIENT, go_error),
            ("go with slog", saved.GO_SLOG_CLIENT, go_error),
            ("go in airflow", saved.make_airflow_2_log(saved.GO_CLIENT), go_error),
        ]:
            with self.subTest(name):
                diagnosis = diagnose_text(text)
                self.assertEqual(get_groups(diagnosis), [(*error, 1)])
                self.assertEqual(diagnosis["errors"], [])
                self.assertEqual(get_job(diagnosis), (JOB_ID, None, "us-central1", "FAILED"))

    def test_a_clients_output_names_its_job(self):
        for name in ("client.log", "airflow-3.log"):
            job = get_job(diagnose_text(PYTHON_FILES[name]))
            self.assertEqual(job, (JOB_ID, "j1", "us-central1", "FAILED"))

    def test_the_page_does_not_blame_a_log_for_holding_no_samples(self):
        page = run("diagnose", "-", stdin=saved.JAVA_CLIENT.encode()).stdout
        note = run("samples", "-", stdin=saved.JAVA_CLIENT.encode()).stderr
        self.assertIn("Saved logs and job descriptions hold no samples", note)
        self.assertNotIn("Why there are no", page)

    def test_failures_that_recur_are_counted(self):
        text = f"{saved.TRACE}\n{saved.JAVA_TRACE}\n{saved.TRACE}\n"
        self.assertEqual(get_groups(diagnose_text(text)), [(*KEY_ERROR, 2), (*JAVA_ERROR, 1)])

    def test_a_trace_under_a_retry_warning_is_no_failure(self):
        text = f"WARNING:root:Request failed, retrying\n{saved.TRACE}\nINFO:root:Done\n"
        self.assertEqual(diagnose_text(text)["groups"], [])

    def test_errors_without_a_trace(self):
        quota = (
            "Startup of the worker pool in zone us-central1-a failed to bring up any of the "
            "desired 1 workers. QUOTA_EXCEEDED: Quota 'CPUS' exceeded. Limit: 8.0"
        )
        reply = {"error": {"code": 403, "message": quota, "status": "PERMISSION_DENIED"}}
        for text in (quota, json.dumps(reply, indent=2)):
            (error,) = diagnose_text(text)["errors"]
            self.assertEqual((error["text"], error["cause"]), (quota, "quota"))

    def test_a_job_description(self):
        for text in (json.dumps(JOB), saved.format_yaml(JOB), saved.format_yaml(reverse_keys(JOB))):
            job = get_job(diagnose_text(text))
            self.assertEqual(job, (JOB_ID, "j1", "us-central1", "FAILED"))

    def test_a_pipeline_under_any_name_gives_steps(self):
        directory = make_temp_directory(self)
        pipeline = shutil.copy(DEMO_JOBS / "orders-good/pipeline.pb", directory)
        expected = read_records("steps", directory)
        self.assertGreater(len(expected), 3)
        self.assertEqual(
            read_records("steps", shutil.move(pipeline, directory / "staged")), expected
        )

    def test_a_log_without_errors_is_recognized(self):
        entries = json.dumps([make_entry("Starting", severity="INFO")])
        for text in ("INFO:root:Starting\nINFO:root:Done\n", entries):
            diagnosis = diagnose_text(text)
            self.assertEqual((diagnosis["groups"], diagnosis["errors"]), ([], []))


class Directories(unittest.TestCase):
    def test_overlapping_files_are_merged(self):
        directory = make_temp_directory(self)
        entries = [make_entry(number=number) for number in range(4)]
        (directory / "logs.json").write_text(json.dumps(entries[:2]))
        (directory / "a.csv").write_text(saved.format_csv(entries[1:3]))
        (directory / "b.gz").write_bytes(
            gzip.compress(saved.format_json_lines(entries[2:]).encode())
        )
        self.assertEqual(get_groups(run_diagnose(directory)), [(*KEY_ERROR, 4)])

    def test_a_log_among_many_sample_files_is_read_and_so_are_they(self):
        directory = make_temp_directory(self)
        sample = DEMO_JOBS / "orders-good/samples/000.pb"
        for number in range(70):
            shutil.copy(sample, directory / f"part-{number}.txt")
        expected = len(read_records("samples", directory))
        (directory / "part-of-the-log.txt").write_text(saved.JAVA_CLIENT)
        self.assertEqual(len(read_records("samples", directory)), expected)
        self.assertIn((*JAVA_ERROR, 1), get_groups(run_diagnose(directory)))

    def test_logs_of_several_jobs_are_attributed_only_by_a_description(self):
        directory = make_temp_directory(self)
        entries = [make_entry(saved.JAVA_TRACE, OTHER_JOB_ID, 2), make_entry()]
        (directory / "all").write_text(json.dumps(entries))
        done = run("diagnose", directory, "--format", "json")
        self.assertIsNone(json.loads(done.stdout)["job"])
        self.assertIn(f"2 jobs, which are shown together: {OTHER_JOB_ID}, {JOB_ID}", done.stderr)
        (directory / "described").write_text(saved.format_yaml(JOB))
        done = run("diagnose", directory, "--format", "json")
        self.assertEqual(get_groups(json.loads(done.stdout)), [(*KEY_ERROR, 1)])
        self.assertIn(f"not those of {OTHER_JOB_ID}", done.stderr)


class BadInput(unittest.TestCase):
    def test_a_truncated_file_gives_what_precedes_the_end(self):
        files = saved.make_entry_files([make_entry(), make_entry(number=2)])
        for name, text in files.items():
            with self.subTest(name):
                end = text.rindex("10:05:02" if name == "stream.yaml" else "kilos")
                done = run("diagnose", "-", "--format", "json", stdin=text[:end].encode(), expect=3)
                self.assertEqual(get_groups(json.loads(done.stdout)), [(*KEY_ERROR, 1)])
                self.assertIn("truncated", done.stderr)

    def test_a_corrupt_record_loses_no_other(self):
        files = saved.make_entry_files([make_entry(number=number) for number in range(3)])
        del files["download.csv"]
        for name, text in files.items():
            with self.subTest(name):
                corrupt = text.replace("e1", "e1\"' }").encode()
                done = run("diagnose", "-", "--format", "json", stdin=corrupt, expect=3)
                self.assertEqual(get_groups(json.loads(done.stdout)), [(*KEY_ERROR, 2)])
                self.assertRegex(done.stderr, r"standard input: .* at (byte|line) \d+")

    def test_unrecognized_input_is_reported(self):
        path = make_temp_directory(self) / "notes"
        for content in (b"Dear team,\nlunch is at noon.\n", b'{"name": "x"}', b"\x00\x01\x02", b""):
            path.write_bytes(content)
            for source in (path, path.parent, "-"):
                with self.subTest(content, source=source):
                    done = run("diagnose", source, stdin=content, expect=3)
                    self.assertIn("nothing is recognised", done.stderr)


class BareValues(unittest.TestCase):
    def test_a_named_file_of_values_gives_samples(self):
        for text, expected in [
            (
                "{'id': 1, 'state': 'Error: x'}\r\n\r\n('a', 2)\r\n",
                [{"id": 1, "state": "Error: x"}, ["a", 2]],
            ),
            (
                "GenericData{classInfo=[f], {variety=russet, trees=40}}",
                [{"variety": "russet", "trees": 40}],
            ),
            ('{"id": 1}\r{"id": 2}\r', [{"id": 1}, {"id": 2}]),
        ]:
            with self.subTest(text):
                samples = read_records("samples", "-", stdin=text.encode("utf-8-sig"))
                self.assertEqual([sample["value"] for sample in samples], expected)

    def test_values_in_a_directory_may_be_a_jobs_output_and_are_no_samples(self):
        directory = make_temp_directory(self)
        (directory / "out-00000").write_text("{'id': 1}\n{'id': 2}\n")
        self.assertEqual(read_records("samples", directory, expect=3), [])
