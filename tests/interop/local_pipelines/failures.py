"""Several pipelines in one process, each failing in another way."""

import contextlib
from collections.abc import Iterable, Iterator

import apache_beam as beam


def split_words(line: str) -> Iterator[str]:
    for word in line.split():
        if word == "bad":
            raise ValueError("a bad word")  # yield_line
        yield word


class FailAtFinish(beam.DoFn):
    def process(self, number: int) -> Iterator[int]:
        yield number

    def finish_bundle(self) -> None:
        raise ConnectionError("the flush failed")  # finish_line


def divide_by_zero(numbers: Iterable[int]) -> float:
    return sum(numbers) / 0  # combine_line


with contextlib.suppress(Exception), beam.Pipeline(argv=[]) as pipeline:
    lines = pipeline | beam.Create(["good line", "one bad word"])
    _ = lines | "Split" >> beam.FlatMap(split_words) | "Upper" >> beam.Map(str.upper)

with contextlib.suppress(Exception), beam.Pipeline(argv=[]) as pipeline:
    _ = pipeline | beam.Create([1]) | "Flush" >> beam.ParDo(FailAtFinish())

with contextlib.suppress(Exception), beam.Pipeline(argv=[]) as pipeline:
    _ = pipeline | beam.Create([("a", 1)]) | "Mean" >> beam.CombinePerKey(divide_by_zero)

with contextlib.suppress(Exception), beam.Pipeline("BundleBasedDirectRunner") as pipeline:
    _ = pipeline | beam.Create(["bad again"]) | "Split" >> beam.FlatMap(split_words)

with beam.Pipeline(argv=["--direct_running_mode=multi_processing"]) as pipeline:
    _ = pipeline | beam.Create([1, 2]) | "Split" >> beam.Map(lambda number: number * 7)
