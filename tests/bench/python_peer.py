"""Samples to JSON Lines as a Python user would write it: python_peer.py printed|coded DIR OUT.

It prints the seconds that the work took, without starting Python or importing Beam.
"""

import ast
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from apache_beam import coders
from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from apache_beam.runners.pipeline_context import PipelineContext

Record = dict[str, Any]
TIMINGS = ["EARLY", "ON_TIME", "LATE", "UNKNOWN"]
HEADER = re.compile(
    r"\((.*), ([\d.]+), \(\[([\d.]+), ([\d.]+)\),\), PaneInfo\(first: (\w+), last: (\w+), "
    r"timing: (\w+), index: (\d+), nonspeculative_index: (-?\d+)\)\)"
)


def format_rfc3339(millis: int) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(millis // 1000))}.{millis % 1000:03}Z"


def make_record(value: Any, millis: list[int], pane: list[Any]) -> Record:
    return {
        "value": value,
        "event_time": format_rfc3339(millis[0]),
        "windows": [
            {
                "type": "interval",
                "start": format_rfc3339(millis[1]),
                "end": format_rfc3339(millis[2]),
            }
        ],
        "pane": {
            "first": pane[0],
            "last": pane[1],
            "timing": pane[2],
            "index": pane[3],
            "on_time_index": pane[4],
        },
    }


def read_printed(element: bytes) -> Record:
    match = HEADER.fullmatch(element.decode())
    assert match
    value, *times, first, last, timing, index, on_time_index = match.groups()
    pane = [first == "True", last == "True", timing, int(index), int(on_time_index)]
    return make_record(ast.literal_eval(value), [round(float(one) * 1000) for one in times], pane)


def make_coded_reader(coder: coders.Coder) -> Callable[[bytes], Record]:
    decode = (
        coders.WindowedValueCoder(coder, coders.coders.IntervalWindowCoder())
        .get_impl()
        .decode_nested
    )
    is_row = isinstance(coder, coders.RowCoder)

    def read_element(element: bytes) -> Record:
        whole = decode(element)
        window, pane = whole.windows[0], whole.pane_info
        return make_record(
            whole.value._asdict() if is_row else whole.value,
            [
                whole.timestamp_micros // 1000,
                window.start.micros // 1000,
                window.end.micros // 1000,
            ],
            [
                pane.is_first,
                pane.is_last,
                TIMINGS[pane.timing],
                pane.index,
                pane.nonspeculative_index,
            ],
        )

    return read_element


def main(form: str, directory: Path, output: Path) -> None:
    components = beam_runner_api_pb2.Pipeline.FromString(
        (directory / "pipeline.pb").read_bytes()
    ).components
    context = PipelineContext(components)
    readers = {
        name: read_printed
        if form == "printed"
        else make_coded_reader(context.coders[pcollection.coder_id])
        for name, pcollection in components.pcollections.items()
    }
    start = time.perf_counter()
    with output.open("w") as out:
        for path in sorted(directory.glob("0*.pb")):
            for name, samples in beam_fn_api_pb2.SampleDataResponse.FromString(
                path.read_bytes()
            ).element_samples.items():
                for sample in samples.elements:
                    found = readers[name](sample.element)
                    found.update(
                        pcollection=name,
                        sampled_at=format_rfc3339(sample.sample_timestamp.seconds * 1000),
                    )
                    out.write(json.dumps(found) + "\n")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
