"""Seeded inputs for tests.bench.features, shaped unlike those of the other parts."""

import json
import random
from itertools import pairwise
from pathlib import Path

from tests.bench import data
from tests.support.cloud_jobs import ServedJob
from tests.support.cloud_logging import add_resource
from tests.support.cloud_server import CloudServer
from tests.support.counted_jobs import CountedJob
from tests.support.live_jobs import JOB_ID, Json, make_entry, make_trace
from tests.support.project_jobs import QUOTA_FAILURE, add_run
from tests.support.sample_files import encode_values
from tests.support.staged_jobs import make_recent_series
from tests.support.time_series import make_ramp

STEPS_PER_STAGE = 10
PERSONAL_FIELDS = [
    *("email", "phone", "street", "first_name", "last_name", "birth_date", "iban", "passport"),
    *("postcode", "ip_address", "device_id", "tax_number", "nickname", "employer", "salary"),
    *("latitude", "longitude", "diagnosis", "insurer", "spouse", "licence", "card_number"),
    *("gender", "religion", "union", "mobile", "fax", "username", "vehicle", "voter_id"),
]


def add_lagging_job(cloud: CloudServer, step_count: int) -> ServedJob:
    """A running job with a counter in each step, a rising lag, and a stage for every ten steps."""
    rng = random.Random(data.SEED)
    graph = CountedJob(padding_step_count=0)
    names = [f"Region{index // 50}/Feed{index // 10}/Clean{index}" for index in range(step_count)]
    for index, name in enumerate(names):
        counts = {"main": 10**6 - 300 * index, "rejected": rng.randrange(300)}
        graph.add_step(name, counts).add_user_metric(name, "parse_errors", {"scalar": index})
    job = graph.serve(state="RUNNING", minutes=600)
    bounds = list(pairwise(range(0, step_count + 1, STEPS_PER_STAGE)))
    job.resource["pipelineDescription"] = {
        "executionPipelineStage": [
            {
                "name": f"F{start}",
                "id": f"S{start}",
                "componentTransform": [{"originalTransform": name} for name in names[start:end]],
            }
            for start, end in bounds
        ]
    }
    lag = [5] * 60 + make_ramp(5, 2400, 60)
    job.time_series = [make_recent_series("system_lag", lag, job_id=job.id)] + [
        make_recent_series(
            metric, lag if start % 70 == 0 else [5] * 120, job_id=job.id, stage=f"F{start}"
        )
        for start, _ in bounds
        for metric in ("per_stage_system_lag", "per_stage_data_watermark_age")
    ]
    cloud.jobs.by_id[job.id] = job
    return job


def add_project_jobs(cloud: CloudServer, job_count: int) -> None:
    """Of the last day's jobs a tenth failed, of a quota or of one of several bugs."""
    rng = random.Random(data.SEED)
    for index in range(job_count):
        name, age = f"tenant-{index % (job_count // 3)}-sync", rng.uniform(30, 1400)
        errors = {
            0: (
                make_trace("KeyError: 'currency'", 10 + index % (job_count // 7)),
                "Workflow failed.",
            ),
            10: (QUOTA_FAILURE.format(name=name, quota="CPUS"), "Workflow failed."),
        }.get(index % 20, ())
        state = "FAILED" if errors else "RUNNING" if index % 50 == 1 else "DONE"
        add_run(cloud, name, state, age, errors=errors)


def make_log_entries(entry_count: int) -> list[Json]:
    """A tenth are traces of 20 bugs. The rest are warnings, no two alike."""
    rng = random.Random(data.SEED)

    def make_random_entry(index: int) -> Json:
        age = 500 - 499 * index / entry_count
        if index % 10 == 0:
            error = f"ValueError: no tariff for zone {rng.randrange(10**5)}"
            return make_entry(make_trace(error, rng.randrange(20)), age)
        words = " ".join(rng.choices(data.WORDS, k=rng.randrange(3, 20)))
        return make_entry(f"Slow lookup {index}: {words}", age, severity="WARNING")

    return [make_random_entry(index) for index in range(entry_count)]


def save_log_entries(entries: list[Json], path: Path) -> Path:
    path.write_text(json.dumps([add_resource(entry, {"id": JOB_ID}) for entry in entries]))
    return path


def make_customer(rng: random.Random) -> Json:
    personal = {
        name: f"{rng.choice(data.WORDS[:9])}-{rng.randrange(10**7)}"
        for name in rng.sample(PERSONAL_FIELDS, 4)
    }
    return {
        "order": rng.randrange(10**9),
        "customer": personal | {"tier": rng.choice(["gold", "basic"])},
        "comment": " ".join(rng.choices(data.WORDS, k=rng.randrange(8))),
        "items": [
            {"sku": f"SKU-{rng.randrange(9999)}", "price": rng.randrange(9999) / 100}
            for _ in range(rng.randrange(1, 4))
        ],
    }


def make_customer_job(sample_count: int) -> Path:
    """Each sample has four of PERSONAL_FIELDS."""
    return data.get_directory(
        f"orders-with-customers-{sample_count}",
        sample_count // data.SAMPLES_PER_FILE,
        lambda rng: encode_values(
            (make_customer(rng) for _ in range(data.SAMPLES_PER_FILE)), "Parse.out0"
        ),
        distinct=10,
    )
