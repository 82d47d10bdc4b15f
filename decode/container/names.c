#include "decode/container/names.h"

#include "base/base64.h"
#include "base/hash.h"
#include "base/percent.h"

// Lookup is quadratic in the boundary count, so only the last 64 are used.
#define MAX_BOUNDARY_COUNT 64

#define NAME_BOUNDARIES "/-_.=@:+,~# "

// Returns the longest substring between `boundaries` that the graph has; the last one on a tie.
static Slice find_known_id(const ContainerHints *hints, Slice name, const char *boundaries) {
    size_t offsets[MAX_BOUNDARY_COUNT + 1], count = 0;
    offsets[count++] = name.size + 1;
    for (size_t at = name.size; at-- > 0 && count <= MAX_BOUNDARY_COUNT;)
        if (at == 0 || strchr(boundaries, name.data[at - 1]))
            offsets[count++] = at;
    Slice best = {};
    for (size_t end = 0; end < count; end++) {
        for (size_t start = count; --start > end;) {
            Slice id = {name.data + offsets[start], offsets[end] - 1 - offsets[start]};
            if (id.size <= best.size)
                break;
            if (hints->knows_pcollection(hints->graph, id))
                best = id;
        }
    }
    return best;
}

static Slice decode_plus_signs(Slice text, Arena *arena) {
    char *spaced = arena_alloc(arena, text.size);
    for (size_t i = 0; i < text.size; i++)
        spaced[i] = (char)(text.data[i] == '+' ? ' ' : text.data[i]);
    return (Slice){spaced, text.size};
}

static Slice find_known_base64_id(const ContainerHints *hints, Slice name, Arena *arena) {
    CLEANUP(buffer_free) Buffer decoded = {};
    Slice id = {};
    for (Slice part, stem; !id.data && slice_split(&name, '/', &part); decoded.size = 0)
        if (slice_split(&part, '.', &stem) && base64_decode(&decoded, stem) && decoded.size > 3 &&
            hints->knows_pcollection(hints->graph, buffer_view(&decoded)))
            id = arena_copy(arena, buffer_view(&decoded));
    return id;
}

static Slice find_known_escaped_id(const ContainerHints *hints, Slice name, Arena *arena) {
    Slice plain = percent_decode(name, arena);
    Slice variants[] = {plain, name, percent_decode(plain, arena),
                        slice_contains(name, S("+"))
                            ? percent_decode(decode_plus_signs(name, arena), arena)
                            : plain};
    Slice best = {};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        Slice id = i && variants[i].data == plain.data
                       ? best
                       : find_known_id(hints, variants[i], NAME_BOUNDARIES);
        best = id.size > best.size ? id : best;
    }
    return best.data ? best : find_known_base64_id(hints, name, arena);
}

// Returns the value of key=value, or else `part`.
static Slice strip_key(Slice part) {
    size_t equals = slice_find(part, S("="));
    return equals == SLICE_NOT_FOUND || equals + 1 == part.size ? part
                                                                : slice_skip(part, equals + 1);
}

static Slice find_id_by_pattern(Slice part) {
    static const ContainerHints no_graph;
    size_t start = slice_find(part, S("ref_PCollection"));
    if (start == SLICE_NOT_FOUND)
        start = slice_find_nocase(part, S("pcoll"));
    part = slice_skip(part, start == SLICE_NOT_FOUND ? 0 : start);
    for (size_t end = 4; end <= part.size; end++)
        if ((end == part.size || is_one_of(part.data[end], NAME_BOUNDARIES)) &&
            match_pcollection_id(&no_graph, slice_limit(part, end)) == ID_PATTERN)
            return slice_limit(part, end);
    return (Slice){};
}

// Removes the last path component from `name`, and stores it in `part`.
static bool consume_last_part(Slice *name, Slice *part) {
    if (name->size == 0)
        return false;
    size_t slash = slice_find_last(*name, S("/"));
    *part = slice_skip(*name, slash == SLICE_NOT_FOUND ? 0 : slash + 1);
    name->size = slash == SLICE_NOT_FOUND ? 0 : slash;
    return true;
}

