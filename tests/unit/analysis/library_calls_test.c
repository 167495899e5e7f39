#include "measure/analysis/samples/library_calls.h"
#include "tests/unit/unit.h"

TEST(a_container_that_grows_counts_as_allocation)
{
    CU_ASSERT_EQUAL(library_calls_of("void std::vector<double, std::allocator<double> >::_M_realloc_insert<double>("
                                     "__gnu_cxx::__normal_iterator<double*>, double&&)"),
                    CALL_ALLOCATOR);
    CU_ASSERT_EQUAL(library_calls_of("std::__1::vector<int>::__push_back_slow_path<int>(int&&)"), CALL_ALLOCATOR);
    CU_ASSERT_EQUAL(library_calls_of("std::vector<int, std::allocator<int> >::push_back(int const&)"), 0);
    CU_ASSERT_EQUAL(library_calls_of("Mesh::__grow_by(int)"), 0);
}

TEST(the_streams_of_each_language_are_known)
{
    static const char *const names[] = {
        "std::operator<<",        "std::__1::operator>><char>",         "std::endl<char>",
        "std::getline<char>",     "std::basic_filebuf<char>::overflow", "_gfortran_st_write",
        "_FortranAioOutputReal64"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        CU_ASSERT_EQUAL(library_calls_of(names[i]), CALL_STREAM);
    }
    CU_ASSERT_EQUAL(library_calls_of("std::operator<") | library_calls_of("Bits::operator<<"), 0);
    CU_ASSERT_EQUAL(library_calls_of("_gfortran_matmul_r8"), 0);
}
