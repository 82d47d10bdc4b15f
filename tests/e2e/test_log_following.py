"""The UI's reading of logs: page by page, and only what is new at each refresh."""

import json

from tests.e2e.test_log_reading import LogCase, format_trace
from tests.support.failed_jobs import JOB_ID
from tests.support.loopback_http import Reply, Request
from tests.support.tmux import Terminal


class LogFollowingTest(LogCase):
    def open_exceptions(self) -> Terminal:
        terminal = Terminal.for_test(self, JOB_ID, size=(120, 30), env=self.env)
        terminal.wait_for("Exceptions")
        terminal.press("1")
        return terminal

    def test_a_refresh_asks_only_for_new_entries_and_counts_each_once(self):
        self.add_entry(format_trace("KeyError: 'sku'"), 3600)
        terminal = self.open_exceptions()
        terminal.wait_for("KeyError")
        self.add_entry(format_trace("OSError: down", 9), 3700)
        self.job.resource["currentState"] = "JOB_STATE_FAILED"  # makes the logs due at once
        terminal.wait_for("KeyError", "OSError", "2 bugs, 2 failures")
        self.assertIn('timestamp>="2026-03-05T10:55:00.000Z"', self.get_filters()[-1])
        start_time = self.cloud.get_requests("messages")[-1].query["startTime"]
        self.assertEqual(start_time, "2026-03-05T10:04:00.000Z")

    def test_the_first_page_is_shown_while_the_next_is_pending(self):
        def stall_later_pages(request: Request) -> Reply | None:
            is_later_page = request.kind == "logs" and "pageToken" in json.loads(request.body)
            return Reply(mishap="stall") if is_later_page else None

        self.cloud.intercept = stall_later_pages
        self.env |= {"DFPEEK_STALL_MS": "600000"}
        self.cloud.jobs.page_size = 1
        self.add_entry(format_trace("OSError: down", 9), 1)
        self.add_entry(format_trace("KeyError: 'sku'"), 2)
        self.assertNotIn("OSError", self.open_exceptions().wait_for("KeyError"))
