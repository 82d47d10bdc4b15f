"""Run by test_google_clients.py, in an environment with Google's clients."""

import gzip
import json
import tempfile
import unittest

from google.api_core import exceptions
from google.auth import identity_pool
from google.auth.compute_engine import _metadata
from google.auth.transport.requests import Request
from google.cloud import dataflow_v1beta3 as dataflow
from google.cloud import logging, storage
from google.cloud.logging_v2.types import ListLogEntriesResponse
from google.oauth2 import credentials, service_account

from tests.support import cloud_logins as secrets
from tests.support.cloud_server import (
    PROJECT,
    TOKEN,
    CloudServer,
    get_samples_prefix,
    load_fixture_samples,
    split_url,
)


class ClientCase(unittest.TestCase):
    def setUp(self):
        self.cloud = CloudServer.for_test(self)
        self.job = self.cloud.fixtures["parcels"]
        self.options = {
            "credentials": credentials.Credentials(TOKEN),
            "client_options": {"api_endpoint": self.cloud.url},
        }


class DataflowTest(ClientCase):
    def get_address(self, job):
        return {"project_id": PROJECT, "location": job.resource["location"], "job_id": job.id}

    def make_client(self, kind):
        # The client sends enums by number; the server knows them by name, as dfpeek sends them.
        def name_enums(request):
            for key, enum in [
                ("view", dataflow.JobView),
                ("filter", dataflow.ListJobsRequest.Filter),
                ("minimumImportance", dataflow.JobMessageImportance),
            ]:
                if request.query.get(key, "").isdigit():
                    request.query[key] = enum(int(request.query[key])).name

        self.cloud.intercept = name_enums
        return kind(transport="rest", **self.options)

    def test_lists(self):
        self.cloud.jobs.page_size = 2
        self.cloud.jobs.unlisted_regions.add("asia-east1")
        jobs = self.make_client(dataflow.JobsV1Beta3Client)
        pager = jobs.aggregated_list_jobs({"project_id": PROJECT})
        self.assertEqual(pager.failed_location[0].name, "asia-east1")
        self.assertCountEqual([job.id for job in pager], self.cloud.jobs.by_id)
        active = jobs.list_jobs(
            {"project_id": PROJECT, "location": "europe-north1", "filter": "ACTIVE"}
        )
        self.assertEqual([job.name for job in active], ["buoys"])

    def test_jobs_messages_and_metrics(self):
        self.cloud.jobs.page_size = 3
        for job in self.cloud.fixtures.values():
            address = self.get_address(job)
            found = self.make_client(dataflow.JobsV1Beta3Client).get_job(
                {**address, "view": "JOB_VIEW_ALL"}
            )
            # The client passes over fields that it does not know; this does not.
            self.assertEqual(found, dataflow.Job.from_json(json.dumps(job.resource)))
            messages = self.make_client(dataflow.MessagesV1Beta3Client).list_job_messages(address)
            expected = [dataflow.JobMessage.from_json(json.dumps(m)) for m in job.messages]
            self.assertEqual(list(messages), expected)
            metrics = self.make_client(dataflow.MetricsV1Beta3Client).get_job_metrics(address)
            self.assertEqual(metrics, dataflow.JobMetrics.from_json(json.dumps(job.metrics)))

    def test_errors(self):
        jobs = self.make_client(dataflow.JobsV1Beta3Client)
        with self.assertRaises(exceptions.NotFound):
            jobs.get_job(self.get_address(self.job) | {"location": "asia-east1"})
        self.cloud.denied.add("dataflow.jobs.get")
        with self.assertRaises(exceptions.Forbidden):
            jobs.get_job(self.get_address(self.job))


class StorageTest(ClientCase):
    def setUp(self):
        super().setUp()
        self.bucket = storage.Client(PROJECT, **self.options).bucket("demo-temp")

    def test_lists_and_verified_downloads(self):
        self.cloud.bucket("demo-temp").page_size = 2
        blobs = list(self.bucket.list_blobs(prefix="tmp/", match_glob=f"**{self.job.id}**"))
        directory = split_url(get_samples_prefix(self.job.resource))[1]
        self.assertEqual(
            [(blob.name, blob.download_as_bytes(checksum="crc32c")) for blob in blobs],
            [(f"{directory}/{name}", data) for name, data, _ in load_fixture_samples("parcels")],
        )
        rest = self.bucket.list_blobs(prefix=directory, start_offset=blobs[-1].name)
        self.assertEqual([blob.name for blob in rest], [blobs[-1].name])

    def test_ranges_gzip_and_errors(self):
        self.cloud.put("gs://demo-temp/a", b"0123456789")
        self.cloud.put("gs://demo-temp/z", gzip.compress(b"text"), encoding="gzip")
        self.assertEqual(self.bucket.blob("a").download_as_bytes(start=2, end=4), b"234")
        self.assertEqual(self.bucket.get_blob("z").download_as_bytes(checksum="crc32c"), b"text")
        with self.assertRaises(exceptions.NotFound):
            self.bucket.blob("none").download_as_bytes()


class LoggingTest(ClientCase):
    def test_entries(self):
        client = logging.Client(project=PROJECT, _use_grpc=False, **self.options)
        expected = f'resource.labels.job_id="{self.job.id}" timestamp>="2026-01-01T00:00:00Z"'
        entries = client.list_entries(filter_=expected, order_by=logging.DESCENDING, page_size=4)
        self.assertCountEqual(
            [e.insert_id for e in entries], [e["insertId"] for e in self.job.logs]
        )
        for job in self.cloud.fixtures.values():
            reply = ListLogEntriesResponse.from_json(json.dumps({"entries": job.logs}))
            self.assertEqual(len(reply.entries), len(job.logs))


class LoginTest(ClientCase):
    """The checks that dfpeek's logins pass are the ones that Google's pass.

    Impersonation is left out: google-auth will send it to no host but Google's.
    """

    def get_identity(self, login):
        login.refresh(Request())
        return self.cloud.logins.tokens[login.token]

    def test_user(self):
        uri = f"{self.cloud.url}/token"
        login = credentials.Credentials(
            None, secrets.REFRESH_TOKEN, token_uri=uri, **secrets.CLIENT
        )
        self.assertEqual(self.get_identity(login), "user")

    def test_service_account(self):
        key = secrets.make_service_account_key(f"{self.cloud.url}/token")
        login = service_account.Credentials.from_service_account_info(key, scopes=[secrets.SCOPE])
        self.assertEqual(self.get_identity(login), secrets.KEY_ACCOUNT)

    def test_workload_identity(self):
        with tempfile.NamedTemporaryFile("w") as subject:
            subject.write(secrets.SUBJECT_TOKEN)
            subject.flush()
            file = secrets.make_external_account(
                f"{self.cloud.url}/v1/token", {"file": subject.name}
            )
            login = identity_pool.Credentials.from_info(file, scopes=[secrets.SCOPE])
            self.assertEqual(self.get_identity(login), "workload")

    def test_metadata(self):
        root = f"{self.cloud.url}/computeMetadata/v1/"
        reply = _metadata.get(Request(), "instance/service-accounts/default/token", root=root)
        self.assertEqual(self.cloud.logins.tokens[reply["access_token"]], "machine")
