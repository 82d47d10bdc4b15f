#include "decode/container/layout.h"
#include "decode/container/names.h"

IdMatch reader_get_name_id(FileReader *reader, Slice *id) {
    if (!reader->has_searched_name)
        reader->name_match = find_pcollection_in_name(&reader->cache->hints, reader->file->name,
                                                      &reader->arena, &reader->name_id);
    reader->has_searched_name = true;
    *id = reader->name_id;
    return reader->name_match;
}

Slice reader_peek(FileReader *reader, size_t size, bool *is_last) {
    *is_last = !input_fill(reader->input, size + 1);
    return slice_limit(reader->input->window, size);
}

bool reader_emit(FileReader *reader, const RawSample *sample) {
    reader->failed_count += sample->error.data != nullptr;
    reader->placed_count += sample->pcollection.size > 0;
    reader->timed_count += sample->sampled_at != TIME_UNKNOWN;
    return !reader->file->sample || reader->file->sample(reader->file->context, sample);
}

// Returns the name of the file's format if it is unsupported; else nullptr.
static const char *report_unsupported_format(FileReader *reader) {
    const ContainerFile *file = reader->file;
    UnsupportedFile found =
        classify_unsupported_file(file->name, slice_limit(reader->input->window, HEAD_BYTES));
    if (!found.format)
        return nullptr;
    Slice id;
    if (found.content == CONTENT_UNKNOWN && reader_get_name_id(reader, &id) == ID_KNOWN)
        found.content = CONTENT_SAMPLES;
    reader->failure =
        found.content == CONTENT_SAMPLES ? make_unsupported_format_error(found.format) : (Error){};
    if (file->unsupported)
        file->unsupported(file->context, found);
    return get_unsupported_format_name(found.format);
}

// Returns false if the guess must wait for the other files' observations.
static bool guess_pcollection(FileLayout *layout, FileReader *reader) {
    RecordTree *tree = &layout->tree;
    LayoutCache *cache = reader->cache;
    ReadAttempt attempt = reader->attempt;
    Slice id;
    if (has_role(tree, ROLE_PCOLLECTION) || has_role(tree, ROLE_PRODUCER) ||
        cache->override.roles & ROLE_BIT(ROLE_PCOLLECTION) ||
        reader_get_name_id(reader, &id) != ID_NO_MATCH)
        return true;
    IdObservations observations = {};
    collect_observations(tree, reader->file->name, layout->framer.framing->is_document,
                         &observations);
    if (attempt == ATTEMPT_FIRST)
        layout_cache_observe(cache, &observations);
    if (attempt == ATTEMPT_SECOND)
        layout->guess = layout_cache_choose_guess(cache, &observations);
    if (layout->guess.score == 0) {
        CandidateScores own = {};
        candidate_scores_add(&own, &observations);
        PCollectionGuess guess = choose_best_candidate(&own, &observations);
        candidate_scores_free(&own);
        if (attempt != ATTEMPT_SECOND || layout->is_from_cache)
            layout->guess = guess;
    }
    bool waits =
        attempt == ATTEMPT_FIRST && observations.count && layout->guess.score < MIN_CONFIDENT_SCORE;
    VEC_FREE(observations);
    apply_guess(tree, layout->guess);
    return !waits;
}

static void check_compression_bomb(FileReader *reader) {
    InputStream *input = reader->input;
    while (reader->failure.kind == ERROR_NONE && input_is_past_ratio(input) &&
           input_skip(input, input->window.size + MIB))
        continue;
    if (reader->failure.kind != ERROR_LIMIT)
        reader->failure.kind = ERROR_NONE;
}

