"""Replies in the shapes that Google's services really give."""

import json
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.cloud_errors import make_api_error
from tests.support.cloud_server import ACL_PERMISSION, PROJECT
from tests.support.program import make_temp_directory


class ServiceReplies(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def setUp(self):
        super().setUp()
        self.job = self.cloud.add_fixture("parcels", samples="")
        self.environment = self.job.resource["environment"]
        self.environment["sdkPipelineOptions"]["options"]["experiments"] = None

    def assert_finding(self, check: str, level: str, *phrases: str) -> None:
        [finding] = [one for one in self.records("doctor", self.job.id) if one["check"] == check]
        self.assertEqual(finding["level"], level, finding)
        self.assert_contains(f"{finding['text']} {finding['advice']}", *phrases)

    def test_job_type_decides_the_runner(self):
        self.environment["experiments"] = []
        self.environment["version"] = {"job_type": "FNAPI_STREAMING"}
        self.assert_finding("runner", "ok", "Runner v2", "Portable Runner")
        self.environment["version"] = {"job_type": "JAVA_BATCH_AUTOSCALING"}
        self.environment["experiments"] = ["disable_runner_v2_reason=java_template"]
        self.assert_finding("runner", "problem", "legacy runner", "java_template")
        self.environment["experiments"] = ["enable_streaming_java_runner"]
        self.assert_finding("runner", "problem", "Remove enable_streaming_java_runner")

    def test_periodic_sampling_keeps_exception_sampling_on(self):
        self.environment["experiments"] = [
            *("use_runner_v2", "enable_data_sampling", "disable_always_on_exception_sampling")
        ]
        self.assert_finding("exception-sampling", "ok")
        self.environment["debugOptions"] = {"dataSampling": {"behaviors": ["DISABLED"]}}
        self.assert_finding("debug-options", "warning", "which one wins")

    def test_bucket_settings_are_read_without_the_permission_for_acls(self):
        self.cloud.bucket("demo-temp").settings["acl"] = [{"entity": "allAuthenticatedUsers"}]
        self.assert_finding("public-access", "warning")
        self.cloud.denied = {ACL_PERMISSION}
        self.assert_finding("public-access", "note")

    def test_a_failed_launch_has_an_unknown_temp_location(self):
        self.job = self.cloud.add_job(
            {
                "id": "2026-05-04_03_00_00-1",
                "createTime": "2026-05-04T10:00:00Z",
                "currentState": "JOB_STATE_FAILED",
            },
            launch_error="No access.",
        )
        self.assert_finding("samples", "warning", "is unknown")
        self.assert_finding("workers", "warning", "before it had a worker")

    def test_a_disabled_api_is_not_blamed_on_iam(self):
        message = "Dataflow API has not been used in project 1 before or it is disabled."
        self.cloud.intercept = lambda request: make_api_error(403, message)
        advice = json.loads(self.dfpeek("doctor", expect=4).stdout)["advice"]
        self.assertIn("Enable that API", advice)
        self.assertNotRegex(advice, "roles/|deny policy")

    def test_retries_of_a_429_span_a_minute(self):
        # Twenty of the longest pauses, of 3.2 seconds, make a minute.
        self.cloud.intercept = lambda request: (
            make_api_error(429, "Quota exceeded.")
            if len(self.cloud.get_requests("jobs")) <= 20
            else None
        )
        self.assertEqual([job["id"] for job in self.records("jobs")], [self.job.id])

    def test_the_identity_and_project_are_named_with_their_origins(self):
        self.assert_finding("project", "ok", PROJECT, "CLOUDSDK_CORE_PROJECT")
        self.cloud.denied = {"dataflow.jobs.list"}
        self.assert_contains(
            self.dfpeek("jobs", "--project", "other", expect=4).stderr,
            "come from CLOUDSDK_AUTH_ACCESS_TOKEN",
            "The project is other, from --project",
        )

    def test_a_dofn_class_in_str_value_names_the_step(self):
        transform = self.job.resource["pipelineDescription"]["originalPipelineTransform"][0]
        transform["displayData"] = [{"key": "fn", "strValue": "com.acme.Worker"}]
        trace = (
            "java.lang.Error: a\n\tat com.acme.Worker.run(Worker.java:3)\n"
            "\tat com.acme.Worker$DoFnInvoker.invokeProcessElement(Unknown Source)"
        )
        error = {"messageText": trace, "messageImportance": "JOB_MESSAGE_ERROR"}
        self.job.messages, self.job.logs = [self.job.messages[-1] | error], []
        [group] = self.records("exceptions", self.job.id)
        self.assertEqual(group["step"], transform["name"])

    def test_a_portable_template_has_the_graph_of_its_staged_pipeline(self):
        template: Any = {"environment": self.environment, "steps": []}
        path = make_temp_directory(self) / "template"
        path.write_text(json.dumps(template))
        self.cloud.put("gs://t/template", path.read_bytes())
        for source in (path, "gs://t/template"):
            steps = [step["step"] for step in self.records("steps", source)]
            self.assertTrue(any(step.startswith("AssignRoute") for step in steps), steps)
