#include "opari-lite/fortran/syntax.h"
#include "tests/unit/unit.h"

#include <stdio.h>

TEST(statements_are_known_by_form_and_place)
{
    static const struct {
        const char *text;
        enum syntax_place place;
        enum syntax_kind kind;
    } rows[] = {
        {"DO10I=1,5", PLACE_BODY, SYNTAX_DO},
        {"DO10I=1.5", PLACE_BODY, SYNTAX_OTHER},
        {"do = f(1, 2)", PLACE_BODY, SYNTAX_OTHER},
        {"dowhile(1)=2", PLACE_BODY, SYNTAX_OTHER},
        {"doconcurrent(1)%a=2", PLACE_BODY, SYNTAX_OTHER},
        {"DOUBLEPRECISIONA,B", PLACE_BODY, SYNTAX_OTHER},
        {"interfaces: do while (a)", PLACE_BODY, SYNTAX_DO},
        {"enddo(1)%x => y", PLACE_BODY, SYNTAX_OTHER},
        {"use m, a => b", PLACE_BODY, SYNTAX_USE},
        {"end file 5", PLACE_BODY, SYNTAX_OTHER},
        {"end block data_x", PLACE_BLOCK, SYNTAX_END_BLOCK},
        {"end block data x", PLACE_BODY, SYNTAX_END_UNIT},
        {"save a", PLACE_BODY, SYNTAX_OTHER},
        {"REALFUNCTIONS(3)", PLACE_OUTSIDE, SYNTAX_OTHER},
        {"REALFUNCTIONS(N)", PLACE_BODY, SYNTAX_OTHER},
        {"CHARACTER*(*)FUNCTIONS(N)", PLACE_OUTSIDE, SYNTAX_UNIT},
        {"module procedure p", PLACE_INTERFACE, SYNTAX_OTHER},
        {"module procedure p", PLACE_CONTAINS, SYNTAX_UNIT},
        {"procedure :: p", PLACE_CONTAINS, SYNTAX_OTHER},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (syntax_of(rows[i].text, rows[i].place).kind != rows[i].kind) {
            fprintf(stderr, "%s\n", rows[i].text);
            CU_FAIL("misread");
        }
    }
}

TEST(purity_follows_the_prefix)
{
    CU_ASSERT(syntax_of("type(t(4)) elemental function f(x)", PLACE_CONTAINS).pure);
    CU_ASSERT(!syntax_of("impure elemental subroutine s(x)", PLACE_CONTAINS).pure);
    CU_ASSERT(!syntax_of("subroutine pure", PLACE_OUTSIDE).pure);
}
