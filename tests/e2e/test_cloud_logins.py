"""Each kind of credential, checked by the server, and where a token may not go."""

import base64
import json
import os
import signal
import ssl
import subprocess
import sys
from urllib.parse import unquote

from tests.support import cloud_logins as secrets
from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.cloud_errors import make_api_error
from tests.support.cloud_faults import Faults
from tests.support.cloud_server import TOKEN, CloudServer
from tests.support.loopback_http import Reply, make_json_reply
from tests.support.program import DFPEEK, make_environment, make_temp_directory
from tests.support.relay import Relay

TARGET = "reader@demo-project.iam.gserviceaccount.com"
USER = {"type": "authorized_user", "refresh_token": secrets.REFRESH_TOKEN, **secrets.CLIENT}
API = ("jobs", "job", "messages", "logs", "objects", "download")


class LoginCase(CloudCase):
    fixtures = ["meters"]

    def setUp(self):
        super().setUp()
        self.home = make_temp_directory(self)
        self.config = self.home / ".config" / "gcloud"
        self.env = self.cloud.endpoints | {"HOME": str(self.home)}
        self.env["CLOUDSDK_CORE_PROJECT"] = "demo-project"

    def write_file(self, path, content):
        path = self.config / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return str(path)

    def use_file(self, content):
        self.env["GOOGLE_APPLICATION_CREDENTIALS"] = self.write_file("key.json", content)

    def install_gcloud(self, code):
        """A stand-in that keeps its arguments and environment, then runs the code."""
        head = f"#!{sys.executable}\nimport json, os, sys\n"
        run = "json.dumps([sys.argv[1:], dict(os.environ)])"
        keep = f"print({run}, file=open({str(self.home / 'ran')!r}, 'a'), flush=True)\n"
        os.chmod(self.write_file("bin/gcloud", head + keep + code), 0o700)
        self.env["PATH"] = str(self.config / "bin")

    def install_working_gcloud(self):
        token = self.cloud.logins.issue("gcloud")
        reply = {"credential": {"access_token": token, "token_expiry": None}}
        self.install_gcloud(f"print(json.dumps({reply!r}))")

    def read_gcloud_calls(self):
        ran = self.home / "ran"
        return [json.loads(line) for line in ran.read_text().splitlines()] if ran.exists() else []

    def make_key(self, **more):
        return secrets.make_service_account_key(f"{self.cloud.url}/token") | more

    def assert_no_secret(self, text):
        for secret in ("secret", "PRIVATE KEY", "eyJ"):
            self.assertNotIn(secret, text)

    def assert_logs_in_as(self, identity):
        self.cloud.requests.clear()
        job = self.cloud.fixtures["meters"]
        self.assert_no_secret(
            self.assert_samples(count_recorded_texts("meters"), job.id, "--verbose")
        )
        self.assertEqual(
            {request.identity for request in self.cloud.get_requests(*API)}, {identity}
        )

    def assert_denied(self, *phrases):
        said = self.dfpeek("jobs", "--verbose", expect=4).stderr
        self.assert_contains(said, *phrases)
        self.assert_no_secret(said)


