"""Finding one job's sample files in a temp location that others use too."""

import gzip
import json
import random
from collections import Counter
from datetime import datetime, timedelta

from tests.support.cloud_case import CloudCase, count_recorded_texts
from tests.support.cloud_server import get_temp_prefix, load_fixture_part, load_fixture_samples
from tests.support.cloud_storage import count_round_trips
from tests.support.program import FIXTURES, make_temp_directory, run
from tests.support.sample_files import encode_values, print_element

TEMP = "gs://demo-temp/tmp"
PARCELS = load_fixture_part("parcels", "job")
DURING = "2026-03-12T05:15:00.000Z"  # while that job ran
OTHER_ID = "2026-03-11_22_00_00-42"
JUNK = b'{"not": "a sample"}\n'


class SearchCase(CloudCase):
    fixtures = []
    texts = count_recorded_texts("parcels")

    def add_foreign_samples(self, pattern, fixture="meters", updated=DURING):
        for name, data, _ in load_fixture_samples(fixture):
            self.cloud.put(pattern.format(name), data, updated)

    def add_concurrent_job(self, fixture, samples):
        times = {key: PARCELS[key] for key in ("createTime", "currentStateTime")}
        self.cloud.add_fixture(fixture, "", id=OTHER_ID, **times)
        self.add_foreign_samples(samples, fixture)

    def list_downloads(self, part):
        return [request for request in self.cloud.get_requests("download") if part in request.path]


class NamedFilesTest(SearchCase):
    def test_among_a_million_other_objects(self):
        job = self.cloud.add_fixture("parcels", f"{TEMP}/k/worker-3/x{PARCELS['id']}.{{}}")
        crowd = (f"tmp/{n % 26 + 97:c}/job-{n % 700}/part-{n}" for n in range(1_000_000))
        self.cloud.put_many("demo-temp", crowd, JUNK, DURING)
        said = self.assert_samples(self.texts, job.id)
        self.assertEqual(len(self.cloud.get_requests("objects")), 1)
        self.assertEqual(self.list_downloads("part-"), [])
        self.assertNotIn("inferred", said)

    def test_a_longer_id_is_another_job(self):
        job = self.cloud.add_fixture("parcels")
        self.add_foreign_samples(f"{TEMP}/data-sampling/{job.id}7/{{}}")
        self.assert_samples(self.texts, job.id)

    def test_sparse_pages_and_a_server_without_globs(self):
        job = self.cloud.add_fixture("parcels")
        self.add_foreign_samples(f"{TEMP}/a/{{}}")
        self.cloud.bucket("demo-temp").names_per_call = 3
        self.assert_samples(self.texts, job.id)
        self.cloud.bucket("demo-temp").ignored = {"matchGlob"}
        self.assert_samples(self.texts, job.id)

    def test_above_the_directory_that_python_makes(self):
        job_id = load_fixture_part("buoys", "job")["id"]
        self.cloud.add_fixture("buoys", f"{TEMP}/sampled/{job_id}/{{}}")
        self.assert_samples(count_recorded_texts("buoys"), job_id)

    def test_large_files_of_other_kinds_are_not_fetched(self):
        job = self.cloud.add_fixture("parcels")
        shards = (f"tmp/dax-tmp-{job.id}-S01/shard-{n}.avro" for n in range(50))
        self.cloud.put_many("demo-temp", shards, b"Obj\1" + bytes(17 << 20), DURING)
        self.assert_samples(self.texts, job.id)
        self.assertLess(len(self.list_downloads("shard")), 10)

    def test_samples_overrides_the_search(self):
        job = self.cloud.add_fixture("parcels", "gs://elsewhere/kept/{}")
        self.add_foreign_samples(f"{TEMP}/{job.id}/{{}}")
        self.add_foreign_samples(f"gs://elsewhere/kept/{OTHER_ID}/{{}}")
        self.assert_samples(self.texts, job.id, "--samples", "gs://elsewhere/kept")

    def test_coder_bytes_need_no_further_search(self):
        job = self.cloud.add_fixture("parcels", "")
        for path in (FIXTURES / "parcels" / "coded").iterdir():
            self.cloud.put(f"{TEMP}/{job.id}/{path.name}", path.read_bytes(), DURING)
        self.assertEqual(len(self.records("samples", job.id)), self.texts.total())
        self.assertEqual(len(self.cloud.get_requests("objects")), 1)

    def test_no_files_is_no_failure(self):
        self.assert_samples(Counter(), self.cloud.add_fixture("parcels", "").id)


