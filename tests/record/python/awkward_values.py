"""awkward_values.py OUTPUT_DIRECTORY SEED COUNT: elements that are easy to misread.

Writes pipeline.pb, samples.pb and expected.jsonl. Steps named Printed* have free-form reprs.
Steps named Coded* have coder bytes, with each level of a runner's length prefixes.
"""

import base64
import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas
from apache_beam.coders import coders
from apache_beam.coders.row_coder import RowCoder
from apache_beam.io.filesystem import FileMetadata
from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from apache_beam.runners.pipeline_context import PipelineContext
from apache_beam.transforms.core import Windowing
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints.schemas import named_tuple_to_schema
from google.protobuf import descriptor_pb2, wrappers_pb2

CELLS = ["A-1", "B, 2", "it's", ":)", "[x", "é'", "dtype: a", "", "a\nb", "}"]


class Order(NamedTuple):
    sku: str
    qty: int


class FreeForm:
    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class Case(NamedTuple):
    value: Any
    expected: Any


def make_table(generator: random.Random) -> Case:
    row_count = generator.choice([0, 1, 2, 3, 70])
    columns: dict[str, Any] = {"sku": generator.choices(CELLS, k=row_count)}
    for index in range(generator.choice([1, 1, 12])):
        columns[f"quantity_{index}"] = generator.choices([1, -25, 300], k=row_count)
    frame = pandas.DataFrame(columns)
    times = pandas.date_range("2026-03-02", periods=row_count, tz="UTC")
    table = generator.choice(
        [
            frame,
            frame,
            frame.set_index("sku"),
            frame.set_index(times),
            frame["sku"],
            frame["sku"].astype("category"),
            frame["quantity_0"].rename(None),
            frame.groupby("quantity_0").size(),
            pandas.Series(times),
        ]
    )
    return Case(table, {"$text": repr(table)})


def make_message(generator: random.Random) -> Case:
    text = generator.choice(CELLS)
    message = descriptor_pb2.EnumDescriptorProto(name=text, reserved_name=["a", "b"])
    message.value.add(number=-3)
    real = generator.choice([1.5, 1e20, -2.5e-07])
    return generator.choice(
        [
            Case(message, {"name": text, "value": {"number": -3}, "reserved_name": ["a", "b"]}),
            Case(wrappers_pb2.DoubleValue(value=real), {"value": real}),
            Case(wrappers_pb2.DoubleValue(), {"$text": ""}),
        ]
    )


def make_timestamp(generator: random.Random) -> Case:
    nanoseconds = 1772443202 * 10**9 + generator.choice([0, 5, 500_000_000])
    time = pandas.Timestamp(nanoseconds, tz=generator.choice([None, "UTC", "America/St_Johns"]))
    return Case(time, {"$type": "Timestamp", "$text": time.isoformat()})


def make_file_metadata(generator: random.Random) -> Case:
    path = f"gs://b/dt=1/{generator.choice(CELLS)}.csv"
    metadata = FileMetadata(path, 1024, generator.choice([0.0, 1772443202.5]))
    return Case(metadata, {"$type": "FileMetadata", **vars(metadata)})


def make_free_form(generator: random.Random) -> Case:
    texts = ["5 EUR", "Doe, Jo", "Total: 5", "two\nlines", "Point 1, 2 km"]
    value = generator.choice([pandas.NaT, pandas.NA, *map(FreeForm, texts)])
    return Case(value, {"$text": repr(value)})


def make_printed_case(generator: random.Random) -> Case:
    makers = [make_table, make_table, make_message, make_timestamp, make_file_metadata]
    value, expected = generator.choice([*makers, make_free_form])(generator)
    containers: list[Callable[[Any], Any]] = [
        lambda item: ("k", item),
        lambda item: ("k", item, "last"),
        lambda item: {"a": 1, "item": item, "z": [2]},
        lambda item: ("k", {"item": item}),
        lambda item: ["first", item, None],
    ]
    wrap = generator.choice(containers)
    return Case(wrap(value), wrap(expected))


class CoderTree(NamedTuple):
    # As the pipeline has it; with SDK coders prefixed; with rows prefixed too.
    levels: list[coders.Coder]
    make_case: Callable[[], Case]


def make_leaf_tree(generator: random.Random, is_row: bool) -> CoderTree:
    coder = RowCoder(named_tuple_to_schema(Order)) if is_row else coders.FastPrimitivesCoder()
    prefixed = coders.LengthPrefixCoder(coder)
    # A string of three bytes, 0 and None also decode under another level.
    value_sets: list[list[Any]] = [["A-0", "B-1"], [0, None], ["A-0", "longer", 7, 2.5]]
    values = generator.choice(value_sets)

    def make_case() -> Case:
        order, value = Order("ab", generator.randrange(3)), generator.choice(values)
        return Case(order, order._asdict()) if is_row else Case(value, value)

    return CoderTree([coder, coder if is_row else prefixed, prefixed], make_case)


