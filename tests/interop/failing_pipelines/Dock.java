package harbour;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;

/** A pipeline that fails in its own code. */
public class Dock {
  static class DockFn extends DoFn<String, Integer> {
    @ProcessElement
    public void processElement(@Element String berth, OutputReceiver<Integer> out) {
      out.output(Integer.parseInt(berth)); // fails here
    }
  }

  public static void main(String[] arguments) {
    Pipeline pipeline = Pipeline.create();
    pipeline.apply(Create.of("7", "north")).apply("Dock", ParDo.of(new DockFn()));
    pipeline.run().waitUntilFinish();
  }
}
