package dfpeek;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse.ElementList;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampledElement;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.LengthPrefixCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.PaneInfo.Timing;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.ByteStringOutputStream;
import org.apache.beam.sdk.util.construction.CoderTranslation;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * RandomValues OUT_DIR SEED COUNT: writes a pipeline with a PCollection for each of {@link Kinds},
 * at least COUNT random elements as coded.pb, prefixed.pb and printed.pb, and expected.jsonl.
 */
public final class RandomValues {
  private final Dice dice;
  private final SampleDataResponse.Builder coded = SampleDataResponse.newBuilder();
  private final SampleDataResponse.Builder prefixed = SampleDataResponse.newBuilder();
  private final SampleDataResponse.Builder printed = SampleDataResponse.newBuilder();
  private final List<String> expected = new ArrayList<>();

  private RandomValues(long seed) {
    dice = new Dice(seed);
  }

  public static void main(String[] arguments) throws Exception {
    // SerializableCoder warns of each class without an equals method.
    Logger.getLogger("").setLevel(Level.SEVERE);
    new RandomValues(Long.parseLong(arguments[1]))
        .write(Path.of(arguments[0]), Integer.parseInt(arguments[2]));
  }

  private void write(Path directory, int count) throws Exception {
    Pipeline pipeline = Pipeline.create();
    PCollection<byte[]> global = pipeline.apply(Impulse.create());
    PCollection<byte[]> windowed = global.apply(Window.into(FixedWindows.of(Duration.millis(1))));
    List<Kinds.Kind<?>> kinds = Kinds.all(dice);
    for (int i = 0; i < kinds.size(); i++) {
      add(kinds.get(i), i % 2 == 0 ? global : windowed, count / kinds.size() + 1);
    }
    Files.createDirectories(directory);
    Files.write(directory.resolve("pipeline.pb"), Portable.proto(pipeline).toByteArray());
    Files.write(directory.resolve("coded.pb"), coded.build().toByteArray());
    Files.write(directory.resolve("prefixed.pb"), prefixed.build().toByteArray());
    Files.write(directory.resolve("printed.pb"), printed.build().toByteArray());
    Files.write(directory.resolve("expected.jsonl"), expected);
  }

  private <T> void add(Kinds.Kind<T> kind, PCollection<byte[]> input, int count)
      throws IOException {
    PCollection<T> output =
        input.apply(kind.name(), ParDo.of(new Nothing<T>())).setCoder(kind.coder());
    Coder<? extends BoundedWindow> windows = input.getWindowingStrategy().getWindowFn().windowCoder();
    Coder<WindowedValue<T>> coder = WindowedValues.getFullCoder(kind.coder(), windows);
    Coder<WindowedValue<T>> inRunner = WindowedValues.getFullCoder(prefixed(kind.coder()), windows);
    ElementList.Builder prefixedBytes = ElementList.newBuilder();
    ElementList.Builder bytes = ElementList.newBuilder();
    ElementList.Builder texts = ElementList.newBuilder();
    for (int i = 0; i < count; i++) {
      dice.wild = i % 3 == 2;
      // A runner prints what the coder kept, and sets and maps come back in another order.
      WindowedValue<T> rolled = windowed(kind.value().get(), windows instanceof GlobalWindow.Coder);
      WindowedValue<T> decoded = coder.decode(encode(coder, rolled).newInput());
      bytes.addElements(SampledElement.newBuilder().setElement(encode(coder, decoded)));
      prefixedBytes.addElements(SampledElement.newBuilder().setElement(encode(inRunner, decoded)));
      String text = decoded.toString();
      if (kind.name().equals("OldRow") && decoded.getValue() instanceof Row old) {
        text = text.replace(old.toString(), old.toString(true)); // as older releases print it
      }
      texts.addElements(SampledElement.newBuilder().setElement(ByteString.copyFromUtf8(text)));
      Map<String, Object> row = Expected.element(decoded);
      row.put("text", text);
      row.put("kind", kind.name());
      row.put("index", i);
      row.put("wild", dice.wild);
      if (decoded.getValue() instanceof Pojos.LombokStyle pojo) {
        row.put("coded_value", Expected.ofSchemaBytes(pojo));
      } else if (decoded.getValue() instanceof List<?> items
          && !items.isEmpty()
          && items.getFirst() instanceof Pojos.LombokStyle pojo) {
        row.put("coded_value", List.of(Expected.ofSchemaBytes(pojo)));
      }
      row.put("legible", kind.legible() && !dice.wild);
      expected.add(Expected.json(row));
    }
    coded.putElementSamples(output.getName(), bytes.build());
    prefixed.putElementSamples(output.getName(), prefixedBytes.build());
    printed.putElementSamples(output.getName(), texts.build());
  }

  /** A runner puts a length before a coder that only the SDK knows. */
  private static <T> Coder<T> prefixed(Coder<T> coder) throws IOException {
    return CoderTranslation.toProto(coder)
            .getCoder()
            .getSpec()
            .getUrn()
            .equals(CoderTranslation.JAVA_SERIALIZED_CODER_URN)
        ? LengthPrefixCoder.of(coder)
        : coder;
  }

  private static <T> ByteString encode(Coder<T> coder, T value) throws IOException {
    ByteStringOutputStream encoded = new ByteStringOutputStream();
    coder.encode(value, encoded);
    return encoded.toByteString();
  }

  private <T> WindowedValue<T> windowed(T value, boolean global) {
    Instant time =
        dice.below(3) > 0
            ? new Instant(dice.millis())
            : dice.pick(
                BoundedWindow.TIMESTAMP_MIN_VALUE,
                BoundedWindow.TIMESTAMP_MAX_VALUE,
                GlobalWindow.INSTANCE.maxTimestamp());
    List<BoundedWindow> windows = new ArrayList<>();
    do {
      Duration span = Duration.millis(dice.below(100_000_000));
      windows.add(
          global ? GlobalWindow.INSTANCE : new IntervalWindow(new Instant(dice.millis()), span));
    } while (!global && dice.below(3) == 0);
    return WindowedValues.of(value, time, windows, pane());
  }

  private PaneInfo pane() {
    long index = 1 + dice.below(500);
    return dice.pick(
        PaneInfo.NO_FIRING,
        PaneInfo.ON_TIME_AND_ONLY_FIRING,
        PaneInfo.createPane(true, false, Timing.EARLY),
        PaneInfo.createPane(false, false, Timing.EARLY, index, -1),
        PaneInfo.createPane(false, dice.flag(), Timing.ON_TIME, index, 0),
        PaneInfo.createPane(false, dice.flag(), Timing.LATE, index, dice.below((int) index) + 1));
  }

  private static final class Nothing<T> extends DoFn<byte[], T> {
    @ProcessElement
    public void processElement() {}
  }
}
