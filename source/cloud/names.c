#include "source/cloud/names.h"

#include "base/percent.h"
#include "gcs/http/url.h"
#include "gcs/storage.h"
#include "job/api_json.h"

#define ID_PATTERN "0000-00-00_00_00_00-0"

static bool matches_pattern(Slice text, Slice pattern) {
    for (size_t i = 0; i < pattern.size; i++)
        if (i >= text.size ||
            (pattern.data[i] == '0' ? !is_digit(text.data[i]) : text.data[i] != pattern.data[i]))
            return false;
    return true;
}

bool consume_job_id(Slice *text, Slice *id) {
    for (; text->size; *text = slice_skip(*text, 1)) {
        if (!matches_pattern(*text, S(ID_PATTERN)))
            continue;
        size_t size = S(ID_PATTERN).size;
        while (size < text->size && is_digit(text->data[size]))
            size++;
        *id = slice_consume(text, size);
        return true;
    }
    return false;
}

JobIdMatch match_job_id(Slice text, Slice id) {
    // `id` can be a prefix of another job's id.
    Slice rest = text, other;
    for (size_t at; id.size && (at = slice_find(rest, id)) != SLICE_NOT_FOUND;) {
        rest = slice_skip(rest, at + id.size);
        if (!rest.size || !is_digit(*rest.data))
            return JOB_ID_OWN;
    }
    return consume_job_id(&text, &other) ? JOB_ID_OTHER : JOB_ID_NONE;
}

static const char *decode_component(Arena *arena, Slice text) {
    return text.size ? arena_copy(arena, percent_decode(text, arena)).data : nullptr;
}

static Slice truncate_at_delimiter(Slice text, const char *delimiters) {
    return slice_limit(text, slice_span_until(text, delimiters));
}

// …/dataflow/jobs/REGION/ID;step=…?project=P or …/dataflow/jobsDetail/locations/REGION/jobs/ID.
static bool parse_console_url(Slice url, Arena *arena, JobAddress *address) {
    Slice path = truncate_at_delimiter(url, "?#"), query = slice_skip(url, path.size + 1), part;
    while (slice_split(&query, '&', &part))
        if (slice_strip_prefix(&part, S("project=")))
            address->project = decode_component(arena, truncate_at_delimiter(part, "#"));

    path = slice_skip(path, MIN_OF(slice_find(path, S("/dataflow/jobs")), path.size));
    path = truncate_at_delimiter(slice_skip(path, S("/dataflow/").size), ";");
    Slice parts[2] = {{}};
    size_t count = 0;
    while (count < COUNT_OF(parts) && slice_split(&path, '/', &part))
        if (part.size && !slice_starts_with(part, S("jobs")) && !slice_equal(part, S("locations")))
            parts[count++] = part;
    if (count == 2)
        address->region = decode_component(arena, parts[0]);
    if (count == 2 || (count == 1 && is_digit(*parts[0].data)))
        address->id = decode_component(arena, parts[count - 1]);
    return address->id != nullptr;
}

static bool is_name(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_word_char(text.data[i]) && text.data[i] != '-')
            return false;
    return text.size > 0;
}

bool parse_job_reference(Slice text, Arena *arena, JobReference *reference, Error *error) {
    *reference = (JobReference){};
    text = slice_trim(text);
    if (is_name(text)) {
        // Dataflow's job names start with a letter.
        *(is_digit(*text.data) ? &reference->address.id : &reference->name) =
            arena_copy(arena, text).data;
        return true;
    }
    if (parse_console_url(text, arena, &reference->address))
        return true;
    error_set(error, ERROR_USAGE, "'%.*s' does not name a job", SLICE_ARG(slice_limit(text, 500)));
    return error_advise(error, "Give a job's id, its name, the URL of its page in the console, a "
                               "gs:// prefix, or a local file or directory.");
}

JobAddress get_job_address(const Job *job) {
    return (JobAddress){job->project.data, job->region.data, job->id.data};
}

char *format_job_url(const Job *job) {
    JobAddress address = get_job_address(job);
    Buffer url = {};
    append_console_url(&url, &address);
    buffer_get_text(&url);
    return url.data;
}

void append_console_url(Buffer *out, const JobAddress *address) {
    buffer_append(out, S("https://console.cloud.google.com/dataflow/jobs/"));
    append_url_escaped(out, make_slice(address->region));
    buffer_push(out, '/');
    append_url_escaped(out, make_slice(address->id));
    buffer_append(out, address->project ? S("?project=") : S(""));
    append_url_escaped(out, make_slice(address->project));
}

bool parse_bucket_prefix(Slice url, Arena *arena, BucketPrefix *prefix) {
    Slice bucket, path;
    if (!parse_storage_url(url, &bucket, &path))
        return false;
    while (slice_strip_suffix(&path, S("/")))
        continue;
    prefix->bucket = arena_copy(arena, bucket).data;
    prefix->prefix = arena_format(arena, "%.*s%s", SLICE_ARG(path), path.size ? "/" : "").data;
    return true;
}

bool prefix_contains_object(BucketPrefix prefix, const char *bucket, const char *name) {
    return strcmp(prefix.bucket, bucket) == 0 &&
           slice_starts_with(make_slice(name), make_slice(prefix.prefix));
}

TempPrefixes job_get_temp_prefixes(const Job *job, Arena *arena) {
    json_t *options = job_get_options(job);
    Slice own = api_get_text(options, "gcpTempLocation");
    // Java's tempLocation is for the pipeline's own use once gcpTempLocation is set.
    const Slice urls[] = {api_get_text(job->resource, "environment.tempStoragePrefix"),
                          own.size ? own : api_get_text(options, "tempLocation"),
                          api_get_text(options, "temp_location")};
    TempPrefixes prefixes = {};
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        BucketPrefix prefix;
        bool is_new = parse_bucket_prefix(urls[i], arena, &prefix);
        for (size_t j = 0; is_new && j < prefixes.count; j++) {
            BucketPrefix *known = &prefixes.items[j];
            if (prefix_contains_object(prefix, known->bucket, known->prefix))
                *known = prefix;
            is_new = !prefix_contains_object(*known, prefix.bucket, prefix.prefix);
        }
        if (is_new)
            prefixes.items[prefixes.count++] = prefix;
    }
    return prefixes;
}

bool is_launch_segment(Slice segment) {
    const Slice ending = S(".0000000000.000000");
    return segment.size > ending.size &&
           matches_pattern(slice_skip(segment, segment.size - ending.size), ending);
}

bool job_get_pipeline_object(const Job *job, Arena *arena, const char **bucket, const char **name) {
    Slice bucket_text, name_text;
    if (!parse_storage_url(api_get_text(job_get_options(job), "pipelineUrl"), &bucket_text,
                           &name_text) ||
        !name_text.size)
        return false;
    *bucket = arena_copy(arena, bucket_text).data;
    *name = arena_copy(arena, name_text).data;
    return true;
}
