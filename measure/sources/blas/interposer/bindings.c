/* Corrects, in the objects that the program starts with, the bindings that exported names alone get wrong:
 * a weak reference to a routine that nothing defines is NULL again, a variable that is named like a routine is itself
 * again, and a routine under a bare name, which we dare not export, gets a stub. */
#include "measure/sources/blas/interposer/thunks.h"
#include "measure/sources/blas/library.h"
#include "measure/sources/blas/routines.h"
#include "measure/sources/sites/dynamic.h"
#include "measure/sources/sites/real.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#endif

/* The loader protects the whole pages of the RELRO segment. */
static bool is_protected(const struct loaded_object *object, uintptr_t page, uintptr_t page_size)
{
    for (const ElfW(Phdr) *segment = object->segments; segment < object->segments + object->segment_count; segment++) {
        uintptr_t start = object->bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO && page + page_size > start &&
            page + page_size <= start + segment->p_memsz) {
            return true;
        }
    }
    return false;
}

static void rebind(const struct loaded_object *object, void **slot, void *value)
{
    uintptr_t page_size = sysconf(_SC_PAGESIZE), page = (uintptr_t)slot & -page_size;
    if (!is_protected(object, page, page_size)) {
        *slot = value;
    } else if (mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) == 0) {
        *slot = value;
        mprotect((void *)page, page_size, PROT_READ);
    }
}

static void bind_bare_name(const struct loaded_object *object, const char *name, void **slot)
{
    void *real = real_function(slot, name);
    struct blas_library library;
    library_identify(&library, real);
    if (library.is_complete) {
        rebind(object, slot, thunk_for(name, real));
    }
}

static void correct(const struct loaded_object *object, const ElfW(Rela) * relocation, const ElfW(Sym) * symbol,
                    const char *name)
{
    bool is_import = symbol->st_shndx == SHN_UNDEF, is_variable = ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
    int type = ELF64_R_TYPE(relocation->r_info);
    struct blas_spelling spelling;
    if ((!is_import && !is_variable) || (type != CALL_SLOT && type != ADDRESS_SLOT && type != POINTER) ||
        relocation->r_addend || !blas_spelling_parse(name, &spelling)) {
        return;
    }
    void **slot = (void **)(object->bias + relocation->r_offset);
    if (spelling.bare) {
        if (!is_variable) {
            bind_bare_name(object, name, slot);
        }
    } else if ((is_variable || ELF64_ST_BIND(symbol->st_info) == STB_WEAK) && is_ours(*slot)) {
        void *real = real_function(slot, name);
        if (is_variable || !real) {
            rebind(object, slot, real);
        }
    }
}

static void correct_list(const struct loaded_object *object, int64_t start, int64_t size, size_t first)
{
    const ElfW(Rela) *relocations = dynamic_table(object, start);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *strings = dynamic_table(object, DT_STRTAB);
    size_t count = relocations && symbols && strings ? dynamic_value(object, size) / sizeof *relocations : 0;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        correct(object, &relocations[i], symbol, strings + symbol->st_name);
    }
}

struct nth_object {
    size_t left;
    struct loaded_object object;
};

static int stop_at_nth(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct nth_object *nth = context;
    nth->object = loaded_object_of(info);
    return nth->left-- == 0;
}

/* One object at a time, because the loader may not be asked for symbols from inside its own iteration. */
__attribute__((constructor)) static void correct_bindings(void)
{
    int saved_errno = errno;
    struct nth_object nth = {0};
    for (size_t done = 0; dl_iterate_phdr(stop_at_nth, &nth); nth.left = ++done) {
        if (!(dynamic_value(&nth.object, DT_FLAGS) & DF_TEXTREL)) {
            correct_list(&nth.object, DT_RELA, DT_RELASZ, dynamic_value(&nth.object, DT_RELACOUNT));
            correct_list(&nth.object, DT_JMPREL, DT_PLTRELSZ, 0);
        }
    }
    errno = saved_errno;
}
