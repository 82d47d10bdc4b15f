"""What `make install`, `make deb` and `make dist` give, used outside the checkout."""

import json
import shutil
import subprocess
import sys
import tarfile
from collections import Counter

from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.fake_gcs import start_fake_gcs
from tests.support.installing import (
    BUILD,
    PYTHON_EXAMPLE,
    make_gcloud_environment,
    run_make,
    save_failure_log,
)
from tests.support.program import ROOT, make_environment, make_temp_directory, run
from tests.support.tmux import Terminal

VERSION = run("--version").stdout.split()[1]


def list_files(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


def list_installed_files(prefix, zsh_directory, manual):
    return {
        f"{prefix}/bin/dfpeek",
        f"{prefix}/share/man/man1/{manual}",
        f"{prefix}/share/bash-completion/completions/dfpeek",
        f"{prefix}/share/zsh/{zsh_directory}/_dfpeek",
        f"{prefix}/share/fish/vendor_completions.d/dfpeek.fish",
    }


class Packaging(CloudCase):
    fixtures = ["orders-failed"]

    def assert_works(self, program, example=PYTHON_EXAMPLE):
        terminal = Terminal(env={"PATH": str(program.parent)})
        self.addCleanup(terminal.close)
        terminal.type("dfpeek demo")
        terminal.press("Enter")
        terminal.wait_for("orders", "buoy", "parcel", "meter")

        job = self.cloud.fixtures["orders-failed"]
        output = subprocess.check_output(
            [program, "samples", job.id, "--with-text", "--format", "json"],
            env=make_environment(start_fake_gcs(self, self.cloud)),
            cwd=terminal.directory,
        )
        found = Counter(record["text"] for record in json.loads(output))
        self.assertEqual(found, count_recorded_texts("orders-failed"))
        self.assertEqual(self.cloud.get_requests("objects", "download"), [])

        directory = make_temp_directory(self)
        save_failure_log(directory / "task.log")
        shutil.copy(example, directory)
        for arguments, exit_code, phrases in [
            (["diagnose", "task.log"], 0, ["KeyError", "weigh.py:27"]),
            (["run", "--", sys.executable, example.name], 1, ["ValueError", "19,99", "orders.py:"]),
        ]:
            done = subprocess.run(
                [program, *arguments],
                env=make_environment(make_gcloud_environment(directory)),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                cwd=directory,
            )
            self.assertEqual(done.returncode, exit_code, done.stderr)
            self.assert_contains(done.stdout, *phrases)

    def assert_open_to_all(self, directory):
        for path in directory.rglob("*"):
            expected = 0o755 if path.is_dir() or path.parent.name == "bin" else 0o644
            self.assertEqual(path.stat().st_mode & 0o777, expected, path)

    def test_install_and_uninstall(self):
        stage = make_temp_directory(self) / "staged here"
        location = [f"DESTDIR={stage}", "PREFIX=/opt/peek"]
        run_make("install", *location)
        expected = list_installed_files("opt/peek", "site-functions", "dfpeek.1")
        self.assertEqual(list_files(stage), expected)
        self.assert_open_to_all(stage)
        self.assert_works(stage / "opt/peek/bin/dfpeek")
        run_make("uninstall", *location)
        self.assertEqual(list_files(stage), set())

    def test_debian_package(self):
        if not shutil.which("dpkg-query"):
            self.skipTest("only Debian's own libraries can be named as dependencies")
        run_make("deb")
        [package] = BUILD.glob(f"dfpeek_{VERSION}_*.deb")
        root = make_temp_directory(self)
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
        expected = list_installed_files("usr", "vendor-completions", "dfpeek.1.gz")
        self.assertLess(expected | {"usr/share/doc/dfpeek/copyright"}, list_files(root))
        self.assert_open_to_all(root)
        depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
        self.assert_contains(depends, "libc6", "libcurl", "libncursesw", "ca-certificates")
        example = root / "usr/share/doc/dfpeek/examples/python/orders.py"
        self.assert_works(root / "usr/bin/dfpeek", example)

    def test_source_archive_builds(self):
        if not (ROOT / ".git").exists():
            self.skipTest("the archive is made from a clone")
        run_make("dist")
        directory = make_temp_directory(self)
        with tarfile.open(BUILD / f"dfpeek-{VERSION}.tar.gz") as archive:
            archive.extractall(directory)
        source = directory / f"dfpeek-{VERSION}"
        run_make("install", f"PREFIX={directory}", "BUILD=build", "CFLAGS=-O0", cwd=source)
        shutil.rmtree(source)
        self.assert_works(directory / "bin/dfpeek")
