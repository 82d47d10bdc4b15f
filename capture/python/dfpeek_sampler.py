"""Samples and counts the elements of a pipeline, through the hooks of Beam's own data sampler."""

from __future__ import annotations

import itertools
import operator
import os
import traceback
from collections.abc import Iterator
from typing import Any

import apache_beam
from apache_beam.coders import WindowedValueCoder
from apache_beam.metrics import monitoring_infos
from apache_beam.portability.api import beam_fn_api_pb2, beam_runner_api_pb2
from apache_beam.runners.pipeline_context import PipelineContext
from dfpeek_channel import Channel, report_failure, reporting_errors

# Every element is sampled up to this count. After it, the gap is a fraction of the count so far.
COMPLETE_COUNT = 100
GAP_DIVISOR = 32
# A sample multiplies the gap once for each of these that it holds.
WEIGHT_BYTES = 64 * 1024
MAX_ELEMENT_BYTES = 64 * 1024 * 1024
# Runners pass a PCollection's display data on to workers, so it identifies the pipeline.
MARKER_URN = "dfpeek:pipeline:v1"
RUNNER_SOURCE_URN = "beam:runner:source:v1"

pipelines: dict[bytes, SampledPipeline] = {}


class SampledPipeline:
    def __init__(self, proto: Any) -> None:
        """Marks the PCollections of `proto`, which a runner is about to run."""
        serialized = proto.SerializeToString()
        self.components = beam_runner_api_pb2.Pipeline.FromString(serialized).components
        self.marker = os.urandom(8)
        self.channel = Channel()
        self.channel.send(b"V", apache_beam.__version__.encode())
        self.channel.send(b"P", serialized)
        self._coders = PipelineContext(self.components).coders
        self._failed_pcollections: set[str] = set()
        self._sampling_stages: dict[str, str] = {}
        self._transform_ids = {t.unique_name: id for id, t in self.components.transforms.items()}
        pipelines[self.marker] = self
        for pcollection in proto.components.pcollections.values():
            pcollection.display_data.add(urn=MARKER_URN, payload=self.marker)

    def close(self, has_failed: bool) -> None:
        self.channel.send(b"E", b"1" if has_failed else b"0")
        self.channel.close()
        pipelines.pop(self.marker, None)

    def claim_pcollection(self, pcollection_id: str, stage_id: str, is_read: bool) -> bool:
        """Whether the stage samples it: each stage that produces it, else the first to read it."""
        if pcollection_id not in self.components.pcollections:
            return False
        first_stage_id = self._sampling_stages.setdefault(pcollection_id, stage_id)
        return not is_read or first_stage_id == stage_id

    def build_coder(self, pcollection_id: str) -> Any:
        """The pipeline's own coder, which dfpeek knows, with the time, windows and pane."""
        pcollection = self.components.pcollections[pcollection_id]
        coder = self._coders[pcollection.coder_id]
        if not isinstance(coder, WindowedValueCoder):
            windowing = self.components.windowing_strategies[pcollection.windowing_strategy_id]
            coder = WindowedValueCoder(coder, self._coders[windowing.window_coder_id])
        return coder.get_impl()

    def send_sample(self, pcollection_id: str, element: Any, exception: Any = None) -> int:
        """Encodes `element` at once, since a later step may change it. Returns its size, or 0."""
        if pcollection_id in self._failed_pcollections:
            return 0
        try:
            encoded = self.build_coder(pcollection_id).encode_nested(element)
            if len(encoded) > MAX_ELEMENT_BYTES:
                raise OverflowError
            response = beam_fn_api_pb2.SampleDataResponse()
            response.element_samples[pcollection_id].elements.add(
                element=encoded, exception=exception
            )
            self.channel.send(b"S", response.SerializeToString())
            return len(encoded)
        except Exception as error:
            self._failed_pcollections.add(pcollection_id)
            # The error's message may quote the element, which --redact could not mask.
            cause = "is over 64 MiB" if type(error) is OverflowError else "cannot be encoded"
            report_failure(
                f"an output of {self.find_producer(pcollection_id)} {cause} "
                f"({type(error).__name__}), so its later elements were not sampled"
            )
            return 0

    def send_exception(
        self,
        exc_info: Any,
        transform_id: str,
        instruction_id: str,
        input_id: str | None,
        element: Any,
    ) -> None:
        """Sends a log entry instead of a sample if `input_id` is None."""
        text = "".join(traceback.format_exception(*exc_info))
        exception = beam_fn_api_pb2.SampledElement.Exception(
            instruction_id=instruction_id,
            transform_id=transform_id,
            error=text.encode(errors="backslashreplace").decode(),
        )
        if not input_id or not self.send_sample(input_id, element, exception):
            self.channel.send(b"L", exception.SerializeToString())

    def send_count(self, pcollection_id: str, increase: int) -> None:
        info = monitoring_infos.int64_counter(
            monitoring_infos.ELEMENT_COUNT_URN, increase, pcollection=pcollection_id
        )
        self.channel.send(b"M", info.SerializeToString())

    def find_producer(self, pcollection_id: str) -> str:
        transforms = self.components.transforms.values()
        names = [t.unique_name for t in transforms if pcollection_id in t.outputs.values()]
        return str(max(names, key=len, default=pcollection_id))

    def find_transform_id(self, name: str) -> str:
        """For a transform that the runner added, returns the one that it was expanded from."""
        while name and name not in self._transform_ids:
            name = name.rpartition("/")[0]
        return self._transform_ids[name] if name else ""


