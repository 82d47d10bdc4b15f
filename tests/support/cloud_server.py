"""A scripted Google Cloud on loopback: Dataflow, Storage, Logging, tokens and metadata.

    cloud = CloudServer.for_test(self)      # or `with CloudServer() as cloud`
    job = cloud.fixtures["orders-failed"]   # .id, .resource, .messages, .logs, .metrics
    cloud.denied.add("logging.logEntries.list")
    run("diagnose", job.id, env=cloud.env)
    self.assertEqual(len(cloud.sent("logs")), 1)

It starts with the recorded jobs. Change anything at any time; see `CloudServer.__init__`.
"""

import copy
import itertools
import json
import re
import ssl
import unittest
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Self
from urllib.parse import unquote

from tests.support.cloud_errors import make_api_error, make_media_error, make_storage_error
from tests.support.cloud_faults import Faults
from tests.support.cloud_jobs import Jobs, ServedJob
from tests.support.cloud_logins import Logins
from tests.support.cloud_monitoring import Monitoring
from tests.support.cloud_storage import Bucket, StoredObject
from tests.support.loopback_http import Json, LoopbackServer, Reply, Request
from tests.support.program import DEMO_JOBS, FIXTURES

PROJECT = "demo-project"
TOKEN = "ya29.secret-for-tests"
ACL_PERMISSION = "storage.buckets.getIamPolicy"
LONG_AGO = "2025-01-01T00:00:00.000Z"

JOB = r"/v1b3/projects/([^/]+)/locations/([^/]+)/jobs/([^/]+)"
# The kind of request, its path, and the permission that it needs.
ROUTES = [
    (kind, re.compile(path), permission)
    for kind, path, permission in [
        ("download", r"/download/storage/v1/b/([^/]+)/o/([^/]+)", "storage.objects.get"),
        ("objects", r"/storage/v1/b/([^/]+)/o", "storage.objects.list"),
        ("object", r"/storage/v1/b/([^/]+)/o/([^/]+)", "storage.objects.get"),
        ("bucket", r"/storage/v1/b/([^/]+)", "storage.buckets.get"),
        ("jobs", r"/v1b3/projects/([^/]+)/jobs:aggregated", "dataflow.jobs.list"),
        ("jobs", r"/v1b3/projects/([^/]+)/locations/([^/]+)/jobs", "dataflow.jobs.list"),
        ("job", JOB, "dataflow.jobs.get"),
        ("messages", JOB + "/messages", "dataflow.messages.list"),
        ("metrics", JOB + "/metrics", "dataflow.metrics.get"),
        ("stages", JOB + "/executionDetails", "dataflow.metrics.get"),
        ("series", r"/v3/projects/([^/]+)/timeSeries", "monitoring.timeSeries.list"),
        ("logs", r"/v2/entries:list", "logging.logEntries.list"),
        ("token", r"/token", ""),
        ("exchange", r"/v1/(?:oauth)?token", ""),
        ("impersonate", r"/v1/projects/-/serviceAccounts/([^/]+):generateAccessToken", ""),
        ("metadata", r"/computeMetadata/v1/(.*)", ""),
    ]
]


def split_url(url: str) -> tuple[str, str]:
    bucket, _, name = re.sub(r"^(gs://|storage\.googleapis\.com/)", "", url).partition("/")
    return bucket, name


def get_temp_prefix(resource: Json) -> str:
    return "gs://{}/{}".format(*split_url(resource["environment"]["tempStoragePrefix"]))


def get_samples_prefix(resource: Json) -> str:
    """Where the recorded samples are put. Dataflow's own names are not published."""
    return f"{get_temp_prefix(resource)}/data-sampling/{resource['id']}"


@cache
def list_fixture_names() -> list[str]:
    return sorted(path.name for path in DEMO_JOBS.iterdir())


def load_fixture_part(fixture: str, name: str) -> Any:
    return json.loads((DEMO_JOBS / fixture / f"{name}.json").read_bytes())


