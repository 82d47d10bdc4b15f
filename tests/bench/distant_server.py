"""A bucket and Dataflow jobs that answer every request 30 ms late.

The scripted server of the tests would be the slowest part of a benchmark; this one does little
but send what it has prepared. Every client gets the same items, whichever `fields` it requests.
It prints its port, answers each line of COMMANDS on its standard input, and ends with that input.
`tests.bench.distant_cloud` starts it.
"""

import argparse
import asyncio
import base64
import bisect
import hashlib
import json
import re
import resource
import socket
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import cast
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import google_crc32c

from tests.bench.long_job import BUCKET, JOB_ID, NAME_SHAPES, PREFIX, LongJob, format_time
from tests.support.cloud_storage import compile_glob

DELAY = 0.030
MAX_CHARACTER = "\U0010ffff"


def make_reply(
    body: bytes, status: str = "200 OK", headers: str = "Content-Type: application/json\r\n"
) -> bytes:
    return f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


NOT_FOUND = make_reply(b'{"error":{"code":404,"message":"Not Found"}}', "404 Not Found")
EMPTY = make_reply(b"{}")


def make_job_summary(number: int) -> dict[str, str]:
    return {
        "id": f"2026-03-02_01_15_09-{10**18 + number}",
        "projectId": "bench",
        "name": f"nightly-{number % 17}",
        "type": "JOB_TYPE_BATCH",
        "currentState": "JOB_STATE_DONE",
        "currentStateTime": "2026-03-02T10:00:00Z",
        "createTime": f"2026-03-02T09:00:00.{999999 - number}Z",
        "location": ["europe-west4", "us-central1"][number % 2],
    }


def compute_checksums(content: bytes) -> tuple[str, str]:
    crc32c = base64.b64encode(google_crc32c.Checksum(content).digest()).decode()
    return crc32c, base64.b64encode(hashlib.md5(content).digest()).decode()


def make_media_reply(content: bytes) -> bytes:
    crc32c, md5 = compute_checksums(content)
    return make_reply(content, headers=f"x-goog-hash: crc32c={crc32c},md5={md5}\r\n")


class Service:
    def __init__(self, job_count: int) -> None:
        self.jobs = [make_job_summary(number) for number in range(job_count)]
        self.job_list = make_reply(json.dumps({"jobs": self.jobs}).encode())
        self.names: list[str] = []  # sorted
        self.items: list[bytes] = []  # the JSON of each of `names`
        self.media: dict[str, bytes] = {}
        self.long_job: LongJob | None = None
        self.file_numbers: dict[str, int] = {}  # of the long job's files
        self.request_counts: Counter[str] = Counter()
        self.list_calls_per_refresh: list[int] = []

    def add_directory(self, directory: Path, port: int) -> None:
        for path in sorted(directory.iterdir()):
            name, content = f"tmp/{path.name}", path.read_bytes()
            crc32c, md5 = compute_checksums(content)
            link = f"http://127.0.0.1:{port}/download/storage/v1/b/{BUCKET}/o/{quote(name, '')}"
            item = {
                "name": name,
                "bucket": BUCKET,
                "size": str(len(content)),
                "generation": "1",
                "updated": "2026-03-02T10:00:00.000Z",
                "crc32c": crc32c,
                "md5Hash": md5,
                "mediaLink": f"{link}?alt=media",
            }
            self.insert_item(name, json.dumps(item).encode())
            self.media[name] = make_media_reply(content)

    def insert_item(self, name: str, item: bytes) -> None:
        index = bisect.bisect_left(self.names, name)
        self.names.insert(index, name)
        self.items.insert(index, item)

    def add_long_job(self, job: LongJob) -> None:
        self.long_job = job
        self.job_list = make_reply(json.dumps({"jobs": [job.make_resource(), *self.jobs]}).encode())
        self.file_numbers = {job.get_name(number): number for number in range(len(job.times))}
        size = len(job.make_content(0))
        for name in sorted(self.file_numbers):
            self.insert_item(name, format_item(name, size, job.times[self.file_numbers[name]]))

    def write_file(self) -> int:
        """Adds the long job's next file, written now, and returns its number."""
        assert self.long_job
        job, number = self.long_job, len(self.long_job.times)
        job.times.append(time.time())
        name = job.get_name(number)
        self.file_numbers[name] = number
        self.insert_item(name, format_item(name, len(job.make_content(0)), job.times[number]))
        return number

    def get_newest_time(self) -> str:
        assert self.long_job
        return format_time(int(self.long_job.times[-1]))

    def count_request(self, kind: str) -> None:
        self.request_counts[kind] += 1
        if kind == "job":
            self.list_calls_per_refresh.append(0)
        elif kind == "list" and self.list_calls_per_refresh:
            self.list_calls_per_refresh[-1] += 1

    def take_request_counts(self) -> Counter[str]:
        counts, self.request_counts = self.request_counts, Counter()
        return counts

    def make_listing(self, query: dict[str, str]) -> bytes:
        prefix, names = query.get("prefix", ""), self.names
        start = bisect.bisect_left(
            names, max(prefix, query.get("startOffset", ""), query.get("pageToken", ""))
        )
        end = bisect.bisect_left(
            names, min(prefix + MAX_CHARACTER, query.get("endOffset", MAX_CHARACTER))
        )
        # The names under a prefix are alike, so the first decides for all of them.
        if start >= end or not compile_glob(query.get("matchGlob", "**"))(names[start]):
            return EMPTY
        if query.get("delimiter") and (slash := names[start].find("/", len(prefix))) >= 0:
            return make_reply(json.dumps({"prefixes": [names[start][: slash + 1]]}).encode())
        stop = min(end, start + min(int(query.get("maxResults", 1000)), 1000))
        token = f'"nextPageToken":"{names[stop]}",' if stop < end else ""
        return make_reply(b'{%s"items":[%s]}' % (token.encode(), b",".join(self.items[start:stop])))

    def download_object(self, name: str) -> bytes:
        if self.long_job and name in self.file_numbers:
            return make_media_reply(self.long_job.make_content(self.file_numbers[name]))
        return self.media.get(name, NOT_FOUND)

    def describe_object(self, name: str) -> bytes:
        index = bisect.bisect_left(self.names, name)
        return make_reply(self.items[index]) if name in self.names[index : index + 1] else NOT_FOUND

    def route_request(self, target: str) -> tuple[str, bytes]:
        """Returns the kind of the request, and the reply."""
        url = urlsplit(target)
        name = unquote(url.path.partition("/o/")[2])
        if name and "alt=media" in url.query:
            return "download", self.download_object(name)
        if name:
            return "object", self.describe_object(name)
        if url.path.endswith("/o"):
            return "list", self.make_listing(dict(parse_qsl(url.query)))
        if url.path.endswith(f"/b/{BUCKET}"):
            return "bucket", make_reply(json.dumps({"name": BUCKET}).encode())
        if url.path.endswith(("/jobs", "/jobs:aggregated")):
            return "jobs", self.job_list
        if self.long_job and url.path.endswith(f"/jobs/{JOB_ID}"):
            return "job", make_reply(json.dumps(self.long_job.make_resource()).encode())
        # The long job has no messages, metrics, logs or time series.
        return "other", EMPTY if self.long_job else NOT_FOUND


