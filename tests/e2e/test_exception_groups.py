"""Exception groups as Python itself prints them, whole and flattened to one line."""

import json
import random
import traceback
import unittest
from typing import Any

from tests.support.program import run
from tests.support.sample_files import SampledElement, encode_response, print_element


class StaleError(Exception):
    pass


def raise_and_catch(error: Exception, line: int) -> Exception:
    """With one frame, of a file that does not exist or of this one."""
    try:
        if line % 2:
            raise error from error.__cause__ if {line} | {0} else None
        exec(compile("\n" * (line - 1) + "raise error", "/app/a.py", "exec"), {"error": error})
    except Exception:
        frames = error.__traceback__
    error.__suppress_context__ = error.__cause__ is not None
    return error.with_traceback(frames and (frames.tb_next or frames))


def make_random_error(probability: random.Random, depth: int) -> Exception:
    error: Exception
    number = probability.randrange(1, 999)
    if depth and probability.random() < 0.6:
        members = [
            make_random_error(probability, depth - 1) for _ in range(probability.randint(1, 3))
        ]
        error = ExceptionGroup("checks", members)
    else:
        kind = probability.choice([ValueError, OSError, StaleError])
        error = kind(probability.choice([f"bad {number}", f"a | {number}", ""]))
    if probability.random() < 0.85:
        error = raise_and_catch(error, number)
    if depth and error.__traceback__ and probability.random() < 0.4:
        link = probability.choice(["__cause__", "__context__"])
        setattr(error, link, raise_and_catch(make_random_error(probability, depth - 1), number + 1))
    return error


def get_causes(traces: list[str]) -> list[Any]:
    samples = [
        SampledElement(print_element(str(n)), None, trace, "Step") for n, trace in enumerate(traces)
    ]
    lines = run("samples", "-", "--format", "jsonl", stdin=encode_response({"in": samples})).stdout
    found = sorted(map(json.loads, lines.splitlines()), key=lambda record: record["value"])
    return [[record["exception"][key] for key in ("type", "message", "frame")] for record in found]


class FlattenedGroups(unittest.TestCase):
    def test_the_cause_is_that_of_the_whole_trace_or_unknown(self):
        probability = random.Random(4)
        traces = [
            "".join(traceback.format_exception(make_random_error(probability, 3)))
            for _ in range(600)
        ]
        traces = [trace for trace in traces if "+-+-" in trace]
        whole = get_causes(traces)
        self.assertGreater(len(whole), 300)
        for flatten in (lambda text: text.replace("\n", " "), lambda text: " ".join(text.split())):
            flat = get_causes([flatten(trace) for trace in traces])
            known = [case for case in zip(flat, whole, traces, strict=True) if case[0][0]]
            for found, expected, trace in known:
                self.assertEqual(found, expected, trace)
            self.assertGreater(len(known), 0.75 * len(traces))
            self.assertEqual([cause for cause in flat if cause[2] and not cause[0]], [])
