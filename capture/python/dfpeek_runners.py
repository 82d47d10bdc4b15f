"""Patches Beam's runners: refuses remote ones, and samples the local ones."""

from __future__ import annotations

import contextlib
import functools
import os
import tempfile
import threading
from collections.abc import Callable
from typing import Any

import apache_beam
from apache_beam.options import pipeline_options
from dfpeek_channel import (
    FORCES_LOCAL,
    PREFERS_PRISM,
    PRISM_PATH,
    report_failure,
    reporting_errors,
    send_text,
)

OLDEST_VERSION = "2.73"
LOCAL_RUNNERS = {
    "bundlebaseddirect",
    "direct",
    "fnapi",
    "interactive",
    "prism",
    "render",
    "switchingdirect",
    "testdirect",
}

# `stage` is the SampledStage whose bundle this thread is processing, and `bundles` is the
# SampledBundles of the pipeline that it is starting.
current = threading.local()


def wrap_method(owner: type, name: str, replacement: Callable[..., Any]) -> None:
    """Calls `replacement` with the original method as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def call_replacement(*arguments: Any, **keywords: Any) -> Any:
        try:
            return replacement(original, *arguments, **keywords)
        except BaseException as error:
            # The traceback stays as it is without dfpeek.
            while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
                error.__traceback__ = error.__traceback__.tb_next
            raise

    setattr(owner, name, call_replacement)


def get_runner_name(runner: Any) -> str:
    return runner if isinstance(runner, str) else type(runner).__name__


def is_local_runner(runner: Any) -> bool:
    names = [runner] if isinstance(runner, str) else [t.__name__ for t in type(runner).__mro__]
    short_names = {name.rpartition(".")[2].lower().replace("runner", "") for name in names}
    return bool(short_names & LOCAL_RUNNERS)


def refuse_unless_forced(runner_name: str) -> None:
    if not FORCES_LOCAL:
        send_text(b"R", runner_name)
        raise SystemExit(2)


def initialize_pipeline(
    original: Any,
    self: Any,
    runner: Any = None,
    options: Any = None,
    argv: Any = None,
    *rest: Any,
    **keywords: Any,
) -> None:
    """Checks the runner first, since validating Dataflow's options already calls Google's APIs."""
    parsed = options if options is not None else pipeline_options.PipelineOptions(argv or [])
    named = runner
    if named is None and isinstance(parsed, pipeline_options.PipelineOptions):
        named = parsed.view_as(pipeline_options.StandardOptions).runner
    if named is not None and not is_local_runner(named):
        refuse_unless_forced(get_runner_name(named))
        runner = "DirectRunner"
    original(self, runner, options, argv, *rest, **keywords)
    patch_runners()
    # Beam leaves this directory behind if the process is killed.
    with contextlib.suppress(OSError, AttributeError):
        unused_directory = self.local_tempdir
        self.local_tempdir = tempfile.mkdtemp(dir=os.path.dirname(__file__))
        os.rmdir(unused_directory)


def run_on_remote_runner(
    _: Any, self: Any, pipeline: Any, options: Any, *__: Any, **___: Any
) -> Any:
    """Reached if the program calls a runner itself, or replaces a pipeline's runner."""
    refuse_unless_forced(get_runner_name(self))
    return apache_beam.runners.DirectRunner().run_pipeline(pipeline, options)


def run_on_portable_runner(original: Any, self: Any, pipeline: Any, options: Any) -> Any:
    if not is_local_runner(self):
        return run_on_remote_runner(original, self, pipeline, options)
    portable = options.view_as(pipeline_options.PortableOptions)
    if portable.job_endpoint:
        refuse_unless_forced(f"at {portable.job_endpoint}")
        portable.job_endpoint = None
    portable.environment_type = "LOOPBACK"
    prism = options.view_as(pipeline_options.PrismRunnerOptions)
    prism.prism_location = prism.prism_location or PRISM_PATH or None
    return original(self, pipeline, options)


def run_on_bundle_based_runner(original: Any, self: Any, pipeline: Any, options: Any) -> Any:
    """Beam chooses this runner for what FnApiRunner cannot run, such as a TestStream."""
    from apache_beam.runners.portability.prism_runner import PrismRunner
    from dfpeek_bundles import SampledBundles

    if PREFERS_PRISM:
        return PrismRunner().run_pipeline(pipeline, options)
    with reporting_errors("the pipeline was not sampled"):
        current.bundles = SampledBundles(pipeline)
    try:
        return original(self, pipeline, options)
    finally:
        current.bundles = None


def initialize_evaluation(original: Any, self: Any, *arguments: Any, **keywords: Any) -> None:
    original(self, *arguments, **keywords)
    self.dfpeek_bundles = getattr(current, "bundles", None)


def commit_result(original: Any, self: Any, bundle: Any, timers: Any, result: Any) -> Any:
    outputs = original(self, bundle, timers, result)
    if self.dfpeek_bundles:
        with reporting_errors("a bundle was not sampled"):
            for output in outputs:
                self.dfpeek_bundles.sample_bundle(output)
            self.dfpeek_bundles.send_metrics(result.logical_metric_updates)
    return outputs


