"""The scripted server, as Google's own Python clients see it."""

import os
import subprocess
import unittest

from tests.support.program import CLOSED_ENDPOINT, DFPEEK, ROOT, TOOLS, make_environment

DIRECTORY = ROOT / "tests" / "interop" / "google_clients"


class GoogleClientsTest(unittest.TestCase):
    def test_they_accept_its_replies_and_it_accepts_their_logins(self):
        # Apart from Beam, which holds the same libraries to other versions.
        venv = TOOLS / "google-clients"
        subprocess.run(
            [ROOT / "tools" / "make-venv", venv, DIRECTORY / "requirements.txt"], check=True
        )
        confined = {"https_proxy": f"http://{CLOSED_ENDPOINT}", "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            [
                venv / "bin" / "python",
                "-m",
                "unittest",
                "tests.interop.google_clients.test_clients",
                "tests.interop.google_clients.test_health_clients",
            ],
            env=make_environment({**confined, "DFPEEK": DFPEEK, "PATH": os.environ["PATH"]}),
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
