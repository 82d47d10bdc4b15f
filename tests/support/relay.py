"""Passes bytes between a client and one server on loopback, as a proxy does."""

import contextlib
import select
import socket
import socketserver
import threading
import unittest
from collections.abc import Callable
from typing import cast


class RelayHandler(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        relay = cast(Relay, self.server)
        with socket.create_connection(relay.target) as far, contextlib.suppress(ConnectionError):
            while data := (ready := select.select([far, self.request], [], [])[0][0]).recv(65536):
                if ready is far:
                    self.request.sendall(data)
                elif data.startswith(b"CONNECT "):
                    relay.tunnels.append(data.decode())
                    self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    far.sendall(relay.rewrite(data))


class Relay(socketserver.ThreadingTCPServer):
    """Always connects to `port`, whatever a CONNECT request asks for. It ends with the test."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, test: unittest.TestCase, port: int) -> None:
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.target = ("127.0.0.1", port)
        self.port = self.server_address[1]
        self.tunnels: list[str] = []  # the CONNECT requests
        self.rewrite: Callable[[bytes], bytes] = lambda sent: sent
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)
