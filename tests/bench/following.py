"""The UI's memory while it follows a job that keeps failing."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.bench.measure import make_bench_environment
from tests.bench.terminal import open_terminal
from tests.support.cloud_server import CloudServer
from tests.support.program import DFPEEK

DURATION_SECONDS = int(os.environ.get("FOLLOW_SECONDS", "600"))
ENTRIES_PER_SECOND = 20
# The server drops older entries, so that its own work stays constant.
SERVED_ENTRY_COUNT = 4000


def read_resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1000


def follow_failing_job(scratch: Path) -> None:
    with CloudServer(fixtures=[]) as cloud:
        job = cloud.add_fixture("orders-failed", currentState="JOB_STATE_RUNNING")
        template = next(e for e in job.logs if "Traceback" in str(e.get("jsonPayload")))
        entry_count = 0

        def add_entries(count: int) -> None:
            nonlocal entry_count
            now = datetime.now(UTC).isoformat()
            text = template["jsonPayload"]["message"]
            entries = [
                template
                | {"insertId": str(index), "timestamp": now}
                | {"jsonPayload": {"message": f"Attempt {index}: {text}"}}
                for index in range(entry_count, entry_count + count)
            ]
            job.logs = (job.logs + entries)[-SERVED_ENTRY_COUNT:]
            entry_count += count

        add_entries(SERVED_ENTRY_COUNT // 2)
        with open_terminal(
            [DFPEEK, job.id], make_bench_environment(scratch, cloud.env)
        ) as terminal:
            print("Following a failing job")
            for second in range(1, DURATION_SECONDS + 1):
                time.sleep(1)
                terminal.drain()
                add_entries(ENTRIES_PER_SECOND)
                if second % 60 == 0:
                    megabytes = read_resident_megabytes(terminal.pid)
                    print(f"  {second:4} s {entry_count:6} entries {megabytes:5.0f} MB", flush=True)
            print(f"  {len(cloud.get_requests('logs'))} calls to Logging")
