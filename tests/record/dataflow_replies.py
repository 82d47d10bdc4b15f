"""Replies of the Dataflow and Cloud Logging APIs for a recorded run."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from dataflow_graph import Graph, Stage, Step

Json = dict[str, Any]

PROJECT = "demo-project"
TEMP = "gs://demo-temp/tmp"
STAGING = "gs://demo-temp/staging"
EXPERIMENTS = [
    "beam_fn_api",
    "enable_always_on_exception_sampling",
    "enable_data_sampling",
    "enable_data_sampling_telemetry",
    "use_portable_job_submission",
    "use_runner_v2",
    "use_unified_worker",
]
WORKERS_READY = timedelta(minutes=3)
WORK_DONE = timedelta(minutes=17)
STOPPED = timedelta(minutes=18, seconds=12)
SITE_PACKAGES = "/usr/local/lib/python3.14/site-packages"
LOGGERS = {
    "python": f"{SITE_PACKAGES}/apache_beam/runners/worker/sdk_worker.py:323",
    "java": "org.apache.beam.fn.harness.control.BeamFnControlClient",
    "go": "github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness/harness.go",
}


def format_rfc3339(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def drop_empty_fields(fields: Json) -> Json:
    """Google's APIs leave out unset fields and empty lists."""
    return {key: value for key, value in fields.items() if value}


@dataclass
class Failure:
    time: datetime
    error: Json


class Run:
    """A recorder's run.json. It may add "options" and "labels" for the Job resource."""

    def __init__(self, facts: Json) -> None:
        self.facts = facts
        self.created = datetime.fromisoformat(facts["created"])
        self.duration = timedelta(minutes=facts["minutes"]) if "minutes" in facts else WORK_DONE
        self.state = facts["state"].removeprefix("JOB_STATE_")
        self.worker = f"{facts['name']}-{self.created:%m%d%H%M}-k7qd-harness-x2vn"

    def make_progress_time(self, progress: float) -> datetime:
        return self.created + WORKERS_READY + (WORK_DONE - WORKERS_READY) * progress

    def list_failures(self, sampled: dict[str, datetime]) -> list[Failure]:
        """Errors happen just after their samples; those without one are spread over the run."""
        errors = self.facts.get("errors", [])
        failures = []
        for number, error in enumerate(errors):
            unsampled = self.make_progress_time((number + 1) / (len(errors) + 1))
            time = sampled.get(error["instruction_id"], unsampled) + timedelta(milliseconds=4)
            failures.append(Failure(time, error))
        return sorted(failures, key=lambda failure: failure.time)


def make_sdk_options(run: Run) -> tuple[str, Json]:
    """The temp location and sdkPipelineOptions, each as that SDK submits it."""
    name, sdk = run.facts["name"], run.facts["sdk"]
    own = run.facts.get("options", {})
    streaming = run.facts["type"] == "streaming"
    common = {"project": PROJECT, "region": run.facts["region"], "experiments": EXPERIMENTS}
    epoch = run.created.timestamp()
    if sdk == "go":
        model = f"{STAGING}/go-1-{int(epoch)}000000000/model"
        options = {**common, "tempLocation": TEMP, "pipelineUrl": model}
        return TEMP, {"options": options, "beam:option:go_options:v1": {"options": own}}
    if sdk == "java":
        temp = TEMP
        digest = hashlib.sha256(run.facts["id"].encode()).hexdigest()[:43]
        options = {
            "jobName": name,
            "runner": "org.apache.beam.runners.dataflow.DataflowRunner",
            "gcpTempLocation": temp,
            "tempLocation": temp,
            "stagingLocation": STAGING,
            "pipelineUrl": f"{STAGING}/pipeline-{digest}.pb",
            "templateLocation": None,
        }
    else:
        temp, staging = (f"{root}/{name}.{epoch:f}" for root in (TEMP, STAGING))
        options = {
            "job_name": name,
            "runner": "DataflowRunner",
            "temp_location": temp,
            "staging_location": staging,
            "pipelineUrl": f"{staging}/pipeline.pb",
        }
    prefix = temp.replace("gs://", "storage.googleapis.com/")
    return prefix, {"options": {**common, **options, "streaming": streaming, **own}}


