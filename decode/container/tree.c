#include "decode/container/tree.h"

#include "base/hash.h"
#include "base/number.h"
#include "decode/value/json.h"

#include <assert.h>

// Past these limits, further fields share one path, which bounds memory for maps with dynamic keys.
#define MAX_CHILD_COUNT 256
#define MAX_PATH_COUNT 8192
#define MAX_BATCH_BYTES (300 * MIB)

static SchemaPath *add_path(RecordTree *tree, SchemaPath *parent, SchemaStep step, uint32_t number,
                            Slice name) {
    SchemaPath *path = arena_alloc(&tree->path_arena, sizeof *path);
    *path = (SchemaPath){.parent = parent, .step = step, .number = number};
    path->name = arena_copy(&tree->path_arena, name);
    if (parent) {
        path->depth = parent->depth + 1;
        // A short array is one record with items and a long one is a record per item, so both get
        // the same hash.
        path->hash = step == STEP_RECORD || step == STEP_ITEM
                         ? parent->hash
                         : hash_bytes(name, parent->hash * 31 + ((uint64_t)number << 4 | step));
        parent->child_count++;
        VEC_LAST(tree->paths)->next = path;
    }
    VEC_PUSH(tree->paths, path);
    return path;
}

SchemaPath *path_find_or_add(RecordTree *tree, SchemaPath *parent, SchemaStep step, uint32_t number,
                             Slice name) {
    SchemaPath **link = &parent->first_child, *last = nullptr;
    for (; *link; link = &last->next_sibling) {
        last = *link;
        if (path_matches(last, step, number, name))
            return last;
    }
    bool is_full = parent->child_count >= MAX_CHILD_COUNT || tree->paths.count >= MAX_PATH_COUNT;
    if (!is_full)
        return *link = add_path(tree, parent, step, number, name);
    if (last && slice_equal(last->name, S("...")))
        return last;
    return *link = add_path(tree, parent, STEP_NAME, 0, S("..."));
}

void tree_init(RecordTree *tree, const ContainerHints *hints) {
    *tree = (RecordTree){.hints = hints};
    tree->root = add_path(tree, nullptr, STEP_ROOT, 0, (Slice){});
    VEC_RESERVE(tree->nodes, 256);
}

void tree_start_batch(RecordTree *tree, const TreeNode *const *kept, size_t kept_count) {
    Arena text = {};
    VEC(TreeNode) copies = {};
    for (size_t i = 0; i < kept_count; i++) {
        for (const TreeNode *node = kept[i]; node <= kept[i] + kept[i]->descendants; node++) {
            VEC_PUSH(copies, *node);
            VEC_LAST(copies).start = 0;
            if (node_has_text(node))
                VEC_LAST(copies).text = arena_copy(&text, node->text);
        }
    }
    arena_free(&tree->carried_text);
    tree->carried_text = text;
    tree->retired += tree->nodes.count;
    tree->nodes.count = 0;
    tree_add_node(tree, tree->root, NODE_OBJECT, (Slice){});
    for (size_t i = 0; i < copies.count; i++)
        VEC_PUSH(tree->nodes, copies.items[i]);
    tree->carried = copies.count;
    VEC_FREE(copies);
    tree_restart_batch(tree);
}

void tree_restart_batch(RecordTree *tree) {
    assert(tree->nodes.count > tree->carried);
    tree->retired += tree->nodes.count;
    tree->nodes.count = 1 + tree->carried;
    arena_reset(&tree->decoded);
    tree->memory_budget = MAX_BATCH_BYTES;
    tree->limit_error = nullptr;
    FOR_EACH_PATH (path, tree) {
        path->last_value = (Slice){};
        path->last_shown = nullptr;
    }
}

void tree_free(RecordTree *tree) {
    VEC_FREE(tree->paths);
    VEC_FREE(tree->nodes);
    arena_free(&tree->path_arena);
    arena_free(&tree->decoded);
    arena_free(&tree->carried_text);
    arena_free(&tree->scratch);
    buffer_free(&tree->decoding);
}

bool tree_charge_memory(RecordTree *tree, size_t size) {
    if (size + tree->nodes.count * sizeof(TreeNode) > tree->memory_budget) {
        tree->limit_error = "needs more than the limit of 300 MiB of memory";
        return false;
    }
    tree->memory_budget -= size;
    return true;
}

bool tree_check_limits(RecordTree *tree, const SchemaPath *path) {
    if (path->depth > LIMIT_NESTING)
        tree->limit_error = "is nested deeper than the limit of 200";
    else if (tree->paths.count > 4 * MAX_PATH_COUNT && !path->first_child)
        tree->limit_error = "has more than the limit of 32,768 different fields";
    else
        return tree_charge_memory(tree, 0);
    return false;
}

const SchemaPath *get_field_path(const SchemaPath *path) {
    while (path->step == STEP_ITEM || path->step == STEP_DECODED || path->step == STEP_VALUE)
        path = path->parent;
    return path;
}

static void append_name(Buffer *out, Slice name) {
    for (size_t i = 0; i < name.size; i++) {
        if (is_word_char(name.data[i]) || name.data[i] == '-')
            buffer_push(out, name.data[i]);
        else
            buffer_format(out, "%%%02X", (unsigned char)name.data[i]);
    }
}

