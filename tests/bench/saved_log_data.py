"""A seeded worker log, in each form in which people save one.

Eight bugs of three SDKs occur at unequal rates. No two entries have the same text: each has its
own element, instruction id, worker and time.
"""

import csv
import gzip
import json
import random
import shutil
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from tests.bench import data
from tests.support.saved_files import JOB_ID, flatten, format_yaml

Entry = dict[str, Any]

PYTHON_TRACE = """\
Error processing instruction {instruction}. Original traceback is
Traceback (most recent call last):
  File "apache_beam/runners/common.py", line 1501, in apache_beam.runners.common.DoFnRunner.process
  File "apache_beam/runners/common.py", line 690, in apache_beam.runners.common.SimpleInvoker.\
invoke_process
  File "/usr/local/lib/python3.12/site-packages/apache_beam/transforms/core.py", line 2084, in \
<lambda>
    wrapper = lambda x: [fn(x)]
                         ^^^^^
  File "/app/port/{module}.py", line {line}, in {module}_load
    {source}
{error} [while running '{step}-ptransform-{line}']
"""
JAVA_TRACE = """\
org.apache.beam.sdk.util.UserCodeException: {error}
\tat org.apache.beam.sdk.util.UserCodeException.wrap(UserCodeException.java:39)
\tat com.example.port.{step}Fn$DoFnInvoker.invokeProcessElement(Unknown Source)
\tat org.apache.beam.fn.harness.FnApiDoFnRunner.processElementForParDo(FnApiDoFnRunner.java:810)
\tat org.apache.beam.fn.harness.control.ProcessBundleHandler.processBundle(\
ProcessBundleHandler.java:537)
\tat java.base/java.lang.Thread.run(Thread.java:1583)
Caused by: {error}
\tat java.base/{source}
\tat com.example.port.{step}Fn.processElement({step}Fn.java:{line})
\t... 4 more
"""
GO_TRACE = """\
process bundle failed for instruction {instruction} using plan stage-2 : panic: {error} Full error:
while executing Process for Plan[stage-2]:
\tcaused by:
panic: {error} goroutine {number} [running]:
runtime/debug.Stack()
\t/usr/local/go/src/runtime/debug/stack.go:26 +0x5e
panic({{0x{number:x}, 0xc000{number:06x}}})
\t/usr/local/go/src/runtime/panic.go:783 +0x132
main.{source}(0x{number:x})
\t/app/port/{module}.go:{line} +0x45
github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/exec.(*ParDo).ProcessElement(0xc0001)
\t/go/pkg/mod/github.com/apache/beam/sdks/v2@v2.70.0/go/pkg/beam/core/runtime/exec/pardo.go:146 \
+0x1a5
"""


class Bug(NamedTuple):
    weight: int
    template: str
    step: str
    source: str
    error: str

    @property
    def line(self) -> int:
        """Of the user's frame. It is unique to the bug."""
        return 40 + BUGS.index(self)


BUGS = [
    Bug(30, PYTHON_TRACE, "Price", 'return int(load["kg"]) * rate',
        "ValueError: invalid literal for int() with base 10: '{word} {number}'"),
    Bug(15, PYTHON_TRACE, "Route", 'berth = berths[load["ship"]]', "KeyError: 'S-{number}'"),
    Bug(10, PYTHON_TRACE, "Clear", "response.raise_for_status()",
        "requests.exceptions.HTTPError: 503 Server Error: Service Unavailable for url: "
        "https://customs.example.com/v2/loads/{number}?port={word}"),
    Bug(1, PYTHON_TRACE, "Label", 'return load["note"].strip()',
        "AttributeError: 'NoneType' object has no attribute 'strip'"),
    Bug(20, JAVA_TRACE, "Weigh", "java.lang.Integer.parseInt(Integer.java:662)",
        'java.lang.NumberFormatException: For input string: "{number} {word}"'),
    Bug(9, JAVA_TRACE, "Stow", "java.util.ArrayList.get(ArrayList.java:427)",
        "java.lang.IndexOutOfBoundsException: Index {number} out of bounds for length 12"),
    Bug(10, GO_TRACE, "Tariff", "getRate",
        "runtime error: index out of range [{number}] with length 3"),
    Bug(5, GO_TRACE, "Moor", "findBerth", "no berth for {word} ship {number}"),
]  # fmt: skip


