"""A million elements through steps so cheap that the cost of sampling is most visible."""

import apache_beam as beam
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

# The runner that dfpeek chooses. DirectRunner would download Prism.
with beam.Pipeline(FnApiRunner()) as pipeline:
    _ = (
        pipeline
        | beam.Create(range(1000))
        | beam.FlatMap(lambda block: range(block * 1000, block * 1000 + 1000))
        | beam.Map(lambda number: {"id": number, "quantity": number % 7})
        | beam.Filter(lambda order: order["quantity"])
        | beam.Map(lambda order: (order["id"] % 10, order["quantity"]))
        | beam.CombinePerKey(sum)
        | beam.Map(print)
    )
