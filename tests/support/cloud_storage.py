"""The scripted server's Cloud Storage."""

import base64
import bisect
import gzip
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from tests.support.cloud_errors import make_media_error, make_storage_error
from tests.support.loopback_http import Json, Reply, Request, make_json_reply

CASTAGNOLI = 0x11EDC6F41
REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def multiply_polynomials(large: int, small: int) -> int:
    product = 0
    for bit in range(small.bit_length()):
        product ^= large << bit if small >> bit & 1 else 0
    return product


def compute_remainder(polynomial: int) -> int:
    while (size := polynomial.bit_length()) > 32:
        polynomial ^= CASTAGNOLI << (size - 33)
    return polynomial


POWERS = [2]  # x ** 2 ** n, modulo the polynomial
for _ in range(40):
    POWERS.append(compute_remainder(multiply_polynomials(POWERS[-1], POWERS[-1])))


def compute_crc32c(data: bytes) -> int:
    """Folds the data in halves as one integer, since a loop over its bytes would take seconds."""
    value = int.from_bytes(data.translate(REVERSED_BITS), "big") << 32 ^ 0xFFFFFFFF << 8 * len(data)
    while value.bit_length() > 128:
        n = (value.bit_length() - 1).bit_length() - 1
        value = multiply_polynomials(value >> (1 << n), POWERS[n]) ^ value & (1 << (1 << n)) - 1
    return int(f"{compute_remainder(value):032b}"[::-1], 2) ^ 0xFFFFFFFF


@dataclass
class StoredObject:
    data: bytes  # as stored, so compressed if `encoding` is gzip
    updated: str
    generation: int
    encoding: str = "identity"

    @cached_property
    def checksum(self) -> str:
        return base64.b64encode(compute_crc32c(self.data).to_bytes(4, "big")).decode()


def compile_glob(glob: str) -> Callable[[str], object]:
    if literal := re.fullmatch(r"\*\*([\w-]+)\*\*", glob):
        text = literal[1]
        return lambda name: text in name
    wildcards = {"**": ".*", "*": "[^/]*", "?": "[^/]"}
    tokens = re.findall(r"\*\*|\[[^]]+]|.", glob)
    pattern = "".join(wildcards.get(t) or (t if len(t) > 1 else re.escape(t)) for t in tokens)
    return re.compile(pattern, re.DOTALL).fullmatch


def parse_field_names(fields: str) -> set[str]:
    return set(re.findall(r"\w+", fields))


def get_page_start(query: dict[str, str]) -> str:
    token = base64.urlsafe_b64decode(query.get("pageToken", "=")[1:]).decode()
    return max(query.get("prefix", ""), query.get("startOffset", ""), token)


def count_round_trips(listings: list[Request]) -> int:
    """The longest chain of list calls. A call follows the latest whose range held its start."""
    ranges: list[tuple[str, str, int]] = []
    for request in listings:
        start = get_page_start(request.query)
        depths = (depth for low, high, depth in reversed(ranges) if low <= start < high)
        ranges.append((start, request.query.get("endOffset", "\U0010ffff"), next(depths, 0) + 1))
    return max(depth for _, _, depth in ranges)


