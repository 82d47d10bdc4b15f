"""Seeded faults for the scripted server."""

import json
import random
from collections import Counter

from tests.support.cloud_errors import make_api_error
from tests.support.loopback_http import Reply, Request, make_json_reply

KINDS = ("408", "429", "500", "502", "503", "reset", "stall", "hang", "cut", "corrupt", "empty")
FIRST_PAGE_TOKENS = {"objects": "n", "jobs": "0", "messages": "0", "logs": "0"}


def spoil(kind: str, request: Request, reply: Reply) -> Reply:
    """The reply with one of KINDS of fault, or the nearest that fits it."""
    if kind == "502":
        return Reply(502, b"<html>Bad Gateway</html>", {"Content-Type": "text/html"})
    if kind.isdigit():
        return make_api_error(int(kind), "A scripted fault.")
    if kind == "empty" and request.kind in FIRST_PAGE_TOKENS:
        query = json.loads(request.body) if request.body else request.query
        return make_json_reply(
            {"nextPageToken": query.get("pageToken", FIRST_PAGE_TOKENS[request.kind])}
        )
    if kind == "corrupt" and "x-goog-hash" in reply.headers and reply.body:
        reply.body = reply.body[:-1] + bytes([reply.body[-1] ^ 1])
    elif kind == "corrupt" and reply.body.startswith(b"{"):
        reply.body = reply.body[:-1]
    else:
        reply.mishap = "cut" if kind in ("corrupt", "empty") else kind
    return reply


class Faults:
    """Which replies are faulty depends on the seed and on what is asked, not on timing."""

    def __init__(self, seed: int, rate: float = 0.2, kinds: tuple[str, ...] = KINDS) -> None:
        self.seed, self.rate, self.kinds = seed, rate, kinds
        self.asked: Counter[str] = Counter()
        self.injected: Counter[str] = Counter()

    def apply(self, request: Request, reply: Reply) -> Reply:
        key = f"{request.target} {request.headers.get('range')}"
        self.asked[key] += 1
        probability = random.Random(f"{self.seed} {key} {self.asked[key]}")
        if probability.random() >= self.rate:
            return reply
        kind = probability.choice(self.kinds)
        self.injected[kind] += 1
        return spoil(kind, request, reply)
