package dfpeek;

import static dfpeek.Expected.object;

import com.northline.parcels.Archive;
import com.northline.parcels.ScanReplay;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.InstructionResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.LogEntry;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampledElement;
import org.apache.beam.model.pipeline.v1.MetricsApi.MonitoringInfo;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.util.VarInt;

/** Runs the first stage of {@link ScanReplay}, one archive to a bundle, and saves its samples. */
public final class RecordParcels {
  /** The sampler keeps every thousandth element, and only ten between two requests. */
  private static final int BUNDLES_PER_REQUEST = 3;

  /** A batch job fails when one bundle has failed this often. */
  private static final int ATTEMPTS = 4;

  /** Steps whose outputs are always asked for. The others are asked for once, to save space. */
  private static final List<String> MAIN_STEPS =
      List.of("ListArchives", "ReadArchive", "ParseScan", "ToParcel", "AssignRoute");

  private static final Map<String, String> GUILTY_FIELDS =
      Map.of(
          "ParseScan", "value.payload",
          "ToParcel", "value.weight_kg",
          "AssignRoute", "value.postcode",
          "PriceLeg", "value.service");

  private static final Pattern CAUSE = Pattern.compile("(?m)^Caused by: ([\\w.$]+): (.*)");
  private static final Pattern USER_FRAME =
      Pattern.compile("\tat com\\.northline\\.\\S+\\((\\w+\\.java):(\\d+)\\)");
  private static final Pattern DO_FN = Pattern.compile("(\\w+)Fn\\.processElement");

  private final Path directory;
  private final Stage stage;
  private final Harness harness;
  private final List<String> expected = new ArrayList<>();
  private final Map<String, Map<String, Object>> errors = new TreeMap<>();
  private final Map<String, Long> elementCounts = new TreeMap<>();
  private int bundles;
  private int files;

  private RecordParcels(Path directory) throws IOException {
    this.directory = directory;
    Pipeline pipeline = Pipeline.create();
    ScanReplay.build(pipeline);
    RunnerApi.Pipeline proto = Portable.proto(pipeline);
    Files.createDirectories(directory.resolve("coded"));
    Files.write(directory.resolve("pipeline.pb"), proto.toByteArray());
    stage = new Stage(proto.getComponents(), "ListArchives-ParMultiDo-ListArchives-");
    harness = new Harness(stage.descriptor());
  }

  public static void main(String[] arguments) {
    // The worker's threads never end, and it takes over the standard streams.
    PrintStream console = System.err;
    try {
      new RecordParcels(Path.of(arguments[0])).record();
      System.exit(0);
    } catch (Exception e) {
      e.printStackTrace(console);
      System.exit(1);
    }
  }

  private void record() throws Exception {
    String lastFailed = null;
    List<String> archives = Archive.names();
    for (int i = 0; i < archives.size(); i++) {
      if (!process(archives.get(i))) {
        lastFailed = archives.get(i);
      }
      if ((i + 1) % BUNDLES_PER_REQUEST == 0) {
        saveSamples();
      }
    }
    for (int attempt = 2; attempt <= ATTEMPTS; attempt++) {
      process(lastFailed);
    }
    saveSamples();
    Files.write(directory.resolve("expected.jsonl"), expected);
    Files.writeString(directory.resolve("run.json"), Expected.json(run()));
  }

  private boolean process(String archive) throws Exception {
    String id = "process_bundle-" + (4_120_775_310_442_918_001L + bundles++) + "-2";
    InstructionResponse response = harness.process(id, stage.bundleOf(id, archive));
    for (MonitoringInfo metric : response.getProcessBundle().getMonitoringInfosList()) {
      if (metric.getUrn().equals("beam:metric:element_count:v1")) {
        long count = VarInt.decodeLong(metric.getPayload().newInput());
        elementCounts.merge(metric.getLabelsOrThrow("PCOLLECTION"), count, Long::sum);
      }
    }
    if (!response.getError().isEmpty()) {
      errors.put(id, error(id, response.getError(), harness.failureLog(id)));
    }
    return response.getError().isEmpty();
  }

  private Map<String, Object> error(String id, String returned, LogEntry log) {
    MatchResult cause = CAUSE.matcher(returned).results().reduce((a, b) -> b).orElseThrow();
    String frames = returned.substring(cause.end());
    MatchResult frame = USER_FRAME.matcher(frames).results().findFirst().orElseThrow();
    String doFn = DO_FN.matcher(frames).results().findFirst().orElseThrow().group(1);
    return object(
        "step", doFn + "/ParMultiDo(" + doFn + ")",
        "instruction_id", id,
        "logged", log.getTrace(),
        "message", log.getMessage(),
        "returned", returned,
        "type", cause.group(1),
        "root_message", cause.group(2),
        "file", frame.group(1),
        "line", Integer.parseInt(frame.group(2)));
  }

  private void saveSamples() throws Exception {
    List<String> requested = new ArrayList<>();
    stage.outputs.forEach(
        (step, id) -> {
          if (files == 2 || MAIN_STEPS.contains(step.split("/")[0])) {
            requested.add(id);
          }
        });
    SampleDataResponse response = harness.samples(requested);
    String file = String.format("%03d.pb", files++);
    Files.write(directory.resolve("coded").resolve(file), response.toByteArray());
    for (String id : requested) {
      List<SampledElement> samples = response.getElementSamplesOrThrow(id).getElementsList();
      for (int index = 0; index < samples.size(); index++) {
        SampledElement sample = samples.get(index);
        Map<String, Object> row = object("file", file, "pcollection_id", id, "index", index);
        row.putAll(Expected.element(stage.coder(id).decode(sample.getElement().newInput())));
        row.put("exception", sample.hasException() ? exception(sample.getException()) : null);
        expected.add(Expected.json(row));
      }
    }
  }

  /** One failure is filed under each fused step above it too: "failed_step" tells them apart. */
  private Map<String, Object> exception(SampledElement.Exception filed) {
    Map<String, Object> error = errors.get(filed.getInstructionId());
    String step = stage.stepName(filed.getTransformId());
    String failed = (String) error.get("step");
    return object(
        "step", step,
        "failed_step", failed,
        "type", error.get("type"),
        "message", error.get("root_message"),
        "file", error.get("file"),
        "line", error.get("line"),
        "guilty", step.equals(failed) ? GUILTY_FIELDS.get(step.split("/")[0]) : null);
  }

  private Map<String, Object> run() {
    return object(
        "id", "2026-03-11_22_05_41-7302918465520137744",
        "name", "parcel-scans-replay",
        "region", "europe-west1",
        "sdk", "java",
        "sdk_name", "Apache Beam SDK for Java",
        "sdk_version", Portable.SDK_VERSION,
        "type", "batch",
        "state", "FAILED",
        "created", "2026-03-12T05:05:42.318Z",
        "element_counts", elementCounts,
        "errors", errors.values());
  }
}
