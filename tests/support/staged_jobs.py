"""A job of two fused stages for the scripted server, with sampling off."""

from datetime import timedelta
from itertools import pairwise
from typing import Any

from tests.support.cloud_jobs import ServedJob
from tests.support.cloud_server import CloudServer
from tests.support.live_jobs import (
    START_TIME,
    WORKERS_READY,
    Json,
    make_job,
    make_message,
)
from tests.support.time_series import make_series

# Listed downstream first, and named against their order, so that only the graph gives the order.
STAGES = [("F7", "S01", ["Group", "Weigh", "Store"]), ("F56", "S16", ["Read", "Parse"])]
STEPS = ["Read", "Parse", "Group", "Weigh", "Store"]


def add_staged_job(
    cloud: CloudServer, state: str = "RUNNING", age_minutes: float = 4000, **changes: Any
) -> ServedJob:
    inputs = {step: [f"{producer}.out0"] for producer, step in pairwise(STEPS)}
    description = {
        "originalPipelineTransform": [
            {
                "name": step,
                "inputCollectionName": inputs.get(step, []),
                "outputCollectionName": [f"{step}.out0"],
            }
            for step in STEPS
        ],
        "executionPipelineStage": [
            {
                "name": name,
                "id": id_,
                "componentTransform": [{"originalTransform": s} for s in steps],
            }
            for name, id_, steps in STAGES
        ],
    }
    resource = make_job(state, age_minutes, options={"max_num_workers": 8})
    return cloud.add_job(
        resource | {"pipelineDescription": description} | changes,
        messages=[make_message(WORKERS_READY, age_minutes - 2, "DETAILED")],
    )


def make_recent_series(metric: str, values: list[Any], delay: int = 3, **labels: str) -> Json:
    """The last point is `delay` minutes old."""
    return make_series(metric, values, START_TIME - timedelta(minutes=delay), **labels)
