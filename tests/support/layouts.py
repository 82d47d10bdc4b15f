"""The recordings, wrapped in seeded random layouts."""

import csv
import functools
import io
import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from tests.support import wire
from tests.support.program import FIXTURES, parse_lines
from tests.support.wire import Key, Map, Message

NAMES = ["orders-failed", "buoys", "parcels", "meters"]
PREFIX = "Failed to process input element: "
WORDS = [
    "alpha",
    "body",
    "cargo",
    "data",
    "entry",
    "f1",
    "f2",
    "field_3",
    "gamma",
    "head",
    "id",
    "info",
    "item",
    "k7",
    "load",
    "meta",
    "name",
    "node",
    "part",
    "q",
    "rec",
    "ref",
    "slot",
    "tag",
    "text",
    "unit",
    "v",
    "value",
    "x",
    "y",
    "zeta",
]


class RecordedSample(NamedTuple):
    text: str
    coded: bytes
    pipeline_id: str
    pcollection: str
    sampled_at: str
    error: str | None
    transform: str
    instruction: str
    failed_step: str | None


@functools.cache
def load_recorded(name: str) -> list[RecordedSample]:
    lists = {}
    for path in (FIXTURES / name / "coded").iterdir():
        for _, entry in wire.parse_fields(path.read_bytes()):
            parts = dict(wire.parse_fields(entry))
            lists[path.name, parts[1].decode()] = [
                s for _, s in wire.parse_fields(parts.get(2, b""))
            ]
    samples = []
    for row in parse_lines((FIXTURES / name / "expected.jsonl").read_text(encoding="utf-8")):
        sample = dict(wire.parse_fields(lists[row["file"], row["pcollection_id"]][row["index"]]))
        failure = {number: text.decode() for number, text in wire.parse_fields(sample.get(3, b""))}
        facts = (
            row["text"],
            sample[1],
            row["pcollection_id"],
            row["pcollection"],
            row["sampled_at"],
        )
        step = row["exception"] and row["exception"]["step"]
        samples.append(
            RecordedSample(*facts, failure.get(3), failure.get(2, ""), failure.get(1, ""), step)
        )
    return samples


