#include "base/timestamp.h"

#include "base/number.h"

#include <stdckdint.h>
#include <time.h>

#define DAYS_PER_ERA 146097         // 400 years
#define DAYS_FROM_MARCH_0000 719468 // to 1970-01-01

static Micros read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000;
}

static Micros frozen_time;

void time_freeze(Micros now) {
    frozen_time = now;
}

Micros get_wall_time() {
    return frozen_time ? frozen_time : read_clock(CLOCK_REALTIME);
}

Micros get_monotonic_time() {
    return read_clock(CLOCK_MONOTONIC);
}

static int64_t floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

// gmtime_r and timegm take a lock and would be most of a record's cost. Years here start in March,
// which puts the leap day last.
CivilTime time_to_civil(Micros time) {
    int64_t days = floor_divide(time, MICROS_PER_DAY) + DAYS_FROM_MARCH_0000;
    Micros within_day = (time % MICROS_PER_DAY + MICROS_PER_DAY) % MICROS_PER_DAY;
    int64_t era = floor_divide(days, DAYS_PER_ERA);
    unsigned of_era = (unsigned)(days - era * DAYS_PER_ERA);
    unsigned year = (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    unsigned of_year = of_era - (365 * year + year / 4 - year / 100);
    unsigned month = (5 * of_year + 2) / 153;
    unsigned seconds = (unsigned)(within_day / MICROS_PER_SECOND);
    return (CivilTime){
        .year = (int)(era * 400 + year + (month >= 10)),
        .month = (int)(month < 10 ? month + 3 : month - 9),
        .day = (int)(of_year - (153 * month + 2) / 5 + 1),
        .hour = (int)(seconds / 3600),
        .minute = (int)(seconds / 60 % 60),
        .second = (int)(seconds % 60),
        .micro = (int)(within_day % MICROS_PER_SECOND),
    };
}

static bool is_within(int number, int low, int high) {
    return number >= low && number <= high;
}

static bool is_valid_civil_time(CivilTime civil) {
    static const int days_in[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = civil.year % 4 == 0 && (civil.year % 100 != 0 || civil.year % 400 == 0);
    return is_within(civil.month, 1, 12) &&
           is_within(civil.day, 1, days_in[civil.month - 1] + (leap && civil.month == 2)) &&
           is_within(civil.hour, 0, 23) && is_within(civil.minute, 0, 59) &&
           is_within(civil.second, 0, 60) && is_within(civil.micro, 0, 999999);
}

bool time_from_civil(CivilTime civil, Micros *time) {
    if (!is_valid_civil_time(civil))
        return false;
    int64_t year = (int64_t)civil.year - (civil.month <= 2);
    int64_t era = floor_divide(year, 400);
    int64_t of_era = year - era * 400;
    int64_t of_year = (153 * ((civil.month + 9) % 12) + 2) / 5 + civil.day - 1;
    int64_t days = era * DAYS_PER_ERA + of_era * 365 + of_era / 4 - of_era / 100 + of_year -
                   DAYS_FROM_MARCH_0000;
    Micros within_day = civil.hour * MICROS_PER_HOUR + civil.minute * MICROS_PER_MINUTE +
                        civil.second * MICROS_PER_SECOND + civil.micro;
    // The first day of Beam's range starts below INT64_MIN.
    if (days < 0) {
        days++;
        within_day -= MICROS_PER_DAY;
    }
    return !ckd_mul(time, days, MICROS_PER_DAY) && !ckd_add(time, *time, within_day) &&
           *time != TIME_UNKNOWN;
}

static inline char *write_digits(char *at, int number, int width, char after) {
    unsigned rest = (unsigned)number;
    for (int end = width; end > 1; end -= 2, rest /= 100)
        memcpy(at + end - 2, get_digit_pair(rest % 100), 2);
    if (width % 2)
        at[0] = (char)('0' + rest);
    at[width] = after;
    return at + width + 1;
}

void append_time(Buffer *out, Micros time) {
    CivilTime civil = time_to_civil(time);
    char *start = buffer_reserve(out, 32), *at = start;
    if (is_within(civil.year, 0, 9999)) {
        at = write_digits(at, civil.year, 4, '-');
    } else {
        *at++ = civil.year < 0 ? '-' : '+';
        at = write_digits(at, abs(civil.year), 6, '-');
    }
    at = write_digits(at, civil.month, 2, '-');
    at = write_digits(at, civil.day, 2, 'T');
    at = write_digits(at, civil.hour, 2, ':');
    at = write_digits(at, civil.minute, 2, ':');
    at = write_digits(at, civil.second, 2, '.');
    at = civil.micro % 1000 ? write_digits(at, civil.micro, 6, 'Z')
                            : write_digits(at, civil.micro / 1000, 3, 'Z');
    out->size += (size_t)(at - start);
}

void append_duration(Buffer *out, Micros duration) {
    static const struct {
        Micros length;
        const char *name;
    } units[] = {{MICROS_PER_DAY, "d"},
                 {MICROS_PER_HOUR, "h"},
                 {MICROS_PER_MINUTE, "m"},
                 {MICROS_PER_SECOND, "s"}};
    size_t last = COUNT_OF(units) - 1, unit = 0;
    while (unit < last && duration / units[unit].length == 0)
        unit++;
    buffer_format(out, "%lld%s", (long long)(duration / units[unit].length), units[unit].name);
    long long rest = unit < last ? duration % units[unit].length / units[unit + 1].length : 0;
    if (rest)
        buffer_format(out, " %lld%s", llabs(rest), units[unit + 1].name);
}
