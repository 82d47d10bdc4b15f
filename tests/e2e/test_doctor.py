"""Each finding of `doctor`."""

import json
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.cloud_server import get_samples_prefix, load_fixture_samples
from tests.support.program import parse_lines, run

SDKS = {
    "python": "Apache Beam Python 3.11 SDK",
    "java": "Apache Beam SDK for Java",
    "go": "Apache Beam SDK for Go",
}


class Doctor(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def setUp(self):
        super().setUp()
        self.job = self.cloud.add_fixture("orders-good", samples="")
        self.environment = self.job.resource["environment"]
        self.bucket = self.cloud.bucket("demo-temp").settings

    def launch_job(self, *experiments: str, sdk: str = "python", version: str = "2.60.0") -> None:
        self.environment["experiments"] = list(experiments)
        self.environment["sdkPipelineOptions"]["options"]["experiments"] = None
        self.job.resource["jobMetadata"]["sdkVersion"] = {
            "version": version,
            "versionDisplayName": SDKS[sdk],
        }

    def get_findings(self, expect: int = 0) -> list[Any]:
        return parse_lines(self.dfpeek("doctor", self.job.id, expect=expect).stdout)

    def assert_finding(self, check: str, level: str, *phrases: str, expect: int = 0) -> None:
        found = [
            one
            for one in self.get_findings(expect)
            if (one["check"], one["level"]) == (check, level)
        ]
        self.assertEqual(len(found), 1, self.get_findings(expect))
        self.assert_contains(f"{found[0]['text']} {found[0]['advice']}", *phrases)

    def add_error(self, text: str) -> None:
        self.job.messages.append(
            self.job.messages[-1] | {"messageText": text, "messageImportance": "JOB_MESSAGE_ERROR"}
        )

    def add_samples(self) -> int:
        files = load_fixture_samples("orders-good")
        for name, data, written in files:
            self.cloud.put(f"{get_samples_prefix(self.job.resource)}/{name}", data, written)
        return sum(len(data) for _, data, _ in files)

    def test_runner_v2(self):
        self.job.resource["type"] = "JOB_TYPE_STREAMING"
        self.launch_job("enable_always_on_exception_sampling", sdk="java")
        self.assert_finding("runner", "problem", "--experiments=use_runner_v2")
        self.launch_job("use_runner_v2", "disable_runner_v2", sdk="java")
        self.assert_finding("runner", "problem", "disable_runner_v2")
        self.launch_job("use_runner_v2", sdk="java")
        self.assert_finding("runner", "ok")

    def test_sdk_versions(self):
        for sdk, version, level, phrase in [
            ("python", "2.45.0", "problem", "2.46.0"),
            ("python", "2.46.0", "problem", "exceptions, which it does from 2.51.0"),
            ("python", "2.51.0", "ok", ""),
            ("java", "2.9.0", "problem", "2.47.0"),
            ("java", "2.50.0", "problem", "exceptions, which it does from 2.51.0"),
            ("java", "2.100.0-SNAPSHOT", "ok", ""),
            ("go", "2.52.0", "problem", "2.53.0"),
            ("go", "2.53.0", "ok", ""),
        ]:
            self.launch_job("use_runner_v2", sdk=sdk, version=version)
            self.assert_finding("sdk", level, phrase)
        self.assert_finding("exception-sampling", "note", "never")

    def test_periodic_sampling(self):
        self.launch_job("enable_data_sampling_telemetry")
        self.assert_finding("periodic-sampling", "problem", "--experiments=enable_data_sampling")
        self.assertIn("enable_data_sampling", self.dfpeek("samples", self.job.id).stderr)
        self.launch_job("enable_data_sampling")
        self.assert_finding("periodic-sampling", "warning", "overhead")

    def test_exception_sampling(self):
        self.assert_finding("exception-sampling", "ok")
        self.launch_job("disable_always_on_exception_sampling")
        self.assert_finding("exception-sampling", "problem", "disable_always_on_exception_sampling")
        self.assertIn("disable_always_on", self.dfpeek("exceptions", self.job.id).stderr)

    def test_debug_options(self):
        self.launch_job()
        self.environment["debugOptions"] = {"dataSampling": {"behaviors": ["ALWAYS_ON"]}}
        self.assert_finding("periodic-sampling", "warning")
        self.environment["debugOptions"]["dataSampling"]["behaviors"].append("DISABLED")
        self.assert_finding("debug-options", "problem", "DISABLED")

    def test_workers(self):
        self.assert_finding("workers", "ok")
        self.add_error(
            "Startup of the worker pool in zone a failed to bring up any of the desired 1"
        )
        self.assert_finding("workers", "problem", "did not start")
        self.job.messages[-1]["messageText"] = "The worker lost contact with the service."
        self.assert_finding("workers", "problem", "stopped answering")
        self.job.messages.clear()
        self.job.resource["currentState"] = "JOB_STATE_QUEUED"
        self.assert_finding("workers", "warning", "not started yet")

    def test_storage_quota(self):
        self.add_error("Could not write gs://demo-temp/tmp/x: 429 Quota exceeded for the bucket")
        self.assert_finding("storage-quota", "problem", "quota")

    def test_each_permission_is_named_with_what_else_can_block_it(self):
        self.add_samples()
        for permission, level, code in [
            ("dataflow.jobs.get", "problem", 4),
            ("storage.objects.list", "problem", 4),
            ("storage.objects.get", "problem", 4),
            ("dataflow.messages.list", "problem", 0),
            ("logging.logEntries.list", "problem", 0),
            ("dataflow.metrics.get", "warning", 0),
            ("storage.buckets.get", "note", 0),
        ]:
            self.cloud.denied = {permission}
            self.assert_finding(
                "permission",
                level,
                permission,
                "deny policy",
                "principal access boundary",
                expect=code,
            )

    def test_lifecycle(self):
        self.assert_finding("lifecycle", "note", "no TTL")
        rule: Any = {"action": {"type": "Delete"}, "condition": {"age": 7}}
        self.bucket["lifecycle"] = {"rule": [rule]}
        self.job.resource["createTime"] = "2025-01-01T00:00:00Z"
        self.assert_finding("lifecycle", "problem", "7 days", "removed")
        self.assertIn("7 days", self.dfpeek("samples", self.job.id).stderr)
        rule["condition"] = {"age": 36500, "matchesPrefix": ["tmp/"]}
        self.assert_finding("lifecycle", "ok", "36500 days")
        rule["condition"] = {"age": 7, "matchesPrefix": ["exports/"]}
        self.assert_finding("lifecycle", "note", "no TTL")

    def test_key_and_public_access(self):
        self.assert_finding("encryption", "note")
        self.assert_finding("public-access", "note")
        self.bucket["defaultObjectAcl"] = [{"entity": "allUsers", "role": "READER"}]
        self.assert_finding("public-access", "warning")
        self.bucket["encryption"] = {"defaultKmsKeyName": "projects/p/cryptoKeys/k"}
        self.bucket["iamConfiguration"] = {"publicAccessPrevention": "enforced"}
        self.assert_finding("encryption", "ok", "projects/p/cryptoKeys/k")
        self.assert_finding("public-access", "ok")

    def test_files_and_their_size(self):
        self.assert_finding("samples", "warning", "no sample", "--samples")
        self.cloud.put(
            f"{get_samples_prefix(self.job.resource)}/odd",
            b"\x01\x02\x03",
            self.job.resource["currentStateTime"],
        )
        self.assert_finding("samples", "warning", "dfpeek inspect")
        size = self.add_samples()
        self.assert_finding("samples", "ok", f"{size // 1000} kB")

    def test_iterables(self):
        self.job = self.cloud.add_fixture("meters")
        self.assert_finding("iterables", "note", "SumPerHour/CoGBK.out0", "never sampled")

    def test_without_a_job_it_checks_credentials_and_the_project(self):
        self.assert_contains(
            run("doctor", env=self.env).stdout, "CLOUDSDK_AUTH_ACCESS_TOKEN", "demo-project"
        )
        self.cloud.denied = {"dataflow.jobs.list"}
        self.assertIn(
            "dataflow.jobs.list", json.loads(self.dfpeek("doctor", expect=4).stdout)["advice"]
        )
        done = run("doctor", "--project", "demo-project", env=self.cloud.endpoints, expect=4)
        self.assertIn("gcloud auth", done.stdout)
