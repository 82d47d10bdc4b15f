"""Seeded jobs to measure on, printed and encoded by Beam's Python SDK. Each is made once."""

import json
import os
import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam import coders
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.pipeline_context import PipelineContext
from apache_beam.transforms.window import IntervalWindow
from apache_beam.typehints.schemas import named_tuple_to_schema
from apache_beam.utils.timestamp import Timestamp
from apache_beam.utils.windowed_value import PaneInfo, WindowedValue

from tests.support.sample_files import (
    SampledElement,
    encode_field,
    encode_response,
    print_element,
    write_job,
)

SEED = int(os.environ.get("SEED", "1"))
DIRECTORY = Path(os.environ["DFPEEK_TOOLS"]) / "bench" / f"seed-{SEED}"
START = 1772443200
POOL_SIZE = 20_000  # distinct elements of each PCollection
SAMPLES_PER_FILE = 2_000
WORDS = ["harbour", "crane", "pallet", "manifest", "chilled", "dry", "customs", "night", "shift"]
WORDS += ["Åland", "港", "late", '"held"', "o'clock"]
TRACE = (
    'Traceback (most recent call last):\n  File "apache_beam/runners/common.py", line 1501, in '
    'apache_beam.runners.common.DoFnRunner.process\n  File "/app/port/price.py", line {line}, in '
    'price\n    return int(load["kg"]) * rate\n'
    "ValueError: invalid literal for int() with base 10: '{word}'\n"
)


class SensorReading(NamedTuple):
    sensor: str
    sequence: int
    celsius: float
    healthy: bool


def load_pool(rng: random.Random) -> dict[str, Any]:
    return {
        "id": f"L-{rng.randrange(10**7):07}",
        "kg": round(rng.gauss(100, 20), 1),
        "pieces": rng.randrange(1, 40),
        "note": " ".join(rng.choices(WORDS, k=rng.randrange(4))) or None,
        "route": {
            "from": rng.choice(["NLRTM", "DEHAM", "SGSIN"]),
            "legs": [rng.randrange(900) for _ in range(rng.randrange(3))],
        },
    }


def make_reading(rng: random.Random) -> SensorReading:
    return SensorReading(
        f"s{rng.randrange(500)}", rng.getrandbits(40), round(rng.gauss(9, 4), 2), rng.random() < 0.9
    )


@dataclass
class DataKind:
    make_value: Callable[[random.Random], Any]
    coder: coders.Coder


# What prints as a Python literal, for ast.literal_eval, and what Java's coders can read as well.
TEXT, NUMBER = coders.StrUtf8Coder(), coders.VarIntCoder()
SHARED_KINDS = {
    "Read": DataKind(lambda rng: json.dumps(load_pool(rng), ensure_ascii=False), TEXT),
    "Mean": DataKind(
        lambda rng: (f"berth-{int(rng.paretovariate(1))}", rng.random() * 300),
        coders.TupleCoder([TEXT, coders.FloatCoder()]),
    ),
    "Count": DataKind(
        lambda rng: (rng.choice(WORDS), [rng.randrange(10**6) for _ in range(rng.randrange(8))]),
        coders.TupleCoder([TEXT, coders.IterableCoder(NUMBER)]),
    ),
}
KINDS = {
    "printed": {**SHARED_KINDS, "Parse": DataKind(load_pool, coders.FastPrimitivesCoder())},
    "coded": {
        **SHARED_KINDS,
        "Measure": DataKind(make_reading, coders.RowCoder(named_tuple_to_schema(SensorReading))),
    },
}


def make_windowed_value(rng: random.Random, value: Any) -> WindowedValue:
    millis = START * 1000 + rng.randrange(3_600_000)
    start = millis // 60_000 * 60
    timing, index = rng.choices([(3, 0), (0, 0), (1, 1), (2, 2)], [6, 2, 2, 1])[0]
    pane = PaneInfo(index == 0, timing == 3, timing, index, [-1, 0, 1, 0][timing])
    return WindowedValue(
        value, Timestamp(micros=millis * 1000), (IntervalWindow(start, start + 60),), pane
    )


