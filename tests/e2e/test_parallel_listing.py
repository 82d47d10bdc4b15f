"""Listing many files in parallel ranges: the result, the number of calls and their depth."""

import random
from itertools import product

from tests.support.cloud_case import CloudCase
from tests.support.cloud_errors import make_api_error
from tests.support.cloud_faults import KINDS, Faults
from tests.support.cloud_server import load_fixture_part
from tests.support.cloud_storage import count_round_trips
from tests.support.loopback_http import Reply
from tests.support.name_shapes import NAME_SHAPES
from tests.support.program import get_seeds, parse_lines
from tests.support.sample_files import SampledElement, encode_response, print_element

JOB = load_fixture_part("parcels", "job")
BUCKET = "demo-temp"
NAMED_PREFIX = f"tmp/sampled/{JOB['id']}/"
UNNAMED_PREFIX = "tmp/7f3a9c2e/"
OLD_TIME, RECENT_TIME, SINCE = (f"2026-03-12T05:{minute}:00Z" for minute in (10, 15, 14))
RECENT_SECONDS = 1773292500
CONTENT = encode_response({"Start.out0": [SampledElement(print_element("1"), RECENT_SECONDS)]})
PAGE_SIZE = 50  # the smallest that dfpeek extrapolates from
# The prefix of the files, and the arguments that find them.
SEARCHES = {
    "by id": (NAMED_PREFIX, [JOB["id"]]),
    "by time": (UNNAMED_PREFIX, [JOB["id"]]),
    "prefix": (UNNAMED_PREFIX, [f"gs://{BUCKET}/{UNNAMED_PREFIX}"]),
    "--samples": (UNNAMED_PREFIX, [JOB["id"], "--samples", f"gs://{BUCKET}/tmp/7f3a"]),
}


class ListingCase(CloudCase):
    fixtures = []

    def fill_bucket(self, prefix, shape, numbers, updated=RECENT_TIME, page_size=PAGE_SIZE):
        """Returns the names, in order."""
        self.cloud.buckets.clear()
        self.cloud.requests.clear()
        self.cloud.add_fixture("parcels", "")
        names = sorted({prefix + NAME_SHAPES[shape](number) for number in numbers})
        self.cloud.put_many(BUCKET, names, CONTENT, updated)
        self.cloud.bucket(BUCKET).page_size = page_size
        return names

    def list_sample_files(self, *arguments, expect=0):
        records = parse_lines(self.dfpeek("samples", *arguments, expect=expect).stdout)
        return [record["source"].removeprefix(f"gs://{BUCKET}/") for record in records]

    def count_list_calls(self):
        """Without retries."""
        return len({request.target for request in self.cloud.get_requests("objects")})


class ResultTest(ListingCase):
    def test_every_shape_gives_the_sorted_names_despite_faults(self):
        self.env["DFPEEK_STALL_MS"] = "2000"
        kinds = tuple(kind for kind in KINDS if kind not in ("stall", "hang"))
        for seed in get_seeds(len(NAME_SHAPES)):
            shape, rng = list(NAME_SHAPES)[seed], random.Random(seed)
            prefix, arguments = list(SEARCHES.values())[seed % len(SEARCHES)]
            with self.subTest(shape=shape, arguments=arguments):
                first = rng.randrange(10_000)
                names = self.fill_bucket(prefix, shape, range(first, first + rng.randint(300, 600)))
                self.cloud.faults = Faults(seed, 0.1, kinds)
                self.assertEqual(self.list_sample_files(*arguments), names)

    def test_emulators_that_ignore_parameters_give_each_file_once(self):
        ignored_sets = [{"startOffset"}, {"endOffset"}, {"startOffset", "endOffset", "matchGlob"}]
        for ignored, search in product(ignored_sets, ["by id", "by time"]):
            prefix, arguments = SEARCHES[search]
            with self.subTest(ignored=ignored, search=search):
                names = self.fill_bucket(prefix, "flat workers", range(400))
                self.cloud.bucket(BUCKET).ignored = ignored
                self.assertEqual(self.list_sample_files(*arguments), names)
                self.assertLess(self.count_list_calls(), 100)

    def test_a_failing_range_is_partial_and_loses_no_other(self):
        names = self.fill_bucket(NAMED_PREFIX, "counter", range(500))
        self.cloud.intercept = lambda request: (
            make_api_error(500, "No.")
            if request.query.get("startOffset") == NAMED_PREFIX + "samples-00003"
            else None
        )
        self.assertEqual(self.list_sample_files(JOB["id"], expect=3), names[:300] + names[400:])

    def test_a_stalled_page_bounds_the_pages_that_are_buffered(self):
        def stall_front_range(request):
            if request.query.get("startOffset") != names[2 * PAGE_SIZE - 1]:
                return None
            calls_before_attempts.append(self.count_list_calls())
            return Reply(mishap="stall") if len(calls_before_attempts) == 1 else None

        calls_before_attempts = []
        self.env["DFPEEK_STALL_MS"] = "750"
        names = self.fill_bucket(NAMED_PREFIX, "counter", range(40_000), OLD_TIME)
        self.cloud.intercept = stall_front_range
        self.assertEqual(self.list_sample_files(JOB["id"], "--since", SINCE), [])
        self.assertLess(calls_before_attempts[1], 400)
        self.assertGreater(self.count_list_calls(), len(names) / PAGE_SIZE)


class CostTest(ListingCase):
    def assert_cost(self, search, shape, max_round_trips):
        prefix, arguments = SEARCHES[search]
        page_count = 100
        names = self.fill_bucket(prefix, shape, range(page_count * PAGE_SIZE), OLD_TIME)
        recent = sorted(random.Random(shape).sample(names, 20))
        self.cloud.put_many(BUCKET, recent, CONTENT, RECENT_TIME)
        self.assertEqual(self.list_sample_files(*arguments, "--since", SINCE), recent)
        self.assertLessEqual(self.count_list_calls(), 3 * page_count + 100)
        self.assertLessEqual(count_round_trips(self.cloud.get_requests("objects")), max_round_trips)

    def test_a_hundred_pages_take_few_round_trips(self):
        for shape in NAME_SHAPES:
            with self.subTest(shape):
                self.assert_cost("by id", shape, 25)

    def test_so_does_the_search_by_time(self):
        for shape in ("dated directories", "hash", "workers", "steps"):
            with self.subTest(shape):
                self.assert_cost("by time", shape, 25)

    def test_a_small_job_takes_one_call_for_each_page(self):
        for file_count, call_count in (1000, 1), (2000, 2):
            self.fill_bucket(NAMED_PREFIX, "workers", range(file_count), OLD_TIME, 1000)
            self.assertEqual(self.list_sample_files(JOB["id"], "--since", SINCE), [])
            self.assertEqual(self.count_list_calls(), call_count)

    def test_a_limit_does_not_wait_for_later_pages(self):
        names = self.fill_bucket(NAMED_PREFIX, "counter", range(5000))
        self.cloud.intercept = lambda request: (
            Reply(delay=3600) if "startOffset" in request.query else None
        )
        self.assertEqual(self.list_sample_files(JOB["id"], "--limit", "3"), names[:3])
        self.assertLess(self.count_list_calls(), 40)
