"""A project with many jobs for the scripted server, with times relative to the present."""

from itertools import count
from typing import Any

from tests.support.cloud_jobs import ServedJob
from tests.support.cloud_server import CloudServer
from tests.support.live_jobs import (
    WORKERS_READY,
    Json,
    format_time,
    make_job,
    make_message,
    make_trace,
)

JOB_NUMBERS = count(10**15)
BUG = make_trace("KeyError: 'country'")
QUOTA_FAILURE = (
    "Startup of the worker pool in zone europe-west4-a failed to bring up any of the desired 4 "
    "workers. QUOTA_EXCEEDED: Instance '{name}-harness-x1' creation failed: Quota '{quota}' "
    "exceeded.  Limit: 24.0 in region europe-west4."
)


def add_run(
    cloud: CloudServer,
    name: str,
    state: str,
    age_minutes: float,
    duration_minutes: float = 20,
    errors: tuple[str, ...] = (),
    **fields: Any,
) -> ServedJob:
    """`errors` become messages just before the job's end, or just before now."""
    is_active = state in ("RUNNING", "QUEUED")
    end = 0 if is_active else age_minutes - duration_minutes
    created = format_time(age_minutes)
    resource: Json = make_job(state, age_minutes) | {
        "id": f"{created[:10]}_{created[11:19].replace(':', '_')}-{next(JOB_NUMBERS)}",
        "name": name,
        "currentStateTime": format_time(age_minutes if is_active else end),
    }
    has_workers = state != "QUEUED" and not any("worker pool" in text for text in errors)
    messages = [make_message(WORKERS_READY, age_minutes - 3, "DETAILED")] if has_workers else []
    messages += [make_message(text, end + 1) for text in errors]
    return cloud.add_job(resource | fields, messages=messages)


def add_finished_runs(cloud: CloudServer, job_count: int, name_count: int = 60) -> None:
    """One every 10 minutes, from 45 minutes ago."""
    for index in range(job_count):
        name = f"warehouse-nightly-export-of-orders-to-region-{index % name_count:02}"
        add_run(cloud, name, "DONE", 45 + 10 * index)


def add_bug_and_quota_failures(cloud: CloudServer) -> tuple[list[ServedJob], list[ServedJob]]:
    """Five jobs that failed of one bug in differently named steps, and two of one quota."""
    bug_jobs = []
    for index in range(5):
        trace = BUG.replace("'Weigh'", f"'Weigh{index}/ParDo(Scale)-ptransform-{index + 7}'")
        errors = (f"Error message from worker: {trace}", "Workflow failed.")
        bug_jobs.append(
            add_run(cloud, f"load-{'abcde'[index]}", "FAILED", 100 + 60 * index, 20, errors)
        )
    quota_jobs = [
        add_run(
            cloud,
            name,
            "FAILED",
            age,
            5,
            (QUOTA_FAILURE.format(name=name, quota="CPUS"), "Workflow failed."),
        )
        for name, age in (("billing", 30), ("search-index", 50))
    ]
    return bug_jobs, quota_jobs