IdMatch find_pcollection_in_name(const ContainerHints *hints, Slice name, Arena *arena, Slice *id) {
    *id = hints->knows_pcollection && name.size ? find_known_escaped_id(hints, name, arena)
                                                : (Slice){};
    if (id->data)
        return ID_KNOWN;
    for (Slice part; !id->data && consume_last_part(&name, &part);)
        if (contains_any_word(part, "out pcoll none"))
            *id = find_id_by_pattern(percent_decode(strip_key(part), arena));
    return id->data ? ID_PATTERN : ID_NO_MATCH;
}

Slice parse_resource_id(const ContainerHints *hints, Slice text) {
    Slice marker = S("pcollections/"), id = {};
    size_t at = slice_find_nocase(text, marker);
    if (!text.data || (at == SLICE_NOT_FOUND && !slice_contains(text, S("jobs/"))))
        return id;
    if (hints->knows_pcollection)
        id = find_known_id(hints, text, "/");
    if (id.data && !find_known_id(hints, slice_from_range(text.data, id.data), "/").data &&
        !find_known_id(hints, slice_from_range(slice_get_end(id), slice_get_end(text)), "/").data)
        return id;
    if (id.data || at == SLICE_NOT_FOUND)
        return (Slice){};
    Slice rest = slice_skip(text, at + marker.size);
    id = find_id_by_pattern(rest);
    return id.data ? id : slice_limit(rest, slice_find(rest, S("/")));
}

static Slice strip_extensions(Slice part) {
    for (size_t dot; (dot = slice_find_last(part, S("."))) != SLICE_NOT_FOUND && dot > 0 &&
                     part.size - dot <= 10 && dot + 1 < part.size && is_letter(part.data[dot + 1]);)
        part.size = dot;
    return part;
}

static Slice strip_sequence_number(Slice stem) {
    size_t shards = slice_find(stem, S("-of-"));
    Slice rest = slice_trim_end(slice_limit(stem, shards), is_digit);
    bool has_sequence = rest.size > 1 && rest.size < stem.size &&
                        is_one_of(rest.data[rest.size - 1], NAME_BOUNDARIES);
    return has_sequence ? slice_limit(rest, rest.size - 1) : (Slice){};
}

static Slice get_word(Slice stem, int number) {
    size_t start = 0;
    for (size_t at = 0; at <= stem.size; at++) {
        if (at < stem.size && !is_one_of(stem.data[at], NAME_BOUNDARIES))
            continue;
        if (number-- == 0)
            return at - start < stem.size ? (Slice){stem.data + start, at - start} : (Slice){};
        start = at + 1;
    }
    return (Slice){};
}

Slice get_name_part(Slice name, int number, Arena *arena) {
    Slice part = {};
    for (int i = 0; i <= MAX_OF(number, 0); i++)
        if (!consume_last_part(&name, &part))
            return (Slice){};
    if (number <= 0)
        part = strip_extensions(part);
    if (number < 0)
        part = number == -1 ? strip_sequence_number(part) : get_word(part, -2 - number);
    return part.size ? percent_decode(strip_key(part), arena) : (Slice){};
}

static uint64_t hash_without_digits(Slice text, uint64_t hash) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]))
            hash = hash * 31 + (unsigned char)text.data[i];
    return hash;
}

uint64_t hash_directory_pattern(Slice name) {
    return hash_without_digits(slice_limit(name, slice_find_last(name, S("/")) + 1), 0);
}

uint64_t hash_name_pattern(Slice name, bool ignores_directory) {
    Slice last = {}, directory;
    consume_last_part(&name, &last);
    uint64_t hash = ignores_directory && consume_last_part(&name, &directory);
    return hash_without_digits(last, hash_bytes(name, hash));
}

uint64_t hash_base_name_pattern(Slice name) {
    Slice last = {}, stem = {}, extension = {};
    consume_last_part(&name, &last);
    slice_split(&last, '.', &stem);
    slice_split(&last, '.', &extension);
    // Sequence numbers, hashes and ids vary between files; a marker file's name has none.
    bool is_variable = has_digit(stem);
    bool is_suffix = !has_digit(extension) && !equals_any_word(extension, "gz zst xz");
    return hash_bytes(is_suffix ? extension : S(""), is_variable ? 0 : hash_bytes(stem, 0));
}
