#include "decode/value/abbreviate.h"

#include "base/number.h"
#include "base/utf8.h"
#include "decode/value/field_path.h"
#include "decode/value/format_element.h"

// Extends `size` to a character boundary.
static Slice truncate_utf8(Slice text, size_t size) {
    for (int i = 0; i < 3 && size < text.size && (text.data[size] & 0xc0) == 0x80; i++)
        size++;
    return slice_limit(text, size);
}

static void append_chars(Buffer *out, const Value *value, size_t max_bytes, bool quoted) {
    Slice text = value_get_chars(value), head = truncate_utf8(text, max_bytes);
    if (value->kind == VALUE_BYTES && !utf8_is_text(head)) {
        head = slice_limit(head, max_bytes / 2 + 1);
        buffer_append(out, S("0x"));
        for (size_t i = 0; i < head.size; i++)
            buffer_format(out, "%02x", (unsigned char)head.data[i]);
        quoted = false;
    } else {
        quoted = (quoted || text.size == 0) &&
                 (value->kind == VALUE_STRING || value->kind == VALUE_BYTES);
        if (quoted)
            buffer_append(out, value->kind == VALUE_BYTES ? S("b\"") : S("\""));
        buffer_append(out, head);
    }
    if (head.size < text.size)
        buffer_append(out, S("..."));
    else if (quoted)
        buffer_push(out, '"');
}

static void append_until(Buffer *out, const Value *value, size_t end, bool quoted) {
    if (value_has_chars(value) || value->kind == VALUE_TYPED) {
        append_chars(out, value, end - MIN_OF(out->size, end), quoted);
        return;
    }
    bool pairs = value_has_pairs(value);
    if (!pairs && value->kind != VALUE_LIST) {
        append_plain_value(out, value);
        return;
    }
    bool round = value->shape == SHAPE_KV || value->shape == SHAPE_TUPLE;
    const char *brackets = pairs ? "{}" : round ? "()" : "[]";
    buffer_push(out, brackets[0]);
    for (size_t i = 0; i < value->count; i++) {
        if (i)
            buffer_append(out, S(", "));
        if (out->size >= end) {
            buffer_append(out, S("..."));
            break;
        }
        if (pairs) {
            append_until(out, value_get_key(value, i), end, false);
            buffer_append(out, S(": "));
        }
        append_until(out, pairs ? value_get_member(value, i) : &value->items[i], end, true);
    }
    buffer_push(out, brackets[1]);
}

void append_brief_value(Buffer *out, const Value *value, size_t max_bytes) {
    append_until(out, value, out->size + max_bytes, true);
}

void append_brief_cell(Buffer *out, const Value *value, size_t max_bytes) {
    append_until(out, value, out->size + max_bytes, false);
}

void append_brief_time(Buffer *out, Micros time, bool millis) {
    if (time == TIME_UNKNOWN)
        return;
    if (get_time_limit_name(time).size) {
        append_event_time(out, time, false);
        return;
    }
    CivilTime civil = time_to_civil(time);
    buffer_format(out, "%02d-%02d %02d:%02d:%02d", civil.month, civil.day, civil.hour, civil.minute,
                  civil.second);
    if (millis)
        buffer_format(out, ".%03d", civil.micro / 1000);
}

void append_counted(Buffer *out, size_t count, const char *noun) {
    append_count(out, (int64_t)count);
    buffer_format(out, " %s%s", noun, count == 1 ? "" : "s");
}
