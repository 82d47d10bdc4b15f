"""Fourteen minutes of the buoys job. One buoy sends most readings, and another sends them late."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apache_beam as beam
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.timestamp import Timestamp
from coastwatch import buoys
from recording import Recording, pipeline_proto
from runner import Runner

from tests.support.python_values import format_rfc3339

CREATED = datetime(2026, 3, 2, 6, 57, 0, tzinfo=UTC)
FIRST_READING = CREATED + timedelta(minutes=3)
SUBSCRIPTION = "projects/demo-project/subscriptions/buoy-readings"
SECONDS = 14 * 60
SECONDS_PER_FILE = 120
WATERMARK_LAG = timedelta(seconds=10)
# Each buoy's area and share of the readings.
BUOYS = {
    "buoy-07": ("dogger", 30),
    "buoy-12": ("dogger", 5),
    "buoy-21": ("fisher", 5),
    "buoy-33": ("fisher", 4),
    "buoy-48": ("viking", 4),
    "buoy-52": ("viking", 3),
}
SLOW_BUOY = "buoy-52"
STUCK_SENSOR_AT = {531, 702, 779}
SAMPLE_RATES = {
    "Read": 0.025,
    "Decode": 0.04,
    "Window": 0.05,
    "Measure": 0.12,
    "Summarize": 0.8,
    "SeaTemperature/ByArea": 0.03,
    "SeaTemperature": 1.0,
}


def new_message(draw: random.Random, buoy: str, at: datetime, stuck: bool) -> PubsubMessage:
    fields = {
        "at": format_rfc3339(at),
        "wave_m": round(draw.lognormvariate(0.6, 0.3), 2),
        "period_s": 0.0 if stuck else round(draw.uniform(5, 11), 1),
        "water_c": round(draw.gauss(6.5, 0.6), 1),
        "battery_mv": draw.randrange(3400, 4100),
    }
    data = json.dumps(fields, separators=(",", ":")).encode()
    return PubsubMessage(data, {"buoy": buoy, "area": BUOYS[buoy][0]})


def record(out: Path) -> None:
    pipeline = beam.Pipeline(argv=["--streaming"])
    buoys.build(pipeline, SUBSCRIPTION)
    runner = Runner(pipeline_proto(pipeline), "Read", SAMPLE_RATES, seed=0)
    recording = Recording(out / "buoys", pipeline, runner, {"ZeroDivisionError": "value.period_s"})

    draw = random.Random(0)
    for second in range(1, SECONDS + 1):
        now = FIRST_READING + timedelta(seconds=second)
        buoy = draw.choices(list(BUOYS), [share for _, share in BUOYS.values()])[0]
        late = buoy == SLOW_BUOY and second > 240
        at = now - timedelta(milliseconds=draw.randrange(200_000 if late else 1000))
        message = new_message(draw, buoy, at, stuck=second in STUCK_SENSOR_AT)
        runner.feed(GlobalWindows.windowed_value(message, Timestamp.from_utc_datetime(at)))
        runner.advance_watermark(Timestamp.from_utc_datetime(now - WATERMARK_LAG))
        if second % SECONDS_PER_FILE == 0:
            for row in recording.flush():
                row["sampled_at"] = format_rfc3339(now + timedelta(milliseconds=row["index"] * 7))
    recording.finish(
        {
            "id": "2026-03-01_22_57_00-15730946128804417352",
            "name": "buoys",
            "region": "europe-north1",
            "type": "streaming",
            "state": "RUNNING",
            "created": format_rfc3339(CREATED),
            "labels": {"team": "coastwatch", "env": "prod"},
            "options": {"subscription": SUBSCRIPTION, "enable_streaming_engine": True},
        }
    )
