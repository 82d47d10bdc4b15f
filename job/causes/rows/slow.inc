// Steps that make no progress. These come first because their messages include a thread's stack.

{.name = "spanner-write-stuck", .id = "stuck", .role = CAUSE_SLOWS,
 .patterns = "Processing stuck in step SpannerIO.Write|Operation ongoing in step SpannerIO.Write",
 .meaning = "A Spanner write is stuck, often because its batches of mutations fill the workers' "
            "memory.",
 .advice = "Lower withGroupingFactor and withBatchSizeBytes on SpannerIO.write(), or add memory "
           "with {machine_type}."},

{.name = "jdbc-read-stuck", .id = "stuck", .role = CAUSE_SLOWS,
 .patterns = "Operation ongoing in*JdbcIO.Read",
 .meaning = "A JDBC read has been running one query for a long time.",
 .advice = "Read in more, smaller partitions, index the partition column, and set lowerBound and "
           "upperBound."},

{.name = "operation-ongoing", .id = "stuck", .role = CAUSE_SLOWS,
 .patterns = "Processing stuck|Operation ongoing",
 .meaning = "A step spent a long time on one element or bundle.",
 .advice = "Look for a call without a timeout in the step that the message names. Its stack "
           "shows where the thread is waiting."},

{.name = "element-timeout", .id = "timeout", .role = CAUSE_KILLS,
 .patterns = "Processing of an element in*has exceeded the specified timeout",
 .meaning = "One element took longer than the pipeline's element timeout, so its worker "
            "restarted.",
 .advice = "Give the step's external calls a timeout, or raise {element_timeout}."},

{.name = "hot-key", .id = "hot-key", .role = CAUSE_SLOWS,
 .patterns = "A hot key|Hot key detected",
 .meaning = "One key holds so many elements that it slows a step down.",
 .advice = "Spread that key's elements, for example with {fanout}. The warning names "
           "the key if {hot_key_logging} is set."},

{.name = "state-family", .id = "stuck", .role = CAUSE_SLOWS,
 .patterns = "Commit failed: computation*have the state family",
 .meaning = "The job cannot commit its state, which happens when a Flatten feeds a ParDo with a "
            "side input.",
 .advice = "Use Streaming Engine ({streaming_engine}), or apply the ParDo before the Flatten."},
