// Decides how severe a record of text is, and drops a client's repetitions of a failure.
#include "base/hash.h"
#include "source/saved/text.h"

bool is_error_text(SavedReader *reader, Slice text) {
    static LazyRegex error_phrase = {
        .source = "(?m)^(?:Error\\b|Failed to |Unable to |Workflow failed|Root cause: |"
                  "[\\w.$]*(?:Error|Exception|\\.(?:exceptions|errors)\\.\\w+): |"
                  "\\S+: error: )|\\b(?:[Qq]uota\\b.*\\bexceeded|"
                  "PERMISSION_DENIED|RESOURCE_EXHAUSTED|INVALID_ARGUMENT|FAILED_PRECONDITION)\\b"};
    const KnownCause *cause =
        find_known_cause(&(CauseInput){.text = text, .importance = IMPORTANCE_ERROR});
    return cause || saved_find_regex(reader, &error_phrase, text, nullptr);
}

static Importance compute_importance(SavedReader *reader, const TextRecord *record, Slice text) {
    static LazyRegex uncaught = {
        .source = "^Exception in thread |^panic: |^Failed to execute job: |, in <module>\\n"};
    static LazyRegex warning = {
        .source = "^(?:Operation ongoing|Processing stuck|A hot key)|^\\S+: \\w*Warning: "};
    static LazyRegex link = {.source = "^Console URL: "};
    const SavedTextLine *first = &record->first;
    bool is_trace = record->state != TRACE_NONE;
    if (saved_find_regex(reader, &link, text, nullptr))
        return IMPORTANCE_BASIC;
    if (saved_find_regex(reader, &uncaught, text, nullptr) && first->prefix != PREFIX_JOB_MESSAGE)
        return IMPORTANCE_ERROR;
    if (first->prefix >= PREFIX_LOGGER && first->has_importance)
        return first->importance;
    if (saved_find_regex(reader, &warning, text, nullptr))
        return IMPORTANCE_WARNING;
    // A relay's level identifies the stream, not the severity: Airflow logs all of stderr as
    // warnings.
    if (is_trace)
        return record->was_handled ? IMPORTANCE_WARNING : IMPORTANCE_ERROR;
    if (first->prefix == PREFIX_TIME && first->has_importance)
        return first->importance;
    return first->importance == IMPORTANCE_ERROR || is_error_text(reader, text) ? IMPORTANCE_ERROR
                                                                                : IMPORTANCE_BASIC;
}

// Whether `text` only reports the program's failure, whose cause was printed earlier.
static bool is_exit_report(SavedReader *reader, Slice text) {
    static LazyRegex report = {
        .source =
            "^(?:Failed to execute goal |Failed to execute job: job \\S+ failed|"
            "Task failed with exception$|Failed to execute job \\d+ for task|-> \\[Help|\\[Help "
            "\\d|"
            "To see the full stack trace|Re-run Maven |For more information about the errors)|"
            "(?:Apache Beam process|DataFlow) failed with return code|Bash command failed|"
            "Dataflow job \\S+ is in an unexpected terminal state|Dataflow job \\S+ has failed|"
            "finished with non-zero exit value|Dataflow pipeline failed\\. State: \\w+, "
            "Error:\\s*(?:None)?$"};
    return saved_find_regex(reader, &report, text, nullptr);
}

// Returns the job message that Python's client raises again, or absent.
static Slice find_raised_message(SavedReader *reader, Slice text) {
    static LazyRegex opening = {
        .source = "DataflowRuntimeException: Dataflow pipeline failed\\. State: \\w+, Error:\\s*"};
    Slice match;
    if (!saved_find_regex(reader, &opening, text, &match))
        return (Slice){};
    saved_extract_state(reader, reader->text->job_id, match);
    Slice message = slice_from_range(slice_get_end(match), slice_get_end(text));
    return message.size && !slice_equal(get_first_line(message), S("None")) ? message : (Slice){};
}

void flush_pending_error(SavedReader *reader) {
    TextReader *state = reader->text;
    state->pending.text = buffer_view(&state->pending_text);
    if (state->pending.text.size)
        saved_add_entry(reader, &state->pending);
    state->pending_text.size = 0;
}

static uint64_t compute_failure_key(const Trace *trace, Slice job_id) {
    Slice message = slice_trim(get_first_line(trace->chain->message));
    uint64_t key = hash_bytes(trace->chain->type, hash_bytes(job_id, 0));
    // Python quotes a KeyError's key once more when it adds the step.
    while (message.size > 1 && (*message.data == '\'' || *message.data == '"'))
        message = slice_limit(slice_skip(message, 1), message.size - 2);
    return hash_number(trace->user_frame ? (uint64_t)trace->user_frame->line : 0,
                       hash_bytes(message, key));
}

// A recurring failure prints the same text except for its numbers. A different text with the same
// root cause is the client's report of the earlier failure.
static void add_error(SavedReader *reader, const SavedEntry *entry, bool is_job_message,
                      bool is_raised) {
    TextReader *state = reader->text;
    Trace trace = trace_parse(entry->text, nullptr, &reader->arena);
    uint64_t key = compute_failure_key(&trace, entry->job_id);
    uint32_t shape = (uint32_t)hash_without_digits(entry->text, 0) | 1;
    uint32_t *first_shape = id_map_add(&state->failures, key);
    bool is_new = !*first_shape;
    if (is_new)
        *first_shape = shape;
    if (is_new || is_job_message || (!is_raised && *first_shape == shape)) {
        flush_pending_error(reader);
        state->pending = *entry;
        state->pending_key = key;
        state->error_count++;
    } else if (key != state->pending_key || !trace.step.size || is_raised) {
        return;
    }
    state->pending_text.size = 0;
    buffer_append(&state->pending_text, entry->text);
}

void emit_text_record(SavedReader *reader, const TextRecord *record) {
    TextReader *state = reader->text;
    Slice text = slice_trim(buffer_view(&record->text));
    if (!text.size)
        return;
    bool is_job_message = record->first.prefix == PREFIX_JOB_MESSAGE;
    state->job_id = saved_extract_properties(reader, state->job_id, text);
    Slice raised = is_job_message ? (Slice){} : find_raised_message(reader, text);
    SavedEntry entry = {record->first.time, compute_importance(reader, record, text),
                        .job_id = state->job_id, .text = raised.data ? raised : text};
    // An error is stored as a job message, because saved text has no other record of why the job
    // failed.
    if (entry.importance != IMPORTANCE_ERROR) {
        entry.log = is_job_message ? (Slice){} : S("output");
        saved_add_entry(reader, &entry);
    } else if (!state->error_count || is_job_message || raised.data ||
               !is_exit_report(reader, text)) {
        add_error(reader, &entry, is_job_message, raised.data != nullptr);
    }
}
