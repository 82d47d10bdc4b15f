#include "report/job/unread_files.h"

#include "base/number.h"
#include "decode/value/abbreviate.h"

void append_read_files(Buffer *out, const UnreadFiles *unread) {
    append_count(out, (int64_t)(unread->total_count - unread->count));
    buffer_append(out, S(" of "));
    append_counted(out, unread->total_count, "file");
    buffer_append(out, S(", complete after "));
    append_brief_time(out, unread->newest_time, false);
}
