/* Corrects, in the objects that the program starts with, the bindings that exported names alone get wrong:
 * a weak reference to a routine that nothing defines is NULL again, a variable that is named like a routine is itself
 * again, and a routine under a bare name, which we dare not export, gets a stub. */
#include "measure/sources/blas/interposer/thunks.h"
#include "measure/sources/blas/library.h"
#include "measure/sources/blas/routines.h"
#include "measure/sources/sites/real.h"
#include "measure/sources/sites/relocations.h"

static void bind_bare_name(const struct binding *binding)
{
    void *real = real_function(binding->slot, binding->name);
    struct blas_library library;
    library_identify(&library, real);
    if (library.is_complete) {
        binding_set(binding, thunk_for(binding->name, real));
    }
}

static void correct(const struct binding *binding)
{
    struct blas_spelling spelling;
    if (!blas_spelling_parse(binding->name, &spelling)) {
        return;
    }
    if (!spelling.bare) {
        binding_restore(binding);
    } else if (!binding->is_variable) {
        bind_bare_name(binding);
    }
}

__attribute__((constructor)) static void correct_bindings(void)
{
    bindings_visit(correct);
}
