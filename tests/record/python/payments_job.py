"""A job that succeeds, although a new payment method sends its payments to the dead letters."""

import logging
import logging.handlers
import random
from datetime import UTC, datetime
from pathlib import Path

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows
from orders_job import format_line
from recording import Recording, pipeline_proto
from runner import Runner
from shop import payments

from tests.support.python_values import Json

PAYMENT_COUNT = 400
FILE_COUNT = 2
SAMPLE_RATES = {"Read": 0.01, "Parse": 0.15, "Settle": 0.02, "Settle:bad": 0.15}
METHOD_WEIGHTS = {"card": 40, "ideal": 25, "paypal": 12, "wero": 23}


def make_payment(generator: random.Random) -> Json:
    return {
        "id": f"P-{generator.randrange(100_000, 1_000_000)}",
        "method": generator.choices(list(METHOD_WEIGHTS), list(METHOD_WEIGHTS.values()))[0],
        "cents": generator.randrange(500, 20_000),
        "country": generator.choice(["NL", "DE", "FR", "BE"]),
    }


def record(out: Path) -> None:
    payments_glob = "/mnt/shop-exports/payments/2026-02-26/*.jsonl"
    pipeline = beam.Pipeline()
    payments.build(pipeline, payments_glob)
    runner = Runner(pipeline_proto(pipeline), "Read", SAMPLE_RATES, seed=4)
    recording = Recording(out / "payments", pipeline, runner, {})
    generator = random.Random(4)
    warnings = logging.handlers.BufferingHandler(PAYMENT_COUNT + 1)
    logging.getLogger(payments.__name__).addHandler(warnings)
    for number in range(1, PAYMENT_COUNT + 1):
        runner.feed(GlobalWindows.windowed_value(format_line(make_payment(generator))))
        if number % (PAYMENT_COUNT // FILE_COUNT) == 0:
            recording.flush()
    recording.finish(
        {
            "id": "2026-02-26_22_30_04-5518230947716204381",
            "name": "payments-settlement",
            "region": "europe-west3",
            "type": "batch",
            "state": "DONE",
            "created": datetime(2026, 2, 27, 6, 30, 4, tzinfo=UTC).isoformat(),
            "labels": {"team": "finance-data", "env": "prod"},
            "options": {"input": payments_glob},
            "user_counters": [[*key, count] for key, count in sorted(runner.user_counters.items())],
            "warnings": [warning.getMessage() for warning in warnings.buffer],
        }
    )
