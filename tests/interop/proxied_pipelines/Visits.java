package live;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.*;
import org.apache.beam.sdk.transforms.*;
import org.apache.beam.sdk.transforms.windowing.*;
import org.apache.beam.sdk.values.*;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Windows, a side input, a GroupByKey, state and a dead letter. Each element is also appended, as
 * the SDK sees it, to the JSON Lines file $OBSERVED_ELEMENTS. With $FAILING_USER, a step emits an
 * element for that user and then throws. With $SKIPS_WAITING, main returns right after run().
 */
public class Visits {
  record Visit(String user, long seconds) implements java.io.Serializable {}

  static final TupleTag<Visit> PARSED = new TupleTag<>("parsed") {};
  static final TupleTag<String> REJECTED = new TupleTag<>("rejected") {};

  static class ParseFn extends DoFn<String, Visit> {
    @ProcessElement
    public void parseLine(@Element String line, MultiOutputReceiver output) {
      String[] fields = line.split(",");
      if (fields.length != 2) {
        Metrics.counter("visits", "rejected_lines").inc();
        output.get(REJECTED).output(line);
        return;
      }
      long seconds = Long.parseLong(fields[1]);
      Visit visit = new Visit(fields[0], seconds);
      output.get(PARSED).outputWithTimestamp(visit, Instant.ofEpochSecond(seconds));
    }
  }

  static class ScoreFn extends DoFn<Visit, KV<String, Long>> {
    @ProcessElement
    public void scoreVisit(
        @Element Visit visit,
        @SideInput("bonus") Long bonus,
        OutputReceiver<KV<String, Long>> output) {
      output.output(KV.of(visit.user(), visit.seconds() + bonus));
      if (visit.user().equals(System.getenv("FAILING_USER"))) {
        throw new IllegalStateException("user is blocked"); // fails here
      }
    }
  }

  static class NumberFn extends DoFn<KV<String, Long>, String> {
    @StateId("count")
    private final StateSpec<ValueState<Integer>> countSpec = StateSpecs.value();

    @ProcessElement
    public void numberVisit(
        @Element KV<String, Long> score,
        @StateId("count") ValueState<Integer> count,
        OutputReceiver<String> output) {
      count.write(count.read() == null ? 1 : count.read() + 1);
      output.output(score.getKey() + "#" + count.read());
    }
  }

  static class ObserveFn<T> extends DoFn<T, Void> {
    private final String name;

    ObserveFn(String name) {
      this.name = name;
    }

    static Object toJson(Object value) {
      return switch (value) {
        case KV<?, ?> pair -> List.of(toJson(pair.getKey()), toJson(pair.getValue()));
        case Iterable<?> items ->
            java.util.stream.StreamSupport.stream(items.spliterator(), false).toList();
        default -> value;
      };
    }

    @ProcessElement
    public void observeElement(@Element T element, @Timestamp Instant time, BoundedWindow window)
        throws IOException {
      long windowEnd = window instanceof IntervalWindow interval ? interval.end().getMillis() : 0;
      List<Object> row = List.of(name, toJson(element), time.getMillis(), windowEnd);
      Files.writeString(
          Path.of(System.getenv("OBSERVED_ELEMENTS")),
          new ObjectMapper().writeValueAsString(row) + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
  }

  static <T> void observeElements(String name, PCollection<T> elements) {
    elements.apply("Observe" + name, ParDo.of(new ObserveFn<>(name)));
  }

  public static void main(String[] arguments) {
    Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(arguments).create());
    var bonus = pipeline.apply("Bonus", Create.of(1000L)).apply(View.asSingleton());
    var outputs =
        pipeline
            .apply("Read", Create.of("ada,10", "bob,20", "ada,30", "garbage", "ada,70"))
            .apply("Parse", ParDo.of(new ParseFn()).withOutputTags(PARSED, TupleTagList.of(REJECTED)));
    var scores =
        outputs
            .get(PARSED)
            .apply("Window", Window.into(FixedWindows.of(Duration.standardMinutes(1))))
            .apply("Score", ParDo.of(new ScoreFn()).withSideInput("bonus", bonus));
    observeElements("Parsed", outputs.get(PARSED));
    observeElements("Rejected", outputs.get(REJECTED));
    observeElements("Scores", scores);
    observeElements("Groups", scores.apply("Group", GroupByKey.create()));
    observeElements("Numbers", scores.apply("Number", ParDo.of(new NumberFn())));
    var result = pipeline.run();
    if (System.getenv("SKIPS_WAITING") == null) {
      System.out.println("state: " + result.waitUntilFinish());
    }
  }
}
