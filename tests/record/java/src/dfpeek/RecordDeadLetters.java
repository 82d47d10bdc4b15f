package dfpeek;

import com.google.api.services.bigquery.model.TableRow;
import com.northline.parcels.WeighScans;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampledElement;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryStorageApiInsertError;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryStorageApiInsertErrorCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithFailures;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.BadRecordRouter;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Throwables;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/**
 * RecordDeadLetters DIRECTORY SCAN...: runs one step for each of Java's dead-letter types on Beam's
 * worker, and writes pipeline.pb, coded.pb and printed.pb.
 */
public final class RecordDeadLetters {
  private static final TupleTag<Integer> GRAMS = new TupleTag<>("grams") {};
  private static final TupleTag<FailsafeElement<String, String>> PASSED = new TupleTag<>("a");
  private static final TupleTag<FailsafeElement<String, String>> FAILED = new TupleTag<>("b");

  /** Catches as the UDF step of Google's templates does. */
  private static final class FailsafeFn extends DoFn<String, FailsafeElement<String, String>> {
    @ProcessElement
    public void processElement(ProcessContext context) {
      String scan = context.element();
      try {
        context.output(new FailsafeElement<>(scan, "" + WeighScans.parseGrams(scan), null, null));
      } catch (NumberFormatException e) {
        String trace = Throwables.getStackTraceAsString(e);
        context.output(FAILED, new FailsafeElement<>(scan, scan, e.getMessage(), trace));
      }
    }
  }

  /** Stands in for BigQuery, which rejects a row whose weight is no integer. */
  private static final class RejectRowFn extends DoFn<String, BigQueryStorageApiInsertError> {
    @ProcessElement
    public void processElement(ProcessContext context) {
      if (!context.element().matches(".*,\\d+")) {
        TableRow row = new TableRow().set("scan", context.element());
        context.output(new BigQueryStorageApiInsertError(row, "Field grams is not an INT64"));
      }
    }
  }

  private static Pipeline buildPipeline() {
    Pipeline pipeline = Pipeline.create();
    PCollection<String> scans =
        pipeline
            .apply(Impulse.create())
            .apply("Read", MapElements.into(TypeDescriptors.strings()).via(bytes -> ""))
            .apply("Trim", MapElements.into(TypeDescriptors.strings()).via(String::trim));
    scans
        .apply(
            "Route",
            ParDo.of(new WeighScans())
                .withOutputTags(GRAMS, TupleTagList.of(BadRecordRouter.BAD_RECORD_TAG)))
        .get(BadRecordRouter.BAD_RECORD_TAG)
        .setCoder(BadRecord.getCoder(pipeline));
    scans.apply(
        "AsMap",
        MapElements.into(TypeDescriptors.integers())
            .via(WeighScans::parseGrams)
            .exceptionsVia(new WithFailures.ExceptionAsMapHandler<String>() {}));
    var failsafe =
        scans.apply(
            "Failsafe", ParDo.of(new FailsafeFn()).withOutputTags(PASSED, TupleTagList.of(FAILED)));
    var coder = new FailsafeElementCoder<>(StringUtf8Coder.of(), StringUtf8Coder.of());
    failsafe.get(PASSED).setCoder(coder);
    failsafe.get(FAILED).setCoder(coder);
    scans
        .apply("Insert", ParDo.of(new RejectRowFn()))
        .setCoder(BigQueryStorageApiInsertErrorCoder.of());
    return pipeline;
  }

  private static void record(Path directory, List<String> scans) throws Exception {
    RunnerApi.Pipeline proto = Portable.proto(buildPipeline());
    Stage stage = new Stage(proto.getComponents(), "Read-Map-ParMultiDo-Anonymous-");
    Harness harness = new Harness(stage.descriptor());
    for (String scan : scans) {
      harness.process(scan, stage.bundleOf(scan, scan));
    }
    SampleDataResponse coded = harness.samples(List.of());
    SampleDataResponse.Builder printed = SampleDataResponse.newBuilder();
    for (var entry : coded.getElementSamplesMap().entrySet()) {
      SampleDataResponse.ElementList.Builder samples = entry.getValue().toBuilder();
      for (SampledElement.Builder sample : samples.getElementsBuilderList()) {
        Object element = stage.coder(entry.getKey()).decode(sample.getElement().newInput());
        sample.setElement(ByteString.copyFromUtf8(element.toString()));
      }
      printed.putElementSamples(entry.getKey(), samples.build());
    }
    Files.createDirectories(directory);
    Files.write(directory.resolve("pipeline.pb"), proto.toByteArray());
    Files.write(directory.resolve("coded.pb"), coded.toByteArray());
    Files.write(directory.resolve("printed.pb"), printed.build().toByteArray());
  }

  public static void main(String[] arguments) {
    // The worker's threads never end, and it takes over the standard streams.
    PrintStream console = System.err;
    try {
      record(Path.of(arguments[0]), List.of(arguments).subList(1, arguments.length));
      System.exit(0);
    } catch (Exception e) {
      e.printStackTrace(console);
      System.exit(1);
    }
  }
}
