#include "source/cloud/log_conditions.h"

#include "base/hash.h"
#include "gcs/logging.h"
#include "job/api_json.h"
#include "job/logs/log_lines.h"
#include "job/logs/message.h"

void append_phrase_condition(Buffer *out) {
    for (size_t i = 0; notable_log_phrases[i]; i++) {
        buffer_append(out, i ? S(" OR ") : S("severity<ERROR AND ("));
        append_log_filter_string(out, make_slice(notable_log_phrases[i]));
    }
    buffer_push(out, ')');
}

bool messages_show_ready_workers(Slice document) {
    return slice_contains(document, S(WORKERS_READY_TEXT)) ||
           slice_contains(document, S("Error message from worker")) ||
           slice_contains(document, S(" work item "));
}

uint64_t hash_log_entry(json_t *entry, Micros time) {
    Slice id = api_get_text(entry, "insertId");
    AUTO_FREE char *content = id.size ? nullptr : json_dumps(entry, JSON_COMPACT | JSON_SORT_KEYS);
    return hash_bytes(id.size ? id : make_slice(content), (uint64_t)time);
}

Micros round_up_log_time(Micros time) {
    return time + MICROS_PER_MILLI - time % MICROS_PER_MILLI;
}
