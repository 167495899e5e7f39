#include "measure/symbols/resolver.h"

#include "measure/symbols/debug_info.h"
#include "measure/symbols/directives.h"
#include "measure/symbols/divergence.h"
#include "measure/symbols/kept_binaries.h"
#include "measure/symbols/loop.h"
#include "measure/symbols/operations.h"
#include "measure/symbols/owners.h"
#include "measure/symbols/source_path.h"

#include <unistd.h>

struct resolver {
    char *experiment;
    GArray *spares;       /* descriptors */
    GHashTable *binaries; /* by "BUILD PATH"; NULL for one that is gone */
    GStringChunk *paths;
    struct directives *directives;
    GKeyFile *kept_directives;
};

struct resolver *resolver_new(const char *experiment)
{
    g_unsetenv("DEBUGINFOD_URLS");
    struct resolver *resolver = g_new(struct resolver, 1);
    resolver->experiment = g_strdup(experiment);
    resolver->spares = g_array_new(false, false, sizeof(int));
    resolver->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)binary_free);
    resolver->paths = g_string_chunk_new(4096);
    resolver->directives = directives_new();
    resolver->kept_directives = kept_directives_read(experiment);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    g_key_file_unref(resolver->kept_directives);
    directives_free(resolver->directives);
    g_string_chunk_free(resolver->paths);
    g_hash_table_unref(resolver->binaries);
    g_array_unref(resolver->spares);
    g_free(resolver->experiment);
    g_free(resolver);
}

void resolver_add_spare(struct resolver *resolver, int descriptor)
{
    g_array_append_val(resolver->spares, descriptor);
}

static struct binary *open_binary(const struct resolver *resolver, const char *module, const char *build,
                                  enum lookup_depth depth)
{
    struct binary *binary = resolver->experiment ? kept_binary_open(resolver->experiment, module, build) : NULL;
    binary = binary ? binary : binary_open(module, module, build, depth);
    for (guint i = 0; !binary && *build && i < resolver->spares->len; i++) {
        binary = binary_open_descriptor(dup(g_array_index(resolver->spares, int, i)), module, build, depth);
    }
    return binary;
}

