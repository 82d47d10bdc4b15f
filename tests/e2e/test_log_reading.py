"""Which log entries dfpeek fetches, within Logging's quota, and how it joins their lines."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from tests.support.cloud_case import CloudCase
from tests.support.cloud_errors import make_api_error
from tests.support.failed_jobs import JOB_ID, make_error_entry, make_failed_job, make_job_message
from tests.support.program import make_temp_directory, parse_lines, run

START = datetime(2026, 3, 5, 10, tzinfo=UTC)
STEPS = [
    {"kind": "ParallelDo", "name": f"s{index}", "properties": {"user_name": name}}
    for index, name in enumerate(("Price", "Ship"))
]
READY = make_job_message(
    "All workers have finished the startup processes and began to receive work requests.",
    importance="DETAILED",
)
JAVA = """java.lang.RuntimeException: cannot start
\tat com.shop.Boot.run(Boot.java:9)
Caused by: java.lang.IllegalStateException: no topic
Give one with --topic
\tat com.shop.Topics.find(Topics.java:31)
\t... 2 more"""
GO = """panic: runtime error: index out of range [3] with length 2
goroutine 7 [running]:
main.(*priceFn).ProcessElement(0xc000010000, {0xc000020000, 0x2})
\t/src/shop/price.go:41 +0x1d
created by main.start in goroutine 1
\t/src/shop/main.go:12 +0x25"""
DUMP = """Fatal Python error: Segmentation fault
Current thread 0x00007f0000001700 (most recent call first):
  File "/srv/shop/scan.py", line 41 in process"""


def format_trace(header: str, line: int = 7) -> str:
    return (
        "Traceback (most recent call last):\n"
        f'  File "/app/shop.py", line {line}, in price\n    total = compute(order)\n{header}'
    )


def format_time(second: float) -> str:
    return (START + timedelta(seconds=second)).isoformat().replace("+00:00", "Z")


def spell_number(number: int) -> str:
    return "".join(chr(ord("g") + int(digit)) for digit in f"{number:05}")


class LogCase(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def setUp(self) -> None:
        super().setUp()
        self.cloud.jobs.logging.calls_per_minute = 60
        self.reset_job()

    def reset_job(self, state: str = "RUNNING", is_ready: bool = True) -> None:
        resource = make_failed_job(steps=STEPS, currentState=f"JOB_STATE_{state}")
        self.job = self.cloud.add_job(resource, messages=[READY] if is_ready else [])
        self.cloud.jobs.logging.call_times.clear()
        self.cloud.requests.clear()

    def add_entry(
        self, text: str, second: float, log: str = "worker", severity: str = "ERROR", **payload: str
    ) -> None:
        logged = make_error_entry(log, text)
        logged["jsonPayload"] |= payload
        fields = {"timestamp": format_time(second), "insertId": f"4:{len(self.job.logs)}"}
        self.job.logs.append(logged | fields | {"severity": severity})

    def add_flood(self, format_text: Callable[[int], str], bug_count: int) -> None:
        """24,000 entries, one a second, and a KeyError from second 9,000 on."""
        for second in range(24_000):
            self.add_entry(format_text(second), second)
        for index in range(bug_count):
            self.add_entry(format_trace("KeyError: 'sku'", 99), 9000 + index / 4)

    def run_diagnose(self, *options: Any, source: Any = JOB_ID, expect: int = 0) -> Any:
        return parse_lines(self.dfpeek("diagnose", source, *options, expect=expect).stdout)[0]

    def count_by_type(self, *options: Any, **keywords: Any) -> dict[str, int]:
        return {g["type"]: g["count"] for g in self.run_diagnose(*options, **keywords)["groups"]}

    def get_filters(self) -> list[str]:
        return [json.loads(request.body)["filter"] for request in self.cloud.get_requests("logs")]


class FloodTest(LogCase):
    def test_a_bug_in_the_middle_of_a_flood_is_found(self):
        floods: dict[str, Callable[[int], str]] = {
            "constant": lambda n: "Connection reset by peer",
            "ids": lambda n: format_trace(f"ValueError: order {n} of {spell_number(n)} is late"),
            "names": lambda n: f"Rejected {spell_number(n)} because its signature is invalid",
            "several": lambda n: format_trace(
                f"OSError: shard is down ({n})", 1 + n % 4 + n // 8000
            ),
            "java": lambda n: JAVA.replace("no topic", f'no topic "t{n}"'),
            "same type": lambda n: format_trace("KeyError: 'sku'"),
        }
        for name, format_text in floods.items():
            with self.subTest(name):
                self.reset_job()
                self.add_flood(format_text, 5)
                groups = self.run_diagnose()["groups"]
                self.assertEqual([g["count"] for g in groups if g["frame"]["line"] == 99], [5])
                self.assertLessEqual(len(self.get_filters()), 20)

    def test_a_frequent_bug_is_counted_and_found_alone_in_its_time_range(self):
        self.add_flood(lambda n: "" if 9000 <= n < 9600 else format_trace("OSError: down"), 2000)
        self.job.logs = [logged for logged in self.job.logs if logged["jsonPayload"]["message"]]
        self.assertEqual(self.count_by_type()["KeyError"], 2000)
        bounds = ("--since", format_time(9000), "--until", format_time(9550))
        self.assertEqual(self.count_by_type(*bounds), {"KeyError": 2000})
        self.assertEqual(self.run_diagnose(*bounds)["gaps"], [])

    def test_errors_without_common_text_are_sampled_across_the_job(self):
        self.add_flood(spell_number, 2000)
        self.assertIn("KeyError", self.count_by_type())
        self.assertLessEqual(len(self.get_filters()), 20)

    def test_pull_saves_the_unread_spans(self):
        self.add_flood(lambda n: "Connection reset by peer", 5)
        directory = make_temp_directory(self) / "job"
        run("pull", JOB_ID, "-o", directory, env=self.env)
        (span,) = json.loads((directory / "logs.json").read_text())["unreadSpans"]
        self.assertEqual(span["excludedText"], "Connection reset by peer")
        gaps = self.run_diagnose()["gaps"]
        self.assertNotEqual(gaps, [])
        self.assertEqual(self.run_diagnose(source=directory)["gaps"], gaps)


class QueryPlanTest(LogCase):
    def test_a_healthy_job_takes_two_calls(self):
        self.add_entry("Reading a bundle", 5, severity="INFO")
        self.assertEqual(self.run_diagnose()["verdict"], "healthy")
        self.assertEqual(len(self.get_filters()), 2)

    def test_empty_pages_are_followed(self):
        self.cloud.jobs.logging.empty_page_count = 8
        self.add_entry(format_trace("KeyError: 'sku'"), 5)
        record = self.run_diagnose()
        self.assertEqual((len(record["groups"]), record["gaps"]), (1, []))

    def test_a_search_that_never_finishes_is_a_gap(self):
        self.cloud.jobs.logging.empty_page_count = 1000
        record = self.run_diagnose()
        self.assertEqual(record["verdict"], "unknown")
        self.assertIn("did not finish", str(record["gaps"]))
        self.assertLessEqual(len(self.get_filters()), 30)

    def test_a_failed_request_keeps_the_earlier_pages(self):
        self.cloud.jobs.page_size = 3
        for second in range(9):
            self.add_entry(format_trace("KeyError: 'sku'"), second)
        self.cloud.intercept = lambda request: (
            make_api_error(400, "Bad page.") if b"pageToken" in request.body else None
        )
        record = self.run_diagnose()
        self.assertEqual(record["groups"][0]["count"], 3)
        self.assertIn("a request failed", str(record["gaps"]))

    def test_step_reaches_the_filter_and_keeps_entries_that_name_it_otherwise(self):
        self.add_entry(format_trace("KeyError: 'sku' [while running 'Price']"), 1)
        self.add_entry(format_trace("OSError: down"), 2, step="s0")
        self.add_entry(format_trace("TypeError: no"), 3, step="Ship")
        self.assertEqual(self.count_by_type("--step", "Price"), {"KeyError": 1, "OSError": 1})
        self.assertIn('AND "Price"', "".join(self.get_filters()))

    def test_a_step_with_quotes_stays_text_in_the_filter(self):
        self.dfpeek("diagnose", JOB_ID, "--step", 'a" OR (\\', expect=2)
        self.assertEqual({request.status for request in self.cloud.get_requests("logs")}, {200})

    def test_known_phrases_are_read_at_any_severity(self):
        for cause, log, severity, text in (
            ("stuck", "worker", "INFO", "Operation ongoing in transform e5 for at least 9m0s "
                "without outputting or completing in state process"),
            ("hot-key", "worker", "WARNING", "A hot key was detected in step 'Price' with age of "
                "'901s'."),
            ("out-of-memory", "system", "DEFAULT", "Out of memory: Killed process 4 (python)"),
        ):  # fmt: skip
            with self.subTest(cause):
                self.reset_job()
                self.add_entry(text, 5, log, severity)
                self.assertEqual([e["cause"] for e in self.run_diagnose()["errors"]], [cause])

    def test_startup_logs_are_read_only_while_no_worker_is_ready(self):
        error = "ERROR: No matching distribution found for shop==9"
        for is_ready, expected in ((False, [error]), (True, [])):
            self.reset_job(is_ready=is_ready)
            self.add_entry("Collecting shop==9", 5, "worker-startup", "INFO")
            self.add_entry(error, 6, "worker-startup", "INFO")
            self.assertEqual([e["text"] for e in self.run_diagnose()["errors"]], expected)

    def test_harmless_startup_output_leaves_a_job_healthy(self):
        self.reset_job(is_ready=False)
        warning = "ERROR: pip's dependency resolver does not currently take into account all"
        self.add_entry(warning, 5, "worker-startup", "INFO")
        self.add_entry("E0305 reconciler.go:9] sync error: not yet", 6, "kubelet", "INFO")
        self.assertEqual(self.run_diagnose()["verdict"], "healthy")


class LineJoiningTest(LogCase):
    def test_lines_are_joined_for_each_worker(self):
        chained = "\n".join(
            (
                format_trace("KeyError: 'sku'", 31),
                "The above exception was the direct cause of the following exception:",
                format_trace("ValueError: no price"),
            )
        )
        for trace, line in ((chained, 31), (JAVA, 31), (GO, 41), (DUMP, 41)):
            for log, severity, interval, indentation in (
                ("worker", "ERROR", 0.001, ""),
                ("harness", "ERROR", 0, " \t"),
                ("worker-startup", "INFO", 0.001, " \t"),
            ):
                with self.subTest(trace=trace[:20], log=log):
                    self.reset_job("FAILED", is_ready=False)
                    for index, text in enumerate(trace.split("\n")):
                        for worker in ("w-1", "w-2"):
                            second = 5 + index * interval
                            stripped = text.lstrip(indentation)
                            self.add_entry(stripped, second, log, severity, worker=worker)
                    record = self.run_diagnose()
                    found = [(g["frame"]["line"], g["count"]) for g in record["groups"]]
                    self.assertEqual((found, record["errors"]), ([(line, 2)], []))

    def test_the_rest_of_a_dump_at_info_is_fetched(self):
        for index, text in enumerate(DUMP.split("\n")):
            self.add_entry(text, 5 + index / 1000, severity="INFO")
        self.assertEqual([g["frame"]["line"] for g in self.run_diagnose()["groups"]], [41])

    def test_the_stack_under_a_stuck_warning_is_fetched(self):
        for frame, lines in {
            "Price.java": [
                "Operation ongoing in step Price for at least 10m00s without outputting",
                "  at com.shop.Price.processElement(Price.java:31)",
            ],
            "price.py": [
                "Operation ongoing for over 600 seconds in step Price. Current Traceback:",
                '  File "/srv/shop/price.py", line 31, in process',
            ],
        }.items():
            with self.subTest(frame):
                self.reset_job()
                for index, text in enumerate(lines):
                    self.add_entry(text, 5 + index / 1000, severity="WARNING")
                (error,) = self.run_diagnose()["errors"]
                self.assertEqual(error["text"], "\n".join(lines))

    def test_an_unrelated_error_after_a_trace_stays_apart(self):
        for index, text in enumerate([*format_trace("KeyError: 1").split("\n"), "Disk is slow"]):
            self.add_entry(text, 5 + index / 1000)
        self.assertEqual([e["text"] for e in self.run_diagnose()["errors"]], ["Disk is slow"])
