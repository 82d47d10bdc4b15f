"""Adds each vessel's registry entry to its position reports."""

import json
import logging
from collections.abc import Iterable
from typing import Any
from urllib.request import urlopen

import apache_beam as beam
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.metrics import Metrics
from apache_beam.transforms import window


def key_by_vessel(message: PubsubMessage) -> tuple[str, dict[str, Any]]:
    report = json.loads(message.data)
    return report["mmsi"], report


class LookUpVessel(beam.DoFn):
    def __init__(self, registry_url: str) -> None:
        self.registry_url = registry_url
        self.lookups = Metrics.counter("coastwatch", "registry_lookups")

    def process(self, group: tuple[str, Iterable[dict[str, Any]]]) -> Any:
        mmsi, reports = group
        self.lookups.inc()
        with urlopen(f"{self.registry_url}/vessels/{mmsi}") as reply:
            vessel = json.load(reply)
        yield {"mmsi": mmsi, "flag": vessel["flag"], "knots": max(r["knots"] for r in reports)}


class Publish(beam.DoFn):
    def process(self, row: Any) -> None:
        logging.debug("%s", row)


def build(pipeline: beam.Pipeline, subscription: str, registry_url: str) -> None:
    (
        pipeline
        | "Read" >> beam.io.ReadFromPubSub(subscription=subscription, with_attributes=True)
        | "Parse" >> beam.Map(key_by_vessel)
        | "Window" >> beam.WindowInto(window.FixedWindows(300))
        | "GroupByVessel" >> beam.GroupByKey()
        | "LookUpVessel" >> beam.ParDo(LookUpVessel(registry_url))
        | "Publish" >> beam.ParDo(Publish())
    )
