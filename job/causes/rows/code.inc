// Dependencies, serialization and the pipeline's own configuration.

{.name = "native-library", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "FATAL ERROR in native method|UnsatisfiedLinkError|cannot open shared object file|"
             "version `GLIBC",
 .meaning = "A native library is missing from the workers or could not be loaded.",
 .advice = "Install it in a custom image ({container_image}). Keep signed libraries such as "
           "Conscrypt out of an uber JAR."},

{.name = "pkg-resources", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "No module named 'pkg_resources'",
 .meaning = "A package needs pkg_resources, which setuptools 82 removed.",
 .advice = "Upgrade that package, or pin setuptools<82 in setup_requires and in the image."},

{.name = "setuptools-packaging", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "TypeError: canonicalize_version()|canonicalize_version() got an unexpected",
 .meaning = "The installed setuptools needs a newer version of the package packaging.",
 .advice = "Require packaging>=25.0 where the pipeline is launched."},

{.name = "launcher-module", .id = "dependency", .role = CAUSE_KILLS,
 .condition = is_from_launcher,
 .patterns = "ModuleNotFoundError|No module named",
 .meaning = "A Python module is missing from the template's image.",
 .advice = "Install {module} in the image, with pip install in its Dockerfile, and build the "
           "template again."},

{.name = "python-module", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "ModuleNotFoundError|No module named",
 .meaning = "A Python module is not installed where the pipeline runs.",
 .advice = "If {module} is your own code, package it and pass {setup_file}. Otherwise list it in "
           "{requirements_file}, or install it in a custom image ({container_image})."},

{.name = "sdk-version", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "SystemError: unknown opcode|bad marshal data|"
             "Pipeline construction environment and pipeline runtime environment are not compatible|"
             "sdk_worker_main.py: error:|TypeError: code() takes|TypeError: code expected|"
             "TypeError: code() argument|unsupported pickle protocol|"
             "Can't get attribute '_create_code'",
 .meaning = "The workers' Python or Beam version differs from the one that launched the job.",
 .advice = "Use the same minor version of Python, and the same version of Beam, at launch and in "
           "{container_image}."},

{.name = "python-version-conflict", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "ImportError|cannot import name|numpy.dtype size changed, may indicate|"
             "Descriptors cannot*be created directly|Detected incompatible Protobuf Gencode|"
             "pkg_resources.DistributionNotFound|ContextualVersionConflict",
 .meaning = "The installed Python packages have incompatible versions.",
 .advice = "Pin the versions that work locally in {requirements_file} or in a custom image, and "
           "run pip check there."},

{.name = "pip-network", .id = "network", .role = CAUSE_BLOCKS_START,
 .patterns = "pip._vendor.urllib3*Network is unreachable|pip._vendor.urllib3*timed out",
 .meaning = "pip cannot reach the package index.",
 .advice = "Workers without external IP addresses need Cloud NAT. Or install the packages in a "
           "custom image ({container_image})."},

{.name = "pip-install", .id = "dependency", .role = CAUSE_BLOCKS_START,
 .patterns = "pip install failed|Failed to install packages|failed to install requirements|"
             "failed to install workflow|Could not find a version that satisfies|"
             "No matching distribution found|ResolutionImpossible|have conflicting dependencies|"
             "not a valid editable requirement|ERROR: Invalid requirement|Failed building wheel|"
             "Could not build wheels|subprocess-exited-with-error|metadata-generation-failed|"
             "not a supported wheel on this platform|"
             "Command*setup.py*returned non-zero exit status|"
             "Command*'pip',*returned non-zero exit status",
 .meaning = "pip could not install the pipeline's dependencies.",
 .advice = "Correct the requirement that pip names, in {requirements_file} or {setup_file}. "
           "Installing the packages in a custom image ({container_image}) avoids this step."},

{.name = "expansion-jar", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "Unable to fetch remote job server jar|maven*HTTP Error 403|HTTP Error 403*maven",
 .meaning = "The JAR of a cross-language transform could not be downloaded.",
 .advice = "Put it in /root/.apache_beam/cache/jars in the image, or allow access to Maven "
           "Central. If Maven Central returned 403, use Beam 2.69 or later."},

{.name = "filesystem", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "Unable to get filesystem from specified path|No filesystem found for scheme",
 .meaning = "Beam has no file system for the path's scheme.",
 .advice = "Check the path. Python needs apache-beam[gcp] in the image; a Java uber JAR must "
           "merge the META-INF/services files."},

