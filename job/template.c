#include "job/template.h"

#include "base/hash_map.h"
#include "job/api_json.h"

#define GOOGLE_LABEL "goog-dataflow-provided-template-"

static json_t *get_go_options(const Job *job) {
    return api_get(job->resource,
                   "environment.sdkPipelineOptions.beam:option:go_options:v1.options");
}

// Python spells its options in snake case, and Java in camel case.
static Slice get_option_text(const Job *job, const char *camel, const char *snake) {
    Slice text = api_get_text(job_get_options(job), camel);
    if (!text.size)
        text = api_get_text(job_get_options(job), snake);
    size_t index;
    json_t *item;
    json_array_foreach(api_get(job->resource, "pipelineDescription.displayData"), index, item) {
        Slice key = api_get_text(item, "key");
        if (!text.size &&
            (slice_equal(key, make_slice(camel)) || slice_equal(key, make_slice(snake))))
            text = api_get_text(item, "strValue");
    }
    if (!text.size)
        text = api_get_text(get_go_options(job), snake);
    return text.size ? text : (Slice){};
}

Slice job_get_worker_account(const Job *job) {
    Slice account = api_get_text(job->resource, "environment.serviceAccountEmail");
    return account.size ? account : get_option_text(job, "serviceAccount", "service_account_email");
}

Slice job_get_machine_type(const Job *job) {
    json_t *pool = json_array_get(api_get(job->resource, "environment.workerPools"), 0);
    Slice type = api_get_text(pool, "machineType");
    return type.size ? type : get_option_text(job, "workerMachineType", "machine_type");
}

static Slice get_base_name(Slice path) {
    return slice_skip(path, slice_find_last(path, S("/")) + 1);
}

// A Flex launcher writes the job's graph to a file that is named for the job.
static bool is_launchers_file(const Job *job, Slice location) {
    return (job->id.size && slice_contains(location, job->id)) ||
           slice_contains(location, S("/template_launches/"));
}

JobTemplate job_get_template(const Job *job) {
    json_t *labels = api_get(job->resource, "labels");
    Slice location = get_option_text(job, "templateLocation", "template_location");
    Slice name = api_get_text(labels, GOOGLE_LABEL "name");
    Slice type = api_get_text(labels, GOOGLE_LABEL "type");
    bool has_launcher =
        get_option_text(job, "launcherMachineType", "launcher_machine_type").size > 0;
    bool is_flex = has_launcher || is_launchers_file(job, location);
    JobTemplate template = {.is_flex = is_flex, .location = is_flex ? (Slice){} : location};
    if (name.size) {
        template.kind = TEMPLATE_GOOGLE;
        template.is_flex = type.size ? slice_equal(type, S("flex")) : is_flex;
        template.name = name;
        template.version = api_get_text(labels, GOOGLE_LABEL "version");
    } else if (is_flex) {
        template.kind = TEMPLATE_FLEX;
    } else if (location.size) {
        template.kind = TEMPLATE_CLASSIC;
        template.name = get_base_name(location);
    }
    return template;
}

Slice get_template_kind_name(TemplateKind kind) {
    static const char *const names[] = {nullptr, "google", "flex", "classic"};
    return make_slice(names[kind]);
}

void append_template(Buffer *out, const JobTemplate *template) {
    if (template->kind == TEMPLATE_NONE)
        return;
    if (template->name.size)
        buffer_format(out, "%.*s (", SLICE_ARG(template->name));
    buffer_format(out, "%s %s template", template->kind == TEMPLATE_GOOGLE ? "Google's" : "custom",
                  template->is_flex ? "Flex" : "classic");
    if (template->version.size)
        buffer_format(out, ", %.*s", SLICE_ARG(template->version));
    if (template->name.size)
        buffer_push(out, ')');
}

const char *template_get_flag(const JobTemplate *template) {
    return template->kind == TEMPLATE_NONE ? "--experiments=" : "--additional-experiments=";
}

// The Python SDK's own options, from tests/record/python/record_large_graph.py.
static const char python_options[] = {
#embed "beam_python_options.txt"
};

