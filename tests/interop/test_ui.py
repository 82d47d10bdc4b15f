"""The main job, end to end: a job's id, a real Storage emulator and a real terminal."""

import json
import unittest

from tests.support.cloud_server import CloudServer
from tests.support.fake_gcs import start_fake_gcs
from tests.support.program import FIXTURES, parse_lines
from tests.support.tmux import Terminal


class FromJobIdToExport(unittest.TestCase):
    def test_a_failed_job_opens_on_its_exceptions_and_the_input_is_exported(self):
        cloud = CloudServer.for_test(self)
        recorded = parse_lines((FIXTURES / "orders-failed" / "expected.jsonl").read_text())
        job = cloud.fixtures["orders-failed"]
        terminal = Terminal.for_test(self, job.id, env=start_fake_gcs(self, cloud))
        screen = terminal.wait_for(f"{len(recorded)} samples", "Input 1 of", without="loading")
        self.assertEqual(cloud.get_requests("objects", "download"), [])

        terminal.press("x", "Enter")
        saved = terminal.wait_for("Saved 1 sample")
        [path] = terminal.directory.iterdir()
        self.assertIn(str(path), saved.replace("\n ", ""))
        [record] = json.loads(path.read_text())
        sample = next(
            one for one in recorded if one["exception"] and one["value"] == record["value"]
        )
        exception = sample["exception"]
        self.assertEqual(exception["guilty"], "value.qty")
        self.assertEqual(record["exception"]["message"], exception["message"])
        self.assertIn(f"{exception['type']}: invalid literal", screen)
        self.assertIn(f"orders.py:{exception['line']}", screen)
        self.assertRegex(screen, rf'qty +"{sample["value"]["qty"]}"  ◂')
        self.assertIn(sample["value"]["order_id"], screen)