def format_item(name: str, size: int, seconds: float) -> bytes:
    written = format_time(seconds)
    return (
        f'{{"name":"{name}","generation":"{seconds * 1e6:.0f}","size":"{size}",'
        f'"timeCreated":"{written}","updated":"{written}"}}'
    ).encode()


COMMANDS: dict[str, Callable[[Service], object]] = {
    "write_file": Service.write_file,
    "get_newest_time": Service.get_newest_time,
    "get_cpu_seconds": lambda _: time.process_time(),
    "count_list_calls_per_refresh": lambda service: service.list_calls_per_refresh,
    "take_request_counts": Service.take_request_counts,
}


class Connection(asyncio.Protocol):
    def __init__(self, service: Service) -> None:
        self.service = service
        self.received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time() + DELAY
        self.received += data
        head, separator, rest = self.received.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", head) if head[:4] == b"POST" else None
        if not separator or (length and len(rest) < int(length[1])):
            return
        self.received = b""
        kind, reply = self.service.route_request(head.split(b" ", 2)[1].decode())
        self.service.count_request(kind)
        loop.call_at(due, self.send_reply, reply)

    def send_reply(self, reply: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(reply)


async def serve(options: argparse.Namespace) -> None:
    loop = asyncio.get_running_loop()
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    service = Service(options.jobs)
    if options.files:
        service.add_long_job(LongJob(options.files, options.shape, options.prefix))
    if options.directory:
        service.add_directory(options.directory, port)
    await loop.create_server(lambda: Connection(service), sock=listener, backlog=4096)
    print(port, flush=True)
    while line := await loop.run_in_executor(None, sys.stdin.readline):
        print(json.dumps(COMMANDS[line.strip()](service)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--directory", type=Path, help="files to serve under tmp/")
    parser.add_argument("--jobs", type=int, default=0, help="the number of finished jobs")
    parser.add_argument("--files", type=int, default=0, help="the number of the long job's files")
    parser.add_argument("--shape", choices=NAME_SHAPES, default="workers", help="of their names")
    parser.add_argument("--prefix", default=PREFIX, help="of their names")
    max_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(max_files, 8192), max_files))
    asyncio.run(serve(parser.parse_args()))