// The other options of Beam and Dataflow.
static const char other_options[] =
    "apiroot* appname autoscaling* beam* credentialfactoryclass dataflow* defaultenvironment* "
    "defaultsdkharness* defaultworker* disksizegb disktype environmentcache* "
    "environmentexpiration* executorservice extrapackage* flexrs* gcpcredential* gcpoauth* "
    "gcptemplocation gcsendpoint gcsperformance* gcsupload* hotkeylogging* launcher* "
    "maxcachememory* optionsid overridewindmillbinary pathvalidator* pipelineurl requirements* "
    "runner* sdk* serviceaccount* stableuniquenames stager* useragent windmill* workercache* "
    "workerdisk* workerharness* workerlog* workermachinetype workersystem* workerbinary";

// Entries are in lower case and without underscores: NAME, PREFIX* or NAME=VALUE.
static bool is_listed_option(Slice list, char separator, Slice name, Slice value) {
    for (Slice entry, known; slice_split(&list, separator, &entry);) {
        slice_split(&entry, '=', &known);
        if ((slice_strip_suffix(&known, S("*")) ? slice_starts_with(name, known)
                                                : slice_equal(name, known)) &&
            (!entry.size || slice_equal(entry, value)))
            return true;
    }
    return false;
}

static bool is_runners_option(Slice name, Slice value) {
    char plain[64];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < sizeof plain; i++)
        if (name.data[i] != '_')
            plain[size++] = to_lower(name.data[i]);
    return is_listed_option((Slice){python_options, sizeof python_options}, '\n',
                            (Slice){plain, size}, value) ||
           is_listed_option(make_slice(other_options), ' ', (Slice){plain, size}, value);
}

typedef struct {
    Arena *arena;
    HashMap names;
    VEC(JobSetting) list;
} SettingCollector;

static void add_setting(SettingCollector *collector, Slice name, json_t *value) {
    bool is_new = false;
    if (name.size && value && !json_is_null(value))
        map_add(&collector->names, name, &is_new);
    if (!is_new)
        return;
    Slice text = api_to_slice(value);
    if (!text.data) {
        AUTO_FREE char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS |
                                                     JSON_REAL_PRECISION(15));
        text = arena_copy(collector->arena, make_slice(json));
    }
    VEC_PUSH(
        collector->list,
        (JobSetting){.name = name, .value = text, .is_parameter = !is_runners_option(name, text)});
}

static void add_object(SettingCollector *collector, json_t *object) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        add_setting(collector, make_slice(name), value);
    }
}

static int compare_settings(const void *a, const void *b) {
    return slice_compare(((const JobSetting *)a)->name, ((const JobSetting *)b)->name);
}

static JobSettings finish_settings(SettingCollector *collector) {
    VEC_SORT(collector->list, compare_settings);
    JobSettings settings = {ARENA_COPY_VEC(collector->arena, collector->list),
                            collector->list.count};
    VEC_FREE(collector->list);
    map_free(&collector->names);
    return settings;
}

// A classic template's launch parameters are null among its options, and set in its display data.
JobSettings job_get_settings(const Job *job, Arena *arena) {
    static const char *const kinds[] = {"strValue",     "int64Value",     "floatValue",
                                        "boolValue",    "javaClassValue", "timestampValue",
                                        "durationValue"};
    SettingCollector collector = {.arena = arena};
    add_object(&collector, job_get_options(job));
    add_object(&collector, get_go_options(job));
    size_t index;
    json_t *item;
    json_array_foreach(api_get(job->resource, "pipelineDescription.displayData"), index, item) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            add_setting(&collector, api_get_text(item, "key"), api_get(item, kinds[i]));
        // Java names the interface that declares the option.
        size_t setting = map_find(&collector.names, api_get_text(item, "key"));
        if (setting != MAP_ABSENT &&
            slice_starts_with(api_get_text(item, "namespace"), S("org.apache.beam.runners.")))
            collector.list.items[setting].is_parameter = false;
    }
    return finish_settings(&collector);
}

JobSettings job_get_labels(const Job *job, Arena *arena) {
    SettingCollector collector = {.arena = arena};
    add_object(&collector, api_get(job->resource, "labels"));
    return finish_settings(&collector);
}

bool is_portable_template(const Job *job) {
    return job->resource && !job->id.size && !job->state.size &&
           !json_array_size(api_get(job->resource, "steps"));
}

bool is_classic_template(Slice text) {
    if (!slice_contains(text, S("\"sdkPipelineOptions\"")))
        return false;
    json_auto_t *resource = api_parse(text, nullptr);
    return json_is_object(api_get(resource, "environment.sdkPipelineOptions"));
}
