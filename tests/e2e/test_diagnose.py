"""The page of `diagnose`, for jobs with and without exceptions, and templates."""

import json
import re
import unittest
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.failed_jobs import JOB_ID, make_error_entry, make_failed_job, make_job_message
from tests.support.program import FIXTURES, make_temp_directory, read_records, run
from tests.support.sample_files import SampledElement, encode_response, print_element

TRACE = 'Traceback (most recent call last):\n  File "/app/a.py", line 7, in f\nOSError: x'
LABEL = "goog-dataflow-provided-template-"


def make_final_failure(cause: str) -> dict[str, str]:
    tries = ",".join(f"\n\n  Root cause: {cause}\n  Worker ID: w{n}" for n in range(4))
    return make_job_message(
        f"Workflow failed. Causes: S01:A failed., a work item has failed:{tries}", 30
    )


class Page(unittest.TestCase):
    def test_it_names_the_line_of_every_recorded_bug(self):
        for fixture in ["orders-failed", "buoys", "parcels", "meters"]:
            errors = json.loads((FIXTURES / fixture / "run.json").read_text())["errors"]
            for page_format in ("text", "markdown"):
                page = run("diagnose", f"demo:{fixture}", "--format", page_format).stdout
                for error in errors:
                    self.assertIn(
                        f"{error['file']}:{error['line']}"
                        if error["file"]
                        else error["root_message"],
                        page,
                    )

    def test_it_is_what_a_run_without_a_terminal_prints(self):
        page = run("diagnose", "demo:orders-failed").stdout
        self.assertEqual(run("demo:orders-failed").stdout, page)
        self.assertEqual(run("demo").stdout, page)
        self.assertRegex(page, r'qty +"two" +◂ a string')
        self.assertRegex(page, r"customer.country +◂ missing")

    def test_json_has_the_groups_of_exceptions(self):
        whole = json.loads(run("diagnose", "demo:parcels", "--format", "json").stdout)
        self.assertEqual(whole["groups"], read_records("exceptions", "demo:parcels"))
        self.assertEqual(whole["job"]["state"], "FAILED")

    def test_outside_utf8_locales_it_is_ascii(self):
        self.assertTrue(run("diagnose", "demo:parcels", env={"LC_ALL": "C"}).stdout.isascii())

    def test_sampled_text_stays_text(self):
        nasty = "\x1b[2J ``` <b> [a](b) \u202e"
        sample = SampledElement(
            print_element(repr({nasty: nasty})), None, f"ValueError: {nasty}", f"```{nasty}"
        )
        pages = [
            run("diagnose", "-", "--format", name, stdin=encode_response({nasty: [sample]})).stdout
            for name in ("text", "markdown")
        ]
        for page in pages:
            self.assertNotRegex(page, "[\x1b\u202e]")
        prose = re.sub(r"^(`{3,})\n.*?^\1\n", "", pages[1], flags=re.S | re.M)
        self.assertIn("\\<b\\>", prose)
        self.assertNotRegex(prose, r"(?<!\\)[`<\[]")


