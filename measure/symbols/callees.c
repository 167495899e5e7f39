#include "measure/symbols/callees.h"

#include <fnmatch.h>
#include <string.h>

enum { DEEPEST_CALL = 12, MOST_FUNCTIONS = 256, LONGEST_STUB = 16 };

/* The first match counts. Whatever is not here is opaque. */
static const struct {
    enum callee_kind kind;
    const char *patterns;
} known[] = {
    {CALLEE_OPAQUE, "POMP*[lL]ock* pomp_*lock* pomp_call_* _gfortran_*rand* _gfortran_st_read* _gfortran_*time* "
                    "_gfortran_system_clock*"},
    {CALLEE_CLOCK, "omp_get_wtime* clock _ZNSt6chrono*3nowEv"},
    {CALLEE_TASK, "GOMP_task __kmpc_omp_task_alloc __kmpc_omp_task"},
    {CALLEE_THREAD_NUMBER, "omp_get_thread_num omp_get_thread_num_ __kmpc_global_thread_num"},
    {CALLEE_SCHEDULER, "__kmpc_for_static_init* __kmpc_dispatch_* GOMP_loop_*_start GOMP_loop_*_next"},
    {CALLEE_BARRIER, "GOMP_barrier GOMP_loop_end GOMP_sections_end __kmpc_barrier"},
    {CALLEE_INERT, "POMP_* pomp_* omp_get_num_threads* omp_get_max_threads* __kmpc_for_static_fini "
                   "GOMP_loop_end_nowait omp_get_num_procs* omp_in_parallel* fflush _ZNSo* _ZSt16__ostream_insert* "
                   "_ZSt4endl* _ZStls* __stack_chk_fail "
                   "abort exit __assert_fail __cxa_throw _Unwind_Resume _ZSt*__throw_* _gfortran_*error* "
                   "_gfortran_stop_* printf fprintf puts putchar __*printf_chk free _Zd[la]Pv*"},
    {CALLEE_PURE, "mem* str* malloc calloc realloc aligned_alloc posix_memalign _Zn[wa]m* qsort _gfortran_* _ZGV* "
                  "__*_finite __mul[sd]c3 __div[sd]c3 __powi[sd]f2 sin* cos* tan* asin* acos* atan* exp* log log[f12]* "
                  "pow* sqrt* cbrt* hypot* erf* [lt]gamma* fmod* fmin* fmax* floor* ceil* round* lround* cexp* cabs*"},
};

static enum callee_kind kind_of_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_auto(GStrv) patterns = g_strsplit(known[i].patterns, " ", -1);
        for (char **pattern = patterns; *pattern; pattern++) {
            if (fnmatch(*pattern, name, 0) == 0) {
                return known[i].kind;
            }
        }
    }
    return CALLEE_OPAQUE;
}

/* The name of the function whose address the loader puts at an offset, or NULL. */
static const char *name_in_slot(const struct binary *binary, uint64_t slot)
{
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    GElf_Shdr header, table;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
        Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
            if (relocation.r_offset == slot && gelf_getshdr(symbols, &table) &&
                gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol)) {
                return elf_strptr(elf, table.sh_link, symbol.st_name);
            }
        }
    }
    return NULL;
}

/* Where a direct call goes, or the slot that another takes its address from. 0 if neither is known. */
static uint64_t destination_of(const struct placed_effect *call)
{
    const struct effect *effect = &call->effect;
    return effect->has_target                     ? call->offset + (uint64_t)effect->target
           : effect->base == REGISTER_INSTRUCTION ? call->offset + (uint64_t)effect->displacement
                                                  : 0;
}

/* The slot through which a stub of the linker jumps, or 0. */
static uint64_t slot_of_stub(struct binary *binary, uint64_t start)
{
    struct placed_effect step = {.offset = start};
    for (size_t size = LONGEST_STUB; size; size /= 2) {
        const uint8_t *bytes = binary_code(binary, start, start + size);
        for (; bytes && binary_decode(binary, bytes + (step.offset - start), start + size - step.offset, &step.effect);
             step.offset += step.effect.length) {
            if (step.effect.flow != FLOW_NEXT) {
                return step.effect.has_target ? 0 : destination_of(&step);
            }
        }
    }
    return 0;
}

const char *callee_name(struct binary *binary, const struct placed_effect *call)
{
    uint64_t destination = destination_of(call);
    const struct range *symbol = call->effect.has_target ? ranges_find(binary->symbols, destination) : NULL;
    if (symbol || !destination) {
        return symbol ? symbol->name : NULL;
    }
    return name_in_slot(binary, call->effect.has_target ? slot_of_stub(binary, destination) : destination);
}

static struct callee callee_at_depth(struct binary *binary, const struct placed_effect *call, int depth);

static bool is_pure(struct binary *binary, const struct flow_graph *graph, int depth)
{
    for (const struct placed_effect *each = graph->instructions; each < graph->instructions + graph->instruction_count;
         each++) {
        const struct effect *effect = &each->effect;
        bool is_switch = effect->flow == FLOW_JUMP && !destination_of(each);
        if (effect->traits & (EFFECT_THREAD_LOCAL | EFFECT_SYNCHRONISES) || is_switch) {
            return false;
        }
        if (effect->flow == FLOW_CALL || flow_graph_leaves(graph, each)) {
            struct callee callee = callee_at_depth(binary, each, depth + 1);
            if (callee.graph != graph && (callee.kind <= CALLEE_POINTER || callee.kind >= CALLEE_CLOCK)) {
                return false;
            }
        }
    }
    return true;
}

/* A compiler that knows them loads the arguments of a later call before this one. */
static uint64_t unread_registers(const struct flow_graph *graph)
{
    uint64_t read = 0;
    for (const struct placed_effect *each = graph->instructions; each < graph->instructions + graph->instruction_count;
         each++) {
        bool calls = each->effect.flow == FLOW_CALL || flow_graph_leaves(graph, each);
        read |= each->effect.reads | (calls ? UINT64_MAX : 0);
    }
    return ~read;
}

/* A function is opaque while it is being read, which ends a recursion. */
static struct callee callee_at_depth(struct binary *binary, const struct placed_effect *call, int depth)
{
    uint64_t destination = destination_of(call);
    binary->callees = binary->callees ? binary->callees : g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct callee *callee = g_hash_table_lookup(binary->callees, GSIZE_TO_POINTER(destination));
    if (callee || !destination) {
        return callee ? *callee : (struct callee){.kind = CALLEE_POINTER};
    }
    callee = g_new0(struct callee, 1);
    g_hash_table_insert(binary->callees, GSIZE_TO_POINTER(destination), callee);
    const struct range *symbol = call->effect.has_target ? ranges_find(binary->symbols, destination) : NULL;
    if (!symbol) {
        const char *name = callee_name(binary, call);
        callee->kind = name && *name ? kind_of_name(name) : call->effect.has_target ? CALLEE_OPAQUE : CALLEE_POINTER;
    } else if (strstr(symbol->name, "__pomp_ask")) {
        callee->kind = CALLEE_INERT; /* the instrumentor's */
    } else if (depth < DEEPEST_CALL && (!depth || g_hash_table_size(binary->graphs) < MOST_FUNCTIONS)) {
        callee->graph = flow_graph_at(binary, destination);
        callee->unread = callee->graph ? unread_registers(callee->graph) : 0;
        callee->kind = callee->graph && is_pure(binary, callee->graph, depth) ? CALLEE_PURE : CALLEE_OPAQUE;
    }
    return *callee;
}

struct callee callee_of(struct binary *binary, const struct placed_effect *call)
{
    return callee_at_depth(binary, call, 0);
}