class CredentialsTest(LoginCase):
    def make_external_account(self, source, **more):
        return secrets.make_external_account(f"{self.cloud.url}/v1/token", source) | more

    def get_impersonation_url(self):
        return f"{self.cloud.url}/v1/projects/-/serviceAccounts/{TARGET}:generateAccessToken"

    def test_a_token_in_the_environment_comes_first(self):
        self.use_file(USER)
        self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"] = TOKEN + "\n"
        self.assert_logs_in_as("tester")

    def test_a_token_file(self):
        self.env["CLOUDSDK_AUTH_ACCESS_TOKEN_FILE"] = self.write_file("t", f"\ufeff{TOKEN}\r\n")
        self.assert_logs_in_as("tester")

    def test_a_users_default_credentials(self):
        self.write_file("application_default_credentials.json", USER)
        self.assert_logs_in_as("user")
        self.assertEqual(len(self.cloud.get_requests("token")), 1)

    def test_a_service_account_key_with_its_project(self):
        del self.env["CLOUDSDK_CORE_PROJECT"]
        self.env["CLOUDSDK_AUTH_TOKEN_HOST"] = ""  # so that the key's own token_uri is used
        self.use_file(self.make_key(project_id="demo-project"))
        self.assert_logs_in_as(secrets.KEY_ACCOUNT)

    def test_a_key_of_another_universe_signs_its_own_token(self):
        self.use_file(self.make_key(universe_domain="example.invalid"))
        self.assert_logs_in_as(secrets.KEY_ACCOUNT)
        self.assertEqual(self.cloud.get_requests("token"), [])

    def test_an_impersonated_account(self):
        self.use_file(
            {
                "type": "impersonated_service_account",
                "source_credentials": USER,
                "service_account_impersonation_url": self.get_impersonation_url(),
                "delegates": [],
            }
        )
        self.assert_denied("roles/iam.serviceAccountTokenCreator")
        self.cloud.logins.may_impersonate.add(("user", TARGET))
        self.assert_logs_in_as(TARGET)

    def test_gclouds_impersonation_through_a_delegate(self):
        self.env["CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"] = self.write_file("k", self.make_key())
        self.env["CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT"] = f"middle@x, {TARGET}"
        self.cloud.logins.may_impersonate |= {
            (secrets.KEY_ACCOUNT, "middle@x"),
            ("middle@x", TARGET),
        }
        self.assert_logs_in_as(TARGET)

    def test_workload_identity_from_a_file(self):
        source = {"file": self.write_file("subject", secrets.SUBJECT_TOKEN + "\n")}
        self.use_file(self.make_external_account(source))
        self.assert_logs_in_as("workload")
        self.use_file(
            self.make_external_account(
                source, service_account_impersonation_url=self.get_impersonation_url()
            )
        )
        self.cloud.logins.may_impersonate.add(("workload", TARGET))
        self.assert_logs_in_as(TARGET)

    def test_workforce_identity_from_a_url(self):
        def provide_token(request):
            is_asked = request.path == "/subject" and request.headers.get("metadata") == "True"
            return make_json_reply({"id": secrets.SUBJECT_TOKEN}) if is_asked else None

        self.cloud.intercept = provide_token
        source = {
            "url": f"{self.cloud.url}/subject?key=secret",
            "headers": {"Metadata": "True"},
            "format": {"type": "json", "subject_token_field_name": "id"},
        }
        self.use_file(
            self.make_external_account(source, workforce_pool_user_project="demo-project")
        )
        self.assert_logs_in_as("workforce")

    def test_a_workforce_users_login(self):
        url = f"{self.cloud.url}/v1/oauthtoken"
        self.use_file(USER | {"type": "external_account_authorized_user", "token_url": url})
        self.assert_logs_in_as("workforce")

    def test_other_providers_are_handed_to_gcloud(self):
        self.use_file(self.make_external_account({"executable": {"command": "/nonexistent"}}))
        self.assert_denied("needs gcloud")
        self.install_working_gcloud()
        self.assert_logs_in_as("gcloud")
        ((_, variables),) = self.read_gcloud_calls()
        file = variables["CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"]
        self.assertEqual(file, self.env["GOOGLE_APPLICATION_CREDENTIALS"])

    def test_the_metadata_server_with_its_project(self):
        del self.env["CLOUDSDK_CORE_PROJECT"]
        self.env["GCE_METADATA_HOST"] = self.cloud.host
        self.assert_logs_in_as("machine")
        self.env["NO_GCE_CHECK"] = "True"
        self.assert_denied("gcloud auth login")

    def test_logins_survive_faults(self):
        self.env |= {"GCE_METADATA_HOST": self.cloud.host, "DFPEEK_STALL_MS": "250"}
        for seed in range(6):
            self.cloud.faults = Faults(seed, 0.3, ("429", "503", "reset", "cut", "corrupt"))
            if seed == 3:
                self.use_file(self.make_key())
            self.assert_logs_in_as("machine" if seed < 3 else secrets.KEY_ACCOUNT)

    def test_no_credentials_state_how_to_log_in(self):
        self.assert_denied("no Google Cloud credentials", "gcloud auth login")
        self.assertEqual(self.cloud.requests, [])

    def test_a_silent_metadata_server_is_asked_once(self):
        del self.env["CLOUDSDK_CORE_PROJECT"]
        self.env["GCE_METADATA_HOST"] = self.cloud.host
        self.cloud.intercept = lambda request: Reply(mishap="stall")
        self.assert_denied("gcloud auth login")
        self.assertEqual(len(self.cloud.requests), 1)

    def test_a_bad_file_is_an_error_and_nothing_stands_in_for_it(self):
        self.env["GCE_METADATA_HOST"] = self.cloud.host
        for content, cause in [
            ('{"private_key": secret', "not a JSON"),
            ({"type": "service_account"}, "client_email"),
            (self.make_key(private_key="secret"), "private_key"),
            (USER | {"refresh_token": "old"}, "invalid_grant"),
        ]:
            self.use_file(content)
            self.assert_denied("GOOGLE_APPLICATION_CREDENTIALS", cause)
        self.env["GOOGLE_APPLICATION_CREDENTIALS"] = str(self.home / "missing.json")
        self.assert_denied("missing.json")
        self.assertEqual(self.cloud.get_requests("metadata"), [])


