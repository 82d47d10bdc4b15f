"""`make bench`, or `make bench T=NAME` for one part. SEED=N measures on other data."""

import sys
import tempfile
from pathlib import Path

from tests.bench import (
    browsing,
    decoding,
    features,
    fetching,
    following,
    listing,
    local_runs,
    profiling,
    saved_logs,
    scaling,
    triage,
    week,
)

PARTS = {
    "jobs": fetching.list_jobs,
    "triage": triage.benchmark_triage,
    "fetch": fetching.benchmark_fetch,
    "newest": listing.benchmark_newest,
    "refresh": listing.benchmark_refresh,
    "name": listing.benchmark_job_lookup,
    "week": week.benchmark_week,
    "decode": decoding.benchmark_decoding,
    "filter": decoding.filter_by_field,
    "profile": profiling.benchmark_profile,
    "logs": saved_logs.benchmark_saved_logs,
    "open": browsing.open_export,
    "search": browsing.benchmark_search,
    "keys": browsing.measure_keys_and_memory,
    "features": features.benchmark_features,
    "follow": following.follow_failing_job,
    "run": local_runs.benchmark_sampling_overhead,
    "sort": browsing.benchmark_sort,
    "commands": scaling.benchmark_commands,
    "large": scaling.benchmark_large_elements,
    "forms": scaling.benchmark_forms,
}


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="dfpeek-bench-") as scratch:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(scratch))


main()
