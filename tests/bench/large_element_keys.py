"""Key to repaint with elements of 10 MB, of several shapes, with and without --redact.

Each job has 6 elements, half of which failed. The keys in the table are pressed while the job
loads and its rows are decoded. Those in an element are pressed twice: at once, behind the
placeholder, and again when the element is shown.
"""

import json
import random
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from apache_beam import coders
from apache_beam.typehints.schemas import named_tuple_to_schema

from tests.bench import data
from tests.bench.measure import make_bench_environment
from tests.bench.terminal import (
    PAGE_DOWN,
    PAGE_UP,
    RESIZE,
    KeyTime,
    Terminal,
    open_terminal,
    print_key_times,
)
from tests.support.program import DFPEEK
from tests.support.sample_files import SampledElement, encode_response, print_element

ELEMENT_BYTES = 10_000_000
FILE_COUNT = 6
BACKSPACE = "\x7f"
TABLE_KEYS = [*"jjjkkGgll?q/zq", BACKSPACE, BACKSPACE, "\r", RESIZE, RESIZE]
ELEMENT_KEYS = [
    *("j", PAGE_DOWN, "G", PAGE_UP, PAGE_UP, RESIZE, "k", RESIZE),
    *"hzZg  /ab",
    *(BACKSPACE, "\r"),
    *"nnNN/zq\r",
    BACKSPACE,
]


def join_up_to_size(separator: str, make_item: Callable[[int], str]) -> str:
    item_count = ELEMENT_BYTES * 100 // len(separator.join(map(make_item, range(10**5, 100_100))))
    return separator.join(map(make_item, range(item_count)))


def make_words(rng: random.Random) -> str:
    return " ".join(rng.choices(data.WORDS, k=ELEMENT_BYTES // 7))


def make_json_string(rng: random.Random) -> str:
    loads = [json.dumps(data.load_pool(rng)) for _ in range(1000)]
    return print_element(repr(f"[{join_up_to_size(', ', lambda _: rng.choice(loads))}]"))


def make_java_text(rng: random.Random) -> str:
    parcels = join_up_to_size(
        ", ", lambda index: f"Parcel{{id=P-{index}, note=dry, kg={rng.randrange(99)}.5}}"
    )
    return f"ValueInGlobalWindow{{value=KV{{hub-1, [{parcels}]}}, pane=PaneInfo.NO_FIRING}}"


def make_coded_rows(rng: random.Random) -> bytes:
    row_coder = coders.RowCoder(named_tuple_to_schema(data.SensorReading))
    # Shorter rows would exceed the limit on an element's values.
    readings = [
        data.make_reading(rng)._replace(sensor=rng.randbytes(12).hex()) for _ in range(1000)
    ]
    rows = [row_coder.encode(reading) for reading in readings]
    row_count = ELEMENT_BYTES // len(rows[0])
    return row_count.to_bytes(4) + b"".join(rng.choices(rows, k=row_count))


SHAPES: dict[str, Callable[[random.Random], str | bytes]] = {
    "string": lambda rng: print_element(repr(make_words(rng))),
    "JSON string": make_json_string,
    "numbers": lambda rng: print_element(repr(rng.choices(range(10**7, 10**8), k=10**6))),
    "dictionary": lambda rng: print_element(
        f"{{{join_up_to_size(', ', lambda index: f"'k{index}': {rng.randrange(10**6)}")}}}"
    ),
    "bytes": lambda rng: print_element(repr(rng.randbytes(ELEMENT_BYTES // 3))),
    "coded rows": make_coded_rows,
    "Java": make_java_text,
}
REDACTED_NAMES = {"JSON string": "note", "coded rows": "sensor"}
SHAPE_OPTIONS = {
    "coded rows": ["--coder=iterable(row(sensor:utf8,sequence:varint,celsius:double,healthy:bool))"]
}


def make_job(shape: str) -> Path:
    """The error of a string quotes all of it."""
    errors = iter([True, False])

    def make_file(rng: random.Random) -> bytes:
        sample = SampledElement(SHAPES[shape](rng), data.START)
        if next(errors):
            word = make_words(rng) if shape == "string" else "dry"
            sample.error = data.TRACE.format(line=40, word=word)
            sample.transform = "Count-ptransform-7"
        return encode_response({"Parse.out0": [sample]})

    return data.get_directory(f"elements-10mb-{shape}", FILE_COUNT, make_file, distinct=2)


def time_keys(terminal: Terminal, keys: Iterable[str]) -> list[KeyTime]:
    return [terminal.time_key(key) for key in keys]


def time_element_keys(terminal: Terminal, opening_keys: str) -> list[KeyTime]:
    times = time_keys(terminal, opening_keys + "jk")
    terminal.wait_for_screen(lambda text: "Decoding" not in text)
    return times + time_keys(terminal, ELEMENT_KEYS)


def time_job_keys(shape: str, options: list[str], scratch: Path) -> list[KeyTime]:
    command = [DFPEEK, str(make_job(shape)), *SHAPE_OPTIONS.get(shape, []), *options]
    with open_terminal(command, make_bench_environment(scratch)) as terminal:
        terminal.wait_for(r"[1-9]\d* samples")
        times = time_keys(terminal, ["3", *TABLE_KEYS, "a", *TABLE_KEYS])
        terminal.wait_for_screen(lambda text: re.search(r"\brow \d", text))
        for opening_keys in ("\r]", "v", "v"):
            times += time_element_keys(terminal, opening_keys)
        times += time_keys(terminal, "q2jjj1")
        terminal.wait_for_screen(lambda text: "Input 1 of" in text)
        times += time_keys(terminal, ["j", "\t", *ELEMENT_KEYS])
        return times + time_element_keys(terminal, "\t]")


def measure_large_element_keys(scratch: Path) -> None:
    plain = [one for shape in SHAPES for one in time_job_keys(shape, [], scratch)]
    print_key_times("Key to repaint, 10 MB elements", plain)
    redacted = [
        one
        for shape, name in REDACTED_NAMES.items()
        for one in time_job_keys(shape, [f"--redact={name}"], scratch)
    ]
    print_key_times("Key to repaint, 10 MB elements, --redact", redacted)
