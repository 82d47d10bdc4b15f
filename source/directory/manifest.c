#include "source/directory/manifest.h"

#include "base/file.h"
#include "base/hash.h"
#include "decode/value/element.h"
#include "decode/value/json.h"
#include "decode/value/record_fields.h"

#include <inttypes.h>

#define FORMAT_NAME "dfpeek-pull"

PulledFileName make_pulled_name(const SourceObject *object) {
    PulledFileName name = {};
    uint64_t version = hash_number((uint64_t)object->generation, (uint64_t)object->size);
    format_hash(hash_bytes(make_slice(object->url), 0), name.text);
    format_hash(hash_bytes(make_slice(object->url), version), name.text + HASH_DIGITS);
    return name;
}

char *make_pulled_path(const char *directory, const SourceObject *object) {
    return must_format("%s/" SAMPLES_DIRECTORY "/%s", directory, make_pulled_name(object).text);
}

const char *manifest_copy_text(Manifest *manifest, const char *text) {
    return arena_copy(&manifest->arena, make_slice(text)).data;
}

static Value build_resource_errors(const Manifest *manifest, ValueBuilder *builder) {
    size_t outer_mark = builder_get_mark(builder);
    for (JobResource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const Error *error = &manifest->resource_errors[resource];
        if (!error->kind)
            continue;
        size_t mark = builder_get_mark(builder);
        put_field(builder, "denied", value_make_bool(error->kind == ERROR_DENIED));
        put_text(builder, "message", make_slice(error->message));
        put_text(builder, "advice", make_slice(error->advice));
        put_field(builder, get_resource_file_name(resource), close_map(builder, mark));
    }
    return close_map(builder, outer_mark);
}

static void push_header(const Manifest *manifest, ValueBuilder *builder) {
    put_text(builder, "format", make_slice(FORMAT_NAME));
    put_field(builder, "version", value_make_int(MANIFEST_VERSION));
    put_text(builder, "job", make_slice(manifest->job));
    put_text(builder, "source", make_slice(manifest->source));
    put_text(builder, "place", make_slice(manifest->location));
    put_text(builder, "gap", make_slice(manifest->incomplete_reason));
    put_field(builder, "masked", value_make_bool(manifest->is_masked));
    if (manifest->observed_at)
        put_time(builder, "observed_at", manifest->observed_at);
    if (manifest->omitted_count) {
        put_count(builder, "omitted_files", manifest->omitted_count);
        put_time(builder, "omitted_until", manifest->newest_omitted_time);
    }
    put_field(builder, "unreadable", build_resource_errors(manifest, builder));
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < manifest->notes.count; i++)
        builder_push(builder, value_make_string(manifest->notes.items[i]));
    put_field(builder, "notes", close_list(builder, mark));
    put_count(builder, "files", manifest->objects.count);
}

static void push_object(const SourceObject *object, ValueBuilder *builder) {
    put_text(builder, "url", make_slice(object->url));
    put_text(builder, "name", make_slice(object->name));
    put_field(builder, "size", value_make_int(object->size));
    put_field(builder, "generation", value_make_int(object->generation));
    put_time(builder, "updated", object->updated);
    put_text(builder, "file",
             arena_format(builder->arena, SAMPLES_DIRECTORY "/%s", make_pulled_name(object).text));
}

void manifest_write(Buffer *out, const Manifest *manifest) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    for (size_t line = 0; line <= manifest->objects.count; line++) {
        if (line == 0)
            push_header(manifest, &builder);
        else
            push_object(&manifest->objects.items[line - 1], &builder);
        Value record = close_map(&builder, 0);
        json_write(out, &record);
        buffer_push(out, '\n');
        builder_reset(&builder);
        arena_reset(&arena);
    }
}

static Slice get_text(const Value *record, Slice name) {
    const Value *field = value_find(record, name);
    return field && value_has_chars(field) ? value_get_chars(field) : (Slice){};
}

static const char *copy_text(Manifest *manifest, const Value *record, Slice name) {
    return arena_copy(&manifest->arena, get_text(record, name)).data;
}

static int64_t get_integer(const Value *record, Slice name) {
    const Value *field = value_find(record, name);
    return field && field->kind == VALUE_INT ? field->integer : -1;
}

