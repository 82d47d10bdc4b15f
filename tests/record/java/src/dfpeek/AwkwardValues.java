package dfpeek;

import com.google.api.services.bigquery.model.TableRow;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Mutation;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampleDataResponse.ElementList;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.SampledElement;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.ShardedKeyCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.gcp.bigquery.TableDestination;
import org.apache.beam.sdk.io.gcp.bigquery.TableDestinationCoder;
import org.apache.beam.sdk.io.gcp.bigquery.TableDestinationCoderV3;
import org.apache.beam.sdk.io.gcp.bigquery.TableRowJsonCoder;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubMessage;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubMessageWithAttributesCoder;
import org.apache.beam.sdk.io.gcp.spanner.MutationGroup;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.KafkaRecordCoder;
import org.apache.beam.sdk.io.kafka.KafkaTimestampType;
import org.apache.beam.sdk.io.kafka.ProducerRecordCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.ShardedKey;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * AwkwardValues OUT_DIR: writes elements whose strings hold delimiters, and library classes with a
 * toString of their own, as pipeline.pb, printed.pb, coded.pb and expected.jsonl.
 */
public final class AwkwardValues {
  /** What the printed text and the coder determine. */
  private enum Reading {
    CERTAIN,
    INFERRED,
    /** The inferred reading is not the real value. */
    MISREAD,
    TEXT
  }

  private static final Coder<String> STRING = StringUtf8Coder.of();
  private static final Coder<Long> LONG = VarLongCoder.of();
  private static final Coder<TableRow> ROW = TableRowJsonCoder.of();

  private final Pipeline pipeline = Pipeline.create();
  private final PCollection<byte[]> impulse = pipeline.apply(Impulse.create());
  private final SampleDataResponse.Builder printed = SampleDataResponse.newBuilder();
  private final SampleDataResponse.Builder coded = SampleDataResponse.newBuilder();
  private final List<String> expected = new ArrayList<>();

  public static void main(String[] arguments) throws IOException {
    Logger.getLogger("").setLevel(Level.SEVERE);
    AwkwardValues values = new AwkwardValues();
    values.addStrings();
    values.addBigQueryValues();
    values.addMessages();
    values.addMutations();
    values.addScalaValues();
    values.writeFiles(Path.of(arguments[0]));
  }

  private void addStrings() throws IOException {
    for (String text : List.of("", "null", "007", "12", "a, b", "{a=1}", "}]", "a\nb: 1\n", " x ")) {
      add(Reading.CERTAIN, STRING, text, text);
      add(Reading.CERTAIN, KvCoder.of(STRING, LONG), KV.of(text, 7L), List.of(text, 7));
      add(Reading.CERTAIN, KvCoder.of(LONG, STRING), KV.of(7L, text), List.of(7, text));
      add(
          Reading.INFERRED,
          KvCoder.of(STRING, ROW),
          KV.of(text, new TableRow().set("id", 7)),
          List.of(text, Map.of("id", 7)));
    }
    Coder<KV<String, String>> pair = KvCoder.of(STRING, STRING);
    add(Reading.CERTAIN, pair, KV.of("", ""), List.of("", ""));
    add(Reading.CERTAIN, pair, KV.of("1", "a=}"), List.of("1", "a=}"));
    add(Reading.INFERRED, pair, KV.of("k", "[1, 2]"), List.of("k", "[1, 2]"));
    add(Reading.TEXT, pair, KV.of("k", "a, b"), List.of("k", "a, b"));
    add(
        Reading.CERTAIN,
        KvCoder.of(STRING, ListCoder.of(LONG)),
        KV.of("Doe, Jo", List.of(1L, 2L)),
        List.of("Doe, Jo", List.of(1, 2)));
    add(
        Reading.CERTAIN,
        KvCoder.of(ListCoder.of(LONG), STRING),
        KV.of(List.of(1L, 2L), "Doe, Jo :]"),
        List.of(List.of(1, 2), "Doe, Jo :]"));
    add(Reading.CERTAIN, ListCoder.of(STRING), List.of("a}"), List.of("a}"));
    add(Reading.INFERRED, ListCoder.of(STRING), List.of("1", "b"), List.of("1", "b"));
    add(Reading.MISREAD, ListCoder.of(STRING), List.of("a, b"), List.of("a, b"));
    add(Reading.MISREAD, ListCoder.of(STRING), List.of(""), List.of(""));
    add(Reading.MISREAD, NullableCoder.of(STRING), "null", "null");
    Coder<Map<String, String>> map = MapCoder.of(STRING, STRING);
    add(Reading.CERTAIN, map, Map.of("a", "x, y}"), Map.of("a", "x, y}"));
    add(Reading.MISREAD, map, Map.of("a", "x, b=y"), Map.of("a", "x, b=y"));
  }

