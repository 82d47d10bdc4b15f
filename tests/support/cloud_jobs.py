"""The scripted server's Dataflow."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tests.support.cloud_errors import make_api_error
from tests.support.cloud_logging import Logging
from tests.support.loopback_http import Json, Reply, Request, make_json_reply

LISTED_FIELDS = (
    *("id", "name", "projectId", "location", "type", "jobMetadata"),
    *("currentState", "currentStateTime", "createTime", "startTime"),
)
SUMMARY_ENVIRONMENT = ("userAgent", "version", "shuffleMode", "usePublicIps")
FINAL_STATES = {f"JOB_STATE_{s}" for s in ("DONE", "FAILED", "CANCELLED", "UPDATED", "DRAINED")}
IMPORTANCE = [f"JOB_MESSAGE_{s}" for s in ("DEBUG", "DETAILED", "BASIC", "WARNING", "ERROR")]


@dataclass
class ServedJob:
    resource: Json
    messages: list[Json] = field(default_factory=list)
    metrics: Json = field(default_factory=dict)
    logs: list[Json] = field(default_factory=list)
    launch_error: str | None = None  # what JOB_VIEW_ALL is refused with
    autoscaling_events: list[Json] = field(default_factory=list)
    stages: list[Json] = field(default_factory=list)  # of executionDetails
    time_series: list[Json] = field(default_factory=list)  # unaggregated, in Cloud Monitoring

    @property
    def id(self) -> str:
        return str(self.resource["id"])

    @property
    def has_ended(self) -> bool:
        return self.resource.get("currentState") in FINAL_STATES


def parse_timestamp(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def get_documented_order(job: ServedJob) -> tuple[bool, datetime, str]:
    """Active jobs by creation time, then ended jobs by end time; to be reversed."""
    time = job.resource.get("currentStateTime" if job.has_ended else "createTime")
    return not job.has_ended, parse_timestamp(time or "1970-01-01T00:00:00Z"), job.id


def select_view(resource: Json, view: str | None) -> Json:
    """The fields of `resource` that Dataflow returns for `view`."""
    if view == "JOB_VIEW_ALL":
        return resource
    selected = {key: value for key, value in resource.items() if key != "steps"}
    if view != "JOB_VIEW_DESCRIPTION":
        selected.pop("pipelineDescription", None)
        environment = resource.get("environment", {})
        selected["environment"] = {k: v for k, v in environment.items() if k in SUMMARY_ENVIRONMENT}
    return selected


class Jobs:
    def __init__(self) -> None:
        self.by_id: dict[str, ServedJob] = {}
        self.page_size = 1000
        self.sort_key: Callable[[ServedJob], Any] = get_documented_order
        self.logging = Logging()  # .empty_page_count, .calls_per_minute
        self.unlisted_regions: set[str] = set()  # the list of all regions reports them as failed
        self.silent_regions: set[str] = set()  # and these fail when asked by themselves, too

    def get_page(self, key: str, items: list[Json], query: Json, default_size: int) -> Json:
        start = int(query.get("pageToken") or 0)
        end = start + min(int(query.get("pageSize") or default_size), self.page_size)
        return {key: items[start:end], "nextPageToken": str(end) if end < len(items) else None}

    def list_jobs(self, request: Request, project: str, region: str | None = None) -> Reply:
        if region in self.silent_regions:
            return make_api_error(503, "The service is currently unavailable.")
        failed = set() if region else self.unlisted_regions | self.silent_regions
        has_ended = {"ACTIVE": [False], "TERMINATED": [True]}.get(request.query.get("filter", ""))
        jobs = [
            job
            for job in self.by_id.values()
            if job.resource["projectId"] == project
            and region in (None, job.resource["location"])
            and job.resource["location"] not in failed
            and (has_ended is None or job.has_ended in has_ended)
            and request.query.get("name") in (None, job.resource["name"])
        ]
        jobs.sort(key=self.sort_key, reverse=True)
        listed = [{k: job.resource[k] for k in LISTED_FIELDS if k in job.resource} for job in jobs]
        failures = [{"name": name} for name in sorted(failed)]
        page = self.get_page("jobs", listed, request.query, 100)
        return make_json_reply({**page, "failedLocation": failures})

    def answer(self, request: Request, project: str, region: str, job_id: str) -> Reply:
        """For the job itself, its messages, its metrics and its stages."""
        job = self.by_id.get(job_id)
        if not job or (job.resource["projectId"], job.resource["location"]) != (project, region):
            return make_api_error(404, f"Information about job {job_id} could not be found.")
        if request.kind == "metrics":
            return make_json_reply(job.metrics)
        if request.kind == "stages":
            return make_json_reply(self.get_page("stages", job.stages, request.query, 100))
        if request.kind == "messages":
            least = IMPORTANCE.index(request.query.get("minimumImportance", IMPORTANCE[0]))
            messages = [m for m in job.messages if m["messageImportance"] in IMPORTANCE[least:]]
            if start_time := request.query.get("startTime"):
                messages = [
                    m for m in messages if parse_timestamp(m["time"]) >= parse_timestamp(start_time)
                ]
            page = self.get_page("jobMessages", messages, request.query, 100)
            events = [] if "pageToken" in request.query else job.autoscaling_events
            return make_json_reply({**page, "autoscalingEvents": events})
        view = request.query.get("view")
        if view == "JOB_VIEW_ALL" and job.launch_error:
            return make_api_error(400, job.launch_error, "FAILED_PRECONDITION")
        return make_json_reply(select_view(job.resource, view))

    def list_log_entries(self, request: Request) -> Reply:
        jobs = [(job.resource, job.logs) for job in self.by_id.values()]
        return self.logging.list_entries(request, jobs, self.page_size)
