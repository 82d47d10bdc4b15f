// What healthy jobs log too. These precede the rows whose general words they contain.

{.name = "stale-lease", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "Unable to update setup work item|Update range task returned|"
             "Assuming lost lease for work",
 .meaning = "A worker reported on work whose state had already changed.",
 .advice = "No action is needed."},

{.name = "reassigned-work", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "token mismatch for key|KeyTokenInvalidException|WorkItemCancelledException|"
             "Work item cancelled for key|work is no longer active on the backend",
 .meaning = "Work moved to another worker, as it does during autoscaling, and is retried there.",
 .advice = "No action is needed."},

{.name = "empty-split", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "Empty split returned|Continuing to process work-id*without splitting",
 .meaning = "Dataflow tried to split work that had already finished.",
 .advice = "No action is needed."},

{.name = "progress-report", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "Error reporting workitem progress update",
 .meaning = "One progress report failed, and the work continued.",
 .advice = "No action is needed."},

{.name = "pubsub-backlog", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "unable to determine the backlog for Pub/Sub",
 .meaning = "Pub/Sub did not report a subscription's backlog for a short time.",
 .advice = "No action is needed."},

{.name = "pubsub-publish-retry", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "transient errors publishing to topic",
 .meaning = "Publishing to Pub/Sub failed briefly, and Dataflow retries it.",
 .advice = "No action is needed."},

{.name = "log-throttling", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "Throttling logger",
 .meaning = "A worker logged faster than its limit, so some of its log entries were dropped.",
 .advice = "No action is needed."},

{.name = "harness-update", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "container image of this job's workers will be ready for update",
 .meaning = "Dataflow will update the runner's own container, with a short pause.",
 .advice = "No action is needed."},

{.name = "guest-agent", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "LookupEffectiveGuestPolicies|OSConfigAgent|GCEGuestAgent",
 .meaning = "An agent of the VM's operating system failed at a task that the job does not use.",
 .advice = "No action is needed."},

{.name = "kernel-boot", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "Can not allocate sha384|Unprivileged eBPF is enabled|"
             "Failed to find module 'autofs4'",
 .unless = "Failed to attach disk",
 .meaning = "The VM's kernel logs this when it boots.",
 .advice = "No action is needed."},

{.name = "kubelet-startup", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "Error initializing dynamic plugin prober|Skipping pod synchronization|"
             "container runtime status check may not have completed|"
             "pleg has yet to be successful|Image garbage collection failed once|"
             "invalid capacity 0 on image filesystem|unable to find data in memory cache|"
             "Container runtime network not ready|cni plugin not initialized|"
             "failed to load cni during init|Eviction manager: failed to get summary stats|"
             "Failed to get the info of the filesystem|Nameserver limits|"
             "ContainerStatus from runtime service failed|DeleteContainer returned error|"
             "Failed to ensure lease exists|No api server defined|Unable to read config path|"
             "failed to initialize a tracing processor",
 .meaning = "The kubelet or container runtime logs this while a worker starts or stops.",
 .advice = "No action is needed."},

{.name = "sdk-notice", .id = "harmless", .role = CAUSE_IS_HARMLESS,
 .patterns = "SLF4J: |SLF4J(W)|illegal reflective access|Picked up JAVA_TOOL_OPTIONS|"
             "Discarding unparseable args|Discarding invalid overrides|"
             "Running pip as the 'root' user|new release of pip|You are using pip version|"
             "pip's dependency resolver does not currently take into account|"
             "All log messages before absl::InitializeLog|was not shutdown properly!!!|"
             "No session file found|Could not load dynamic library 'libcud|"
             "Could not load dynamic library 'libnv|Unable to register cuDNN factory|"
             "Unable to register cuFFT factory|Unable to register cuBLAS factory",
 .meaning = "The SDK or one of its libraries logs this notice in healthy jobs too.",
 .advice = "No action is needed."},
