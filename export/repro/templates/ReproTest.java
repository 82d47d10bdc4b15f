// Replays sampled inputs of a Dataflow job on this machine. Written by dfpeek.
//
// Fill in transformFor, then run this with JUnit 4 and Beam's direct runner. Each
// test throws what the job threw, and passes once the bug is fixed.

// dfpeek: insert the job's description
// dfpeek: always

import com.google.api.services.bigquery.model.TableRow; // dfpeek: if JAVA_TABLE_ROW
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal; // dfpeek: if JAVA_DECIMAL
import java.math.BigInteger; // dfpeek: if JAVA_BIG_INTEGER
import java.nio.ByteBuffer; // dfpeek: if JAVA_AVRO
import java.nio.charset.StandardCharsets; // dfpeek: if JAVA_UTF8
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64; // dfpeek: if JAVA_BASE64
import java.util.BitSet; // dfpeek: if JAVA_BITS
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.avro.generic.GenericData; // dfpeek: if JAVA_AVRO
import org.apache.avro.util.Utf8; // dfpeek: if JAVA_AVRO
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubMessage; // dfpeek: if JAVA_PUBSUB
import org.apache.beam.sdk.schemas.Schema; // dfpeek: if JAVA_ROW
import org.apache.beam.sdk.schemas.Schema.FieldType; // dfpeek: if JAVA_ROW
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.NonMergingWindowFn;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.VarInt;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.kafka.common.header.internals.RecordHeaders; // dfpeek: if JAVA_KAFKA
import org.joda.time.Instant;
// dfpeek: insert the class header
import org.junit.Test;

@SuppressWarnings({"deprecation", "rawtypes", "serial", "unchecked"})
public class ReproTest {
  // dfpeek: always
  // =================================== FILL IN ===================================
  private static PTransform<?, ?> transformFor(String step) {
    Map<String, PTransform<?, ?>> transforms = new LinkedHashMap<>();
    // Replace each null with the step's transform, such as ParDo.of(new ParseFn()).
    // dfpeek: insert the steps
    transforms.put("Parse", null);
    // dfpeek: always
    return Objects.requireNonNull(transforms.get(step), "Fill in " + step);
  }

  // Only if a test asks: a class that the transform's own types do not name.
  private static final Class<?>[] CLASSES = {};
  // ===============================================================================
  // dfpeek: insert the tests
  @Test
  public void testParse() throws Throwable {
    replay(transformFor("Parse"), element("text"));
  }

  // dfpeek: always
  // Nothing below needs editing.

