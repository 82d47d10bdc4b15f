"""Cloud Monitoring's series and the autoscaling events for a recorded streaming run.

No recorder measures them: they are generated from a seed, to agree with the run's story.
"""

import random
from datetime import timedelta

from dataflow_graph import Graph
from dataflow_replies import WORKERS_READY, Json, Run, format_rfc3339

from tests.support.time_series import make_autoscaling_event, make_series

FIRST_MINUTE = WORKERS_READY // timedelta(minutes=1)
STALLED_BYTES_PER_MINUTE = 80_000_000
# Minutes after a stall begins, and the worker count from then on.
STALL_SCALING = [(6, 2), (14, 4), (25, 8)]


def make_time_series(run: Run, graph: Graph) -> Json:
    """The document that dfpeek joins from its queries."""
    draw = random.Random(run.facts["id"])
    last_minute, stall = run.duration // timedelta(minutes=1), run.facts.get("stall")
    end = run.created + timedelta(minutes=last_minute)
    stall_minute = stall["minute"] if stall else last_minute
    stalled = [max(minute - stall_minute, 0) for minute in range(FIRST_MINUTE, last_minute + 1)]
    source = graph.stages[0].name
    slowest = graph.stage_of(stall["step"]).name if stall else graph.stages[-1].name
    lag = [draw.randrange(2, 9) + 60 * minutes for minutes in stalled]
    age = [value + draw.randrange(10, 25) for value in lag]
    backlog = [draw.randrange(40_000, 90_000) + STALLED_BYTES_PER_MINUTE * m for m in stalled]
    rate = 600_000 if stall else 60
    counts = [rate * draw.uniform(0.9, 1.1) * max(0.75**minutes, 0.08) for minutes in stalled]
    job = {"job_id": run.facts["id"]}
    series = [
        make_series("per_stage_system_lag", lag, end, stage=slowest, **job),
        make_series("per_stage_data_watermark_age", age, end, stage=slowest, **job),
        make_series("backlog_bytes", backlog, end, stage=source, **job),
        make_series("elements_produced_count", counts, end, **job),
    ]
    if stall:
        cause = "Long processing time operations"
        series.append(
            make_series("is_bottleneck", [True] * 30, end, stage=slowest, likely_cause=cause, **job)
        )
    return {"endTime": format_rfc3339(end), "timeSeries": series}


def make_autoscaling_events(run: Run) -> list[Json]:
    changes = [(FIRST_MINUTE, 1)]
    if stall := run.facts.get("stall"):
        changes += [(stall["minute"] + delay, count) for delay, count in STALL_SCALING]
    return [
        make_autoscaling_event(format_rfc3339(run.created + timedelta(minutes=minute)), count)
        for minute, count in changes
    ]
