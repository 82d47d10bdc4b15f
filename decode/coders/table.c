// The coders of a pipeline proto, built lazily.
#include "base/hash_map.h"
#include "decode/coders/go.h"

enum { COMPONENTS_CODERS = 4 };
enum { CODER_SPEC = 1, CODER_COMPONENT_IDS = 2 };
enum { SPEC_URN = 1, SPEC_PAYLOAD = 3 };

typedef struct {
    Slice message;
    const Coder *coder;
} CoderTableEntry;

struct CoderTable {
    HashMap entries;
    const Descriptors *descriptors;
    Arena *arena;
    bool has_varint_int16;
};

CoderTable *coder_table_new(Slice components, const Descriptors *descriptors, Arena *arena) {
    CoderTable *table = NEW(CoderTable);
    table->descriptors = descriptors;
    table->arena = arena;
    table->has_varint_int16 = go_writes_int16_as_varint(components);
    for (Slice id, message; proto_read_entry(&components, COMPONENTS_CODERS, &id, &message);) {
        CoderTableEntry *entry = ARENA_NEW(arena, CoderTableEntry);
        entry->message = message;
        map_put(&table->entries, id, entry);
    }
    return table;
}

void coder_table_free(CoderTable *table) {
    if (table)
        map_free(&table->entries);
    free(table);
}

// Row encodings differ by SDK. Go's coder ids look like c7 or c7@namespace, Python's like
// ref_Coder_RowCoder_7.
static Sdk infer_sdk(Slice id) {
    if (slice_contains(id, S("_Coder_")))
        return SDK_PYTHON;
    return id.size > 1 && id.data[0] == 'c' && is_digit(id.data[1]) ? SDK_GO : SDK_UNKNOWN;
}

static const Coder *resolve_coder(CoderTable *table, Slice id, unsigned depth);

static const Coder *build_coder(CoderTable *table, Slice id, Slice message, unsigned depth) {
    Slice spec = proto_get_bytes(message, CODER_SPEC), urn = proto_get_bytes(spec, SPEC_URN),
          component_id;
    size_t count = proto_count_fields(message, CODER_COMPONENT_IDS);
    const Coder **components = ARENA_ARRAY(table->arena, const Coder *, count);
    for (size_t i = 0; proto_read_bytes(&message, CODER_COMPONENT_IDS, &component_id); i++)
        components[i] = resolve_coder(table, component_id, depth + 1);

    const CoderType *type = coder_type_find_by_urn(urn);
    CoderRequest request = {.payload = proto_get_bytes(spec, SPEC_PAYLOAD),
                            .components = components,
                            .component_count = count,
                            .sdk = infer_sdk(id),
                            .descriptors = table->descriptors,
                            .arena = table->arena};
    request.has_varint_int16 = request.sdk == SDK_GO && table->has_varint_int16;
    const Coder *coder = type ? coder_type_instantiate(type, &request) : nullptr;
    bool is_standard = coder && coder_type_is_standard(type);
    if (is_standard && coder->kind != CODER_ROW)
        return coder;
    Coder *prefixed =
        coder_copy(table->arena, coder ? coder : coder_new_unknown(table->arena, urn));
    prefixed->prefixed_from = is_standard ? PREFIX_ROWS : PREFIX_SDK_CODERS;
    return prefixed;
}

static const Coder *resolve_coder(CoderTable *table, Slice id, unsigned depth) {
    CoderTableEntry *entry = map_get(&table->entries, id);
    if (entry && entry->coder)
        return entry->coder;
    const Coder *unknown = coder_new_unknown(table->arena, arena_copy(table->arena, id));
    if (!entry || depth > LIMIT_NESTING)
        return unknown;
    entry->coder = unknown; // terminates the recursion if a coder is its own component
    entry->coder = build_coder(table, id, entry->message, depth);
    return entry->coder;
}

const Coder *coder_table_get(CoderTable *table, Slice id) {
    return resolve_coder(table, id, 0);
}