def make_entry(rng: random.Random, index: int) -> Entry:
    [bug] = rng.choices(BUGS, [bug.weight for bug in BUGS])
    number = rng.randrange(10**6)
    instruction = f"process_bundle-{rng.getrandbits(60)}-{index}"
    trace = bug.template.format(
        **bug._asdict()
        | {"error": bug.error.format(word=rng.choice(data.WORDS[:11]), number=number)},
        instruction=instruction,
        line=bug.line,
        module=bug.step.lower(),
        number=number,
    )
    worker = f"port-05040300-x1y2-harness-{rng.randrange(40):04x}"
    time = datetime.fromtimestamp(data.START - index * 0.0731, UTC)
    timestamp = time.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    payload = {"message": trace}
    if bug.template == JAVA_TRACE:
        message = f"Exception while trying to handle InstructionRequest {instruction}"
        payload = {"exception": trace, "message": message}
    return {
        "insertId": f"{rng.getrandbits(62)}:{rng.randrange(10**6)}:0:{index}",
        "jsonPayload": payload | {"step": bug.step, "thread": str(rng.randrange(12, 40))},
        "labels": {
            "compute.googleapis.com/resource_name": worker,
            "dataflow.googleapis.com/job_id": JOB_ID,
        },
        "logName": "projects/p1/logs/dataflow.googleapis.com%2Fworker",
        "receiveTimestamp": timestamp,
        "resource": {
            "labels": {
                "job_id": JOB_ID,
                "job_name": "port",
                "project_id": "p1",
                "region": "europe-west4",
                "step_id": bug.step,
            },
            "type": "dataflow_step",
        },
        "severity": "ERROR",
        "timestamp": timestamp,
    }


def generate_entries(count: int) -> Iterator[Entry]:
    """Newest first, as gcloud lists them."""
    rng = random.Random(data.SEED)
    return (make_entry(rng, index) for index in range(count))


def get_text(entry: Entry) -> str:
    payload = entry["jsonPayload"]
    return "\n".join(payload[key] for key in ("message", "exception") if key in payload)


def write_array(out: TextIO, entries: Iterable[Entry]) -> None:
    for index, entry in enumerate(entries):
        out.write(("," if index else "[") + json.dumps([entry], indent=2)[1:-2])
    out.write("\n]\n")


def write_lines(out: TextIO, entries: Iterable[Entry]) -> None:
    out.writelines(json.dumps(entry) + "\n" for entry in entries)


def write_reply(out: TextIO, entries: Iterable[Entry]) -> None:
    for index, entry in enumerate(entries):
        out.write(("," if index else '{"entries":[') + json.dumps(entry, separators=(",", ":")))
    out.write("]}")


def write_yaml(out: TextIO, entries: Iterable[Entry]) -> None:
    out.writelines("---\n" + format_yaml(entry) for entry in entries)


def write_csv(out: TextIO, entries: Iterable[Entry]) -> None:
    columns = {*flatten(make_entry(random.Random(), 0)), "jsonPayload.exception"}
    writer = csv.DictWriter(out, sorted(columns))
    writer.writeheader()
    writer.writerows(map(flatten, entries))


def write_text(out: TextIO, entries: Iterable[Entry]) -> None:
    """As --format='value(timestamp,severity,jsonPayload.message)' prints it."""
    out.writelines(f"{entry['timestamp']}\tERROR\t{get_text(entry)}\n" for entry in entries)


WRITERS: dict[str, Callable[[TextIO, Iterable[Entry]], None]] = {
    "log.json": write_array,
    "log.jsonl": write_lines,
    "log.yaml": write_yaml,
    "log.csv": write_csv,
    "log.txt": write_text,
    "logs.json": write_reply,
}


def get_log(name: str, count: int) -> Path:
    """The file of `count` entries. `name` is a key of WRITERS, or log.json.gz."""

    def write_file(directory: Path) -> None:
        if name in WRITERS:
            with (directory / name).open("w", encoding="utf-8", newline="") as out:
                WRITERS[name](out, generate_entries(count))
            return
        with (
            get_log("log.json", count).open("rb") as plain,
            gzip.open(directory / name, "wb", 6) as out,
        ):
            shutil.copyfileobj(plain, out)

    return data.get_cached(f"{name}-{count}", write_file) / name


def get_pulled_job(count: int) -> Path:
    """A directory as `dfpeek pull` writes it for a job without samples."""

    def write_directory(directory: Path) -> None:
        (directory / "logs.json").hardlink_to(get_log("logs.json", count))
        (directory / "job.json").write_text(json.dumps({"id": JOB_ID, "name": "port"}))
        manifest = {"format": "dfpeek-pull", "version": 1, "job": JOB_ID, "files": 0}
        (directory / "dfpeek-pull.jsonl").write_text(json.dumps(manifest) + "\n")

    return data.get_cached(f"pulled-log-{count}", write_directory)
