"""A directory whose first sample is an exception, and whose files exceed the loader's buffers."""

import unittest

from tests.support.program import make_temp_directory, read_records
from tests.support.sample_files import SampledElement, encode_response, print_element

# Enough for every reader thread of a small machine to block on backpressure.
FILE_COUNT = 5


class LargeExceptionFiles(unittest.TestCase):
    def test_the_logs_are_read_while_every_reader_waits(self):
        directory = make_temp_directory(self)
        element = print_element(repr("crate " * 900_000))
        failed = SampledElement(element, error="ValueError: too heavy")
        (directory / "0.pb").write_bytes(encode_response({"Read.out0": [failed]}))
        for index in range(1, FILE_COUNT):
            (directory / f"{index}.pb").hardlink_to(directory / "0.pb")
        records = read_records("samples", directory)
        self.assertEqual(
            [record["exception"]["message"] for record in records], ["too heavy"] * FILE_COUNT
        )
