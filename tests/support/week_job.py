"""A streaming job on the scripted server that has written sample files for a week."""

from datetime import timedelta
from typing import Any
from urllib.parse import unquote

from tests.support.cloud_server import CloudServer
from tests.support.live_jobs import (
    JOB_ID,
    START_TIME,
    format_time,
    make_entry,
    make_job,
    make_trace,
)
from tests.support.sample_files import SampledElement, encode_response, print_element

WEEK_MINUTES = 7 * 24 * 60
INPUTS = {"Read": [], "Weigh": ["Read.out0"], "Audit": ["Weigh.out0"]}


class WeekJob:
    """File N holds the sample {'crate': N}, and the names sort from the oldest to the newest."""

    def __init__(self, cloud: CloudServer, job_id: str = JOB_ID, is_rewritten: bool = False):
        """If `is_rewritten`, every file was last written just now, so none can be skipped."""
        self.cloud, self.id, self.is_rewritten = cloud, job_id, is_rewritten
        resource = make_job(age_minutes=WEEK_MINUTES + 10)
        resource["id"] = job_id
        resource["environment"] |= {
            "tempStoragePrefix": "storage.googleapis.com/orchard/temp",
            "experiments": ["enable_data_sampling", "use_runner_v2"],
        }
        resource["pipelineDescription"] = {
            "originalPipelineTransform": [
                {
                    "name": step,
                    "id": step.lower(),
                    "inputCollectionName": inputs,
                    "outputCollectionName": [f"{step}.out0"],
                }
                for step, inputs in INPUTS.items()
            ]
        }
        self.served = cloud.add_job(resource)
        self.minutes_ago: list[float] = []  # of each file

    def write_file(
        self, minutes_ago: float, step: str = "Read", number: int | None = None, **fields: Any
    ) -> int:
        """Adds a file, or rewrites file `number`. `fields` are those of SampledElement."""
        if number is None:
            number = len(self.minutes_ago)
            self.minutes_ago.append(minutes_ago)
        value = fields.pop("value", {"crate": number})
        seconds = int((START_TIME - timedelta(minutes=minutes_ago)).timestamp())
        sample = SampledElement(print_element(repr(value)), seconds, **fields)
        self.cloud.put(
            f"gs://orchard/temp/{self.id}/{step}.out0/{number:07}.pb",
            encode_response({f"{step}.out0": [sample]}),
            format_time(0 if self.is_rewritten else minutes_ago),
        )
        return number

    def write_week(self, file_count: int) -> None:
        for index in reversed(range(file_count)):
            self.write_file(index * WEEK_MINUTES / file_count)

    def write_failure(self, minutes_ago: float, exception: str, value: Any) -> int:
        """Logs an exception of Weigh, and samples its input."""
        trace = make_trace(exception)
        self.served.logs.append(make_entry(trace, minutes_ago))
        return self.write_file(minutes_ago, value=value, error=trace, transform="weigh")

    def list_downloads(self) -> list[int]:
        """The numbers of the files that were downloaded, sorted, with any repeats.

        The search for the job's files also reads the first bytes of one, which does not count.
        """
        requests = self.cloud.get_requests("download")
        paths = [unquote(request.path) for request in requests if "range" not in request.headers]
        return sorted(int(path[-10:-3]) for path in paths if self.id in path)

    def list_files_between(self, oldest: float, newest: float = -WEEK_MINUTES) -> list[int]:
        """The numbers of the files that were written from `oldest` to `newest` minutes ago."""
        return [number for number, age in enumerate(self.minutes_ago) if newest <= age <= oldest]
