"""Every case of Beam's standard_coders.yaml, from the installed apache-beam package."""

import base64
import json
import math
import unittest
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import yaml
from apache_beam.portability.api import beam_runner_api_pb2, schema_pb2

from tests.support.program import make_temp_directory, run

CASES = files("apache_beam") / "portability" / "api" / "standard_coders.yaml"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_MILLIS = 9223372036854775
DAYS_IN_400_YEARS = 146097


def get_short_name(urn):
    return urn.split(":")[-2]


def to_bytes(text):
    return {"$bytes": base64.b64encode(text.encode("latin-1")).decode()}


def convert_float(text):
    number = float(text)
    return number if math.isfinite(number) else {"$float": repr(number)}


def convert_time(nanos):
    """The calendar repeats every 400 years, which reaches the years that datetime lacks."""
    seconds, fraction = divmod(nanos, 10**9)
    cycles, seconds = divmod(seconds, DAYS_IN_400_YEARS * 86400)
    moment = EPOCH + timedelta(seconds=seconds)
    year = moment.year + 400 * cycles
    digits = f"{fraction:09}".removesuffix("000").removesuffix("000")
    return (f"{year:04}" if 0 <= year <= 9999 else f"{year:+07}") + f"{moment:-%m-%dT%X}.{digits}Z"


def convert_millis(millis):
    return convert_time(millis * 10**6)


def convert_window(window):
    if window in ("global", ""):
        return {"type": "global"}
    end = window["end"]
    return {
        "type": "interval",
        "start": convert_millis(end - window["span"]),
        "end": convert_millis(end),
    }


def convert_pane(pane):
    return {key.removeprefix("is_"): item for key, item in pane.items()}


def convert_logical_type(logical, value):
    def make_typed_value(name, text):
        return {"$type": name, "$text": text}

    match get_short_name(logical.urn):
        case "decimal":
            return make_typed_value("Decimal", value)
        case "millis_instant":
            return make_typed_value("Timestamp", convert_millis(value + 2**63))
        case "micros_instant":
            return make_typed_value(
                "Timestamp", convert_time(value["seconds"] * 10**9 + value["micros"] * 1000)
            )
        case "timestamp":
            nanos = value["subseconds"] * 10 ** (9 - logical.argument.atomic_value.int32)
            return make_typed_value("Timestamp", convert_time(value["seconds"] * 10**9 + nanos))
        case "datetime":
            micros, nanos = divmod(value["Time"], 1000)
            moment = datetime(1970, 1, 1) + timedelta(days=value["Date"], microseconds=micros)
            return make_typed_value(
                "datetime", moment.isoformat() + (f"{nanos:03}" if nanos else "")
            )
    return convert_field(logical.representation, value)


def convert_field(field_type, value):
    if value is None:
        return None
    match field_type.WhichOneof("type_info"):
        case "array_type":
            return [convert_field(field_type.array_type.element_type, item) for item in value]
        case "map_type":
            return {k: convert_field(field_type.map_type.value_type, v) for k, v in value.items()}
        case "row_type":
            return convert_row(field_type.row_type.schema, value)
        case "logical_type":
            return convert_logical_type(field_type.logical_type, value)
    if field_type.atomic_type in (schema_pb2.FLOAT, schema_pb2.DOUBLE):
        return convert_float(value)
    return to_bytes(value) if field_type.atomic_type == schema_pb2.BYTES else value


def convert_row(schema, row):
    return {field.name: convert_field(field.type, row[field.name]) for field in schema.fields}


def convert_windowed_value(inner, value):
    is_min = value["timestamp"] == -MAX_MILLIS
    return {
        "value": to_json(inner, value["value"]),
        "event_time": None if is_min else convert_millis(value["timestamp"]),
        "event_time_limit": "min" if is_min else None,
        "windows": [convert_window(window) for window in value["windows"]],
        "pane": convert_pane(value["pane"]),
    }


