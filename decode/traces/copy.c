#include "decode/traces/copy.h"

#include "base/hash.h"

typedef struct {
    const Trace *original;
    Trace copy;
    Slice text;
    StackTable *stacks;
    Arena *arena;
    size_t stack_count; // copied so far
} TraceCopier;

static Slice keep_text(const TraceCopier *copier, Slice part) {
    bool is_in_text = (uintptr_t)part.data - (uintptr_t)copier->text.data < copier->text.size;
    return is_in_text ? part : arena_copy(copier->arena, part);
}

// Sizes and line numbers tell nearly all stacks apart, without reading their texts.
static uint64_t hash_stack(const Exception *exception, uint64_t seed) {
    uint64_t sum = 0;
    for (size_t i = 0; i < exception->frame_count; i++) {
        const StackFrame *frame = &exception->frames[i];
        sum = 31 * sum + ((uint64_t)frame->line << 24) + (frame->file.size << 12) +
              frame->function.size;
    }
    return hash_number(sum, seed);
}

static bool is_same_text(Slice a, Slice b) {
    return !a.data == !b.data && slice_equal(a, b);
}

// Where the underlined part is in the line matters too, because it is shown there.
static bool is_same_frame(const StackFrame *a, const StackFrame *b) {
    return a->line == b->line && a->owner == b->owner && is_same_text(a->file, b->file) &&
           is_same_text(a->function, b->function) && is_same_text(a->source, b->source) &&
           is_same_text(a->underlined, b->underlined) &&
           (!a->underlined.data ||
            a->underlined.data - a->source.data == b->underlined.data - b->source.data);
}

static bool is_same_stack(const Exception *a, const Exception *b) {
    for (size_t i = 0; a->frame_count == b->frame_count && i < a->frame_count; i++)
        if (!is_same_frame(&a->frames[i], &b->frames[i]))
            return false;
    return a->frame_count == b->frame_count;
}

static StackFrame copy_frame(const TraceCopier *copier, const StackFrame *frame) {
    StackFrame copy = *frame;
    copy.file = keep_text(copier, frame->file);
    copy.function = keep_text(copier, frame->function);
    copy.source = keep_text(copier, frame->source);
    if (frame->underlined.data)
        copy.underlined.data = copy.source.data + (frame->underlined.data - frame->source.data);
    return copy;
}

// The stacks of one trace stay distinct, because its culprit frame is identified by address.
static StackFrame *share_stack(TraceCopier *copier, const Exception *exception) {
    StackTable *table = copier->stacks;
    uint32_t *number = id_map_add(&table->numbers, hash_stack(exception, copier->stack_count++));
    if (*number && is_same_stack(&table->stacks.items[*number - 1], exception))
        return table->stacks.items[*number - 1].frames;
    StackFrame *frames = arena_alloc(copier->arena, exception->frame_count * sizeof *frames);
    for (size_t i = 0; i < exception->frame_count; i++)
        frames[i] = copy_frame(copier, &exception->frames[i]);
    VEC_PUSH(table->stacks, (Exception){.frames = frames, .frame_count = exception->frame_count});
    table->byte_count += exception->frame_count * sizeof *frames;
    *number = (uint32_t)table->stacks.count;
    return frames;
}

static Exception copy_exception(TraceCopier *copier, const Exception *exception) {
    Exception copy = *exception;
    copy.type = keep_text(copier, exception->type);
    copy.message = keep_text(copier, exception->message);
    copy.frames = exception->frame_count ? share_stack(copier, exception) : nullptr;
    for (size_t i = 0; i < exception->frame_count; i++) {
        if (&exception->frames[i] == copier->original->user_frame)
            copier->copy.user_frame = &copy.frames[i];
        if (&exception->frames[i] == copier->original->culprit_frame)
            copier->copy.culprit_frame = &copy.frames[i];
    }
    return copy;
}

Trace trace_copy(const Trace *trace, Slice text, StackTable *stacks, Arena *arena) {
    TraceCopier copier = {trace, *trace, text, stacks, arena, 0};
    Trace *copy = &copier.copy;
    copy->chain = arena_alloc(arena, trace->chain_count * sizeof *copy->chain);
    for (size_t i = 0; i < trace->chain_count; i++)
        copy->chain[i] = copy_exception(&copier, &trace->chain[i]);
    copy->related = arena_alloc(arena, trace->related_count * sizeof *copy->related);
    for (size_t i = 0; i < trace->related_count; i++)
        copy->related[i] = (RelatedException){
            trace->related[i].relation, copy_exception(&copier, &trace->related[i].exception)};
    Slice *texts[] = {&copy->step, &copy->instruction, &copy->dofn, &copy->reason};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = keep_text(&copier, *texts[i]);
    return *copy;
}

void stack_table_free(StackTable *stacks) {
    id_map_free(&stacks->numbers);
    VEC_FREE(stacks->stacks);
}
