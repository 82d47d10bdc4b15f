"""Starting a Cloud Storage emulator on loopback, and filling it."""

import json
import socket
import subprocess
import unittest
import urllib.request
from typing import Any
from urllib.parse import urlencode

from tests.support.cloud_server import PROJECT, CloudServer

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def start_emulator(
    test: unittest.TestCase, command: list[str], port: int, env: dict[str, str]
) -> None:
    """Returns once it listens. It ends with the test."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=env, stdin=quiet, stdout=quiet, stderr=quiet)
    test.addCleanup(process.wait)
    test.addCleanup(process.terminate)
    for _ in range(6000):
        with socket.socket() as attempt:
            if attempt.connect_ex(("127.0.0.1", port)) == 0:
                return
        try:
            raise AssertionError(f"{command[0]} ended with {process.wait(timeout=0.02)}")
        except subprocess.TimeoutExpired:
            continue
    raise AssertionError(f"{command[0]} never listened")


def post_request(url: str, body: bytes, content_type: str = "application/json") -> Any:
    with DIRECT.open(urllib.request.Request(url, body, {"Content-Type": content_type})) as reply:
        return json.load(reply)


def copy_buckets(cloud: CloudServer, host: str) -> None:
    for bucket in cloud.buckets.values():
        settings = json.dumps({"name": bucket.name}).encode()
        post_request(f"http://{host}/storage/v1/b?project={PROJECT}", settings)
        for name, stored in bucket.objects.items():
            encoding = {"contentEncoding": "gzip"} if stored.encoding == "gzip" else {}
            query = urlencode({"uploadType": "media", "name": name, **encoding})
            url = f"http://{host}/upload/storage/v1/b/{bucket.name}/o?{query}"
            post_request(url, stored.data, "application/octet-stream")
