/* One module's file, with its symbols and debug information. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_BINARY_H
#define MEASURE_SYMBOLS_BINARY_H

#include "measure/symbols/decoder.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

enum { DEEPEST_DIE = 256 };

/* SYMBOL_FIRST reads no lines either, but leaves the binary able to give them later. */
enum lookup_depth { SYMBOL_ONLY, SYMBOL_FIRST, WITH_LINES };

struct binary {
    Dwfl *session;
    Dwfl_Module *module;
    struct stat status;
    Dwarf_Addr elf_bias, dwarf_bias;
    GArray *units, *symbols;  /* of struct range; no units until debug information is asked for */
    GHashTable *functions[2]; /* the same, for each unit that was asked about: from a quick search, and a full one */
    GHashTable *scopes;       /* the same, unsorted, of the children of each scope that was entered */
    struct decoder *decoder;  /* NULL until an instruction is read */
    struct decoder *outliner; /* filled by operations.c */
    GHashTable *decoded;      /* filled by operations.c */
    GHashTable *graphs;       /* filled by flow_graph.c */
    GHashTable *callees;      /* filled by callees.c */
    GArray *references;       /* filled by owners.c */
    unsigned code_searches;   /* counted by owners.c */
    uint64_t built_ns;        /* when the original was written */
};

/* Opens a file as the module that was at the path `module`. NULL unless it is a binary of that build; "" is any. */
struct binary *binary_open(const char *file, const char *module, const char *build, enum lookup_depth depth);

/* The same, taking over a descriptor, which may be -1. */
struct binary *binary_open_descriptor(int descriptor, const char *module, const char *build, enum lookup_depth depth);
void binary_free(struct binary *binary);

/* The symbol that covers an offset, or NULL. */
const char *binary_symbol_at(const struct binary *binary, uint64_t offset, GElf_Off *distance);

/* The machine code between two offsets, or NULL. */
const uint8_t *binary_code(const struct binary *binary, uint64_t start, uint64_t end);

/* The effect of the first instruction in some of that code. False if there is none, or no decoder. */
bool binary_decode(struct binary *binary, const uint8_t *bytes, size_t size, struct effect *effect);

/* An offset as DWARF counts it. The first call reads the debug information, which can take long. */
Dwarf_Addr binary_dwarf_address(struct binary *binary, uint64_t offset);

/* The compilation unit, and the function in it, that hold such an address. */
bool binary_unit_at(const struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit);
bool binary_function_at(const struct binary *binary, Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function);

/* Replaces a function, or a scope in one, by its first child that holds the address. False if there is none. */
bool binary_enter_scope(const struct binary *binary, Dwarf_Die *scope, Dwarf_Addr address);

#endif
