"""Pipelines as a user's tests run them: in the test's process, and in a subprocess."""

import subprocess
import sys

import apache_beam as beam
from apache_beam.testing.test_pipeline import TestPipeline
from apache_beam.testing.util import assert_that, equal_to


def run_doubling(number: int) -> None:
    with TestPipeline() as pipeline:
        doubled = pipeline | beam.Create([number]) | "Double" >> beam.Map(lambda n: 2 * n)
        assert_that(doubled, equal_to([2 * number]))


def test_in_process() -> None:
    run_doubling(4)


def test_in_subprocess() -> None:
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    run_doubling(21)
