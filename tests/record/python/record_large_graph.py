"""Records tests/fixtures/large-graph with a dry run of Beam's DataflowRunner, without a network.

Also lists the SDK's own options. Needs apache-beam[gcp].
Usage: record_large_graph.py tests/fixtures/large-graph job/beam_python_options.txt
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner
from apache_beam.runners.dataflow.internal import apiclient

CLOSED_ADDRESS = "127.0.0.1:9"
SCHEMA = "id:STRING,qty:INTEGER"
ARGUMENTS = """
    --project=demo-project --region=europe-west1 --job_name=orders-to-bigquery --streaming
    --temp_location=gs://demo-temp/tmp --staging_location=gs://demo-temp/staging
    --service_account_email=etl@demo-project.iam.gserviceaccount.com --machine_type=n2-standard-4
    --dataflow_endpoint=http://localhost --sdk_location=container --no_auth --dry_run=True
    --input_pattern=gs://demo-input/orders-*.json
"""


class OrderOptions(PipelineOptions):
    @classmethod
    def _add_argparse_args(cls, parser: Any) -> None:
        parser.add_argument("--input_pattern")


class ParseOrder(beam.DoFn):
    def display_data(self) -> dict[str, Any]:
        return {"schema_version": 3, "registry_password": "correct-horse-battery"}

    def process(self, line: str) -> Iterator[Any]:
        try:
            yield json.loads(line)
        except ValueError as error:
            yield beam.pvalue.TaggedOutput("invalid", {"line": line, "error": str(error)})


def build_pipeline(pipeline: beam.Pipeline, input_pattern: str) -> None:
    backfill = pipeline | "ReadBackfill" >> beam.io.ReadFromText(input_pattern, validate=False)
    live = (
        pipeline
        | "ReadOrders" >> beam.io.ReadFromPubSub(topic="projects/demo-project/topics/orders")
        | "Decode" >> beam.Map(bytes.decode)
    )
    parsed = (
        (backfill, live)
        | "Merge" >> beam.Flatten()
        | "Parse" >> beam.ParDo(ParseOrder()).with_outputs("invalid", main="orders")
    )
    written = parsed.orders | "WriteOrders" >> beam.io.WriteToBigQuery(
        "demo-project:shop.orders", schema=SCHEMA, method="STREAMING_INSERTS"
    )
    parsed.orders | "ArchiveOrders" >> beam.io.WriteToBigQuery(
        "demo-project:archive.orders", schema=SCHEMA, method="FILE_LOADS", triggering_frequency=3600
    )
    rejected = written.failed_rows_with_errors | "FormatRejected" >> beam.MapTuple(
        lambda _, row, errors: {"line": json.dumps(row), "error": str(errors)}
    )
    (
        (parsed.invalid, rejected)
        | "MergeDeadLetters" >> beam.Flatten()
        | "WriteDeadLetters"
        >> beam.io.WriteToBigQuery(
            "demo-project:shop.dead_letters",
            schema="line:STRING,error:STRING",
            method="FILE_LOADS",
            triggering_frequency=300,
        )
    )


def strip_payloads(pipeline: beam_runner_api_pb2.Pipeline) -> None:
    """Removes pickles, coders and environments, which are most of the size."""
    for transform in pipeline.components.transforms.values():
        if transform.HasField("spec"):
            transform.spec.payload = b""
        transform.annotations.clear()
    for name in ("coders", "environments", "windowing_strategies"):
        pipeline.components.ClearField(name)


def list_beam_options() -> list[str]:
    """In lower case and without underscores, as job/template.c compares them."""
    names = set(PipelineOptions([]).get_all_options()) - {"input_pattern"}
    # Pipelines that read Kafka define this name too, so only Beam's default is internal.
    names = names - {"bootstrap_servers"} | {"bootstrap_servers=localhost:9092"}
    return sorted(name.replace("_", "").lower() for name in names)


def reject_network_access(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError(f"the recorder must run offline, but called {event}{arguments}")


def main() -> None:
    output_directory = Path(sys.argv[1])
    os.environ.update(GCE_METADATA_HOST=CLOSED_ADDRESS, GCE_METADATA_IP=CLOSED_ADDRESS)
    sys.addaudithook(reject_network_access)
    options = OrderOptions(ARGUMENTS.split())
    runner = DataflowRunner()
    pipeline = beam.Pipeline(runner, options)
    build_pipeline(pipeline, options.input_pattern)
    pipeline.run()
    environment = apiclient.Environment(
        [], options, "8", "gs://demo-temp/staging/pipeline.pb", runner.proto_pipeline
    ).proto
    # The service assigns the id, state and times.
    job = {
        "id": "2026-03-20_01_00_00-1234567890123456789",
        "projectId": "demo-project",
        "location": "europe-west1",
        "name": "orders-to-bigquery",
        "type": "JOB_TYPE_STREAMING",
        "currentState": "JOB_STATE_RUNNING",
        "createTime": "2026-03-20T08:00:00Z",
        "environment": json.loads(
            type(environment).to_json(environment, use_integers_for_enums=False)
        ),
    }
    strip_payloads(runner.proto_pipeline)
    output_directory.mkdir(exist_ok=True)
    (output_directory / "job.json").write_text(json.dumps(job, indent=1, sort_keys=True) + "\n")
    (output_directory / "pipeline.pb").write_bytes(
        runner.proto_pipeline.SerializeToString(deterministic=True)
    )
    Path(sys.argv[2]).write_text("\n".join(list_beam_options()) + "\n")
    print(len(runner.proto_pipeline.components.transforms), "transforms")


if __name__ == "__main__":
    main()
