"""A pipeline that fails in its own code."""

import logging

import apache_beam as beam


def weigh(crate: dict[str, str]) -> float:
    return float(crate["mass"])  # fails here


if __name__ == "__main__":
    logging.getLogger().setLevel(logging.INFO)
    with beam.Pipeline(runner="FnApiRunner") as pipeline:
        _ = pipeline | beam.Create([{"mass": "4"}, {"colour": "red"}]) | "Weigh" >> beam.Map(weigh)
