package com.northline.parcels;

import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.errorhandling.BadRecordRouter;

/** Reads a scan's weight, and routes a scan without one to Beam's bad-record output. */
public final class WeighScans extends DoFn<String, Integer> {
  public static int parseGrams(String scan) {
    return Integer.parseInt(scan.substring(scan.indexOf(',') + 1));
  }

  @ProcessElement
  public void processElement(
      @Element String scan, OutputReceiver<Integer> grams, MultiOutputReceiver outputs)
      throws Exception {
    try {
      grams.output(parseGrams(scan));
    } catch (NumberFormatException e) {
      BadRecordRouter.RECORDING_ROUTER.route(
          outputs, scan, StringUtf8Coder.of(), e, "Unable to read the weight");
    }
  }
}
