"""A failed job, its messages and its logs, as Google's APIs give them."""

from typing import Any

JOB_ID = "2026-03-05_02_00_00-42"
FAILED = "Error occurred in the launcher container: Template launch failed. See console logs."
PYTHON = """Traceback (most recent call last):
  File "/template/main.py", line 12, in table
INFO:apache_beam.runners.portability.stager:Staging
    return tables[name]
           ~~~~~~^^^^^^
KeyError: 'orders'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "/template/main.py", line 40, in <module>
    run()
ValueError: no such table"""


def make_job_message(text: str, second: int = 0, importance: str = "ERROR") -> dict[str, str]:
    return {
        "time": f"2026-03-05T10:05:{second:02}Z",
        "messageText": text,
        "messageImportance": f"JOB_MESSAGE_{importance}",
    }


def make_error_entry(log: str, text: str) -> dict[str, Any]:
    return {
        "logName": f"projects/p/logs/dataflow.googleapis.com%2F{log}",
        "severity": "ERROR",
        "timestamp": "2026-03-05T10:04:00Z",
        "jsonPayload": {"message": text},
    }


def make_failed_job(options: Any = None, **more: Any) -> dict[str, Any]:
    job = {"id": JOB_ID, "currentState": "JOB_STATE_FAILED", "createTime": "2026-03-05T10:00:00Z"}
    environment = {"environment": {"sdkPipelineOptions": {"options": options}}} if options else {}
    return job | environment | more


def make_launcher_log(*output: str | tuple[str, str], step: int = 1) -> list[dict[str, Any]]:
    """A text is logged a line to an entry; (severity, text) is one entry."""
    lines = [("INFO", "Executing: python main.py --password=hunter2")]
    for part in output:
        lines += [part] if isinstance(part, tuple) else [("INFO", s) for s in part.split("\n")]
    lines += [("INFO", "python failed with exit status 1")]
    lines += [("ERROR", "Error: Template launch failed: exit status 1")]
    logs = []
    for number, (severity, text) in enumerate(lines):
        for own, offset in ((True, 0), (False, 1)):
            logged = make_error_entry("launcher", text if own else "docker: link is up")
            logged["jsonPayload"] |= {"line": "exec.go:66"} if own else {}
            logged["severity"] = severity if own else "INFO"
            logged["timestamp"] = f"2026-03-05T10:04:00.{number * step:06}Z"
            logs.append(logged | {"insertId": f"46:26:0:{number * 130 + offset}"})
    return logs[::-1]
