// Writes samples to a file or a descriptor: `samples`, `export`, and the UI's export key.
#pragma once

#include "query/scan.h"

// One row per format: its enumerator, its name, and its file extensions. The name NAME refers to
// the Writer NAME_writer.
#define FOR_EACH_EXPORT_FORMAT(ROW)                                                                \
    ROW(FORMAT_TABLE, table, "")                                                                   \
    ROW(FORMAT_JSON, json, ".json")                                                                \
    ROW(FORMAT_JSONL, jsonl, ".jsonl .ndjson")                                                     \
    ROW(FORMAT_CSV, csv, ".csv")                                                                   \
    ROW(FORMAT_TEXT, text, ".txt")                                                                 \
    ROW(FORMAT_RAW, raw, ".bin")                                                                   \
    ROW(FORMAT_REPRO, repro, ".py .java")

#define FORMAT_ENUMERATOR(format, ...) format,
// Markdown is for reports only, and has no Writer.
typedef enum { FOR_EACH_EXPORT_FORMAT(FORMAT_ENUMERATOR) FORMAT_MARKDOWN, FORMAT_COUNT } Format;
constexpr unsigned FORMATS_EXPORT = (1U << FORMAT_MARKDOWN) - 1; // the bit of each row

const char *format_get_name(Format format);
// These return FORMAT_COUNT for an unknown name or extension.
Format parse_format(const char *name);
Format detect_format(const char *path);
bool path_is_compressed(const char *path);

// The pointed-to data must outlive the export.
typedef struct {
    ScanOptions scan;
    const SampleNumber *chosen; // only these, in ascending order; may be nullptr
    size_t chosen_count;
    bool follows; // continues while the job is being followed
    size_t limit; // 0 for none
    Format format;
    bool with_text;
    const char *path; // "-" for standard output; a name that ends in .gz is compressed
    bool force;       // replace a file that exists
    size_t columns;   // a table's width; 0 for no limit
} ExportOptions;

// To sort `chosen`.
int compare_sample_numbers(const void *left, const void *right);

typedef struct Export Export;

// Returns nullptr if the file cannot be created, or exists without `force`.
Export *export_start(LoadedJob *run, const ExportOptions *options, Error *error);
// Every sample has been written, or writing failed.
bool export_is_ready(Export *export);
const ExportOptions *export_get_options(const Export *export);
size_t export_get_count(const Export *export);
// Whether the export failed because of which samples were selected. The error's advice then names
// command-line options.
bool export_needs_other_selection(const Export *export);
// Commits the file with the samples written so far.
[[nodiscard]] bool export_finish(Export *export, Error *error);
// Deletes the file unless export_finish was called.
void export_free(Export *export);