  private void addBigQueryValues() throws IOException {
    add(Reading.MISREAD, ROW, new TableRow().set("zip", "94107"), Map.of("zip", "94107"));
    add(Reading.INFERRED, ROW, new TableRow().set("zip", "02134"), Map.of("zip", "02134"));
    TableDestination table = new TableDestination("p:d.t", "Orders, daily");
    Object tableJson =
        makeObject("TableDestination", "tableSpec", "p:d.t", "tableDescription", "Orders, daily");
    add(Reading.CERTAIN, TableDestinationCoder.of(), table, tableJson);
    add(
        Reading.CERTAIN,
        TableDestinationCoderV3.of(),
        new TableDestination("p:d.t", null),
        makeObject("TableDestination", "tableSpec", "p:d.t", "tableDescription", null));
    add(
        Reading.CERTAIN,
        KvCoder.of(ShardedKeyCoder.of(TableDestinationCoder.of()), ListCoder.of(LONG)),
        KV.of(org.apache.beam.sdk.values.ShardedKey.of(table, 3), List.of(1L)),
        List.of(makeObject("ShardedKey", "key", tableJson, "shardNumber", 3), List.of(1)));
    add(
        Reading.CERTAIN,
        ShardedKey.Coder.of(STRING),
        ShardedKey.of("a, b=}", "hi".getBytes()),
        makeObject("ShardedKey", "key", "a, b=}", "shardId", Map.of("$bytes", "aGk=")));
  }

  private void addMessages() throws IOException {
    PubsubMessage message = new PubsubMessage("hi".getBytes(), Map.of("name", "Doe, Jo"));
    add(Reading.CERTAIN, PubsubMessageWithAttributesCoder.of(), message, Expected.value(message));
    RecordHeaders headers = new RecordHeaders();
    headers.add("h", "hi".getBytes()).add("a, b", new byte[0]);
    List<Object> headersJson =
        List.of(
            makeObject("RecordHeader", "key", "h", "value", Map.of("$bytes", "aGk=")),
            makeObject("RecordHeader", "key", "a, b", "value", Map.of("$bytes", "")));
    for (String payload : List.of("{\"a\": 1}", "x), timestamp=5")) {
      Long time = payload.startsWith("x") ? Long.valueOf(9) : null;
      Integer partition = time == null ? Integer.valueOf(2) : null;
      Object allHeaders = makeObject("RecordHeaders", "headers", headersJson, "isReadOnly", false);
      Map<String, Object> json =
          makeObject("ProducerRecord", "topic", "t", "partition", partition, "headers", allHeaders);
      json.putAll(Map.of("key", "12", "value", payload));
      json.put("timestamp", time);
      add(
          Reading.CERTAIN,
          ProducerRecordCoder.of(STRING, STRING),
          new ProducerRecord<>("t", partition, time, "12", payload, headers),
          json);
    }
    add(
        Reading.TEXT,
        KafkaRecordCoder.of(STRING, STRING),
        new KafkaRecord<>("t", 1, 2, 3, KafkaTimestampType.CREATE_TIME, headers, "k", "v"),
        null);
  }

