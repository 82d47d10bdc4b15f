// Fills in the trace, message variants, count, cause and inputs of each counted group.
#include "analysis/diagnosis/builder.h"

// The maximum delay between a failure and the job message that repeats it.
constexpr Micros REPEAT_DELAY = MICROS_PER_MINUTE;

// Uses the trace that was parsed before --redact changed the text. The chain is copied because
// restore_frame may modify it.
static void set_trace_from_log(DiagnosisBuilder *builder, ExceptionGroup *group,
                               const LogEntry *logged) {
    size_t bytes = logged->trace->chain_count * sizeof(Exception);
    group->text = slice_trim(slice_skip(logged->message.text, logged->trace_offset));
    group->trace = *logged->trace;
    group->trace.chain = memcpy(arena_alloc(&builder->arena, bytes), logged->trace->chain, bytes);
}

static void set_trace_from_text(DiagnosisBuilder *builder, ExceptionGroup *group, Slice text) {
    group->text = text;
    group->trace =
        trace_parse(text, log_snapshot_get_user_code(builder->own.logs), &builder->arena);
}

// An export stores the frame that came from the logs, but not the logs.
static void restore_frame(ExceptionGroup *group, const SampleException *exception, Arena *arena) {
    const StackFrame *known = group->trace.user_frame;
    if (!exception->file.size ||
        (known && known->line == exception->line && slice_equal(known->file, exception->file)))
        return;
    StackFrame *frame = ARENA_NEW(arena, StackFrame);
    *frame = (StackFrame){.file = arena_copy(arena, exception->file),
                          .function = arena_copy(arena, exception->function),
                          .line = exception->line};
    group->trace.user_frame = group->trace.culprit_frame = frame;
    if (!trace_has_frames(&group->trace)) {
        group->trace.chain->frames = frame;
        group->trace.chain->frame_count = 1;
    }
}

// Also replaces it in `group->text`, where each enclosing exception may repeat the message.
static void replace_root_message(ExceptionGroup *group, Slice message, Arena *arena) {
    Slice replaced = group->trace.chain->message, rest = group->text;
    Buffer text = {};
    for (size_t offset; replaced.size && (offset = slice_find(rest, replaced)) != SLICE_NOT_FOUND;
         rest = slice_skip(rest, offset + replaced.size)) {
        buffer_append(&text, slice_limit(rest, offset));
        buffer_append(&text, message);
    }
    buffer_append(&text, rest);
    group->text = arena_move(arena, &text);
    group->trace.chain->message = message;
}

static void describe_from_sample(DiagnosisBuilder *builder, GroupBuilder *entry) {
    ExceptionGroup *group = &entry->group;
    Arena *arena = &builder->arena;
    Sample *sample = snapshot_seek_failure(&builder->own, entry->inputs.items[0].sample);
    const SampleException *exception = sample_get_exception(sample);
    group->is_caught = sample->is_caught;
    group->caught_counts = entry->site->caught_counts;
    group->pcollection = sample->pcollection;
    const Step *catching_step = entry->site->catching_step;
    if (group->is_caught)
        group->pcollection =
            catching_step && catching_step->inputs.count ? catching_step->inputs.items[0] : nullptr;
    group->input_step = arena_copy(arena, entry->site->step);
    group->type = arena_copy(arena, exception->type);
    group->message = arena_copy(arena, exception->message);
    set_trace_from_text(builder, group, arena_copy(arena, exception->trace));
    const LogEntry *logged = exception->logged;
    if (!logged && entry->logged && group->trace.partial && !entry->logged->trace->partial)
        logged = entry->logged;
    Exception sampled_root = *group->trace.chain;
    if (logged)
        set_trace_from_log(builder, group, logged);
    // The sample's message was redacted with its input, and so shows what that input shows.
    if (loaded_job_get_redaction(builder->own.run) &&
        slice_equal(sampled_root.type, group->trace.chain->type))
        replace_root_message(group, sampled_root.message, arena);
    restore_frame(group, exception, arena);
    // The failing step's own sample may be lost while a copy from upstream is there.
    if (logged && logged->step.size &&
        group->id == compute_group_id(logged->step, logged->signature))
        group->step = logged->step;
    group->has_logged_frames = logged != nullptr;
}

// Whether `value` is a default object representation: com.example.Leg@1f2e3d or <shop.Order object
// at 0x7f…>.
static bool is_default_repr(const Value *value) {
    Slice text = value->kind == VALUE_TEXT ? value_get_chars(value) : (Slice){};
    size_t at_sign = slice_find(text, S("@"));
    if (at_sign == SLICE_NOT_FOUND || slice_contains(text, S(" ")))
        return slice_starts_with(text, S("<")) && slice_contains(text, S(" object at 0x"));
    for (size_t i = at_sign + 1; i < text.size; i++)
        if (parse_hex_digit(text.data[i]) < 0)
            return false;
    return true;
}

