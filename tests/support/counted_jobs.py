"""Jobs without samples for the scripted server: a graph of nested composites, and its metrics."""

from typing import Any, Self

from tests.support.cloud_jobs import ServedJob
from tests.support.live_jobs import WORKERS_READY, format_time, make_job, make_message

Json = dict[str, Any]


class CountedJob:
    """Each `add_step` reads the first output of the previous step, unless it names its input."""

    def __init__(self, row_count: int = 1_000_000, padding_step_count: int = 150) -> None:
        self.steps: list[Json] = []
        self.metrics: list[Json] = []
        self.ids: dict[str, str] = {}
        self.last_output: Json | None = None
        self.add_step("Read/Impulse", 1).add_step("Read/ParDo(ReadRows)", row_count)
        for index in range(padding_step_count):
            self.add_step(f"Prepare/Part{index // 10}/Map{index}/ParMultiDo(Anonymous)", row_count)

    def add_step(
        self, name: str, counts: int | dict[str, int], reads: tuple[str, str] | None = None
    ) -> Self:
        """`counts` is by output tag. `reads` is a step's name and one of its tags."""
        outputs = counts if isinstance(counts, dict) else {"output": counts}
        step_id = self.ids[name] = f"s{len(self.steps) + 1}"
        properties: Json = {
            "user_name": name,
            "output_info": [
                {"output_name": tag, "user_name": f"{name}.out{index}"}
                for index, tag in enumerate(outputs)
            ],
        }
        source = {"step_name": self.ids[reads[0]], "output_name": reads[1]} if reads else None
        if source or self.last_output:
            properties["parallel_input"] = source or self.last_output
        self.steps.append({"kind": "ParallelDo", "name": step_id, "properties": properties})
        self.last_output = {"step_name": step_id, "output_name": next(iter(outputs))}
        for index, count in enumerate(outputs.values()):
            context = {"output_user_name": f"{name}-out{index}"}
            self.add_update("dataflow/v1b3", "ElementCount", context, {"scalar": count})
        return self

    def add_update(self, origin: str, name: str, context: Json, value: Json) -> Self:
        """Adds the committed update, and a larger attempted one."""
        attempted = {"scalar": value["scalar"] + 7} if "scalar" in value else value
        for extra, content in (({}, value), ({"tentative": "true"}, attempted)):
            identity = {"origin": origin, "name": name, "context": context | extra}
            self.metrics.append({"name": identity, **content})
        return self

    def add_user_metric(self, step: str, name: str, value: Json) -> Self:
        return self.add_update("user", name, {"step": self.ids[step], "namespace": "app"}, value)

    def serve(
        self, name: str = "sales", state: str = "DONE", days_ago: int = 0, minutes: int = 20
    ) -> ServedJob:
        start = days_ago * 1440 + minutes + 1
        resource = make_job(state, start) | {
            "id": f"2026-05-{20 - days_ago:02}_03_00_00-1111222233334444555",
            "name": name,
            "projectId": "demo-project",
            "location": "us-central1",
            "steps": self.steps,
        }
        if state != "RUNNING":
            resource["currentStateTime"] = format_time(start - minutes)
        messages = [make_message(WORKERS_READY, start - 2, "BASIC")]
        return ServedJob(
            resource, messages, {"metricTime": format_time(0), "metrics": self.metrics}
        )
