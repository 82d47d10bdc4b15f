"""Bad networks and changing buckets: a result is whole, or it is marked partial."""

import gzip
import json
import re
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.cloud_errors import make_api_error
from tests.support.cloud_faults import KINDS, Faults, spoil
from tests.support.cloud_server import CloudServer, get_samples_prefix, load_fixture_samples
from tests.support.loopback_http import Reply
from tests.support.program import DFPEEK, get_seeds, make_environment, parse_lines, run
from tests.support.sample_files import encode_values, print_element

FIXTURE = "meters"
FILES = {name: data for name, data, _ in load_fixture_samples(FIXTURE)}
ALL = count_recorded_texts(FIXTURE)
FIRST = count_recorded_texts(FIXTURE, "0")


def get_texts(*values):
    return Counter(print_element(repr(value)) for value in values)


class NetworkCase(CloudCase):
    fixtures = [FIXTURE]

    def setUp(self):
        super().setUp()
        self.job = self.cloud.fixtures[FIXTURE]
        self.directory = get_samples_prefix(self.job.resource)

    def start_process(self, *arguments, shell=""):
        command = ["/bin/sh", "-c", f'{shell}\nexec "$0" "$@"', DFPEEK, *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(command, env=make_environment(self.env), text=True, **pipes)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def on_first_file(self, answer):
        self.cloud.intercept = lambda r: answer(r) if r.path.endswith("000.pb") else None


class FaultTest(NetworkCase):
    def test_one_faulty_reply_in_five_changes_nothing(self):
        def run_with_faults(seed, kind):
            with CloudServer([]) as cloud:
                named = kind != "unnamed"
                job = cloud.add_fixture(FIXTURE, None if named else "gs://demo-temp/tmp/w1/{}")
                cloud.jobs.page_size, cloud.bucket("demo-temp").page_size = 5, 3
                cloud.faults = None if seed is None else Faults(seed)
                env = cloud.env | {"DFPEEK_STALL_MS": "250", "GCE_METADATA_HOST": cloud.host}
                command = "steps" if kind == "steps" else "samples"
                done = run(command, job.id, "--format", "jsonl", env=env)
                return done.stdout, done.stderr, cloud.faults and cloud.faults.injected

        kinds = ["named", "named", "unnamed", "steps"]
        sound = {kind: run_with_faults(None, kind)[:2] for kind in kinds}
        self.assertEqual(len(parse_lines(sound["unnamed"][0])), ALL.total())
        injected = Counter()
        with ThreadPoolExecutor(12) as pool:
            for seed, found in enumerate(pool.map(run_with_faults, get_seeds(200), kinds * 50)):
                self.assertTrue(found[:2] == sound[kinds[seed % 4]], f"seed {seed}: {found[1]}")
                injected += found[2]
        self.assertEqual(set(injected), set(KINDS))

    def test_a_file_that_never_arrives_is_named_and_the_rest_shows(self):
        self.env["DFPEEK_STALL_MS"] = "100"
        bucket = self.cloud.bucket("demo-temp")
        name = f"{self.directory}/000.pb".removeprefix("gs://demo-temp/")
        causes = {"503": "HTTP 503", "corrupt": "checksum", "cut": "000.pb", "hang": "nothing for"}
        for kind, cause in causes.items():
            with self.subTest(kind):
                self.on_first_file(lambda r, kind=kind: spoil(kind, r, bucket.download(name, r)))
                said = self.assert_samples(ALL - FIRST, self.job.id, expect=3)
                self.assert_contains(said, f"{self.directory}/000.pb", cause)

    def test_a_failing_later_page_is_partial(self):
        self.cloud.bucket("demo-temp").page_size = 2
        self.cloud.intercept = lambda r: (
            make_api_error(500, "No.") if r.kind == "objects" and "pageToken" in r.query else None
        )
        self.assert_samples(count_recorded_texts(FIXTURE, "01"), self.job.id, expect=3)

    def test_a_refusal_is_not_repeated(self):
        self.cloud.denied.add("dataflow.jobs.list")
        self.dfpeek("jobs", expect=4)
        self.assertEqual(len(self.cloud.requests), 1)

    def test_no_network_names_the_address(self):
        self.cloud.close()
        said = self.dfpeek("jobs", expect=1).stderr
        self.assert_contains(said, "127.0.0.1", "CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW")

    def test_a_reply_with_a_nul_and_a_huge_number(self):
        job = {**self.job.resource, "note": "\0", "count": 1 << 70}
        body = json.dumps(job).encode()
        self.cloud.intercept = lambda r: Reply(200, body) if r.kind == "job" else None
        self.assert_samples(ALL, self.job.id)

    def test_ctrl_c_does_not_wait_for_the_network(self):
        self.env["DFPEEK_STALL_MS"] = "3600000"
        self.on_first_file(lambda r: Reply(mishap="stall"))
        process = self.start_process("steps", self.job.id)
        self.cloud.wait_until(lambda: any(r.path.endswith("000.pb") for r in self.cloud.requests))
        process.send_signal(signal.SIGINT)
        self.assertIn(process.wait(timeout=60), (-signal.SIGINT, 128 + signal.SIGINT))


class ChangingBucketTest(NetworkCase):
    def test_a_deleted_object_is_named(self):
        self.on_first_file(lambda r: Reply(404, b"No such object"))
        said = self.assert_samples(ALL - FIRST, self.job.id, expect=3)
        self.assert_contains(said, "000.pb", "deleted")

    def test_a_rewritten_object_gives_its_new_content_once(self):
        self.on_first_file(lambda r: self.cloud.put(f"{self.directory}/000.pb", encode_values([7])))
        self.assert_samples(ALL - FIRST + get_texts(7), self.job.id)

    def test_gzip_encoding_with_and_without_transcoding(self):
        self.cloud.put(f"{self.directory}/000.pb", gzip.compress(FILES["000.pb"]), encoding="gzip")
        self.assert_samples(ALL, self.job.id)
        self.cloud.intercept = lambda r: r.headers.update({"accept-encoding": "identity"})
        self.assert_samples(ALL, self.job.id)

    def test_a_large_object_is_never_a_mix_of_generations(self):
        def make_version(letter):
            return [f"{letter * 100_000}{n}" for n in range(180)]

        def rewrite_once(request):
            if "generation" in request.query and not rewritten:
                rewritten.append(request)
                self.cloud.put("gs://large/000.pb", encode_values(make_version("y")))

        rewritten = []
        self.cloud.put("gs://large/000.pb", encode_values(make_version("x")))
        self.on_first_file(rewrite_once)
        self.cloud.faults = Faults(3, kinds=("cut", "corrupt", "503"))
        self.assert_samples(get_texts(*make_version("y")), "gs://large")

    def test_following_adds_only_what_is_new(self):
        def grow_bucket(request):
            if request.kind == "job" and self.cloud.get_requests("job"):
                self.cloud.put(f"{self.directory}/a.pb", encode_values([1, 2]))
                self.cloud.put(f"{self.directory}/b.pb", encode_values([3]))
                self.job.resource["currentState"] = "JOB_STATE_DONE"

        self.job.resource["currentState"] = "JOB_STATE_RUNNING"
        self.cloud.put(f"{self.directory}/a.pb", encode_values([1]))
        self.cloud.intercept = grow_bucket
        self.assert_samples(ALL + get_texts(1, 2, 3), self.job.id, "--follow")

    def test_following_a_queued_job_takes_its_graph_when_it_starts(self):
        def start_process(request):
            if request.kind == "job" and self.cloud.get_requests("job"):
                self.job.resource.update(started, currentState="JOB_STATE_DONE")

        expected = self.records("samples", self.job.id)
        self.cloud.requests.clear()
        started = dict(self.job.resource)
        del self.job.resource["environment"], self.job.resource["pipelineDescription"]
        self.job.resource["currentState"] = "JOB_STATE_QUEUED"
        self.cloud.intercept = start_process
        found = self.records("samples", self.job.id, "--follow")
        self.assertEqual(found, expected)

    def test_following_fetches_again_what_an_outage_lost(self):
        def fail_until_the_first_refresh(request):
            if request.kind == "job" and self.cloud.get_requests("job"):
                self.job.resource["currentState"] = "JOB_STATE_DONE"
            is_out = self.job.resource["currentState"] == "JOB_STATE_RUNNING"
            return Reply(503) if is_out and request.path.endswith("late.pb") else None

        self.job.resource["currentState"] = "JOB_STATE_RUNNING"
        self.cloud.put(f"{self.directory}/late.pb", encode_values([1]))
        self.cloud.intercept = fail_until_the_first_refresh
        self.assert_samples(ALL + get_texts(1), self.job.id, "--follow", expect=3)


class ManyFilesTest(NetworkCase):
    def setUp(self):
        super().setUp()
        self.texts = get_texts(*range(1500))
        for n in range(len(self.texts)):
            self.cloud.put(f"gs://many/{n:04}.pb", encode_values([n]))

    def test_hundreds_are_in_flight_while_the_listing_goes_on(self):
        def delay_last_page(request):
            if request.kind == "objects" and "pageToken" in request.query:
                return Reply(mishap="stall")
            return Reply(delay=3600) if re.search(r"\d\.pb$", request.path) else None

        self.cloud.intercept = delay_last_page
        self.start_process("samples", "gs://many")
        self.cloud.wait_until(lambda: self.cloud.open_requests >= 200)

    def test_a_limit_fetches_little(self):
        self.assertEqual(len(self.records("samples", "gs://many", "--limit", "3")), 3)
        self.assertLess(len(self.cloud.get_requests("download")), 100)

    def test_within_a_low_limit_on_open_files(self):
        self.cloud.latency = 0.005
        process = self.start_process(
            "samples", "gs://many", "--format", "jsonl", shell="ulimit -n 100"
        )
        out, err = process.communicate()
        self.assertEqual((process.returncode, len(parse_lines(out))), (0, len(self.texts)), err)
        self.assertLess(self.cloud.max_open_requests, 100)

    def test_throttling_lowers_the_concurrency(self):
        def limit_concurrency_to_twenty(request):
            if self.cloud.open_requests > 20:
                self.cloud.latency = 0
                return make_api_error(429, "Slow down.")
            self.cloud.latency = 0.01
            return None

        self.env["DFPEEK_BACKOFF_MS"] = "10"
        self.cloud.intercept = limit_concurrency_to_twenty
        self.assert_samples(self.texts, "gs://many")
        refused = sum(request.status == 429 for request in self.cloud.requests)
        self.assertLess(refused, len(self.texts))
