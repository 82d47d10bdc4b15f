// Why VMs, containers or a template's launcher did not start.

{.name = "launcher-polling", .id = "launch-failed", .role = CAUSE_BLOCKS_START,
 .patterns = "Timeout in polling result file",
 .meaning = "The template's launcher did not finish in time.",
 .advice = "Install the Python requirements in the template's image, not at launch, and do not "
           "wait for the pipeline in its main function. Check that the image keeps its "
           "entrypoint, that {worker_account} can pull it and write to the staging bucket, and "
           "that the subnetwork reaches Google's APIs."},

{.name = "launcher-stockout", .id = "no-machines", .role = CAUSE_BLOCKS_START,
 .patterns = "Failed to start the VM, launcher*RESOURCE_POOL_EXHAUSTED|"
             "Failed to start the VM, launcher*status code: UNAVAILABLE|"
             "Failed to start the VM, launcher*does not have enough resources",
 .meaning = "Compute Engine had no machine available for the template's launcher.",
 .advice = "Launch again with another --launcher-machine-type, or in another region. The "
           "workers' machine type does not apply to the launcher."},

{.name = "stockout", .id = "no-machines", .role = CAUSE_BLOCKS_START,
 .patterns = "RESOURCE_POOL_EXHAUSTED|does not have enough resources available|stockout",
 .meaning = "Compute Engine had no machines of this type free in the zone.",
 .advice = "Run the job again without {zone}, so that Dataflow picks the zone, or with another "
           "{machine_type} or region."},

{.name = "external-ip-policy", .id = "policy", .role = CAUSE_BLOCKS_START,
 .patterns = "constraints/compute.vmExternalIpAccess",
 .meaning = "An organization policy forbids VMs with external IP addresses.",
 .advice = "Set {private_ips}, and use a subnetwork with Private Google Access."},

{.name = "organization-policy", .id = "policy", .role = CAUSE_BLOCKS_START,
 .patterns = "constraints/compute.|constraints/gcp.|constraints/iam.|Constraint constraints/|"
             "violates constraint constraints/",
 .unless = "cannot act as service account",
 .meaning = "An organization policy forbids what the job needs.",
 .advice = "Change the job to satisfy {constraint}, or ask for an exception for the project."},

{.name = "service-perimeter", .id = "policy", .role = CAUSE_KILLS,
 .patterns = "prohibited by organization|vpcServiceControlsUniqueIdentifier",
 .meaning = "VPC Service Controls blocked a request across a service perimeter.",
 .advice = "Move the resource inside the perimeter, or add an egress rule for {worker_account}."},

{.name = "compute-quota", .id = "quota", .role = CAUSE_BLOCKS_START,
 .patterns = "QUOTA_EXCEEDED|insufficient quota(s)|Quota '*' exceeded. Limit|"
             "Exceeded limit 'QUOTA_|quota check has failed",
 .meaning = "The project's Compute Engine quota is too low for the job's VMs.",
 .advice = "Request more of {quota} in the job's region, stop other jobs, or lower "
           "{max_workers}. Workers need no quota of addresses with {private_ips}."},

{.name = "job-quota", .id = "quota", .role = CAUSE_BLOCKS_START,
 .patterns = "Dataflow quota error for jobs-per-project|Too many running jobs",
 .meaning = "The project runs as many Dataflow jobs as its quota allows.",
 .advice = "Wait for other jobs to end, or request a higher quota of concurrent jobs."},

{.name = "ip-space", .id = "network", .role = CAUSE_BLOCKS_START,
 .patterns = "IP_SPACE_EXHAUSTED|IP space of*is exhausted",
 .meaning = "The subnetwork has no free IP addresses.",
 .advice = "Expand its range, choose another with {subnetwork}, or lower {max_workers}."},