// For a file whose head has no samples. Reports it if it is a sample file that cannot be read, and
// replaces its layout if samples follow.
static FileStatus classify_empty_head(FileReader *reader) {
    const FileLayout *layout = reader->layout;
    const InputStream *input = reader->input;
    Slice head = slice_limit(input->window, HEAD_BYTES);
    const RecordBatch *batch = layout ? &layout->batch : nullptr;
    const RecordError *error =
        batch && batch->error_count ? &batch->errors[batch->error_count - 1] : nullptr;
    if (layout && is_pipeline_proto(&layout->tree))
        return FILE_HAS_NONE;
    // A record over a limit may contain samples, unless it is binary data that parsed by accident.
    if (error && error->limit_error &&
        (layout->framer.framing->is_text || contains_element(head) ||
         error->limit_error == field_inflation_error)) {
        report_record_error(reader, ERROR_LIMIT, error->start, error->limit_error);
    } else if (error && error->kind == PARSED_TRUNCATED && layout->is_whole_file &&
               ends_in_element(&layout->tree)) {
        report_truncated_record(reader, error->start);
    } else if (!starts_as_text(head) && contains_element(head)) {
        report_unreadable_layout(reader);
    } else if (reader->failure.kind == ERROR_NONE) {
        if (find_late_samples(reader))
            return FILE_HAS_SAMPLES;
        check_compression_bomb(reader);
        return layout && reader->failure.kind == ERROR_NONE ? FILE_UNDETERMINED : FILE_HAS_NONE;
    }
    return FILE_HAS_NONE;
}

void reader_open(FileReader *reader, LayoutCache *cache, const ContainerFile *file) {
    *reader = (FileReader){cache, file, .attempt = file->attempt};
    reader->input = input_open(file, &reader->failure);
}

static FileStatus read_content(FileReader *reader) {
    InputStream *input = reader->input;
    FileStatus status;
    input_fill(input, HEAD_BYTES);
    if ((reader->description = report_unsupported_format(reader)))
        return FILE_HAS_NONE;
    read_normalized_head(reader, false);
    if (!(reader->cache->override.roles & ROLE_BIT(ROLE_ELEMENT))) {
        if (read_export(reader))
            return FILE_HAS_SAMPLES;
        if (read_notebook(reader, &status))
            return status;
    }
    if (reader->needs_only_samples && !reader->cache->hints.layout.size &&
        read_published_response(reader))
        return FILE_HAS_SAMPLES;
    FileLayout *layout;
    while ((layout = reader->layout = layout_detect(reader, HEAD_BYTES)) && layout->samples == 0 &&
           input->window.size >= LIMIT_DOCUMENT_BYTES && ends_in_element(&layout->tree)) {
        if (!skip_oversized_record(layout, reader))
            return FILE_HAS_NONE;
        layout_free(layout);
        // Disable the second attempt, which would report the limit again.
        reader->attempt = ATTEMPT_ONLY;
    }
    bool is_empty = !layout || layout->samples == 0;
    if ((is_empty || layout->framer.framing->consume == consume_plain_entry ||
         layout->framer.framing->consume == consume_row) &&
        is_yaml_of_elements(slice_limit(input->window, HEAD_BYTES))) {
        report_unreadable_layout(reader);
        return FILE_HAS_NONE;
    }
    if (is_empty && (status = classify_empty_head(reader)) != FILE_HAS_SAMPLES)
        return status;
    layout = reader->layout;
    if (!layout->is_from_cache)
        layout_cache_add(reader->cache, &layout->tree, reader->file->name);
    if (!guess_pcollection(layout, reader)) {
        reader->failure.kind = ERROR_NONE;
        return FILE_UNDETERMINED;
    }
    layout_read_samples(layout, reader);
    return FILE_HAS_SAMPLES;
}

FileStatus reader_run(FileReader *reader) {
    FileStatus status = read_content(reader);
    report_input_failure(reader);
    return status;
}

void reader_close(FileReader *reader) {
    layout_free(reader->layout);
    input_close(reader->input);
    arena_free(&reader->arena);
}

FileStatus container_read(LayoutCache *cache, const ContainerFile *file) {
    LayoutCache *own_cache = cache ? nullptr : layout_cache_new(nullptr, nullptr);
    FileReader reader;
    reader_open(&reader, cache ? cache : own_cache, file);
    reader.needs_only_samples = true;
    FileStatus status = reader_run(&reader);
    reader_close(&reader);
    layout_cache_free(own_cache);
    return status;
}
