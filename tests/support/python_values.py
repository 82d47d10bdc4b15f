"""What dfpeek's record must hold for an element of the Python SDK, from the SDK's own objects."""

import base64
import dataclasses
import enum
import math
from collections import deque
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import apache_beam as beam
import numpy
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.transforms.window import GlobalWindow, IntervalWindow
from apache_beam.utils.timestamp import MAX_TIMESTAMP, MIN_TIMESTAMP, Timestamp
from apache_beam.utils.windowed_value import PaneInfoTiming, WindowedValue

Json = dict[str, Any]

TAGS = {"$bytes", "$float", "$map", "$text", "$type"}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def format_rfc3339(moment: datetime) -> str:
    digits = "microseconds" if moment.microsecond % 1000 else "milliseconds"
    return moment.isoformat(timespec=digits).replace("+00:00", "Z")


def format_beam_time(timestamp: Timestamp) -> str:
    return format_rfc3339(EPOCH + timedelta(microseconds=timestamp.micros))


class Unordered(list[Any]):
    """A set's items, whose order means nothing."""


def make_typed_text(value: Any) -> str | None:
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, datetime) and isinstance(value.tzinfo, ZoneInfo):
        return f"{value.replace(tzinfo=None).isoformat()}[{value.tzinfo.key}]"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Timestamp):
        return format_beam_time(value)
    is_text = isinstance(value, Decimal | timedelta | UUID | PurePath | numpy.datetime64)
    return str(value) if is_text else None


def get_named_fields(value: Any) -> Json | None:
    if isinstance(value, PubsubMessage):
        return {"data": value.data, "attributes": value.attributes}
    if isinstance(value, SimpleNamespace):
        return vars(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else None


def value_to_json(value: Any, as_stored: Callable[[Any], Any] = lambda value: value) -> Any:
    """`as_stored` replaces each object of which the stored form says less than the object knows."""

    def convert(item: Any) -> Any:
        return value_to_json(item, as_stored)

    if isinstance(value, type):
        return {"$text": repr(value)} if as_stored(value) is value else as_stored(value)
    name = type(value).__name__
    value = as_stored(value)
    if (text := make_typed_text(value)) is not None:
        return {"$type": name, "$text": text}
    if (fields := get_named_fields(value)) is not None:
        is_row = isinstance(value, beam.Row) or name.startswith("BeamSchema_")
        return ({} if is_row else {"$type": name}) | {k: convert(v) for k, v in fields.items()}
    if isinstance(value, IntervalWindow):
        return window_to_json(value)
    if isinstance(value, numpy.generic):
        # A narrow float stands for its shortest text.
        return convert(float(str(value)) if isinstance(value, numpy.float32) else value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": repr(value)}
    if isinstance(value, bytes | bytearray):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, set | frozenset):
        return Unordered(map(convert, value))
    if isinstance(value, list | tuple | deque | numpy.ndarray):
        return [convert(item) for item in value]
    if isinstance(value, dict):
        if all(isinstance(key, str) and key not in TAGS for key in value):
            return {key: convert(item) for key, item in value.items()}
        return {"$map": [[convert(key), convert(item)] for key, item in value.items()]}
    return value


def convert_row_value(value: Any) -> Any:
    """Its bytes do not name the class of a named tuple, and hold a class as its qualified name."""
    if isinstance(value, type):
        return {"$text": f"{value.__module__}.{value.__qualname__}"}
    return value._asdict() if isinstance(value, tuple) and hasattr(value, "_asdict") else value


def window_to_json(window: Any) -> Json:
    if isinstance(window, GlobalWindow):
        return {"type": "global"}
    return {
        "type": "interval",
        "start": format_beam_time(window.start),
        "end": format_beam_time(window.end),
    }


def get_time_limit(timestamp: Timestamp) -> str | None:
    limits = {
        "min": MIN_TIMESTAMP,
        "max": MAX_TIMESTAMP,
        "end_of_global_window": GlobalWindow().max_timestamp(),
    }
    # Coding rounds a time down to milliseconds.
    near = (name for name, limit in limits.items() if abs(timestamp.micros - limit.micros) <= 1000)
    return next(near, None)


def element_to_json(element: WindowedValue) -> Json:
    """The printed text and the record's fields; "coded_value" is there when the bytes say less."""
    value = value_to_json(element.value)
    coded_value = value_to_json(element.value, convert_row_value)
    limit = get_time_limit(element.timestamp)
    pane = element.pane_info
    return {
        "text": str(element),
        "value": value,
        **({} if coded_value == value else {"coded_value": coded_value}),
        "event_time": None if limit else format_beam_time(element.timestamp),
        "event_time_limit": limit,
        "windows": [window_to_json(window) for window in element.windows],
        "pane": {
            "first": pane.is_first,
            "last": pane.is_last,
            "timing": PaneInfoTiming.to_string(pane.timing),
            "index": pane.index,
            "on_time_index": pane.nonspeculative_index,
        },
    }
