"""Runs every command, format and UI view on a job, and searches the outputs for a marker.

A marker must have at least 8 ASCII letters and digits, and no other characters.
"""

import base64
import gzip
import re
import subprocess
import unittest
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote_to_bytes

from tests.support.program import make_temp_directory, run
from tests.support.tmux import Terminal, wait_until

type Outputs = dict[str, bytes]

RECORD_FORMATS = ("table", "json", "jsonl", "csv")
COMMAND_FORMATS = {
    ("samples", "--with-text"): (*RECORD_FORMATS, "text"),
    ("steps",): RECORD_FORMATS,
    ("exceptions", "--with-text"): RECORD_FORMATS,
    ("diagnose",): ("text", "markdown", "json", "jsonl"),
    ("profile",): ("text", "json", "jsonl", "csv"),
}
EXPORT_NAMES = ("samples.jsonl.gz", "samples.csv", "samples.txt", "test_replay.py")
# Each sequence starts in the view that the previous one left.
KEY_SEQUENCES = ("1 Z", "2", "3", "Enter Z", "v", "v", "3 p", "4", "Enter", "5 Z", "6 Z")
ESCAPE = re.compile(rb"\\+(?:u00|x)([0-9a-fA-F]{2})")
HEX_DUMP_ROW = re.compile(rb"(?: {1,2}[0-9a-f]{2}\b){4,}")


def encode_base64_alignments(marker: bytes) -> Iterator[bytes]:
    """The characters that `marker` alone determines, at each offset modulo 3."""
    for offset in range(3):
        aligned = marker[offset:]
        yield base64.b64encode(aligned[: len(aligned) // 3 * 3])


def contains_marker(output: bytes, marker: str) -> bool:
    """In any letter case, escaped, URL-encoded, in base64, hex or gzip, or wrapped over lines."""
    if output.startswith(b"\x1f\x8b"):
        output = gzip.decompress(output)
    unescaped = ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), output)
    text = unquote_to_bytes(unescaped) + b"".join(HEX_DUMP_ROW.findall(output))
    text = re.sub(rb"[^0-9A-Za-z]", b"", text).lower()
    plain = marker.encode()
    forms = [plain, plain.hex().encode(), *encode_base64_alignments(plain)]
    return any(re.sub(rb"[+/]", b"", form).lower() in text for form in forms)


def find_leaks(outputs: Mapping[str, bytes], markers: Iterable[str]) -> list[tuple[str, str]]:
    """Each (output name, marker) for which the output contains the marker."""
    return [
        (name, marker)
        for marker in markers
        for name, output in outputs.items()
        if contains_marker(output, marker)
    ]


def read_directory(directory: Path) -> Outputs:
    return {str(path): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def capture_command(*arguments: str | Path, env: Mapping[str, str] | None = None) -> Outputs:
    """Standard output and standard error. A usage error fails, since it would search nothing."""
    done = run(*arguments, env=env, expect=None)
    if done.returncode == 2:
        raise AssertionError(f"dfpeek {arguments} is a usage error:\n{done.stderr}")
    text = done.stdout + done.stderr
    return {" ".join(map(str, arguments)): text.encode(errors="surrogateescape")}


def collect_command_outputs(
    test: unittest.TestCase, source: str | Path, *options: str, env: Mapping[str, str] | None = None
) -> Outputs:
    """Every command that reads samples, in every format, and the files that `export` writes."""
    outputs: Outputs = {}
    for command, formats in COMMAND_FORMATS.items():
        for name in formats:
            outputs |= capture_command(*command, source, "--format", name, *options, env=env)
    for name in ("text", "jsonl"):
        outputs |= capture_command(
            "logs", source, "--severity", "debug", "--format", name, *options, env=env
        )
        outputs |= capture_command(
            "diff", "demo:orders-good", source, "--format", name, *options, env=env
        )
    directory = make_temp_directory(test)
    for name in EXPORT_NAMES:
        selection = ("--where", "exception", "--limit", "1") if name.endswith(".py") else ()
        outputs |= capture_command(
            "export", source, "-o", directory / name, *selection, *options, env=env
        )
    return outputs | read_directory(directory)


def read_clipboard(terminal: Terminal) -> str:
    try:
        return terminal.tmux("show-buffer")
    except subprocess.CalledProcessError:  # nothing has been copied yet
        return ""


def collect_ui_outputs(
    test: unittest.TestCase, source: str | Path, *options: str, env: Mapping[str, str] | None = None
) -> Outputs:
    """The screen of each view, and what `Y` copies from it."""
    terminal = Terminal.for_test(test, source, *options, size=(220, 150), env=env)
    terminal.wait_for("Steps", without="loading")
    outputs: Outputs = {}
    for index, keys in enumerate(KEY_SEQUENCES):
        # Keys are handled in order, so the help view proves that the earlier ones were.
        terminal.press(*keys.split(), "Y", "?")
        terminal.wait_for("Half a page down")
        terminal.press("q")
        screen = terminal.wait_for("Steps", without="Half a page down|loading")
        outputs[f"screen {index} after {keys}"] = screen.encode()
        outputs[f"clipboard {index} after {keys}"] = read_clipboard(terminal).encode()
    return outputs


def collect_project_outputs(
    test: unittest.TestCase, *options: str, env: Mapping[str, str] | None = None
) -> Outputs:
    """`triage`, the table of `jobs` and their views, for a project whose job has an exception."""
    outputs = capture_command("jobs", "--format", "table", *options, env=env)
    for name in ("text", "markdown", "json", "jsonl", "csv"):
        outputs |= capture_command("triage", "--format", name, *options, env=env)
    terminal = Terminal.for_test(test, *options, size=(220, 50), env=env)
    outputs["jobs screen"] = terminal.wait_for("Error: ", "? help").encode()
    terminal.press("w")
    outputs["triage screen"] = terminal.wait_for("Details", "Error: ", "? help").encode()
    terminal.press("Y")
    wait_until(lambda: read_clipboard(terminal), terminal.screen)
    return outputs | {"triage clipboard": read_clipboard(terminal).encode()}
