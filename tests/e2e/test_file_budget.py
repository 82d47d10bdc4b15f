"""The UI downloads a budget of a large job's files, says so, and loads more on request."""

import tempfile
from pathlib import Path

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import format_time
from tests.support.loopback_http import Reply, Request, make_json_reply
from tests.support.program import run
from tests.support.tmux import Terminal
from tests.support.week_job import WeekJob

BUDGET = 3000
# Around a time, from the clock skew before it to the write delay after it.
MINUTES_BEFORE, MINUTES_AFTER = 1, 5


class FileBudgetTest(CloudCase):
    fixtures = []  # noqa: RUF012

    def make_job(self, file_count: int) -> WeekJob:
        job = WeekJob(self.cloud)
        job.write_week(file_count)
        return job

    def open_ui(self, *arguments: str | Path) -> Terminal:
        # On a slow machine the listing would otherwise count as slow, and start early downloads.
        return Terminal.for_test(self, *arguments, env=self.env | {"DFPEEK_STALL_MS": "600000"})

    def wait_for_files(self, terminal: Terminal, count: int, total_count: int) -> None:
        terminal.wait_for(
            f"Partial: {count:,} of {total_count:,} files", f"{count:,} samples read · following"
        )

    def test_the_newest_files_are_loaded_and_a_key_loads_the_rest(self) -> None:
        job = self.make_job(4000)
        terminal = self.open_ui(job.id)
        self.wait_for_files(terminal, BUDGET, 4000)
        self.assertEqual(job.list_downloads(), list(range(1000, 4000)))
        newest_unread = format_time(job.minutes_ago[999])[5:19].replace("T", " ")
        terminal.wait_for(f"complete after {newest_unread}", "L loads more", "samples are partial")
        terminal.press("1")
        terminal.wait_for("No exception in what was read.")
        terminal.press("2")
        terminal.wait_for("3999", "3998")
        terminal.press("3")
        screen = terminal.wait_for("newest first", "{crate: 3999}", "{crate: 3998}")
        self.assertLess(screen.index("3999"), screen.index("3998"))

        terminal.type("/'crate': 7}")
        terminal.wait_for("No sample matches in the files that were read.")
        terminal.press("Escape")
        terminal.wait_for("{crate: 3999}")
        terminal.press("x", "Tab")
        terminal.wait_for("Export the 3,000 listed samples (partial)")
        terminal.press("Enter")
        terminal.wait_for("Saved 3,000 samples (partial: not all files were loaded)")

        # While following, new and rewritten files arrive, whatever their names and times.
        job.write_file(-1, number=5, value={"crate": "rewritten"})
        job.write_file(9000)
        self.wait_for_files(terminal, BUDGET + 2, 4001)
        terminal.wait_for("rewritten")

        terminal.press("L")
        terminal.wait_for("4,001 samples · following", without="Partial|samples read")
        self.assertEqual(job.list_downloads(), list(range(4001)))
        terminal.press("6")
        terminal.wait_for("No exception was found.", without="partial")

    def test_a_logged_exception_a_pcollection_and_a_time_filter_load_their_files(self) -> None:
        job = self.make_job(8000)
        job.write_failure(8500, "ValueError: bruised", {"variety": "russet"})
        audited = [job.write_file(9900 + minutes, "Audit") for minutes in range(30)]
        total_count = len(job.minutes_ago)
        expected = set(range(8000 - BUDGET, 8000))
        expected |= {*job.list_files_between(8500 + MINUTES_BEFORE, 8500 - MINUTES_AFTER)}

        def assert_downloads() -> None:
            self.wait_for_files(terminal, len(expected), total_count)
            self.assertEqual(job.list_downloads(), sorted(expected))

        terminal = self.open_ui(job.id)
        assert_downloads()
        terminal.press("1")
        terminal.wait_for("ValueError: bruised", "Input 1 of 1", "russet")

        terminal.press("2", "G")
        expected |= {*audited[:20]}
        assert_downloads()
        terminal.press("Enter")
        expected |= {*audited}
        assert_downloads()

        # Files are 1.26 minutes apart, so the budget reaches back 3,780 minutes.
        terminal.press("3", "t")
        terminal.type(format_time(3700))
        terminal.press("Enter", "T")
        terminal.type(format_time(3600))
        terminal.press("Enter")
        terminal.wait_for("79 of ")
        assert_downloads()
        terminal.press("t", "C-u")
        terminal.type(format_time(4000))
        terminal.press("Enter")
        expected |= {*job.list_files_between(4000 + MINUTES_BEFORE)}
        assert_downloads()

    def test_since_loads_only_recent_files_until_the_filter_is_cleared(self) -> None:
        job = self.make_job(300)
        recent = job.list_files_between(600 + MINUTES_BEFORE)
        terminal = self.open_ui(job.id, "--since", format_time(600))
        self.wait_for_files(terminal, len(recent), 300)
        terminal.wait_for("Verdict: healthy", without="samples are partial")
        terminal.press("2", "3")
        terminal.wait_for("{crate: 299}")
        self.assertEqual(job.list_downloads(), recent)
        terminal.press("Escape")
        terminal.wait_for("300 samples · following", without="Partial")

    def test_rows_are_shown_before_a_slow_listing_ends(self) -> None:
        job = self.make_job(40)
        self.cloud.bucket("orchard").page_size = 20
        is_released = False

        def send_empty_page(request: Request) -> Reply | None:
            if request.kind != "objects" or is_released or "pageToken" not in request.query:
                return None
            reply = make_json_reply({"nextPageToken": request.query["pageToken"]})
            reply.delay = 0.2
            return reply

        self.cloud.intercept = send_empty_page
        terminal = self.open_ui(job.id)
        terminal.wait_for("20 samples")
        is_released = True
        terminal.wait_for("40 samples · following", without="Partial")

    def test_a_directory_has_no_budget_but_says_what_its_pull_left_out(self) -> None:
        job = self.make_job(3500)
        directory = Path(self.enterContext(tempfile.TemporaryDirectory())) / "pulled"
        run("pull", job.id, "-o", directory, "--since", format_time(9500), env=self.env)
        count = len(job.list_files_between(9500 + MINUTES_BEFORE))
        self.assertGreater(count, BUDGET)
        terminal = self.open_ui(directory)
        terminal.wait_for(
            f"Partial: {count:,} of 3,500 files", f"{count:,} samples read", without="loads more"
        )
