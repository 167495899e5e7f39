#include "opari-lite/c/declarations.h"

#include "opari-lite/c/lexer.h"
#include "opari-lite/c/tunable.h"
#include "opari-lite/source/quirks.h"

#include <string.h>

enum { HANDLES_PER_CACHE_LINE = 8 };

/* Starts the definition of a function in a format, and takes helper_attributes. */
#define HELPER "static __inline__ __attribute__((__unused__, %s)) "

static const char *helper_attributes(const struct writer *writer)
{
    return has_quirk(writer->unit->options, QUIRK_GNU_ATTRIBUTES)
               ? "__nothrow__, __no_instrument_function__, __no_profile_instrument_function__"
               : "__nothrow__, __no_instrument_function__, __nodebug__";
}

/* Our own name for a function of a library, which cannot clash with its declaration in a header. */
static void append_binding(const struct writer *writer, const char *prefix, const char *symbol)
{
    const struct instrument_options *options = writer->unit->options;
    g_string_append_printf(writer->text, " __asm__(\"%s%s\") __attribute__((__nothrow__%s));\n", prefix, symbol,
                           options->preprocessed && has_quirk(options, QUIRK_GNU_ATTRIBUTES) ? ", __noplt__" : "");
}

/* Clang has no attribute to avoid the PLT, but calls straight through a pointer that it cannot see through.
 * Whole_construct must be called by the very function that forks. */
static void declare_event(const struct writer *writer, enum pomp_event event)
{
    GString *text = writer->text;
    const char *name = event_table[event].name;
    bool indirect = !has_quirk(writer->unit->options, QUIRK_GNU_ATTRIBUTES) && event != POMP_EVENT_Whole_construct;
    g_string_append_printf(text, "extern void __pomp_%s%s", indirect ? "real_" : "", name);
    append_parameters(text, event, true, false);
    append_binding(writer, "POMP_", name);
    if (indirect) {
        g_string_append_printf(text, HELPER "void __pomp_%s", helper_attributes(writer), name);
        append_parameters(text, event, true, true);
        g_string_append_printf(
            text,
            " { __typeof__(&__pomp_real_%s) __pomp_f = __pomp_real_%s; __asm__(\"\" : \"+r\"(__pomp_f)); __pomp_f",
            name, name);
        append_parameters(text, event, false, true);
        g_string_append(text, "; }\n");
    }
    if (writer->used_in_cleanup[event]) {
        g_string_append_printf(
            text, HELPER "void __pomp_on_leaving_%s(int *__pomp_r) { __pomp_%s(__pomp_handles[*__pomp_r], %s); }\n",
            helper_attributes(writer), name, name, thread_number(writer, NULL));
    }
}

/* After a byte order mark, and after the markers from which GCC takes the unit's name and folder. */
static size_t head_offset(const struct unit *unit)
{
    const char *text = unit->text + (g_str_has_prefix(unit->text, "\xEF\xBB\xBF") ? 3 : 0);
    for (int line = 0; line < 2 && unit->options->preprocessed && g_str_has_prefix(text, "# "); line++) {
        const char *end = strchr(text, '\n');
        if (!end || !g_ascii_isdigit(text[2]) || (line == 1 && strncmp(end - 3, "//\"", 3) != 0)) {
            break;
        }
        text = end + 1;
    }
    return (size_t)(text - unit->text);
}

/* In a C++ module unit, nothing may precede `module;`, or else the module's declaration and its imports. */
static size_t after_module_preamble(struct unit *unit, size_t offset)
{
    struct lexer lexer = {unit, offset, true};
    /* The second of each is how newer releases of Clang preprocess the first. */
    static const char *const modules[] = {"module", "__preprocessed_module", NULL};
    static const char *const imports[] = {"import", "__preprocessed_import", NULL};
    for (const char *const *keywords = modules; unit->options->language == LANGUAGE_CXX; keywords = imports) {
        struct token token = lexer_next(&lexer);
        token = token_is(unit, token, "export") ? lexer_next(&lexer) : token;
        if (!token_is_one_of(unit, token, keywords)) {
            break;
        }
        do {
            token = lexer_next(&lexer);
        } while (token.kind != ';' && token.kind != TOKEN_END);
        offset = token.end;
    }
    return offset;
}

/* __pomp_details() is false once it has learnt that POMP_Keeps_totals_only. The answer is kept behind the handles: 1
 * for no, 2 for yes. It is not a variable of the library, since not every object can be linked against one. No branch
 * depends on the result of a call, which the analysis would take to differ between threads. */
