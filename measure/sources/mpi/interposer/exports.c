/* The routines under all their names. Each finds its real function from its caller. */
#include "measure/sources/mpi/routines.h"
#include "measure/sources/sites/entry.h"
#include "measure/sources/sites/relocations.h"

#define STUB(name) EXPORTED_STUB(name, "pomp_mpi_entry")
#include "measure/sources/mpi/names.def"

static void correct(const struct binding *binding)
{
    struct mpi_spelling spelling;
    if ((binding->is_weak || binding->is_variable) && mpi_spelling_parse(binding->name, &spelling)) {
        binding_restore(binding);
    }
}

__attribute__((constructor)) static void correct_bindings(void)
{
    bindings_visit(correct);
}
