#include "source/mask_samples.h"

#include "decode/value/json.h"
#include "job/api_json.h"
#include "job/secrets/replies.h"

// The text of a top-level member's value in a JSON object; absent if there is none.
static Slice find_member_text(Slice object, Slice name, Arena *arena) {
    CLEANUP(builder_free) ValueBuilder builder = {.arena = arena};
    Slice found = {};
    Value key, value;
    for (Slice rest = slice_trim(object); rest.size && !found.data; rest = slice_trim(rest)) {
        rest = slice_trim(slice_skip(rest, 1)); // the brace or a comma
        if (!json_consume(&rest, JSON_PLAIN, &builder, &key) || key.kind != VALUE_STRING)
            break;
        rest = slice_trim(slice_skip(slice_trim(rest), 1));
        const char *start = rest.data;
        if (!json_consume(&rest, JSON_PLAIN, &builder, &value))
            break;
        if (slice_equal(value_get_chars(&key), name))
            found = slice_from_range(start, rest.data);
    }
    return found;
}

// Returns `text` with its substring `json` masked string by string, so that it stays valid JSON.
static Slice mask_embedded_json(const Masker *masker, Slice text, Slice json, Arena *arena) {
    json_auto_t *parsed = json.size ? api_parse(json, nullptr) : nullptr;
    if (parsed && mask_reply(masker, parsed)) {
        char *dumped = json_dumps(parsed, JSON_COMPACT);
        Buffer out = {};
        buffer_append(&out, slice_from_range(text.data, json.data));
        buffer_append(&out, make_slice(dumped));
        buffer_append(&out, slice_from_range(slice_get_end(json), slice_get_end(text)));
        free(dumped);
        text = arena_move(arena, &out);
    }
    return text;
}

// Parsing is slow, and most JSON holds no credential.
static bool may_contain_credential(const Masker *masker, Slice json, Arena *arena) {
    return mask_text(masker, json, 0, arena).data != json.data;
}

bool mask_raw_sample(const Masker *masker, RawSample *sample, MaskFlags flags, Arena *arena) {
    RawSample original = *sample;
    if (masker_has_values(masker))
        sample->element =
            mask_text(masker, sample->element, MASK_REPEATS_ONLY | MASK_KEEP_SIZE, arena);
    if (sample->error.size)
        sample->error = mask_text(masker, sample->error, flags, arena);
    if (sample->extra_fields.size && may_contain_credential(masker, sample->extra_fields, arena))
        sample->extra_fields =
            mask_embedded_json(masker, sample->extra_fields, sample->extra_fields, arena);
    // An exported record holds its exception among its own members.
    Slice record = sample->element;
    if (sample->hints.form == STORED_RECORD && !slice_contains(record, S("\"exception\":null")))
        sample->element = mask_embedded_json(
            masker, record, find_member_text(record, S("exception"), arena), arena);
    return sample->element.data != original.element.data ||
           sample->error.data != original.error.data ||
           sample->extra_fields.data != original.extra_fields.data;
}