def convert_timer(key_coder, value):
    timer = {
        "$type": "Timer",
        "key": to_json(key_coder, value["userKey"]),
        "tag": value["dynamicTimerTag"],
        "windows": [convert_window(window) for window in value["windows"]],
        "cleared": value["clearBit"],
    }
    if not value["clearBit"]:
        timer["fire_time"] = convert_millis(value["fireTimestamp"])
        timer["hold_time"] = convert_millis(value["holdTimestamp"])
        timer["pane"] = convert_pane(value["pane"])
    return timer


def to_json(coder, value):
    """The file's notation for a value, as dfpeek's JSON. An unknown coder is a KeyError."""
    first, second, *_ = [*coder.get("components", []), None, None]
    return {
        "bytes": lambda: to_bytes(value),
        "bool": lambda: value,
        "string_utf8": lambda: value,
        "varint": lambda: value,
        "double": lambda: convert_float(value),
        "kv": lambda: [to_json(first, value["key"]), to_json(second, value["value"])],
        "iterable": lambda: [to_json(first, item) for item in value],
        "state_backed_iterable": lambda: [to_json(first, item) for item in value],
        "nullable": lambda: None if value is None else to_json(first, value),
        "global_window": lambda: convert_window(value),
        "interval_window": lambda: convert_window(value),
        "custom_window": lambda: convert_window(value["window"]),
        "windowed_value": lambda: convert_windowed_value(first, value),
        "param_windowed_value": lambda: convert_windowed_value(first, value),
        "timer": lambda: convert_timer(first, value),
        "row": lambda: convert_row(schema_pb2.Schema.FromString(get_payload(coder)), value),
        "sharded_key": lambda: {
            "$type": "ShardedKey",
            "key": to_json(first, value["key"]),
            "shardId": to_bytes(value["shardId"]),
        },
    }[get_short_name(coder["urn"])]()


def get_payload(coder):
    return coder.get("payload", "").encode("latin-1")


def add_coder(components, coder):
    ids = [add_coder(components, component) for component in coder.get("components", [])]
    coder_id = f"coder-{len(components.coders)}"
    added = components.coders[coder_id]
    added.spec.urn, added.spec.payload = coder["urn"], get_payload(coder)
    added.component_coder_ids.extend(ids)
    return coder_id


class StandardCoders(unittest.TestCase):
    def run_decode(self, coder, encoded, nested):
        pipeline = beam_runner_api_pb2.Pipeline()
        coder_id = add_coder(pipeline.components, coder)
        path = make_temp_directory(self) / "pipeline.pb"
        path.write_bytes(pipeline.SerializeToString())
        options = ["--input", "raw", "--context", "nested" if nested else "outer"]
        done = run("decode", "--pipeline", path, "--coder", coder_id, *options, stdin=encoded)
        return json.loads(done.stdout)

    def add_state(self, coder, value):
        """Does the runner's part, since the items behind a token are not in the bytes."""
        if "state" not in coder or not value or not isinstance(value[-1], dict):
            return value
        self.assertEqual(value[-1]["$type"], "MoreInRunnerState")
        rest = coder["state"][base64.b64decode(value[-1]["token"]["$bytes"]).decode()]
        return value[:-1] + list(rest.encode("latin-1"))  # varints of one byte each

    def test_every_case(self):
        count = 0
        for case in yaml.safe_load_all(CASES.read_text(encoding="utf-8")):
            coder = case["coder"]
            for nested in [case["nested"]] if "nested" in case else [True, False]:
                for encoded, value in case["examples"].items():
                    count += 1
                    with self.subTest(urn=coder["urn"], nested=nested, encoded=encoded):
                        decoded = self.run_decode(coder, encoded.encode("latin-1"), nested)
                        # As text, so that 1, 1.0 and true differ, and so do the two zeros.
                        self.assertEqual(
                            json.dumps(self.add_state(coder, decoded), sort_keys=True),
                            json.dumps(to_json(coder, value), sort_keys=True),
                        )
        self.assertGreater(count, 200)