def group_samples(samples: Iterable[RecordedSample]) -> list[list[RecordedSample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.pcollection].append(sample)
    return list(groups.values())


class Layout:
    """One way to write a job's samples. Its attributes say what was drawn."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        pick = self.random.choice
        self.fixture = pick(NAMES)
        self.encoding = pick(
            ["protobuf"] * 3 + ["json"] * 3 + ["text format"] * 2 + ["csv", "text"]
        )
        self.is_flat = self.encoding in ("csv", "text")
        locations = ["record", "name"] + ["heading"] * (self.encoding != "csv")
        self.location = pick(locations if self.is_flat else [*locations, "record", "parent", "map"])
        self.framing = pick(self.list_framings())
        self.compression = pick(["none", *wire.COMPRESSIONS])
        self.has_graph = self.random.random() < 0.75
        self.spelling = pick(["pipeline", "job", "metrics", "opaque"][: 4 - self.is_flat])
        if not self.has_graph and self.is_flat:
            self.spelling = "job"
        self.element = (
            "text" if self.is_flat else pick(["text", "text", "bytes", "nested", "coded"])
        )
        self.time = pick(["rfc3339", "millis", "micros", "nanos", "seconds", "message", "none"])
        if self.is_flat and self.time != "none":
            self.time = "rfc3339"
        if (self.encoding, self.fixture, self.has_graph) == ("text", "meters", False):
            self.time = "none"  # without a job, it could be the start of Go's value
        self.nests_exception = pick([True, True, False])
        self.has_prefix = self.element != "coded" and pick([True, False])
        self.noise = self.random.sample(range(8), 0 if self.is_flat else pick([0, 1, 3, 5]))
        self.shuffles = pick([False, False, True])
        self.has_bare = self.element != "coded" and not self.is_flat and pick([False, False, True])
        self.is_long = self.random.random() < 0.02 and self.framing != "tfrecord"
        self.line_end = pick(["\n", "\n", "\r\n"])
        self.delimiter = pick(",\t")
        names = self.random.sample(WORDS, len(WORDS))
        numbers = self.random.sample(range(1, pick([32, 40, 3000])), len(names))
        self.keys: dict[str, Key] = defaultdict(
            iter(map(Key, names, numbers, strict=True)).__next__
        )

    def list_framings(self) -> list[str]:
        if self.is_flat:
            return ["lines"]
        own = {
            "protobuf": [],
            "json": ["lines", "array"] * 2,
            "text format": ["lines", "paragraphs"],
        }
        return [*own[self.encoding], *wire.FRAMES, *["document"] * 5]

    def __str__(self) -> str:
        return str({k: v for k, v in vars(self).items() if k not in ("random", "keys")})

    def message(self, **fields: Any) -> Message:
        message = {self.keys[role]: value for role, value in fields.items() if value is not None}
        fields_in_order = sorted(message.items())
        if self.shuffles:
            self.random.shuffle(fields_in_order)
        return dict(fields_in_order)

    def get_id(self, sample: RecordedSample) -> str:
        head, _, index = sample.pcollection.rpartition(".")
        spellings = {
            "pipeline": sample.pipeline_id,
            "job": sample.pcollection,
            "metrics": f"{head}-{index}",
            "opaque": f"s{zlib.crc32(sample.pcollection.encode()) % 9973}",
        }
        return spellings[self.spelling]

    def get_text(self, sample: RecordedSample) -> str:
        text = sample.text
        if self.has_bare and zlib.crc32(text.encode()) % 5 == 0:
            text = text[1 : 1 + len(text) % 40] or "7"
        return PREFIX * (self.has_prefix and sample.error is not None) + text

    def get_time(self, sample: RecordedSample) -> Any:
        millis = round(datetime.fromisoformat(sample.sampled_at).timestamp() * 1000)
        message = {Key("seconds", 1): millis // 1000, Key("nanos", 2): millis % 1000 * 10**6}
        forms = {"rfc3339": sample.sampled_at, "millis": millis, "micros": str(millis * 1000)}
        forms |= {"nanos": millis * 10**6, "seconds": millis / 1000, "message": message}
        return forms.get(self.time)

    def make_noise_fields(self) -> dict[str, Any]:
        draw = self.random
        fields = [
            f"orders-nightly-03020115-x7kq-harness-{draw.choice(['1b2c', 'zz90', 'm4t7'])}",
            draw.randrange(10**6),
            f"{draw.getrandbits(128):032x}",
            "2.76.0",
            draw.randbytes(12),
            "2019-05-05T05:05:05Z",
            draw.choice([True, False]),
            {Key("zone", 1): "europe-west4-b", Key("attempt", 2): draw.randrange(1, 4)},
        ]
        return {f"noise{number}": fields[number] for number in self.noise}

    def record(self, sample: RecordedSample) -> Message:
        text = self.get_text(sample)
        forms = {"bytes": text.encode(), "coded": sample.coded, "nested": self.message(inner=text)}
        fields = {"element": forms.get(self.element, text), "time": self.get_time(sample)}
        if self.location == "record":
            fields["id"] = self.get_id(sample)
        if sample.error:
            failure = {"error": sample.error, "step": sample.transform, "work": sample.instruction}
            fields |= {"failure": self.message(**failure)} if self.nests_exception else failure
        return self.message(**fields, **self.make_noise_fields())

    def records(self, samples: list[RecordedSample]) -> list[Message]:
        if self.location in ("record", "name"):
            return [self.record(sample) for sample in samples]
        groups = {self.get_id(g[0]): [self.record(s) for s in g] for g in group_samples(samples)}
        if self.location == "map":
            return [self.message(map=Map({k: self.message(list=v) for k, v in groups.items()}))]
        if self.location == "parent":
            return [self.message(id=key, list=group) for key, group in groups.items()]
        return [r for key, group in groups.items() for r in [self.message(id=key), *group]]

    def encode(self, message: Message, on_one_line: bool) -> bytes:
        if self.encoding == "protobuf":
            return wire.encode_protobuf(message)
        if self.encoding == "json":
            return json.dumps(
                wire.to_plain_json(message), indent=None if on_one_line else 1
            ).encode()
        return wire.encode_text_format(message, " " if on_one_line else "\n").encode()

    def encode_structured(self, samples: list[RecordedSample]) -> bytes:
        records = self.records(samples)
        if self.framing in wire.FRAMES:
            return b"".join(wire.FRAMES[self.framing](self.encode(r, True)) for r in records)
        if self.framing == "document":
            data = self.encode(self.message(records=records, version=3), False)
        elif self.framing == "array":
            data = json.dumps(wire.to_plain_json(records), ensure_ascii=False).encode()
        else:
            between = b"\n" if self.framing == "lines" else b"\n\n"
            data = between.join(self.encode(r, self.framing == "lines") for r in records) + b"\n"
        return data if self.encoding == "protobuf" else data.replace(b"\n", self.line_end.encode())

    def make_line_prefix(self, sample: RecordedSample) -> list[str]:
        return [sample.sampled_at] * (self.time != "none") + [self.get_id(sample)] * (
            self.location == "record"
        )

    def encode_table(self, samples: list[RecordedSample]) -> bytes:
        out = io.StringIO()
        writer = csv.writer(
            out, delimiter=self.delimiter, lineterminator=self.line_end, quoting=csv.QUOTE_ALL
        )
        for s in samples:
            writer.writerow(
                [
                    *self.make_line_prefix(s),
                    self.get_text(s),
                    s.transform,
                    s.error or "",
                    s.instruction,
                ]
            )
        return out.getvalue().encode()

    def encode_free_text(self, samples: list[RecordedSample]) -> bytes:
        lines = []
        for group in group_samples(samples):
            lines += [f"# {self.get_id(group[0])}"] * (self.location == "heading")
            for s in group:
                lines.append(" ".join([*self.make_line_prefix(s), self.get_text(s)]))
                if s.error:
                    lines += [s.error, f"transform: {s.transform}", f"instruction: {s.instruction}"]
        return "".join(line + "\n" for line in lines).encode()

    def choose_samples(self) -> list[RecordedSample]:
        everything = load_recorded(self.fixture)
        healthy = self.random.sample([s for s in everything if not s.error], 30)
        failed = [s for s in everything if s.error]
        samples = healthy + self.random.sample(
            failed, min(len(failed), self.random.choice([0, 1, 4]))
        )
        samples *= 40 if self.is_long else 1
        return self.random.sample(samples, len(samples))

    def files(self, samples: list[RecordedSample]) -> dict[str, bytes]:
        parts = {f"w/{n:05}": part for n, part in enumerate([samples[:21], samples[21:]])}
        if self.location == "name":
            shape = self.random.choice(["{}/0001", "{}/w/0001.dat", "{}-00001", "x/id={}/0001"])
            safe = self.random.choice(["", "/()"]) if self.has_graph else ""
            if self.spelling == "opaque":
                shape = "{}/0001"
            parts = {
                shape.format(quote(self.get_id(g[0]), safe)): g for g in group_samples(samples)
            }
        write = {"csv": self.encode_table, "text": self.encode_free_text}.get(
            self.encoding, self.encode_structured
        )
        return {
            name: wire.COMPRESSIONS[self.compression](write(part)) for name, part in parts.items()
        }
