"""A TestStream with an on-time pane and a late one."""

import apache_beam as beam
from apache_beam.testing.test_stream import TestStream
from apache_beam.transforms import trigger, window
from observe import observe

START = 1_700_000_040
events = (
    TestStream()
    .advance_watermark_to(START)
    .add_elements([window.TimestampedValue(("a", number), START + number) for number in (1, 2)])
    .advance_watermark_to(START + 70)
    .add_elements([window.TimestampedValue(("a", 3), START + 3)])
    .advance_watermark_to_infinity()
)

with beam.Pipeline(argv=["--streaming"]) as pipeline:
    windowed = (
        pipeline
        | "Events" >> events
        | "Window"
        >> beam.WindowInto(
            window.FixedWindows(60),
            trigger=trigger.AfterWatermark(late=trigger.AfterCount(1)),
            accumulation_mode=trigger.AccumulationMode.DISCARDING,
            allowed_lateness=600,
        )
    )
    observe(observe(windowed, "Window.out0") | "Group" >> beam.GroupByKey(), "Group.out0")
