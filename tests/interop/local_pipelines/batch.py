"""Windows, a side input, a GroupByKey, state, a dead letter, a Flatten and user metrics."""

import sys
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.transforms import userstate, window
from observe import observe

LINES = [f"{'abc'[index % 3]},{index}" for index in range(12)] + ["a,many"]


class Parse(beam.DoFn):
    def process(self, line: str) -> Iterator[Any]:
        key, number = line.split(",")
        if not number.isdigit():
            beam.metrics.Metrics.counter("shop", "rejected").inc()
            yield beam.pvalue.TaggedOutput("dead", line)
        else:
            beam.metrics.Metrics.distribution("shop", "amount").update(int(number))
            yield window.TimestampedValue((key, int(number)), 1_700_000_000 + 20 * int(number))


class RunningTotal(beam.DoFn):
    TOTAL = userstate.CombiningValueStateSpec("total", sum)

    def process(
        self,
        pair: tuple[str, int],
        total: Any = beam.DoFn.StateParam(TOTAL),  # noqa: B008
    ) -> Iterator[tuple[str, int]]:
        total.add(pair[1])
        yield pair[0], total.read()


def change_in_place(record: dict[str, int]) -> dict[str, int]:
    record["count"] = -1
    return record


with beam.Pipeline(argv=sys.argv[1:]) as pipeline:
    lines = pipeline | "Lines" >> beam.Create(LINES, reshuffle=False)
    parsed = lines | "Parse" >> beam.ParDo(Parse()).with_outputs("dead", "alpha", main="good")
    observe(parsed.dead, "Parse/ParDo(Parse).out2")
    good = observe(parsed.good, "Parse/ParDo(Parse).out0")
    rates = pipeline | "Rates" >> beam.Create([("a", 2), ("b", 3), ("c", 5)])
    scaled = good | "Scale" >> beam.MapTuple(
        lambda key, number, table=None: (key, number * table[key]), beam.pvalue.AsDict(rates)
    )
    observe(scaled, "Scale.out0")
    observe(scaled | "State" >> beam.ParDo(RunningTotal()), "State.out0")
    observe((good, scaled) | "Both" >> beam.Flatten(), "Both.out0")
    windowed = observe(scaled | "Window" >> beam.WindowInto(window.FixedWindows(90)), "Window.out0")
    observe(windowed | "Group" >> beam.GroupByKey(), "Group.out0")
    sums = windowed | "Sum" >> beam.CombinePerKey(sum)
    observe(sums, "Sum/Combine/ParDo(CombineValuesDoFn).out0")
    _ = good | "Record" >> beam.Map(lambda pair: {"count": pair[1]}) | beam.Map(change_in_place)
    _ = lines | "Many" >> beam.FlatMap(lambda _: range(1000)) | "Same" >> beam.Map(lambda n: n)