static void declare_details(const struct writer *writer)
{
    GString *text = writer->text;
    g_autofree char *answer = g_strdup_printf("(char *)&__pomp_handles[%d]", writer->regions);
    g_string_append(text, "extern int __pomp_totals_only(void)");
    append_binding(writer, "POMP_", "Keeps_totals_only");
    g_string_append_printf(
        text,
        "static __attribute__((__noinline__, __unused__, %s)) void __pomp_ask(void) { "
        "__typeof__(&__pomp_totals_only) __pomp_f = __pomp_totals_only; __asm__(\"\" : \"+r\"(__pomp_f)); "
        "if (!__atomic_load_n(%s, 0)) __atomic_store_n(%s, __pomp_f() ? 2 : 1, 0); }\n",
        helper_attributes(writer), answer, answer);
    g_string_append_printf(text,
                           HELPER "int __pomp_details(void) { "
                                  "if (__atomic_load_n(%s, 0) == 2) return 0; __pomp_ask(); return 1; }\n",
                           helper_attributes(writer), answer);
}

static void declare_support(const struct writer *writer)
{
    GString *text = writer->text;
    int slots = writer->regions + writer->unit->options->is_for_our_library;
    if (slots) {
        /* Whole cache lines, so that no variable that the program writes shares one with them. */
        int count = (slots + HANDLES_PER_CACHE_LINE - 1) / HANDLES_PER_CACHE_LINE * HANDLES_PER_CACHE_LINE;
        g_string_append_printf(text, "static void *__pomp_handles[%d] __attribute__((__aligned__(64), __unused__));\n",
                               count);
    }
    if (writer->may_lack_runtime) {
        g_string_append(text, "static int __pomp_thread(void) __attribute__((__weakref__(\"omp_get_thread_num\"), "
                              "__nothrow__, __unused__));\n");
    } else {
        g_string_append(text, "extern int __pomp_thread(void)");
        append_binding(writer, "", "omp_get_thread_num");
        g_string_append(text, "extern int __pomp_team_size(void)");
        append_binding(writer, "", "omp_get_num_threads");
    }
    if (writer->unit->options->is_for_our_library) {
        declare_details(writer);
    }
    if (writer->needs_tally) {
        g_string_append(text, "extern int __pomp_tally(void **, int, int, int, const char *)");
        append_binding(writer, "POMP_", "Tally");
    }
    if (writer->needs_tunable) {
        declare_tunable(text, writer->unit->options);
    }
    if (writer->needs_taskwait) {
        g_string_append_printf(text, HELPER "void __pomp_taskwait(void) {\n#pragma omp taskwait\n}\n",
                               helper_attributes(writer));
    }
    if (writer->needs_position) {
        g_string_append(
            text, "extern \"C++\" { template <class __pomp_T> inline __pomp_T &__pomp_position(__pomp_T &__pomp_c) "
                  "{ return __pomp_c; }\n"
                  "inline const char *__pomp_position(void *&__pomp_c) { return (const char *)__pomp_c; }\n"
                  "inline const char *__pomp_position(const void *&__pomp_c) { return (const char *)__pomp_c; } }\n");
    }
}

void declarations_write(struct writer *writer)
{
    size_t offset = after_module_preamble(writer->unit, head_offset(writer->unit));
    writer_begin(writer, offset);
    /* GCC takes only what was included as the global fragment of a module. */
    bool in_module = offset != head_offset(writer->unit);
    bool as_included = in_module && writer->unit->options->preprocessed;
    g_string_append(writer->text, in_module ? "\n" : "");
    if (as_included) {
        g_string_append(writer->text, "# 1 \"<pomp>\" 1 3\n");
    } else if (writer->unit->options->preprocessed) {
        location_append_marker(writer->text, (struct source_position){"<pomp>", 1, true}, true);
    } else {
        g_string_append(writer->text, "#ifndef _POMP\n#define _POMP 200110\n#endif\n");
    }
    declare_support(writer);
    for (enum pomp_event event = 0; event < (enum pomp_event)EVENT_NUMBERS; event++) {
        if (writer->used[event]) {
            declare_event(writer, event);
        }
    }
    g_string_append(writer->text, writer->declarations->str);
    location_append_marker(writer->text, writer->place, writer->unit->options->preprocessed);
    if (as_included && !writer->place.system_header) {
        g_string_insert(writer->text, (gssize)writer->text->len - 1, " 2");
    }
    edits_close(writer->unit->edits, offset, writer->text->str);
}
