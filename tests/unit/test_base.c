#include "base/base64.h"
#include "base/hash_map.h"
#include "base/number.h"
#include "base/terminal_escape.h"
#include "base/timestamp.h"
#include "tests/support/unit.h"

#include <locale.h>
#include <math.h>
#include <time.h>

static Buffer out;

// Takes what was appended since the last call.
static Slice get_written_text() {
    Slice text = buffer_view(&out);
    out.size = 0;
    return text;
}

TEST(doubles_are_spelled_as_pythons_repr) {
    static const char *const reprs[] = {"0.0",
                                        "-0.0",
                                        "0.1",
                                        "100.0",
                                        "0.30000000000000004",
                                        "1e+16",
                                        "9999999999999998.0",
                                        "0.0001",
                                        "1e-05",
                                        "5e-324",
                                        "1.7976931348623157e+308",
                                        "1e+23",
                                        "5.684341886080802e-14",
                                        "123456.789",
                                        "2.2250738585072014e-308",
                                        "1.5e+300",
                                        "9007199254740992.0"};
    for (size_t i = 0; i < COUNT_OF(reprs); i++) {
        append_double(&out, strtod(reprs[i], nullptr));
        assert_slice_equal(get_written_text(), reprs[i]);
    }
    append_double(&out, widen_float(0.1F));
    assert_slice_equal(get_written_text(), "0.1");
}

TEST(doubles_read_back_and_no_shorter_text_would) {
    for (uint64_t seed = 0; seed < 100000;) {
        uint64_t bits = generate_random(&seed);
        double number = (double)(bits >> (20 + bits % 40)) / 1000, again;
        if (seed % 4 == 1)
            memcpy(&number, &bits, sizeof number);
        else if (seed % 4)
            number = ldexp(seed % 4 == 2 ? (double)(bits >> 11) : (double)(bits >> 60),
                           (int)(bits % 160) - 100);
        if (!isfinite(number) || number == 0)
            continue;
        append_double(&out, number);
        assert_true(strtod(buffer_get_text(&out), nullptr) == number);
        Slice text = get_written_text();
        assert_true(parse_double(text, &again) && again == number);
        int first = -1, last = 0, index = 0;
        for (size_t i = 0; i < text.size && text.data[i] != 'e';
             index += is_digit(text.data[i++])) {
            if (text.data[i] >= '1' && text.data[i] <= '9') {
                first = first < 0 ? index : first;
                last = index;
            }
        }
        buffer_format(&out, "%.*e", last - first - 1, number);
        assert_true(last == first || strtod(buffer_get_text(&out), nullptr) != number);
        get_written_text();
        // Of equally short texts it is the nearest, unless that one does not read back.
        buffer_format(&out, "%.*e", last - first, number);
        char *nearest = must_strdup(buffer_get_text(&out));
        get_written_text();
        append_double(&out, number);
        assert_true(strtod(nearest, nullptr) != number ||
                    strtold(nearest, nullptr) == strtold(buffer_get_text(&out), nullptr));
        get_written_text();
        free(nearest);
    }
}

TEST(decimals_of_any_length_are_rounded_as_strtod_does) {
    for (uint64_t seed = 0; seed < 200000;) {
        uint64_t bits = generate_random(&seed);
        // Odd integers just past 2^53 lie halfway between two doubles.
        buffer_format(&out, "%llu",
                      (unsigned long long)(seed % 8 ? bits >> bits % 20 : (bits >> 10) | 1));
        size_t point = (bits >> 8) % out.size;
        char *text = must_format("%.*s.%s", (int)point + 1, buffer_get_text(&out),
                                 buffer_get_text(&out) + point + 1);
        double number;
        assert_true(parse_double(make_slice(text), &number) && number == strtod(text, nullptr));
        get_written_text();
        free(text);
    }
}

TEST(integers_keep_to_their_range) {
    int64_t number;
    assert_true(parse_int64(S("-9223372036854775808"), &number) && number == INT64_MIN);
    assert_true(parse_int64(S("9223372036854775807"), &number) && number == INT64_MAX);
    assert_false(parse_int64(S("9223372036854775808"), &number));
    assert_false(parse_int64(S("18446744073709551617"), &number));
    assert_false(parse_int64(S("-"), &number));
    append_count(&out, -1204003);
    assert_slice_equal(get_written_text(), "-1,204,003");
    append_short_count(&out, 999600);
    assert_slice_equal(get_written_text(), "1.0M");
}

TEST(times_agree_with_gmtime_and_read_back) {
    for (uint64_t seed = 0; seed < 100000;) {
        Micros time = (int64_t)generate_random(&seed) / (seed % 2 ? 1 : 2000), again;
        time_t seconds = time / MICROS_PER_SECOND - (time % MICROS_PER_SECOND < 0);
        struct tm real;
        gmtime_r(&seconds, &real);
        CivilTime civil = time_to_civil(time);
        assert_true(civil.year == real.tm_year + 1900 && civil.month == real.tm_mon + 1 &&
                    civil.day == real.tm_mday && civil.hour == real.tm_hour &&
                    civil.minute == real.tm_min && civil.second == real.tm_sec);
        append_time(&out, time);
        assert_true(parse_time(get_written_text(), &again) && again == time);
    }
}

