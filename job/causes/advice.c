// Expands the {placeholders} in a cause's advice for one job and one message.
#include "job/causes/advice.h"

#include "base/pattern.h"
#include "job/api_json.h"
#include "job/causes/causes.h"
#include "job/template.h"

#include <assert.h>

constexpr size_t MAX_CAPTURE_SEARCH_BYTES = 64 * 1024;

typedef enum { LAUNCH_DIRECT, LAUNCH_CLASSIC_TEMPLATE, LAUNCH_FLEX_TEMPLATE } LaunchKind;

// Where a spelling is nullptr, Go uses Python's and a template uses its SDK's.
typedef struct {
    const char *placeholder, *neutral, *python, *java, *go, *classic, *flex;
} OptionSpelling;

static const OptionSpelling spellings[] = {
    {"machine_type", "the worker machine type", "--machine_type", "--workerMachineType",
     .go = "--worker_machine_type", .classic = "--worker-machine-type",
     .flex = "--worker-machine-type"},
    {"max_workers", "the maximum number of workers", "--max_num_workers", "--maxNumWorkers",
     .classic = "--max-workers", .flex = "--max-workers"},
    {"zone", "the worker zone option", "--worker_zone", "--workerZone", .classic = "--worker-zone",
     .flex = "--worker-zone"},
    {"subnetwork", "the subnetwork option", "--subnetwork", "--subnetwork",
     .classic = "--subnetwork", .flex = "--subnetwork"},
    {"private_ips", "the option that disables public IPs", "--no_use_public_ips",
     "--usePublicIps=false", .classic = "--disable-public-ips", .flex = "--disable-public-ips"},
    {"temp_location", "the temp location", "--temp_location", "--tempLocation",
     .classic = "--staging-location", .flex = "--temp-location"},
    {"streaming_engine", "a pipeline option", "--enable_streaming_engine",
     "--enableStreamingEngine", .classic = "--enable-streaming-engine",
     .flex = "--enable-streaming-engine"},
    {"experiments", "--experiments", "--experiments", "--experiments",
     .classic = "--additional-experiments", .flex = "--additional-experiments"},
    {"name_mapping", "a transform name mapping", "--transform_name_mapping",
     "--transformNameMapping", .classic = "--transform-name-mappings",
     .flex = "--transform-name-mappings"},
    {"threads", "the number of worker harness threads", "--number_of_worker_harness_threads",
     .java = "--numberOfWorkerHarnessThreads"},
    {"disk_size", "the workers' disk size", "--disk_size_gb", .java = "--diskSizeGb"},
    {"disk_type", "the workers' disk type", "--worker_disk_type", "--workerDiskType",
     .go = "--disk_type"},
    {"container_image", "the SDK container image option", "--sdk_container_image",
     .java = "--sdkContainerImage"},
    {"element_timeout", "the element processing timeout", "--element_processing_timeout_minutes",
     "--elementProcessingTimeoutMinutes", .go = "--element_processing_timeout"},
    {"hot_key_logging", "the hot key logging option", "--enable_hot_key_logging",
     "--hotKeyLoggingEnabled", .go = "--dataflow_service_options=enable_hot_key_logging"},
    {"fanout", "a combiner with fan-out", "CombinePerKey.with_hot_key_fanout",
     "Combine.PerKey.withHotKeyFanout", .go = "a random key suffix and a second combine"},
    {"setup_file", "--setup_file", .flex = "FLEX_TEMPLATE_PYTHON_SETUP_FILE (--setup_file)"},
    {"requirements_file", "--requirements_file", .flex = "FLEX_TEMPLATE_PYTHON_REQUIREMENTS_FILE"},
};

// A name taken from the message. Each regex matches only characters that are safe to print.
typedef struct {
    const char *placeholder, *regex, *prefix, *fallback;
} AdviceCapture;

#define ACCOUNT_REGEX "\\b[\\w.-]{1,64}@[\\w.-]{1,80}\\.gserviceaccount\\.com"

static const AdviceCapture captures[] = {
    {"module", "No module named \\W{0,3}\\K[\\w.]{1,100}", "", "the module"},
    {"name", "NameError: (?:global )?name \\W{1,3}\\K\\w{1,100}", "", "the name"},
    {"class", "(?:NoClassDefFoundError|ClassNotFoundException): \\K[\\w./$]{1,200}", "",
     "the class"},
    {"constraint", "constraints/\\w{1,40}\\.\\w{1,100}", "", "the constraint in the message"},
    {"api", "apis/api/\\K\\w{1,40}\\.googleapis\\.com", "", "the API that the job uses"},
    {"quota", "(?:Quota|Exceeded limit|Exceeds|quota metric) \\\\?'\\K[\\w -]{1,80}", "the quota ",
     "the quota that the message names"},
    {"permission",
     "(?:[Pp]ermissions?:?|Required|does not have) \\W{0,3}\\K[a-z]{2,40}\\.\\w{2,40}\\.\\w{2,40}",
     "", "the missing permission"},
};

typedef struct {
    const Job *job;
    Slice text;
    Arena arena;
} AdviceContext;

static Slice get_option(const Job *job, const char *java_name, const char *python_name) {
    Slice value = api_get_text(job_get_options(job), java_name);
    return value.size ? value : api_get_text(job_get_options(job), python_name);
}

