"""A small HTTP/1.1 server on loopback that can answer late, or badly, on hundreds of sockets."""

import asyncio
import json
import socket
import ssl
import struct
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import parse_qsl

Json = dict[str, Any]


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # by lower-case name
    body: bytes
    kind: str = ""  # what the server took it for
    identity: str | None = None  # whom its token stands for
    status: int = 0

    def __post_init__(self) -> None:
        self.path, _, query = self.target.partition("?")
        self.query = dict(parse_qsl(query))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    # "reset" and "stall" send nothing. "cut" and "hang" send half, then close or fall silent.
    mishap: str | None = None


def make_json_reply(document: Json, status: int = 200) -> Reply:
    """As Google does, leaves out empty lists and unset fields."""
    present = {key: value for key, value in document.items() if value not in (None, [])}
    content_type = {"Content-Type": "application/json; charset=UTF-8"}
    return Reply(status, json.dumps(present).encode(), content_type)


class Connection(asyncio.Protocol):
    def __init__(self, server: LoopbackServer) -> None:
        self.server = server
        self.received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.server.connections.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self.server.connections.discard(self)

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, separator, rest = self.received.partition(b"\r\n\r\n")
        if not separator:
            return
        first, *lines = head.decode("latin-1").split("\r\n")
        headers = {name.lower(): value for name, _, value in (x.partition(": ") for x in lines)}
        size = int(headers.get("content-length", 0))
        if len(rest) < size:
            return
        self.received = rest[size:]
        method, target, _ = first.split(" ")
        reply = self.server.answer(Request(method, target, headers, rest[:size]))
        if reply.delay:
            self.server.loop.call_later(reply.delay, self.send, reply)
        else:
            self.send(reply)

    def send(self, reply: Reply) -> None:
        self.server.open_requests -= 1
        if reply.mishap == "stall" or self.transport.is_closing():
            return
        if reply.mishap == "reset":
            no_linger = struct.pack("ii", 1, 0)
            self.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, no_linger
            )
            self.transport.abort()
            return
        headers = {"Content-Length": str(len(reply.body)), **reply.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        message = f"HTTP/1.1 {reply.status} -\r\n{lines}\r\n".encode() + reply.body
        self.transport.write(message[: len(message) // 2] if reply.mishap else message)
        if reply.mishap == "cut":
            self.transport.close()


class LoopbackServer:
    """Serves from a thread of its own until closed, and keeps every request in `requests`."""

    def __init__(self, handle: Callable[[Request], Reply], tls: ssl.SSLContext | None = None):
        self.handle = handle
        self.requests: list[Request] = []
        self.connections: set[Connection] = set()
        self.open_requests = self.max_open_requests = 0
        self.arrival = threading.Condition()
        self.loop = asyncio.new_event_loop()
        self.listener = self.loop.run_until_complete(
            self.loop.create_server(lambda: Connection(self), "127.0.0.1", 0, backlog=2048, ssl=tls)
        )
        self.host = f"127.0.0.1:{self.listener.sockets[0].getsockname()[1]}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def answer(self, request: Request) -> Reply:
        self.open_requests += 1
        self.max_open_requests = max(self.max_open_requests, self.open_requests)
        try:
            reply = self.handle(request)
        except Exception:
            traceback.print_exc()
            reply = Reply(501, b"the test server failed")
        request.status = reply.status
        with self.arrival:
            self.requests.append(request)
            self.arrival.notify_all()
        return reply

    def wait_until(self, condition: Callable[[], object]) -> None:
        """For a condition on the requests so far."""
        with self.arrival:
            if not self.arrival.wait_for(condition, timeout=120):
                raise AssertionError("the expected request never came")

    async def shut_down(self) -> None:
        # asyncio cannot finish accepting a connection once its listener is closed.
        self.loop.remove_reader(self.listener.sockets[0])
        for _ in range(4):  # the turns that it takes to accept a connection, and to close one
            for connection in list(self.connections):
                connection.transport.abort()
            await asyncio.sleep(0)
        self.listener.close()

    def close(self) -> None:
        if self.loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self.shut_down(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
