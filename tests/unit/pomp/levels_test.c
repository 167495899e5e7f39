#include "pomp/levels.h"
#include "tests/unit/unit.h"

#include <string.h>

TEST(levels_read_as_people_type_them)
{
    struct pomp_levels levels = levels_default();
    char error[200];
    CU_ASSERT_FALSE(levels_allow(&levels, POMP_EVENT_Loop_chunk_begin));
    CU_ASSERT_TRUE(levels_parse(&levels, "\xEF\xBB\xBF Sync = NONE ,, loop=chunks\r\n", error, sizeof error));
    CU_ASSERT_TRUE(levels_allow(&levels, POMP_EVENT_Loop_chunk_begin));
    CU_ASSERT_FALSE(levels_allow(&levels, POMP_EVENT_Loop_iter_begin));
    CU_ASSERT_FALSE(levels_allow(&levels, POMP_EVENT_Critical_enter));
}

TEST(a_fault_is_named_and_changes_nothing)
{
    struct pomp_levels levels = levels_default();
    char error[200];
    CU_ASSERT_FALSE(levels_parse(&levels, "sync=none,loop=chunk", error, sizeof error));
    CU_ASSERT_STRING_EQUAL(error, "unknown level 'chunk'; use none, enterexit, chunks, iterations");
    CU_ASSERT_TRUE(levels_allow(&levels, POMP_EVENT_Critical_enter));
    CU_ASSERT_FALSE(levels_parse(&levels, "loops=none", error, sizeof error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error, "unknown group 'loops'"));
}
