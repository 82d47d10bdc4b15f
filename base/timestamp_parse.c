// Parses RFC 3339 timestamps, and the lenient forms of user input.
#include "base/timestamp.h"

#include "base/number.h"

#include <stdckdint.h>

[[gnu::always_inline]] static inline bool consume_any(Slice *text, const char *choices) {
    if (text->size == 0 || !is_one_of(text->data[0], choices))
        return false;
    *text = slice_skip(*text, 1);
    return true;
}

static bool consume_number(Slice *text, size_t min_digits, size_t max_digits, int *number) {
    size_t digits = 0;
    for (*number = 0; digits < text->size && digits < max_digits && is_digit(text->data[digits]);
         digits++)
        *number = *number * 10 + (text->data[digits] - '0');
    *text = slice_skip(*text, digits);
    return digits >= min_digits;
}

static bool consume_fraction(Slice *text, int *micro) {
    if (!consume_any(text, ".,"))
        return true;
    size_t digits = 0;
    for (int scale = 100000; digits < text->size && is_digit(text->data[digits]); scale /= 10)
        *micro += scale * (text->data[digits++] - '0');
    *text = slice_skip(*text, digits);
    return digits > 0;
}

// `digits` is the minimum digit count of the month and the day.
static bool consume_date(Slice *text, size_t digits, const char *separators, CivilTime *civil) {
    bool negative = slice_starts_with(*text, S("-"));
    consume_any(text, "+-");
    if (!consume_number(text, 4, 6, &civil->year))
        return false;
    civil->year = negative ? -civil->year : civil->year;
    return consume_any(text, separators) && consume_number(text, digits, 2, &civil->month) &&
           consume_any(text, separators) && consume_number(text, digits, 2, &civil->day);
}

static bool consume_time_of_day(Slice *text, size_t digits, CivilTime *civil) {
    if (!consume_number(text, digits, 2, &civil->hour) || !consume_any(text, ":") ||
        !consume_number(text, 2, 2, &civil->minute))
        return false;
    return !consume_any(text, ":") ||
           (consume_number(text, 2, 2, &civil->second) && consume_fraction(text, &civil->micro));
}

static bool parse_zone(Slice text, size_t digits, Micros *offset) {
    *offset = 0;
    if (slice_equal_nocase(text, S("Z")))
        return true;
    bool west = slice_starts_with(text, S("-"));
    int hours, minutes = 0;
    if (!consume_any(&text, "+-") || !consume_number(&text, digits, 2, &hours))
        return false;
    if ((consume_any(&text, ":") || text.size) && !consume_number(&text, 2, 2, &minutes))
        return false;
    *offset = (west ? -1 : 1) * (hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE);
    return text.size == 0 && hours < 24 && minutes < 60;
}

static bool convert_to_utc(CivilTime civil, Micros offset, Micros *time) {
    return time_from_civil(civil, time) && !ckd_sub(time, *time, offset);
}

bool parse_time(Slice text, Micros *time) {
    CivilTime civil = {};
    Micros offset;
    return consume_date(&text, 2, "-", &civil) && consume_any(&text, "Tt ") &&
           consume_time_of_day(&text, 2, &civil) && parse_zone(text, 2, &offset) &&
           convert_to_utc(civil, offset, time);
}

static Slice consume_while(Slice *text, bool (*belongs)(char)) {
    *text = slice_trim(*text);
    return slice_consume_while(text, belongs);
}

static bool is_digit_or_point(char c) {
    return is_digit(c) || c == '.';
}

