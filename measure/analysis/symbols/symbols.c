#include "measure/analysis/symbols.h"

#include "measure/analysis/symbols/binary.h"
#include "measure/analysis/symbols/names.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

struct symbols {
    char *experiment;
    GHashTable *binaries;
    GStringChunk *strings;
};

struct symbols *symbols_new(const char *experiment)
{
    g_unsetenv("DEBUGINFOD_URLS");
    struct symbols *symbols = g_new(struct symbols, 1);
    symbols->experiment = g_strdup(experiment);
    symbols->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)binary_free);
    symbols->strings = g_string_chunk_new(4096);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (symbols) {
        g_hash_table_unref(symbols->binaries);
        g_string_chunk_free(symbols->strings);
        g_free(symbols->experiment);
        g_free(symbols);
    }
}

static const char *adopt(struct symbols *symbols, char *text)
{
    const char *kept = g_string_chunk_insert_const(symbols->strings, text);
    g_free(text);
    return kept;
}

static const struct binary *binary_of(struct symbols *symbols, const char *module, const char *build)
{
    g_autofree char *key = g_strconcat(build, " ", module, NULL);
    struct binary *binary = g_hash_table_lookup(symbols->binaries, key);
    if (!binary) {
        binary = binary_open(symbols->experiment, module, build);
        g_hash_table_insert(symbols->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Addr address_of(Dwarf_Line *row)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(row, &address);
    return address;
}

static int number_of(Dwarf_Line *row)
{
    int number = 0;
    dwarf_lineno(row, &number);
    return number;
}

/* Several rows may share an address. At a function's entry the first names the function or the directive, and
 * later ones its first statements. */
static Dwarf_Line *first_row_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Lines *rows = NULL;
    size_t low = 0, high = 0;
    if (dwarf_getsrclines(unit, &rows, &high) != 0) {
        return NULL;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (address_of(dwarf_onesrcline(rows, middle)) < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (Dwarf_Line *row; (row = dwarf_onesrcline(rows, low)) && address_of(row) == address; low++) {
        bool ends = false;
        if (dwarf_lineendsequence(row, &ends) == 0 && !ends) {
            return row;
        }
    }
    return NULL;
}

static void find_line(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Addr address, bool is_entry,
                      struct symbol_place *place)
{
    Dwarf_Line *row = is_entry ? first_row_at(unit, address) : NULL;
    row = row ? row : dwarf_getsrc_die(unit, address);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL, *folder = text_of(unit, DW_AT_comp_dir);
    if (file) {
        bool is_rooted = g_path_is_absolute(file) || (folder && g_path_is_absolute(folder));
        place->file = adopt(symbols, is_rooted ? g_canonicalize_filename(file, g_path_is_absolute(file) ? "/" : folder)
                                               : g_strdup(file));
        place->line = number_of(row);
    }
}

/* GCC records its options. Clang does not, but marks the functions that it optimised. */
static bool is_unoptimized(Dwarf_Die *unit, Dwarf_Die *function)
{
    const char *producer = text_of(unit, DW_AT_producer);
    if (producer && strstr(producer, " -")) {
        const char *level = g_strrstr(producer, " -O");
        return !strstr(producer, "GNU AS") && (!level || level[3] == '0');
    }
    return producer && strstr(producer, "clang") && function && dwarf_hasattr(function, DW_AT_frame_base) &&
           !dwarf_hasattr(function, DW_AT_call_all_calls) && !dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
}

struct scopes {
    Dwarf_Addr address;
    Dwarf_Die function, inlined;
    bool has_function, has_inlined;
};

/* GCC nests an outlined body in the function that it came from, whose addresses do not include it; so
 * dwarf_getscopes, which enters only what holds the address, misses it. */
static bool find_scopes(Dwarf_Die *parent, struct scopes *found, int depth)
{
    enum { DEEPEST = 256 };
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end && depth < DEEPEST; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool holds = dwarf_haspc(&die, found->address) == 1;
        if (holds && tag == DW_TAG_subprogram) {
            found->function = die;
            found->has_function = true;
        } else if (holds && tag == DW_TAG_inlined_subroutine) {
            found->inlined = die;
            found->has_inlined = true;
        }
        if (((holds || !found->has_function) && find_scopes(&die, found, depth + 1)) || holds) {
            return true;
        }
    }
    return false;
}

static const char *name_of(Dwarf_Die *die)
{
    const char *name = text_of(die, DW_AT_linkage_name);
    return name ? name : text_of(die, DW_AT_name);
}

static void read_dwarf(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Addr address, bool is_entry,
                       struct symbol_place *place)
{
    struct scopes scopes = {.address = address};
    find_scopes(unit, &scopes, 0);
    find_line(symbols, unit, address, is_entry, place);
    place->unoptimized = is_unoptimized(unit, scopes.has_function ? &scopes.function : NULL);
    const char *inlined = scopes.has_inlined && !is_entry ? name_of(&scopes.inlined) : NULL;
    if (inlined && !name_is_outlined(inlined)) {
        place->function = adopt(symbols, name_for_people(inlined));
    }
}

/* In a stripped file the nearest symbol may be that of another function. */
static const char *symbol_at(const struct binary *binary, uint64_t offset, GElf_Off *distance)
{
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(binary->module, offset + binary->elf_bias, distance, &symbol, NULL, NULL, NULL);
    return name && name[0] && *distance < symbol.st_size ? name : NULL;
}

static char *explain(const struct binary *binary, const char *module)
{
    if (!binary->module) {
        return g_strdup_printf("%s has been rebuilt or removed since the run, so its code has no names or lines.",
                               module);
    }
    return g_strdup_printf("%s has code without debug information, which is named by function or address. For files "
                           "and lines, compile it with -g or install its debug package.",
                           module);
}

struct symbol_place symbols_find(struct symbols *symbols, const char *module, const char *build, uint64_t offset)
{
    struct symbol_place place = {0};
    const struct binary *binary = binary_of(symbols, module, build ? build : "");
    GElf_Off distance = 0;
    const char *symbol = binary->module ? symbol_at(binary, offset, &distance) : NULL;
    g_autofree char *base = g_path_get_basename(module);
    place.function = place.symbol = symbol ? adopt(symbols, name_for_people(symbol)) : NULL;
    /* An outlined body keeps its suffix here, which is all that tells one from another. */
    const char *suffix = symbol && symbol[0] != '.' ? strchr(symbol, '.') : NULL;
    place.label = adopt(symbols, g_strdup_printf("%s%s+0x%" PRIx64, symbol ? place.symbol : base, suffix ? suffix : "",
                                                 symbol ? distance : offset));
    Dwarf_Addr address = offset + binary->elf_bias - binary->dwarf_bias;
    Dwarf_Die unit;
    if (binary_unit_at(binary, address, &unit)) {
        read_dwarf(symbols, &unit, address, symbol && distance == 0, &place);
    } else {
        place.problem = adopt(symbols, explain(binary, module));
    }
    return place;
}
