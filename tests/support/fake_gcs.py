"""The real fake-gcs-server, built from its Go module, with the recordings in it.

cloud = CloudServer.for_test(self)
env = with_fake_gcs(self, cloud)   # Dataflow and Logging stay with `cloud`
run("samples", cloud.fixtures["orders-failed"].id, env=env)
"""

import os
import subprocess
import unittest
from pathlib import Path

from tests.support.cloud_server import CloudServer
from tests.support.emulators import copy_buckets, find_free_port, start_emulator
from tests.support.program import TOOLS, make_environment

MODULE = "github.com/fsouza/fake-gcs-server"
VERSION = "v1.56.1"


def build_fake_gcs() -> Path:
    program = TOOLS / f"fake-gcs-server-{VERSION}" / "fake-gcs-server"
    if not program.exists():
        variables = {**os.environ, "GOBIN": str(program.parent)}
        subprocess.run(["go", "install", f"{MODULE}@{VERSION}"], env=variables, check=True)
    return program


def start_fake_gcs(test: unittest.TestCase, cloud: CloudServer) -> dict[str, str]:
    """Starts it with a copy of the server's buckets, and gives dfpeek's environment for it."""
    port = find_free_port()
    host = f"127.0.0.1:{port}"
    options = ["-scheme=http", "-host=127.0.0.1", f"-port={port}", "-backend=memory"]
    start_emulator(
        test, [str(build_fake_gcs()), *options, f"-public-host={host}"], port, make_environment()
    )
    copy_buckets(cloud, host)
    return cloud.env | {"STORAGE_EMULATOR_HOST": host}
