"""The UI on the large graph, as a running job with counts, lag, samples and failures."""

from tests.support.cloud_case import CloudCase
from tests.support.large_graph import NESTED_STEP, add_unhealthy_large_job
from tests.support.live_jobs import format_time
from tests.support.tmux import Terminal, wait_until


class LargeJobTest(CloudCase):
    fixtures = []

    def open_job(self, width):
        self.job = add_unhealthy_large_job(self.cloud)
        terminal = Terminal.for_test(self, self.job.id, size=(width, 50), env=self.env)
        terminal.wait_for("Verdict: unhealthy", "23 samples", "system lag", without="loading")
        return terminal

    def test_no_name_is_shortened_in_a_wide_terminal(self):
        for width in (130, 200, 220):
            with self.subTest(width=width):
                terminal = self.open_job(width)
                self.assertNotIn("…", terminal.wait_for("invalid_orders 987,654", "? help"))
                terminal.press("1")
                screen = terminal.wait_for("Root cause", "Error text as stored")
                self.assertRegex(screen, "_StreamToBigQuery/StreamInsertRows +TypeError")
                self.assertEqual("─ Steps ─" in screen, width == 220, screen)
                self.assertNotIn("…", screen)
                terminal.press("2")
                screen = terminal.wait_for("elements", "ArchiveOrders", "Space fold")
                self.assertRegex(screen, r"Parse.out1 \(invalid\) +988k +8%")
                self.assertNotIn("…", screen)

    def test_a_shortened_step_keeps_its_end_and_selects_that_step(self):
        terminal = self.open_job(80)
        terminal.press("1")
        screen = terminal.wait_for("Root cause", "Error text as stored")
        label = next(word for word in screen.split() if "…" in word)
        self.assertRegex(label, "^Write.*Rows$")
        groups = self.records("exceptions", self.job.id, "--step", label)
        self.assertEqual([group["step"] for group in groups], [NESTED_STEP])

    def test_a_second_reading_of_the_counts_gives_rates(self):
        terminal = self.open_job(130)
        updates = [u | {"scalar": u["scalar"] + 30_000} for u in self.job.metrics["metrics"]]
        self.job.metrics = {"metricTime": format_time(-1), "metrics": updates}
        terminal.press("2", "r")
        screen = terminal.wait_for("per s", "Space fold")
        self.assertRegex(screen, r"Decode +12M +500\b")

    def test_the_health_view_copies_and_saves_the_diagnosis(self):
        terminal = self.open_job(80)
        terminal.press("Y", "x")
        terminal.wait_for("orders-to-bigquery-diagnosis.md")
        terminal.press("Enter")
        terminal.wait_for("Saved the diagnosis")
        wait_until(lambda: terminal.tmux("list-buffers"), terminal.screen)
        saved = (terminal.directory / "orders-to-bigquery-diagnosis.md").read_text()
        link = f"/dataflow/jobs/europe-west1/{self.job.id}?project=demo-project"
        for markdown in (saved, terminal.tmux("show-buffer")):
            self.assert_contains(markdown, link, "Verdict: unhealthy", "KeyError: 'country'")