class UnnamedFilesTest(SearchCase):
    def setUp(self):
        super().setUp()
        self.job = self.cloud.add_fixture("parcels", f"{TEMP}/m/7f3a9c2e/{{}}")

    def test_the_match_is_said_to_be_inferred(self):
        self.cloud.put(f"{TEMP}/template_launches/{self.job.id}/job_object", JUNK, DURING)
        loads = (f"tmp/bq_load/{n:08x}-load.json" for n in range(300))
        self.cloud.put_many("demo-temp", loads, JUNK, DURING)
        self.assert_contains(self.assert_samples(self.texts, self.job.id), "inferred")
        self.assertLessEqual(len(self.list_downloads("bq_load")), 5)

    def test_other_runs_are_told_by_time_id_and_directory(self):
        self.add_foreign_samples(f"{TEMP}/m/0badcafe/{{}}", "parcels", "2026-03-11T05:15:00Z")
        self.add_foreign_samples(f"{TEMP}/m/1badcafe/{{}}", "parcels", "2026-03-13T05:15:00Z")
        self.add_foreign_samples(f"{TEMP}/m/{OTHER_ID}/{{}}", "parcels")
        self.add_foreign_samples(f"{TEMP}/other.1773291900.000123/m/{{}}", "parcels")
        self.assert_samples(self.texts, self.job.id)

    def test_a_file_from_just_before_the_job_is_not_its_own(self):
        before = datetime.fromisoformat(PARCELS["createTime"]) - timedelta(seconds=1)
        self.add_foreign_samples(f"{TEMP}/m/0badcafe/{{}}", "parcels", before.isoformat())
        self.assert_samples(self.texts, self.job.id)

    def test_a_server_that_ignores_offsets_is_paged_through(self):
        crowd = (f"tmp/{directory}/{n:05}" for directory in "az" for n in range(2500))
        self.cloud.put_many("demo-temp", crowd, JUNK, DURING)
        for ignored in {"startOffset"}, {"startOffset", "matchGlob"}:
            self.cloud.bucket("demo-temp").ignored = ignored
            self.assert_samples(self.texts, self.job.id)
        self.assertLess(len(self.cloud.get_requests("objects")), 60)

    def test_a_job_of_the_same_time_is_told_by_its_graph(self):
        self.add_concurrent_job("meters", f"{TEMP}/m/0badcafe/{{}}")
        self.assert_samples(self.texts, self.job.id)

    def test_so_is_one_of_another_project(self):
        for n in range(40):
            self.add_foreign_samples(f"{TEMP}/m/{n * 6:02x}adcafe/{{}}")
        self.assert_contains(self.assert_samples(self.texts, self.job.id), "left out")

    def test_pull_saves_no_file_of_another_job(self):
        self.add_concurrent_job("meters", f"{TEMP}/m/0badcafe/{{}}")
        directory = make_temp_directory(self)
        run("pull", self.job.id, "-o", directory, env=self.env)
        saved = sorted(path.read_bytes() for path in (directory / "samples").iterdir())
        self.assertEqual(saved, sorted(data for _, data, _ in load_fixture_samples("parcels")))

    def test_only_another_jobs_files_give_no_samples(self):
        for name, _, _ in load_fixture_samples("parcels"):
            self.cloud.delete(f"{TEMP}/m/7f3a9c2e/{name}")
        self.add_concurrent_job("meters", f"{TEMP}/m/0badcafe/{{}}")
        self.assert_samples(Counter(), self.job.id)

    def test_twin_jobs_are_not_guessed_between(self):
        self.add_concurrent_job("parcels", f"{TEMP}/m/0badcafe/{{}}")
        said = self.assert_samples(Counter(), self.job.id, expect=3)
        self.assert_contains(said, OTHER_ID, "--samples")
        self.assert_samples(self.texts, self.job.id, "--samples", f"{TEMP}/m/7f3a9c2e")

    def test_a_twin_that_names_its_files_is_no_candidate(self):
        self.add_concurrent_job("parcels", f"{TEMP}/m/{OTHER_ID}/{{}}")
        self.assert_samples(self.texts, self.job.id)

    def test_ids_inside_the_files_decide_between_twins(self):
        def make_record(value):
            return {"pcollection": "Start.out0", "element": print_element(repr(value))}

        containers = {
            "lines": lambda job, values: "\n".join(
                json.dumps({"j": job, **make_record(v)}) for v in values
            ),
            "first line": lambda job, values: "\n".join(
                map(json.dumps, [{"j": job}, *map(make_record, values)])
            ),
            "parent": lambda job, values: json.dumps(
                {"j": job, "all": list(map(make_record, values))}
            ),
        }
        for shape, wrap in containers.items():
            for pack in (bytes, gzip.compress):
                with self.subTest(shape=shape, pack=pack.__name__):
                    self.cloud.buckets.clear()
                    self.cloud.add_fixture("parcels", "")
                    self.cloud.put(f"{TEMP}/s/1", pack(wrap(OTHER_ID, [1, 2]).encode()), DURING)
                    ours = [3, 4]
                    self.cloud.put(f"{TEMP}/s/2", pack(wrap(self.job.id, ours).encode()), DURING)
                    self.assert_samples(Counter(print_element(repr(v)) for v in ours), self.job.id)

    def test_an_id_in_the_users_data_says_nothing(self):
        self.cloud.put(f"{TEMP}/m/7f3a9c2e/009.pb", encode_values([OTHER_ID], "Start.out0"), DURING)
        self.assert_samples(self.texts + Counter([print_element(repr(OTHER_ID))]), self.job.id)

    def test_a_first_element_longer_than_the_probe(self):
        value = "x" * 1_000_000
        self.cloud.put(f"{TEMP}/long/plain", encode_values([value], "Start.out0"), DURING)
        self.cloud.put(
            f"{TEMP}/long/packed", gzip.compress(encode_values([value], "Start.out0")), DURING
        )
        self.assert_samples(self.texts + Counter([print_element(repr(value))] * 2), self.job.id)

    def test_crowds_under_other_jobs_ids_are_stepped_over(self):
        crowd = (f"tmp/a/2026-03-0{n % 4 + 1}_00_00_00-1/{n}" for n in range(100_000))
        self.cloud.put_many("demo-temp", crowd, JUNK, DURING)
        self.assert_samples(self.texts, self.job.id)
        self.assertLess(len(self.cloud.get_requests("objects")), 12)

    def test_a_spent_budget_is_partial_and_small_directories_come_first(self):
        self.cloud.bucket("demo-temp").page_size = 50
        self.cloud.put_many("demo-temp", (f"tmp/archive/{n}" for n in range(40_000)), JUNK)
        said = self.assert_samples(self.texts, self.job.id, expect=3)
        self.assert_contains(said, "is incomplete", "600 list calls", "--samples")
        self.assertEqual(len(self.cloud.get_requests("objects")), 601)  # with the one for the id

    def test_a_crowded_directory_is_listed_side_by_side_with_little_waste(self):
        self.cloud.bucket("demo-temp").page_size = 100
        self.cloud.put_many("demo-temp", (f"tmp/old/{n:05}" for n in range(25_000)), JUNK)
        self.assert_samples(self.texts, self.job.id)
        listings = self.cloud.get_requests("objects")
        self.assertLess(len(listings), 375)
        self.assertLess(count_round_trips(listings), 25)

    def test_no_file_is_missed_in_random_trees(self):
        for seed in range(8):
            probability = random.Random(seed)
            self.cloud.buckets.clear()
            job = self.cloud.add_fixture("buoys", "")
            root = get_temp_prefix(job.resource)
            parts = ["a", "a-", "a.", "a/", "a0", "b/", "1", "17/", "é/", "~"]

            def make_random_path(probability=probability, parts=parts):
                return "".join(probability.choices(parts, weights=range(10, 0, -1), k=3))

            for _ in range(12):
                stem = f"{root.removeprefix('gs://demo-temp/')}/{make_random_path()}"
                self.cloud.put_many("demo-temp", (f"{stem}{n}" for n in range(150)), JUNK)
            for name, data, written in load_fixture_samples("buoys"):
                self.cloud.put(f"{root}/{make_random_path()}{name}", data, written)
            self.cloud.bucket("demo-temp").page_size = 50
            self.assert_samples(count_recorded_texts("buoys"), job.id)