{.name = "private-google-access", .id = "network", .role = CAUSE_BLOCKS_START,
 .patterns = "does not have Private Google Access",
 .meaning = "The workers have no external IP addresses, and their subnetwork cannot reach "
            "Google's APIs.",
 .advice = "Enable Private Google Access on the subnetwork."},

{.name = "shared-vpc-permission", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "Required 'compute.subnetworks.|Required 'compute.networks.",
 .meaning = "The Dataflow service agent may not use the subnetwork.",
 .advice = "In the host project, grant roles/compute.networkUser on the subnetwork to "
           "{service_agent}."},

{.name = "shared-vpc-attachment", .id = "network", .role = CAUSE_BLOCKS_START,
 .patterns = "Cross-project references for this resource are not allowed",
 .meaning = "The job's project is not attached to the Shared VPC that owns the subnetwork.",
 .advice = "Ask a Shared VPC administrator to attach it to the host project."},

{.name = "subnetwork", .id = "network", .role = CAUSE_BLOCKS_START,
 .patterns = "Invalid subnetwork specified|is not accessible to Dataflow|networkInterfaces[0]|"
             "same region as the subnetwork|must specify a subnet if the network",
 .meaning = "The job's network or subnetwork is missing, malformed or in another region.",
 .advice = "Set {subnetwork} to regions/REGION/subnetworks/NAME in the job's region, or to the "
           "full URL for a Shared VPC. Check that {service_agent} may use it."},

{.name = "worker-firewall", .id = "network", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Rpc to*:12345 completed with error|Rpc to*:12346 completed with error|"
             "RPC timed out when*talking to|Server unresponsive|:12345: Failed to connect|"
             "firewall rules that open",
 .meaning = "The workers cannot reach each other.",
 .advice = "Allow TCP ports 12345 and 12346 between VMs with the network tag dataflow. If that "
           "rule exists, the shuffle is overloaded: add workers or raise {disk_size}."},

{.name = "accelerator", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "guest accelerators do not support live migration",
 .meaning = "The machine type has GPUs, but the job did not request them.",
 .advice = "Add the service option worker_accelerator, or choose a machine without GPUs in "
           "{machine_type}."},

{.name = "disk-type", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "Failed to attach disk|features are not compatible for creating instance|"
             "disk type cannot be used by",
 .meaning = "The workers' disk type does not fit their machine type.",
 .advice = "Set {disk_type} to a type that the machine supports, such as pd-ssd for C3."},

{.name = "machine-type", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "Unable to get machine type information|Machine type with name*does not exist",
 .meaning = "The workers' machine type does not exist in the zone.",
 .advice = "Correct {machine_type}, or choose a zone that offers it with {zone}."},

{.name = "image-architecture", .id = "container", .role = CAUSE_BLOCKS_START,
 .patterns = "exec format error|no match for platform in manifest",
 .meaning = "The container image was built for another CPU architecture.",
 .advice = "Build it for the workers' platform, for example with docker build --platform "
           "linux/amd64."},

{.name = "vulnerability-scan", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "containeranalysis.occurrences.list",
 .meaning = "Dataflow could not read the image's vulnerability scan.",
 .advice = "Enable the Container Analysis API, and allow containeranalysis.occurrences.list."},

{.name = "image-pull", .id = "container", .role = CAUSE_BLOCKS_START,
 .patterns = "ImagePullBackOff|ErrImagePull|Unable to pull container image|"
             "Image pull request failed|pull access denied|manifest unknown|"
             "manifest for*not found|Failed to pull image|failed to pull and unpack image|"
             "PullImage from image service failed|InvalidImageName|pull rate limit|"
             "gcr.io/*Service Unavailable|pkg.dev/*Service Unavailable|"
             "docker.io/*Service Unavailable|Get http*/v2/*: Service Unavailable",
 .meaning = "The container image could not be pulled.",
 .advice = "Check the name and tag in {container_image}, that {worker_account} has "
           "roles/artifactregistry.reader on the repository, and that the workers can reach the "
           "registry."},