static LaunchKind get_launch_kind(const Job *job) {
    Slice label = api_get_text(job->resource, "labels.goog-dataflow-provided-template-type");
    Slice location = get_option(job, "templateLocation", "template_location");
    if (slice_equal(label, S("flex")) || slice_contains(location, S("/template_launches/")))
        return LAUNCH_FLEX_TEMPLATE;
    return label.size || location.size ? LAUNCH_CLASSIC_TEMPLATE : LAUNCH_DIRECT;
}

static void append_spelling(Buffer *out, const OptionSpelling *option, AdviceContext *context) {
    LaunchKind launch = get_launch_kind(context->job);
    const char *gcloud_flag = launch == LAUNCH_FLEX_TEMPLATE      ? option->flex
                              : launch == LAUNCH_CLASSIC_TEMPLATE ? option->classic
                                                                  : nullptr;
    Sdk sdk = context->job->sdk;
    if (sdk == SDK_UNKNOWN)
        sdk = trace_parse(context->text, nullptr, &context->arena).language;
    const char *sdk_flag = sdk == SDK_UNKNOWN            ? nullptr
                           : sdk == SDK_JAVA             ? option->java
                           : sdk == SDK_GO && option->go ? option->go
                                                         : option->python;
    Slice spelling = make_slice(gcloud_flag ? gcloud_flag : sdk_flag ? sdk_flag : option->neutral);
    // A Flex Template takes the SDK's other options as parameters.
    if (launch == LAUNCH_FLEX_TEMPLATE && !gcloud_flag && slice_strip_prefix(&spelling, S("--")))
        buffer_append(out, S("--parameters "));
    buffer_append(out, spelling);
}

// Absent if `regex` does not match the message.
static Slice find_capture(const char *regex, AdviceContext *context) {
    size_t error_offset;
    Pattern *pattern = pattern_from_regex(make_slice(regex), &error_offset, nullptr);
    assert(pattern);
    Slice match = {};
    pattern_find(pattern, context->text, &context->arena, &match);
    pattern_free(pattern);
    return match;
}

static void append_capture(Buffer *out, const AdviceCapture *capture, AdviceContext *context) {
    Slice match = find_capture(capture->regex, context);
    buffer_format(out, "%s%.*s", match.size ? capture->prefix : capture->fallback,
                  SLICE_ARG(match));
}

// `account` is the one that the message names, and may be absent.
static void append_account(Buffer *out, Slice account, const Job *job) {
    if (!account.size)
        account = job_get_worker_account(job);
    buffer_append(out, account.size ? account : S("the worker service account"));
}

static void append_service_agent(Buffer *out, const Job *job) {
    // Of a job's fields, only the default worker account holds the project's number.
    Slice number = api_get_text(job->resource, "environment.serviceAccountEmail");
    if (!slice_strip_suffix(&number, S("-compute@developer.gserviceaccount.com")))
        number = S("PROJECT_NUMBER");
    buffer_format(out, "service-%.*s@dataflow-service-producer-prod.iam.gserviceaccount.com",
                  SLICE_ARG(number));
}

void append_logs_command(Buffer *out, const Job *job) {
    bool is_shell_safe = job->id.size && is_digit(*job->id.data);
    for (size_t i = 0; i < job->id.size; i++)
        is_shell_safe &= is_word_char(job->id.data[i]) || job->id.data[i] == '-';
    Slice source = is_shell_safe ? job->id : S("JOB");
    buffer_format(out, "dfpeek logs %.*s --severity info --log", SLICE_ARG(source));
}

static void expand_placeholder(Buffer *out, Slice name, AdviceContext *context) {
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (slice_equal(name, make_slice(spellings[i].placeholder)))
            append_spelling(out, &spellings[i], context);
    for (size_t i = 0; i < COUNT_OF(captures); i++)
        if (slice_equal(name, make_slice(captures[i].placeholder)))
            append_capture(out, &captures[i], context);
    if (slice_equal(name, S("account")))
        append_account(out, find_capture(ACCOUNT_REGEX, context), context->job);
    else if (slice_equal(name, S("worker_account")))
        append_account(out, (Slice){}, context->job);
    else if (slice_equal(name, S("service_agent")))
        append_service_agent(out, context->job);
    else if (slice_equal(name, S("logs")))
        append_logs_command(out, context->job);
}

Slice find_cause_subject(Slice text, Arena *arena) {
    AdviceContext context = {.text = slice_limit(text, MAX_CAPTURE_SEARCH_BYTES)};
    Slice subject = {};
    for (size_t i = 0; i < COUNT_OF(captures) && !subject.size; i++)
        subject = arena_copy(arena, find_capture(captures[i].regex, &context));
    arena_free(&context.arena);
    return subject;
}

void append_cause_advice(Buffer *out, const KnownCause *cause, const Job *job, Slice text) {
    Job unknown_job = job_from_resource(nullptr);
    AdviceContext context = {.job = job ? job : &unknown_job,
                             .text = slice_limit(text, MAX_CAPTURE_SEARCH_BYTES)};
    Slice rest = make_slice(cause->advice);
    for (Slice literal, name; slice_split(&rest, '{', &literal);) {
        buffer_append(out, literal);
        if (!slice_split(&rest, '}', &name))
            break;
        [[maybe_unused]] size_t size_before = out->size;
        expand_placeholder(out, name, &context);
        assert(out->size > size_before);
    }
    arena_free(&context.arena);
}
