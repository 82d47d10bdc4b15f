// Memory, disk and size limits, and crashes. Each precedes the lost worker that follows it.

{.name = "java-metaspace", .id = "out-of-memory", .role = CAUSE_KILLS,
 .patterns = "OutOfMemoryError: Metaspace|OutOfMemoryError: unable to create*native thread",
 .meaning = "The JVM ran out of memory for classes or threads.",
 .advice = "Look for clients, thread pools or class loaders that are created for each element or "
           "bundle. Create them in @Setup and close them in @Teardown."},

{.name = "gpu-memory", .id = "out-of-memory", .role = CAUSE_KILLS,
 .patterns = "CUDA out of memory|CUDA_ERROR_OUT_OF_MEMORY|OOM when allocating tensor",
 .meaning = "A GPU ran out of memory.",
 .advice = "Use smaller batches, load the model once for each worker, or lower {threads}."},

{.name = "launcher-memory", .id = "out-of-memory", .role = CAUSE_KILLS,
 .condition = is_from_launcher,
 .patterns = "OutOfMemory|MemoryError|out of memory",
 .meaning = "The template's launcher ran out of memory.",
 .advice = "Set --launcher-machine-type to a larger machine. The workers' machine type does not "
           "apply to the launcher."},

{.name = "memory", .id = "out-of-memory", .role = CAUSE_KILLS,
 .patterns = "out of memory|out-of-memory|OutOfMemory|MemoryError|ArrayMemoryError|OOMKilled|"
             "oom-kill|oom_kill|OOM killer|due to OOM|lack of memory|System OOM|"
             "measured GC thrashing|gc thrashing=true|Shutting down JVM|"
             "GC overhead limit exceeded|Cannot allocate memory|std::bad_alloc|"
             "low on resource: memory|insufficient memory for the Java Runtime",
 .meaning = "The workers ran out of memory.",
 .advice = "Set {machine_type} to a machine with more memory for each vCPU, or lower {threads}. "
           "Look for a hot key, a large side input, or a DoFn that gathers elements in memory."},

{.name = "disk", .id = "disk-full", .role = CAUSE_KILLS,
 .patterns = "No space left on device|DiskPressure|low on resource: ephemeral-storage|"
             "Disk quota exceeded",
 .meaning = "A worker's disk was full.",
 .advice = "Raise {disk_size}, or write less to local files and logs. The container image and "
           "installed packages use the same disk."},

{.name = "truncated-bytecode", .id = "disk-full", .role = CAUSE_KILLS,
 .patterns = "EOFError: marshal data too short",
 .meaning = "Python read a truncated bytecode file, which usually means that the worker's disk "
            "was full.",
 .advice = "Raise {disk_size}."},

{.name = "key-commit", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "KeyCommitTooLarge|Commit request for stage*is larger than",
 .meaning = "One key produced more output or state in a single commit than a streaming job "
            "allows.",
 .advice = "Use more keys or smaller windows, replace the grouping with a Combine, or add a "
           "Reshuffle where one element yields many."},

{.name = "pubsub-message-size", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "Pubsub publish requests are limited to|rejecting message over|"
             "Pubsub message*exceeds maximum",
 .meaning = "A message is over Pub/Sub's size limit.",
 .advice = "Publish smaller messages. The limit is 7 MB without Streaming Engine "
           "({streaming_engine}) and 10 MB with it."},

{.name = "element-size", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "exceeds maximum protobuf size|exceeds GRPC limit|"
             "Output element size exceeds the allowed limit|single element that is too large|"
             "Exception serializing message!|OutputTooLargeException",
 .meaning = "One element is over the size limit: 2 GB, or 80 MB with Streaming Engine.",
 .advice = "Split it into smaller elements, or store it in Cloud Storage and pass its path. Look "
           "for a step that turns a group's values into one list."},

{.name = "large-element", .id = "too-large", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Data output stream buffer size*exceeds|large element in a PCollection",
 .meaning = "An element is hundreds of megabytes in size, and can exhaust a worker's memory.",
 .advice = "Split it into smaller elements, or store it in Cloud Storage and pass its path."},

{.name = "shuffle-key", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "Shuffle key too large",
 .meaning = "An encoded key is over the size limit of a grouping.",
 .advice = "Group by a shorter key, such as a hash, and move the rest into the value."},

{.name = "source-splits", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "BoundedSource objects*larger than the allowable limit",
 .meaning = "A source was split into more parts than the legacy runner accepts.",
 .advice = "Use Runner v2 ({experiments}=use_runner_v2), or read the files with FileIO.match() "
           "and readMatches()."},

{.name = "status-report-size", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "workItems:reportStatus*Request payload size exceeds the limit|"
             "Request payload size exceeds the limit: 20971520",
 .meaning = "A request to Dataflow is over 20 MB, usually because a large graph reports many "
            "metrics.",
 .advice = "Use Runner v2 ({experiments}=use_runner_v2), or reduce the number of steps and "
           "counters."},

{.name = "job-graph-size", .id = "too-large", .role = CAUSE_BLOCKS_START,
 .patterns = "job graph is too large|"
             "size of*serialized JSON representation of the pipeline exceeds|"
             "Failed to create a workflow job: Invalid JSON payload|"
             "Request payload exceeds the allowable limit",
 .meaning = "The job's graph is over Dataflow's size limit.",
 .advice = "Move large data out of Create and out of DoFn fields, and avoid building steps in a "
           "long loop. {experiments}=upload_graph raises the limit."},

{.name = "options-size", .id = "too-large", .role = CAUSE_BLOCKS_START,
 .patterns = "staging file list exceeds size limit|resource.properties.metadata*is too large",
 .meaning = "The pipeline's options or its list of staged files do not fit in a VM's metadata.",
 .advice = "Stage fewer files, for example one uber JAR, or set "
           "{experiments}=no_display_data_on_gce_metadata."},

{.name = "spanner-mutations", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "transaction contains too many mutations|"
             "transaction exceeds the maximum total bytes-size",
 .meaning = "A Spanner transaction is over its size limit.",
 .advice = "Lower the write's maximum number of mutations or its batch size. Each secondary "
           "index adds mutations."},

{.name = "request-size", .id = "too-large", .role = CAUSE_KILLS,
 .patterns = "Request Entity Too Large|Request payload size exceeds the limit|"
             "RecordTooLargeException|Row size is larger than|Maximum allowed row size|"
             "message larger than max|gRPC message exceeds maximum size",
 .meaning = "A request or record is over the size limit of the service that receives it.",
 .advice = "Send smaller batches, and route oversized records to an error output. If submitting "
           "the job failed, its graph is too large."},

{.name = "native-crash", .id = "crash", .role = CAUSE_KILLS,
 .patterns = "Segmentation fault|segfault at|SIGSEGV|SIGABRT|SIGBUS|SIGILL|Fatal Python error|"
             "fatal error has been detected by the Java Runtime|core dumped|"
             "double free or corruption|fatal error: concurrent map|"
             "Check failure stack trace",
 .unless = "nil pointer dereference",
 .meaning = "The SDK process crashed, usually in native code.",
 .advice = "Find the library in the stack that was logged with the crash. Check that its version "
           "fits the image, and that threads do not share an object that is not thread-safe."},
