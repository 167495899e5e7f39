#include "measure/analysis/samples/attribution.h"

#include "measure/analysis/model/model_index.h"
#include "measure/platform/hash.h"
#include "measure/platform/user_modules.h"
#include "measure/symbols/installed.h"
#include "measure/symbols/names.h"

#include <fnmatch.h>
#include <inttypes.h>

/* Code without symbols is summed in blocks, which are about the size of a loop. */
enum { BLOCK_SIZE = 256 };

/* clang-format off */
static const char *const openmp_modules[] = {"libgomp[.-]*", "libomp[.-]*", "libiomp5*", NULL};
static const char *const measuring_modules[] = {"libpomp[.-]*", "libpapi.*", "libpfm.*", NULL};
static const char *const language_modules[] = {
    "libc[.-]*", "libm[.-]*", "libmvec[.-]*", "libpthread[.-]*", "librt[.-]*", "libdl[.-]*", "ld-*", "linux-vdso*",
    "libgcc_s[.-]*", "libstdc++[.-]*", "libc++*", "libgfortran[.-]*", "libquadmath[.-]*", NULL};
/* Their lines say nothing about the script that they run. */
static const char *const interpreters[] = {"python", "python[0-9]*", "libpython*", "libR.so*", "libjulia*", NULL};
static const char *const method_calls[] = {"*PyObject_CallMethod*ObjArgs", NULL};
/* As they show in a static program. */
static const char *const openmp_functions[] = {"GOMP_*", "gomp_*", "__kmp*", "kmp_flag*", NULL};
static const char *const measuring_functions[] = {"POMP_*", "pomp_call_*", NULL};
static const char *const measuring_files[] = {
    "*/measure/backends/*", "*/measure/runtime/*", "*/measure/sources/*", "*/measure/platform/*", "*/pomp/dispatch.c",
    NULL};
/* What the runtimes call while they wait. Only a caller can show that it was somebody else. */
static const char *const waiting_functions[] = {"*sched_yield", "syscall", NULL};
static const char *const clock_functions[] = {"*omp_get_wtime*", NULL};
static const char *const system_headers[] = {
    "/usr/include/*", "/usr/local/include/*", "*/include/c++/*", "*/lib/gcc/*", "*/lib/clang/*", "*/sysroot/*", NULL};
/* clang-format on */

enum code_role { CODE_USER, CODE_OTHER_LIBRARY, CODE_LANGUAGE, CODE_INTERPRETER, CODE_OPENMP, CODE_MEASURING };

struct address {
    const char *module, *build;
    uint64_t offset;
};

struct code {
    struct address address; /* first, since it is the key */
    enum code_role role, module_role;
    struct symbol_place place;
    bool lacks_lines; /* they were not asked for */
    struct code_line own;
    struct code_line user;       /* the innermost line outside the system's headers; its `line` is 0 if there is none */
    struct code_line inlined_at; /* the next such line */
    const char *inlined_callee;  /* what `user` calls, if the code came from a header */
    bool has_name;
    unsigned calls, inlined_calls;
};

struct code_index {
    struct model *model;
    GHashTable *codes; /* struct code */
    struct code unknown;
    struct code_line importing, shutting_down;
};

static bool matches(const char *text, const char *const *patterns)
{
    while (text && *patterns && fnmatch(*patterns, text, 0) != 0) {
        patterns++;
    }
    return text && *patterns;
}

static enum code_role role_of_module(const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    return matches(base, openmp_modules)      ? CODE_OPENMP
           : matches(base, measuring_modules) ? CODE_MEASURING
           : matches(base, language_modules)  ? CODE_LANGUAGE
           : matches(base, interpreters)      ? CODE_INTERPRETER
           : is_user_library(path)            ? CODE_USER
                                              : CODE_OTHER_LIBRARY;
}

static bool is_runtime(enum code_role role)
{
    return role == CODE_OPENMP || role == CODE_MEASURING;
}