static void append_steps(Buffer *out, const SchemaPath *path, size_t start) {
    if (path->step == STEP_ROOT || path->step == STEP_RECORD)
        return;
    append_steps(out, path->parent, start);
    if (path->step == STEP_ITEM && out->size > start)
        buffer_append(out, S("[]"));
    if (path->step == STEP_ITEM || path->step == STEP_VALUE)
        return;
    if (out->size > start)
        buffer_push(out, '.');
    if (path->step == STEP_NUMBER)
        append_int64(out, path->number);
    else if (path->step == STEP_NAME)
        append_name(out, path->name);
    else if (path->step == STEP_DECODED)
        buffer_format(out, "@%s", path->name.data);
    else
        buffer_append(out, path->step == STEP_ENTRY ? S("*") : S("@key"));
}

void append_path(Buffer *out, const SchemaPath *path) {
    size_t start = out->size;
    append_steps(out, path, start);
    if (out->size == start)
        buffer_push(out, '$');
}

const TreeNode *node_find_role(const TreeNode *root, FieldRole role) {
    for (const TreeNode *node = root; node <= root + root->descendants; node++)
        if (node->path->role == role && node_is_filled(node))
            return node;
    return nullptr;
}

bool node_get_integer(const TreeNode *node, uint64_t *number) {
    int64_t parsed = 0;
    if (node_has_text(node) &&
        (node->kind > NODE_NUMBER || !parse_int64(node->text, &parsed) || parsed < 0))
        return false;
    *number = node_has_text(node) ? (uint64_t)parsed : node->integer;
    return true;
}

static bool parse_message_time(const TreeNode *node, Micros *time) {
    uint64_t parts[2] = {};
    size_t count = 0;
    FOR_EACH_CHILD (child, node)
        if (count == 2 || !node_get_integer(child, &parts[count++]))
            return false;
    uint64_t seconds = MAX_OF(parts[0], parts[1]), nanos = MIN_OF(parts[0], parts[1]);
    if (seconds > UINT32_MAX || nanos >= 1000000000 || !convert_epoch(seconds, time))
        return false;
    *time += (Micros)(nanos / 1000);
    return true;
}

static bool parse_double_time(uint64_t bits, Micros *time) {
    double count;
    memcpy(&count, &bits, sizeof count);
    return convert_float_epoch(count, time);
}

bool node_get_time(const TreeNode *node, Micros *time, TimeForm *form) {
    *form = TIME_NUMBER;
    if (!node_has_text(node))
        return convert_epoch(node->integer, time) ||
               (node->kind == NODE_FIXED64 && parse_double_time(node->integer, time));
    if (node->is_truncated)
        return false;
    if (node->descendants && node->path->step != STEP_RECORD && parse_message_time(node, time)) {
        *form = TIME_MESSAGE;
        return true;
    }
    if (node->kind == NODE_STRING && parse_sample_time(node->text, time)) {
        *form = TIME_TEXT;
        return true;
    }
    return node->kind <= NODE_NUMBER && parse_epoch(node->text, time);
}

static void append_key_json(Buffer *out, const TreeNode *node) {
    const SchemaPath *path = node->path;
    if (path->step == STEP_NUMBER)
        buffer_format(out, "\"%u\"", path->number);
    else
        json_write_string(out, path->step == STEP_ENTRY ? node[1].text : path->name);
    buffer_push(out, ':');
}

// Protobuf repeats a field where JSON has an array.
static void append_members_json(Buffer *out, const TreeNode *node, bool with_keys) {
    const TreeNode *last = node + node->descendants;
    bool in_run = false;
    FOR_EACH_CHILD (child, node) {
        const TreeNode *next = child + child->descendants + 1;
        bool is_entry = child->path->step == STEP_ENTRY;
        bool run_continues = with_keys && !is_entry && next <= last && next->path == child->path;
        if (child > node + 1)
            buffer_push(out, ',');
        if (with_keys && !in_run)
            append_key_json(out, child);
        if (run_continues && !in_run)
            buffer_push(out, '[');
        append_node_json(out, child);
        if (in_run && !run_continues)
            buffer_push(out, ']');
        in_run = run_continues;
    }
}

void append_node_json(Buffer *out, const TreeNode *node) {
    if (!node_has_text(node)) {
        append_int64(out, (int64_t)node->integer);
    } else if (node->path->step == STEP_ENTRY) {
        if (node->descendants > 1)
            append_node_json(out, node + 2);
        else
            buffer_append(out, S("null"));
    } else if (node->kind == NODE_NUMBER || node->kind == NODE_WORD) {
        buffer_append(out, node->text);
    } else if (!node_is_container(node)) {
        Value value = starts_as_text(node->text) ? value_make_string(node->text)
                                                 : value_make_bytes(node->text);
        json_write(out, &value);
    } else if (node->descendants && node[1].path->step == STEP_DECODED) {
        append_node_json(out, node + 1);
    } else {
        bool is_list =
            node->kind == NODE_LIST || (node->descendants && node[1].path->step == STEP_ITEM);
        buffer_push(out, is_list ? '[' : '{');
        append_members_json(out, node, !is_list);
        buffer_push(out, is_list ? ']' : '}');
    }
}
