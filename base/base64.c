#include "base/base64.h"

#include <openssl/evp.h>

void append_base64(Buffer *out, Slice bytes) {
    unsigned char *output = (unsigned char *)buffer_reserve(out, bytes.size / 3 * 4 + 5);
    out->size +=
        (size_t)EVP_EncodeBlock(output, (const unsigned char *)bytes.data, (int)bytes.size);
}

// EVP_DecodeBlock supports one alphabet, requires complete groups, and accepts '=' anywhere.
static bool normalize_base64(Slice text, char *normal) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '-' || c == '_')
            c = c == '-' ? '+' : '/';
        else if (c == '=' || c <= ' ')
            return false;
        normal[i] = c;
    }
    memset(normal + text.size, 'A', (4 - text.size % 4) % 4);
    return true;
}

bool base64_decode(Buffer *out, Slice text) {
    if (text.size % 4 == 0 && slice_strip_suffix(&text, S("=")))
        slice_strip_suffix(&text, S("="));
    if (text.size % 4 == 1)
        return false;
    char *output = buffer_reserve(out, text.size / 4 * 3 + 3);
    size_t size = text.size * 3 / 4;
    for (char normal[1024]; text.size; output += sizeof normal / 4 * 3) {
        Slice chunk = slice_limit(text, sizeof normal);
        if (!normalize_base64(chunk, normal) ||
            EVP_DecodeBlock((unsigned char *)output, (unsigned char *)normal,
                            (int)(chunk.size + 3) / 4 * 4) < 0)
            return false;
        text = slice_skip(text, chunk.size);
        if (text.size == 0)
            break;
    }
    out->size += size;
    return true;
}
