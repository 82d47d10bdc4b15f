"""Prints each element as the SDK itself sees it, in the shape of dfpeek's record."""

import json
import sys
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import IntervalWindow
from apache_beam.utils.timestamp import MIN_TIMESTAMP
from apache_beam.utils.windowed_value import PaneInfoTiming


def format_time(timestamp: Any) -> str:
    return str(timestamp.to_utc_datetime().isoformat(timespec="milliseconds")) + "Z"


def print_element(
    value: Any,
    step: str,
    time: Any = beam.DoFn.TimestampParam,
    window: Any = beam.DoFn.WindowParam,
    pane: Any = beam.DoFn.PaneInfoParam,
) -> None:
    is_interval = isinstance(window, IntervalWindow)
    record = {
        "step": step,
        "value": value,
        "time": format_time(time) if is_interval and time != MIN_TIMESTAMP else None,
        "window": [format_time(window.start), format_time(window.end)] if is_interval else None,
        "pane": [PaneInfoTiming.to_string(pane.timing), pane.index, pane.is_first, pane.is_last],
    }
    sys.stdout.write(json.dumps(record, default=list) + "\n")


def observe(pcollection: Any, step: str) -> Any:
    """`step` is the name that `dfpeek samples --pcollection` takes."""
    _ = pcollection | f"Observe {step.replace('/', ' ')}" >> beam.Map(print_element, step)
    return pcollection
