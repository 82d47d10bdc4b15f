package dfpeek;

import java.io.IOException;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.beam.fn.harness.Caches;
import org.apache.beam.fn.harness.FnHarness;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.Elements;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.GetProcessBundleDescriptorRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.InstructionRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.InstructionResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.LogControl;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.LogEntry;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleDescriptor;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnControlGrpc.BeamFnControlImplBase;
import org.apache.beam.model.fnexecution.v1.BeamFnDataGrpc.BeamFnDataImplBase;
import org.apache.beam.model.fnexecution.v1.BeamFnLoggingGrpc.BeamFnLoggingImplBase;
import org.apache.beam.model.pipeline.v1.Endpoints.ApiServiceDescriptor;
import org.apache.beam.sdk.fn.channel.ManagedChannelFactory;
import org.apache.beam.sdk.fn.stream.OutboundObserverFactory;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.inprocess.InProcessServerBuilder;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.stub.StreamObserver;

/** Beam's own worker with data sampling on, driven over in-process gRPC as a runner drives it. */
final class Harness {
  static final ApiServiceDescriptor ENDPOINT =
      ApiServiceDescriptor.newBuilder().setUrl("runner").build();

  private final ProcessBundleDescriptor stage;
  private final CompletableFuture<StreamObserver<InstructionRequest>> requests =
      new CompletableFuture<>();
  private final BlockingQueue<InstructionResponse> responses = new LinkedBlockingQueue<>();
  private final BlockingQueue<LogEntry> logs = new LinkedBlockingQueue<>();

  Harness(ProcessBundleDescriptor stage) throws IOException {
    this.stage = stage;
    InProcessServerBuilder.forName(ENDPOINT.getUrl())
        .addService(new Control())
        .addService(new Data())
        .addService(new Logging())
        .build()
        .start();
    new Thread(this::work).start();
  }

  InstructionResponse process(String instructionId, Elements input) throws Exception {
    ProcessBundleRequest.Builder bundle =
        ProcessBundleRequest.newBuilder()
            .setProcessBundleDescriptorId(stage.getId())
            .setElements(input);
    return call(
        InstructionRequest.newBuilder().setInstructionId(instructionId).setProcessBundle(bundle));
  }

  SampleDataResponse samples(Collection<String> pcollectionIds) throws Exception {
    SampleDataRequest.Builder requested =
        SampleDataRequest.newBuilder().addAllPcollectionIds(pcollectionIds);
    return call(InstructionRequest.newBuilder().setInstructionId("sample").setSampleData(requested))
        .getSampleData();
  }

  /** Waits for the entry in which the worker's control loop reports a failed instruction. */
  LogEntry failureLog(String instructionId) throws InterruptedException {
    while (true) {
      LogEntry entry = logs.poll(1, TimeUnit.MINUTES);
      if (entry.getMessage().endsWith("InstructionRequest " + instructionId)) {
        return entry;
      }
    }
  }

  private InstructionResponse call(InstructionRequest.Builder request) throws Exception {
    requests.get(1, TimeUnit.MINUTES).onNext(request.build());
    return responses.poll(5, TimeUnit.MINUTES);
  }

  private void work() {
    try {
      FnHarness.main(
          "worker",
          PipelineOptionsFactory.fromArgs("--experiments=enable_data_sampling").create(),
          Set.of(),
          ENDPOINT,
          ENDPOINT,
          null,
          ManagedChannelFactory.createInProcess(),
          OutboundObserverFactory.clientDirect(),
          Caches.eternal());
    } catch (Throwable e) {
      requests.completeExceptionally(e);
    }
  }

  private record Receiver<T>(Consumer<T> consumer) implements StreamObserver<T> {
    @Override
    public void onNext(T message) {
      consumer.accept(message);
    }

    @Override
    public void onError(Throwable error) {
      error.printStackTrace();
    }

    @Override
    public void onCompleted() {}
  }

  private final class Control extends BeamFnControlImplBase {
    @Override
    public StreamObserver<InstructionResponse> control(StreamObserver<InstructionRequest> worker) {
      requests.complete(worker);
      return new Receiver<>(responses::add);
    }

    @Override
    public void getProcessBundleDescriptor(
        GetProcessBundleDescriptorRequest request, StreamObserver<ProcessBundleDescriptor> reply) {
      reply.onNext(stage);
      reply.onCompleted();
    }
  }

  private static final class Data extends BeamFnDataImplBase {
    @Override
    public StreamObserver<Elements> data(StreamObserver<Elements> worker) {
      return new Receiver<>(output -> {});
    }
  }

  private final class Logging extends BeamFnLoggingImplBase {
    @Override
    public StreamObserver<LogEntry.List> logging(StreamObserver<LogControl> worker) {
      return new Receiver<>(entries -> logs.addAll(entries.getLogEntriesList()));
    }
  }
}
