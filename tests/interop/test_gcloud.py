"""Logging in through the real gcloud, where it is installed."""

import json
import shutil
import subprocess
import unittest

from tests.support import cloud_logins as secrets
from tests.support.cloud_case import CloudCase
from tests.support.installing import make_gcloud_environment
from tests.support.program import make_environment, make_temp_directory


@unittest.skipUnless(shutil.which("gcloud"), "gcloud is not installed")
class GcloudTest(CloudCase):
    def run_gcloud(self, *arguments):
        done = subprocess.run(
            ["gcloud", *arguments], env=make_environment(self.env), capture_output=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def get_identities(self):
        self.cloud.requests.clear()
        self.assertEqual(len(self.records("jobs")), len(self.cloud.fixtures))
        return {request.identity for request in self.cloud.get_requests("jobs")}

    def test_its_configuration_its_file_and_its_helper(self):
        home = make_temp_directory(self)
        self.env = self.cloud.endpoints | make_gcloud_environment(home)
        key = home / "key.json"
        fields = secrets.make_service_account_key(f"{self.cloud.url}/token") | {"client_id": "1"}
        key.write_text(json.dumps(fields))
        self.run_gcloud("config", "configurations", "create", "work")
        self.run_gcloud(
            "auth", "activate-service-account", f"--key-file={key}", "--project=demo-project"
        )

        self.assertEqual(self.get_identities(), {secrets.KEY_ACCOUNT})
        self.assertIn("dfpeek", self.cloud.get_requests("token")[0].headers["user-agent"])

        shutil.rmtree(home / ".config" / "gcloud" / "legacy_credentials")
        self.assertEqual(self.get_identities(), {secrets.KEY_ACCOUNT})
        self.assertNotIn("dfpeek", str(self.cloud.get_requests("token")))
