"""Starts and controls tests.bench.distant_server."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.bench.measure import make_bench_environment
from tests.support.program import CLOSED_ENDPOINT, ROOT


@dataclass
class DistantCloud:
    server: subprocess.Popen[str]
    env: dict[str, str]  # leads dfpeek, gcloud and rclone to the server

    def send_command(self, command: str) -> Any:
        assert self.server.stdin and self.server.stdout
        print(command, file=self.server.stdin, flush=True)
        return json.loads(self.server.stdout.readline())

    def write_file(self) -> int:
        """Adds the long job's next file, and returns its number."""
        return int(self.send_command("write_file"))

    def get_newest_time(self) -> str:
        """The second in which the long job's newest file was written."""
        return str(self.send_command("get_newest_time"))

    def get_cpu_seconds(self) -> float:
        return float(self.send_command("get_cpu_seconds"))

    def count_list_calls_per_refresh(self) -> list[int]:
        """The list calls that followed each request for the long job's resource."""
        return list(self.send_command("count_list_calls_per_refresh"))

    def take_request_counts(self) -> Counter[str]:
        """The requests since the last call, by kind: list, download, job and others."""
        return Counter(self.send_command("take_request_counts"))


@contextmanager
def start_distant_cloud(scratch: Path, **options: object) -> Iterator[DistantCloud]:
    """`options` are the server's: `files=100_000` serves the job of tests.bench.long_job."""
    command = [sys.executable, "-m", "tests.bench.distant_server"]
    command += [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        url = f"http://127.0.0.1:{int(server.stdout.readline())}/"
        variables = {
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW": url,
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": f"{url}storage/v1/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_LOGGING": url,
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_MONITORING": url,
            "CLOUDSDK_AUTH_ACCESS_TOKEN": "bench",
            "CLOUDSDK_CORE_PROJECT": "bench",
            "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
            "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
            "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
            "GCE_METADATA_ROOT": CLOSED_ENDPOINT,
            "GCE_METADATA_IP": CLOSED_ENDPOINT,
            "RCLONE_GCS_ENDPOINT": f"{url}storage/v1/",
            "RCLONE_GCS_ANONYMOUS": "true",
        }
        yield DistantCloud(server, make_bench_environment(scratch, variables))
