#include "base/digits.h"
#include "tests/support/unit.h"

TEST(a_run_of_digits_ends_at_any_other_byte_or_at_the_end) {
    static const char digits[] = "9081726354453627189";
    uint64_t expected = 7;
    for (size_t count = 0; count < sizeof digits; count++) {
        for (int byte = 0; byte < 256; byte++) {
            char text[sizeof digits + 8];
            memset(text, '9', sizeof text);
            memcpy(text, digits, count);
            text[count] = (char)byte;
            const char *end = text + (is_digit(text[count]) ? count : sizeof text);
            uint64_t number = 7;
            assert_ptr_equal(accumulate_digits(text, end, &number), text + count);
            assert_true(number == expected);
        }
        expected = expected * 10 + (uint64_t)(digits[count] - '0');
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_digits_ends_at_any_other_byte_or_at_the_end)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
