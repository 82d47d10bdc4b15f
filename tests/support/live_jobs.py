"""Jobs for the scripted server whose times are relative to the present."""

from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

Json = dict[str, Any]

JOB_ID = "2026-05-04_03_00_00-1111222233334444555"
WORKERS_READY = (
    "All workers have finished the startup processes and began to receive work requests."
)
START_TIME = datetime.now(UTC)
INSERT_IDS = count(1)


def format_time(minutes_ago: float) -> str:
    return (START_TIME - timedelta(minutes=minutes_ago)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def make_job(
    state: str = "RUNNING",
    age_minutes: float = 4000,
    sdk: str = "python",
    options: Json | None = None,
) -> Json:
    """A job that has ended did so a minute ago."""
    is_running = state in ("RUNNING", "QUEUED")
    sdk_names = {"python": "Apache Beam Python 3.12 SDK", "java": "Apache Beam SDK for Java"}
    return {
        "id": JOB_ID,
        "name": "orchard",
        "type": "JOB_TYPE_STREAMING" if is_running else "JOB_TYPE_BATCH",
        "currentState": f"JOB_STATE_{state}",
        "createTime": format_time(age_minutes),
        "currentStateTime": format_time(age_minutes if is_running else 1),
        "jobMetadata": {"sdkVersion": {"version": "2.70.0", "versionDisplayName": sdk_names[sdk]}},
        "environment": {"sdkPipelineOptions": {"options": options or {}}},
        "steps": [{"kind": "ParallelDo", "name": "s1", "properties": {"user_name": "Weigh"}}],
    }


def make_message(text: str, minutes_ago: float, importance: str = "ERROR") -> Json:
    return {
        "id": str(next(INSERT_IDS)),
        "time": format_time(minutes_ago),
        "messageText": text,
        "messageImportance": f"JOB_MESSAGE_{importance}",
    }


def make_entry(text: str, minutes_ago: float, log: str = "worker", severity: str = "ERROR") -> Json:
    return {
        "insertId": f"{next(INSERT_IDS):09}",
        "logName": f"projects/demo-project/logs/dataflow.googleapis.com%2F{log}",
        "severity": severity,
        "timestamp": format_time(minutes_ago),
        "jsonPayload": {"message": text, "worker": "orchard-harness-0001"},
    }


def make_trace(exception: str, line: int = 27) -> str:
    return (
        "Traceback (most recent call last):\n"
        '  File "apache_beam/runners/common.py", line 1501, in DoFnRunner.process\n'
        f'  File "/srv/orchard/weigh.py", line {line}, in process\n'
        f"{exception} [while running 'Weigh']"
    )
