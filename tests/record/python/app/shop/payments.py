"""Settles yesterday's payments. One that cannot be settled goes to a dead-letter table."""

import json
import logging
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from shop.orders import Write

Payment = dict[str, Any]

FEES = {"card": Decimal("0.014"), "ideal": Decimal("0.002"), "paypal": Decimal("0.029")}


class Settle(beam.DoFn):
    settled = Metrics.counter("payments", "settled")

    def process(self, payment: Payment) -> Iterator[Payment]:
        fee = FEES[payment["method"]] * int(payment["cents"])
        self.settled.inc()
        yield {"id": payment["id"], "net_cents": payment["cents"] - round(fee)}


def report_failure(error: Exception, payment: Payment) -> None:
    Metrics.counter("payments", "rejected").inc()
    logging.getLogger(__name__).warning("Payment %s was not settled: %r", payment["id"], error)


def build(pipeline: beam.Pipeline, payments_glob: str) -> None:
    settle = beam.ParDo(Settle()).with_exception_handling(on_failure_callback=report_failure)
    settled, rejected = (
        pipeline
        | "Read" >> beam.io.ReadFromText(payments_glob, validate=False)
        | "Parse" >> beam.Map(json.loads)
        | "Settle" >> settle
    )
    settled | "WriteSettled" >> beam.ParDo(Write("finance.settled"))
    rejected | "WriteRejected" >> beam.ParDo(Write("finance.rejected"))
