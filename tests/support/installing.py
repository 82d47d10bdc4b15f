"""Sets up what a new user has: an installed build, gcloud and a saved log."""

import os
import subprocess
from pathlib import Path

from tests.support.program import CLOSED_ENDPOINT, DFPEEK, FIXTURES, ROOT, parse_lines

BUILD = Path(DFPEEK).parent
PYTHON_EXAMPLE = ROOT / "examples" / "python" / "orders.py"


def run_make(*arguments: str, cwd: Path = ROOT) -> None:
    """Under a strict umask, which must not reach what is installed."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", "-s", f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments]
    done = subprocess.run(command, cwd=cwd, env=own, umask=0o077, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"make {arguments} gave {done.returncode}:\n{done.stderr}")


def make_gcloud_environment(home: Path) -> dict[str, str]:
    """Keeps gcloud and the SDKs, which have endpoints of their own, on loopback."""
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "no_proxy": "localhost,127.0.0.1",
        **dict.fromkeys(("http_proxy", "https_proxy"), f"http://{CLOSED_ENDPOINT}"),
        "GCE_METADATA_ROOT": CLOSED_ENDPOINT,
        "GCE_METADATA_IP": CLOSED_ENDPOINT,
        "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
        "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
    }


def save_failure_log(path: Path) -> None:
    """A Python client's output, with a KeyError at weigh.py:27."""
    reports = parse_lines((FIXTURES / "reports.jsonl").read_text())
    path.write_text(next(r["text"] for r in reports if r["name"] == "file-client-log-traceback"))