bool module_is_runtime(const char *path)
{
    return is_runtime(role_of_module(path));
}

bool module_is_language(const char *path)
{
    return role_of_module(path) == CODE_LANGUAGE;
}

bool file_is_users(const char *path)
{
    return !matches(path, system_headers) && !matches(path, measuring_files) && !strstr(path, "/libgcc/");
}

static const char *intern(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_intern_string(valid);
}

static const char *intern_function(const char *name)
{
    g_autofree char *shortened = name_shortened(name);
    return intern(shortened);
}

static struct code_line line_at(struct code_line line, const char *function, const char *file, int number)
{
    g_autofree char *base = g_path_get_basename(file);
    g_autofree char *place = g_strdup_printf("%s:%d", base, number);
    line.function = function ? intern_function(function) : line.function;
    line.file = intern(file);
    line.line = (uint32_t)number;
    line.place = intern(place);
    return line;
}

static void find_user_line(struct code *code, const struct symbol_place *place)
{
    for (size_t i = 0; i < place->frame_count; i++) {
        const struct symbol_frame *frame = &place->frames[i];
        if (!frame->file || frame->line <= 0 || matches(frame->file, system_headers)) {
            continue;
        }
        if (code->user.line) {
            code->inlined_at = line_at(code->user, frame->function, frame->file, frame->line);
            return;
        }
        code->user = line_at(code->own, frame->function, frame->file, frame->line);
        code->user.is_users = true;
        const char *callee = i > 0 && frame[-1].function ? intern_function(frame[-1].function) : NULL;
        /* Clang inlines a region's body into a wrapper of the same name, and leaves merged code without a line. */
        bool is_wrapper = callee == code->user.function;
        /* A lambda without a scope is the instrumentor's, around the call of a lock routine. */
        code->inlined_callee = is_wrapper || g_strcmp0(callee, "operator()") == 0 ? NULL : callee;
        code->inlined_calls = library_calls_of(code->inlined_callee) & CALL_SEEDING;
    }
}

/* Most stacks pass through libc, but its lines are seldom shown, and take longer to unpack than the rest of a report.
 */
static struct code describe(struct model *model, struct address address, bool needs_lines)
{
    enum code_role role = role_of_module(address.module);
    struct code code = {.address = address,
                        .role = role,
                        .module_role = role,
                        .lacks_lines = !needs_lines && role != CODE_USER && role != CODE_OTHER_LIBRARY};
    if (role != CODE_MEASURING) {
        code.place = (code.lacks_lines ? symbols_find_symbol : symbols_find)(model_symbols(model), address.module,
                                                                             address.build, address.offset);
    }
    struct symbol_place place = code.place;
    if (matches(place.symbol, measuring_functions) || matches(place.file, measuring_files)) {
        code.role = CODE_MEASURING;
    } else if (matches(place.symbol, openmp_functions)) {
        code.role = CODE_OPENMP;
    } else if (g_strcmp0(place.symbol, "_start") == 0) {
        code.role = CODE_LANGUAGE;
    } else if (code.role == CODE_USER && place.is_installed) {
        code.role = CODE_OTHER_LIBRARY;
    }
    code.calls = library_calls_of(place.symbol);
    code.has_name = place.symbol != NULL;
    if (code.role == CODE_INTERPRETER) {
        place = (struct symbol_place){.function = place.symbol, .symbol = place.symbol};
    }
    if (code.role == CODE_LANGUAGE && place.symbol) {
        place.symbol = library_call_name(place.symbol);
        place.function = library_call_name(place.function);
    }
    g_autofree char *base = module_short_name(address.module);
    g_autofree char *nameless = g_strdup_printf("code in %s", base);
    g_autofree char *block = g_strdup_printf("%s+0x%" PRIx64, base, address.offset / BLOCK_SIZE * BLOCK_SIZE);
    code.own = (struct code_line){.function = intern_function(place.function ? place.function : nameless),
                                  .file = intern(""),
                                  .place = intern(place.symbol || code.role != CODE_USER ? base : block),
                                  .module = intern(base),
                                  .origin = code.role == CODE_INTERPRETER     ? ORIGIN_INTERPRETER
                                            : code.role == CODE_OTHER_LIBRARY ? ORIGIN_LIBRARY
                                                                              : ORIGIN_USER,
                                  .problem = code.role == CODE_USER ? place.problem : NULL};
    code.own.host = place.symbol ? intern_function(place.symbol) : code.own.function;
    if (place.file && place.line > 0) {
        code.own = line_at(code.own, NULL, place.file, place.line);
    }
    if (code.role == CODE_USER) {
        find_user_line(&code, &place);
    }
    return code;
}

