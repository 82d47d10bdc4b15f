package example;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.values.KV;

/** Sums quantities by product. One order is malformed: dfpeek run -- mvn -q compile exec:java */
public class Orders {
  static class ParseOrderFn extends DoFn<String, KV<String, Integer>> {
    @ProcessElement
    public void parseOrder(@Element String line, OutputReceiver<KV<String, Integer>> output) {
      String[] fields = line.split(",");
      output.output(KV.of(fields[0], Integer.parseInt(fields[1])));
    }
  }

  public static void main(String[] arguments) {
    Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(arguments).create());
    pipeline
        .apply("ReadOrders", Create.of("tea,2", "coffee,1", "tea,5", "cocoa,three"))
        .apply("ParseOrder", ParDo.of(new ParseOrderFn()))
        .apply("SumByProduct", Sum.integersPerKey());
    pipeline.run().waitUntilFinish();
  }
}
