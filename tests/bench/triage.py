"""Triage of 900 jobs, 30 ms away, against gcloud's list and each failed job's messages."""

import json
import subprocess
from pathlib import Path

from tests.bench.measure import (
    is_installed,
    make_bench_environment,
    measure_medians,
    print_comparison,
    require_agreement,
    run_once,
)
from tests.support.cloud_server import CloudServer
from tests.support.program import CLOSED_ENDPOINT, DFPEEK, parse_lines
from tests.support.project_jobs import add_bug_and_quota_failures, add_finished_runs

JOB_COUNT = 900
LATENCY_SECONDS = 0.030
GOAL = 20


def benchmark_triage(scratch: Path) -> None:
    if not is_installed("gcloud"):
        return
    title, ours, theirs = f"Triage {JOB_COUNT} jobs", scratch / "ours", scratch / "theirs"
    with CloudServer(fixtures=[]) as cloud:
        add_bug_and_quota_failures(cloud)
        add_finished_runs(cloud, JOB_COUNT - len(cloud.jobs.by_id))
        cloud.latency = LATENCY_SECONDS
        env = make_bench_environment(
            scratch,
            cloud.env
            | {
                "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
                "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
                "CLOUDSDK_CORE_DISABLE_PROMPTS": "true",
                "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
                "GCE_METADATA_ROOT": CLOSED_ENDPOINT,
                "GCE_METADATA_IP": CLOSED_ENDPOINT,
            },
        )
        components = ["gcloud", "version", "--format=json"]
        if "beta" not in json.loads(subprocess.check_output(components, env=env)):
            print("gcloud's beta component is not installed, so triage is left out")
            return
        failed_ids: list[str] = []

        def run_gcloud() -> float:
            listing = ["gcloud", "dataflow", "jobs", "list", "--format=json"]
            seconds = run_once([*listing, f"--limit={JOB_COUNT}"], env, theirs)
            failed = [job for job in json.loads(theirs.read_text()) if job["state"] == "Failed"]
            failed_ids[:] = [job["id"] for job in failed]
            for job in failed:
                logs = ["gcloud", "beta", "dataflow", "logs", "list", job["id"]]
                seconds += run_once([*logs, f"--region={job['location']}"], env, theirs)
                if "Workflow failed" not in theirs.read_text():
                    raise RuntimeError(f"gcloud printed no error of job {job['id']}")
            return seconds

        times = measure_medians(
            {"ours": lambda: run_once([DFPEEK, "triage"], env, ours), "gcloud": run_gcloud}
        )
    found = [job_id for problem in parse_lines(ours.read_text()) for job_id in problem["jobs"]]
    require_agreement(title, sorted(found), sorted(failed_ids))
    print_comparison(title, "gcloud list, then logs list", times["ours"], times["gcloud"], GOAL)
