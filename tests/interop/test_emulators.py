"""Reading the recordings from Cloud Storage emulators that others wrote."""

import gzip
import json
import os
import unittest

from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.cloud_server import get_samples_prefix, load_fixture_samples
from tests.support.emulators import (
    DIRECT,
    copy_buckets,
    find_free_port,
    post_request,
    start_emulator,
)
from tests.support.fake_gcs import start_fake_gcs
from tests.support.program import make_environment
from tests.support.relay import Relay

TESTBENCH_PYTHON = os.environ.get("DFPEEK_TESTBENCH", "")


class EmulatorChecks:
    """For a CloudCase with `start`, which copies its buckets to an emulator and points there."""

    def test_each_recording(self):
        self.start()
        for fixture, job in self.cloud.fixtures.items():
            with self.subTest(fixture):
                self.assertEqual(self.assert_samples(count_recorded_texts(fixture), job.id), "")
        self.assertEqual(self.cloud.get_requests("objects", "download"), [])

    def test_prefixes_objects_and_gzip_encoding(self):
        for name, data, _ in load_fixture_samples("meters"):
            self.cloud.put(f"gs://kept/a b+c/{name}", gzip.compress(data), encoding="gzip")
        self.start()
        self.assert_samples(count_recorded_texts("meters"), "gs://kept/a b+c")
        self.assert_samples(count_recorded_texts("meters", "0"), "gs://kept/a b+c/000.pb")

    def test_names_without_the_id_behind_a_crowd(self):
        # An emulator stamps objects with the present, when only the running job is alive.
        job = self.cloud.add_fixture("buoys", "gs://shared/tmp/w/{}")
        job.resource["environment"]["tempStoragePrefix"] = "gs://shared/tmp"
        self.cloud.put_many("shared", (f"tmp/load/{n}.json" for n in range(1100)), b"{}")
        for name, _, _ in load_fixture_samples("buoys"):
            self.cloud.delete(f"{get_samples_prefix(self.cloud.fixtures['buoys'].resource)}/{name}")
        self.start()
        self.assert_contains(self.assert_samples(count_recorded_texts("buoys"), job.id), "inferred")


class FakeGcsServerTest(EmulatorChecks, CloudCase):
    def start(self):
        self.env = start_fake_gcs(self, self.cloud)


@unittest.skipUnless(TESTBENCH_PYTHON, "DFPEEK_TESTBENCH names no Python that has the testbench")
class TestbenchTest(EmulatorChecks, CloudCase):
    def start(self):
        self.port = find_free_port()
        self.host = f"127.0.0.1:{self.port}"
        options = [f"--bind={self.host}", "--threads=10", "--graceful-timeout=0"]
        command = [TESTBENCH_PYTHON, "-m", "gunicorn", *options, "testbench:run()"]
        start_emulator(self, command, self.port, make_environment())
        copy_buckets(self.cloud, self.host)
        self.env["STORAGE_EMULATOR_HOST"] = self.host

    def test_its_injected_faults(self):
        self.start()
        errors = [f"return-{code}" for code in (408, 429, 500, 502, 503, 504)]
        errors.append("return-reset-connection")
        streams = ["return-broken-stream", "return-broken-stream-after-1K", "stall-for-3s-after-1K"]
        plan = {"storage.objects.list": errors, "storage.objects.get": errors + streams}
        url = f"http://{self.host}/retry_test"
        test_id = post_request(url, json.dumps({"instructions": plan}).encode())["id"]

        # The testbench spoils only requests that carry the plan's id.
        relay = Relay(self, self.port)
        header = f"\r\nx-retry-test-id: {test_id}\r\nHost:".encode()
        relay.rewrite = lambda sent: sent.replace(b"\r\nHost:", header)
        self.env |= {"STORAGE_EMULATOR_HOST": f"127.0.0.1:{relay.port}", "DFPEEK_STALL_MS": "1000"}
        self.assert_samples(count_recorded_texts("parcels"), self.cloud.fixtures["parcels"].id)
        with DIRECT.open(f"{url}/{test_id}") as reply:
            self.assertTrue(json.load(reply)["completed"])
