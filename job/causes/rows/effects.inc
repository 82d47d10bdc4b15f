// What Dataflow reports when it does not know the reason. Any row above is more specific.

{.name = "launcher", .id = "launch-failed", .role = CAUSE_BLOCKS_START,
 .patterns = "Template launch failed|launcher container|launcher VM|"
             "Failed to start the VM, launcher",
 .meaning = "The template's launcher failed before the pipeline was built.",
 .advice = "The launcher's log has the cause, often a missing parameter or an error in the "
           "pipeline's main function. To read it: {logs} launcher"},

{.name = "container-restart", .id = "container", .role = CAUSE_BLOCKS_START,
 .patterns = "CrashLoopBackOff|Error syncing pod|failed to \"StartContainer\"|"
             "Failed to start container|SDK harnesses are not healthy",
 .meaning = "A container on the workers did not start, or keeps exiting.",
 .advice = "The logs worker-startup and docker show why, often at INFO. A custom image "
           "({container_image}) must run /opt/apache/beam/boot as its entrypoint. "
           "To read the first: {logs} worker-startup"},

{.name = "quota-or-policy", .id = "quota", .role = CAUSE_IS_EFFECT,
 .patterns = "project quota may have been exceeded",
 .meaning = "Compute Engine did not create the workers, because of a quota or a policy.",
 .advice = "The VM Instance log in Cloud Logging says which. Check the region's quotas of CPUs, "
           "disks and addresses, and the organization's constraints."},

{.name = "no-workers", .id = "workers-not-started", .role = CAUSE_IS_EFFECT,
 .patterns = "Startup of the worker pool|no worker activity has been seen|"
             "failed to bring up any of the desired|job appears to be stuck",
 .meaning = "The workers did not start.",
 .advice = "The logs worker-startup and kubelet show why; often a dependency cannot be "
           "installed, or the workers cannot reach Google's APIs. If no VM was created, look at "
           "the project's quota and policies. To read the first log: {logs} worker-startup"},

{.name = "unresponsive-sdk", .id = "worker-lost", .role = CAUSE_IS_EFFECT,
 .patterns = "Unable to retrieve status info from SDK harness|"
             "appears to be permanently unresponsive",
 .meaning = "The SDK process stopped responding.",
 .advice = "In Python, look for a native extension that holds the GIL for minutes. Otherwise "
           "check the workers' memory and CPU, and lower {threads}."},

{.name = "lost-worker", .id = "worker-lost", .role = CAUSE_IS_EFFECT,
 .patterns = "lost contact with the service|Timed out waiting for an update from the worker|"
             "SDK harness*disconnected|SDK disconnect|Data channel closed|has been reported dead",
 .meaning = "A worker, or its SDK process, stopped answering.",
 .advice = "Most often it ran out of memory or crashed in native code. Look at the job's memory "
           "chart, and at the logs system and kubelet. For more memory, change {machine_type}. "
           "To read the first log: {logs} system"},