def make_transform_summary(step: Step, graph: Graph) -> Json:
    return drop_empty_fields(
        {
            "kind": step.kind,
            "id": step.id,
            "name": step.name,
            "outputCollectionName": [graph.outputs[output].name for output in step.outputs],
            "inputCollectionName": [graph.outputs[source].name for source in step.inputs],
        }
    )


def make_stage_summary(stage: Stage, graph: Graph) -> Json:
    outputs = [graph.outputs[output] for step in stage.steps for output in step.outputs]
    return drop_empty_fields(
        {
            "name": stage.name,
            "id": stage.id,
            "kind": "PAR_DO_KIND",
            "componentTransform": [
                {"userName": step.name, "name": step.id, "originalTransform": step.name}
                for step in stage.steps
            ],
            "componentSource": [
                {
                    "userName": output.metric_name,
                    "name": f"{output.step.id}.out{output.index}",
                    "originalTransformOrCollection": output.name,
                }
                for output in outputs
            ],
        }
    )


def make_stage_states(run: Run, graph: Graph) -> list[Json]:
    states = [run.state] * len(graph.stages)
    if run.state == "FAILED" and run.facts.get("errors"):
        failed = graph.stages.index(graph.stage_of(run.facts["errors"][-1]["step"]))
        states = ["DONE"] * failed + ["FAILED"] + ["PENDING"] * (len(states) - failed - 1)
    return [
        {"executionStageName": stage.name, "executionStageState": f"JOB_STATE_{state}"}
        for stage, state in zip(graph.stages, states, strict=True)
    ]


def make_job_resource(run: Run, graph: Graph) -> Json:
    """The reply to a get with JOB_VIEW_ALL."""
    facts = run.facts
    temp_prefix, options = make_sdk_options(run)
    state_time = run.created + (timedelta(seconds=9) if run.state == "RUNNING" else STOPPED)
    sdk_version = {
        "version": facts["sdk_version"],
        "versionDisplayName": facts["sdk_name"],
        "sdkSupportStatus": "SUPPORTED",
    }
    return drop_empty_fields(
        {
            "id": facts["id"],
            "projectId": PROJECT,
            "name": facts["name"],
            "type": f"JOB_TYPE_{facts['type'].upper()}",
            "environment": {
                "tempStoragePrefix": temp_prefix,
                "experiments": EXPERIMENTS,
                "userAgent": {"name": facts["sdk_name"], "version": facts["sdk_version"]},
                "sdkPipelineOptions": options,
            },
            "currentState": f"JOB_STATE_{run.state}",
            "currentStateTime": format_rfc3339(state_time),
            "createTime": format_rfc3339(run.created),
            "startTime": format_rfc3339(run.created),
            "location": facts["region"],
            "labels": facts.get("labels"),
            "pipelineDescription": {
                "originalPipelineTransform": [
                    make_transform_summary(s, graph) for s in graph.steps
                ],
                "executionPipelineStage": [make_stage_summary(s, graph) for s in graph.stages],
            },
            "stageStates": make_stage_states(run, graph),
            "jobMetadata": {"sdkVersion": sdk_version},
        }
    )


def make_metrics(run: Run, graph: Graph) -> Json:
    """Every count comes twice, the second time marked as tentative."""
    time = format_rfc3339(run.created + run.duration)
    updates = []
    for pcollection_id, count in sorted(run.facts.get("element_counts", {}).items()):
        name = graph.outputs[pcollection_id].metric_name
        context = {"output_user_name": name, "original_name": f"{name}-ElementCount"}
        for marks in ({}, {"tentative": "true"}):
            key = {"origin": "dataflow/v1b3", "name": "ElementCount", "context": context | marks}
            updates.append({"name": key, "scalar": count, "updateTime": time})
    step_ids = {step.name: step.id for step in graph.steps}
    for step, namespace, name, count in run.facts.get("user_counters", []):
        context = {"step": step_ids[step], "namespace": namespace}
        for marks in ({}, {"tentative": "true"}):
            key = {"origin": "user", "name": name, "context": context | marks}
            updates.append({"name": key, "scalar": count, "updateTime": time})
    return drop_empty_fields({"metricTime": time, "metrics": updates})


