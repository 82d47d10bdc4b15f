"""The cases of reports.jsonl, which are shaped on public failure reports."""

import json
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import (
    JOB_ID,
    WORKERS_READY,
    make_entry,
    make_job,
    make_message,
)
from tests.support.program import FIXTURES, make_temp_directory, parse_lines, read_records, run

CASES = parse_lines((FIXTURES / "reports.jsonl").read_text())


class Reports(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def write_file(self, case: Any) -> str:
        directory = make_temp_directory(self)
        file_name = case.get("context", {}).get("file_name")
        (directory / (file_name or "saved")).write_text(case["text"])
        if not file_name:
            return str(directory / "saved")
        (directory / "job.json").write_text(json.dumps(make_job("FAILED", sdk=case["sdk"])))
        return str(directory)

    def serve_job(self, case: Any) -> str:
        context = case.get("context", {})
        job = make_job(context.get("state", "FAILED"), 60, case["sdk"], context.get("options"))
        if context.get("flex"):
            del job["steps"], job["environment"], job["jobMetadata"]
        messages = [make_message(text, 2) for text in context.get("messages", [])]
        never_started = context.get("flex") or "no worker activity" in str(messages)
        if context.get("workers_started", not never_started):
            messages.insert(0, make_message(WORKERS_READY, 55, "DETAILED"))
        logs = []
        if case["where"] == "message":
            messages.append(make_message(case["text"], 3))
        else:
            texts = case["text"].split("\n") if context.get("entry_per_line") else [case["text"]]
            logs = [
                make_entry(text, 3 - index / 60_000, case["log_name"], case["severity"])
                for index, text in enumerate(texts)
            ]
        self.cloud.add_job(job, messages=messages, logs=logs)
        return JOB_ID

    def check_diagnosis(self, source: str, expected: dict[str, Any]) -> None:
        (record,) = self.records("diagnose", source)
        group = record["groups"][0] if record["groups"] else {}
        frame = group.get("frame") or {}
        actual = {
            "type": group.get("type"),
            "frame_file": frame["file"].rsplit("/")[-1] if frame else None,
            "frame_line": frame.get("line"),
            "group_count": len(record["groups"]),
        }
        for key in actual.keys() & expected.keys():
            self.assertEqual(actual[key], expected[key], key)
        if "cause" in expected:
            self.assertIn(record["cause"], expected["cause"])
        self.assertIn(record["verdict"], ("failed", "unhealthy"))
        if "page_contains" in expected:
            page = run("diagnose", source, env=self.env).stdout
            self.assert_contains(page, expected["page_contains"])

    def test_each_report_is_diagnosed(self):
        for case in CASES:
            with self.subTest(case["name"]):
                is_file = case["where"] in ("file", "element")
                source = self.write_file(case) if is_file else self.serve_job(case)
                if case["where"] == "element":
                    values = [record["value"] for record in read_records("samples", source)]
                    self.assertEqual(values, [case["expected"]["value"]])
                else:
                    self.check_diagnosis(source, case["expected"])
