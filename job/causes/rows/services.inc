// What other services return: IAM, quotas, missing resources, schemas and connections.

{.name = "service-agent", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "service agent cannot access the worker service account",
 .meaning = "The Dataflow service agent may not use the worker service account.",
 .advice = "Grant roles/dataflow.serviceAgent to {service_agent}. If {worker_account} is in "
           "another project, also grant the agent roles/iam.serviceAccountTokenCreator on it."},

{.name = "worker-role", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "Permissions verification for|problem refreshing your credentials|"
             "failed to get response from UAS*PermissionDenied",
 .meaning = "The worker service account is missing, or lacks the worker role.",
 .advice = "Check that {worker_account} exists and is enabled, and grant it "
           "roles/dataflow.worker. Check that {service_agent} has roles/dataflow.serviceAgent."},

{.name = "api-disabled", .id = "api-disabled", .role = CAUSE_KILLS,
 .patterns = "Cloud APIs need to be enabled|has not been used in project*or it is disabled|"
             "SERVICE_DISABLED|accessNotConfigured|API has not fully initialized|"
             "API is not enabled|API has not been enabled",
 .meaning = "An API that the job needs is not enabled in the project.",
 .advice = "Enable {api} with gcloud services enable, wait a few minutes, and run the job again."},

{.name = "submitter-role", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "cannot act as service account|iam.serviceAccounts.actAs|"
             "user does not have write access to project|"
             "user does not have sufficient permissions on project",
 .meaning = "The account that submitted the request lacks a role.",
 .advice = "Grant it roles/dataflow.developer on the project, and roles/iam.serviceAccountUser "
           "on {worker_account}."},

{.name = "kms-permission", .id = "permission", .role = CAUSE_KILLS,
 .patterns = "cloudkms.cryptoKeyVersions.useTo",
 .meaning = "The job may not use its Cloud KMS key.",
 .advice = "Grant roles/cloudkms.cryptoKeyEncrypterDecrypter on the key to {worker_account} and "
           "to {service_agent}."},

{.name = "staged-package", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "Staged package*is inaccessible",
 .meaning = "The workers cannot read a staged file.",
 .advice = "Give {worker_account} read access to the staging bucket, and check that no lifecycle "
           "rule deletes its files."},

{.name = "temp-location", .id = "permission", .role = CAUSE_BLOCKS_START,
 .patterns = "Failed to write a file to temp location",
 .meaning = "The job cannot write to its temp location.",
 .advice = "Check that the bucket in {temp_location} exists, and grant roles/storage.objectAdmin "
           "on it to {worker_account}."},

{.name = "retention", .id = "policy", .role = CAUSE_KILLS,
 .patterns = "subject to bucket's retention policy|retentionPolicyNotMet",
 .meaning = "A bucket's retention policy forbids deleting or replacing the job's temporary files.",
 .advice = "Point {temp_location} and the output's temporary directory at a bucket without a "
           "retention policy."},

{.name = "storage-rename", .id = "permission", .role = CAUSE_KILLS,
 .patterns = "Unable to rename \"gs://|Unable to rename output files|Unable to delete temp files",
 .meaning = "The job could not rename or delete its temporary files.",
 .advice = "Grant roles/storage.objectAdmin on the bucket to {worker_account}, and check that "
           "the bucket has no retention policy."},

{.name = "pubsub-permission", .id = "permission", .role = CAUSE_KILLS,
 .patterns = "User not authorized to perform this action|GETTING_PUBSUB_SUBSCRIPTION_FAILED|"
             "CREATING_PUBSUB_SUBSCRIPTION_FAILED",
 .unless = "NOT_FOUND",
 .meaning = "The job may not use a Pub/Sub topic or subscription.",
 .advice = "Grant {worker_account} roles/pubsub.subscriber and roles/pubsub.viewer to read, or "
           "roles/pubsub.publisher to write. Reading a topic, or a timestamp attribute, creates "
           "a subscription and needs roles/pubsub.editor."},

