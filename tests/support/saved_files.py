"""One failure, in each form in which people save it."""

import csv
import io
import json
import re
from typing import Any

JOB_ID = "2026-05-04_03_00_00-1111222233334444555"
OTHER_JOB_ID = "2026-05-05_03_00_00-9999888877776666555"
TRACE = """\
Traceback (most recent call last):
  File "apache_beam/runners/common.py", line 1501, in apache_beam.runners.common.DoFnRunner.process
  File "/srv/orchard/weigh.py", line 27, in process
    kilos = float(crate["mass"])
KeyError: "mass [while running 'Weigh-ptransform-12']\""""
JAVA_TRACE = """\
java.lang.RuntimeException: org.apache.beam.sdk.util.UserCodeException: docking failed
\tat org.apache.beam.runners.dataflow.worker.SimpleParDoFn.processElement(SimpleParDoFn.java:340)
Caused by: java.lang.IllegalStateException: ferry has no berth
\tat org.example.harbour.DockFn.processElement(DockFn.java:58)
\t... 12 more"""
GO_TRACE = """\
process bundle failed for instruction inst003 using plan stage-2 : panic: no tariff Full error:
panic: no tariff goroutine 51 [running]:
runtime/debug.Stack()
\t/usr/local/go/src/runtime/debug/stack.go:26 +0x5e
panic({0x1, 0x2})
\t/usr/local/go/src/runtime/panic.go:783 +0x132
main.getRate(0x7)
\t/srv/meters/main.go:17 +0x45"""
CONSOLE_URL = f"https://console.cloud.google.com/dataflow/jobs/us-central1/{JOB_ID}?project=p1"
RUNNER = "apache_beam.runners.dataflow.dataflow_runner"
API_CLIENT = "apache_beam.runners.dataflow.internal.apiclient"

PYTHON_CLIENT = f"""\
WARNING:root:Make sure that locally built Python SDK docker image has Python 3.14 interpreter.
INFO:{API_CLIENT}:Create job: <Job
 createTime: '2026-05-04T10:00:00.000000Z'
 id: '{JOB_ID}'
 location: 'us-central1'
 name: 'j1'
 type: TypeValueValuesEnum(JOB_TYPE_BATCH, 1)>
INFO:{API_CLIENT}:Created job with id: [{JOB_ID}]
INFO:{API_CLIENT}:To access the Dataflow monitoring console, please navigate to {CONSOLE_URL}
INFO:{RUNNER}:Job {JOB_ID} is in state JOB_STATE_RUNNING
INFO:{RUNNER}:2026-05-04T10:05:01.001Z: JOB_MESSAGE_ERROR: {TRACE}

INFO:{RUNNER}:2026-05-04T10:06:09.000Z: JOB_MESSAGE_DETAILED: Cleaning up.
INFO:{RUNNER}:Job {JOB_ID} is in state JOB_STATE_FAILED
ERROR:{RUNNER}:Console URL: {CONSOLE_URL}
Traceback (most recent call last):
  File "/srv/orchard/main.py", line 90, in <module>
    run()
  File "/venv/lib/python3.14/site-packages/apache_beam/pipeline.py", line 620, in __exit__
    self.result.wait_until_finish()
{RUNNER}.DataflowRuntimeException: Dataflow pipeline failed. State: FAILED, Error:
{TRACE}
"""

JAVA_LOGGER = "May 04, 2026 10:05:02 AM org.apache.beam.runners.dataflow.DataflowPipelineJob log"
JAVA_CLIENT = f"""\
[INFO] --- exec:3.5.0:java (default-cli) @ harbour ---
{JAVA_LOGGER}
INFO: To access the Dataflow monitoring console, please navigate to {CONSOLE_URL}
Submitted job: {JOB_ID}
{JAVA_LOGGER}
SEVERE: 2026-05-04T10:05:01.001Z: {JAVA_TRACE}

{JAVA_LOGGER}
INFO: Job {JOB_ID} failed with status FAILED.
[\x1b[1;31mERROR\x1b[m] Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.5.0:java
[\x1b[1;31mERROR\x1b[m] Re-run Maven using the -X switch to enable full debug logging.
"""

GO_CLIENT = f"""\
2026/05/04 10:00:00 Submitted job: {JOB_ID}
2026/05/04 10:00:00 Console: {CONSOLE_URL}
2026/05/04 10:05:02 2026-05-04T10:05:01.001Z: JOB_MESSAGE_ERROR: {GO_TRACE}
2026/05/04 10:06:00 Failed to execute job: job {JOB_ID} failed
exit status 1
"""

GO_SLOG_CLIENT = "".join(
    f"time=2026-05-04T10:05:02.001Z level=INFO msg={json.dumps(message)}\n"
    for message in re.split(r"(?m)^2026/\S+ \S+ ", GO_CLIENT)[1:]
)


def prefix_lines(text: str, prefix: str, suffix: str = "") -> str:
    return "".join(f"{prefix}{line}{suffix}\n" for line in text.splitlines())


