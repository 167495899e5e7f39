#include "measure/sources/mpi/routines.h"
#include "tests/unit/unit.h"

#include <string.h>

TEST(every_spelling_leads_to_its_own_routine)
{
    static const struct {
        const char *symbol, *name;
    } spellings[] = {
#define ROW(symbol, name) {#symbol, "MPI_" #name},
        ROW(PMPI_Send_init_c, Send_init) ROW(mpi_send_init_, Send_init) ROW(mpi_send__, Send)
            ROW(mpi_file_read_at_all_f08ts_large_, File_read_at_all)
#define MPI_ROUTINE(name, ...) ROW(MPI_##name, name)
#include "measure/sources/mpi/routines.def"
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        struct mpi_spelling spelling;
        CU_ASSERT_FATAL(mpi_spelling_parse(spellings[i].symbol, &spelling));
        CU_ASSERT_STRING_EQUAL(spelling.routine->name, spellings[i].name);
        CU_ASSERT_EQUAL(spelling.is_c, spellings[i].symbol[0] != 'm');
    }
}

TEST(other_names_are_no_routines)
{
    struct mpi_spelling spelling;
    CU_ASSERT_FALSE(mpi_spelling_parse("MPI_Comm_rank", &spelling));
    CU_ASSERT_FALSE(mpi_spelling_parse("mpi_send", &spelling));
    CU_ASSERT_FALSE(mpi_spelling_parse("", &spelling));
}
