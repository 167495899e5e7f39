#include "measure/analysis/symbols/binary.h"

#include "measure/format/kept_module.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Die unit;
};

static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                         .find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

static bool is_build(Dwfl_Module *module, const char *build)
{
    const unsigned char *bits = NULL;
    GElf_Addr unused = 0;
    int length = dwfl_module_build_id(module, &bits, &unused);
    g_autoptr(GString) digits = g_string_new("");
    for (int i = 0; i < length; i++) {
        g_string_append_printf(digits, "%02x", bits[i]);
    }
    return g_str_has_prefix(digits->str, build);
}

/* The file is reported under the module's own path, beside which its debug file is looked for. */
static bool try_file(struct binary *binary, const char *file, const char *module, const char *build)
{
    int descriptor = g_file_test(file, G_FILE_TEST_IS_REGULAR) ? open(file, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return false;
    }
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *found = dwfl_report_elf(session, module, module, descriptor, 0, true);
    dwfl_report_end(session, NULL, NULL);
    if (!found) {
        close(descriptor);
    }
    if (!found || !dwfl_module_getelf(found, &binary->elf_bias) || !is_build(found, build)) {
        dwfl_end(session);
        return false;
    }
    binary->session = session;
    binary->module = found;
    return true;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static GPtrArray *kept_copies(const char *experiment, const char *module)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = experiment ? g_build_filename(experiment, KEPT_FOLDER, NULL) : NULL;
    g_autofree char *prefix = g_strdup_printf(KEPT_NUMBER "-", kept_path_hash(module));
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_has_prefix(name, prefix) && stat(path, &status) == 0 &&
            (guint64)status.st_size == g_ascii_strtoull(strrchr(name, '-') + 1, NULL, 16)) {
            g_ptr_array_add(copies, g_steal_pointer(&path));
        }
    }
    g_ptr_array_sort(copies, newest_first);
    return copies;
}

static int by_start(gconstpointer a, gconstpointer b)
{
    const struct unit_range *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

/* libdw's own search needs .debug_aranges, which Clang does not write. */
static void index_units(struct binary *binary)
{
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(binary->module, unit, &binary->dwarf_bias));) {
        struct unit_range range = {.unit = *unit};
        Dwarf_Addr base = 0;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &range.start, &range.end)) > 0;) {
            if (range.start && range.start < range.end) { /* code that the linker dropped starts at 0 */
                g_array_append_val(binary->units, range);
            }
        }
    }
    g_array_sort(binary->units, by_start);
}

static uint64_t time_of(const char *file, bool is_kept)
{
    struct stat status;
    if (is_kept) {
        return g_ascii_strtoull(strchr(strrchr(file, '/'), '-') + 1, NULL, 16);
    }
    return stat(file, &status) == 0 ? kept_time(&status) : 0;
}

struct binary *binary_open(const char *experiment, const char *module, const char *build)
{
    struct binary *binary = g_new0(struct binary, 1);
    binary->units = g_array_new(false, false, sizeof(struct unit_range));
    g_autoptr(GPtrArray) files = kept_copies(experiment, module);
    g_ptr_array_add(files, g_strdup(module));
    for (guint i = 0; i < files->len; i++) {
        if (try_file(binary, files->pdata[i], module, build)) {
            binary->built_ns = time_of(files->pdata[i], i + 1 < files->len);
            index_units(binary);
            break;
        }
    }
    return binary;
}

void binary_free(struct binary *binary)
{
    dwfl_end(binary->session);
    g_array_unref(binary->units);
    g_free(binary);
}

static int against_range(const void *address, const void *element)
{
    const struct unit_range *range = element;
    return (*(const Dwarf_Addr *)address >= range->end) - (*(const Dwarf_Addr *)address < range->start);
}

bool binary_unit_at(const struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit)
{
    const GArray *units = binary->units;
    const struct unit_range *range =
        units->len ? bsearch(&address, units->data, units->len, sizeof *range, against_range) : NULL;
    if (range) {
        *unit = range->unit;
    }
    return range != NULL;
}

/* In a stripped file the nearest symbol may be that of another function. */
const char *binary_symbol_at(const struct binary *binary, uint64_t offset, GElf_Off *distance)
{
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(binary->module, offset + binary->elf_bias, distance, &symbol, NULL, NULL, NULL);
    return name && name[0] && *distance < symbol.st_size ? name : NULL;
}