  /** Runs the transform in this process, on each element by itself. */
  private static void replay(PTransform transform, Object... elements) throws Throwable {
    Throwable first = null;
    for (Object element : elements) {
      try {
        run(transform, (Element) element);
      } catch (Pipeline.PipelineExecutionException e) {
        if (first == null) {
          first = e.getCause();
        } else if (first != e.getCause()) {
          first.addSuppressed(e.getCause());
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private static void run(PTransform transform, Element element) throws Exception {
    Object value = rebuild(element.value, inputType(transform));
    Pipeline pipeline = Pipeline.create();
    PCollection<Object> input =
        pipeline.apply(
            Create.timestamped(TimestampedValue.of(value, element.time))
                .withCoder((Coder<Object>) coderOf(value, pipeline)));
    if (!element.windows.isEmpty()) {
      input = input.apply(Window.into(new GivenWindows(element.windows)));
    }
    POutput outputs = input.apply("Step", transform);
    for (Object output : outputs.expand().values()) {
      try {
        ((PCollection) output).getCoder();
      } catch (IllegalStateException noCoder) {
        ((PCollection) output).setCoder(new ByReference());
      }
    }
    pipeline.run().waitUntilFinish();
  }

  private static final class Element {
    Object value;
    Instant time;
    List windows;
  }

  private static TypeDescriptor<?> inputType(PTransform transform) {
    if (transform instanceof ParDo.SingleOutput) {
      return ((ParDo.SingleOutput) transform).getFn().getInputTypeDescriptor();
    }
    if (transform instanceof ParDo.MultiOutput) {
      return ((ParDo.MultiOutput) transform).getFn().getInputTypeDescriptor();
    }
    TypeDescriptor<?> type = TypeDescriptor.of(transform.getClass());
    return argument(argument(type, PTransform.class, 0), PCollection.class, 0);
  }

  private static Coder coderOf(Object value, Pipeline pipeline) {
    if (value instanceof Row) {
      return SchemaCoder.of(((Row) value).getSchema());
    }
    if (value instanceof KV) {
      KV pair = (KV) value;
      return KvCoder.of(coderOf(pair.getKey(), pipeline), coderOf(pair.getValue(), pipeline));
    }
    try {
      Coder coder = pipeline.getSchemaRegistry().getSchemaCoder(value.getClass());
      // Between fused steps nothing is encoded, so a bad input may not even fit its schema.
      CoderUtils.clone(coder, value);
      return coder;
    } catch (Exception noUsableSchema) {
      return new ByReference();
    }
  }

  /** Serves any class, since the elements never leave this process. */
  private static final class ByReference extends AtomicCoder<Object> {
    private static final List<Object> VALUES = new ArrayList<>();

    @Override
    public void encode(Object value, OutputStream out) throws IOException {
      synchronized (VALUES) {
        if (!VALUES.contains(value)) {
          VALUES.add(value);
        }
        VarInt.encode(VALUES.indexOf(value), out);
      }
    }

    @Override
    public Object decode(InputStream in) throws IOException {
      synchronized (VALUES) {
        return VALUES.get(VarInt.decodeInt(in));
      }
    }
  }

  private static final class GivenWindows extends NonMergingWindowFn<Object, IntervalWindow> {
    private final int index;

    GivenWindows(List windows) {
      synchronized (ByReference.VALUES) {
        index = ByReference.VALUES.size();
        ByReference.VALUES.add(windows);
      }
    }

    @Override
    public Collection<IntervalWindow> assignWindows(AssignContext context) {
      synchronized (ByReference.VALUES) {
        return (List) ByReference.VALUES.get(index);
      }
    }

    @Override
    public boolean isCompatible(WindowFn<?, ?> other) {
      return other instanceof GivenWindows;
    }

    @Override
    public Coder<IntervalWindow> windowCoder() {
      return IntervalWindow.getCoder();
    }

    @Override
    public WindowMappingFn<IntervalWindow> getDefaultWindowMappingFn() {
      throw new UnsupportedOperationException("The input cannot be a side input");
    }
  }

  /** An object of one of your classes: its fields as a map, or an enum's constant as text. */
  private static final class Sampled {
    final String className;
    final Object content;

    Sampled(String className, Object content) {
      this.className = className;
      this.content = content;
    }
  }

  /** Gives the value the type that your code declares for it. */
  private static Object rebuild(Object value, TypeDescriptor<?> type) throws Exception {
    Class<?> target = MethodType.methodType(type.getRawType()).wrap().returnType();
    if (target == Optional.class) {
      return Optional.ofNullable(rebuild(value, argument(type, Optional.class, 0)));
    } else if (value == null) {
      return null;
    } else if (value instanceof Sampled) {
      Sampled sampled = (Sampled) value;
      TypeDescriptor<?> actual = classNamed(sampled.className, type);
      return sampled.content instanceof Map
          ? newObject((Map) sampled.content, actual)
          : rebuild(sampled.content, actual);
    } else if (value instanceof KV) {
      return KV.of(
          rebuild(((KV) value).getKey(), argument(type, KV.class, 0)),
          rebuild(((KV) value).getValue(), argument(type, KV.class, 1)));
    } else if (value instanceof Collection && target != String.class) {
      return newCollection((Collection) value, type);
    } else if (value instanceof LinkedHashMap && target != String.class) {
      boolean isMap = target == Object.class || Map.class.isAssignableFrom(target);
      return isMap ? newMap((Map) value, type) : newObject((Map) value, classNamed("", type));
    }
    return target.isInstance(value) ? value : parse(value.toString(), target);
  }

  private static TypeDescriptor<?> argument(TypeDescriptor<?> type, Class<?> of, int index) {
    return of.isAssignableFrom(type.getRawType())
        ? type.resolveType(of.getTypeParameters()[index])
        : TypeDescriptor.of(Object.class);
  }

  private static Object parse(String text, Class<?> target) throws Exception {
    if (target == Character.class && text.length() == 1) {
      return text.charAt(0);
    }
    if (Date.class.isAssignableFrom(target)) {
      return target.getConstructor(long.class).newInstance(Instant.parse(text).getMillis());
    }
    for (Method method : target.getMethods()) {
      if (Modifier.isStatic(method.getModifiers())
          && method.getName().matches("valueOf|parse|fromString|of")
          && method.getParameterCount() == 1
          && method.getParameterTypes()[0].isInstance(text)) {
        method.setAccessible(true);
        return method.invoke(null, text);
      }
    }
    if (Number.class.isAssignableFrom(target)) {
      return target.getConstructor(String.class).newInstance(text);
    }
    throw new IllegalStateException("Cannot rebuild a " + target.getName() + " from " + text);
  }

  private static Object newCollection(Collection items, TypeDescriptor<?> type) throws Exception {
    if (type.isArray()) {
      Object array = Array.newInstance(type.getRawType().getComponentType(), items.size());
      int index = 0;
      for (Object item : items) {
        Array.set(array, index++, rebuild(item, type.getComponentType()));
      }
      return array;
    }
    Class<?>[] usual = {items.getClass(), LinkedHashSet.class, LinkedList.class, TreeSet.class};
    Collection copy = (Collection) empty(type, usual);
    for (Object item : items) {
      copy.add(rebuild(item, argument(type, Iterable.class, 0)));
    }
    return copy;
  }

  private static Object newMap(Map<?, ?> pairs, TypeDescriptor<?> type) throws Exception {
    Map copy = (Map) empty(type, LinkedHashMap.class, TreeMap.class);
    for (Map.Entry<?, ?> pair : pairs.entrySet()) {
      copy.put(
          rebuild(pair.getKey(), argument(type, Map.class, 0)),
          rebuild(pair.getValue(), argument(type, Map.class, 1)));
    }
    return copy;
  }

  private static Object empty(TypeDescriptor<?> type, Class<?>... usual) throws Exception {
    Class<?> target = type.getRawType();
    Optional<Class<?>> fit = Arrays.stream(usual).filter(target::isAssignableFrom).findFirst();
    return fit.orElse(target).getConstructor().newInstance();
  }

  /** Classes of yours, beside which others are looked for. */
  private static final LinkedHashSet<Class<?>> KNOWN = new LinkedHashSet<>(Arrays.asList(CLASSES));

  /** The class of that name which fits the declared type, or else the declared type. */
  private static TypeDescriptor<?> classNamed(String name, TypeDescriptor<?> declared) {
    Class<?> target = declared.getRawType();
    if (!target.getName().startsWith("java.")) {
      KNOWN.add(target);
    }
    boolean isAbstract = Modifier.isAbstract(target.getModifiers()) && !target.isEnum();
    if (!isAbstract && name.equals(target.getSimpleName())) {
      return declared;
    }
    for (Class<?> known : KNOWN) {
      String full = known.getName();
      String home = full.substring(0, full.lastIndexOf('.') + 1);
      String outer = full.substring(0, full.lastIndexOf('$') + 1);
      String generated = home + "AutoValue_" + full.substring(home.length()).replace('$', '_');
      boolean isIt = known == target || known.getSimpleName().equals(name);
      String[] guesses = {isIt ? generated : "", full + "$" + name, outer + name, home + name};
      for (String guess : guesses) {
        try {
          Class<?> found = Class.forName(guess, false, known.getClassLoader());
          if (found != target && target.isAssignableFrom(found)) {
            return TypeDescriptor.of(found);
          }
        } catch (ClassNotFoundException e) {
          continue;
        }
      }
    }
    if (isAbstract || target == Object.class) {
      throw new IllegalStateException("Add " + name + ".class to CLASSES, for a " + declared);
    }
    return declared;
  }

  private static Object newObject(Map<?, ?> values, TypeDescriptor<?> type) throws Exception {
    Class<?> target = type.getRawType();
    KNOWN.add(target);
    Map<Field, Object> fields = new LinkedHashMap<>();
    LinkedHashSet<Object> unplaced = new LinkedHashSet<>(values.keySet());
    for (Class<?> owner = target; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && unplaced.remove(field.getName())) {
          Object value = values.get(field.getName());
          fields.put(field, rebuild(value, type.resolveType(field.getGenericType())));
        }
      }
    }
    if (!unplaced.isEmpty()) {
      throw new IllegalStateException(target.getName() + " has no fields " + unplaced);
    }
    if (target.getSuperclass().getName().equals("java.lang.Record")) {
      Class<?>[] types = fields.keySet().stream().map(Field::getType).toArray(Class[]::new);
      return construct(target, types, fields.values().toArray());
    }
    Object built = blank(target);
    for (Map.Entry<Field, Object> field : fields.entrySet()) {
      field.getKey().setAccessible(true);
      field.getKey().set(built, field.getValue());
    }
    return built;
  }

  private static Object blank(Class<?> target) throws Exception {
    try {
      return construct(target, new Class<?>[0]);
    } catch (NoSuchMethodException e) {
      // As deserialization does, make it without a constructor.
      Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      unsafe.setAccessible(true);
      Method allocate = unsafe.getType().getMethod("allocateInstance", Class.class);
      return allocate.invoke(unsafe.get(null), target);
    }
  }

  private static Object construct(Class<?> target, Class<?>[] types, Object... values)
      throws Exception {
    Constructor<?> constructor = target.getDeclaredConstructor(types);
    constructor.setAccessible(true);
    return constructor.newInstance(values);
  }

  // dfpeek: always
  private static Element element(Object value) {
    return element(value, BoundedWindow.TIMESTAMP_MIN_VALUE);
  }

  private static Element element(Object value, Instant time, Object... windows) {
    Element element = new Element();
    element.value = value;
    // The direct runner takes nothing later.
    Instant latest = GlobalWindow.INSTANCE.maxTimestamp();
    element.time = time.isAfter(latest) ? latest : time;
    element.windows = Arrays.asList(windows);
    return element;
  }

  private static Instant at(Object time) {
    return new Instant(time);
  }

  // dfpeek: if FEATURE_WINDOWS
  private static Object window(Object start, Object end) {
    return new IntervalWindow(at(start), at(end));
  }

  // dfpeek: if FEATURE_TEXT
  /** Stands for a value that could not be rebuilt. */
  private static Object asText(String text) {
    return text;
  }

  // dfpeek: if JAVA_UTF8
  private static Object utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  // dfpeek: if JAVA_BASE64
  private static Object base64(String text) {
    return Base64.getDecoder().decode(text);
  }

  // dfpeek: if JAVA_LIST
  private static Object list(Object... items) {
    return new ArrayList<>(Arrays.asList(items));
  }

  // dfpeek: if JAVA_SET
  private static Object set(Object... items) {
    return new LinkedHashSet<>(Arrays.asList(items));
  }

  // dfpeek: if JAVA_BITS
  private static Object bitSet(Object... indexes) {
    BitSet bits = new BitSet();
    Arrays.stream(indexes).forEach(index -> bits.set((Integer) index));
    return bits;
  }

  // dfpeek: if JAVA_KV
  private static Object kv(Object key, Object value) {
    return KV.of(key, value);
  }

  // dfpeek: if JAVA_PAIRS
  private static Map map(Object... keysAndValues) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      map.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return map;
  }

  // dfpeek: if JAVA_OBJECT
  private static Object object(String className, Object... namesAndValues) {
    return new Sampled(className, map(namesAndValues));
  }

  // dfpeek: if JAVA_CONSTANT
  private static Object constant(String className, String text) {
    return new Sampled(className, text);
  }

  // dfpeek: if JAVA_TABLE_ROW
  private static Object tableRow(Object... namesAndValues) {
    TableRow row = new TableRow();
    row.putAll(map(namesAndValues));
    return row;
  }

  // dfpeek: if JAVA_PUBSUB
  private static Object pubsubMessage(Object... namesAndValues) {
    Map fields = map(namesAndValues);
    PubsubMessage message =
        new PubsubMessage(
            (byte[]) fields.get("payload"),
            (Map) fields.get("attributeMap"),
            (String) fields.get("messageId"),
            (String) fields.get("orderingKey"));
    String topic = (String) fields.get("topic");
    return topic == null ? message : message.withTopic(topic);
  }

  // dfpeek: if JAVA_KAFKA
  private static Object headers(Object pairs) {
    RecordHeaders headers = new RecordHeaders();
    for (KV<String, byte[]> pair : (List<KV<String, byte[]>>) pairs) {
      headers.add(pair.getKey(), pair.getValue());
    }
    return headers;
  }

  // dfpeek: if JAVA_ROW
  private static Object row(Object... namesTypesAndValues) {
    Schema.Builder schema = Schema.builder();
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < namesTypesAndValues.length; i += 3) {
      schema.addField((String) namesTypesAndValues[i], (FieldType) namesTypesAndValues[i + 1]);
      values.add(namesTypesAndValues[i + 2]);
    }
    return Row.withSchema(schema.build()).addValues(values).build();
  }

