package dfpeek;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.Elements;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleDescriptor;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.RemoteGrpcPort;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.fn.data.RemoteGrpcPortRead;
import org.apache.beam.sdk.fn.data.RemoteGrpcPortWrite;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.construction.ModelCoders;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.util.construction.RehydratedComponents;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/** The steps from one step's output to the next shuffle, fused, with windowed coders throughout. */
@SuppressWarnings("deprecation") // Coder.Context has no successor.
final class Stage {
  private static final String SOURCE = "source";

  /** Each step's last output, by the step's full name, upstream first. */
  final Map<String, String> outputs = new LinkedHashMap<>();

  private final RunnerApi.Components pipeline;
  private final ProcessBundleDescriptor.Builder descriptor = ProcessBundleDescriptor.newBuilder();
  private final Map<String, Coder<?>> coders = new HashMap<>();
  private final String input;

  Stage(RunnerApi.Components pipeline, String inputStep) throws IOException {
    this.pipeline = pipeline;
    descriptor
        .setId("stage")
        .putAllCoders(pipeline.getCodersMap())
        .putAllWindowingStrategies(pipeline.getWindowingStrategiesMap())
        .putAllEnvironments(pipeline.getEnvironmentsMap());
    RunnerApi.PTransform first = pipeline.getTransformsOrThrow(inputStep);
    input = first.getOutputsMap().values().iterator().next();
    addOutput(first, input);
    descriptor.putTransforms(
        SOURCE, RemoteGrpcPortRead.readFromPort(port(input), input).toPTransform());
  }

  ProcessBundleDescriptor descriptor() {
    return descriptor.build();
  }

  /** The full name of the step that a worker knows by this id. */
  String stepName(String transformId) {
    return descriptor.getTransformsOrThrow(transformId).getUniqueName();
  }

  @SuppressWarnings("unchecked")
  Coder<WindowedValue<?>> coder(String pcollectionId) {
    return (Coder<WindowedValue<?>>) coders.get(pcollectionId);
  }

  Elements bundleOf(String instructionId, Object value) throws IOException {
    byte[] encoded =
        CoderUtils.encodeToByteArray(
            coder(input), WindowedValues.valueInGlobalWindow(value), Coder.Context.NESTED);
    Elements.Data.Builder data =
        Elements.Data.newBuilder().setInstructionId(instructionId).setTransformId(SOURCE);
    return Elements.newBuilder()
        .addData(data.clone().setData(ByteString.copyFrom(encoded)))
        .addData(data.setIsLast(true))
        .build();
  }

  private void addOutput(RunnerApi.PTransform step, String id) throws IOException {
    outputs.put(step.getUniqueName(), id);
    addWindowedCoder(id);
    List<RunnerApi.PTransform> consumers =
        pipeline.getTransformsMap().values().stream()
            .filter(other -> other.getInputsMap().containsValue(id) && runsInWorker(other))
            .toList();
    for (RunnerApi.PTransform consumer : consumers) {
      descriptor.putTransforms(
          consumer.getUniqueName() + "-ptransform-" + (30 + outputs.size()), consumer);
      for (String output : consumer.getOutputsMap().values()) {
        addOutput(consumer, output);
      }
    }
    if (consumers.isEmpty()) {
      descriptor.putTransforms(
          "sink-" + id, RemoteGrpcPortWrite.writeToPort(id, port(id)).toPTransform());
    }
  }

  private void addWindowedCoder(String id) throws IOException {
    RunnerApi.PCollection pcollection = pipeline.getPcollectionsOrThrow(id);
    String windowCoder =
        pipeline
            .getWindowingStrategiesOrThrow(pcollection.getWindowingStrategyId())
            .getWindowCoderId();
    RunnerApi.Coder windowed = ModelCoders.windowedValueCoder(pcollection.getCoderId(), windowCoder);
    String coderId = port(id).getCoderId();
    descriptor
        .putCoders(coderId, windowed)
        .putPcollections(id, pcollection.toBuilder().setCoderId(coderId).build());
    RunnerApi.Components known = pipeline.toBuilder().putCoders(coderId, windowed).build();
    coders.put(id, RehydratedComponents.forComponents(known).getCoder(coderId));
  }

  private static boolean runsInWorker(RunnerApi.PTransform step) {
    return step.getSubtransformsCount() == 0
        && !step.getSpec().getUrn().equals(PTransformTranslation.GROUP_BY_KEY_TRANSFORM_URN);
  }

  private static RemoteGrpcPort port(String pcollectionId) {
    return RemoteGrpcPort.newBuilder()
        .setApiServiceDescriptor(Harness.ENDPOINT)
        .setCoderId("windowed-" + pcollectionId)
        .build();
  }
}