def make_airflow_2_log(text: str) -> str:
    stamp = "[2026-05-04, 10:05:02 UTC]"
    return (
        f"{stamp} {{taskinstance.py:1159}} INFO - Starting attempt 1 of 1\n"
        + prefix_lines(text, f"{stamp} {{beam.py:131}} WARNING - ")
        + f"{stamp} {{taskinstance.py:1937}} ERROR - Task failed with exception\n"
        + "Traceback (most recent call last):\n"
        + '  File "/opt/airflow/providers/apache/beam/hooks/beam.py", line 180, in run\n'
        + "airflow.exceptions.AirflowException: Apache Beam process failed with return code 1\n"
    )


def make_airflow_3_log(text: str) -> str:
    fields = {"timestamp": "2026-05-04T10:05:02.000100", "level": "error", "logger": "task.stderr"}
    return format_json_lines([{**fields, "event": line} for line in text.splitlines()])


def make_entry(
    text: str = TRACE, job_id: str = JOB_ID, number: int = 1, severity: str = "ERROR"
) -> dict[str, Any]:
    labels = {"job_id": job_id, "job_name": "j1", "project_id": "p1", "region": "us-central1"}
    return {
        "insertId": f"e{number}",
        "jsonPayload": {"message": text},
        "logName": "projects/p1/logs/dataflow.googleapis.com%2Fworker",
        "resource": {"labels": labels, "type": "dataflow_step"},
        "severity": severity,
        "timestamp": f"2026-05-04T10:05:{number:02}.001Z",
    }


def format_json_lines(records: list[Any]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def format_yaml(mapping: dict[str, Any], indent: str = "") -> str:
    lines = []
    for key, value in mapping.items():
        if isinstance(value, dict):
            lines.append(f"{indent}{key}:\n{format_yaml(value, indent + '  ')}")
        elif "\n" in value:
            lines.append(f"{indent}{key}: |-\n{prefix_lines(value, indent + '  ')}")
        else:
            lines.append(f"{indent}{key}: '{value}'\n")
    return "".join(lines)


def flatten(mapping: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in mapping.items():
        cells |= (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return cells


def format_csv(entries: list[dict[str, Any]], delimiter: str = ",") -> str:
    out = io.StringIO()
    rows = [flatten(entry) for entry in entries]
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def make_entry_files(entries: list[dict[str, Any]]) -> dict[str, str]:
    return {
        "array.json": json.dumps(entries, indent=2),
        "reply.json": json.dumps({"entries": entries}, indent=2),
        "sink.jsonl": format_json_lines(entries),
        "stream.yaml": "".join("---\n" + format_yaml(entry) for entry in entries),
        "download.csv": format_csv(entries),
    }


MESSAGE = {
    "id": "1792505377766",
    "messageImportance": "JOB_MESSAGE_ERROR",
    "messageText": TRACE,
    "time": "2026-05-04T10:05:01.001Z",
}
LAUNCHER_LINES = [
    {"container_id": "0a", "severity": "INFO", "time": "2026/05/04 10:01:00.000000"}
    | {"line": "exec.go:66", "message": line}
    for line in [*TRACE.splitlines(), "python failed with exit status 1"]
]

# Each holds TRACE once.
PYTHON_FILES = {
    **make_entry_files([make_entry("Starting", number=0, severity="INFO"), make_entry()]),
    "pasted.txt": TRACE,
    "fenced.md": f"```\n{TRACE}\n```\n",
    "client.log": PYTHON_CLIENT,
    "airflow-2.log": make_airflow_2_log(PYTHON_CLIENT),
    "airflow-3.log": make_airflow_3_log(PYTHON_CLIENT),
    "airflow-3.txt": prefix_lines(
        PYTHON_CLIENT, "[2026-05-04, 10:05:02] ERROR - ", ': chan="stderr": source="task"'
    ),
    "ci.log": prefix_lines(PYTHON_CLIENT, "2026-05-04T10:05:02.1234567Z "),
    "console-rows.txt": "2026-05-04 03:05:00.000 PDTStarting 1 workers\n"
    f"2026-05-04 03:05:01.001 PDTError message from worker: {' '.join(TRACE.split())}\n"
    "2026-05-04 03:06:00.000 PDTCleaning up.\n",
    "console-lines.txt": f"2026-05-04 10:05:00 UTC\nStarting\n2026-05-04 10:05:01 UTC\n{TRACE}\n",
    "explorer-rows.txt": prefix_lines(TRACE, "INFO 2026-05-04T10:05:01.001Z "),
    "console_logs": format_json_lines(LAUNCHER_LINES),
    "messages-reply.json": json.dumps({"jobMessages": [MESSAGE]}),
    "messages.yaml": "---\n" + format_yaml(MESSAGE),
    "logs-list.txt": f"d 2026-05-04T10:05:00 {JOB_ID}_0000011 Starting 1 workers\n"
    f"E 2026-05-04T10:05:01 {JOB_ID}_0000012 {TRACE}\n",
}