class WithoutExceptions(CloudCase):
    fixtures: list[str] | None = ["parcels"]  # noqa: RUF012

    def run_diagnose(self, job_id: str = JOB_ID) -> tuple[str, Any]:
        return run("diagnose", job_id, env=self.env).stdout, self.records("diagnose", job_id)[0]

    def test_each_cause_leads_the_page(self):
        causes = {
            "out-of-memory": "Out of memory: Killed process 4121 (python) total-vm:9183412kB",
            "quota": "Startup of the worker pool failed. Quota 'CPUS' exceeded.  Limit: 24.0",
            "no-machines": "Startup of the worker pool failed. ZONE_RESOURCE_POOL_EXHAUSTED",
            "container": "Error syncing pod, skipping: ImagePullBackOff",
            "workers-not-started": "The job is stuck because no worker activity has been seen",
        }
        for cause, text in causes.items():
            effects = [
                make_job_message("SDK harness sdk-0-0 disconnected."),
                make_job_message("Workflow failed.", 9),
            ]
            self.cloud.add_job(make_failed_job(), messages=[*effects, make_job_message(text, 5)])
            page, record = self.run_diagnose()
            self.assertEqual([e["cause"] for e in record["errors"]], [cause, "worker-lost", None])
            self.assert_contains(
                page, record["summary"], " ".join(text.split()), record["errors"][0]["advice"]
            )

    def test_out_of_memory_in_the_logs_outweighs_the_exceptions_that_it_causes(self):
        cancelled = "java.io.IOException: cancelled\n\tat org.apache.beam.A.b(A.java:1)"
        logs = [make_error_entry("worker", cancelled)]
        logs += [make_error_entry("system", f"Out of memory: Killed process {n}") for n in (7, 8)]
        self.cloud.add_job(make_failed_job(), logs=logs)
        page, record = self.run_diagnose()
        self.assertEqual([(e["log"], e["count"]) for e in record["errors"]], [("system", 2)])
        self.assertLess(page.index("ran out of memory"), page.index("IOException"))

    def test_a_failed_launch(self):
        text = "Error occurred in the launcher container: Template launch failed. See console logs."
        self.cloud.add_job(make_failed_job(), messages=[make_job_message(text)], launch_error=text)
        page, record = self.run_diagnose()
        self.assertEqual((record["groups"], record["errors"][0]["cause"]), ([], "launch-failed"))
        self.assert_contains(page, "launcher failed", text)

    def test_a_failed_launch_shows_the_launchers_exception(self):
        logs = [
            make_error_entry("launcher", TRACE),
            make_error_entry("launcher", "Error: exit status 1"),
        ]
        self.cloud.add_job(
            make_failed_job(), messages=[make_job_message("Template launch failed.")], logs=logs
        )
        page, record = self.run_diagnose()
        self.assertEqual([group["type"] for group in record["groups"]], ["OSError"])
        self.assertIn("launcher failed", record["summary"])
        self.assert_contains(page, "/app/a.py:7", "before any data is read")
        self.assertEqual(" ".join(page.split()).count("--severity info --log launcher"), 1)

    def test_a_transient_error_is_not_the_cause(self):
        quota = make_job_message("Unable to grow the pool. QUOTA_EXCEEDED", importance="WARNING")
        memory = make_job_message(
            "Processes were shut down due to lack of memory.", importance="WARNING"
        )
        refused = make_job_message(
            "Workflow failed. Causes: S01:A failed., The table has no column zip."
        )
        never_started = make_job_message(
            "Workflow failed. Causes: no worker activity has been seen"
        )
        for messages, cause in [
            ([quota, make_final_failure("SDK disconnect.")], "worker-lost"),
            ([quota, memory, make_final_failure("SDK disconnect.")], "out-of-memory"),
            ([quota, never_started], "quota"),
            ([never_started], "container"),
            ([quota, memory, refused], None),
        ]:
            logs = [make_error_entry("kubelet", "Error syncing pod")]
            self.cloud.add_job(make_failed_job(), messages=messages, logs=logs)
            record = self.run_diagnose()[1]
            self.assertEqual(record["errors"][0]["cause"], cause)
            advice = [
                f["advice"]
                for f in self.records("doctor", JOB_ID)
                if f["check"] == "workers" and f["level"] == "problem"
            ]
            self.assertEqual(advice, [record["errors"][0]["advice"]] if cause else [])
        self.cloud.add_job(
            make_failed_job(currentState="JOB_STATE_DONE"), messages=[quota], logs=logs
        )
        self.assertIn("succeeded", self.run_diagnose()[1]["summary"])

    def test_the_closing_summary_is_no_further_failure(self):
        tries = [make_job_message(TRACE, second) for second in range(4)]
        for messages, count in [
            ([*tries, make_final_failure(TRACE)], 4),
            ([make_final_failure(TRACE)], 1),
        ]:
            self.cloud.add_job(make_failed_job(), messages=messages)
            self.assertEqual(
                [group["count"] for group in self.run_diagnose()[1]["groups"]], [count]
            )

    def test_a_refused_source_is_named_and_the_others_are_used(self):
        job = self.cloud.fixtures["parcels"]
        for permission, evidence in [
            ("logging.logEntries.list", ["samples", "messages"]),
            ("dataflow.messages.list", ["samples", "logs", "messages"]),
            ("storage.objects.list", ["logs", "messages"]),
        ]:
            self.cloud.denied = {permission}
            done = run("diagnose", job.id, "--format", "json", env=self.env, expect=None)
            record = json.loads(done.stdout)
            self.assertIn(permission, record["gaps"][0])
            self.assertEqual([g["count"] for g in record["groups"]], [6, 2, 1, 1])
            self.assertEqual(
                (record["groups"][0]["evidence"], record["groups"][0]["frame"]["line"]),
                (evidence, 22),
            )


