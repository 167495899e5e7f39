/* What library.c asks for, bound by the linker. Defining real_function keeps dlopen out of static links. */
#include "measure/sources/mpi/library.h"
#include "measure/sources/sites/real.h"

#include <string.h>

#define REQUIRE(name, parameters) extern __attribute__((visibility("default"))) char PMPI_##name[];
MPI_QUERIES(REQUIRE)
extern __attribute__((weak, visibility("default"))) char MPIR_Err_create_code[], ompi_mpi_comm_world[], PMPI_Comm_f2c[];

void *real_function(const void *caller, const char *symbol)
{
    static const struct {
        const char *name;
        void *address;
    } symbols[] = {
#define ROW(name) {#name, name},
#define QUERY(name, parameters) ROW(PMPI_##name)
        ROW(MPIR_Err_create_code) ROW(ompi_mpi_comm_world) ROW(PMPI_Comm_f2c) MPI_QUERIES(QUERY)};
    (void)caller;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        if (strcmp(symbols[i].name, symbol) == 0) {
            return symbols[i].address;
        }
    }
    return NULL;
}
