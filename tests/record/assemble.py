#!/usr/bin/env python3
"""Turn raw SDK recordings into fixtures: assemble.py RAW_DIR OUT_DIR JOBS_DIR.

RAW_DIR holds one directory per job, as a recorder wrote it. The elements, pipeline and error texts
are the SDK's own. What only Dataflow could supply (the Job resource, messages, metrics, log
entries and sample times) is built here, in the shapes that its API documents.
"""

import argparse
import gzip
import json
import shutil
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from dataflow_graph import Graph
from dataflow_replies import (
    Json,
    Run,
    format_rfc3339,
    make_job_resource,
    make_log_entries,
    make_messages,
    make_metrics,
)
from monitoring_replies import make_autoscaling_events, make_time_series


def write_json(path: Path, document: Json) -> None:
    path.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def write_json_lines(path: Path, rows: Iterable[Json]) -> None:
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8")


def assign_rows(rows: list[Json], run: Run, graph: Graph) -> dict[str, list[Json]]:
    """Name each row's step and PCollection, give it a time if it has none, and group by file."""
    lists: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for row in rows:
        lists[row["file"], row["pcollection_id"]].append(row)
    files: dict[str, list[Json]] = {name: [] for name in sorted({name for name, _ in lists})}
    file_numbers = {name: number for number, name in enumerate(files)}
    for (name, pcollection_id), elements in lists.items():
        output = graph.outputs[pcollection_id]
        for row in elements:
            progress = (file_numbers[name] + (row["index"] + 0.5) / len(elements)) / len(files)
            row["step"] = output.step.name
            row["pcollection"] = output.name
            row.setdefault("sampled_at", format_rfc3339(run.make_progress_time(progress)))
        files[name] += elements
    return files


def print_samples(coded: Path, rows: list[Json]) -> beam_fn_api_pb2.SampleDataResponse:
    response = beam_fn_api_pb2.SampleDataResponse.FromString(coded.read_bytes())
    recorded = sum(len(samples.elements) for samples in response.element_samples.values())
    if recorded != len(rows):
        raise SystemExit(f"{coded} has {recorded} elements, expected.jsonl has {len(rows)} for it")
    for row in rows:
        sample = response.element_samples[row["pcollection_id"]].elements[row["index"]]
        sample.element = row["text"].encode()
        sample.sample_timestamp.FromDatetime(datetime.fromisoformat(row["sampled_at"]))
    return response


def write_samples(raw: Path, directory: Path, files: dict[str, list[Json]]) -> dict[str, datetime]:
    """Write each file in printed form; return when each failed instruction was sampled."""
    directory.mkdir(parents=True)
    failure_times = {}
    for number, (name, rows) in enumerate(files.items()):
        response = print_samples(raw / "coded" / name, rows)
        content = response.SerializeToString(deterministic=True)
        if number == 0:
            (directory / name).write_bytes(content)
        else:
            (directory / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))
        for row in rows:
            sample = response.element_samples[row["pcollection_id"]].elements[row["index"]]
            if sample.HasField("exception"):
                instruction = sample.exception.instruction_id
                failure_times[instruction] = datetime.fromisoformat(row["sampled_at"])
    return failure_times


def assemble(raw: Path, fixture: Path, job: Path) -> None:
    run = Run(json.loads((raw / "run.json").read_text(encoding="utf-8")))
    pipeline = (raw / "pipeline.pb").read_bytes()
    graph = Graph(beam_runner_api_pb2.Pipeline.FromString(pipeline))
    with (raw / "expected.jsonl").open(encoding="utf-8", newline="\n") as lines:
        rows = [json.loads(line) for line in lines]

    for directory in (fixture, job):
        if directory.exists():
            shutil.rmtree(directory)
    failure_times = write_samples(raw, job / "samples", assign_rows(rows, run, graph))
    failures = run.list_failures(failure_times)
    job_messages = make_messages(run, graph, failures)

    (job / "pipeline.pb").write_bytes(pipeline)
    write_json(job / "job.json", make_job_resource(run, graph))
    messages = {"jobMessages": job_messages}
    if run.facts["type"] == "streaming":
        messages["autoscalingEvents"] = make_autoscaling_events(run)
        write_json_lines(job / "time-series.json", [make_time_series(run, graph)])
    write_json(job / "messages.json", messages)
    write_json(job / "metrics.json", make_metrics(run, graph))
    write_json(job / "logs.json", make_log_entries(run, failures, job_messages))
    shutil.copytree(raw / "coded", fixture / "coded")
    write_json_lines(fixture / "expected.jsonl", rows)
    write_json(fixture / "run.json", run.facts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw_dir", type=Path)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("jobs_dir", type=Path)
    arguments = parser.parse_args()
    recordings = sorted(path.parent for path in arguments.raw_dir.glob("*/run.json"))
    if not recordings:
        parser.error(f"no directory in {arguments.raw_dir} holds a run.json")
    for raw in recordings:
        assemble(raw, arguments.out_dir / raw.name, arguments.jobs_dir / raw.name)


if __name__ == "__main__":
    main()
