#include "base/utf8.h"

#include "base/simd.h"

size_t utf8_decode(Slice text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > text.size)
        return 0;
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    *code_point = point;
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < smallest[length] || point > 0x10ffff || surrogate ? 0 : length;
}

size_t utf8_encode(uint32_t code_point, char out[4]) {
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3f));
    out[0] = (char)(leads[length] | code_point);
    return length;
}

bool utf8_is_valid(Slice text) {
    for (size_t at = 0; at < text.size;) {
        while (text.size - at > sizeof(ByteVector) &&
               !get_lane_bits((LaneFlags)(load_lanes(text.data + at) >= 0x80)))
            at += sizeof(ByteVector);
        while (at + 1 < text.size && !(text.data[at] & 0x80))
            at++;
        uint32_t unused;
        size_t length = text.data[at] & 0x80 ? utf8_decode(slice_skip(text, at), &unused) : 1;
        if (length == 0)
            return false;
        at += length;
    }
    return true;
}

bool utf8_is_text(Slice text) {
    for (size_t i = 0; i < text.size; i++) {
        while (text.size - i > sizeof(ByteVector) &&
               !get_lane_bits((LaneFlags)(load_lanes(text.data + i) < ' ')))
            i += sizeof(ByteVector);
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return false;
    }
    return utf8_is_valid(text);
}
