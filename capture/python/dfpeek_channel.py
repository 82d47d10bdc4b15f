"""The connection to dfpeek. protocol.h describes its frames."""

from __future__ import annotations

import contextlib
import os
import socket
import struct
import threading
import traceback
from collections.abc import Iterator

# Read once, since a test may clear the environment.
SOCKET_PATH = os.environ.get("DFPEEK_SOCKET", "")
PRISM_PATH = os.environ.get("DFPEEK_PRISM", "")
PREFERS_PRISM = bool(os.environ.get("DFPEEK_PREFER_PRISM"))
FORCES_LOCAL = bool(os.environ.get("DFPEEK_FORCE_LOCAL"))


class Channel:
    """Never raises: the pipeline runs on if dfpeek is unreachable."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._socket: socket.socket | None = None
        with contextlib.suppress(Exception):
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.settimeout(None)
            self._socket.connect(SOCKET_PATH)

    def send(self, kind: bytes, payload: bytes) -> None:
        with self._lock, contextlib.suppress(Exception):
            if self._socket:
                self._socket.sendall(struct.pack(">cI", kind, len(payload)) + payload)

    def close(self) -> None:
        with self._lock:
            if self._socket:
                self._socket.close()

    __del__ = close


def send_text(kind: bytes, text: str) -> None:
    """Sends a frame that belongs to no pipeline."""
    Channel().send(kind, text.encode(errors="replace"))


def report_failure(message: str, advice: str = "") -> None:
    send_text(b"F", f"{message}\n{advice}")


@contextlib.contextmanager
def reporting_errors(consequence: str) -> Iterator[None]:
    """Reports an exception in dfpeek's code to dfpeek instead of raising it in the pipeline."""
    try:
        yield
    except Exception as error:
        cause = traceback.format_exception_only(type(error), error)[-1].splitlines()[0]
        report_failure(f"{consequence}: {cause}")
