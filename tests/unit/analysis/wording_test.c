#include "measure/analysis/findings/wording.h"
#include "measure/reports/digits.h"
#include "measure/reports/text/screen.h"
#include "tests/unit/unit.h"

#include <math.h>

TEST(numbers_round_into_the_next_unit)
{
    CU_ASSERT_STRING_EQUAL(say_seconds(0.99996).text, "1.00 s");
    CU_ASSERT_STRING_EQUAL(say_seconds(0.0456).text, "45.6 ms");
    CU_ASSERT_STRING_EQUAL(say_seconds(-2e-6).text, "-2.00 us");
    CU_ASSERT_STRING_EQUAL(say_seconds(NAN).text, "");
    CU_ASSERT_STRING_EQUAL(say_share(0.004).text, "0.4%");
    CU_ASSERT_STRING_EQUAL(say_count(1002003).text, "1,002,003");
    CU_ASSERT_STRING_EQUAL(say_bytes(999600).text, "1.00 MB");
    CU_ASSERT_STRING_EQUAL(say_counted(2, "pass").text, "2 passes");
}

TEST(seconds_read_back_to_seven_digits)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        char text[DIGITS_SIZE];
        double seconds = unit_random(&seed, 1000000000) * pow(10, -(double)unit_random(&seed, 18));
        *digits_seconds(text, seconds) = '\0';
        CU_ASSERT_DOUBLE_EQUAL(g_ascii_strtod(text, NULL), seconds, 0.51e-9 + seconds * 0.51e-6);
    }
}

TEST(text_for_a_terminal_has_no_control_characters)
{
    g_autofree char *safe = screen_safe("a\033[2J\n\302\233\377é");
    CU_ASSERT_STRING_EQUAL(safe, "a?[2J ?\357\277\275é");
    CU_ASSERT_EQUAL(screen_width_of("a漢"), 3);
}

TEST(a_gain_is_not_rounded_up_to_more_than_the_run)
{
    const struct model model = {.wall_s = 5.57};
    CU_ASSERT_STRING_EQUAL(say_gain(&model, 5.56).text, "5.5 s");
    CU_ASSERT_STRING_EQUAL(say_gain(&model, 4.56).text, "4.6 s");
    CU_ASSERT_STRING_EQUAL(say_gain_share(&model, 5.56).text, "99%");
}