{.name = "data-catalog", .id = "permission", .role = CAUSE_KILLS,
 .patterns = "Invalid table specification in Data Catalog",
 .meaning = "The job could not look up a table in Data Catalog.",
 .advice = "Enable the Data Catalog API, and grant roles/datacatalog.viewer to {worker_account}."},

{.name = "shuffle-quota", .id = "quota", .role = CAUSE_KILLS,
 .patterns = "shuffle size limit exceeded",
 .meaning = "The project's jobs hold more shuffle data than its quota allows.",
 .advice = "Run fewer large jobs at once, shuffle less data, or request more Dataflow Shuffle "
           "quota."},

{.name = "storage-egress", .id = "quota", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "too much egress bandwidth",
 .meaning = "The job reads from Cloud Storage faster than the project's bandwidth quota allows.",
 .advice = "Run it in the bucket's region, lower {max_workers}, or request more bandwidth."},

{.name = "storage-write-quota", .id = "quota", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Exceeds 'AppendRows throughput'|Exceeds 'CreateWriteStream requests'|"
             "Exceeds 'Concurrent connections'",
 .meaning = "The job exceeded a quota of the BigQuery Storage Write API.",
 .advice = "Use fewer write streams or a longer triggering frequency, or request more of {quota}."},

{.name = "rate-limit", .id = "quota", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "rateLimitExceeded|RATE_LIMIT_EXCEEDED|Exceeded rate limits|user QPS limit|"
             "429 Too Many Requests|TooManyRequests",
 .meaning = "A service is limiting the job's request rate.",
 .advice = "Dataflow retries these requests. If they persist, batch them, lower {max_workers}, "
           "or request more of {quota}."},

{.name = "service-quota", .id = "quota", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "quotaExceeded|Quota exceeded|exceeded quota|insufficient quota|RESOURCE_EXHAUSTED|"
             "ResourceExhausted",
 .meaning = "The project's quota for a service was used up.",
 .advice = "Request more of {quota}, or lower {max_workers}. BigQuery's streaming inserts have a "
           "higher quota without insert ids."},

{.name = "kafka-authorization", .id = "permission", .role = CAUSE_KILLS,
 .patterns = "TopicAuthorizationException|GroupAuthorizationException|"
             "SaslAuthenticationException|password authentication failed|Access denied for user|"
             "Login failed for user",
 .meaning = "A database or Kafka broker rejected the job's credentials.",
 .advice = "Check the user and secret in the connector's configuration, and that user's grants "
           "on the server."},

{.name = "local-file-permission", .id = "permission", .role = CAUSE_KILLS,
 .patterns = "[Errno 13] Permission denied|java.nio.file.AccessDeniedException: /|"
             "(Permission denied)",
 .meaning = "The worker's operating system denied access to a local file.",
 .advice = "Check the file's mode in the image, and write under /tmp. IAM is not involved."},

{.name = "iam", .id = "permission", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Permission denied|PERMISSION_DENIED|PermissionDenied|Permission *denied on|"
             "Access Denied|AccessDenied|Missing permissions|does not have storage.|"
             "does not have bigquery.|does not have serviceusage.|"
             "caller does not have permission|is missing IAM permission|"
             "Required '*.*' permission|403 Forbidden|HttpForbiddenError|exceptions.Forbidden",
 .meaning = "A service account lacks a permission.",
 .advice = "Grant {account} a role with {permission} on the resource that the message names."},

{.name = "launcher-job-file", .id = "launch-failed", .role = CAUSE_BLOCKS_START,
 .patterns = "Failed to read the job file",
 .meaning = "The template's launcher ended without writing a job.",
 .advice = "Run the pipeline with the launcher's arguments. Do not override the runner, project, "
           "region, job name or template location in code."},

{.name = "launcher-result-file", .id = "launch-failed", .role = CAUSE_BLOCKS_START,
 .patterns = "Failed to read the result file",
 .meaning = "The template's launcher left no result.",
 .advice = "Check that {worker_account} can pull the template's image and write to the staging "
           "bucket, then launch again."},

