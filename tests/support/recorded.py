"""The recorded samples as their SDKs saw them, and their values as paths see them."""

import base64
import json
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import Any

from tests.support.program import FIXTURES, parse_lines, read_records

NAMES = sorted(path.parent.name for path in FIXTURES.glob("*/expected.jsonl"))


@cache
def load_rows_with_ids(name: str) -> list[dict[str, Any]]:
    """The rows of expected.jsonl. Only the `id` of each is dfpeek's."""
    ids: dict[tuple[str, str], list[str]] = {}
    for record in read_records("samples", f"demo:{name}"):
        file = record["source"].rsplit("/", 1)[1].removesuffix(".gz")
        ids.setdefault((file, record["pcollection"]), []).append(record["id"])
    rows = parse_lines((FIXTURES / name / "expected.jsonl").read_text(encoding="utf-8"))
    return [row | {"id": ids[row["file"], row["pcollection"]][row["index"]]} for row in rows]


def to_plain_value(value: Any) -> Any:
    """Without tags: a Decimal, the text of a time or enum, bytes as text, and JSON unfolded."""
    if isinstance(value, dict) and "$bytes" in value:
        value = base64.b64decode(value["$bytes"]).decode(errors="replace")
    if isinstance(value, dict) and "$text" in value:
        return Decimal(value["$text"]) if value.get("$type") == "Decimal" else value["$text"]
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def list_leaves(value: Any, path: str = "value") -> Iterator[tuple[str, Any]]:
    value = to_plain_value(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            if key != "$type":
                yield from list_leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from list_leaves(inner, f"{path}[{index}]")
    else:
        yield path, value


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)
