"""The scripted server's token endpoints. Each checks all that it is sent before it gives one."""

import base64
import hashlib
import json
import subprocess
import time
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from tests.support.cloud_errors import make_api_error, make_oauth_error
from tests.support.loopback_http import Json, Reply, Request, make_json_reply

SCOPE = "https://www.googleapis.com/auth/cloud-platform"
AUDIENCE = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/q"
CLIENT = {"client_id": "client.apps.example", "client_secret": "client/secret+1"}
REFRESH_TOKEN = "1//refresh-token+secret"
SUBJECT_TOKEN = "subject.token+secret"
SUBJECT_TYPE = "urn:ietf:params:oauth:token-type:jwt"
KEY_ID = "0123456789abcdef"
KEY_ACCOUNT = "robot@demo-project.iam.gserviceaccount.com"
SHA256_DIGEST_INFO = bytes.fromhex("3031300d060960864801650304020105000420")


def run_openssl(*arguments: str, stdin: str = "") -> str:
    command = ["openssl", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


@cache
def generate_rsa_key() -> tuple[str, int]:
    """A private key in PEM form, made afresh for each test run, and its modulus."""
    pem = run_openssl("genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048")
    return pem, int(run_openssl("rsa", "-noout", "-modulus", stdin=pem).split("=")[1], 16)


def write_certificate(directory: Path, names: str) -> tuple[str, str]:
    """The paths of a self-signed certificate for names such as IP:127.0.0.1, and of its key."""
    certificate, key = str(directory / "tls.pem"), str(directory / "tls.key")
    Path(key).write_text(generate_rsa_key()[0])
    subject = ["-subj", "/CN=test", "-addext", f"subjectAltName={names}"]
    run_openssl("req", "-x509", "-key", key, "-out", certificate, *subject)
    return certificate, key


def make_service_account_key(token_url: str) -> Json:
    return {
        "type": "service_account",
        "client_email": KEY_ACCOUNT,
        "private_key_id": KEY_ID,
        "private_key": generate_rsa_key()[0],
        "token_uri": token_url,
    }


def make_external_account(token_url: str, source: Json) -> Json:
    return {
        "type": "external_account",
        "audience": AUDIENCE,
        "subject_token_type": SUBJECT_TYPE,
        "token_url": token_url,
        "credential_source": source,
    }


def verify_claims(jwt: str) -> Json | None:
    """The claims of a current RS256 token that `rsa_key` signed."""
    if jwt.count(".") != 2 or set(jwt) & set("=+/"):
        return None
    header, claims, signature = (base64.urlsafe_b64decode(x + "==") for x in jwt.split("."))
    digest = SHA256_DIGEST_INFO + hashlib.sha256(jwt.rpartition(".")[0].encode()).digest()
    signed = pow(int.from_bytes(signature, "big"), 65537, generate_rsa_key()[1]).to_bytes(
        256, "big"
    )
    found: Json = json.loads(claims)
    is_valid = (
        signed == b"\0\1" + b"\xff" * (253 - len(digest)) + b"\0" + digest
        and json.loads(header) == {"alg": "RS256", "typ": "JWT", "kid": KEY_ID}
        and found["iss"] == KEY_ACCOUNT
        and SCOPE in found.get("scope", "").split()
        and abs(found["iat"] - time.time()) < 600
        and found["exp"] == found["iat"] + 3600
    )
    return found if is_valid else None


class Logins:
    def __init__(self) -> None:
        self.tokens: dict[str, str] = {}  # the identity that each stands for; remove one to revoke
        self.issued: list[str] = []
        self.lifetime = 3599
        self.may_impersonate: set[tuple[str, str]] = set()

    def issue(self, identity: str) -> str:
        self.issued.append(f"ya29.secret-{len(self.issued)}")
        self.tokens[self.issued[-1]] = identity
        return self.issued[-1]

    def grant(self, identity: str) -> Reply:
        token = self.issue(identity)
        return make_json_reply(
            {"access_token": token, "expires_in": self.lifetime, "token_type": "Bearer"}
        )

    def identify(self, request: Request) -> str | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme != "Bearer":
            return None
        claims = verify_claims(token) if token.startswith("eyJ") else None
        return claims["sub"] if claims and "aud" not in claims else self.tokens.get(token)

    def oauth(self, request: Request) -> Reply:
        form = request.form
        if request.headers.get("content-type") != "application/x-www-form-urlencoded":
            return make_oauth_error("invalid_request", "Not a form.")
        if form == {"grant_type": "refresh_token", "refresh_token": REFRESH_TOKEN, **CLIENT}:
            return self.grant("user")
        if form.get("grant_type") == "urn:ietf:params:oauth:grant-type:jwt-bearer":
            claims = verify_claims(form["assertion"])
            if claims and claims["aud"] == "https://oauth2.googleapis.com/token":
                return self.grant(KEY_ACCOUNT)
            return make_oauth_error("invalid_grant", "Invalid JWT Signature.")
        return make_oauth_error("invalid_grant", "Token has been expired or revoked.")

    def exchange(self, request: Request) -> Reply:
        """The Security Token Service, for workloads and for the workforce."""
        form = request.form
        options = json.loads(form.pop("options", "{}"))
        if form == {
            "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
            "requested_token_type": "urn:ietf:params:oauth:token-type:access_token",
            "audience": AUDIENCE,
            "scope": SCOPE,
            "subject_token": SUBJECT_TOKEN,
            "subject_token_type": SUBJECT_TYPE,
        }:
            return self.grant("workforce" if "userProject" in options else "workload")
        client = "Basic " + base64.b64encode(":".join(CLIENT.values()).encode()).decode()
        is_refresh = form == {"grant_type": "refresh_token", "refresh_token": REFRESH_TOKEN}
        if is_refresh and request.headers.get("authorization") == client:
            return self.grant("workforce")
        return make_oauth_error("invalid_grant", "The given credential is rejected.")

    def impersonate(self, request: Request, account: str) -> Reply:
        body = json.loads(request.body)
        if request.headers.get("content-type") != "application/json" or body["scope"] != [SCOPE]:
            return make_api_error(400, "Request contains an invalid argument.")
        delegates = [
            d.partition("projects/-/serviceAccounts/")[2] for d in body.get("delegates") or []
        ]
        chain = [request.identity, *delegates, account]
        if not set(zip(chain, chain[1:], strict=False)) <= self.may_impersonate:
            return make_api_error(403, "Permission 'iam.serviceAccounts.getAccessToken' denied.")
        expiry = datetime.now(UTC) + timedelta(seconds=self.lifetime)
        return make_json_reply(
            {"accessToken": self.issue(account), "expireTime": f"{expiry:%Y-%m-%dT%H:%M:%SZ}"}
        )

    def metadata(self, request: Request, project: str, path: str) -> Reply:
        if request.headers.get("metadata-flavor") != "Google":
            return Reply(403, b"Missing Metadata-Flavor:Google header.")
        if path == "instance/service-accounts/default/token":
            reply = self.grant("machine")
        else:
            reply = Reply(200, project.encode()) if path == "project/project-id" else Reply(404)
        reply.headers["Metadata-Flavor"] = "Google"
        return reply