class Templates(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def test_each_kind_and_the_advice_that_fits_it(self):
        launched = f"gs://staging/template_launches/{JOB_ID}/job_object"
        google = {f"{LABEL}name": "word_count", f"{LABEL}version": "2026-02-10-00_rc00"}
        cases = [
            ({"templateLocation": None}, {}, None),
            (
                {"templateLocation": "gs://t/Word_Count"},
                google | {f"{LABEL}type": "legacy"},
                ("google", "classic", "word_count"),
            ),
            (
                {"templateLocation": launched},
                google | {f"{LABEL}type": "flex"},
                ("google", "flex", "word_count"),
            ),
            ({"template_location": launched}, {}, ("flex", "flex", None)),
            ({"launcherMachineType": "e2-small"}, {}, ("flex", "flex", None)),
            (
                {"templateLocation": "gs://mine/templates/nightly"},
                {},
                ("classic", "classic", "nightly"),
            ),
        ]
        for options, labels, expected in cases:
            self.cloud.add_job(make_failed_job(options, labels=labels))
            job = self.records("diagnose", JOB_ID)[0]["job"]
            found = job["template"] and tuple(
                job["template"][key] for key in ("kind", "type", "name")
            )
            self.assertEqual((found, job["labels"]), (expected, labels))
            flag = "--additional-experiments" if expected else "--experiments"
            self.assert_contains(
                run("doctor", JOB_ID, env=self.env).stdout, f" {flag}=enable_data_sampling"
            )

    def test_secrets_are_hidden_and_parameters_are_not(self):
        options = {
            "dbPassword": "hunter2",
            "api_key": "hunter2",
            "url": "postgresql://app:hunter2@db/shop",
            "jdbc": "jdbc:mysql://db/shop?user=app&password=hunter2&ssl=true",
            "oracle": "jdbc:oracle:thin:app/hunter2@db:1521/shop",
            "config": {"host": "db", "client_secret": 'hu"nter2 hunter2'},
            "jaas": 'PlainLoginModule required username="app" password="hunter2";',
            "header": "ya29.hunter2hunter2hunter2hunter2",
            "inputFile": None,
            "region": "us-central1",
        }
        shown = {"displayData": [{"key": "inputFile", "strValue": "gs://in/*.csv"}]}
        self.cloud.add_job(make_failed_job(options, pipelineDescription=shown))
        for page_format in ("text", "markdown", "json"):
            for command in ("diagnose", "doctor"):
                self.assertNotIn(
                    "nter2", run(command, JOB_ID, "--format", page_format, env=self.env).stdout
                )
        parameters = self.records("diagnose", JOB_ID)[0]["job"]["parameters"]
        self.assertEqual(set(parameters), set(options) - {"region"})
        self.assertEqual(parameters["inputFile"], "gs://in/*.csv")
        self.assertEqual(
            parameters["jdbc"], "jdbc:mysql://db/shop?user=app&password=<hidden>&ssl=true"
        )

    def test_a_classic_templates_file_is_a_graph_without_samples(self):
        def make_step(number: int, name: str) -> Any:
            source = {"parallel_input": {"step_name": f"s{number - 1}", "output_name": "0"}}
            return {
                "name": f"s{number}",
                "properties": {"user_name": name, "output_info": [{"output_name": "0"}]} | source,
            }

        template = {
            "environment": {
                "sdkPipelineOptions": {"options": {"templateLocation": "gs://t/count"}}
            },
            "steps": [make_step(1, "Read"), make_step(2, "Count")],
        }
        path = make_temp_directory(self) / "count"
        path.write_text(json.dumps(template))
        self.cloud.put("gs://t/count", path.read_bytes())
        for source in (path, "gs://t/count"):
            done = self.dfpeek("steps", source)
            found = [(s["step"], s["inputs"], s["samples"]) for s in self.records("steps", source)]
            self.assertEqual(found, [("Read", [], 0), ("Count", ["Read.out0"], 0)])
            self.assertIn("template, not a job", done.stderr)