{.name = "java-version", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "UnsupportedClassVersionError",
 .meaning = "The code was compiled for a newer Java than the one that runs it.",
 .advice = "Compile with a lower --release, or use an image with that version of Java."},

{.name = "java-initializer", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "NoClassDefFoundError: Could not initialize class",
 .meaning = "A class is unusable because its static initializer failed earlier.",
 .advice = "Find the first ExceptionInInitializerError in the worker logs. Conflicting library "
           "versions are a common reason."},

{.name = "java-class", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "NoClassDefFoundError|ClassNotFoundException|Could not find or load main class|"
             "No suitable driver|Cannot load JDBC driver class",
 .meaning = "A Java class is missing from the classpath.",
 .advice = "Add the library that holds {class} to the staged JARs. Check that its scope is not "
           "provided or test, and that shading keeps it."},

{.name = "java-version-conflict", .id = "dependency", .role = CAUSE_KILLS,
 .patterns = "NoSuchMethodError|NoSuchFieldError|AbstractMethodError|"
             "IncompatibleClassChangeError|IllegalAccessError|java.lang.VerifyError|"
             "java.lang.LinkageError",
 .meaning = "The classpath holds incompatible versions of a Java library.",
 .advice = "Give every Beam artifact one version, and import "
           "beam-sdks-java-google-cloud-platform-bom. mvn dependency:tree shows the conflict."},

{.name = "java-module", .id = "configuration", .role = CAUSE_KILLS,
 .patterns = "InaccessibleObjectException|does not \"opens",
 .meaning = "A library uses reflection on a JDK package that Java 17 and later keep closed.",
 .advice = "Open the package that the message names with "
           "--jdkAddOpenModules=MODULE/PACKAGE=ALL-UNNAMED."},

{.name = "main-session", .id = "dependency", .role = CAUSE_KILLS,
 .condition = may_lack_main_session,
 .patterns = "NameError",
 .unless = "Did you mean",
 .meaning = "A name is not defined on the worker, which does not get the main module's globals "
            "by default.",
 .advice = "If {name} is imported or defined at the top of the main file, pass "
           "--save_main_session, or import it inside the function. Otherwise check its spelling."},

{.name = "unpickling", .id = "serialization", .role = CAUSE_KILLS,
 .patterns = "AttributeError: Can't get attribute|Can't get attribute*on <module|UnpicklingError|"
             "Could not load main session",
 .meaning = "The worker could not unpickle a function or object.",
 .advice = "Define it in a module that {setup_file} installs, or pass --save_main_session. Use "
           "the same library versions at launch and on the workers."},

{.name = "pickling", .id = "serialization", .role = CAUSE_KILLS,
 .patterns = "PicklingError|TypeError: cannot pickle|TypeError: can't pickle|"
             "AttributeError: Can't pickle|AttributeError: Can't get local object|"
             "Pickling client objects is explicitly not supported|Unable to pickle fn|"
             "no default __reduce__ due to",
 .meaning = "A function or element holds an object that cannot be pickled.",
 .advice = "Create clients, connections and locks in the DoFn's setup(), not in __init__ or as "
           "globals, and keep them out of elements."},

{.name = "pickler-frame", .id = "serialization", .role = CAUSE_KILLS,
 .condition = is_raised_in_pickler,
 .patterns = "Error|RecursionError|TypeError|AttributeError|KeyError|ValueError|EOFError",
 .meaning = "Beam could not pickle or unpickle the pipeline's code.",
 .advice = "Use the same versions of Python, Beam and the pickle library at launch and on the "
           "workers, and create clients in the DoFn's setup()."},

{.name = "java-serialization", .id = "serialization", .role = CAUSE_KILLS,
 .patterns = "NotSerializableException|InvalidClassException|"
             "IllegalArgumentException: unable to serialize|"
             "IllegalArgumentException: unable to deserialize|StreamCorruptedException",
 .meaning = "Java could not serialize or deserialize a function or element.",
 .advice = "Make clients transient fields that @Setup creates, and avoid anonymous classes that "
           "capture their enclosing object. Use the same JARs at launch and on the workers."},

{.name = "coder", .id = "serialization", .role = CAUSE_KILLS,
 .patterns = "CoderException|Unable to return a default Coder|CannotProvideCoderException|"
             "NonDeterministicException|Unable to deterministically encode|"
             "keyCoder of a GroupByKey must be deterministic|KryoException",
 .meaning = "An element does not fit its PCollection's coder.",
 .advice = "Set a coder or type hint that matches what the step outputs. Nulls need a nullable "
           "coder, and keys a deterministic one."},