static guint hash_address(const void *key)
{
    return (guint)(hash_pair(((const struct address *)key)->offset, 0) >> 32);
}

static gboolean equal_addresses(const void *left, const void *right)
{
    const struct address *a = left, *b = right;
    return a->offset == b->offset && strcmp(a->build, b->build) == 0 && strcmp(a->module, b->module) == 0;
}

static struct code *code_at(struct code_index *index, const struct stored_frame *frame)
{
    if (!frame->module) {
        return &index->unknown;
    }
    struct address address = {frame->module->path, frame->module->build, frame->offset};
    struct code *code = g_hash_table_lookup(index->codes, &address);
    if (!code) {
        address.module = g_intern_string(address.module);
        address.build = g_intern_string(address.build);
        code = g_new(struct code, 1);
        *code = describe(index->model, address, false);
        g_hash_table_add(index->codes, code);
    }
    return code;
}

void code_index_add_user_modules(const struct code_index *index, GPtrArray *paths)
{
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) codes = g_hash_table_get_keys(index->codes);
    for (const GList *link = codes; link; link = link->next) {
        const struct code *code = link->data;
        if (code->role == CODE_USER && g_hash_table_add(modules, (void *)code->address.module)) {
            g_ptr_array_add(paths, g_strdup(code->address.module));
        }
    }
}

bool code_index_is_in_runtime(struct code_index *index, const struct stored_frame *frame)
{
    return is_runtime(code_at(index, frame)->module_role);
}

struct symbol_place code_index_place(struct code_index *index, const struct stored_frame *frame)
{
    return code_at(index, frame)->place;
}

/* The runtime also does a program's own work, if that is to read the clock. */
static bool serves_runtime(struct code_index *index, const struct stored_frame *frame)
{
    if (!frame->caller && matches(code_at(index, frame)->own.host, waiting_functions)) {
        return true;
    }
    while (frame && code_at(index, frame)->role == CODE_LANGUAGE) {
        frame = frame->caller;
    }
    const struct code *entry = NULL;
    for (; frame && is_runtime(code_at(index, frame)->role); frame = frame->caller) {
        entry = code_at(index, frame);
    }
    return entry && !matches(entry->own.host, clock_functions);
}

static const struct code_line *caller_of(struct code_index *index, const struct stored_frame *frame)
{
    const struct code *code = code_at(index, frame);
    if (code->inlined_at.line) {
        return &code->inlined_at;
    }
    do {
        frame = frame->caller;
        code = frame ? code_at(index, frame) : NULL;
    } while (code && !code->user.line && code->role != CODE_OPENMP);
    return code && code->user.line ? &code->user : NULL;
}

/* In a stripped Python the function that imports has no name. It shows by how it calls importlib's bytecode. */
static bool calls_importlib(struct code_index *index, const struct stored_frame *frame, bool has_bytecode_inside)
{
    const struct code *caller = frame->caller ? code_at(index, frame->caller) : NULL;
    return has_bytecode_inside && caller && caller->role == CODE_INTERPRETER && !caller->has_name &&
           matches(code_at(index, frame)->own.host, method_calls);
}