static InputNote choose_input_note(DiagnosisBuilder *builder, const GroupBuilder *entry) {
    const ExceptionGroup *group = &entry->group;
    if (!entry->site && slice_equal(entry->logged->message.log, S("launcher")))
        return INPUT_NOTE_LAUNCHER;
    if (!entry->site)
        return group->trace.language == SDK_GO ? INPUT_NOTE_GO_SDK : INPUT_NOTE_NOT_SAMPLED;
    if (group->is_caught)
        return INPUT_NOTE_NONE;
    if (!slice_equal(group->step, entry->site->step))
        return INPUT_NOTE_UPSTREAM;
    if (group->step.size && slice_equal(group->step, entry->site->producer))
        return INPUT_NOTE_LAST_OUTPUT;
    Sample *sample = snapshot_seek_failure(&builder->own, entry->inputs.items[0].sample);
    if (is_default_repr(&sample_get_element(sample)->value))
        return INPUT_NOTE_IDENTITY_ONLY;
    return entry->path_is_inferred ? INPUT_NOTE_INFERRED_PATH : INPUT_NOTE_NONE;
}

static int compare_variant_counts(const void *a, const void *b) {
    const MessageVariant *left = a, *right = b;
    int order = ORDER_OF(right->count, left->count);
    return order ? order : slice_compare(left->text, right->text);
}

static void collect_message_variants(DiagnosisBuilder *builder, GroupBuilder *entry) {
    MessageVariant *variants = ARENA_ARRAY(&builder->arena, MessageVariant, entry->variants.count);
    size_t count = 0;
    for (size_t i = 0; i < entry->variants.count; i++) {
        const VariantCounter *counter = &entry->variants.items[i];
        Sample *sample =
            counter->logged ? nullptr : snapshot_seek_failure(&builder->own, counter->sample);
        if (!counter->logged && !sample)
            continue;
        Slice text = sample ? arena_copy(&builder->arena, sample_get_exception(sample)->message)
                            : slice_trim(get_first_line(counter->logged->trace->chain->message));
        variants[count++] = (MessageVariant){text, counter->count};
    }
    qsort(variants, count, sizeof *variants, compare_variant_counts);
    entry->group.variants = variants;
    entry->group.variant_count = count;
}

// Entries without an instruction id may repeat any other source, so use the largest count of any
// source.
static void finalize_count(GroupBuilder *entry) {
    ExceptionGroup *group = &entry->group;
    const FailureCounter *sources[] = {entry->distinct, entry->logs, entry->messages};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i] && sources[i]->count > group->count) {
            group->count = sources[i]->count;
            memcpy(group->timeline, sources[i]->timeline, sizeof group->timeline);
        }
    if (entry->last_repeat != TIME_UNKNOWN &&
        (group->last_seen == TIME_UNKNOWN || entry->last_repeat - REPEAT_DELAY > group->last_seen))
        group->last_seen = entry->last_repeat;
}

static void describe_group(DiagnosisBuilder *builder, GroupBuilder *entry) {
    ExceptionGroup *group = &entry->group;
    Arena *arena = &builder->arena;
    if (entry->site) {
        describe_from_sample(builder, entry);
    } else {
        set_trace_from_log(builder, group, entry->logged);
        group->type = group->trace.chain->type;
        group->message = slice_trim(get_first_line(group->trace.chain->message));
    }
    finalize_count(entry);
    collect_message_variants(builder, entry);
    group->cause = find_known_cause(
        &(CauseInput){group->text, entry->logged ? entry->logged->message.log : (Slice){},
                      IMPORTANCE_ERROR, &group->trace, loaded_job_get_resource(builder->own.run)});
    group->input_note = choose_input_note(builder, entry);
    group->inputs = ARENA_COPY_VEC(arena, entry->inputs);
    group->path_count = entry->path.count > 1 ? entry->path.count : 0;
    group->path = ARENA_COPY_VEC(arena, entry->path);
    if (builder->known_bugs && !id_map_get(builder->known_bugs, group->id)) {
        group->may_be_new = group_may_be_unread(group, &builder->unread_baseline_files);
        group->is_new = !group->may_be_new;
    }
}

bool group_may_be_unread(const ExceptionGroup *group, const UnreadFiles *unread) {
    return unread->count && !group->in_logs && !group->in_messages;
}

void diagnosis_describe_groups(DiagnosisBuilder *builder) {
    for (size_t i = 0; i < builder->groups.count && !task_is_cancelled(builder->task); i++)
        describe_group(builder, &builder->groups.items[i]);
}