static struct binary *binary_of(struct resolver *resolver, struct code_address address, enum lookup_depth depth)
{
    g_autofree char *key = g_strconcat(address.build, " ", address.module, NULL);
    void *binary = NULL;
    if (!g_hash_table_lookup_extended(resolver->binaries, key, NULL, &binary)) {
        binary = open_binary(resolver, address.module, address.build, depth);
        g_hash_table_insert(resolver->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

static const char *adopt_path(struct resolver *resolver, char *path)
{
    const char *kept = g_string_chunk_insert_const(resolver->paths, path);
    g_free(path);
    return kept;
}

static void make_paths_absolute(struct resolver *resolver, struct debug_info *info)
{
    for (struct symbol_frame *frame = info->frames; frame < info->frames + info->frame_count; frame++) {
        frame->file = adopt_path(resolver, source_path(frame->file, info->folder));
    }
}

struct directive_place {
    struct source_line line;
    enum line_origin origin;
};

static struct directive_place find_directive(struct resolver *resolver, const struct binary *binary,
                                             struct code_address address, const struct debug_info *info)
{
    struct source_line own = {info->frames[0].file, info->frames[0].line}, place = own;
    int line = 0;
    char *kept_file = kept_directive(resolver->kept_directives, address, &line);
    if (kept_file) {
        return (struct directive_place){{adopt_path(resolver, kept_file), line}, LINE_FROM_SOURCE};
    }
    bool is_loose = directive_line_is_loose(address.kind, info->producer);
    for (size_t level = 0; level < (is_loose ? info->frame_count : 1); level++) {
        place = (struct source_line){info->frames[level].file, info->frames[level].line};
        line = directives_find(resolver->directives, place, address.kind, info->producer, binary->built_ns);
        if (line) {
            bool is_own = line == own.line && level == 0;
            return (struct directive_place){{place.file, line}, is_own ? LINE_FROM_DEBUG_INFO : LINE_FROM_SOURCE};
        }
    }
    /* A line in another file is more likely that of an inlined neighbour than of the construct. */
    return (struct directive_place){place.file != own.file ? place : own,
                                    is_loose ? LINE_OF_NEARBY_CODE : LINE_FROM_DEBUG_INFO};
}

/* The entry points into `info` afterwards. */
static void add_lines(struct resolver *resolver, struct binary *binary, struct address_entry *entry,
                      struct debug_info *info)
{
    entry->has_debug_info =
        debug_info_read(binary, entry->address.offset, entry->symbol && !entry->symbol_offset, info);
    if (!entry->has_debug_info) {
        return;
    }
    /* Clang gives no line to code that it has merged or moved, nor to some calls of the runtime. */
    bool borrows_line = info->line_before.file && info->frame_count && !info->frames[0].line;
    if (borrows_line) {
        info->frames[0].file = info->line_before.file;
        info->frames[0].line = info->line_before.line;
    }
    make_paths_absolute(resolver, info);
    entry->is_unoptimized = info->is_unoptimized;
    entry->frames = info->frames;
    entry->frame_count = info->frame_count;
    if (entry->address.kind != KIND_UNKNOWN && info->frame_count) {
        struct directive_place directive = find_directive(resolver, binary, entry->address, info);
        info->frames[0].file = directive.line.file;
        info->frames[0].line = directive.line.line;
        entry->line_origin = borrows_line ? LINE_OF_NEARBY_CODE : directive.origin;
        entry->frame_count = 1;
    }
}

static int64_t readers_of(const struct binary *binary)
{
    if (binary->status.st_mode & S_IROTH) {
        return READERS_ALL;
    }
    return binary->status.st_mode & S_IRGRP ? (int64_t)binary->status.st_gid : READERS_OWNER;
}

const struct address_entry *resolver_look_up(struct resolver *resolver, struct code_address address,
                                             enum lookup_depth depth, struct address_table *table)
{
    struct binary *binary = binary_of(resolver, address, depth);
    if (!binary) {
        return NULL;
    }
    struct address_entry entry = {
        .address = address, .line_origin = LINE_FROM_DEBUG_INFO, .readers = readers_of(binary)};
    entry.symbol = binary_symbol_at(binary, address.offset, &entry.symbol_offset);
    entry.owner = entry.symbol || address.kind == KIND_UNKNOWN ? NULL : owner_of(binary, address.offset);
    struct debug_info info;
    if (depth == WITH_LINES) {
        add_lines(resolver, binary, &entry, &info);
    }
    return address_table_add(table, &entry);
}

const char *resolver_add_fact(struct resolver *resolver, const struct address_entry *known, enum code_fact fact,
                              struct address_table *table)
{
    static char *(*const describe[CODE_FACT_COUNT])(struct binary *, uint64_t) = {
        [CODE_OPERATIONS] = operations_describe, [CODE_LOOP] = loop_describe, [CODE_DIVERGENCE] = divergence_describe};
    struct binary *binary = known->facts[fact] ? NULL : binary_of(resolver, known->address, WITH_LINES);
    g_autofree char *text = binary ? describe[fact](binary, known->address.offset) : NULL;
    struct address_entry entry = *known;
    entry.facts[fact] = text;
    return text ? address_table_add(table, &entry)->facts[fact] : known->facts[fact];
}

const void *resolver_find_loop(struct resolver *resolver, struct code_address address)
{
    struct binary *binary = binary_of(resolver, address, WITH_LINES);
    return binary ? loop_identity(binary, address.offset) : NULL;
}

bool resolver_has_symbol(struct resolver *resolver, struct code_address address)
{
    const struct binary *binary = binary_of(resolver, address, WITH_LINES);
    GElf_Off distance = 0;
    return binary && binary_symbol_at(binary, address.offset, &distance);
}
