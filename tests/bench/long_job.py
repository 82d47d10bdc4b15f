"""A streaming job that has run for a week and written many small sample files.

File `number` holds one sample, {'number': number}, and was written when that was sampled. The
files are evenly spaced in time, and the last is written when `LongJob` is constructed.
"""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from tests.support.loopback_http import Json
from tests.support.name_shapes import hash_number
from tests.support.sample_files import SampledElement, encode_response, print_element

BUCKET = "bench"
JOB_ID = "2026-03-02_01_15_09-7000000000000000007"
JOB_NAME = "week-long"
REGION = "us-central1"
PREFIX = f"temp/data-sampling/{JOB_ID}/"
UNNAMED_PREFIX = "temp/data-sampling/7f3a9c2e/"  # without the job's id, found by time
DURATION_SECONDS = 7 * 24 * 3600
WORKER_COUNT = 12
STEPS = ["Fetch", "Parse", "Count"]  # of equal length, so that all files have one size


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


WORKERS = [f"{JOB_NAME}-harness-{hash_number(n)[:4]}" for n in range(WORKER_COUNT)]
# Google does not publish the names. Each shape makes one from a file's number and time.
NAME_SHAPES: dict[str, Callable[[int, float], str]] = {
    "counter": lambda number, _: f"samples-{number:07}.pb",
    "timestamp": lambda _, seconds: f"{format_time(seconds)}.pb",
    "workers": lambda number, seconds: f"{WORKERS[number % WORKER_COUNT]}/{seconds * 1000:.0f}.pb",
    "hash": lambda number, _: f"{hash_number(number)}.pb",
}


class LongJob:
    def __init__(self, file_count: int, shape: str, prefix: str) -> None:
        self.prefix = prefix
        self.make_name = NAME_SHAPES[shape]
        self.start_time = time.time() - DURATION_SECONDS
        interval = DURATION_SECONDS / file_count
        self.times = [self.start_time + (number + 1) * interval for number in range(file_count)]

    def get_name(self, number: int) -> str:
        return self.prefix + self.make_name(number, self.times[number])

    def make_content(self, number: int) -> bytes:
        element = print_element(f"{{'number': {number:7}}}")
        step = STEPS[number % len(STEPS)]
        sample = SampledElement(element, int(self.times[number]))
        return encode_response({f"{step}.out0": [sample]})

    def make_resource(self) -> Json:
        outputs = [f"{step}.out0" for step in STEPS]
        transforms = [
            {
                "name": step,
                "id": f"t{index}",
                "inputCollectionName": outputs[index - 1 : index],
                "outputCollectionName": [outputs[index]],
            }
            for index, step in enumerate(STEPS)
        ]
        return {
            "id": JOB_ID,
            "name": JOB_NAME,
            "projectId": "bench",
            "location": REGION,
            "type": "JOB_TYPE_STREAMING",
            "currentState": "JOB_STATE_RUNNING",
            "createTime": format_time(self.start_time),
            "currentStateTime": format_time(self.start_time),
            "environment": {
                "tempStoragePrefix": f"storage.googleapis.com/{BUCKET}/temp",
                "experiments": ["enable_data_sampling", "use_runner_v2"],
            },
            "jobMetadata": {"sdkVersion": {"versionDisplayName": "Apache Beam Python 3.11 SDK"}},
            "pipelineDescription": {"originalPipelineTransform": transforms},
        }
