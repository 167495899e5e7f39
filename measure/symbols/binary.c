#include "measure/symbols/binary.h"

#include "measure/platform/file_stamp.h"
#include "measure/symbols/ranges.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* When the standard search for a debug file fails, libdw loads its network client, which takes longer than all the rest
 * of a run's exit. The search by build id alone does not, and finds the debug packages of system libraries. */
static const Dwfl_Callbacks callbacks[] = {
    [SYMBOL_ONLY] = {dwfl_build_id_find_elf, dwfl_build_id_find_debuginfo, dwfl_offline_section_address, NULL},
    [WITH_LINES] = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo, dwfl_offline_section_address, NULL},
};

static bool is_build(Dwfl_Module *module, const struct stat *status, const char *build)
{
    const unsigned char *bits = NULL;
    GElf_Addr unused = 0;
    int length = dwfl_module_build_id(module, &bits, &unused);
    g_autoptr(GString) digits = g_string_new("");
    for (int i = 0; i < length; i++) {
        g_string_append_printf(digits, "%02x", bits[i]);
    }
    char stamp[FILE_STAMP_SIZE];
    file_stamp(status, stamp);
    return g_str_has_prefix(digits->str, build) || strcmp(stamp, build) == 0;
}

/* libdw's own search needs .debug_aranges, which Clang does not write. */
static void index_units(struct binary *binary)
{
    binary->units = ranges_new();
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(binary->module, unit, &binary->dwarf_bias));) {
        ranges_add_die(binary->units, unit);
    }
    ranges_sort(binary->units);
}

static bool is_named_range(const GElf_Sym *symbol, const char *name)
{
    return name && name[0] && symbol->st_size && symbol->st_shndx != SHN_UNDEF &&
           GELF_ST_TYPE(symbol->st_info) != STT_TLS;
}

/* libdw's own search reads the whole table each time. Global names come last in it, and so win over their aliases. */
static void index_symbols(struct binary *binary)
{
    int count = dwfl_module_getsymtab(binary->module);
    binary->symbols = g_array_sized_new(false, false, sizeof(struct range), MAX(count, 0));
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &address, NULL, NULL, NULL);
        if (is_named_range(&symbol, name)) {
            address -= binary->elf_bias;
            struct range range = {address, address + symbol.st_size, .name = name};
            g_array_append_val(binary->symbols, range);
        }
    }
    ranges_sort(binary->symbols);
}

/* The file is reported under the module's own path, beside which its debug file is looked for. */
struct binary *binary_open_descriptor(int descriptor, const char *module, const char *build, enum lookup_depth depth)
{
    struct binary found = {.session = dwfl_begin(&callbacks[depth == SYMBOL_ONLY ? SYMBOL_ONLY : WITH_LINES])};
    if (fstat(descriptor, &found.status) == 0 && S_ISREG(found.status.st_mode)) {
        found.module = dwfl_report_elf(found.session, module, module, descriptor, 0, true);
        dwfl_report_end(found.session, NULL, NULL);
    }
    if (!found.module && descriptor >= 0) {
        close(descriptor);
    }
    if (!found.module || !dwfl_module_getelf(found.module, &found.elf_bias) ||
        !is_build(found.module, &found.status, build)) {
        dwfl_end(found.session);
        return NULL;
    }
    struct binary *binary = g_new(struct binary, 1);
    *binary = found;
    binary->built_ns = file_modified_ns(&found.status);
    binary->references = ranges_new();
    for (size_t i = 0; i < G_N_ELEMENTS(binary->functions); i++) {
        binary->functions[i] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    }
    binary->scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    binary->decoded = g_hash_table_new_full(NULL, NULL, NULL, free);
    index_symbols(binary);
    return binary;
}

struct binary *binary_open(const char *file, const char *module, const char *build, enum lookup_depth depth)
{
    int descriptor = g_file_test(file, G_FILE_TEST_IS_REGULAR) ? open(file, O_RDONLY | O_CLOEXEC) : -1;
    return binary_open_descriptor(descriptor, module, build, depth);
}