def evaluate_element(original: Any, self: Any, element: Any) -> Any:
    try:
        return original(self, element)
    except Exception as error:
        with reporting_errors("an exception was not sampled"):
            bundles = self._evaluation_context.dfpeek_bundles
            bundles.sample_exception(self._applied_ptransform, element, describe_error(error))
        raise


def describe_error(error: Exception) -> tuple[Any, ...]:
    """As sys.exc_info, without the frame of the caller."""
    return type(error), error, error.__traceback__ and error.__traceback__.tb_next


def register_pipeline(proto: Any) -> Any:
    from dfpeek_sampler import SampledPipeline

    with reporting_errors("the pipeline was not sampled"):
        return SampledPipeline(proto)
    return None


def run_on_fn_api_runner(original: Any, self: Any, pipeline: Any, options: Any) -> Any:
    direct = options.view_as(pipeline_options.DirectOptions)
    # Workers in other processes are not sampled, and those modes listen on all interfaces.
    direct.direct_running_mode, direct.direct_num_workers = "in_memory", 1
    return original(self, pipeline, options)


def run_proto_to_end(original: Any, self: Any, proto: Any, *rest: Any, **keywords: Any) -> Any:
    pipeline = register_pipeline(proto)
    has_failed = False
    try:
        return original(self, proto, *rest, **keywords)
    except Exception:
        has_failed = True
        raise
    finally:
        if pipeline:
            pipeline.close(has_failed)


def submit_proto(original: Any, self: Any, proto: Any, *rest: Any, **keywords: Any) -> Any:
    register_pipeline(proto)
    return original(self, proto, *rest, **keywords)


def process_bundle(
    original: Any, self: Any, instruction_id: str, *rest: Any, **keywords: Any
) -> Any:
    from dfpeek_sampler import attach_samplers

    if not hasattr(self, "dfpeek_stage"):
        self.dfpeek_stage = None
        with reporting_errors("a stage was not sampled"):
            self.dfpeek_stage = attach_samplers(self)
    stage = current.stage = self.dfpeek_stage
    try:
        return original(self, instruction_id, *rest, **keywords)
    except Exception as error:
        # Beam samples only the exceptions of DoFns, and not those of coders or CombineFns.
        if stage and not stage.has_exception:
            exc_info = describe_error(error)
            stage.sample_exception(None, exc_info, stage.find_combiner(error), instruction_id)
        raise
    finally:
        if stage:
            with reporting_errors("metrics were not recorded"):
                stage.send_metrics(self)


def initialize_context(original: Any, self: Any, *arguments: Any, **keywords: Any) -> None:
    """Beam gives the exceptions of a bundle to its context's `output_sampler`."""
    original(self, *arguments, **keywords)
    self.output_sampler = getattr(current, "stage", None) or self.output_sampler


def guard_remote_runners() -> None:
    from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner
    from apache_beam.runners.portability.portable_runner import PortableRunner

    wrap_method(DataflowRunner, "run_pipeline", run_on_remote_runner)
    wrap_method(PortableRunner, "run_pipeline", run_on_portable_runner)


def enable_sampling() -> None:
    """Raises ImportError or AttributeError, before any patch, if Beam lacks a private name."""
    import dfpeek_bundles  # noqa: F401
    from apache_beam.runners.direct import direct_runner, evaluation_context, transform_evaluator
    from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
    from apache_beam.runners.portability.prism_runner import PrismRunner
    from apache_beam.runners.worker import bundle_processor, operations

    patches: list[tuple[type, str, Callable[..., Any]]] = [
        (direct_runner.BundleBasedDirectRunner, "run_pipeline", run_on_bundle_based_runner),
        (evaluation_context.EvaluationContext, "__init__", initialize_evaluation),
        (evaluation_context.EvaluationContext, "handle_result", commit_result),
        (transform_evaluator._ParDoEvaluator, "process_element", evaluate_element),
        (FnApiRunner, "run_pipeline", run_on_fn_api_runner),
        (FnApiRunner, "run_via_runner_api", run_proto_to_end),
        (PrismRunner, "run_portable_pipeline", submit_proto),
        (bundle_processor.BundleProcessor, "process_bundle", process_bundle),
        (bundle_processor.ExecutionContext, "__init__", initialize_context),
    ]
    for owner, name in [
        *((owner, name) for owner, name, _ in patches),
        (bundle_processor.ExecutionContext, "output_sampler"),
        (operations.Operation, "user_monitoring_infos"),
        (operations.Operation, "get_output_batch_converter"),
    ]:
        getattr(owner, name)
    for patch in patches:
        wrap_method(*patch)
    # Unless it is interactive, DirectRunner prefers Prism, which it downloads.
    direct_runner.SwitchingDirectRunner._is_interactive = True


@functools.cache
def patch_runners() -> None:
    """Runs with the first pipeline, so that a process without one imports nothing more."""
    with contextlib.suppress(ImportError):
        guard_remote_runners()
    try:
        enable_sampling()
    except (ImportError, AttributeError) as error:
        report_failure(
            f"Beam {apache_beam.__version__} is not supported, so nothing was sampled: {error}",
            f"Use Beam {OLDEST_VERSION} or later, with the latest dfpeek.",
        )


def patch_beam() -> None:
    wrap_method(apache_beam.Pipeline, "__init__", initialize_pipeline)
