"""`pull`: a directory that opens offline with the same records, whatever happens on the way."""

import json
import resource
import stat
import subprocess
import threading
import unittest

from tests.support.cloud_errors import make_media_error
from tests.support.cloud_server import CloudServer, get_samples_prefix
from tests.support.program import DFPEEK, make_environment, make_temp_directory, read_records, run
from tests.support.recorded import NAMES
from tests.support.sample_files import encode_values

MANIFEST = "dfpeek-pull.jsonl"


def list_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


class Pull(unittest.TestCase):
    def setUp(self):
        self.cloud = CloudServer.for_test(self, fixtures=["orders-failed", "parcels"])
        self.job = self.cloud.fixtures["parcels"]
        self.scratch = make_temp_directory(self)
        self.directory = self.scratch / "saved" / "job"

    def run_pull(self, *options, expect=0):
        return run(
            "pull", self.job.id, "-o", self.directory, *options, env=self.cloud.env, expect=expect
        )

    def put_object(self, name, values):
        url = f"{get_samples_prefix(self.job.resource)}/{name}"
        self.cloud.put(url, encode_values(values), self.job.resource["createTime"])
        return url

    def assert_same_as_live(self):
        live = run("samples", self.job.id, "--with-text", env=self.cloud.env).stdout
        self.assertIn("gs://", live)
        self.assertEqual(run("samples", self.directory, "--with-text").stdout, live)

    def list_sample_downloads(self):
        """Whole ones; the search for the files reads the start of a few."""
        return [
            r.path
            for r in self.cloud.get_requests("download")
            if "range" not in r.headers and "pipeline" not in r.path
        ]

    def test_the_directory_gives_the_same_records_offline(self):
        self.put_object("untimed.pb", [1, 2])
        self.run_pull()
        self.assert_same_as_live()
        for command in ("steps", "profile"):
            live = read_records(command, self.job.id, env=self.cloud.env)
            self.assertEqual(read_records(command, self.directory), live)
        self.assertEqual(
            json.loads((self.directory / "logs.json").read_text())["entries"], self.job.logs
        )

    def test_other_sources_and_a_pulled_directory_itself(self):
        for name in NAMES:
            run("pull", f"demo:{name}", "-o", self.scratch / name)
            run("pull", self.scratch / name, "-o", self.scratch / f"{name}-again")
            self.assertEqual(
                read_records("samples", self.scratch / f"{name}-again"),
                read_records("samples", f"demo:{name}"),
            )
        run("pull", "-", "-o", self.directory, stdin=encode_values([1]))
        run("pull", "-", "-o", self.directory, stdin=encode_values([2]))
        self.assertEqual(
            [record["value"] for record in read_records("samples", self.directory)], [2]
        )

    def test_only_the_owner_can_read_it(self):
        self.run_pull()
        for path in self.scratch.rglob("*"):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o700 if path.is_dir() else 0o600)

    def test_a_refresh_fetches_only_what_changed(self):
        self.put_object("grows.pb", [1])
        self.run_pull()
        files, downloads = len(list_files(self.directory)), len(self.list_sample_downloads())
        self.put_object("grows.pb", [1, 2])
        self.put_object("new.pb", [3])
        self.assertIn("2 new sample files", self.run_pull().stderr)
        fetched = [path.rsplit("%2F", 1)[1] for path in self.list_sample_downloads()[downloads:]]
        self.assertEqual(sorted(fetched), ["grows.pb", "new.pb"])
        self.assertEqual(len(list_files(self.directory)), files + 1)
        self.assert_same_as_live()

    def test_what_the_bucket_lost_stays(self):
        url = self.put_object("expires.pb", ["kept"])
        self.run_pull()
        self.cloud.delete(url)
        self.assertIn("1 kept", self.run_pull().stderr)
        self.assertIn(
            "kept", [record["value"] for record in read_records("samples", self.directory)]
        )

    def test_no_name_leads_outside_the_directory(self):
        names = [
            "../" * 8 + "escaped",
            "/absolute",
            "a",
            "a/b",
            "A",
            "../job.json",
            "x" * 800,
            "\x1b[2J",
        ]
        for name in names:
            self.put_object(name, [name])
        self.run_pull()
        self.assert_same_as_live()
        self.assertLessEqual(
            set(names), {str(r["value"]) for r in read_records("samples", self.directory)}
        )
        for path in list_files(self.scratch):
            self.assertIn(path.parent, (self.directory, self.directory / "samples"))

    def test_an_unreadable_file_leaves_the_directory_partial_until_the_next_pull(self):
        self.put_object("locked.pb", [1])
        self.cloud.intercept = lambda request: (
            make_media_error(403, "Forbidden") if request.path.endswith("locked.pb") else None
        )
        self.assertIn("locked.pb", self.run_pull(expect=3).stderr)
        self.assertIn("locked.pb", run("samples", self.directory, expect=3).stderr)
        self.cloud.intercept = lambda request: None
        self.run_pull()
        self.assert_same_as_live()

    def test_refused_logs_are_remembered(self):
        self.cloud.denied.add("logging.logEntries.list")
        self.assertIn("logs.json", self.run_pull().stderr)
        self.assertIn("without worker logs", run("samples", self.directory).stderr)

    def test_a_full_disk_harms_nothing(self):
        self.run_pull()
        before = list_files(self.directory)
        self.put_object("large.pb", ["x" * 2_000_000])
        done = subprocess.run(
            [DFPEEK, "pull", self.job.id, "-o", self.directory],
            env=make_environment(self.cloud.env),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
            capture_output=True,
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write to", done.stderr)
        self.assertEqual(list_files(self.directory), before)

    def pull_and_kill(self):
        """Kills a pull while the server holds one file back."""
        url, asked = self.put_object("slow.pb", [1]), threading.Event()

        def delay_download(request):
            if request.path.endswith("slow.pb"):
                asked.set()
                reply = make_media_error(503, "Late")
                reply.delay = 3600
                return reply

        self.cloud.intercept = delay_download
        command = [DFPEEK, "pull", self.job.id, "-o", self.directory]
        with subprocess.Popen(command, env=make_environment(self.cloud.env)) as process:
            self.assertTrue(asked.wait(60), url)
            self.assertIn("another pull", self.run_pull(expect=1).stderr)
            process.kill()
        self.cloud.intercept = lambda request: None

    def test_a_killed_first_pull_reads_as_partial_and_is_completed(self):
        self.pull_and_kill()
        self.assertIn("did not finish", run("samples", self.directory, expect=3).stderr)
        self.run_pull()
        self.assert_same_as_live()
        self.assertEqual(list(self.directory.rglob(".*")), [])

    def test_a_killed_refresh_leaves_the_earlier_pull(self):
        self.put_object("slow.pb", [0])
        self.run_pull()
        before = read_records("samples", self.directory)
        self.pull_and_kill()
        self.assertEqual(read_records("samples", self.directory), before)

    def test_a_newer_or_damaged_manifest_is_refused(self):
        self.run_pull()
        text = (self.directory / MANIFEST).read_text()
        (self.directory / MANIFEST).write_text(text.replace('"version":1', '"version":2'))
        self.assertIn("a newer dfpeek", run("samples", self.directory, expect=1).stderr)
        self.assertIn("a newer dfpeek", self.run_pull("--force", expect=1).stderr)
        (self.directory / MANIFEST).write_text("".join(text.splitlines(keepends=True)[:-1]))
        self.assertIn("truncated", run("samples", self.directory, expect=1).stderr)
        self.run_pull("--force")
        (self.directory / MANIFEST).write_text("\ufeff" + text.replace("\n", "\r\n\r\n"))
        self.assert_same_as_live()

    def test_a_directory_of_something_else_is_refused(self):
        self.directory.mkdir(parents=True)
        (self.directory / "notes.txt").write_text("mine")
        self.assertIn("is not empty", self.run_pull(expect=None).stderr)
        self.assertEqual(len(list_files(self.directory)), 1)
        self.run_pull("--force")
        before = list_files(self.directory)
        self.assertIn(b"mine", before.values())
        self.job = self.cloud.fixtures["orders-failed"]
        self.assertIn("holds another job", self.run_pull("--force", expect=None).stderr)
        self.assertIn(
            "within the source",
            run("pull", self.directory, "-o", self.directory / "a/b", expect=2).stderr,
        )
        self.assertEqual(list_files(self.directory), before)

    def test_an_unknown_job_leaves_no_directory(self):
        run("pull", "2026-01-01_00_00_00-1", "-o", self.directory, env=self.cloud.env, expect=1)
        self.assertEqual(list(self.scratch.iterdir()), [])