class Bucket:
    def __init__(self, name: str) -> None:
        self.name = name
        self.objects: dict[str, StoredObject] = {}
        self.settings: Json = {"kind": "storage#bucket", "id": name, "name": name}
        self.requester_pays = False
        self.is_forbidden = False
        self.ignored: set[str] = set()  # optional parameters of a listing, as in emulators
        self.page_size = 1000
        self.names_per_call = 1 << 60  # how far a glob looks before it gives what it has
        self.sorted_names: list[str] | None = None

    def put(self, objects: dict[str, StoredObject]) -> None:
        self.objects.update(objects)
        self.sorted_names = None

    def delete(self, name: str) -> None:
        del self.objects[name]
        self.sorted_names = None

    def resource(self, name: str, request: Request) -> Json:
        stored, fields = self.objects[name], request.query.get("fields")
        whole = {
            "kind": "storage#object",
            "bucket": self.name,
            "name": name,
            "size": str(len(stored.data)),
            "generation": str(stored.generation),
            "timeCreated": stored.updated,
            "updated": stored.updated,
            "crc32c": stored.checksum,
            **({"contentEncoding": "gzip"} if stored.encoding == "gzip" else {}),
        }
        if fields and "mediaLink" not in fields:
            return {key: value for key, value in whole.items() if key in parse_field_names(fields)}
        path = f"download/storage/v1/b/{self.name}/o/{quote(name, safe='')}"
        return {**whole, "mediaLink": f"http://{request.headers['host']}/{path}?alt=media"}

    def list_objects(self, request: Request) -> Reply:
        query = request.query
        if any("\ufffd" in query.get(offset, "") for offset in ("startOffset", "endOffset")):
            return make_storage_error(400, "An offset is not UTF-8.", "invalid")
        names = self.sorted_names = self.sorted_names or sorted(self.objects)
        prefix, delimiter = query.get("prefix", ""), query.get("delimiter")
        query = {key: value for key, value in query.items() if key not in self.ignored}
        glob = query.get("matchGlob")
        matches = compile_glob(glob) if glob else None
        at = bisect.bisect_left(names, get_page_start(query))
        past_prefix = prefix + "\U0010ffff"
        end = bisect.bisect_left(names, min(past_prefix, query.get("endOffset", past_prefix)))
        stop = min(end, at + self.names_per_call)
        capacity = min(int(query.get("maxResults", 1000)), self.page_size)
        items: list[str] = []
        prefixes: list[str] = []
        while at < stop and len(items) + len(prefixes) < capacity:
            name = names[at]
            at += 1
            if matches and not matches(name):
                continue
            if delimiter and (cut := name.find(delimiter, len(prefix))) >= 0:
                prefixes.append(name[: cut + len(delimiter)])
                at = bisect.bisect_left(names, prefixes[-1] + "\U0010ffff")
            else:
                items.append(name)
        token = "n" + base64.urlsafe_b64encode(names[at].encode()).decode() if at < end else None
        fields = query.get("fields")
        page = {
            "kind": "storage#objects",
            "nextPageToken": token,
            "prefixes": prefixes,
            "items": [self.resource(name, request) for name in items],
        }
        return make_json_reply(
            {key: page[key] for key in page if not fields or key in parse_field_names(fields)}
        )

    def get_settings(self, request: Request) -> Reply:
        is_full = request.query.get("projection") == "full"
        names = parse_field_names(request.query.get("fields", "")) or set(self.settings)
        names -= set() if is_full else {"acl", "defaultObjectAcl", "owner"}
        return make_json_reply({key: value for key, value in self.settings.items() if key in names})

    def describe(self, name: str, request: Request) -> Reply:
        if name not in self.objects:
            return make_storage_error(404, f"No such object: {self.name}/{name}", "notFound")
        return make_json_reply(self.resource(name, request))

    def download(self, name: str, request: Request) -> Reply:
        stored = self.objects.get(name)
        if not stored or request.query.get("generation") not in (None, str(stored.generation)):
            return make_media_error(404, f"No such object: {self.name}/{name}")
        size = len(stored.data)
        headers = {
            "Content-Type": "application/octet-stream",
            "x-goog-generation": str(stored.generation),
            "x-goog-hash": f"crc32c={stored.checksum}",
            "x-goog-stored-content-length": str(size),
            "x-goog-stored-content-encoding": stored.encoding,
        }
        if stored.encoding == "gzip":
            if "gzip" not in request.headers.get("accept-encoding", ""):
                headers["x-guploader-response-body-transformations"] = "gunzipped"
                return Reply(200, gzip.decompress(stored.data), headers)
            headers["Content-Encoding"] = "gzip"
        if not (expected := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("range", ""))):
            return Reply(200, stored.data, headers)
        first, last = int(expected[1]), min(int(expected[2] or size), size - 1)
        if first >= size:
            return make_media_error(416, "The requested range cannot be satisfied.")
        headers["Content-Range"] = f"bytes {first}-{last}/{size}"
        return Reply(206, stored.data[first : last + 1], headers)
