"""The table of `dfpeek steps`, on a graph that Beam's DataflowRunner built."""

import unittest

from tests.support.program import ROOT, read_records, run
from tests.support.tmux import Terminal

SOURCE = "tests/fixtures/large-graph"


def print_table(*arguments):
    return run("steps", SOURCE, "--format", "table", *arguments)


class StepTree(unittest.TestCase):
    def test_steps_are_indented_under_joined_composites(self):
        done = print_table()
        self.assertIn("\nWriteOrders/_StreamToBigQuery\n  AppendDestination\n", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_no_row_wraps_in_a_terminal(self):
        row_count = len(print_table().stdout.splitlines())
        for width in (40, 80):
            with self.subTest(width=width):
                terminal = Terminal.for_test(self, "steps", ROOT / SOURCE, size=(width, 300))
                screen = terminal.wait_for("exit=0")
                table = screen[screen.index("\nSTEP") + 1 : screen.index("\nexit=0")]
                self.assertEqual(len(table.splitlines()), row_count, table)

    def test_a_repeated_label_selects_each_such_step(self):
        names = [step["step"] for step in read_records("steps", SOURCE)]
        expected = [name for name in names if "GroupByKey" in name.split("/")]
        selected = read_records("steps", SOURCE, "--step", "GroupByKey")
        self.assertGreater(len(expected), 2)
        self.assertEqual([step["step"] for step in selected], expected)

    def test_one_step_has_its_class_and_masked_display_data(self):
        text = print_table("--step", "Parse").stdout
        self.assertRegex(text, r"DoFn +\S*ParseOrder\n")
        self.assertRegex(text, r"schema_version +3\n")
        self.assertNotIn("correct-horse", text)

    def test_diagnose_does_not_blame_default_settings_and_doctor_explains(self):
        page = run("diagnose", SOURCE).stdout
        self.assertIn("as is normal", page)
        self.assertNotIn("quota", page)
        self.assertIn("enable_data_sampling", run("doctor", SOURCE).stdout)