static struct attribution with_start_up(struct code_index *index, const struct stored_frame *frame,
                                        struct attribution found)
{
    bool has_bytecode = false;
    for (; frame && found.owner != OWNER_USER; frame = frame->caller) {
        const struct code *code = code_at(index, frame);
        unsigned calls =
            calls_importlib(index, frame, has_bytecode) ? CALL_IMPORT : code->calls & (CALL_IMPORT | CALL_SHUTDOWN);
        has_bytecode |= code->role == CODE_INTERPRETER && g_str_has_prefix(code->own.host, "_PyEval_EvalFrame");
        if (calls) {
            return (struct attribution){OWNER_LIBRARY, calls == CALL_IMPORT ? &index->importing : &index->shutting_down,
                                        .calls = found.calls | calls};
        }
    }
    return found;
}

/* The search ends at the OpenMP runtime: what lies beyond is the code around the region, and on one thread only.
 * It ends at an interpreter too, unless that is taking its lock for a caller. */
struct attribution code_index_attribute(struct code_index *index, const struct stored_frame *innermost)
{
    if (serves_runtime(index, innermost)) {
        return (struct attribution){.owner = OWNER_RUNTIME};
    }
    struct code *running = code_at(index, innermost);
    struct attribution found = {running->role == CODE_USER ? OWNER_USER : OWNER_LIBRARY, .line = &running->own};
    const char *callee = NULL;
    const struct code *function = NULL;
    for (const struct stored_frame *frame = innermost; frame; frame = frame->caller) {
        const struct code *code = code_at(index, frame);
        if (code->user.line) {
            return (struct attribution){found.owner, &code->user, code->inlined_callee ? code->inlined_callee : callee,
                                        found.calls | code->inlined_calls, caller_of(index, frame)};
        }
        found.calls |= code->calls | (code->role == CODE_INTERPRETER && found.calls & CALL_LOCK ? CALL_INTERPRETER : 0);
        bool names_it = function && !function->has_name && function->role == CODE_OTHER_LIBRARY && code->has_name &&
                        code->own.module == function->own.module;
        if (names_it || (!function && code->role != CODE_LANGUAGE && !is_runtime(code->role))) {
            found = (struct attribution){found.owner, &code->own, names_it ? found.callee : callee, found.calls, NULL};
            function = code;
        }
        if ((code->role == CODE_INTERPRETER && !(found.calls & CALL_LOCK)) || (code->role == CODE_OPENMP && function)) {
            break;
        }
        callee = code->role == CODE_MEASURING ? callee : code->own.host;
    }
    found = with_start_up(index, innermost, found);
    if (found.line == &running->own && running->lacks_lines && running->role != CODE_INTERPRETER) {
        *running = describe(index->model, running->address, true);
    }
    return found;
}

/* Clang inlines a region's body at its directive, which is no call. */
const char *attribution_inlined_at(const struct attribution *found)
{
    const struct code_line *line = found->line, *caller = found->caller;
    bool is_inlined = caller && line->function != line->host && caller->host == line->host;
    return is_inlined && caller->function != line->function ? caller->place : NULL;
}

static struct code_line line_named(const char *name, const char *place, enum code_origin origin)
{
    return (struct code_line){intern(name), intern(name), intern(""), intern(place), intern(place), .origin = origin};
}

struct code_index *code_index_of(struct model *model)
{
    if (model->index->codes) {
        return model->index->codes;
    }
    struct code_index *index = model->index->codes = g_new(struct code_index, 1);
    *index = (struct code_index){
        .model = model,
        .codes = g_hash_table_new_full(hash_address, equal_addresses, g_free, NULL),
        .unknown = {.role = CODE_OTHER_LIBRARY, .own = line_named("unknown code", "in no file", ORIGIN_USER)},
        .importing = line_named("imports and loading", "start-up", ORIGIN_START_UP),
        .shutting_down = line_named("shutdown", "start-up", ORIGIN_START_UP)};
    return index;
}

void code_index_free(struct code_index *index)
{
    g_hash_table_unref(index->codes);
    g_free(index);
}
