#include "pomp/ctc.h"
#include "tests/unit/unit.h"

#include <string.h>

static const char published[] = "49*type=pregion*file=demo.c*slines=4,4*elines=8,8**";

TEST(formats_the_published_example)
{
    const struct ctc_field fields[] = {
        {"type", "pregion"}, {"name", NULL}, {"file", "demo.c"}, {"slines", "4,4"}, {"elines", "8,8"}};
    char ctc[100];
    CU_ASSERT_EQUAL(ctc_format(ctc, sizeof ctc, fields, 5), strlen(published));
    CU_ASSERT_STRING_EQUAL(ctc, published);
}

TEST(reads_keys_in_any_case_and_stops_at_the_end_mark)
{
    char value[16];
    CU_ASSERT_TRUE(ctc_get(published, "FILE", value, sizeof value));
    CU_ASSERT_STRING_EQUAL(value, "demo.c");
    CU_ASSERT_EQUAL(ctc_number(published, "elines"), 8);
    CU_ASSERT_EQUAL(ctc_number("*offset=0x1f**", "offset"), 31);
    CU_ASSERT_FALSE(ctc_get(published, "lines", value, sizeof value));
    CU_ASSERT_FALSE(ctc_get("9*a=1**b=2*", "b", value, sizeof value));
    CU_ASSERT_STRING_EQUAL(value, "");
}

TEST(any_value_survives_a_round_trip)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char value[12] = "", ctc[100], back[12];
        for (uint32_t i = unit_random(&seed, sizeof value); i-- > 0;) {
            value[i] = "*%25A= x"[unit_random(&seed, 8)];
        }
        ctc_format(ctc, sizeof ctc, (const struct ctc_field[]){{"name", value}, {"after", "7"}}, 2);
        ctc_get(ctc, "name", back, sizeof back);
        CU_ASSERT_STRING_EQUAL(back, value);
        CU_ASSERT_EQUAL(ctc_number(ctc, "after"), 7);
    }
}
