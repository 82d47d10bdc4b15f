"""Builds Cloud Monitoring series and autoscaling events, for tests and for the demo's jobs."""

from collections.abc import Sequence
from datetime import datetime

from tests.support.cloud_monitoring import make_point
from tests.support.loopback_http import Json


def make_series(metric: str, values: Sequence[float], end: datetime, **labels: str) -> Json:
    """`values` are a minute apart, oldest first, and the last is at `end`."""
    value_type = "BOOL" if metric == "is_bottleneck" else "INT64"
    is_delta = metric.endswith("_count")
    points = []
    for age, value in enumerate(reversed(values)):
        point = make_point(end.timestamp() - 60 * age, value_type, value)
        if is_delta:
            start = make_point(end.timestamp() - 60 * (age + 1), value_type, value)
            point["interval"]["startTime"] = start["interval"]["startTime"]
        points.append(point)
    return {
        "metric": {"type": f"dataflow.googleapis.com/job/{metric}", "labels": labels},
        "resource": {"type": "dataflow_job"},
        "metricKind": "DELTA" if is_delta else "GAUGE",
        "valueType": value_type,
        "points": points,
    }


def make_ramp(first: float, last: float, count: int) -> list[float]:
    return [first + (last - first) * index / (count - 1) for index in range(count)]


def make_autoscaling_event(time: str, worker_count: int) -> Json:
    return {
        "time": time,
        "eventType": "CURRENT_NUM_WORKERS_CHANGED",
        "currentNumWorkers": str(worker_count),
    }
