"""Seeded random Python values, and random Beam coders with values that fit them."""

import collections
import dataclasses
import enum
import math
import random
import struct
import uuid
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import apache_beam as beam
import numpy
import pytz
from apache_beam.coders import coders
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.transforms.window import IntervalWindow
from apache_beam.utils.timestamp import Timestamp

Draw = Callable[[], Any]

# What a reader of reprs could trip over.
PIECES = [
    *"aZ09 '\"\\\n\r\t\0\x7f,:=()[]{}<>é\xa0\u202e中😀\U000e0001",
    "$text",
    "b'",
    ", ",
    "None",
]
INTEGER_TYPES = ["i1", "i2", ">i4", "i8", "u1", ">u2", "u4", "u8"]


@dataclasses.dataclass
class Parcel:
    weight: Any
    größe: Any


@dataclasses.dataclass(slots=True)
class Slotted:
    first: Any
    second: Any


class Position(NamedTuple):
    x: Any
    y: Any


class Color(enum.Enum):
    RED = 1
    GREEN = "g>"


class Stop(NamedTuple):
    name: str
    minutes: int
    note: Any


def local_classes() -> SimpleNamespace:
    """These cannot be imported, like a script's, so they are pickled whole with their names."""

    @dataclasses.dataclass(frozen=True)
    class Key:
        shard: Any
        name: Any

    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Options:
        limit: Any

    class Pair(NamedTuple):
        left: Any
        right: Any

    class Level(enum.Enum):
        LOW = 0
        HIGH = "high"

    return SimpleNamespace(Key=Key, Options=Options, Pair=Pair, Level=Level)


