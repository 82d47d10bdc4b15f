"""Encodings, framings and compressions that a runner might write its samples in."""

import base64
import bz2
import gzip
import json
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tests.support.sample_files import encode_varint


class Key(NamedTuple):
    name: str
    number: int


class Map(dict[str, Any]):
    """Keys that are data. A plain dict is a message, keyed by Key."""


Message = dict[Key, Any]


def parse_fields(data: bytes) -> Iterator[tuple[int, Any]]:
    """The varint and length-delimited fields of a message."""
    at = 0

    def consume_varint() -> int:
        nonlocal at
        number = shift = 0
        while True:
            at += 1
            number |= (data[at - 1] & 127) << shift
            shift += 7
            if data[at - 1] < 128:
                return number

    while at < len(data):
        tag, number = consume_varint(), consume_varint()
        yield tag >> 3, data[at : at + number] if tag & 7 else number
        at += number if tag & 7 else 0


def flatten_record(message: Message) -> Iterator[tuple[Key, Any]]:
    """Lists and maps as repeated fields."""
    for key, value in message.items():
        if isinstance(value, Map):
            value = [{Key("key", 1): k, Key("value", 2): v} for k, v in value.items()]
        for item in value if isinstance(value, list) else [value]:
            yield key, item


def encode_protobuf(message: Message) -> bytes:
    out = []
    for key, value in flatten_record(message):
        if isinstance(value, float):
            out.append(encode_varint(key.number << 3 | 1) + struct.pack("<d", value))
        elif isinstance(value, int):
            out.append(encode_varint(key.number << 3) + encode_varint(value))
        else:
            data = encode_protobuf(value) if isinstance(value, dict) else to_bytes(value)
            out.append(encode_varint(key.number << 3 | 2) + encode_varint(len(data)) + data)
    return b"".join(out)


def to_bytes(value: str | bytes) -> bytes:
    return value.encode() if isinstance(value, str) else value


C_ESCAPES = {byte: f"\\{byte:03o}" for byte in [*range(32), *range(127, 256)]}
C_ESCAPES |= {10: "\\n", 34: '\\"', 39: "\\'", 92: "\\\\"}


def encode_text_format(message: Message, separator: str = "\n") -> str:
    out = []
    for key, value in flatten_record(message):
        if isinstance(value, dict):
            out.append(
                f"{key.name} {{{separator}{encode_text_format(value, separator)}{separator}}}"
            )
        elif isinstance(value, str | bytes):
            out.append(f'{key.name}: "{to_bytes(value).decode("latin-1").translate(C_ESCAPES)}"')
        else:
            out.append(f"{key.name}: {json.dumps(value)}")
    return separator.join(out)


def to_plain_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {k if isinstance(k, str) else k.name: to_plain_json(v) for k, v in value.items()}
    if isinstance(value, list):
        return [to_plain_json(item) for item in value]
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def build_crc32c_table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0x82F63B78 if crc & 1 else 0) for crc in table]
    return table


CRC32C = build_crc32c_table()


def compute_masked_crc(data: bytes) -> bytes:
    crc = 0xFFFFFFFF
    for byte in data:
        crc = CRC32C[(crc ^ byte) & 255] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def encode_tfrecord(data: bytes) -> bytes:
    length = struct.pack("<Q", len(data))
    return length + compute_masked_crc(length) + data + compute_masked_crc(data)


FRAMES: dict[str, Callable[[bytes], bytes]] = {
    "varint": lambda data: encode_varint(len(data)) + data,
    "u32be": lambda data: struct.pack(">I", len(data)) + data,
    "u32le": lambda data: struct.pack("<I", len(data)) + data,
    "u64be": lambda data: struct.pack(">Q", len(data)) + data,
    "u64le": lambda data: struct.pack("<Q", len(data)) + data,
    "grpc": lambda data: struct.pack(">BI", 0, len(data)) + data,
    "tfrecord": encode_tfrecord,
    "base64 lines": lambda data: base64.b64encode(data) + b"\n",
}

COMPRESSIONS: dict[str, Callable[[bytes], bytes]] = {
    "none": lambda data: data,
    "gzip": lambda data: gzip.compress(data, 1),
    "gzip members": lambda data: gzip.compress(data[:700], 1) + gzip.compress(data[700:], 1),
    "zlib": zlib.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
}