class GcloudTest(LoginCase):
    def setUp(self):
        super().setUp()
        del self.env["CLOUDSDK_CORE_PROJECT"]
        self.write_file("active_config", "work\n")
        self.write_file("configurations/config_default", "[core]\nproject = another\n")
        self.write_file(
            "configurations/config_work",
            "\ufeff[core]\r\nAccount = me@example.com\r\n\r\n# mine\r\nproject = demo-project\r\n",
        )

    def test_its_login_is_used_without_running_it(self):
        self.install_working_gcloud()
        self.write_file("legacy_credentials/me@example.com/adc.json", USER)
        self.assert_logs_in_as("user")
        self.assertEqual(self.read_gcloud_calls(), [])

    def test_it_is_run_when_its_file_does_not_work(self):
        self.install_working_gcloud()
        self.write_file(
            "legacy_credentials/me@example.com/adc.json", USER | {"refresh_token": "old"}
        )
        self.write_file("application_default_credentials.json", USER)
        self.assert_logs_in_as("gcloud")
        ((arguments, _),) = self.read_gcloud_calls()
        self.assertEqual(arguments[:3], ["config", "config-helper", "--format=json"])

    def test_its_complaint_is_passed_on(self):
        said = "ERROR: (gcloud.config.config-helper) Reauthentication failed."
        self.install_gcloud(f"sys.exit({said!r})")
        self.assert_denied("me@example.com", "Reauthentication failed", "gcloud auth login")

    def test_another_configuration_by_name(self):
        self.env |= {"CLOUDSDK_ACTIVE_CONFIG_NAME": "default", "CLOUDSDK_AUTH_ACCESS_TOKEN": TOKEN}
        self.env |= {"CLOUDSDK_CONFIG": str(self.config), "HOME": "/nonexistent"}
        self.dfpeek("jobs")
        self.assertIn("/projects/another/", self.cloud.requests[0].path)

    def test_a_value_is_read_to_the_end_of_its_line(self):
        project = "p" * 300
        text = f"[core]\r\n\r\n  Project: {project} ;x\r\n# project = no\r\n; project = no\r\n"
        self.write_file("configurations/config_long", text)
        self.env |= {"CLOUDSDK_ACTIVE_CONFIG_NAME": "long", "CLOUDSDK_AUTH_ACCESS_TOKEN": TOKEN}
        self.dfpeek("jobs")
        self.assertIn(f"/projects/{project} ;x/", unquote(self.cloud.requests[0].path))

    def test_ctrl_c_does_not_wait_for_it(self):
        self.cloud.intercept = lambda request: Reply(mishap="stall")
        self.install_gcloud(f"import urllib.request as r\nr.urlopen('{self.cloud.url}/started')")
        with subprocess.Popen([DFPEEK, "jobs"], env=make_environment(self.env)) as process:
            self.cloud.wait_until(lambda: self.cloud.requests)
            process.send_signal(signal.SIGINT)
            self.assertIn(process.wait(timeout=30), (-signal.SIGINT, 128 + signal.SIGINT))