def make_pair_tree(key: CoderTree, value: CoderTree) -> CoderTree:
    levels = [coders.TupleCoder(pair) for pair in zip(key.levels, value.levels, strict=True)]
    return CoderTree(levels, lambda: Case(*zip(key.make_case(), value.make_case(), strict=True)))


def make_coder_tree(generator: random.Random, depth: int) -> CoderTree:
    kind = generator.choice(["any", "row", "string"] + ["pair", "pair", "iterable"] * depth)
    if kind == "string":
        return CoderTree([coders.StrUtf8Coder()] * 3, lambda: Case("abc", "abc"))
    if kind in ("any", "row"):
        return make_leaf_tree(generator, kind == "row")
    item = make_coder_tree(generator, depth - 1)
    if kind == "pair":
        return make_pair_tree(item, make_coder_tree(generator, depth - 1))

    def make_case() -> Case:
        cases = [item.make_case() for _ in range(generator.randrange(3))]
        return Case([case.value for case in cases], [case.expected for case in cases])

    return CoderTree([coders.IterableCoder(coder) for coder in item.levels], make_case)


class Recording:
    def __init__(self) -> None:
        self.context = PipelineContext()
        self.pipeline = beam_runner_api_pb2.Pipeline()
        self.response = beam_fn_api_pb2.SampleDataResponse()
        self.rows: list[dict[str, Any]] = []

    def add_step(self, step: str, coder: coders.Coder) -> Any:
        pcollection = self.pipeline.components.pcollections[f"{step}.out"]
        pcollection.unique_name = f"{step}.out"
        pcollection.coder_id = self.context.coders.get_id(coder)
        strategy = Windowing(GlobalWindows())
        pcollection.windowing_strategy_id = self.context.windowing_strategies.get_id(strategy)
        transform = beam_runner_api_pb2.PTransform(unique_name=step, outputs={"0": f"{step}.out"})
        self.pipeline.components.transforms[step].CopyFrom(transform)
        self.pipeline.root_transform_ids.append(step)
        return self.response.element_samples[f"{step}.out"].elements

    def add_printed(self, step: str, cases: list[Case]) -> None:
        elements = self.add_step(step, coders.FastPrimitivesCoder())
        for case in cases:
            elements.add(element=repr(GlobalWindows.windowed_value(case.value)).encode())
            self.rows.append({"step": step, "value": case.expected})

    def add_coded(self, step: str, tree: CoderTree, level: int, cases: list[Case]) -> None:
        elements = self.add_step(step, tree.levels[0])
        coder = coders.WindowedValueCoder(tree.levels[level], coders.GlobalWindowCoder())
        for case in cases:
            element = GlobalWindows.windowed_value(case.value)
            elements.add(element=coder.get_impl().encode_nested(element))
            value_bytes = tree.levels[level].get_impl().encode_nested(case.value)
            undecoded = {"$bytes": base64.b64encode(value_bytes).decode()}
            self.rows.append({"step": step, "value": case.expected, "undecoded": undecoded})

    def write_files(self, directory: Path) -> None:
        self.pipeline.components.MergeFrom(self.context.to_runner_api())
        directory.mkdir(parents=True, exist_ok=True)
        for name, message in (("pipeline.pb", self.pipeline), ("samples.pb", self.response)):
            (directory / name).write_bytes(message.SerializeToString(deterministic=True))
        lines = [json.dumps(row) + "\n" for row in self.rows]
        (directory / "expected.jsonl").write_text("".join(lines))


def record_values(directory: Path, seed: int, count: int) -> None:
    generator, recording = random.Random(seed), Recording()
    recording.add_printed("Printed", [make_printed_case(generator) for _ in range(count)])
    for index in range(count // 4):
        tree = make_coder_tree(generator, 2)
        cases = [tree.make_case() for _ in range(generator.randint(1, 4))]
        recording.add_coded(f"Coded{index}", tree, index % 3, cases)

    tree = make_pair_tree(make_leaf_tree(generator, False), make_leaf_tree(generator, True))
    order = Order("ab", 1)
    keyed = [Case((key, order), [key, order._asdict()]) for key in ["A-0"] * 40 + ["longer"]]
    recording.add_coded("CodedAmbiguous", tree, 2, keyed[:2])
    recording.add_coded("CodedProvenByLast", tree, 2, keyed)
    recording.write_files(directory)


if __name__ == "__main__":
    record_values(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
