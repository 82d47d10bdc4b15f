"""Following a job with many files: what a refresh lists, and that no sample is lost or repeated."""

import random
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from urllib.parse import unquote

from tests.support.cloud_server import CloudServer, load_fixture_part
from tests.support.name_shapes import NAME_SHAPES
from tests.support.program import get_seeds, read_records
from tests.support.sample_files import SampledElement, encode_response, print_element

JOB = load_fixture_part("parcels", "job")
BUCKET = "demo-temp"
NAMED_PREFIX = f"tmp/sampled/{JOB['id']}/"
UNNAMED_PREFIX = "tmp/7f3a9c2e/"
START = datetime.fromisoformat(JOB["createTime"]).replace(microsecond=0)
OLD_FILE_COUNT = 3000
FILES_PER_MINUTE = 6
PAGE_SIZE = 200
FOLLOW_START = START + timedelta(days=2)


class GrowingJob:
    """A running job whose old files --since skips. `on_refresh` runs before each refresh."""

    def __init__(self, cloud, shape, prefix, on_refresh):
        self.cloud, self.prefix, self.make_name = cloud, prefix, NAME_SHAPES[shape]
        self.job = cloud.add_fixture("parcels", "", currentState="JOB_STATE_RUNNING")
        self.on_refresh = on_refresh
        self.file_count = OLD_FILE_COUNT
        self.values = {}  # of each file that was written while following
        self.value_count = 0
        self.request_counts = []  # at the start of each refresh
        content = self.encode_values([-1], START)
        for first in range(0, OLD_FILE_COUNT, FILES_PER_MINUTE):
            age = timedelta(minutes=(OLD_FILE_COUNT - first) // FILES_PER_MINUTE + 2)
            names = (prefix + self.make_name(first + i) for i in range(FILES_PER_MINUTE))
            cloud.put_many(BUCKET, names, content, (FOLLOW_START - age).isoformat())
        cloud.bucket(BUCKET).page_size = PAGE_SIZE
        cloud.intercept = self.count_refresh

    def encode_values(self, values, time):
        seconds = int(time.timestamp())
        samples = [SampledElement(print_element(repr(value)), seconds) for value in values]
        return encode_response({"Start.out0": samples})

    def count_refresh(self, request):
        is_running = self.job.resource["currentState"] == "JOB_STATE_RUNNING"
        if request.kind == "job" and is_running and self.cloud.get_requests("job"):
            self.request_counts.append(len(self.cloud.requests))
            self.on_refresh(self, len(self.request_counts))

    def write_file(self, name, keeps_values=True):
        """Adds a new value to the file, or replaces its values with one."""
        earlier = self.values.get(name, []) if keeps_values else []
        self.values[name] = [*earlier, self.value_count]
        self.value_count += 1
        updated = FOLLOW_START + timedelta(seconds=self.value_count)
        content = self.encode_values(self.values[name], FOLLOW_START)
        self.cloud.put(f"gs://{BUCKET}/{self.prefix}{name}", content, updated.isoformat())

    def write_next_file(self):
        self.write_file(self.make_name(self.file_count))
        self.file_count += 1

    def end(self):
        self.job.resource.update(
            currentState="JOB_STATE_DONE", currentStateTime=FOLLOW_START.isoformat()
        )

    def follow(self, *arguments):
        """Returns the values that dfpeek printed."""
        since = ["--since", FOLLOW_START.isoformat()]
        records = read_records("samples", *arguments, *since, "--follow", env=self.cloud.env)
        return Counter(record["value"] for record in records)

    def count_requests(self, kind, refresh_number):
        start, end = self.request_counts[refresh_number - 1 : refresh_number + 1]
        return sum(request.kind == kind for request in self.cloud.requests[start:end])


def run_in_parallel(function, cases):
    """The runs mostly wait for their next refresh."""
    with ThreadPoolExecutor(len(cases)) as pool:
        return list(pool.map(function, cases))


class FollowingTest(unittest.TestCase):
    def test_random_writes_give_each_sample_once(self):
        def follow_random_job(seed):
            def write_files(job, refresh_number):
                # A replaced file's earlier values are expected only if dfpeek has read them.
                downloads = {
                    unquote(r.path.split("/o/")[1]) for r in cloud.get_requests("download")
                }
                for name in sorted(set(job.values) - rewritten):
                    if job.prefix + name in downloads and rng.random() < 0.5:
                        job.write_file(name, keeps_values=False)
                        rewritten.add(name)
                for _ in range(rng.randint(3, 8)):
                    job.write_next_file()
                    old_name = job.make_name(rng.randrange(OLD_FILE_COUNT))
                    grown_name = rng.choice([old_name, *job.values])
                    rewritten.add(grown_name)
                    job.write_file(grown_name)
                    job.write_file(
                        rng.choice([f"{old_name}-late", f"{rng.random()}/new", "zz"])
                        + str(job.value_count)
                    )
                if refresh_number == 2:
                    job.end()

            rng, rewritten = random.Random(seed), set()
            shape = ["flat workers", "timestamp", "hash", "descending counter"][seed % 4]
            prefix = UNNAMED_PREFIX if seed % 3 == 2 else NAMED_PREFIX
            options = ["--samples", f"gs://{BUCKET}/{prefix}"] if seed % 3 == 1 else []
            with CloudServer([]) as cloud:
                job = GrowingJob(cloud, shape, prefix, write_files)
                return job.follow(JOB["id"], *options), Counter(range(job.value_count))

        for seed, (found, expected) in enumerate(run_in_parallel(follow_random_job, get_seeds(6))):
            self.assertEqual(found, expected, f"seed {seed}")

    def test_a_refresh_makes_one_call_for_each_growing_sequence(self):
        def write_files(job, refresh_number):
            for _ in range(3):
                job.write_next_file()
            if refresh_number == 2:
                job.end()

        def measure_refresh(case):
            with CloudServer([]) as cloud:
                job = GrowingJob(cloud, case[0], case[1], write_files)
                self.assertEqual(job.follow(JOB["id"]), Counter(range(6)))
                return job.count_requests("objects", 1), job.count_requests("download", 1)

        # The last names are always listed. The search by time also repeats the search by id.
        expected_calls = {
            ("counter", NAMED_PREFIX): 1,
            ("descending counter", NAMED_PREFIX): 2,
            ("flat workers", NAMED_PREFIX): 3,
            ("flat workers", UNNAMED_PREFIX): 4,
        }
        self.assertEqual(
            run_in_parallel(measure_refresh, list(expected_calls)),
            [(call_count, 3) for call_count in expected_calls.values()],
        )

    def test_random_names_are_found_by_the_next_refresh(self):
        def write_files(job, refresh_number):
            for _ in range(10):
                job.write_next_file()
            if refresh_number == 2:
                job.end()

        with CloudServer([]) as cloud:
            job = GrowingJob(cloud, "hash", NAMED_PREFIX, write_files)
            self.assertEqual(job.follow(JOB["id"]), Counter(range(20)))
            self.assertEqual(job.count_requests("download", 1), 10)

    def test_a_periodic_full_listing_finds_a_name_out_of_order(self):
        def write_file(job, refresh_number):
            if refresh_number == 1:
                job.write_file(job.make_name(100) + "-late")

        with CloudServer([]) as cloud:
            job = GrowingJob(cloud, "counter", NAMED_PREFIX, write_file)
            cloud.bucket(BUCKET).page_size = 1000
            self.assertEqual(job.follow(JOB["id"], "--limit", "1"), Counter([0]))

    def test_a_full_listing_precedes_the_end_of_the_duration(self):
        def write_after_first_listing(request):
            is_download = request.kind == "download" and request.path.endswith("last")
            if is_download and job.value_count == 1:
                job.write_file(job.make_name(100) + "-late")
                job.write_file(job.make_name(200))

        with CloudServer([]) as cloud:
            job = GrowingJob(cloud, "counter", NAMED_PREFIX, None)
            job.write_file("zz-last")
            cloud.intercept = write_after_first_listing
            self.assertEqual(job.follow(JOB["id"], "--duration", "1s"), Counter(range(3)))
