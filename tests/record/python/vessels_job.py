"""Two hours of the vessels job. After one hour, a registry lookup without a timeout hangs."""

import json
import logging
import random
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apache_beam as beam
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.runners.worker import worker_status
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.timestamp import Timestamp
from coastwatch import vessels
from harness import LastMessage
from recording import Recording, as_in_container, pipeline_proto
from runner import Runner

from tests.support.loopback_http import LoopbackServer, Reply, Request, make_json_reply
from tests.support.python_values import Json, format_rfc3339

CREATED = datetime(2026, 3, 1, 9, 0, 0, tzinfo=UTC)
SUBSCRIPTION = "projects/demo-project/subscriptions/position-reports"
FIRST_MINUTE, STUCK_MINUTE, LAST_MINUTE = 3, 60, 120
LULL_MINUTES = range(6, LAST_MINUTE - STUCK_MINUTE + 1, 6)
FLAGS = {"219014012": "DK", "244660218": "NL", "257038700": "NO", "235091645": "GB"}
SAMPLE_RATES = {"Read": 0.05, "Parse": 0.05, "LookUpVessel": 0.4}


class Registry:
    """Replies at once, except for one request after `hang_next_request` is set."""

    def __init__(self) -> None:
        self.hang_next_request = False
        self.is_hanging, self.is_released = threading.Event(), threading.Event()
        self.server = LoopbackServer(self.serve)

    def serve(self, request: Request) -> Reply:
        if self.hang_next_request:
            self.hang_next_request = False
            self.is_hanging.set()
            self.is_released.wait()
        return make_json_reply({"flag": FLAGS[request.path.rpartition("/")[2]]})


def record_lull_warnings(runner: Runner) -> list[Json]:
    """The SDK's own lull logger, on the blocked bundle. Only the elapsed time is assigned."""
    cache = runner.harness._bundle_processor_cache
    (instruction,) = cache.active_bundle_processors
    info = cache.lookup(instruction).state_sampler.get_info()
    handler = object.__new__(worker_status.FnApiWorkerStatusHandler)
    handler.log_lull_timeout_ns = worker_status.DEFAULT_LOG_LULL_TIMEOUT_NS
    handler._element_processing_timeout_ns = None
    log = LastMessage()
    logging.getLogger(worker_status.__name__).handlers = [log]
    warnings = []
    for minutes in LULL_MINUTES:
        handler._last_lull_logged_secs = 0
        elapsed = info._replace(time_since_transition=minutes * 60 * 10**9)
        handler._log_lull_sampler_info(elapsed, instruction)
        time = format_rfc3339(CREATED + timedelta(minutes=STUCK_MINUTE + minutes))
        warnings.append({"time": time, "text": as_in_container(log.text)})
    return warnings


def feed_minute(runner: Runner, draw: random.Random, minute: int) -> Timestamp:
    """Returns the end of the minute."""
    for mmsi in FLAGS:
        time = CREATED + timedelta(minutes=minute, seconds=draw.randrange(60))
        data = json.dumps({"mmsi": mmsi, "knots": round(draw.uniform(6, 19), 1)}).encode()
        message = PubsubMessage(data, {})
        runner.feed(GlobalWindows.windowed_value(message, Timestamp.from_utc_datetime(time)))
    return Timestamp.from_utc_datetime(CREATED + timedelta(minutes=minute + 1))


def record(out: Path) -> None:
    registry = Registry()
    pipeline = beam.Pipeline(argv=["--streaming"])
    vessels.build(pipeline, SUBSCRIPTION, registry.server.url)
    runner = Runner(pipeline_proto(pipeline), "Read", SAMPLE_RATES, seed=0)
    recording = Recording(out / "vessels", pipeline, runner, {})

    draw = random.Random(0)
    for minute in range(FIRST_MINUTE, STUCK_MINUTE - 1):
        runner.advance_watermark(feed_minute(runner, draw, minute))
        if minute % 29 == 0:
            for row in recording.flush():
                time = CREATED + timedelta(minutes=minute + 1, milliseconds=row["index"] * 7)
                row["sampled_at"] = format_rfc3339(time)

    watermark = feed_minute(runner, draw, STUCK_MINUTE - 1)
    counts = runner.counts.copy()
    user_counters = [[*key, count] for key, count in sorted(runner.user_counters.items())]
    registry.hang_next_request = True
    bundle = threading.Thread(target=runner.advance_watermark, args=[watermark])
    bundle.start()
    registry.is_hanging.wait()
    threading.Event().wait(1)  # until the worker blocks on the reply
    warnings = record_lull_warnings(runner)
    registry.is_released.set()
    bundle.join()
    registry.server.close()
    # In the recorded job that bundle never commits.
    runner.counts = counts
    recording.finish(
        {
            "id": "2026-03-01_01_00_00-9046218873350127764",
            "name": "vessels",
            "region": "europe-west1",
            "type": "streaming",
            "state": "RUNNING",
            "created": format_rfc3339(CREATED),
            "labels": {"team": "coastwatch", "env": "prod"},
            "options": {"subscription": SUBSCRIPTION, "max_num_workers": 8},
            "user_counters": user_counters,
            "minutes": LAST_MINUTE,
            "stall": {"step": "LookUpVessel", "minute": STUCK_MINUTE, "warnings": warnings},
        }
    )
