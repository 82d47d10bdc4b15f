"""Totals the revenue of each country. One order has a price that is not a number.

dfpeek run -- python examples/python/orders.py
"""

import json
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

ORDERS = [
    '{"id": 1, "country": "NL", "quantity": 2, "price": "4.50"}',
    '{"id": 2, "country": "DE", "quantity": 1, "price": "12.00"}',
    '{"id": 3, "country": "NL", "quantity": 5, "price": "0.80"}',
    '{"id": 4, "country": "FR", "quantity": 3, "price": "7.25"}',
    '{"id": 5, "country": "DE", "quantity": 1, "price": "19,99"}',
    '{"id": 6, "country": "FR", "quantity": 4, "price": "2.10"}',
]


def compute_revenue(order: dict[str, Any]) -> tuple[str, float]:
    return order["country"], order["quantity"] * float(order["price"])


with beam.Pipeline(options=PipelineOptions()) as pipeline:
    _ = (
        pipeline
        | "Read" >> beam.Create(ORDERS, reshuffle=False)
        | "Parse" >> beam.Map(json.loads)
        | "Price" >> beam.Map(compute_revenue)
        | "Total" >> beam.CombinePerKey(sum)
        | "Print" >> beam.Map(print)
    )
