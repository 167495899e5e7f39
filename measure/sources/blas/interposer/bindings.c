/* Corrects the bindings that exported names alone get wrong:
 * a weak reference to a routine that nothing defines is NULL again, a variable that is named like a routine is itself
 * again, and a routine under a bare name, which we dare not export, gets a stub
 * in the objects that the program starts with. */
#include "measure/sources/blas/interposer/thunks.h"
#include "measure/sources/blas/library.h"
#include "measure/sources/blas/routines.h"
#include "measure/sources/sites/real.h"
#include "measure/sources/sites/relocations.h"
#include "pomp/pomp.h"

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

static void restore(const struct binding *binding)
{
    struct blas_spelling spelling;
    if ((binding->is_weak || binding->is_variable) && blas_spelling_parse(binding->name, &spelling)) {
        binding_restore(binding);
    }
}

static bool started;

__attribute__((constructor)) static void correct_bindings(void)
{
    bindings_visit(correct);
    started = true;
}

/* The start-up code of every library calls this name if it is defined, after relocation and before the library's
 * constructors. Wrapping dlopen would come too late for those, and would change whose RUNPATH is searched. */
POMP_API void on_library_start(void) __asm__("__gmon_start__");

void on_library_start(void)
{
    struct loaded_object object;
    if (started && loaded_object_at(__builtin_return_address(0), &object) && object.name[0]) {
        bindings_visit_object(&object, restore);
    }
}