static bool read_header(Manifest *manifest, const Value *header, Error *error) {
    int64_t version = get_integer(header, S("version"));
    if (!slice_equal(get_text(header, S("format")), S(FORMAT_NAME)) || version < 1)
        return error_set(error, ERROR_CORRUPT, "its first line has no valid format and version");
    if (version > MANIFEST_VERSION) {
        error_set(error, ERROR_FAILED,
                  "a newer dfpeek saved this directory, in version %" PRId64
                  " of the format, and this one reads version %d",
                  version, MANIFEST_VERSION);
        return error_advise(error, "Upgrade dfpeek, or pull the job to another directory.");
    }
    manifest->job = copy_text(manifest, header, S("job"));
    manifest->source = copy_text(manifest, header, S("source"));
    manifest->location = copy_text(manifest, header, S("place"));
    manifest->incomplete_reason = copy_text(manifest, header, S("gap"));
    const Value *masked = value_find(header, S("masked"));
    manifest->is_masked = masked && masked->kind == VALUE_BOOL && masked->boolean;
    parse_time(get_text(header, S("observed_at")), &manifest->observed_at);
    if (parse_time(get_text(header, S("omitted_until")), &manifest->newest_omitted_time))
        manifest->omitted_count = (size_t)MAX_OF(get_integer(header, S("omitted_files")), 0);
    for (JobResource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const Value *record = value_find(value_find(header, S("unreadable")),
                                         make_slice(get_resource_file_name(resource)));
        const Value *denied = value_find(record, S("denied"));
        if (!denied)
            continue;
        error_set(&manifest->resource_errors[resource],
                  denied->kind == VALUE_BOOL && denied->boolean ? ERROR_DENIED : ERROR_NOT_FOUND,
                  "%.*s", SLICE_ARG(get_text(record, S("message"))));
        error_advise(&manifest->resource_errors[resource], "%.*s",
                     SLICE_ARG(get_text(record, S("advice"))));
    }
    const Value *notes = value_find(header, S("notes"));
    for (size_t i = 0; notes && notes->kind == VALUE_LIST && i < notes->count; i++)
        if (value_has_chars(&notes->items[i]))
            VEC_PUSH(manifest->notes,
                     arena_copy(&manifest->arena, value_get_chars(&notes->items[i])));
    return true;
}

// Ignores the record's `file`: the name is recomputed, so an edited manifest cannot redirect reads.
static bool read_object(Manifest *manifest, const Value *record, Error *error) {
    SourceObject object = {copy_text(manifest, record, S("url")),
                           copy_text(manifest, record, S("name")), get_integer(record, S("size")),
                           get_integer(record, S("generation")), TIME_UNKNOWN};
    if (!object.url || !object.name)
        return error_set(error, ERROR_CORRUPT, "a file's line lacks its url or name");
    if (!parse_time(get_text(record, S("updated")), &object.updated))
        object.updated = TIME_UNKNOWN;
    VEC_PUSH(manifest->objects, object);
    return true;
}

static bool read_lines(Manifest *manifest, Slice text, ValueBuilder *builder, Error *error) {
    bool has_header = false;
    int64_t expected_count = 0;
    slice_strip_prefix(&text, S("\xef\xbb\xbf"));
    for (Slice line; slice_read_line(&text, &line);) {
        Value record;
        if (slice_trim(line).size == 0)
            continue;
        if (!json_parse(line, JSON_TAGGED, builder, &record, error) ||
            !(has_header ? read_object : read_header)(manifest, &record, error))
            return false;
        expected_count = has_header ? expected_count : get_integer(&record, S("files"));
        has_header = true;
        builder_reset(builder);
        arena_reset(builder->arena);
    }
    return (has_header && expected_count <= (int64_t)manifest->objects.count) ||
           error_set(error, ERROR_CORRUPT, "it is truncated");
}

bool manifest_read(const char *directory, Manifest *manifest, Error *error) {
    AUTO_FREE char *path = must_format("%s/" MANIFEST_NAME, directory);
    CLEANUP(buffer_free) Buffer text = {.limit = 4 * LIMIT_DOCUMENT_BYTES};
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    return file_read(path, &text, error) &&
           (read_lines(manifest, buffer_view(&text), &builder, error) ||
            error_locate(error, "%s", path));
}

void manifest_free(Manifest *manifest) {
    VEC_FREE(manifest->notes);
    VEC_FREE(manifest->objects);
    arena_free(&manifest->arena);
    *manifest = (Manifest){};
}
