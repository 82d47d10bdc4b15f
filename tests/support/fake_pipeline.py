"""Speaks the protocol of capture/python/protocol.h without Beam.

As a program, it reports one pipeline, Read -> Parse, for each argument. An argument holds the
lines that Read outputs, separated by commas, and Parse fails on one that is not a number.
"""

import os
import socket
import struct
import sys

from tests.support.sample_files import SampledElement, encode_field, encode_response, encode_varint

# The minimum time, the global window and a pane without firings.
WINDOW_HEADER = bytes.fromhex("7fdf3b645a1cac09000000010f")
TRACE = """Traceback (most recent call last):
  File "/app/main.py", line 7, in parse
    return int(line)
ValueError: invalid literal for int() with base 10: {!r}
"""


def encode_entry(number: int, key: str, value: bytes | str) -> bytes:
    return encode_field(number, encode_field(1, key) + encode_field(2, value))


def encode_pipeline() -> bytes:
    read = encode_field(5, "Read") + encode_entry(4, "None", "lines")
    parse = encode_field(5, "Parse") + encode_entry(3, "0", "lines")
    components = encode_entry(1, "t1", read)
    components += encode_entry(1, "t2", parse + encode_entry(4, "None", "numbers"))
    for name, coder in (("lines", "string_utf8"), ("numbers", "varint")):
        components += encode_entry(2, name, encode_field(2, coder) + encode_field(4, "global"))
    components += encode_entry(3, "global", encode_field(3, "global_window"))
    for coder in ("string_utf8", "varint", "global_window"):
        spec = encode_field(1, encode_field(1, f"beam:coder:{coder}:v1"))
        components += encode_entry(4, coder, spec)
    return encode_field(1, components) + encode_field(2, "t1") + encode_field(2, "t2")


def encode_frame(kind: str, payload: bytes) -> bytes:
    return struct.pack(">cI", kind.encode(), len(payload)) + payload


def encode_metric(urn: str, values: list[int], **labels: str) -> bytes:
    info = encode_field(1, f"beam:metric:{urn}:v1")
    info += encode_field(3, b"".join(map(encode_varint, values)))
    return encode_frame("M", info + b"".join(encode_entry(4, *label) for label in labels.items()))


def encode_sample(pcollection: str, value: bytes, error: str | None = None) -> bytes:
    sample = SampledElement(WINDOW_HEADER + value, error=error, transform="t2")
    frames = encode_frame("S", encode_response({pcollection: [sample]}))
    return (
        frames if error else frames + encode_metric("element_count", [1], PCOLLECTION=pcollection)
    )


def encode_run(lines: list[str]) -> bytes:
    frames = encode_frame("V", b"2.79.0") + encode_frame("P", encode_pipeline())
    labels = {"PTRANSFORM": "t2", "NAMESPACE": "shop"}
    for line in lines:
        encoded = encode_varint(len(line.encode())) + line.encode()
        frames += encode_sample("lines", encoded) + encode_sample("lines_lifted", encoded)
        if not line.isdigit():
            frames += encode_sample("lines", encoded, TRACE.format(line))
            return frames + encode_frame("E", b"1")
        number = int(line)
        frames += encode_sample("numbers", encode_varint(number))
        frames += encode_metric("user:sum_int64", [1], NAME="parsed", **labels)
        frames += encode_metric("user:distribution_int64", [1, *[number] * 3], NAME="n", **labels)
    return frames + encode_frame("E", b"0")


def send_frames(frames: bytes) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["DFPEEK_SOCKET"])
        connection.sendall(frames)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        send_frames(encode_run(argument.split(",")))
