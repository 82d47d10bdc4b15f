"""Samples BundleBasedDirectRunner, which runs TestStream and Pub/Sub and has no sampler."""

from __future__ import annotations

import itertools
from typing import Any

from apache_beam.metrics import monitoring_infos
from dfpeek_sampler import SampledPipeline, create_sampler


class SampledBundles:
    def __init__(self, pipeline: Any) -> None:
        """Call before the runner replaces transforms of `pipeline`."""
        self._root = pipeline.transforms_stack[0]
        self._sampled = SampledPipeline(pipeline.to_runner_api())
        self._pcollection_ids: dict[Any, str] = {}
        self._samplers: dict[str, Any] = {}
        self._failure_numbers = itertools.count(1)

    def _find_pcollection_id(self, pcollection: Any) -> str | None:
        # A replacement keeps the label and the output tags of the original transform.
        if not self._pcollection_ids:
            transforms = self._sampled.components.transforms.values()
            outputs = {transform.unique_name: transform.outputs for transform in transforms}
            pending = list(self._root.parts)
            for applied in pending:
                pending.extend(applied.parts)
                for tag, output in applied.outputs.items():
                    if str(tag) in outputs.get(applied.full_label, ()):
                        self._pcollection_ids[output] = outputs[applied.full_label][str(tag)]
        return self._pcollection_ids.get(pcollection)

    def sample_bundle(self, bundle: Any) -> None:
        pcollection_id = self._find_pcollection_id(bundle.pcollection)
        if not pcollection_id:
            return
        if pcollection_id not in self._samplers:
            self._samplers[pcollection_id] = create_sampler(self._sampled, pcollection_id)
        sampler = self._samplers[pcollection_id]
        for element in bundle.get_elements_iterable():
            if not sampler.has_element:
                sampler.el = element
        sampler.counter.send_count()

    def send_metrics(self, updates: Any) -> None:
        for values, build_info in (
            (updates.counters, monitoring_infos.int64_user_counter),
            (updates.distributions, monitoring_infos.int64_user_distribution),
        ):
            for key, value in values.items():
                transform_id = self._sampled.find_transform_id(key.step)
                info = build_info(key.metric.namespace, key.metric.name, value, transform_id)
                self._sampled.channel.send(b"M", info.SerializeToString())

    def sample_exception(self, applied: Any, element: Any, exc_info: Any) -> None:
        self._sampled.send_exception(
            exc_info,
            self._sampled.find_transform_id(applied.full_label),
            f"bundle_{next(self._failure_numbers)}",
            self._find_pcollection_id(applied.inputs[0]),
            element,
        )
