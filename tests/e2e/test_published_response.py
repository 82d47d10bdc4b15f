"""A SampleDataResponse gives the same samples by its schema as by inference."""

import random
import unittest

from tests.support.program import FIXTURES, get_seeds, make_temp_directory, parse_lines, run
from tests.support.sample_files import SampledElement, encode_field, encode_response

# An entry without a list adds no sample, but leaves the file to inference.
ENTRY_WITHOUT_LIST = encode_field(1, encode_field(1, "Read.out0"))
ERRORS = [
    "java.lang.IllegalStateException: no route",
    'Traceback (most recent call last):\n  File "a.py", line 3, in f\nKeyError: 1\n',
    "OK",
]
SECONDS = 1772443200


def load_recorded_texts(fixture):
    rows = parse_lines((FIXTURES / fixture / "expected.jsonl").read_text())
    return [row["text"] for row in rows]


class PublishedResponse(unittest.TestCase):
    def read_samples(self, path, content):
        path.write_bytes(content)
        return parse_lines(run("samples", path, "--with-text").stdout)

    def test_schema_and_inference_agree(self):
        path = make_temp_directory(self) / "samples.pb"
        texts = [load_recorded_texts(name) for name in ("orders-failed", "parcels", "meters")]
        for seed in get_seeds(60):
            rng = random.Random(seed)
            recorded, error, has_times = rng.choice(texts), rng.choice(ERRORS), rng.random() < 0.8
            samples = {
                name: [
                    SampledElement(
                        rng.choice(recorded),
                        SECONDS + rng.randrange(10**5, 10**6) if has_times else None,
                        error if rng.random() < 0.1 else None,
                        transform="Parse-ptransform-7",
                    )
                    for _ in range(rng.randrange(1, 12))
                ]
                for name in rng.sample(["Read.out0", "Parse.out0", "Parse.out1"], 2)
            }
            with self.subTest(seed=seed):
                content = encode_response(samples)
                records = self.read_samples(path, content)
                self.assertEqual(
                    [(one["pcollection"], one["text"]) for one in records],
                    [(name, one.element) for name, group in samples.items() for one in group],
                )
                inferred = self.read_samples(path, content + ENTRY_WITHOUT_LIST)
                # Without a time of its own, a sample has that of its file.
                for record in [] if has_times else [*records, *inferred]:
                    del record["sampled_at"]
                self.assertEqual(records, inferred)
