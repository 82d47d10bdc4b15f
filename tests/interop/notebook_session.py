"""A notebook's session on the real InteractiveRunner: notebook_session.py OUT_DIR.

Leaves batch/ and streaming/ as Beam cached them, and rows.json with what ib.collect gave, by the
first part of each cache key.
"""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.interactive import interactive_beam as ib
from apache_beam.runners.interactive.interactive_runner import InteractiveRunner
from apache_beam.runners.interactive.utils import obfuscate
from apache_beam.testing.test_stream import TestStream
from apache_beam.transforms import trigger, window
from apache_beam.utils.timestamp import Timestamp
from apache_beam.utils.windowed_value import WindowedValue

from tests.support.python_values import element_to_json

START = 1772443200


@dataclass
class Order:
    sku: str
    price: Decimal


def build_batch_collections() -> dict[str, Any]:
    pipeline = beam.Pipeline(InteractiveRunner())
    words = pipeline | beam.Create(["the", "quick", "brown\nfox", "the", "größe"])
    timed = (
        words
        | beam.Map(lambda word: window.TimestampedValue({"word": word}, START + 25.5 * len(word)))
        | beam.WindowInto(window.SlidingWindows(60, 30))
    )
    counts = words | beam.combiners.Count.PerElement()
    return {
        "words": words,
        "timed": timed,
        "counts": counts,
        "numbers": pipeline | "Numbers" >> beam.Create([1, -7, 300, 2**40]),
        "reals": pipeline | "Reals" >> beam.Create([0.5, -1e300, 3.0]),
        "blobs": pipeline | "Blobs" >> beam.Create([b"\xff\x00", b"plain"]),
        "orders": pipeline | "Orders" >> beam.Create([Order("A-17", Decimal("1.10"))]),
        "groups": words | beam.Map(lambda word: (word, len(word) * 100)) | beam.GroupByKey(),
    }


def build_streaming_collections() -> dict[str, Any]:
    pipeline = beam.Pipeline(InteractiveRunner(), options=PipelineOptions(streaming=True))
    ib.options.recordable_sources.add(TestStream)
    events = pipeline | (
        TestStream()
        .advance_watermark_to(START)
        .add_elements(["x", "y"])
        .advance_processing_time(1)
        .advance_watermark_to(START + 20)
        .add_elements(["x"])
        .advance_watermark_to(START + 40)
        .advance_processing_time(1)
    )
    totals = (
        events
        | beam.WindowInto(
            window.FixedWindows(10),
            trigger=trigger.AfterWatermark(),
            accumulation_mode=trigger.AccumulationMode.DISCARDING,
        )
        | beam.combiners.Count.PerElement()
    )
    return {"events": events, "totals": totals}


def get_rows(collection: Any, limits: dict[str, int]) -> list[Any]:
    frame = ib.collect(collection, include_window_info=True, **limits)
    # The frame spreads a value over its columns; the raw records have it whole.
    values = ib.collect(collection, raw_records=True, **limits)
    headers = zip(frame["event_time"], frame["windows"], frame["pane_info"], strict=True)
    return [
        element_to_json(WindowedValue(value, Timestamp(micros=int(micros)), windows, pane))
        for value, (micros, windows, pane) in zip(values, headers, strict=True)
    ]


def record_session(collections: dict[str, Any], limits: dict[str, int]) -> dict[str, Any]:
    ib.watch(collections)
    ib.collect(*collections.values(), **limits)
    return {obfuscate(name)[:10]: get_rows(c, limits) for name, c in collections.items()}


def main() -> None:
    out = Path(sys.argv[1])
    rows = {}
    sessions: list[tuple[str, Any, dict[str, int]]] = [
        ("batch", build_batch_collections, {}),
        ("streaming", build_streaming_collections, {"n": 3}),
    ]
    for name, build, limits in sessions:
        ib.options.cache_root = str(out / f"{name}-live")
        os.makedirs(ib.options.cache_root)
        rows[name] = record_session(build(), limits)
        shutil.copytree(ib.options.cache_root, out / name)
    (out / "rows.json").write_text(json.dumps(rows))
    # The stream's replay would wait half a minute for more events.
    os._exit(0)


if __name__ == "__main__":
    main()
