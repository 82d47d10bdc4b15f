"""The runner's half of a job: fuses stages, feeds them, groups by key and moves the watermark.

User code runs in the SDK's harness and panes come from Beam's trigger driver. Beam's own local
runners will not do: they stop at the first error, and sample without windows or not at all.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from apache_beam import coders
from apache_beam.metrics import monitoring_infos
from apache_beam.portability import common_urns
from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from apache_beam.runners.direct.clock import TestClock
from apache_beam.runners.pipeline_context import PipelineContext
from apache_beam.runners.worker import bundle_processor
from apache_beam.transforms import trigger
from apache_beam.utils.timestamp import MIN_TIMESTAMP, Timestamp
from apache_beam.utils.windowed_value import WindowedValue
from harness import SOURCE, Harness, Outcome

SENT = "sent"


def is_shuffle(transform: beam_runner_api_pb2.PTransform) -> bool:
    return bool(transform.spec.urn == common_urns.primitives.GROUP_BY_KEY.urn)


def only(ids: Any) -> str:
    (only_id,) = ids.values()
    return str(only_id)


class Runner:
    """Runs one element per bundle, so that a failure loses only its own input."""

    def __init__(
        self,
        pipeline: beam_runner_api_pb2.Pipeline,
        source: str,
        rates: dict[str, float],
        seed: int,
    ) -> None:
        """`source` names the step that is fed; `rates` gives each step's share of samples."""
        self.counts: Counter[str] = Counter()
        self.user_counters: Counter[tuple[str, str, str]] = Counter()
        self.failures: list[Outcome] = []
        self._components = self._with_windowed_coders(pipeline.components)
        self._context = PipelineContext(self._components)
        transforms = [self._components.transforms[i] for i in sorted(self._components.transforms)]
        self._leaves = [transform for transform in transforms if not transform.subtransforms]
        self._shuffles = {only(t.inputs): t for t in self._leaves if is_shuffle(t)}
        outputs = {t.unique_name: sorted(t.outputs.items()) for t in transforms}
        self._source = outputs[source][0][1]
        self._rates = {
            pcollection_id: rate
            for name, rate in rates.items()
            for step, _, tag in [name.partition(":")]
            for pcollection_id in [dict(outputs[step])[tag or "None"]]
        }
        self._states: dict[str, dict[Any, Any]] = defaultdict(dict)
        self._watermark = MIN_TIMESTAMP
        self._random = random.Random(f"samples {seed}")
        self._bundles = 0
        heads = [self._source, *(only(shuffle.outputs) for shuffle in self._shuffles.values())]
        self.harness = Harness([self._stage(head) for head in heads])

    def coder(self, pcollection_id: str) -> coders.Coder:
        return self._context.coders[self._components.pcollections[pcollection_id].coder_id]

    def feed(self, element: WindowedValue) -> None:
        self._run(self._source, element)

    def advance_watermark(self, watermark: Timestamp) -> None:
        self._watermark = watermark
        for pcollection_id, shuffle in self._shuffles.items():
            driver = self._trigger_driver(pcollection_id)
            for key, state in self._states[pcollection_id].items():
                for window, (name, domain, time, _) in state.get_and_clear_timers(watermark):
                    self._fire(
                        shuffle, key, driver.process_timer(window, name, domain, time, state)
                    )

    @staticmethod
    def _with_windowed_coders(
        original: beam_runner_api_pb2.Components,
    ) -> beam_runner_api_pb2.Components:
        components = beam_runner_api_pb2.Components()
        components.CopyFrom(original)
        for pcollection_id, pcollection in components.pcollections.items():
            strategy = components.windowing_strategies[pcollection.windowing_strategy_id]
            coder = components.coders[f"windowed_{pcollection_id}"]
            coder.spec.urn = common_urns.coders.WINDOWED_VALUE.urn
            coder.component_coder_ids.extend([pcollection.coder_id, strategy.window_coder_id])
            pcollection.coder_id = f"windowed_{pcollection_id}"
        return components

    def _port(self, urn: str, pcollection_id: str) -> beam_runner_api_pb2.FunctionSpec:
        coder_id = self._components.pcollections[pcollection_id].coder_id
        port = beam_fn_api_pb2.RemoteGrpcPort(coder_id=coder_id)
        return beam_runner_api_pb2.FunctionSpec(urn=urn, payload=port.SerializeToString())

    def _stage(self, head: str) -> beam_fn_api_pb2.ProcessBundleDescriptor:
        """Everything from `head` to the next shuffles, named as on Dataflow's workers."""
        source = self._port(bundle_processor.DATA_INPUT_URN, head)
        # The harness does not sample what it is sent, so that passes through a Flatten first.
        flatten = beam_runner_api_pb2.FunctionSpec(urn=common_urns.primitives.FLATTEN.urn)
        transforms = {
            SOURCE: beam_runner_api_pb2.PTransform(spec=source, outputs={"out": SENT}),
            f"receive-{head}": beam_runner_api_pb2.PTransform(
                spec=flatten, inputs={"in": SENT}, outputs={"out": head}
            ),
        }
        reached = [head]
        for pcollection_id in reached:
            for number, leaf in enumerate(self._leaves, start=31):
                if pcollection_id not in leaf.inputs.values():
                    continue
                if is_shuffle(leaf):
                    name = pcollection_id
                    sink = self._port(bundle_processor.DATA_OUTPUT_URN, pcollection_id)
                    transforms[name] = beam_runner_api_pb2.PTransform(spec=sink, inputs=leaf.inputs)
                else:
                    name = f"{leaf.unique_name}-ptransform-{number}"
                    transforms[name] = beam_runner_api_pb2.PTransform.FromString(
                        leaf.SerializeToString()
                    )
                    reached.extend(sorted(leaf.outputs.values()))
                transforms[name].unique_name = name
        return beam_fn_api_pb2.ProcessBundleDescriptor(
            id=head,
            transforms=transforms,
            pcollections={
                **self._components.pcollections,
                SENT: self._components.pcollections[head],
            },
            coders=self._components.coders,
            windowing_strategies=self._components.windowing_strategies,
            environments=self._components.environments,
        )

    def _run(self, head: str, element: WindowedValue) -> None:
        self._bundles += 1
        encoded = self.coder(head).get_impl().encode_nested(element)
        outcome = self.harness.process(head, f"process_bundle-{self._bundles}-1", encoded)
        self.harness.sample({p for p, rate in self._rates.items() if self._random.random() < rate})
        if outcome.response.error:
            self.failures.append(outcome)
            return
        for info in outcome.response.process_bundle.monitoring_infos:
            pcollection_id = info.labels.get(monitoring_infos.PCOLLECTION_LABEL)
            if info.urn == monitoring_infos.ELEMENT_COUNT_URN and pcollection_id != SENT:
                self.counts[pcollection_id] += monitoring_infos.extract_counter_value(info)
            if info.urn == monitoring_infos.USER_COUNTER_URN:
                step = info.labels[monitoring_infos.PTRANSFORM_LABEL].rpartition("-ptransform-")[0]
                key = (step, *monitoring_infos.parse_namespace_and_name(info))
                self.user_counters[key] += monitoring_infos.extract_counter_value(info)
        for output in sorted(outcome.outputs, key=lambda output: output.transform_id):
            for pair in self.coder(output.transform_id).get_impl().decode_all(output.data):
                self._group(output.transform_id, pair)

    def _trigger_driver(self, pcollection_id: str) -> trigger.TriggerDriver:
        strategy_id = self._components.pcollections[pcollection_id].windowing_strategy_id
        strategy = self._context.windowing_strategies[strategy_id]
        return trigger.create_trigger_driver(strategy, clock=TestClock())

    def _group(self, pcollection_id: str, pair: WindowedValue) -> None:
        key, value = pair.value
        state = self._states[pcollection_id].setdefault(key, trigger.InMemoryUnmergedState())
        panes = self._trigger_driver(pcollection_id).process_elements(
            state, [pair.with_value(value)], self._watermark, self._watermark
        )
        self._fire(self._shuffles[pcollection_id], key, panes)

    def _fire(
        self, shuffle: beam_runner_api_pb2.PTransform, key: Any, panes: Iterable[WindowedValue]
    ) -> None:
        for pane in list(panes):
            self._run(only(shuffle.outputs), pane.with_value((key, list(pane.value))))
