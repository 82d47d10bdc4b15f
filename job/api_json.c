#include "job/api_json.h"

#include "base/number.h"

json_t *api_parse(Slice text, Error *error) {
    slice_strip_prefix(&text, S("\xef\xbb\xbf"));
    json_error_t problem;
    // An integer past int64_t or a \u0000 would otherwise fail the whole reply.
    json_t *json = json_loadb(text.data ? text.data : "", text.size, JSON_ALLOW_NUL, &problem);
    if (!json && json_error_code(&problem) == json_error_numeric_overflow)
        json = json_loadb(text.data, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &problem);
    if (!json)
        error_set(error, ERROR_CORRUPT, "not valid JSON at line %d: %s", problem.line,
                  problem.text);
    return json;
}

json_t *api_get(json_t *object, const char *path) {
    for (Slice rest = make_slice(path), key; object && slice_split(&rest, '.', &key);)
        object = json_object_getn(object, key.data, key.size);
    return object;
}

Slice api_to_slice(const json_t *string) {
    return (Slice){json_string_value(string), json_string_length(string)};
}

Slice api_get_text(json_t *object, const char *path) {
    return api_to_slice(api_get(object, path));
}

Micros api_get_time(json_t *object, const char *path) {
    Micros time;
    return parse_time(api_get_text(object, path), &time) ? time : TIME_UNKNOWN;
}

double api_to_number(const json_t *value, double fallback) {
    double number = json_number_value(value);
    return json_is_number(value) || parse_double(api_to_slice(value), &number) ? number : fallback;
}

Micros api_get_duration(json_t *object, const char *path) {
    Slice text = api_get_text(object, path);
    double seconds = 0;
    bool is_valid = slice_strip_suffix(&text, S("s")) && parse_double(text, &seconds) &&
                    seconds >= 0 && seconds <= INT32_MAX;
    return is_valid ? (Micros)(seconds * MICROS_PER_SECOND) : 0;
}