class TokenLifetimeTest(LoginCase):
    def test_a_token_is_renewed_before_it_expires(self):
        self.use_file(USER)
        self.cloud.logins.lifetime = 1
        self.cloud.intercept = lambda r: setattr(self.cloud, "latency", 0.6 * (r.kind == "jobs"))
        self.assert_logs_in_as("user")
        self.assertGreater(len(self.cloud.get_requests("token")), 1)

    def test_a_revoked_token_is_replaced_once_for_all_requests(self):
        def revoke_token(request):
            if request.kind == "objects":
                self.cloud.logins.tokens.pop(self.cloud.logins.issued[0], None)

        self.use_file(USER)
        self.cloud.intercept = revoke_token
        self.assert_samples(count_recorded_texts("meters"), self.cloud.fixtures["meters"].id)
        self.assertEqual(len(self.cloud.get_requests("token")), 2)

    def test_an_expired_fixed_token_is_named_and_not_shown(self):
        self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"] = "ya29.expired-secret"
        self.cloud.intercept = lambda r: make_api_error(401, f"Bad: {r.headers['authorization']}")
        self.assert_denied("CLOUDSDK_AUTH_ACCESS_TOKEN", "expired")

    def test_a_token_cannot_add_a_header(self):
        self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"] = f"{TOKEN}\r\nX-Other: 1"
        self.assert_denied("not a valid HTTP header value")
        self.assertEqual(self.cloud.requests, [])


class BillingTest(LoginCase):
    def get_quota_projects(self):
        self.assert_logs_in_as("user")
        return {
            request.headers.get("x-goog-user-project") for request in self.cloud.get_requests(*API)
        }

    def test_a_quota_project_is_sent_only_if_named(self):
        self.use_file(USER)
        self.env["CLOUDSDK_BILLING_QUOTA_PROJECT"] = "CURRENT_PROJECT"
        self.assertEqual(self.get_quota_projects(), {None})
        self.use_file(USER | {"quota_project_id": "from-file"})
        self.assertEqual(self.get_quota_projects(), {"from-file"})
        self.env["GOOGLE_CLOUD_QUOTA_PROJECT"] = "from-variable"
        self.assertEqual(self.get_quota_projects(), {"from-variable"})

    def test_requester_pays(self):
        self.use_file(USER)
        self.cloud.bucket("demo-temp").requester_pays = True
        said = self.assert_samples(count_recorded_texts("meters"), self.cloud.fixtures["meters"].id)
        self.assert_contains(said, "billed to project demo-project")
        del self.env["CLOUDSDK_CORE_PROJECT"]
        self.assert_contains(self.dfpeek("samples", "gs://demo-temp", expect=4).stderr, "--project")