class ElementCounter:
    """Counts one output of one bundle processor, and chooses which elements to sample."""

    def __init__(self, pipeline: SampledPipeline, pcollection_id: str) -> None:
        self._pipeline = pipeline
        self._pcollection_id = pcollection_id
        self._gap: Iterator[bool] = iter(())
        self._gap_end = 0  # the element count once `_gap` is exhausted
        self._sent_count = 0
        self._sample_bytes = 0

    def generate_gaps(self) -> Iterator[Iterator[bool]]:
        """Yields runs of `has_element` values: False to sample an element, True to skip it."""
        while True:
            self._gap_end += 1
            yield iter((False,))
            weight = 1 + self._sample_bytes // WEIGHT_BYTES
            is_early = self._gap_end < COMPLETE_COUNT
            size = weight * (1 if is_early else 1 + self._gap_end // GAP_DIVISOR) - 1
            self._gap = itertools.repeat(True, size)
            self._gap_end += size
            yield self._gap

    def sample_element(self, element: Any) -> None:
        self._sample_bytes = self._pipeline.send_sample(self._pcollection_id, element)
        if self._gap_end >= COMPLETE_COUNT:
            self.send_count()

    def send_count(self) -> None:
        count = self._gap_end - operator.length_hint(self._gap)
        self._pipeline.send_count(self._pcollection_id, count - self._sent_count)
        self._sent_count = count


class ElementSampler(itertools.chain):  # type: ignore[type-arg]
    """Beam reads `has_element` for each element and, if that is False, assigns it to `el`.

    The read advances this iterator, so a skipped element runs no Python code.
    """

    counter: ElementCounter
    has_element = property(next, lambda *_: None)
    el = property(None, lambda self, element: self.counter.sample_element(element))


def create_sampler(pipeline: SampledPipeline, pcollection_id: str) -> Any:
    counter = ElementCounter(pipeline, pcollection_id)
    sampler: Any = ElementSampler.from_iterable(counter.generate_gaps())
    sampler.counter = counter
    return sampler


class SampledStage:
    """The samplers of one bundle processor."""

    def __init__(self, pipeline: SampledPipeline, processor: Any) -> None:
        self.pipeline = pipeline
        self.has_exception = False
        self._counters: list[ElementCounter] = []
        descriptor = processor.process_bundle_descriptor
        self._transforms = descriptor.transforms
        for transform_id, operation in processor.ops.items():
            transform = descriptor.transforms[transform_id]
            is_read = transform.spec.urn == RUNNER_SOURCE_URN
            # Batches bypass the sampler, so their count would be wrong.
            if operation.get_output_batch_converter() is not None:
                continue
            for receiver, output_id in zip(operation.receivers, transform.outputs.values()):
                if pipeline.claim_pcollection(output_id, descriptor.id, is_read):
                    receiver.element_sampler = create_sampler(pipeline, output_id)
                    self._counters.append(receiver.element_sampler.counter)

    def send_metrics(self, processor: Any) -> None:
        """Call after each bundle, since Beam resets its metrics for the next."""
        for counter in self._counters:
            counter.send_count()
        for transform_id, operation in processor.ops.items():
            for info in operation.user_monitoring_infos(transform_id).values():
                info.labels["PTRANSFORM"] = self.get_pipeline_transform_id(transform_id)
                self.pipeline.channel.send(b"M", info.SerializeToString())

    def get_pipeline_transform_id(self, transform_id: str) -> str:
        """Runners change the ids of transforms, but keep their names."""
        if transform_id not in self._transforms:
            return ""
        return self.pipeline.find_transform_id(self._transforms[transform_id].unique_name)

    def find_main_input(self, transform_id: str) -> str | None:
        """Returns None unless the input is a PCollection of the pipeline."""
        transform = self._transforms[transform_id]
        side_inputs = {}
        if transform.spec.urn == "beam:transform:pardo:v1":
            payload = beam_runner_api_pb2.ParDoPayload.FromString(transform.spec.payload)
            side_inputs = payload.side_inputs
        input_id = next((id for tag, id in transform.inputs.items() if tag not in side_inputs), "")
        return input_id if input_id in self.pipeline.components.pcollections else None

    def find_combiner(self, error: Exception) -> str:
        """Returns the stage's only combining transform if a CombineFn raised `error`, else ""."""
        frames = traceback.extract_tb(error.__traceback__)
        if not any("Combine" in frame.name or "PGBKCV" in frame.name for frame in frames):
            return ""
        combiner_ids = {
            self.get_pipeline_transform_id(transform_id): transform_id
            for transform_id, transform in self._transforms.items()
            if transform.spec.urn.startswith("beam:transform:combine_")
        }
        return str(combiner_ids.popitem()[1]) if len(combiner_ids) == 1 else ""

    def sample_exception(
        self, element: Any, exc_info: Any, transform_id: str, instruction_id: str
    ) -> None:
        """Beam calls this with the failing step's own input, or None if it has none."""
        if not isinstance(exc_info[1], Exception):
            return
        self.has_exception = True
        with reporting_errors("an exception was not sampled"):
            self.pipeline.send_exception(
                exc_info,
                self.get_pipeline_transform_id(transform_id),
                instruction_id,
                self.find_main_input(transform_id) if element is not None else None,
                element,
            )


def attach_samplers(processor: Any) -> SampledStage | None:
    for pcollection in processor.process_bundle_descriptor.pcollections.values():
        for item in pcollection.display_data:
            if item.urn == MARKER_URN and item.payload in pipelines:
                return SampledStage(pipelines[item.payload], processor)
    return None
