"""Names a remote runner in each way that code can, and prints what became of each pipeline."""

from collections.abc import Callable
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners import DataflowRunner

# Nothing listens on this port, so a failing guard reaches nothing.
CLOSED_ENDPOINT = "127.0.0.1:9"


def make_options(**extra: str) -> Any:
    return PipelineOptions(
        [],
        dataflow_endpoint=f"http://{CLOSED_ENDPOINT}",
        no_auth=True,
        job_server_timeout=1,
        **extra,
    )


def add_steps(pipeline: Any) -> Any:
    _ = pipeline | beam.Create(["ran"]) | beam.Map(print)
    return pipeline


def run_with(runner: Any = None, **options: str) -> None:
    add_steps(beam.Pipeline(runner, make_options(**options))).run().wait_until_finish()


def call_runner() -> None:
    pipeline = add_steps(beam.Pipeline(options=make_options()))
    DataflowRunner().run_pipeline(pipeline, make_options()).wait_until_finish()


ATTEMPTS: list[Callable[[], None]] = [
    lambda: run_with("DataflowRunner"),
    lambda: run_with(DataflowRunner()),
    lambda: add_steps(beam.Pipeline(options=make_options(runner="dataflow"))).run(),
    lambda: run_with("PortableRunner", job_endpoint=CLOSED_ENDPOINT),
    call_runner,
]

if __name__ == "__main__":
    import signal

    # dfpeek stops the command at the first refusal.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for attempt in ATTEMPTS:
        try:
            attempt()
        except SystemExit:
            print("refused", flush=True)