@cache
def load_fixture_samples(fixture: str) -> list[tuple[str, bytes, str]]:
    """Each sample file's name and bytes, and the time of its last sample."""
    written: dict[str, str] = {}
    for line in (FIXTURES / fixture / "expected.jsonl").read_bytes().splitlines():
        sample = json.loads(line)
        written[sample["file"]] = max(written.get(sample["file"], ""), sample["sampled_at"])
    return [
        (path.name, path.read_bytes(), written[path.name.removesuffix(".gz")])
        for path in sorted((DEMO_JOBS / fixture / "samples").iterdir())
    ]


class CloudServer(LoopbackServer):
    def __init__(self, fixtures: Iterable[str] | None = None, tls: ssl.SSLContext | None = None):
        """Serves the recorded jobs that are named, or all of them."""
        self.jobs = Jobs()  # .page_size, .silent_regions
        self.buckets: dict[str, Bucket] = {}  # .settings, .requester_pays, .is_forbidden
        self.monitoring = Monitoring()  # .page_size, .applies_aggregation, .extra_fields
        self.logins = Logins()
        self.logins.tokens[TOKEN] = "tester"
        self.denied: set[str] = set()  # permissions, as ROUTES names them
        self.is_public = False  # needs no token, as an emulator
        self.latency = 0.0  # seconds before each reply
        self.faults: Faults | None = None
        # Sees each request first, with its `kind` set. None leaves the reply to the server.
        self.intercept: Callable[[Request], Reply | None] = lambda request: None
        self.generations = itertools.count(1772000000000001)
        self.fixtures = {
            name: self.add_fixture(name)
            for name in (list_fixture_names() if fixtures is None else fixtures)
        }
        super().__init__(self.serve, tls)

    @classmethod
    def for_test(cls, test: unittest.TestCase, **options: Any) -> CloudServer:
        server = cls(**options)
        test.addCleanup(server.close)
        return server

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def endpoints(self) -> dict[str, str]:
        """The environment that leads here, without a project or credentials."""
        return {
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW": f"{self.url}/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": f"{self.url}/storage/v1/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_LOGGING": f"{self.url}/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_MONITORING": f"{self.url}/",
            "CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS": f"{self.url}/",
            "CLOUDSDK_AUTH_TOKEN_HOST": f"{self.url}/token",
            "DFPEEK_BACKOFF_MS": "1",
        }

    @property
    def env(self) -> dict[str, str]:
        """All that dfpeek needs to use this server."""
        login = {"CLOUDSDK_CORE_PROJECT": PROJECT, "CLOUDSDK_AUTH_ACCESS_TOKEN": TOKEN}
        return self.endpoints | login

    def get_requests(self, *kinds: str) -> list[Request]:
        """The requests so far of these kinds, as ROUTES names them."""
        return [request for request in self.requests if request.kind in kinds]

    def bucket(self, name: str) -> Bucket:
        return self.buckets.get(name) or self.buckets.setdefault(name, Bucket(name))

    def put(
        self, url: str, data: bytes, updated: str = LONG_AGO, encoding: str = "identity"
    ) -> None:
        """Writes or rewrites gs://BUCKET/NAME."""
        bucket, name = split_url(url)
        stored = StoredObject(data, updated, next(self.generations), encoding)
        self.bucket(bucket).put({name: stored})

    def put_many(
        self, bucket: str, names: Iterable[str], data: bytes, updated: str = LONG_AGO
    ) -> None:
        """Objects that are all alike, cheaply."""
        stored = StoredObject(data, updated, next(self.generations))
        self.bucket(bucket).put(dict.fromkeys(names, stored))

    def delete(self, url: str) -> None:
        bucket, name = split_url(url)
        self.bucket(bucket).delete(name)

    def add_job(self, resource: Json, **parts: Any) -> ServedJob:
        """`parts` are ServedJob's other fields. Only the resource's id is required."""
        defaults = {"name": "job", "projectId": PROJECT, "location": "us-central1"}
        job = ServedJob(defaults | copy.deepcopy(resource), **parts)
        self.jobs.by_id[job.id] = job
        return job

    def add_fixture(self, fixture: str, samples: str | None = None, **changes: Any) -> ServedJob:
        """A recorded job, with `changes` to its resource.

        `samples` is the URL of its sample files, with {} for each one's name; "" leaves them out.
        """
        job = self.add_job(
            load_fixture_part(fixture, "job") | changes,
            messages=load_fixture_part(fixture, "messages").get("jobMessages", []),
            metrics=load_fixture_part(fixture, "metrics"),
            logs=load_fixture_part(fixture, "logs").get("entries", []),
        )
        if (DEMO_JOBS / fixture / "time-series.json").exists():
            job.time_series = load_fixture_part(fixture, "time-series")["timeSeries"]
        job.autoscaling_events = load_fixture_part(fixture, "messages").get("autoscalingEvents", [])
        options = job.resource["environment"].get("sdkPipelineOptions", {}).get("options", {})
        if "pipelineUrl" in options:
            pipeline = (DEMO_JOBS / fixture / "pipeline.pb").read_bytes()
            self.put(options["pipelineUrl"], pipeline, job.resource["createTime"])
        samples = get_samples_prefix(job.resource) + "/{}" if samples is None else samples
        for name, data, written in load_fixture_samples(fixture) if samples else []:
            self.put(samples.format(name), data, written)
        return job

    def serve(self, request: Request) -> Reply:
        request.identity = self.logins.identify(request)
        for kind, path, permission in ROUTES:
            if found := path.fullmatch(request.path):
                request.kind = kind
                reply = (
                    self.intercept(request)
                    or self.refuse(request, permission)
                    or self.route(request, [unquote(part) for part in found.groups()])
                )
                break
        else:
            reply = self.intercept(request) or make_api_error(404, "No such method.")
        reply = self.faults.apply(request, reply) if self.faults else reply
        reply.delay += self.latency
        return reply

    def refuse(self, request: Request, permission: str) -> Reply | None:
        if permission and not request.identity and not self.is_public:
            return make_api_error(401, "Request had invalid authentication credentials.")
        return self.find_denial(request) if permission in self.denied else None

    def find_denial(self, request: Request) -> Reply:
        message = f"{request.identity} does not have access to this resource (or it may not exist)."
        if request.kind == "download":
            return make_media_error(403, message)
        if request.path.startswith("/storage/"):
            return make_storage_error(403, message, "forbidden")
        return make_api_error(403, message)

    def route(self, request: Request, parts: list[str]) -> Reply:
        match request.kind:
            case "jobs":
                return self.jobs.list_jobs(request, *parts)
            case "job" | "messages" | "metrics" | "stages":
                return self.jobs.answer(request, *parts)
            case "series":
                jobs = self.jobs.by_id.values()
                series = {j.id: j.time_series for j in jobs if j.resource["projectId"] == parts[0]}
                return self.monitoring.list_time_series(request, series)
            case "logs":
                return self.jobs.list_log_entries(request)
            case "token":
                return self.logins.oauth(request)
            case "exchange":
                return self.logins.exchange(request)
            case "impersonate":
                return self.logins.impersonate(request, *parts)
            case "metadata":
                return self.logins.metadata(request, PROJECT, *parts)
        return self.route_storage(request, *parts)

    def route_storage(self, request: Request, bucket_name: str, name: str = "") -> Reply:
        bucket = self.buckets.get(bucket_name)
        if not bucket:
            return make_storage_error(404, "The specified bucket does not exist.", "notFound")
        if bucket.is_forbidden:
            return self.find_denial(request)
        payer = request.query.get("userProject") or request.headers.get("x-goog-user-project")
        if bucket.requester_pays and not payer:
            message = "Bucket is a requester pays bucket but no user project provided."
            return make_storage_error(400, message, "required")
        match request.kind:
            case "download":
                return bucket.download(name, request)
            case "objects":
                return bucket.list_objects(request)
            case "object":
                return bucket.describe(name, request)
        if request.query.get("projection") == "full" and ACL_PERMISSION in self.denied:
            return self.find_denial(request)
        return bucket.get_settings(request)