  private static FieldType rowType(Object... namesAndTypes) {
    Schema.Builder schema = Schema.builder();
    for (int i = 0; i < namesAndTypes.length; i += 2) {
      schema.addField((String) namesAndTypes[i], (FieldType) namesAndTypes[i + 1]);
    }
    return FieldType.row(schema.build());
  }

  private static FieldType nullable(FieldType type) {
    return type.withNullable(true);
  }

  // dfpeek: if JAVA_AVRO
  private static Object genericRecord(String schema, Object record) {
    return datum(new org.apache.avro.Schema.Parser().parse(schema), record);
  }

  /** The value as Avro's own reader gives it. Throws if it does not fit the schema. */
  private static Object datum(org.apache.avro.Schema schema, Object value) {
    if (value instanceof Sampled && ((Sampled) value).className.equals(schema.getName())) {
      value = ((Sampled) value).content;
    }
    switch (schema.getType()) {
      case UNION:
        for (org.apache.avro.Schema branch : schema.getTypes()) {
          try {
            return datum(branch, value);
          } catch (RuntimeException e) {
            continue;
          }
        }
        throw new IllegalStateException(value + " does not fit " + schema);
      case RECORD:
        GenericData.Record record = new GenericData.Record(schema);
        for (org.apache.avro.Schema.Field field : schema.getFields()) {
          record.put(field.pos(), datum(field.schema(), ((Map) value).get(field.name())));
        }
        return record;
      case ARRAY:
        List<Object> items = new ArrayList<>();
        ((List) value).forEach(item -> items.add(datum(schema.getElementType(), item)));
        return new GenericData.Array<>(schema, items);
      case MAP:
        Map<Object, Object> map = new LinkedHashMap<>();
        ((Map) value).forEach((k, v) -> map.put(text(schema, k), datum(schema.getValueType(), v)));
        return map;
      case ENUM:
        return new GenericData.EnumSymbol(schema, (String) value);
      case FIXED:
        return new GenericData.Fixed(schema, (byte[]) value);
      case BYTES:
        return ByteBuffer.wrap((byte[]) value);
      case STRING:
        return text(schema, value);
      case INT:
        return Integer.valueOf(((Number) value).toString());
      case LONG:
        return Long.valueOf(((Number) value).toString());
      case FLOAT:
        return ((Number) value).floatValue();
      case DOUBLE:
        return ((Number) value).doubleValue();
      case BOOLEAN:
        return ((Boolean) value).booleanValue();
      default:
        return Void.class.cast(value);
    }
  }

  private static Object text(org.apache.avro.Schema schema, Object value) {
    Utf8 text = new Utf8((String) value);
    return "String".equals(schema.getProp("avro.java.string")) ? value : text;
  }

  // dfpeek: if JAVA_CONCAT
  /** One string constant holds 65,535 bytes at most. */
  private static String concat(Object... pieces) {
    return String.join("", Arrays.copyOf(pieces, pieces.length, String[].class));
  }

  // dfpeek: if JAVA_JOINED
  /** One method holds 65,535 bytes at most, so long lists come in parts. */
  private static Object[] joined(Object[]... parts) {
    return Arrays.stream(parts).flatMap(Arrays::stream).toArray();
  }
  // dfpeek: always
}
