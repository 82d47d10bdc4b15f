"""Jobs as Python submits them, without `steps`. pipeline.pb is absent, so tags are unknown."""

from typing import Self

from tests.support.cloud_jobs import ServedJob
from tests.support.cloud_server import CloudServer
from tests.support.live_jobs import WORKERS_READY, Json, format_time, make_job, make_message

BUCKET = "tolls-temp"


class DescribedJob:
    """Each `add_step` reads the first output of the previous step, unless it names its input."""

    def __init__(self, row_count: int = 1_000_000) -> None:
        self.transforms: list[Json] = []
        self.stages: list[Json] = []
        self.metrics: list[Json] = []
        self.begin_stage("F31").add_step("ReadPassages/Read", row_count, kind="READ_KIND")
        self.add_step("DecodePlate", row_count)

    def begin_stage(self, name: str) -> Self:
        self.stages.append({"name": name, "id": f"S0{len(self.stages)}", "componentTransform": []})
        return self

    def add_step(self, name: str, *counts: int, reads: str = "", kind: str = "PAR_DO_KIND") -> Self:
        transform = {"id": name.replace("/", "-"), "name": name, "kind": kind}
        inputs = [reads or self.transforms[-1]["name"] + ".out0"] if self.transforms else []
        outputs = [f"{name}.out{index}" for index in range(len(counts))]
        collections = {"inputCollectionName": inputs, "outputCollectionName": outputs}
        self.transforms.append(transform | {k: v for k, v in collections.items() if v})
        self.stages[-1]["componentTransform"].append({"userName": name, "originalTransform": name})
        # Dataflow counts the output of a GroupByKey where the next stage reads it.
        producer = f"{name}/Read" if kind == "GROUP_BY_KEY_KIND" else name
        for index, count in enumerate(counts):
            output = f"{producer}-out{index}"
            source = {"userName": output, "originalTransformOrCollection": outputs[index]}
            self.stages[-1].setdefault("componentSource", []).append(source)
            self.add_metric("dataflow/v1b3", "ElementCount", count, output_user_name=output)
            self.add_metric("dataflow/v1b3", "MeanByteCount", 212, output_user_name=output)
        return self

    def add_metric(self, origin: str, name: str, value: int, **context: str) -> Self:
        for extra in ({"tentative": "true"}, {}):
            identity = {"origin": origin, "name": name, "context": context | extra}
            self.metrics.append({"name": identity, "scalar": value, "updateTime": format_time(1)})
        return self

    def serve(
        self, cloud: CloudServer, state: str = "RUNNING", is_batch: bool = False, days_ago: int = 0
    ) -> ServedJob:
        is_batch = is_batch or state == "DONE"
        age_minutes = days_ago * 1440 + (90 if is_batch else 4000)
        options = {"pipelineUrl": f"gs://{BUCKET}/staging/pipeline.pb", "max_num_workers": 12}
        resource: Json = make_job(state, age_minutes, options=options) | {
            "id": f"2026-06-{20 - days_ago:02}_01_15_00-9876543210987654321",
            "name": f"tolls-202606{20 - days_ago:02}",
            "type": "JOB_TYPE_BATCH" if is_batch else "JOB_TYPE_STREAMING",
            "pipelineDescription": {
                "originalPipelineTransform": self.transforms,
                "executionPipelineStage": self.stages,
            },
        }
        del resource["steps"]
        resource["environment"]["tempStoragePrefix"] = f"storage.googleapis.com/{BUCKET}/tmp"
        if state != "RUNNING":
            resource["currentStateTime"] = format_time(age_minutes - 80)
        cloud.bucket(BUCKET)
        return cloud.add_job(
            resource,
            messages=[make_message(WORKERS_READY, age_minutes - 3, "DETAILED")],
            metrics={"metricTime": format_time(1), "metrics": self.metrics},
        )
