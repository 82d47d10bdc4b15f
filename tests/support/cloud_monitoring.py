"""The scripted server's Cloud Monitoring: timeSeries.list."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from tests.support.cloud_errors import make_api_error
from tests.support.loopback_http import Json, Reply, Request, make_json_reply

FILTER = re.compile(
    r'metric\.type="(dataflow\.googleapis\.com/job/\w+)"(?: AND metric\.labels\.job_id="([^"]+)")?'
)
REDUCERS = {"REDUCE_MAX": max, "REDUCE_SUM": sum}
VALUE_KEYS = {"INT64": "int64Value", "DOUBLE": "doubleValue", "BOOL": "boolValue"}


def parse_seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def make_point(seconds: float, value_type: str, value: Any) -> Json:
    """A gauge's point. The API encodes an int64 as a string."""
    time = datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    encoded = str(int(value)) if value_type == "INT64" else value
    return {
        "interval": {"startTime": time, "endTime": time},
        "value": {VALUE_KEYS[value_type]: encoded},
    }


def is_aligner_valid(aligner: str, series: Json) -> bool:
    return {
        "ALIGN_MAX": series["valueType"] != "BOOL",
        "ALIGN_NEXT_OLDER": series["metricKind"] == "GAUGE",
        "ALIGN_RATE": series["metricKind"] == "DELTA",
    }.get(aligner, False)


def align_points(series: Json, aligner: str, end: float, period: int) -> dict[float, Any]:
    """Periods are counted back from `end`."""
    buckets: dict[float, list[Any]] = defaultdict(list)
    for point in series["points"]:
        (value,) = point["value"].values()
        age = end - parse_seconds(point["interval"]["endTime"])
        buckets[end - age // period * period].append(int(value) if type(value) is str else value)
    if aligner == "ALIGN_RATE":
        return {time: sum(values) / period for time, values in buckets.items()}
    return {
        t: max(values) if aligner == "ALIGN_MAX" else values[0] for t, values in buckets.items()
    }


def aggregate_series(matches: list[Json], query: Json, end: float, period: int) -> list[Json]:
    aligner, reducer = query["aggregation.perSeriesAligner"], "aggregation.crossSeriesReducer"
    group_by = query.get("aggregation.groupByFields", "").removeprefix("metric.labels.")
    groups: dict[str, dict[float, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for series in matches:
        labels = series["metric"]["labels"]
        if reducer in query:
            labels = {key: value for key, value in labels.items() if key == group_by}
        for time, value in align_points(series, aligner, end, period).items():
            groups[json.dumps(labels)][time].append(value)
    reduce: Any = REDUCERS[query.get(reducer, "REDUCE_MAX")]
    value_type = "DOUBLE" if aligner == "ALIGN_RATE" else matches[0]["valueType"]
    return [
        {
            "metric": {"type": matches[0]["metric"]["type"], "labels": json.loads(key)},
            "resource": matches[0]["resource"],
            "metricKind": "GAUGE",
            "valueType": value_type,
            "points": [make_point(t, value_type, reduce(values[t])) for t in sorted(values)[::-1]],
        }
        for key, values in groups.items()
    ]


class Monitoring:
    def __init__(self) -> None:
        self.page_size = 100_000  # in points, so that a series can span pages
        self.applies_aggregation = True
        self.extra_fields: Json = {}  # such as executionErrors

    def make_page(self, matches: list[Json], query: Json) -> Reply:
        start = int(query.get("pageToken") or 0)
        end, offset, page = start + self.page_size, 0, []
        for series in matches:
            if points := series["points"][max(start - offset, 0) : max(end - offset, 0)]:
                page.append(series | {"points": points})
            offset += len(series["points"])
        token = str(end) if end < offset else None
        return make_json_reply({"timeSeries": page, "nextPageToken": token, **self.extra_fields})

    def list_time_series(self, request: Request, series_by_job: Mapping[str, list[Json]]) -> Reply:
        query = request.query
        match = FILTER.fullmatch(query.get("filter", ""))
        if not match or "interval.endTime" not in query:
            return make_api_error(400, "The filter must name one metric type, with an interval.")
        end = parse_seconds(query["interval.endTime"])
        start = parse_seconds(query.get("interval.startTime", query["interval.endTime"]))
        aligner = query.get("aggregation.perSeriesAligner")
        period = int(query.get("aggregation.alignmentPeriod", "0s").removesuffix("s"))
        if start > end or (aligner and period < 60):
            return make_api_error(400, "The interval or the alignment period is invalid.")
        matches = []
        job_ids = [match[2]] if match[2] else list(series_by_job)
        for series in (one for job_id in job_ids for one in series_by_job.get(job_id, [])):
            if series["metric"]["type"] != match[1]:
                continue
            if aligner and not is_aligner_valid(aligner, series):
                return make_api_error(400, "The aligner cannot be applied to this metric.")
            points = series["points"]
            points = [p for p in points if start < parse_seconds(p["interval"]["endTime"]) <= end]
            matches.append(series | {"points": points})
        if matches and aligner and self.applies_aggregation:
            matches = aggregate_series(matches, query, end, period)
        return self.make_page(matches, query)