def build_pipeline(kinds: dict[str, DataKind]) -> bytes:
    context = PipelineContext()
    windowing = context.windowing_strategies.get_id(beam.Windowing(beam.window.FixedWindows(60)))
    coder_ids = {step: context.coders.get_id(kind.coder) for step, kind in kinds.items()}
    components = context.to_runner_api()
    for step, coder_id in coder_ids.items():
        components.transforms[step].unique_name = step
        components.transforms[step].outputs["None"] = f"{step}.out0"
        components.pcollections[f"{step}.out0"].coder_id = coder_id
        components.pcollections[f"{step}.out0"].windowing_strategy_id = windowing
    return bytes(beam_runner_api_pb2.Pipeline(components=components).SerializeToString())


@cache
def make_pool(form: str, step: str) -> list[SampledElement]:
    """One sample in 200 of Parse is an exception."""
    rng = random.Random(f"{SEED} {step}")
    kind = KINDS[form][step]
    coder = coders.WindowedValueCoder(kind.coder, coders.coders.IntervalWindowCoder())
    samples = []
    for number in range(POOL_SIZE):
        element = make_windowed_value(rng, kind.make_value(rng))
        fails = step == "Parse" and number % 200 == 0
        if fails:
            element.value["kg"] = rng.choice(WORDS[:6])
        stored = str(element) if form == "printed" else coder.get_impl().encode_nested(element)
        sample = SampledElement(stored, START + rng.randrange(3600))
        if fails:
            sample.error = TRACE.format(line=40 + number % 3, word=element.value["kg"])
            sample.transform = "Count-ptransform-7"
        samples.append(sample)
    return samples


@cache
def make_encoded_pool(form: str, step: str) -> list[bytes]:
    return [encode_field(1, sample.message()) for sample in make_pool(form, step)]


def make_sample_file(form: str, rng: random.Random, count: int) -> bytes:
    """A SampleDataResponse with an equal share of each PCollection."""
    share = count // len(KINDS[form])
    return b"".join(
        encode_field(
            1,
            encode_field(1, f"{step}.out0")
            + encode_field(2, b"".join(rng.choices(make_encoded_pool(form, step), k=share))),
        )
        for step in KINDS[form]
    )


def get_cached(name: str, make: Callable[[Path], object]) -> Path:
    """The directory of that name, which `make` fills if it is not there yet."""
    directory, draft = DIRECTORY / name, DIRECTORY / f"{name}.draft"
    if not directory.exists():
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        make(draft)
        draft.rename(directory)
    return directory


def describe_job(directory: Path, form: str) -> None:
    steps = ["Read", "Parse" if form == "printed" else "Measure", "Count", "Mean"]
    write_job(
        directory, {step: steps[location - 1 : location] for location, step in enumerate(steps)}
    )
    (directory / "pipeline.pb").write_bytes(build_pipeline(KINDS[form]))


def get_directory(
    name: str,
    file_count: int,
    make_file: Callable[[random.Random], bytes],
    form: str = "printed",
    distinct: int = 500,
) -> Path:
    """Past the first `distinct`, files are links to earlier ones, which spares the disk."""

    def write_data(directory: Path) -> None:
        rng = random.Random(SEED)
        describe_job(directory, form)
        for number in range(file_count):
            path = directory / f"{number:05}.pb"
            if number < distinct:
                path.write_bytes(make_file(rng))
            else:
                path.hardlink_to(directory / f"{number % distinct:05}.pb")

    return get_cached(name, write_data)


def make_job(form: str, count: int) -> Path:
    """A directory with `count` samples, "printed" or "coded"."""
    per_file = min(count, SAMPLES_PER_FILE)
    return get_directory(
        f"{form}-{count}",
        count // per_file,
        lambda rng: make_sample_file(form, rng, per_file),
        form,
    )


def make_large_element_job(count: int) -> Path:
    """Each element prints as about 1 MB, and one in ten failed."""

    def make_file(rng: random.Random) -> bytes:
        loads = ", ".join(rng.choices(printed_loads, k=8_500))
        sample = SampledElement(
            print_element(f"{{'ship': 'S-{rng.randrange(10**6)}', 'loads': [{loads}]}}"), START
        )
        if rng.random() < 0.1:
            sample.error, sample.transform = TRACE.format(line=40, word="dry"), "Count-ptransform-7"
        return encode_response({"Parse.out0": [sample]})

    rng = random.Random(SEED)
    printed_loads = [repr(load_pool(rng)) for _ in range(POOL_SIZE)]
    return get_directory(f"large-{count}", count, make_file)