def make_messages(run: Run, graph: Graph, failures: list[Failure]) -> list[Json]:
    """The job's life, with the first worker error of each bug. The logs have them all."""
    second = timedelta(seconds=1)
    events = [
        (run.created + 4 * second, "BASIC", f"Starting 1 workers in {run.facts['region']}..."),
        (run.created + WORKERS_READY - second, "DETAILED", "Workers have started successfully."),
    ]
    firsts: dict[tuple[Any, ...], Failure] = {}
    for failure in failures:
        firsts.setdefault(tuple(failure.error[k] for k in ("step", "type", "line")), failure)
    for failure in firsts.values():
        text = f"Error message from worker: generic::unknown: {failure.error['returned']}"
        events.append((failure.time + second, "ERROR", text))
    if run.state == "FAILED" and failures:
        stage = graph.stage_of(run.facts["errors"][-1]["step"])
        fused = "+".join(step.name for step in stage.steps)
        text = (
            f"Workflow failed. Causes: {stage.id}:{fused} failed., The job failed because a work "
            "item has failed 4 times. Look in previous log entries for the cause of each one of "
            "the 4 failures."
        )
        events.append((run.created + WORK_DONE + 5 * second, "ERROR", text))
    if run.state != "RUNNING":
        events.append((run.created + WORK_DONE + 6 * second, "BASIC", "Stopping worker pool..."))
        events.append((run.created + STOPPED - second, "BASIC", "Worker pool stopped."))
    return [
        {
            "id": f"{run.facts['id']}_{number:05}",
            "time": format_rfc3339(time),
            "messageText": text,
            "messageImportance": f"JOB_MESSAGE_{importance}",
        }
        for number, (time, importance, text) in enumerate(sorted(events))
    ]


def make_worker_payload(run: Run, error: Json) -> Json:
    """Java logs its trace beside the message; Python and Go log theirs inside it."""
    sdk = run.facts["sdk"]
    payload = {"job": run.facts["id"], "worker": run.worker, "logger": LOGGERS[sdk]}
    if sdk == "java":
        return {**payload, "message": error["message"], "exception": error["logged"]}
    return {**payload, "message": error["logged"]}


def make_log_entries(run: Run, failures: list[Failure], job_messages: list[Json]) -> Json:
    """The reply to entries:list for the job's errors and recorded warnings, newest first."""
    warnings = run.facts.get("warnings", [])
    found: list[tuple[str, str, Json]] = [
        (
            format_rfc3339(failure.time),
            "worker",
            {"jsonPayload": make_worker_payload(run, failure.error)},
        )
        for failure in failures
    ]
    found += [
        (message["time"], "job-message", {"textPayload": message["messageText"]})
        for message in job_messages
        if message["messageImportance"] == "JOB_MESSAGE_ERROR"
    ]
    timed_warnings = [
        (format_rfc3339(run.make_progress_time(number / len(warnings))), text)
        for number, text in enumerate(warnings)
    ] + [(lull["time"], lull["text"]) for lull in run.facts.get("stall", {}).get("warnings", [])]
    found += [
        (
            time,
            "worker",
            {"severity": "WARNING", "jsonPayload": {"worker": run.worker, "message": text}},
        )
        for time, text in timed_warnings
    ]
    labels = {
        "project_id": PROJECT,
        "region": run.facts["region"],
        "job_id": run.facts["id"],
        "job_name": run.facts["name"],
        "step_id": "",
    }
    entries = [
        {
            "insertId": f"{log}-{number}",
            "logName": f"projects/{PROJECT}/logs/dataflow.googleapis.com%2F{log}",
            "resource": {"type": "dataflow_step", "labels": labels},
            "timestamp": time,
            "severity": "ERROR",
            **payload,
        }
        for number, (time, log, payload) in enumerate(sorted(found, key=lambda entry: entry[0]))
    ]
    return drop_empty_fields({"entries": entries[::-1]})