static Micros get_unit_duration(Slice name) {
    static const struct {
        const char *names;
        Micros length;
    } units[] = {
        {"ms", MICROS_PER_MILLI},
        {"s sec secs second seconds", MICROS_PER_SECOND},
        {"m min mins minute minutes", MICROS_PER_MINUTE},
        {"h hr hrs hour hours", MICROS_PER_HOUR},
        {"d day days", MICROS_PER_DAY},
        {"w week weeks", 7 * MICROS_PER_DAY},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (Slice names = make_slice(units[i].names), known; slice_split(&names, ' ', &known);)
            if (slice_equal_nocase(name, known))
                return units[i].length;
    return 0;
}

bool parse_duration(Slice text, Micros *duration) {
    double total = 0;
    do {
        double amount;
        if (!parse_double(consume_while(&text, is_digit_or_point), &amount))
            return false;
        Micros unit = get_unit_duration(consume_while(&text, is_letter));
        total += amount * (double)unit;
        if (unit == 0 || total > 1e18)
            return false;
    } while (slice_trim(text).size);
    *duration = (Micros)total;
    return true;
}

static bool parse_user_zone(Slice text, Micros *offset) {
    text = slice_trim(text);
    *offset = 0;
    if (slice_equal_nocase(slice_limit(text, 3), S("UTC")) ||
        slice_equal_nocase(slice_limit(text, 3), S("GMT")))
        text = slice_skip(text, 3);
    return text.size == 0 || parse_zone(text, 1, offset);
}

// A time of day, with its AM or PM and its zone if it has them.
static bool parse_user_clock(Slice text, CivilTime *civil, Micros *offset) {
    if (!consume_time_of_day(&text, 1, civil))
        return false;
    text = slice_trim(text);
    bool afternoon = slice_equal_nocase(slice_limit(text, 2), S("pm"));
    if (afternoon || slice_equal_nocase(slice_limit(text, 2), S("am"))) {
        if (civil->hour < 1 || civil->hour > 12)
            return false;
        civil->hour = civil->hour % 12 + (afternoon ? 12 : 0);
        text = slice_skip(text, 2);
    }
    return parse_user_zone(text, offset);
}

static bool consume_month_name(Slice *text, int *month) {
    Slice names = S("january february march april may june july august september october "
                    "november december");
    Slice typed = consume_while(text, is_letter), name;
    for (*month = 1; typed.size >= 3 && slice_split(&names, ' ', &name); ++*month)
        if (slice_equal_nocase(typed, slice_limit(name, typed.size)))
            return true;
    return false;
}

static bool consume_spaced_number(Slice *text, size_t min_digits, size_t max_digits, int *number) {
    while (consume_any(text, " ,"))
        continue;
    return consume_number(text, min_digits, max_digits, number);
}

// Mar 2, 2026 or 2 March 2026, as far as the space before a time of day.
static bool consume_named_date(Slice *text, CivilTime *civil) {
    bool is_day_first = consume_number(text, 1, 2, &civil->day);
    if (!consume_month_name(text, &civil->month) ||
        !(is_day_first || consume_spaced_number(text, 1, 2, &civil->day)) ||
        !consume_spaced_number(text, 4, 4, &civil->year))
        return false;
    if (!consume_any(text, ","))
        slice_strip_prefix(text, S(" at"));
    return true;
}

static bool parse_user_date(Slice text, Micros *time) {
    CivilTime civil = {};
    Micros offset = 0;
    Slice named = text;
    if (consume_named_date(&named, &civil))
        text = named;
    else if (!consume_date(&text, 1, "-/.", &civil))
        return false;
    if (text.size &&
        !(consume_any(&text, "Tt ") && parse_user_clock(slice_trim(text), &civil, &offset)))
        return false;
    return convert_to_utc(civil, offset, time);
}

static bool parse_time_of_day(Slice text, Micros now, Micros *time) {
    CivilTime civil = time_to_civil(now + MICROS_PER_DAY);
    civil.second = civil.micro = 0;
    Micros offset;
    if (!parse_user_clock(text, &civil, &offset) || !convert_to_utc(civil, offset, time))
        return false;
    while (*time > now)
        *time -= MICROS_PER_DAY;
    return true;
}

static bool parse_relative(Slice text, Micros now, Micros *time) {
    Micros before = 0, since_midnight = now % MICROS_PER_DAY;
    if (slice_equal_nocase(slice_skip(text, text.size - MIN_OF(text.size, 4)), S(" ago")))
        text.size -= 4;
    slice_strip_prefix(&text, S("-"));
    if (slice_equal_nocase(text, S("today")))
        before = since_midnight;
    else if (slice_equal_nocase(text, S("yesterday")))
        before = since_midnight + MICROS_PER_DAY;
    else if (!slice_equal_nocase(text, S("now")) && !parse_duration(text, &before))
        return false;
    *time = now - before;
    return true;
}

bool parse_user_time(Slice text, Micros now, Micros *time, Error *error) {
    text = slice_trim(text);
    if (parse_user_date(text, time) || parse_time_of_day(text, now, time) ||
        parse_relative(text, now, time))
        return true;
    Slice rest = text;
    int first;
    bool year_last = consume_number(&rest, 1, 2, &first) && consume_any(&rest, "-/.");
    error_set(error, ERROR_USAGE,
              year_last ? "'%.*s' could be day first or month first" : "'%.*s' is not a time",
              SLICE_ARG(text));
    return error_advise(error, "Write 2026-03-02, '2026-03-02 09:20', 09:20 (all UTC), or 15m.");
}
