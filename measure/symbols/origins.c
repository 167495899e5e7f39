#include "measure/symbols/origins.h"

#include "measure/symbols/callees.h"
#include "measure/symbols/names.h"
#include "measure/symbols/source_path.h"

#include <dwarf.h>
#include <string.h>

static char *path_in_unit(Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return source_path(file, folder);
}

void binary_add_source_files(struct binary *binary, GPtrArray *files)
{
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(binary->module, unit, &bias));) {
        Dwarf_Files *table = NULL;
        size_t count = 0;
        dwarf_getsrcfiles(unit, &table, &count);
        for (size_t i = 0; i < count; i++) {
            const char *file = dwarf_filesrc(table, i, NULL, NULL);
            if (file && !g_str_has_suffix(file, ">") && !g_str_equal(file, "???")) {
                g_ptr_array_add(files, path_in_unit(unit, file));
            }
        }
    }
}

/* The strings of all entries of the dynamic section that have a tag. They belong to the binary. */
static void add_dynamic_strings(const struct binary *binary, int64_t tag, GPtrArray *strings)
{
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *data = header.sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
        GElf_Dyn entry;
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
            char *text = entry.d_tag == tag ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
            if (text) {
                g_ptr_array_add(strings, text);
            }
        }
    }
}

static char **library_folders(const struct binary *binary, const char *path, const char *more)
{
    g_autofree char *origin = g_path_get_dirname(path);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    add_dynamic_strings(binary, DT_RPATH, lists);
    add_dynamic_strings(binary, DT_RUNPATH, lists);
    g_ptr_array_add(lists, (void *)more);
    g_ptr_array_add(lists, origin);
    g_ptr_array_add(lists, NULL);
    g_autofree char *joined = g_strjoinv(":", (char **)lists->pdata);
    g_auto(GStrv) around_origin = g_regex_split_simple("\\$\\{?ORIGIN\\}?", joined, G_REGEX_RAW, 0);
    g_autofree char *expanded = g_strjoinv(origin, around_origin);
    return g_strsplit(expanded, ":", -1);
}

void binary_add_libraries(const struct binary *binary, const char *path, const char *folders, GPtrArray *libraries)
{
    g_auto(GStrv) places = library_folders(binary, path, folders);
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    add_dynamic_strings(binary, DT_NEEDED, needed);
    for (guint i = 0; i < needed->len; i++) {
        for (char **place = places; *place; place++) {
            g_autofree char *library = source_path(needed->pdata[i], **place == '/' ? *place : "/");
            if (g_file_test(library, G_FILE_TEST_IS_REGULAR)) {
                g_ptr_array_add(libraries, g_steal_pointer(&library));
                break;
            }
        }
    }
}

static bool names_thread_number(const struct binary *binary)
{
    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && g_str_has_prefix(name, THREAD_NUMBER_ROUTINE)) {
            return true;
        }
    }
    return false;
}

static bool calls_thread_number(struct binary *binary, const struct range *function)
{
    const struct flow_graph *graph = flow_graph_at(binary, function->start);
    for (int i = 0; graph && i < graph->instruction_count; i++) {
        const struct placed_effect *each = &graph->instructions[i];
        const char *callee =
            each->effect.flow == FLOW_CALL || flow_graph_leaves(graph, each) ? callee_name(binary, each) : NULL;
        if (callee && g_str_has_prefix(callee, THREAD_NUMBER_ROUTINE)) {
            return true;
        }
    }
    return false;
}

/* NULL without debug information. */
static char *file_of(struct binary *binary, const struct range *function)
{
    Dwarf_Die unit;
    Dwarf_Addr address = binary_dwarf_address(binary, function->start);
    const char *file = binary_unit_at(binary, address, &unit) ? dwarf_diename(&unit) : NULL;
    return file ? path_in_unit(&unit, file) : NULL;
}

static bool is_stripped(const struct binary *binary)
{
    GElf_Sym symbol;
    GElf_Addr address = 0;
    /* Local symbols come first, and stripping removes them all. */
    return !dwfl_module_getsym_info(binary->module, 1, &symbol, &address, NULL, NULL, NULL) ||
           GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
}

void binary_add_thread_number_callers(struct binary *binary, bool (*is_known)(const char *file, void *data), void *data,
                                      GPtrArray *names)
{
    if (!names_thread_number(binary)) {
        return;
    }
    if (is_stripped(binary)) {
        g_ptr_array_add(names, g_strdup(""));
    }
    for (guint i = 0; i < binary->symbols->len; i++) {
        const struct range *function = &g_array_index(binary->symbols, struct range, i);
        g_autofree char *file = file_of(binary, function);
        if (!name_is_outlined(function->name) && !(file && is_known(file, data)) &&
            calls_thread_number(binary, function)) {
            g_ptr_array_add(names, name_for_people(function->name));
        }
    }
}