  private void addMutations() throws IOException {
    Mutation.WriteBuilder builder = Mutation.newReplaceBuilder("shop.Singers");
    builder.set("Id").to(7).set("Name").to("Doe, Jo :}").set("Note").to((String) null);
    builder.set("Ranks").toInt64Array(Arrays.asList(1L, null)).set("Bio").to("[".repeat(50));
    Mutation write = builder.build();
    Map<String, Object> columns = new TreeMap<>(Map.of("Id", 7, "Name", "Doe, Jo :}"));
    columns.put("Note", null);
    columns.put("Ranks", Arrays.asList(1, null));
    columns.put("Bio", Map.of("$text", write.asMap().get("Bio").toString()));
    KeySet keys = KeySet.newBuilder().addKey(Key.of(7, "a")).addKey(Key.of(8, null)).build();
    Mutation delete = Mutation.delete("A", keys);
    Object writeJson = makeMutation(write, "values", columns);
    Object deleteJson =
        makeMutation(delete, "keySet", List.of(List.of(7, "a"), Arrays.asList(8, null)));
    addSerializable(Reading.INFERRED, write, writeJson);
    addSerializable(
        Reading.INFERRED,
        MutationGroup.create(write, delete),
        makeObject("MutationGroup", "mutations", List.of(writeJson, deleteJson)));
  }

  private void addScalaValues() throws IOException {
    addSerializable(
        Reading.INFERRED, new scala.util.Right<>(7), makeObject("Right", "value", 7));
    addSerializable(
        Reading.INFERRED,
        new scala.util.Left<>("id=7, not found"),
        makeObject("Left", "value", "id=7, not found"));
    addSerializable(
        Reading.INFERRED,
        new scala.Tuple3<>("a", new scala.Some<>(1), scala.Option.empty()),
        Arrays.asList("a", 1, null));
  }

  private static Object makeMutation(Mutation mutation, String name, Object content) {
    Object operation = Map.of("$type", "Op", "$text", mutation.getOperation().name());
    return makeObject(
        "Mutation", "table", mutation.getTable(), "operation", operation, name, content);
  }

  private static Map<String, Object> makeObject(String type, Object... namesAndValues) {
    Map<String, Object> object = new LinkedHashMap<>(Map.of("$type", type));
    object.putAll(Expected.object(namesAndValues));
    return object;
  }

  @SuppressWarnings("unchecked")
  private <T extends Serializable> void addSerializable(Reading reading, T value, Object json)
      throws IOException {
    add(reading, SerializableCoder.of((Class<T>) value.getClass()), value, json);
  }

  private <T> void add(Reading reading, Coder<T> coder, T value, Object json) throws IOException {
    String step = "Case" + expected.size();
    String name = impulse.apply(step, ParDo.of(new EmptyFn<T>())).setCoder(coder).getName();
    WindowedValue<T> element = WindowedValues.valueInGlobalWindow(value);
    printed.putElementSamples(name, makeElementList(ByteString.copyFromUtf8(element.toString())));
    // A serialized object shows its private fields, which differ from what it prints.
    if (!(coder instanceof SerializableCoder) && json != null) {
      Coder<WindowedValue<T>> full =
          WindowedValues.getFullCoder(coder, GlobalWindow.Coder.INSTANCE);
      byte[] bytes = CoderUtils.encodeToByteArray(full, element, Coder.Context.NESTED);
      coded.putElementSamples(name, makeElementList(ByteString.copyFrom(bytes)));
    }
    Map<String, Object> row = new TreeMap<>(Map.of("step", step, "reading", reading.name()));
    row.put("text", value.toString());
    row.put("value", json);
    expected.add(Expected.json(row));
  }

  private static ElementList makeElementList(ByteString element) {
    return ElementList.newBuilder()
        .addElements(SampledElement.newBuilder().setElement(element))
        .build();
  }

  private void writeFiles(Path directory) throws IOException {
    Files.createDirectories(directory);
    Files.write(directory.resolve("pipeline.pb"), Portable.proto(pipeline).toByteArray());
    Files.write(directory.resolve("printed.pb"), printed.build().toByteArray());
    Files.write(directory.resolve("coded.pb"), coded.build().toByteArray());
    Files.write(directory.resolve("expected.jsonl"), expected);
  }

  private static final class EmptyFn<T> extends DoFn<byte[], T> {
    @ProcessElement
    public void processElement() {}
  }
}
