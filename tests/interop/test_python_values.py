"""Random values, coded and printed by the real Python SDK, come back as the SDK's own values."""

import enum
import json
import logging
import pickle
import unittest
from collections import defaultdict
from dataclasses import dataclass
from types import SimpleNamespace

from apache_beam.coders import coders
from apache_beam.internal import pickler
from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from apache_beam.runners.pipeline_context import PipelineContext
from apache_beam.transforms import window
from apache_beam.transforms.core import Windowing
from apache_beam.utils.timestamp import MAX_TIMESTAMP, MIN_TIMESTAMP
from apache_beam.utils.windowed_value import PaneInfo, PaneInfoTiming, WindowedValue

from tests.support import program
from tests.support.python_random import Color, Draw, Position, Stop, Values
from tests.support.python_values import Unordered, convert_row_value, element_to_json, value_to_json

HEADER = ("event_time", "event_time_limit", "windows", "pane")
TOTAL = 10_000


class ProtocolPickleCoder(coders.Coder):
    """PickleCoder, as it writes under a Python whose highest protocol is lower."""

    def __init__(self, protocol):
        self.protocol = protocol

    def encode(self, value):
        return pickle.dumps(value, self.protocol)

    def decode(self, encoded):
        return pickle.loads(encoded)


@dataclass
class Collection:
    coder: coders.Coder
    draw: Draw
    count: int
    library: str = "cloudpickle"  # what pickles the coder's description


def make_collections(values):
    fast = coders.FastPrimitivesCoder()

    def make_local_pair():
        return values.local.Pair(values.anything(1), values.choice(list(values.local.Level)))

    return [
        Collection(fast, values.anything, 3500),
        Collection(fast, values.anything, 300, "dill"),
        Collection(fast.as_deterministic_coder("step"), values.deterministic, 700),
        Collection(coders.PickleCoder(), values.anything, 1000),
        *(Collection(ProtocolPickleCoder(n), values.anything, 700) for n in (2, 3, 4)),
        Collection(coders.Base64PickleCoder(), values.anything, 100),
        Collection(coders._MemoizingPickleCoder(), values.anything, 100),
        Collection(coders.CloudpickleCoder(), make_local_pair, 100),
        Collection(coders.DillCoder(), values.anything, 100),
        *(
            Collection(*values.composite_coder(), 10, library)
            for library in ["cloudpickle", "dill"] * 100
        ),
    ]


def make_windowed_value(values, value, is_global):
    limits = [MIN_TIMESTAMP, MAX_TIMESTAMP, window.GlobalWindow().max_timestamp()]
    time = values.choice([*limits, *(values.timestamp() for _ in range(5))])
    starts = [values.timestamp() for _ in range(values.randrange(1, 4))]
    intervals = [window.IntervalWindow(s, s + values.randrange(1, 9000) / 8) for s in starts]
    timing = values.choice([PaneInfoTiming.EARLY, PaneInfoTiming.ON_TIME, PaneInfoTiming.LATE])
    index = values.choice([0, 1, 300])
    on_time_index = -1 if timing == PaneInfoTiming.EARLY else values.randint(0, index)
    pane = PaneInfo(index == 0, values.random() < 0.5, timing, index, on_time_index)
    return WindowedValue(value, time, [window.GlobalWindow()] if is_global else intervals, pane)


def to_coded_value(value):
    """Bytes only name a class that can be imported, so its members and fields have no names."""
    if isinstance(value, Color | Position):
        arguments = [value.value] if isinstance(value, enum.Enum) else list(value)
        return SimpleNamespace(**{"$args": arguments})
    return convert_row_value(value) if isinstance(value, Stop) else value


def canonicalize_value(actual, expected):
    """JSON text, in which 1 is not 1.0 or true, and with the items of sets in one order."""
    if isinstance(expected, Unordered) and isinstance(actual, list):
        return str(sorted(canonicalize_value(item, None) for item in actual))
    if isinstance(actual, list):
        guide = expected if isinstance(expected, list) else []
        items = map(canonicalize_value, actual, [*guide, *[None] * len(actual)], strict=False)
        return f"[{','.join(items)}]"
    if isinstance(actual, dict):
        guide = expected if isinstance(expected, dict) else {}
        pairs = (
            f"{key!r}:{canonicalize_value(actual[key], guide.get(key))}" for key in sorted(actual)
        )
        return f"{{{','.join(pairs)}}}"
    return json.dumps(actual)


def record_job():
    """A pipeline with a PCollection per coder, and per PCollection its elements' bytes."""
    values = Values(2026)
    context = PipelineContext()
    pipeline = beam_runner_api_pb2.Pipeline()
    elements = {}
    for number, collection in enumerate(make_collections(values)):
        name, is_global = f"values{number:03}", number % 2 == 0
        windowing = Windowing(window.GlobalWindows() if is_global else window.FixedWindows(60))
        described = collection.coder
        if isinstance(described, ProtocolPickleCoder):
            described = coders.PickleCoder()
        pickler.set_library(collection.library)
        pcollection = pipeline.components.pcollections[name]
        pcollection.unique_name = name
        pcollection.coder_id = context.coders.get_id(described)
        pcollection.windowing_strategy_id = context.windowing_strategies.get_id(windowing)
        pickler.set_library("cloudpickle")
        step = beam_runner_api_pb2.PTransform(unique_name=f"Make{number}", outputs={"None": name})
        pipeline.components.transforms[step.unique_name].CopyFrom(step)
        pipeline.root_transform_ids.append(step.unique_name)

        coder = coders.WindowedValueCoder(collection.coder, windowing.windowfn.get_window_coder())
        impl = coder.get_impl()
        drawn = (
            make_windowed_value(values, collection.draw(), is_global)
            for _ in range(collection.count)
        )
        coded = [impl.encode_nested(element) for element in drawn]
        elements[name] = [(data, impl.decode_nested(data)) for data in coded]
    pipeline.components.MergeFrom(context.to_runner_api())
    return pipeline, elements


class PythonValues(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        logging.getLogger("apache_beam").setLevel(logging.ERROR)
        cls.pipeline, cls.elements = record_job()

    def read_back(self, stored):
        directory = program.make_temp_directory(self)
        response = beam_fn_api_pb2.SampleDataResponse()
        for name, elements in self.elements.items():
            for data, element in elements:
                response.element_samples[name].elements.add(element=stored(data, element))
        (directory / "pipeline.pb").write_bytes(self.pipeline.SerializeToString())
        (directory / "samples.pb").write_bytes(response.SerializeToString(deterministic=True))
        found = defaultdict(list)
        for record in program.read_records("samples", directory):
            found[f"values{int(record['step'].removeprefix('Make')):03}"].append(record)
        return found

    def check_values(self, stored, as_stored):
        found = self.read_back(stored)
        self.assertEqual(sum(map(len, found.values())), TOTAL)
        for name, elements in self.elements.items():
            for (_, element), record in zip(elements, found[name], strict=True):
                expected = element_to_json(element)
                value = value_to_json(element.value, as_stored)
                about = f"{name}: {expected['text']}"
                self.assertEqual(
                    canonicalize_value(record["value"], value),
                    canonicalize_value(value, value),
                    about,
                )
                for field in HEADER:
                    self.assertEqual(record[field], expected[field], about)

    def test_coder_bytes(self):
        self.check_values(lambda data, _: data, to_coded_value)

    def test_printed_text(self):
        self.check_values(lambda _, element: str(element).encode(), lambda value: value)
