"""Writes what the sampler and the worker gave as a raw directory, for assemble.py."""

import json
import re
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import apache_beam as beam
from apache_beam.internal.cloudpickle_pickler import DEFAULT_CONFIG
from apache_beam.pipeline import Pipeline
from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from apache_beam.runners.runner import group_by_key_input_visitor
from apache_beam.transforms.environments import DockerEnvironment
from runner import Runner

from tests.support.python_values import Json, element_to_json

CONTAINER_PATHS = {
    str(Path(__file__).resolve().parent / "app"): "/app",
    sysconfig.get_path("purelib"): "/usr/local/lib/python3.14/site-packages",
    sysconfig.get_path("stdlib"): "/usr/local/lib/python3.14",
}
USER_FRAME = re.compile(r'File "(/app/[^"]+)", line (\d+)')


def as_in_container(text: str) -> str:
    for local, container in CONTAINER_PATHS.items():
        text = text.replace(local, container)
    return text


def move_dead_letter_paths(value: Any) -> Any:
    """An output of with_exception_handling with a container's paths; None for any other value."""
    match value:
        case (payload, (type() as kind, str(text), list(lines))):
            return payload, (kind, text, [as_in_container(line) for line in lines])
    return None


def pipeline_proto(pipeline: Pipeline) -> beam_runner_api_pb2.Pipeline:
    pipeline.visit(group_by_key_input_visitor())
    image = f"apache/beam_python3.14_sdk:{beam.__version__}"
    return pipeline.to_runner_api(default_environment=DockerEnvironment(image))


@dataclass
class Recording:
    """`guilty` gives, per type of exception, the field that the recorded bug is about."""

    directory: Path
    pipeline: Pipeline
    runner: Runner
    guilty: dict[str, str]

    def __post_init__(self) -> None:
        (self.directory / "coded").mkdir(parents=True, exist_ok=True)
        self._files = 0
        self._rows: list[Json] = []
        self._causes: dict[str, Json] = {}

    def flush(self) -> list[Json]:
        """Save the samples taken since the last flush, and return their rows."""
        response = self.runner.harness.sampler.samples()
        name = f"{self._files:03}.pb"
        self._files += 1
        rows = []
        for pcollection_id, samples in sorted(response.element_samples.items()):
            coder = self.runner.coder(pcollection_id).get_impl()
            for index, sample in enumerate(samples.elements):
                element = coder.decode_nested(sample.element)
                if (moved := move_dead_letter_paths(element.value)) is not None:
                    element = element.with_value(moved)
                    sample.element = coder.encode_nested(element)
                cause = self._cause(sample.exception) if sample.HasField("exception") else None
                location = {"file": name, "pcollection_id": pcollection_id, "index": index}
                rows.append(location | element_to_json(element) | {"exception": cause})
        (self.directory / "coded" / name).write_bytes(
            response.SerializeToString(deterministic=True)
        )
        self._rows += rows
        return rows

    def finish(self, facts: Json) -> None:
        self.runner.harness.stop()
        errors = []
        for failure in self.runner.failures:
            instruction_id = failure.response.instruction_id
            cause = self._causes[instruction_id]
            errors.append(
                {key: cause[key] for key in ("step", "type", "file", "line")}
                | {
                    "instruction_id": instruction_id,
                    "root_message": cause["message"],
                    "logged": as_in_container(failure.logged),
                    "returned": as_in_container(failure.response.error),
                }
            )
        sdk = {
            "sdk": "python",
            "sdk_name": "Apache Beam Python 3.14 SDK",
            "sdk_version": beam.__version__,
        }
        counts = dict(sorted(self.runner.counts.items()))
        run = facts | sdk | {"element_counts": counts, "errors": errors}
        (self.directory / "run.json").write_text(json.dumps(run))
        (self.directory / "expected.jsonl").write_text(
            "".join(json.dumps(r) + "\n" for r in self._rows)
        )
        # Pickled functions name their source files.
        with mock.patch.object(DEFAULT_CONFIG, "filepath_interceptor", as_in_container):
            pipeline = pipeline_proto(self.pipeline).SerializeToString(deterministic=True)
        (self.directory / "pipeline.pb").write_bytes(pipeline)

    def _cause(self, exception: beam_fn_api_pb2.SampledElement.Exception) -> Json:
        """A sampled traceback is of the user's exception alone, which ends it on one line."""
        exception.error = as_in_container(exception.error)
        kind, _, message = exception.error.splitlines()[-1].partition(": ")
        file, line = USER_FRAME.findall(exception.error)[-1]
        cause: dict[str, Any] = {
            "step": exception.transform_id.rpartition("-ptransform-")[0],
            "type": kind,
            "message": message,
            "file": file,
            "line": int(line),
            "guilty": self.guilty.get(kind),
        }
        self._causes[exception.instruction_id] = cause
        return cause
