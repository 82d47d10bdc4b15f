"""The scripted server's Cloud Logging: entries.list, with its filter, paging and quota."""

import json
import time
import zlib
from collections.abc import Iterable
from itertools import islice

from tests.support.cloud_errors import make_api_error
from tests.support.cloud_log_filter import FilterError, compile_filter, parse_time
from tests.support.loopback_http import Json, Reply, Request, make_json_reply

MAX_PAGE_SIZE = 1000
ORDERS = ("timestamp asc", "timestamp desc")


def add_resource(entry: Json, job: Json) -> Json:
    """The entry with the resource that every entry of the job has, which tests may omit."""
    resource = entry.get("resource", {})
    labels = {"job_id": job["id"]} | resource.get("labels", {})
    return entry | {"resource": resource | {"type": "dataflow_step", "labels": labels}}


def add_defaults(entry: Json, job: Json) -> Json:
    return {"severity": "DEFAULT"} | add_resource(entry, job)


class Logging:
    def __init__(self) -> None:
        self.empty_page_count = 0  # empty pages with a token that precede each query's entries
        self.calls_per_minute: int | None = None  # the service allows 60
        self.call_times: list[float] = []

    def is_over_quota(self) -> bool:
        now = time.monotonic()
        self.call_times = [start for start in self.call_times if now - start < 60]
        if self.calls_per_minute is not None and len(self.call_times) >= self.calls_per_minute:
            return True
        self.call_times.append(now)
        return False

    def list_entries(
        self, request: Request, jobs: Iterable[tuple[Json, list[Json]]], max_page_size: int
    ) -> Reply:
        """`jobs` holds each job's resource and log entries."""
        if self.is_over_quota():
            return make_api_error(429, "Quota exceeded for quota metric 'Read requests'.")
        query = json.loads(request.body)
        order, log_filter = query.get("orderBy") or ORDERS[0], query.get("filter", "")
        page_size = int(query.get("pageSize") or 50)
        if not query.get("resourceNames") or order not in ORDERS or page_size > MAX_PAGE_SIZE:
            return make_api_error(400, "Invalid resourceNames, orderBy or pageSize.")
        try:
            matches = compile_filter(log_filter)
        except FilterError as error:
            return make_api_error(400, str(error))

        # A token is valid only for its query. "0" is the first page of any.
        checksum = str(zlib.crc32(f"{order} {log_filter}".encode()))
        token = query.get("pageToken") or "0"
        token_checksum, empty_count, start = (f"{checksum}/0/0" if token == "0" else token).split(
            "/"
        )
        if token_checksum != checksum:
            return make_api_error(400, "page_token doesn't match arguments from the request.")
        if int(empty_count) < self.empty_page_count:
            return make_json_reply({"nextPageToken": f"{checksum}/{int(empty_count) + 1}/0"})

        entries = [
            (entry, resource)
            for resource, logs in jobs
            if f"projects/{resource['projectId']}" in query["resourceNames"]
            for entry in logs
        ]
        entries.sort(
            key=lambda pair: (parse_time(pair[0]["timestamp"]), pair[0].get("insertId", "")),
            reverse=order == "timestamp desc",
        )
        page_size = min(page_size, max_page_size)
        matching = (
            i for i in range(int(start), len(entries)) if matches(add_defaults(*entries[i]))
        )
        indexes = list(islice(matching, page_size + 1))
        return make_json_reply(
            {
                "entries": [add_resource(*entries[index]) for index in indexes[:page_size]],
                "nextPageToken": f"{checksum}/{empty_count}/{indexes[-1]}"
                if len(indexes) > page_size
                else None,
            }
        )