{.name = "go-registration", .id = "serialization", .role = CAUSE_KILLS,
 .patterns = "not found in registry|Failed to find*in the symbol table|failed to decode*userfn",
 .meaning = "The Go worker cannot look up a function or type by its name.",
 .advice = "Register it in an init() function with the package register, and call beam.Init() "
           "before building the pipeline."},

{.name = "sharding-spec", .id = "configuration", .role = CAUSE_KILLS,
 .patterns = "are reserved sharding specs",
 .meaning = "A file path contains @* or @ and a number, which Dataflow reserves.",
 .advice = "Remove that from {temp_location} or the file pattern."},

{.name = "location-mismatch", .id = "configuration", .role = CAUSE_KILLS,
 .patterns = "Cannot read and write in different locations",
 .meaning = "The source, the destination and the temp bucket are not in one location.",
 .advice = "Point {temp_location} at a bucket in the dataset's location. A multi-region differs "
           "from the regions within it."},

{.name = "pubsub-attribute", .id = "configuration", .role = CAUSE_KILLS,
 .patterns = "attribute key that is not valid|Invalid extensions name: googclient",
 .meaning = "A published message has an attribute whose key starts with goog, which Pub/Sub "
            "reserves.",
 .advice = "Remove attributes such as googclient_deliveryattempt before publishing."},

{.name = "write-truncate", .id = "configuration", .role = CAUSE_KILLS,
 .patterns = "WRITE_TRUNCATE is not supported for an unbounded",
 .meaning = "A streaming pipeline cannot truncate a BigQuery table.",
 .advice = "Use WRITE_APPEND."},

{.name = "managed-transform", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "unable to process managed transform",
 .meaning = "Dataflow could not upgrade a Managed I/O transform.",
 .advice = "Check that transform's configuration. The logs managed-transforms-worker and "
           "managed-transforms-worker-startup have the details. To read the first: "
           "{logs} managed-transforms-worker"},

{.name = "update-compatibility", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "new job is not compatible with|The Coder or type for step*has changed|"
             "new job is missing steps",
 .meaning = "The replacement job is not compatible with the job that it updates.",
 .advice = "Map renamed steps with {name_mapping}. If a coder or state changed, drain the old "
           "job and start a new one."},

{.name = "kms-region", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "KMS key can't protect resources for this job",
 .meaning = "The Cloud KMS key is not in the job's region.",
 .advice = "Use a key in that region, given by its full name. Global and multi-region keys are "
           "not supported."},

{.name = "pipeline-option", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "template parameters are invalid|flag provided but not defined|"
             "Missing required value for [|missing a property named|"
             "error: the following arguments are required|error: unrecognized arguments|"
             "Pipeline has validations errors|Missing required values:|in an unrecognized zone|"
             "IllegalArgumentException: Missing required values",
 .meaning = "A pipeline option or template parameter is missing, unknown or invalid.",
 .advice = "Correct the one that the message names. A template accepts only the parameters in "
           "its metadata."},

{.name = "pipeline-graph", .id = "configuration", .role = CAUSE_BLOCKS_START,
 .patterns = "TypeCheckError: *type hint violation|Method ProcessElement in DoFn*is missing|"
             "GroupByKey cannot be applied to non-bounded|"
             "GroupByKey cannot be applied to an unbounded",
 .meaning = "Beam rejected the pipeline while building its graph.",
 .advice = "Correct the types, signature or windowing of the transform that the message names."},

{.name = "job-update-request", .id = "configuration", .role = CAUSE_SLOWS,
 .patterns = "field mask specifies an update for the field|API does not recognize the value|"
             "Cannot update both state and mask|Workflow modification failed",
 .meaning = "Dataflow rejected a request to change or archive the job.",
 .advice = "Archive a job only after it has ended, in a request of its own, with the property "
           "archived set to true or false."},

{.name = "tls-certificate", .id = "configuration", .role = CAUSE_KILLS,
 .is_retried = true,
 .patterns = "unable to find valid certification path|PKIX path building failed|"
             "CERTIFICATE_VERIFY_FAILED|certificate signed by unknown authority",
 .meaning = "The workers do not trust a server's TLS certificate.",
 .advice = "Add its root CA to the workers' trust store. The Splunk template takes it in "
           "rootCaCertificatePath."},
