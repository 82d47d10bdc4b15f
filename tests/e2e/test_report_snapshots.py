"""Every report's text against its file in tests/snapshots/reports/. These pin layout only.

`make snapshots` rewrites the files for review.
"""

import os
import unittest

from tests.support.program import ROOT, run

SNAPSHOT_DIRECTORY = ROOT / "tests" / "snapshots" / "reports"
COMMANDS = {
    "diagnose-python.txt": "diagnose demo:orders-failed",
    "diagnose-python.md": "diagnose demo:orders-failed --format markdown",
    "diagnose-java.txt": "diagnose demo:parcels",
    "diagnose-go.txt": "diagnose demo:meters",
    "diagnose-running.txt": "diagnose demo:buoys",
    "diagnose-healthy.txt": "diagnose demo:orders-good",
    "logs.txt": "logs demo:meters --severity info --format table",
    "doctor.txt": "doctor demo:meters --format text",
    "exceptions.txt": "exceptions demo:parcels --format table",
    "steps.txt": "steps demo:parcels --format table",
    "samples.txt": "samples demo:buoys --limit 12 --format table",
    "profile.txt": "profile demo:orders-failed --pcollection Parse.out0 --format text",
    "diff.txt": "diff demo:orders-good demo:orders-failed --format text",
}


class ReportSnapshots(unittest.TestCase):
    maxDiff = None

    def test_each_report_has_its_expected_layout(self):
        for name, command in COMMANDS.items():
            with self.subTest(name):
                text = run(*command.split()).stdout
                if os.environ.get("UPDATE_SNAPSHOTS"):
                    (SNAPSHOT_DIRECTORY / name).write_text(text)
                self.assertEqual(text, (SNAPSHOT_DIRECTORY / name).read_text())