TEST(typed_times) {
    static const char *const cases[][2] = {
        {"2026-03-01", "2026-03-01T00:00:00.000Z"},
        {" 2026/3/1 9:05 ", "2026-03-01T09:05:00.000Z"},
        {"2026-03-01t09:05:07.123456789z", "2026-03-01T09:05:07.123456Z"},
        {"2026-03-01 09:05:07 +0530", "2026-03-01T03:35:07.000Z"},
        {"2026-03-01 12:05 AM UTC", "2026-03-01T00:05:00.000Z"},
        {"Mar 1, 2026, 10:05:07 AM GMT+1", "2026-03-01T09:05:07.000Z"},
        {"March 1, 2026 at 2:35 PM UTC+5:30", "2026-03-01T09:05:00.000Z"},
        {"1 SEPT 2026", "2026-09-01T00:00:00.000Z"},
        {"Mar 2026", nullptr},
        {"1 Marsh 2026", nullptr},
        {"09:00", "2026-03-02T09:00:00.000Z"},
        {"11:00pm", "2026-03-01T23:00:00.000Z"},
        {"15m", "2026-03-02T09:05:31.000Z"},
        {"1h 30 Minutes ago", "2026-03-02T07:50:31.000Z"},
        {"Yesterday", "2026-03-01T00:00:00.000Z"},
        {"2026-02-30", nullptr},
        {"01/02/2026", nullptr},
        {"15", nullptr},
        {"25:00", nullptr},
        {"", nullptr},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Micros time;
        bool parsed = parse_user_time(make_slice(cases[i][0]), 1772443231 * MICROS_PER_SECOND,
                                      &time, nullptr);
        assert_int_equal(parsed, cases[i][1] != nullptr);
        if (parsed && cases[i][1]) {
            append_time(&out, time);
            assert_slice_equal(get_written_text(), cases[i][1]);
        }
    }
}

TEST(unsafe_text_shows_as_escapes) {
    append_safe(&out, S("a\033[2J\x7f\xc2\x9b\xe2\x80\xae\xff\xc0\xaf\n\0é"), SAFE_ONE_LINE);
    assert_slice_equal(get_written_text(), "a\\x1b[2J\\x7f\\u009b\\u202e\\xff\\xc0\\xaf\\n\\x00é");
    append_safe(&out, S("a\r\nb\rc\té😀"), SAFE_KEEP_LINES | SAFE_ASCII);
    assert_slice_equal(get_written_text(), "a\nb\\rc\t\\u00e9\\U0001f600");
}

TEST(fitted_text_counts_columns) {
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip();
    assert_int_equal(append_safe_fitted(&out, S("日本語x"), 6, SAFE_ONE_LINE), 5);
    assert_slice_equal(get_written_text(), "日本…");
    assert_int_equal(append_safe_fitted(&out, S("abe\xcc\x81"), 3, SAFE_ONE_LINE), 3);
    assert_slice_equal(get_written_text(), "abe\xcc\x81");
}

TEST(base64_follows_rfc_4648) {
    append_base64(&out, S("fooba"));
    assert_slice_equal(get_written_text(), "Zm9vYmE=");
    assert_true(base64_decode(&out, S("Zm9vYg==")) && base64_decode(&out, S("Pz8_Pg")));
    assert_false(base64_decode(&out, S("Zm=v")) || base64_decode(&out, S("Zm9vY")) ||
                 base64_decode(&out, S("Zm!v")));
    assert_slice_equal(get_written_text(), "foob??\?>");
    Buffer bytes = {}, again = {};
    for (uint64_t seed = 0; bytes.size < 2000; buffer_push(&bytes, (char)generate_random(&seed))) {
        append_base64(&out, buffer_view(&bytes));
        again.size = 0;
        assert_true(base64_decode(&again, get_written_text()));
        assert_true(slice_equal(buffer_view(&again), buffer_view(&bytes)));
    }
    buffer_free(&bytes);
    buffer_free(&again);
}

TEST(a_table_numbers_its_keys_in_order) {
    HashMap table = {};
    for (size_t round = 0; round < 2; round++) {
        for (size_t key = 0; key < 10000; key++) {
            bool added;
            assert_int_equal(map_add(&table, AS_MAP_KEY(key), &added), key);
            assert_int_equal(added, round == 0);
        }
    }
    assert_true(map_find(&table, S("")) == MAP_ABSENT);
    map_free(&table);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doubles_are_spelled_as_pythons_repr),
        cmocka_unit_test(doubles_read_back_and_no_shorter_text_would),
        cmocka_unit_test(decimals_of_any_length_are_rounded_as_strtod_does),
        cmocka_unit_test(integers_keep_to_their_range),
        cmocka_unit_test(times_agree_with_gmtime_and_read_back),
        cmocka_unit_test(typed_times),
        cmocka_unit_test(unsafe_text_shows_as_escapes),
        cmocka_unit_test(fitted_text_counts_columns),
        cmocka_unit_test(base64_follows_rfc_4648),
        cmocka_unit_test(a_table_numbers_its_keys_in_order),
    };
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    buffer_free(&out);
    return failed;
}