void binary_free(struct binary *binary)
{
    if (!binary) {
        return;
    }
    dwfl_end(binary->session);
    g_clear_pointer(&binary->units, g_array_unref);
    g_array_unref(binary->symbols);
    g_array_unref(binary->references);
    for (size_t i = 0; i < G_N_ELEMENTS(binary->functions); i++) {
        g_hash_table_unref(binary->functions[i]);
    }
    g_hash_table_unref(binary->scopes);
    g_hash_table_unref(binary->decoded);
    g_clear_pointer(&binary->graphs, g_hash_table_unref);
    g_clear_pointer(&binary->callees, g_hash_table_unref);
    g_free(binary->decoder);
    g_free(binary->outliner);
    g_free(binary);
}

static bool die_of(const struct binary *binary, const struct range *range, Dwarf_Die *die)
{
    Dwarf_Addr bias = 0;
    return range && dwarf_die_addr_die(dwfl_module_getdwarf(binary->module, &bias), range->die, die);
}

Dwarf_Addr binary_dwarf_address(struct binary *binary, uint64_t offset)
{
    if (!binary->units) {
        index_units(binary);
    }
    return offset + binary->elf_bias - binary->dwarf_bias;
}

bool binary_unit_at(const struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit)
{
    return die_of(binary, ranges_find(binary->units, address), unit);
}

/* Types and inlined calls are most of a C++ unit, and seldom hold the code of a function. */
static bool is_usual_home(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module;
}

/* GCC nests an outlined body in the function that it came from, whose addresses do not include it; so
 * dwarf_getscopes, which enters only what holds the address, misses it. It also nests a lambda in its type there. */
static void add_functions(GArray *functions, Dwarf_Die *parent, int depth, bool is_full, bool is_local)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end && depth < DEEPEST_DIE; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram) {
            ranges_add_die(functions, &die);
        }
        if (is_full || is_usual_home(tag) || (is_local && tag == DW_TAG_structure_type)) {
            add_functions(functions, &die, depth + 1, is_full, is_local || tag == DW_TAG_subprogram);
        }
    }
}

static const GArray *functions_of(const struct binary *binary, Dwarf_Die *unit, bool is_full)
{
    GArray *functions = g_hash_table_lookup(binary->functions[is_full], unit->addr);
    if (!functions) {
        functions = ranges_new();
        add_functions(functions, unit, 0, is_full, false);
        ranges_sort(functions);
        g_hash_table_insert(binary->functions[is_full], unit->addr, functions);
    }
    return functions;
}

bool binary_function_at(const struct binary *binary, Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function)
{
    return die_of(binary, ranges_find(functions_of(binary, unit, false), address), function) ||
           die_of(binary, ranges_find(functions_of(binary, unit, true), address), function);
}

bool binary_enter_scope(const struct binary *binary, Dwarf_Die *scope, Dwarf_Addr address)
{
    GArray *children = g_hash_table_lookup(binary->scopes, scope->addr);
    if (!children) {
        children = ranges_new();
        Dwarf_Die die;
        for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
            ranges_add_die(children, &die);
        }
        g_hash_table_insert(binary->scopes, scope->addr, children);
    }
    for (guint i = 0; i < children->len; i++) {
        const struct range *child = &g_array_index(children, struct range, i);
        if (child->start <= address && address < child->end) {
            return die_of(binary, child, scope);
        }
    }
    return false;
}

const char *binary_symbol_at(const struct binary *binary, uint64_t offset, GElf_Off *distance)
{
    const struct range *range = ranges_find(binary->symbols, offset);
    *distance = range ? offset - range->start : 0;
    return range ? range->name : NULL;
}

const uint8_t *binary_code(const struct binary *binary, uint64_t start, uint64_t end)
{
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    size_t file_size = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_offset <= file_size &&
            segment.p_filesz <= file_size - segment.p_offset && start >= segment.p_vaddr &&
            end - segment.p_vaddr <= segment.p_filesz) {
            return file + segment.p_offset + (start - segment.p_vaddr);
        }
    }
    return NULL;
}

bool binary_decode(struct binary *binary, const uint8_t *bytes, size_t size, struct effect *effect)
{
    binary->decoder = binary->decoder ? binary->decoder : decoder_new(effect_decode);
    return decoder_read(binary->decoder, bytes, size, effect);
}
