"""Writes small SampleDataResponse files and Job resources for tests."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NO_FIRING = "PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0)"


def encode_varint(number: int) -> bytes:
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def encode_field(number: int, content: bytes | str | int) -> bytes:
    if isinstance(content, int):
        return encode_varint(number << 3) + encode_varint(content)
    payload = content.encode() if isinstance(content, str) else content
    return encode_varint(number << 3 | 2) + encode_varint(len(payload)) + payload


def print_element(value_repr: str) -> str:
    """As Python's SDK prints an element of a batch job."""
    return f"({value_repr}, MIN_TIMESTAMP, (GlobalWindow,), {NO_FIRING})"


@dataclass
class SampledElement:
    element: bytes | str
    seconds: int | None = None
    error: str | None = None
    transform: str = ""
    instruction: str = "process_bundle-1"

    def message(self) -> bytes:
        parts = encode_field(1, self.element)
        if self.seconds is not None:
            parts += encode_field(2, encode_field(1, self.seconds))
        if self.error is not None:
            parts += encode_field(
                3,
                encode_field(1, self.instruction)
                + encode_field(2, self.transform)
                + encode_field(3, self.error),
            )
        return parts


def encode_response(samples: Mapping[str, Iterable[SampledElement]]) -> bytes:
    """A SampleDataResponse, from the samples of each PCollection id."""
    return b"".join(
        encode_field(
            1,
            encode_field(1, name)
            + encode_field(2, b"".join(encode_field(1, one.message()) for one in elements)),
        )
        for name, elements in samples.items()
    )


def encode_values(values: Iterable[Any], pcollection: str = "Read.out0") -> bytes:
    return encode_response(
        {pcollection: [SampledElement(print_element(repr(value))) for value in values]}
    )


def write_job(directory: Path, inputs: Mapping[str, list[str]], state: str = "DONE") -> None:
    """A Python job with one output for each step; `inputs` names the steps that each reads."""
    transforms = [
        {
            "name": name,
            "id": f"t{number}",
            "inputCollectionName": [f"{producer}.out0" for producer in producers],
            "outputCollectionName": [f"{name}.out0"],
        }
        for number, (name, producers) in enumerate(inputs.items())
    ]
    job = {
        "id": "2026-03-02_01_15_09-1",
        "currentState": f"JOB_STATE_{state}",
        "jobMetadata": {"sdkVersion": {"versionDisplayName": "Apache Beam Python 3.11 SDK"}},
        "pipelineDescription": {"originalPipelineTransform": transforms},
    }
    replace_file(directory / "job.json", json.dumps(job).encode())


def replace_file(path: Path, content: bytes) -> None:
    """All at once, as a bucket does."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)