class TokenRouteTest(LoginCase):
    def setUp(self):
        super().setUp()
        self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"] = TOKEN
        self.job = self.cloud.fixtures["meters"]

    def open_server(self):
        other = CloudServer.for_test(self, fixtures=self.fixtures)
        other.is_public = True
        return other

    def assert_got_no_token(self, server):
        self.assertTrue(server.requests)
        self.assertEqual([r.target for r in server.requests if "authorization" in r.headers], [])

    def use_tls(self, names="IP:127.0.0.1"):
        certificate, key = secrets.write_certificate(self.home, names)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.cloud = CloudServer.for_test(self, fixtures=self.fixtures, tls=tls)
        self.env |= self.cloud.endpoints
        return certificate

    def test_not_across_a_redirect(self):
        other = self.open_server()
        self.cloud.intercept = lambda r: (
            Reply(303, headers={"Location": other.url + r.target}) if r.kind == "download" else None
        )
        self.assert_samples(count_recorded_texts("meters"), self.job.id)
        self.assert_got_no_token(other)

    def test_a_redirected_login_is_not_followed(self):
        other = self.open_server()
        del self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"]
        self.use_file(USER)
        self.cloud.intercept = lambda r: Reply(307, headers={"Location": other.url + r.target})
        self.assert_denied("307")
        self.assertEqual(other.requests, [])

    def test_not_to_an_emulator(self):
        other = self.open_server()
        self.env["STORAGE_EMULATOR_HOST"] = other.host
        self.assert_samples(count_recorded_texts("meters"), self.job.id)
        del self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"]
        self.env["STORAGE_EMULATOR_HOST"] = other.url + "/"
        self.assert_samples(count_recorded_texts("meters"), "gs://demo-temp/tmp")
        self.assert_got_no_token(other)

    def test_not_over_plain_http_beyond_loopback(self):
        # The scripted server is the proxy, so the name is never looked up or reached.
        self.env["http_proxy"] = self.cloud.url
        self.env["CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW"] = "http://dataflow.invalid/"
        self.cloud.intercept = lambda request: make_api_error(401, "Who are you?")
        self.assert_denied("No credentials were sent")
        self.assert_got_no_token(self.cloud)

    def test_no_secret_to_a_plain_token_endpoint(self):
        del self.env["CLOUDSDK_AUTH_ACCESS_TOKEN"]
        self.use_file(USER)
        self.env |= {"http_proxy": self.cloud.url, "CLOUDSDK_AUTH_TOKEN_HOST": "http://a.invalid/"}
        self.assert_denied("neither https nor loopback")
        self.assertEqual(self.cloud.requests, [])

    def test_not_through_a_proxy_to_plain_loopback(self):
        other = self.open_server()
        self.env["http_proxy"] = other.url
        self.assert_logs_in_as("tester")
        self.assertEqual(other.requests, [])

    def test_only_over_verified_tls(self):
        certificate = self.use_tls()
        self.assert_contains(self.dfpeek("jobs", expect=1).stderr, "core/custom_ca_certs_file")
        self.assertEqual(self.cloud.requests, [])
        self.env["CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE"] = certificate
        self.assert_logs_in_as("tester")

    def test_not_to_a_trusted_certificate_for_another_name(self):
        self.env["SSL_CERT_FILE"] = self.use_tls("DNS:other.invalid")
        self.dfpeek("jobs", expect=1)
        self.assertEqual(self.cloud.requests, [])

    def test_proxies(self):
        self.env["SSL_CERT_FILE"] = self.use_tls()
        proxy = Relay(self, int(self.cloud.host.split(":")[1]))
        port = proxy.port
        self.env["https_proxy"] = f"http://127.0.0.1:{port}"
        self.assert_logs_in_as("tester")
        self.assertTrue(proxy.tunnels[0].startswith(f"CONNECT {self.cloud.host} "))

        self.env["https_proxy"] = "http://127.0.0.1:9"
        settings = (
            f"type = http\naddress = 127.0.0.1\nport = {port}\nusername = me\npassword = p@ss"
        )
        self.write_file("configurations/config_default", f"[proxy]\n{settings}\n")
        self.assert_logs_in_as("tester")
        self.assertIn(base64.b64encode(b"me:p@ss").decode(), proxy.tunnels[-1])
        self.assertNotIn(TOKEN, "".join(proxy.tunnels))
