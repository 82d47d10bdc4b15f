import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.apache.beam.model.fnexecution.v1.BeamFnApi;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.util.construction.RehydratedComponents;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;

/**
 * Coder bytes to JSON Lines with Beam's coders and Jackson's streaming writer: JavaPeer DIR OUT
 * PASSES. It prints the seconds of the fastest pass, so the JVM's start and warm-up do not count.
 */
public class JavaPeer {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

  public static void main(String[] arguments) throws IOException {
    Path directory = Path.of(arguments[0]);
    RunnerApi.Components components =
        RunnerApi.Pipeline.parseFrom(Files.readAllBytes(directory.resolve("pipeline.pb")))
            .getComponents();
    List<Path> files =
        Files.list(directory)
            .filter(f -> f.getFileName().toString().startsWith("0"))
            .sorted()
            .toList();
    long fastest = Long.MAX_VALUE;
    for (int pass = 0; pass < Integer.parseInt(arguments[2]); pass++) {
      long start = System.nanoTime();
      convert(components, files, Path.of(arguments[1]));
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    System.out.println(fastest / 1e9);
  }

  private static void convert(RunnerApi.Components components, List<Path> files, Path output)
      throws IOException {
    RehydratedComponents coders = RehydratedComponents.forComponents(components);
    try (OutputStream out = Files.newOutputStream(output);
        JsonGenerator json = new JsonFactory().setRootValueSeparator("\n").createGenerator(out)) {
      for (Path file : files) {
        var response = BeamFnApi.SampleDataResponse.parseFrom(Files.readAllBytes(file));
        for (var entry : response.getElementSamplesMap().entrySet()) {
          String coderId = components.getPcollectionsOrThrow(entry.getKey()).getCoderId();
          Coder<? extends WindowedValue<?>> coder =
              WindowedValues.getFullCoder(coders.getCoder(coderId), IntervalWindow.getCoder());
          for (var sample : entry.getValue().getElementsList()) {
            json.writeStartObject();
            json.writeStringField("pcollection", entry.getKey());
            writeTime(json, "sampled_at", sample.getSampleTimestamp().getSeconds() * 1000);
            writeElement(json, coder.decode(sample.getElement().newInput()));
            json.writeEndObject();
          }
        }
      }
    }
  }

  private static void writeElement(JsonGenerator json, WindowedValue<?> element)
      throws IOException {
    json.writeFieldName("value");
    writeValue(json, element.getValue());
    writeTime(json, "event_time", element.getTimestamp().getMillis());
    json.writeArrayFieldStart("windows");
    for (BoundedWindow window : element.getWindows()) {
      json.writeStartObject();
      json.writeStringField("type", "interval");
      writeTime(json, "start", ((IntervalWindow) window).start().getMillis());
      writeTime(json, "end", ((IntervalWindow) window).end().getMillis());
      json.writeEndObject();
    }
    json.writeEndArray();
    var pane = element.getPaneInfo();
    json.writeObjectFieldStart("pane");
    json.writeBooleanField("first", pane.isFirst());
    json.writeBooleanField("last", pane.isLast());
    json.writeStringField("timing", pane.getTiming().name());
    json.writeNumberField("index", pane.getIndex());
    json.writeNumberField("on_time_index", pane.getNonSpeculativeIndex());
    json.writeEndObject();
  }

  private static void writeTime(JsonGenerator json, String name, long millis) throws IOException {
    json.writeStringField(name, TIME.format(Instant.ofEpochMilli(millis)));
  }

  private static void writeValue(JsonGenerator json, Object value) throws IOException {
    if (value instanceof KV<?, ?> pair) {
      writeValue(json, List.of(pair.getKey(), pair.getValue()));
    } else if (value instanceof Iterable<?> items) {
      json.writeStartArray();
      for (Object item : items) {
        writeValue(json, item);
      }
      json.writeEndArray();
    } else if (value instanceof Row row) {
      json.writeStartObject();
      for (int i = 0; i < row.getFieldCount(); i++) {
        json.writeFieldName(row.getSchema().getField(i).getName());
        writeValue(json, row.getValue(i));
      }
      json.writeEndObject();
    } else {
      json.writeObject(value);
    }
  }
}