{.name = "bigquery-schema", .id = "schema-mismatch", .role = CAUSE_KILLS,
 .patterns = "Provided Schema does not match|no such field|Missing required field|"
             "Cannot convert value to|Required field*cannot be null|SchemaDoesntMatchException|"
             "SchemaTooNarrowException|Input schema has more fields than BigQuery schema|"
             "Errors found while processing rows|"
             "Invalid schema update|Array specified for non-repeated field|"
             "Repeated value added outside of an array|JSON table encountered too many errors|"
             "CSV table encountered too many errors|JSON parsing error in row|"
             "No schema specified on job or table|Could not convert value*Field:",
 .meaning = "Rows do not match the BigQuery table's schema.",
 .advice = "Change the rows or the table so that the field in the message agrees, and route the "
           "write's failed rows to an error output."},

{.name = "database-schema", .id = "schema-mismatch", .role = CAUSE_KILLS,
 .patterns = "Column not found in table|Invalid value for column|must not be NULL in table|"
             "does not specify a non-null value for|Unknown column '|ERROR: column*does not exist",
 .meaning = "Rows do not match the database table's columns.",
 .advice = "Change the rows or the table so that the column in the message agrees."},

{.name = "temp-file", .id = "not-found", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "No such object|Unable to expand file pattern",
 .meaning = "A Cloud Storage object is missing.",
 .advice = "Check its path. If it is a temporary or staged file, give each job its own "
           "{temp_location}, and check the bucket's lifecycle rules."},

{.name = "file", .id = "not-found", .role = CAUSE_KILLS,
 .patterns = "FileNotFoundError|FileNotFoundException|NoSuchFileException|No files matched spec|"
             "No files found based on the file pattern",
 .meaning = "A file is missing, or a file pattern matches nothing.",
 .advice = "Check the path. Workers cannot see the files of the machine that launched the job: "
           "put them in Cloud Storage or in the image."},

{.name = "resource", .id = "not-found", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Not found: Table|Not found: Dataset|table not found|since table*does not exist|"
             "Resource not found|specified bucket does not exist|Database not found|"
             "Instance not found|Subscription does not exist|UnknownTopicOrPartition|NOT_FOUND: |"
             "code = NotFound|exceptions.NotFound|HttpNotFoundError|404 Not Found",
 .meaning = "A table, topic, bucket or other resource does not exist.",
 .advice = "Check its name, project and location, and that it is created before the job uses it."},

{.name = "kafka-connection", .id = "network", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Timeout expired while fetching topic metadata|Broker may not be available|"
             "No resolvable bootstrap urls|not present in metadata after",
 .meaning = "The workers cannot reach the Kafka brokers.",
 .advice = "Check the bootstrap servers and the security protocol, and that the workers' "
           "subnetwork can reach each broker's advertised listener."},

{.name = "connection", .id = "network", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "Connection timed out|connect timed out|Connection refused|Network is unreachable|"
             "No route to host|failed to connect to all addresses|UnknownHostException|"
             "Name or service not known|Temporary failure in name resolution|"
             "Could not resolve host|no such host|dial tcp*i/o timeout|ConnectTimeout|"
             "Failed to establish a new connection|The connection attempt failed|"
             "Communications link failure|Cannot create PoolableConnectionFactory",
 .meaning = "The workers cannot connect to a server.",
 .advice = "Check that it is running, and that DNS, routes and firewall rules let the workers' "
           "subnetwork reach it. Workers without external IP addresses need Cloud NAT for the "
           "internet."},

{.name = "spanner-deadline", .id = "timeout", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "SpannerException: DEADLINE_EXCEEDED",
 .meaning = "A Spanner request exceeded its deadline.",
 .advice = "Check the instance's CPU load. Read in partitions, write smaller batches, or lower "
           "{max_workers}."},

{.name = "deadline", .id = "timeout", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "DEADLINE_EXCEEDED|DeadlineExceeded|Deadline Exceeded|SocketTimeoutException|"
             "Read timed out|ReadTimeout|TimeoutError|TimeoutException",
 .meaning = "A request did not finish before its deadline.",
 .advice = "Check the load on the service that was called. Send smaller requests, or raise the "
           "client's timeout."},
