"""HTTP/2 over TLS, as Google serves it, by Go's own server."""

import subprocess
from collections import Counter
from pathlib import Path

from tests.support.cloud_case import CloudCase
from tests.support.cloud_faults import Faults
from tests.support.cloud_logins import write_certificate
from tests.support.emulators import find_free_port, start_emulator
from tests.support.program import TOOLS, make_environment, make_temp_directory
from tests.support.sample_files import encode_values, print_element


class Http2Test(CloudCase):
    fixtures = []

    def setUp(self):
        super().setUp()
        program, source = TOOLS / "http2_front", Path(__file__).with_name("http2_front.go")
        subprocess.run(["go", "build", "-o", program, source], check=True)
        certificate, key = write_certificate(make_temp_directory(self), "IP:127.0.0.1")
        port = find_free_port()
        command = [program, f"127.0.0.1:{port}", self.cloud.url, certificate, key]
        start_emulator(self, command, port, make_environment())
        self.env["SSL_CERT_FILE"] = certificate
        self.env["CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE"] = f"https://127.0.0.1:{port}/"
        self.texts = Counter(print_element(str(n)) for n in range(2000))
        for n in range(2000):
            self.cloud.put(f"gs://many/{n:04}.pb", encode_values([n]))

    def test_hundreds_of_requests_share_a_few_connections(self):
        self.cloud.latency = 0.1
        self.assert_samples(self.texts, "gs://many")
        clients = {request.headers["x-client"] for request in self.cloud.requests}
        self.assertEqual({client.split()[0] for client in clients}, {"HTTP/2.0"})
        self.assertLess(len(clients), 20)
        self.assertGreater(self.cloud.max_open_requests, 100)

    def test_faulty_streams(self):
        self.cloud.faults = Faults(1, 0.05)
        self.env["DFPEEK_STALL_MS"] = "500"
        self.assert_samples(self.texts, "gs://many")
