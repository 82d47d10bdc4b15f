"""Replays sampled inputs of a Dataflow job on this machine. Written by dfpeek.

Fill in transform_for, then run this file with python or pytest. Each test raises what
the job raised, and passes once the bug is fixed.
"""

# dfpeek: insert the job's description
# dfpeek: always

import datetime  # dfpeek: if PYTHON_DATETIME
import pathlib  # dfpeek: if PYTHON_PATHLIB
import sys  # dfpeek: if PYTHON_CLASSES
import sysconfig  # dfpeek: if PYTHON_CLASSES
import types  # dfpeek: if PYTHON_INSTANCE PYTHON_NAMESPACE
import unittest
import warnings  # dfpeek: if PYTHON_CLASSES
from decimal import Decimal  # dfpeek: if PYTHON_DECIMAL
from uuid import UUID  # dfpeek: if PYTHON_UUID
from zoneinfo import ZoneInfo  # dfpeek: if PYTHON_ZONES

import apache_beam as beam
import numpy  # dfpeek: if PYTHON_NUMPY
import pandas  # dfpeek: if PYTHON_PANDAS
from apache_beam.io.gcp.pubsub import PubsubMessage  # dfpeek: if PYTHON_PUBSUB
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.window import FixedWindows, GlobalWindow, IntervalWindow
from apache_beam.utils import timestamp, windowed_value
from apache_beam.utils.windowed_value import PaneInfo, PaneInfoTiming  # dfpeek: if PYTHON_PANE


def transform_for(step):
    # ============================== FILL IN ==============================
    # Import your code here, and replace each None with the step's
    # transform, such as beam.Map(parse) or beam.ParDo(ParseFn()).
    transforms = {
        # dfpeek: insert the steps
        "Parse": None,
        # dfpeek: always
    }
    # =====================================================================
    if transforms[step] is None:
        raise NotImplementedError(f"Fill in {step!r} in transform_for")
    return transforms[step]


# dfpeek: insert the test class
class ReproTest(unittest.TestCase):
    def test_parse(self):
        replay(self, transform_for("Parse"), element("text"))


# dfpeek: always
# Nothing below needs editing.


def replay(test, transform, *elements):
    """Runs the transform in this process, on each element by itself."""
    for number, sample in enumerate(elements, 1):
        with test.subTest(input=number):
            pipeline = beam.Pipeline("FnApiRunner", PipelineOptions([]))
            seed = pipeline | "Seed" >> beam.Create([None])
            if isinstance(sample.windows[0], IntervalWindow):
                # This gives the input a coder for its windows.
                size = sample.windows[0].end - sample.windows[0].start
                seed |= "Now" >> beam.Map(beam.window.TimestampedValue, 0)
                seed |= "Windowed" >> beam.WindowInto(FixedWindows(size))
            seed | "Input" >> beam.Map(lambda _, it=sample: it) | "Step" >> transform
            pipeline.run().wait_until_finish()


def element(
    value,
    time=timestamp.MIN_TIMESTAMP,
    windows=(GlobalWindow(),),
    pane=windowed_value.PANE_INFO_UNKNOWN,
):
    return windowed_value.WindowedValue(value, at(time), tuple(windows), pane)


def at(time):
    return timestamp.Timestamp.from_rfc3339(time) if isinstance(time, str) else time


# dfpeek: if FEATURE_WINDOWS
def window(start, end):
    return IntervalWindow(at(start), at(end))


# dfpeek: if FEATURE_TEXT
def as_text(text):
    """Stands for a value that could not be rebuilt."""
    return text


# dfpeek: if PYTHON_INSTANCE
def instance(name, /, *arguments, **fields):
    """An object of your class with these fields, or else a stand-in that has them."""
    cls = your_class(name)
    if cls is None:
        return stand_in(name, {"args": arguments, **fields} if arguments else fields)
    if issubclass(cls, tuple):
        return cls(*arguments, **fields)
    if hasattr(cls, "model_construct"):  # pydantic
        return cls.model_construct(**fields)
    built = cls(*arguments) if arguments else cls.__new__(cls)
    for field, value in fields.items():
        object.__setattr__(built, field, value)
    return built


def stand_in(name, fields):
    methods = {
        "__hash__": lambda self: hash(repr(self)),
        "__reduce__": lambda self: (stand_in, (name, vars(self))),
    }
    return type(name, (types.SimpleNamespace,), methods)(**fields)


# dfpeek: if PYTHON_MEMBER
def member(enum, name):
    """The member of your enum, or else its name."""
    members = getattr(your_class(enum), "__members__", None)
    return members[name] if members else name


# dfpeek: if PYTHON_CLASSES
def your_class(name):
    """The class that this file imports, or else the only one that your code defines."""
    if isinstance(globals().get(name), type):
        return globals()[name]
    found = set()
    standard = sysconfig.get_path("stdlib")
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        path = names.get("__file__") or standard
        if not path.startswith(standard) and "-packages" not in path:
            outer = [c for c in names.values() if isinstance(c, type)]
            outer = [c for c in outer if c.__module__ == module.__name__]
            inner = [c for o in outer for c in vars(o).values() if isinstance(c, type)]
            found.update(c for c in outer + inner if c.__name__ == name)
    if len(found) != 1:
        warnings.warn(f"Using a stand-in for {name!r}. Import it at the top.")
    return found.pop() if len(found) == 1 else None


# dfpeek: always
if __name__ == "__main__":
    unittest.main()
