#include "gcs/object_page.h"

#include "base/json_grammar.h"
#include "base/number.h"

constexpr unsigned MAX_JSON_DEPTH = 16;

// `scalar` has an absent text for null, an object or an array.
static bool consume_value(Slice *rest, unsigned depth, JsonScalar *scalar) {
    JsonContainer container;
    if (!json_enter_container(rest, &container)) {
        bool is_valid = json_read_scalar(rest, false, scalar) == PARSED_COMPLETE;
        scalar->text = scalar->kind == JSON_NULL ? (Slice){} : scalar->text;
        return is_valid;
    }
    while (json_next_member(rest, false, &container))
        if (depth >= MAX_JSON_DEPTH || !consume_value(rest, depth + 1, scalar))
            return false;
    *scalar = (JsonScalar){};
    return container.status == PARSED_COMPLETE;
}

bool is_object_reply(Slice text) {
    Slice rest = slice_trim(text);
    return slice_starts_with(rest, S("{")) && consume_value(&rest, 0, &(JsonScalar){}) &&
           !rest.size;
}

// Returns nullptr for an empty string.
static const char *copy_string(JsonScalar string, Arena *arena) {
    Slice text = json_decode_string(string, arena);
    return text.size ? arena_copy(arena, text).data : nullptr;
}

// Google sends 64-bit integers as strings; some emulators do not.
static int64_t parse_integer_field(Slice content, int64_t fallback) {
    int64_t number = 0;
    return parse_int64(content, &number) ? number : fallback;
}

static Micros parse_time_field(Slice content) {
    Micros time = 0;
    return parse_time(content, &time) ? time : TIME_UNKNOWN;
}

static StorageObject consume_object(Slice *rest, Arena *arena) {
    StorageObject object = {.size = -1, .created = TIME_UNKNOWN, .updated = TIME_UNKNOWN};
    JsonContainer fields;
    JsonScalar content;
    slice_skip_space(rest);
    if (!json_enter_container(rest, &fields)) {
        consume_value(rest, 0, &content);
        return object;
    }
    while (json_next_member(rest, false, &fields) && consume_value(rest, 0, &content)) {
        Slice key = fields.key.text;
        if (slice_equal(key, S("name")))
            object.name = copy_string(content, arena);
        else if (slice_equal(key, S("size")))
            object.size = parse_integer_field(content.text, -1);
        else if (slice_equal(key, S("generation")))
            object.generation = parse_integer_field(content.text, 0);
        else if (slice_equal(key, S("timeCreated")))
            object.created = parse_time_field(content.text);
        else if (slice_equal(key, S("updated")))
            object.updated = parse_time_field(content.text);
    }
    return object;
}

static void consume_items(Slice *rest, Arena *arena, StoragePage *page) {
    AUTO_FREE VEC(StorageObject) objects = {};
    JsonContainer items;
    json_enter_container(rest, &items);
    while (json_next_member(rest, false, &items)) {
        StorageObject object = consume_object(rest, arena);
        if (object.name)
            VEC_PUSH(objects, object);
    }
    page->objects = ARENA_COPY_VEC(arena, objects);
    page->count = objects.count;
}

StoragePage parse_object_list(Slice text, Arena *arena) {
    StoragePage page = {};
    JsonContainer fields;
    JsonScalar content;
    slice_skip_space(&text);
    json_enter_container(&text, &fields);
    while (json_next_member(&text, false, &fields)) {
        Slice key = fields.key.text;
        if (slice_equal(key, S("items")) && slice_starts_with(text, S("[")))
            consume_items(&text, arena, &page);
        else if (consume_value(&text, 0, &content) && slice_equal(key, S("nextPageToken")))
            page.next_token = copy_string(content, arena);
    }
    return page;
}

StoragePage parse_object_resource(Slice text, Arena *arena) {
    StorageObject *object = ARENA_NEW(arena, StorageObject);
    *object = consume_object(&text, arena);
    return (StoragePage){object, .count = object->name != nullptr};
}
