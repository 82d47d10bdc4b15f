"""The Airflow callback and the CI step of docs/triage.md, run as written."""

import os
import re
import subprocess
from types import SimpleNamespace
from unittest import mock

from tests.support.cloud_case import CloudCase
from tests.support.program import DFPEEK, ROOT, make_environment, make_temp_directory
from tests.support.project_jobs import BUG, add_run


def read_example(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/triage.md").read_text(), re.S)[1]


class ExamplesTest(CloudCase):
    fixtures = []

    def setUp(self):
        super().setUp()
        self.directory = make_temp_directory(self)
        (self.directory / "dfpeek").symlink_to(DFPEEK)
        self.env = make_environment(self.env | {"PATH": str(self.directory)})

    def test_the_callback_logs_the_failed_run_and_not_its_retry(self):
        failed = add_run(self.cloud, "orders-nightly", "FAILED", 60, 20, (BUG,))
        retry = add_run(self.cloud, "orders-nightly", "QUEUED", 1)
        module, log = {"subprocess": subprocess}, mock.Mock()
        exec(read_example("python"), module)
        with mock.patch.dict(os.environ, self.env, clear=True):
            module["default_args"]["on_failure_callback"]({"task": SimpleNamespace(log=log)})
        text = log.error.call_args.args[1]
        self.assert_contains(text, failed.id, "KeyError: 'country'")
        self.assertNotIn(retry.id, text)

    def test_the_ci_step_fails_with_the_job_and_writes_the_summary(self):
        # YAML's folded style joins the lines with spaces.
        command = " ".join(read_example("yaml").partition("run: >")[2].split())
        for run_id, state, errors, code in (("71", "FAILED", (BUG,), 5), ("72", "DONE", (), 0)):
            with self.subTest(state):
                job = add_run(self.cloud, f"orders-{run_id}", state, 60, 20, errors)
                summary = self.directory / f"{run_id}.md"
                env = self.env | {"GITHUB_RUN_ID": run_id, "GITHUB_STEP_SUMMARY": str(summary)}
                done = subprocess.run(
                    ["/bin/sh", "-ec", command], env=env, capture_output=True, timeout=120
                )
                self.assertEqual(done.returncode, code, done.stderr)
                self.assert_contains(summary.read_text(), f"# orders-{run_id}", state, job.id)
