"""The large graph as a running job with element counts, counters, lag, samples and two bugs."""

import json

from tests.support.cloud_jobs import ServedJob
from tests.support.cloud_server import CloudServer, get_samples_prefix
from tests.support.live_jobs import (
    START_TIME,
    WORKERS_READY,
    Json,
    format_time,
    make_entry,
    make_message,
    make_trace,
)
from tests.support.program import FIXTURES, read_records
from tests.support.sample_files import SampledElement, encode_response, print_element
from tests.support.time_series import make_ramp, make_series

LARGE_GRAPH = FIXTURES / "large-graph"
PARSE_STEP = "Parse/ParDo(ParseOrder)"
NESTED_STEP = "WriteOrders/_StreamToBigQuery/StreamInsertRows/ParDo(BigQueryWriteFn)"
# The ids in pipeline.pb of PARSE_STEP and its input.
PARSE_ID = "ref_AppliedPTransform_Parse-ParDo-ParseOrder-_14"
PARSE_INPUT_ID = "ref_PCollection_PCollection_7"


def make_metrics() -> list[Json]:
    updates = [
        (
            "dataflow/v1b3",
            "ElementCount",
            {"output_user_name": "-".join(output["pcollection"].rsplit(".", 1))},
            987_654 if index else 12_345_678,
        )
        for step in read_records("steps", LARGE_GRAPH)
        for index, output in enumerate(step["outputs"])
    ]
    updates.append(("user", "invalid_orders", {"step": PARSE_ID, "namespace": "orders"}, 987_654))
    return [
        {"name": {"origin": origin, "name": name, "context": context}, "scalar": count}
        for origin, name, context, count in updates
    ]


def encode_samples(trace: str) -> bytes:
    seconds = int(START_TIME.timestamp()) - 120
    healthy = [
        SampledElement(print_element(repr({"id": index, "country": "NL"})), seconds)
        for index in range(20)
    ]
    failing = [
        SampledElement(print_element(repr({"id": index})), seconds, trace, PARSE_ID, f"b{index}")
        for index in range(20, 23)
    ]
    return encode_response({PARSE_INPUT_ID: healthy + failing})


def add_unhealthy_large_job(cloud: CloudServer) -> ServedJob:
    resource = json.loads((LARGE_GRAPH / "job.json").read_bytes())
    resource |= {"createTime": format_time(600), "currentStateTime": format_time(598)}
    resource["environment"]["experiments"].append("enable_data_sampling")
    traces = [
        make_trace("KeyError: 'country'").replace("Weigh", PARSE_STEP),
        make_trace("TypeError: set is not JSON serializable", 90).replace("Weigh", NESTED_STEP),
    ]
    job = cloud.add_job(
        resource,
        messages=[make_message(WORKERS_READY, 597, "DETAILED")],
        logs=[make_entry(trace, minutes) for minutes in range(40, 0, -2) for trace in traces],
        metrics={"metricTime": format_time(0), "metrics": make_metrics()},
    )
    lag = [5] * 60 + make_ramp(5, 2400, 40)
    job.time_series = [make_series("system_lag", lag, START_TIME, job_id=job.id)]
    cloud.put(
        "gs://demo-temp/staging/pipeline.pb",
        (LARGE_GRAPH / "pipeline.pb").read_bytes(),
        format_time(601),
    )
    cloud.put(f"{get_samples_prefix(job.resource)}/1", encode_samples(traces[0]), format_time(1))
    return job