class Values(random.Random):
    local = local_classes()

    def one_of(self, *draws: Draw) -> Any:
        return self.choice(draws)()

    def several(self, draw: Draw) -> list[Any]:
        return [draw() for _ in range(self.choice([0, 1, 1, 2, 3, 5]))]

    def integer(self, bits: int = 64) -> int:
        limit = 1 << self.randrange(bits)
        return self.choice([-limit, limit - 1, self.randrange(-limit, limit)])

    def real(self) -> float:
        edges = [0.0, -0.0, math.nan, math.inf, -math.inf, 5e-324, 1e16]
        any_bits = struct.unpack("d", self.randbytes(8))[0]
        return self.choice([self.choice(edges), any_bits, round(self.uniform(-999, 999), 2)])

    def text(self) -> str:
        return "".join(self.choices(PIECES, k=self.choice([0, 1, 1, 3, 9, 40, 300])))

    def octets(self) -> bytes:
        return self.choice([self.randbytes(self.randrange(6)), self.text().encode()])

    def decimal(self) -> Decimal:
        return Decimal(f"{self.integer(100)}E{self.randrange(-40, 6)}")

    def duration(self) -> timedelta:
        return timedelta(seconds=self.integer(40), microseconds=self.choice([0, 7, 250_000]))

    def moment(self) -> datetime:
        return datetime.min + timedelta(
            seconds=self.randrange(86400 * 2, 315_000_000_000) // 60 * 60,
            microseconds=self.choice([0, 1, 30_000_000, 59_999_999]),
        )

    def timestamp(self) -> Timestamp:
        return Timestamp(micros=self.integer(45) * 1000)

    def zoned_moment(self) -> datetime:
        offset = timedelta(seconds=self.choice([3600, -12600, 20700, 53]))
        zone = self.choice([UTC, timezone(offset), pytz.utc, ZoneInfo("Europe/Oslo")])
        if self.random() < 0.8:
            return self.moment().replace(tzinfo=zone)
        location = pytz.timezone(self.choice(["America/New_York", "Asia/Dubai", "Europe/London"]))
        return location.localize(self.moment().replace(year=2024, day=1))

    def clock(self) -> time:
        return self.moment().time().replace(tzinfo=self.choice([None, UTC]))

    def day(self) -> date:
        return self.moment().date()

    def array(self) -> Any:
        """Floats have few digits, since numpy prints only eight."""
        shape = [self.randrange(1, 4) for _ in range(self.randrange(1, 4))]
        numbers = numpy.array([self.randrange(-400, 400) for _ in range(math.prod(shape))])
        array = self.one_of(
            lambda: numbers.astype(self.choice(INTEGER_TYPES)),
            lambda: (numbers / 8).astype(self.choice(["f2", "f4", ">f8"])),
            lambda: numbers > 0,
            lambda: numpy.array([self.text()[:4].replace("\0", "") for _ in numbers]),
        ).reshape(shape)
        # Half floats print fewer digits than they have.
        array = array.round() if array.dtype == "f2" else array
        return self.choice([array, array.T, array[::-1], array.flat[0]])

    def primitive(self) -> Any:
        return self.one_of(
            lambda: self.choice([None, True, False]),
            self.integer,
            lambda: self.integer(400),
            self.real,
            self.text,
            self.octets,
        )

    def key(self) -> Any:
        return self.one_of(self.text, self.integer, self.octets, lambda: (self.text(), self.day()))

    def scalar(self) -> Any:
        unit = self.choice(["D", "m", "s", "ms", "us", "ns"])
        return self.one_of(
            self.decimal,
            self.duration,
            self.moment,
            self.zoned_moment,
            self.clock,
            self.day,
            self.timestamp,
            self.array,
            lambda: IntervalWindow(self.timestamp(), self.timestamp()),
            lambda: numpy.float32(self.uniform(-9, 9)),
            lambda: numpy.datetime64(self.integer(19 if unit == "D" else 29), unit),
            lambda: bytearray(self.octets()),
            lambda: uuid.UUID(int=abs(self.integer(128))),
            lambda: PurePosixPath(self.choice(["/", "a/b.txt", "/data/in/x"])),
            lambda: self.choice(list(Color)),
        )

    def anything(self, depth: int = 3) -> Any:
        if depth == 0 or self.random() < 0.3:
            return self.one_of(self.primitive, self.primitive, self.scalar)

        def item() -> Any:
            return self.anything(depth - 1)

        def mapping(key: Draw = self.text) -> dict[Any, Any]:
            return {name: item() for name in self.several(key)}

        return self.one_of(
            mapping,
            lambda: mapping(self.key),
            lambda: self.choice([list, tuple, collections.deque])(self.several(item)),
            lambda: [item()] * 2,
            lambda: self.choice([set, frozenset])(self.several(self.key)),
            lambda: collections.OrderedDict(mapping()),
            lambda: collections.defaultdict(list, mapping()),
            lambda: collections.Counter(self.choices("abc", k=self.randrange(5))),
            lambda: self.choice([Parcel, Slotted, Position])(item(), item()),
            lambda: self.choice([beam.Row, SimpleNamespace])(a=item(), b_2=item()),
            lambda: PubsubMessage(self.octets(), {k: self.text() for k in self.several(self.text)}),
        )

    def deterministic(self, depth: int = 2) -> Any:
        """What Beam accepts as a key."""
        if depth == 0:
            return self.one_of(
                self.primitive,
                self.day,
                self.duration,
                lambda: self.moment().replace(tzinfo=self.choice([None, UTC])),
                lambda: self.choice([*self.local.Level, *Color]),
            )

        def item() -> Any:
            return self.deterministic(self.randrange(depth))

        return self.one_of(
            lambda: tuple(self.several(item)),
            lambda: {name: item() for name in self.several(self.text)},
            lambda: self.choice([self.local.Key, self.local.Pair, Position])(item(), item()),
            lambda: self.local.Options(limit=item()),
        )

    def scalar_coder(self) -> tuple[coders.Coder, Draw]:
        return self.choice(
            [
                (coders.StrUtf8Coder(), self.text),
                (coders.BytesCoder(), self.octets),
                (coders.BooleanCoder(), lambda: self.random() < 0.5),
                (coders.VarIntCoder(), self.integer),
                (coders.VarInt32Coder(), lambda: self.integer(32)),
                (coders.BigEndianShortCoder(), lambda: self.integer(16)),
                (coders.BigIntegerCoder(), lambda: self.integer(200)),
                (coders.FloatCoder(), self.real),
                (coders.SinglePrecisionFloatCoder(), lambda: self.integer(12) / 4),
                (coders.DecimalCoder(), self.decimal),
                (coders.TimestampCoder(), self.timestamp),
                (coders.FastPrimitivesCoder(), self.primitive),
                (coders.PickleCoder(), self.primitive),
                (
                    beam.coders.RowCoder.from_type_hint(Stop, None),
                    lambda: Stop(self.text(), self.integer(), [self.primitive()]),
                ),
            ]
        )

    def composite_coder(self, depth: int = 2) -> tuple[coders.Coder, Draw]:
        if depth == 0:
            return self.scalar_coder()
        parts = [self.composite_coder(self.randrange(depth)) for _ in range(self.randrange(1, 5))]
        part, draw = parts[0]
        return self.choice(
            [
                (coders.TupleCoder([c for c, _ in parts]), lambda: tuple(d() for _, d in parts)),
                (coders.ListCoder(part), lambda: self.several(draw)),
                (coders.IterableCoder(part), lambda: self.several(draw)),
                (coders.TupleSequenceCoder(part), lambda: tuple(self.several(draw))),
                (coders.NullableCoder(part), lambda: self.choice([None, draw()])),
                (coders.LengthPrefixCoder(part), draw),
                (
                    coders.MapCoder(coders.StrUtf8Coder(), part),
                    lambda: {key: draw() for key in self.several(self.text)},
                ),
            ]
        )
