"""A SampleDataResponse and JSON skip the search for a framing. Files that merely start like them
must not, and no file's layout may depend on its siblings'."""

import itertools
import json
import struct

from tests.e2e.test_container_layouts import TRACE, A, B, ContainerTest, encode_lines, print_java
from tests.support.sample_files import SampledElement, encode_field, encode_response, encode_varint


def pad_record(number, size):
    """Returns an element, and a JSON record of `size` bytes that holds it."""
    for width in range(size):
        text = print_java(f"{number}{'x' * width}")
        record = json.dumps({"p": A, "e": text}).encode()
        if len(record) == size:
            return text, record
    raise ValueError(f"no record has {size} bytes")


class ConclusiveLayouts(ContainerTest):
    def test_a_length_that_is_an_opening_bracket_is_not_json(self):
        for bracket, count in itertools.product("[{", (1, 2, 2000)):
            texts, records = zip(*(pad_record(n, ord(bracket)) for n in range(count)), strict=True)
            content = b"".join(encode_varint(len(record)) + record for record in records)
            self.assert_samples(content, [(text, A) for text in texts])

    def test_a_mixed_directory_gives_the_same_samples_in_every_order(self):
        one, two, three = map(print_java, (1, 2, 3))
        record = encode_field(2, B) + encode_field(5, three)
        files = [
            (encode_response({A: [SampledElement(one)]}), [(one, A)]),
            (encode_response({B: [SampledElement(two, 1772443200, TRACE)]}), [(two, B, TRACE)]),
            (encode_lines({"p": A, "e": two, "error": TRACE}), [(two, A, TRACE)]),
            ((encode_varint(len(record)) + record) * 2, [(three, B)] * 2),
        ]
        for order in itertools.permutations(files):
            self.assert_samples(
                {f"f{index}": content for index, (content, _) in enumerate(order)},
                [sample for _, samples in order for sample in samples],
            )

    def test_an_exception_that_first_occurs_after_the_head(self):
        for first_count in (10, 2000, 4000):
            texts = [print_java(n) for n in range(4000)]
            failed = SampledElement(print_java("two"), error=TRACE)
            content = encode_response(
                {
                    A: map(SampledElement, texts[:first_count]),
                    B: [*map(SampledElement, texts[first_count:]), failed],
                }
            )
            self.assert_samples(
                content,
                [(text, A if n < first_count else B) for n, text in enumerate(texts)]
                + [(failed.element, B, TRACE)],
            )

    def test_coder_bytes_that_resemble_a_no_break_space(self):
        # A windowed double in the global window, whose last bytes are those of U+00A0 and "[@".
        header = struct.pack(">QI", 2**63 + 1772443200000, 1) + b"\x0f"
        value = b"\x40\x59\x00\x00\x00\xa0[@"
        content = encode_response({A: [SampledElement(header + value)]})
        found = self.read(content, "--coder", "double")
        self.assertEqual([row["value"] for row in found], list(struct.unpack(">d", value)))
