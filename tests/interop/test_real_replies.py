"""Replies that Dataflow really gave, which others published. They lie beside the checkout."""

import json
import os
import unittest
from pathlib import Path
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.loopback_http import make_json_reply
from tests.support.program import ROOT, run

REPLY_DIRECTORY = Path(os.environ.get("DFPEEK_REAL_REPLIES", ROOT.parent / "shared" / "real"))


def load_reply(name: str) -> Any:
    return json.loads((REPLY_DIRECTORY / f"{name}.json").read_bytes())


@unittest.skipUnless(REPLY_DIRECTORY.is_dir(), f"{REPLY_DIRECTORY} does not exist")
class RealReplies(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def serve_job(self, name: str, **parts: Any) -> str:
        job = self.cloud.add_job(load_reply(name), **parts)
        self.env = self.env | {"CLOUDSDK_CORE_PROJECT": job.resource["projectId"]}
        for bucket in ("tmp", "tf-state-service-accounts"):
            self.cloud.bucket(bucket)
        return job.id

    def get_findings(self, job_id: str) -> dict[str, Any]:
        return {finding["check"]: finding for finding in self.records("doctor", job_id)}

    def test_streaming_java_templates_use_the_legacy_runner(self):
        for name in ("job-classic-template", "job-streaming-summary"):
            findings = self.get_findings(self.serve_job(name))
            self.assertEqual(findings["runner"]["level"], "problem")
            self.assert_contains(findings["runner"]["text"], "legacy runner", "no samples")
            self.assertIn("for Java", findings["sdk"]["text"])

    def test_a_summary_view_shows_the_portable_runner(self):
        findings = self.get_findings(self.serve_job("job-batch-summary"))
        self.assertEqual(findings["runner"]["level"], "ok")
        self.assertNotIn("periodic-sampling", findings)

    def test_a_failed_launch(self):
        job_id = self.serve_job(
            "failed-launch-job",
            messages=load_reply("failed-launch-messages")["jobMessages"],
            launch_error=load_reply("failed-launch-view-all")["error"]["message"],
        )
        diagnosis = json.loads(run("diagnose", job_id, "--format", "json", env=self.env).stdout)
        self.assertEqual(diagnosis["errors"][0]["cause"], "permission")
        self.assertIn("roles/dataflow.serviceAgent", diagnosis["errors"][0]["advice"])
        self.assertIn("is unknown", self.get_findings(job_id)["samples"]["text"])
        for command in ("diagnose", "doctor"):
            page = " ".join(run(command, job_id, env=self.env).stdout.split())
            self.assertNotRegex(page, "worker logs|worker-startup|no temp location")

    def test_a_disabled_api(self):
        self.cloud.intercept = lambda request: make_json_reply(
            load_reply("error-api-disabled"), 403
        )
        for arguments in (["doctor"], ["jobs"], ["diagnose", "2026-05-04_03_00_00-1"]):
            done = run(*arguments, env=self.env, expect=4)
            self.assert_contains(done.stderr, "Enable that API")
            self.assertNotRegex(done.stdout + done.stderr, "roles/|deny policy")
