"""The replies and requests of a health diagnosis, against Google's clients and API descriptions."""

import json
import re
import unittest
from importlib.resources import files

from google.cloud import dataflow_v1beta3 as dataflow
from google.cloud import monitoring_v3 as monitoring
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build

from tests.support.cloud_server import PROJECT, TOKEN, CloudServer
from tests.support.live_jobs import format_time
from tests.support.program import run
from tests.support.staged_jobs import add_staged_job, make_recent_series
from tests.support.time_series import make_autoscaling_event


def load_method(api, *path):
    node = json.loads(
        (files("googleapiclient") / f"discovery_cache/documents/{api}.json").read_text()
    )
    common_parameters = node["parameters"]
    for resource in path[:-1]:
        node = node["resources"][resource]
    method = node["methods"][path[-1]]
    return method["flatPath"], common_parameters | method["parameters"]


class HealthTest(unittest.TestCase):
    def setUp(self):
        self.cloud = CloudServer.for_test(self, fixtures=[])
        self.job = add_staged_job(self.cloud)
        self.job.time_series = [
            make_recent_series("backlog_bytes", [2**40] * 9, stage="F56"),
            make_recent_series("is_bottleneck", [True] * 9, stage="F7", likely_cause="HOT_KEYS"),
            make_recent_series("elements_produced_count", [60] * 9, ptransform="Read"),
        ]
        self.job.autoscaling_events = [make_autoscaling_event(format_time(9), 8)]
        causes = {"a": {"hotKey": {"detectedHotKeys": {"1": {"hotKeyAge": "6s", "key": "k"}}}}}
        summary = {"recentStragglers": [{"batchStraggler": {"causes": causes}}]}
        self.job.stages = [{"stageId": "S16", "stragglerSummary": summary}]
        self.options = {
            "credentials": Credentials(TOKEN),
            "client_options": {"api_endpoint": self.cloud.url},
        }

    def record_requests(self, kind):
        run("diagnose", self.job.id, env=self.cloud.env)
        requests = self.cloud.get_requests(kind)
        self.assertTrue(requests)
        return requests

    def test_requests_agree_with_the_discovery_documents(self):
        self.cloud.monitoring.page_size = 2
        methods = {
            "series": ("monitoring.v3", "projects", "timeSeries", "list"),
            "stages": ("dataflow.v1b3", "projects", "locations", "jobs", "getExecutionDetails"),
        }
        for kind, name in methods.items():
            path, parameters = load_method(*name)
            for request in self.record_requests(kind):
                self.assertRegex(request.path, "^/" + re.sub(r"\{\w+\}", "[^/]+", path) + "$")
                for key, value in request.query.items():
                    self.assertEqual(parameters[key]["location"], "query")
                    self.assertIn(value, parameters[key].get("enum", [value]))

    def test_clients_accept_the_time_series(self):
        # The generated Monitoring client speaks only gRPC, so its types check the REST replies.
        client = build("monitoring", "v3", **self.options).projects().timeSeries()
        series_count = 0
        for request in self.record_requests("series"):
            query = {k.replace(".", "_"): v for k, v in request.query.items() if k != "prettyPrint"}
            reply = client.list(name=f"projects/{PROJECT}", **query).execute()
            parsed = monitoring.ListTimeSeriesResponse.from_json(json.dumps(reply))
            series_count += len(parsed.time_series)
        self.assertEqual(series_count, len(self.job.time_series))

    def test_clients_accept_the_stages_and_autoscaling_events(self):
        address = {"project_id": PROJECT, "location": "us-central1", "job_id": self.job.id}
        metrics = dataflow.MetricsV1Beta3Client(transport="rest", **self.options)
        expected = [dataflow.StageSummary.from_json(json.dumps(s)) for s in self.job.stages]
        self.assertEqual(list(metrics.get_job_execution_details(address)), expected)
        messages = dataflow.MessagesV1Beta3Client(transport="rest", **self.options)
        (event,) = messages.list_job_messages(address).autoscaling_events
        self.assertEqual(event.current_num_workers, 8)
