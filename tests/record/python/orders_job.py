"""Two nights of the orders job. On the second, a new sales channel appears and sends bad orders."""

import json
import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.timestamp import MAX_TIMESTAMP
from recording import Recording, pipeline_proto
from runner import Runner
from shop import orders

from tests.support.python_values import Json

ORDERS = 6000
FILES = 6
ATTEMPTS = 4
PRICES = {"MUG-01": 1250, "TEA-12": 690, "POT-03": 3900, "CUP-07": 850, "KET-02": 5400}
CURRENCIES = {"NL": "EUR", "DE": "EUR", "FR": "EUR", "GB": "GBP", "SE": "SEK", "CH": "CHF"}
SAMPLE_RATES = {
    "Read": 0.005,
    "Parse": 0.021,
    "Parse:dead_letters": 0.04,
    "Price": 0.019,
    "Revenue/ByCountry": 0.004,
    "Revenue": 1.0,
}
GUILTY = {
    "ValueError": "value.qty",
    "TypeError": "value.unit_cents",
    "KeyError": "value.customer.country",
}


def new_order(draw: random.Random, day: datetime, channels: dict[str, int]) -> Json:
    sku = draw.choices(list(PRICES), [5, 8, 2, 4, 1])[0]
    country = draw.choices(list(CURRENCIES), [30, 28, 16, 15, 7, 4])[0]
    placed_at = day + timedelta(milliseconds=draw.randrange(86_400_000))
    return {
        "order_id": f"A-{draw.randrange(100_000, 1_000_000)}",
        "sku": sku,
        "qty": draw.choices([1, 2, 3, 4, 6], [10, 6, 3, 2, 1])[0],
        "unit_cents": PRICES[sku],
        "currency": CURRENCIES[country],
        "coupon": draw.choices([None, "SPRING10", "WELCOME5"], [14, 4, 2])[0],
        "channel": draw.choices(list(channels), list(channels.values()))[0],
        "customer": {"id": draw.randrange(10_000, 100_000), "country": country},
        "placed_at": placed_at.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    }


def format_line(order: Json) -> str:
    return json.dumps(order, separators=(",", ":"))


def spell_quantity(word: str) -> Callable[[Json], str]:
    return lambda order: format_line(order | {"qty": word, "channel": "marketplace"})


def truncate_line(order: Json) -> str:
    return format_line(order)[:-12]


def remove_price(order: Json) -> str:
    return format_line(order | {"unit_cents": None})


def remove_country(order: Json) -> str:
    return format_line(order | {"customer": {"id": order["customer"]["id"]}})


# The place in the input of each bad order. The last one fails all its attempts, and so the job.
BAD_ORDERS: dict[int, Callable[[Json], str]] = {
    700: remove_country,
    1450: truncate_line,
    2300: spell_quantity("two"),
    2600: remove_price,
    3100: remove_country,
    3350: spell_quantity("three"),
    3900: spell_quantity("two"),
    4150: truncate_line,
    4400: spell_quantity("one"),
    4550: remove_price,
    4700: spell_quantity("1 pack"),
    5050: remove_country,
    5300: spell_quantity("two"),
    5600: spell_quantity("six"),
    ORDERS: spell_quantity("two"),
}


def record(directory: Path, job_id: str, created: datetime, failing: bool) -> None:
    day = (created - timedelta(days=1)).replace(hour=0, minute=0, second=0)
    orders_glob = f"/mnt/shop-exports/orders/{day:%Y-%m-%d}/*.jsonl"
    pipeline = beam.Pipeline()
    orders.build(pipeline, orders_glob)
    runner = Runner(pipeline_proto(pipeline), "Read", SAMPLE_RATES, seed=created.day)
    recording = Recording(directory, pipeline, runner, GUILTY)

    draw = random.Random(created.day)
    channels = {"web": 6, "app": 4} | ({"marketplace": 6} if failing else {})
    for number in range(1, ORDERS + 1):
        spoil = BAD_ORDERS.get(number) if failing else None
        order = new_order(draw, day, channels)
        while spoil and order["currency"] not in orders.EURO_RATES:
            order = new_order(draw, day, channels)
        for _ in range(ATTEMPTS if spoil and number == ORDERS else 1):
            runner.feed(GlobalWindows.windowed_value((spoil or format_line)(order)))
        if number == ORDERS and not failing:
            runner.advance_watermark(MAX_TIMESTAMP)
        if number % (ORDERS // FILES) == 0:
            recording.flush()
    recording.finish(
        {
            "id": job_id,
            "name": "orders-nightly",
            "region": "europe-west4",
            "type": "batch",
            "state": "FAILED" if failing else "DONE",
            "created": created.isoformat().replace("+00:00", "Z"),
            "labels": {"team": "sales-data", "env": "prod"},
            "options": {"input": orders_glob, "max_num_workers": 4},
        }
    )


def record_both(out: Path) -> None:
    good = datetime(2026, 3, 1, 9, 15, 7, tzinfo=UTC)
    record(out / "orders-good", "2026-03-01_01_15_07-8841203657719402113", good, failing=False)
    bad = datetime(2026, 3, 2, 9, 15, 9, tzinfo=UTC)
    record(out / "orders-failed", "2026-03-02_01_15_09-1234567890123456789", bad, failing=True)
