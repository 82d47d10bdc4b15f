#include "job/secrets/replies.h"

#include "job/api_json.h"
#include "job/secrets/names.h"
#include "job/secrets/patterns.h"

#define LAUNCH_COMMAND "Executing: "

typedef enum {
    SCOPE_JOB,     // keys are Dataflow's own, or the names of steps
    SCOPE_OPTIONS, // keys are the names of options
    SCOPE_PAYLOAD, // keys may be those of users' structured log entries
} ReplyScope;

// One traversal either collects values in `collector`, or masks with `masker`.
typedef struct {
    Masker *collector;
    const Masker *masker;
    Slice job_name, project;
    bool has_changed;
    Arena arena;
} ReplyTraversal;

static bool is_secret_member(ReplyScope scope, Slice name, Slice value) {
    return scope == SCOPE_OPTIONS ? is_secret_option(name, value)
                                  : scope == SCOPE_PAYLOAD && classify_name(name) >= NAME_TOKEN &&
                                        is_possible_credential(value);
}

static void collect_credentials(Masker *masker, Slice text) {
    AUTO_FREE SliceList matches = {};
    find_credentials(text, &matches);
    for (size_t i = 0; i < matches.count; i++)
        masker_add_value(masker, matches.items[i]);
}

static void collect_values(const ReplyTraversal *traversal, Slice name, Slice value) {
    Masker *masker = traversal->collector;
    // Such a value is a secret's name, and masking its repeats would hide which job this is.
    if (slice_contains(traversal->job_name, value) || slice_contains(traversal->project, value))
        return;
    // The value of lookup_key may be a field's name, which must stay readable in messages.
    if (is_secret_option(name, value) &&
        (classify_name(name) >= NAME_TOKEN || is_random_text(value, 0) || value.size >= 16))
        masker_add_value(masker, value);
    collect_credentials(masker, value);
}

// Returns the replacement of a string or an integer, or nullptr.
static json_t *visit_scalar(ReplyTraversal *traversal, ReplyScope scope, Slice name,
                            json_t *scalar) {
    arena_reset(&traversal->arena);
    Slice value = api_to_slice(scalar);
    if (json_is_integer(scalar) && scope != SCOPE_JOB && classify_name(name) >= NAME_TOKEN)
        value =
            arena_format(&traversal->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(scalar));
    if (traversal->collector) {
        if (scope == SCOPE_OPTIONS)
            collect_values(traversal, name, value);
        return nullptr;
    }
    Slice masked = is_secret_member(scope, name, value)
                       ? S(HIDDEN_VALUE)
                       : mask_text(traversal->masker, value, 0, &traversal->arena);
    if (slice_equal(masked, value))
        return nullptr;
    traversal->has_changed = true;
    return json_stringn_nocheck(masked.data, masked.size);
}

static json_t *visit_value(ReplyTraversal *traversal, ReplyScope scope, Slice name, json_t *value);

static void visit_array(ReplyTraversal *traversal, ReplyScope scope, Slice name, json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *item = json_array_get(array, i);
        Slice previous = i ? api_to_slice(json_array_get(array, i - 1)) : (Slice){};
        bool is_flag_value = slice_starts_with(previous, S("--")) &&
                             !slice_contains(previous, S("=")) &&
                             !slice_starts_with(api_to_slice(item), S("--"));
        json_t *replacement = visit_value(traversal, scope, is_flag_value ? previous : name, item);
        if (replacement)
            json_array_set_new(array, i, replacement);
    }
}

static bool is_value_key(Slice key) {
    return slice_equal(key, S("value")) || slice_ends_with(key, S("Value"));
}

// Display data gives a name as a value: {"key": "password", "strValue": "…"}.
static void visit_object(ReplyTraversal *traversal, ReplyScope scope, Slice name, json_t *object) {
    Slice item_name = api_get_text(object, "key");
    bool is_display_item =
        item_name.data && (api_get(object, "namespace") || api_get(object, "value") ||
                           slice_is_among(name, "displayData display_data"));
    if (!is_display_item)
        item_name = api_get_text(object, "name");
    item_name = item_name.data ? make_slice(slice_strdup(item_name)) : item_name;
    const char *key;
    json_t *member;
    json_object_foreach(object, key, member) {
        Slice member_name = make_slice(key);
        bool has_options =
            scope == SCOPE_JOB &&
            slice_is_among(member_name, "sdkPipelineOptions displayData display_data labels");
        if (item_name.data && is_value_key(member_name))
            member_name = item_name;
        else if (!traversal->collector && scope != SCOPE_JOB && classify_name(name) >= NAME_TOKEN)
            member_name = name; // all of a secret object is hidden
        else if (is_display_item)
            member_name = (Slice){};
        json_t *replacement =
            visit_value(traversal, has_options ? SCOPE_OPTIONS : scope, member_name, member);
        if (replacement)
            json_object_set_new_nocheck(object, key, replacement);
    }
    free((char *)item_name.data);
}

static json_t *visit_value(ReplyTraversal *traversal, ReplyScope scope, Slice name, json_t *value) {
    if (json_is_object(value))
        visit_object(traversal, scope, name, value);
    else if (json_is_array(value))
        visit_array(traversal, scope, name, value);
    else if (json_is_string(value) || json_is_integer(value))
        return visit_scalar(traversal, scope, name, value);
    return nullptr;
}

static bool traverse_reply(ReplyTraversal traversal, ReplyScope scope, json_t *reply) {
    json_decref(visit_value(&traversal, scope, (Slice){}, reply));
    arena_free(&traversal.arena);
    return traversal.has_changed;
}

bool mask_job_resource(Masker *masker, json_t *resource) {
    Masker *collector = masker ? masker : masker_new();
    traverse_reply((ReplyTraversal){.collector = collector,
                                    .job_name = api_get_text(resource, "name"),
                                    .project = api_get_text(resource, "projectId")},
                   SCOPE_JOB, resource);
    masker_publish_values(collector);
    bool has_changed = !are_secrets_shown() &&
                       traverse_reply((ReplyTraversal){.masker = collector}, SCOPE_JOB, resource);
    if (!masker)
        masker_free(collector);
    return has_changed;
}

bool mask_reply(const Masker *masker, json_t *reply) {
    return !are_secrets_shown() &&
           traverse_reply((ReplyTraversal){.masker = masker}, SCOPE_PAYLOAD, reply);
}

void masker_add_launch_command(Masker *masker, Slice text) {
    collect_credentials(masker, slice_skip(text, slice_find(text, S(LAUNCH_COMMAND))));
}

void masker_add_launch_options(Masker *masker, Slice logs) {
    for (size_t at; (at = slice_find(logs, S(LAUNCH_COMMAND))) != SLICE_NOT_FOUND;) {
        logs = slice_skip(logs, at);
        size_t size = 0;
        while (size < logs.size && logs.data[size] != '"' && logs.data[size] != '\n')
            size += logs.data[size] == '\\' ? 2 : 1;
        CLEANUP(arena_free) Arena arena = {};
        Slice quoted = arena_format(&arena, "[\"%.*s\"]", SLICE_ARG(slice_limit(logs, size)));
        json_t *array = api_parse(quoted, nullptr);
        collect_credentials(masker, api_to_slice(json_array_get(array, 0)));
        json_decref(array);
        logs = slice_skip(logs, size);
    }
    masker_publish_values(masker);
}
