#include "opari-lite/wrapper/unit_options.h"

#include "opari-lite/wrapper/words.h"
GPtrArray *unit_include_folders(const struct invocation *call, const struct unit *unit)
{
    GPtrArray *folders = words_new();
    g_ptr_array_add(folders, g_path_get_dirname(unit->input->value));
    FOR_EACH_ARGUMENT (argument, call) {
        if (g_str_has_prefix(argument->words[0], "-I")) {
            words_add(folders, argument->value, NULL);
        }
    }
    return folders;
}

static enum source_language language_of(const struct invocation *call, const struct argument *input)
{
    if (input->kind->language == SOURCE_FORTRAN) {
        return LANGUAGE_FORTRAN;
    }
    return input->kind->language == SOURCE_CXX || (!input->language && compiler_is_cxx(call)) ? LANGUAGE_CXX
                                                                                              : LANGUAGE_C;
}

static int line_length(const struct invocation *call, bool fixed_form)
{
    const char *rest = invocation_flag(call, fixed_form ? "-ffixed-line-length" : "-ffree-line-length");
    if (!rest || !*rest) {
        return 0;
    }
    int length = (int)g_ascii_strtoll(rest + 1, NULL, 10);
    return length > 0 ? length : -1;
}

static void add_fortran_options(const struct invocation *call, const struct unit *unit,
                                struct instrument_options *options)
{
    options->fixed_form = unit->fixed_form;
    options->line_length = line_length(call, unit->fixed_form);
    options->debug_lines = invocation_switch(call, "-fd-lines-as-code", "-fd-lines-as-comments", false);
    options->backslash = invocation_switch(call, "-fbackslash", "-fno-backslash", false);
    options->bare_symbols = invocation_switch(call, "-fno-underscoring", "-funderscoring", false);
    options->fortran95 = g_strcmp0(invocation_flag(call, "-std="), "f95") == 0;
    options->static_locals = invocation_switch(call, "-fno-automatic", "-fautomatic", false);
}

struct instrument_options unit_options(const struct plan *plan, const struct unit *unit, GPtrArray *folders)
{
    const struct invocation *call = plan->call;
    const char *level = invocation_flag(call, "-O");
    struct instrument_options options =
        instrument_defaults(strcmp(unit->input->value, "-") ? unit->input->value : "<stdin>");
    options.language = language_of(call, unit->input);
    options.compiler = plan->is_clang || compiler_is_known_llvm(call) ? COMPILER_CLANG : COMPILER_GCC;
    options.levels = plan->options->levels;
    options.preprocessed = unit->needs_preprocessor || options.language != LANGUAGE_FORTRAN;
    options.openmp = invocation_uses_openmp(call);
    options.optimized = level && strcmp(level, "0") != 0;
    options.tunable = options_value(call, "--pomp-tunable") != NULL;
    options.is_for_our_library = true;
    options.obstacles = unit->obstacles;
    options.include_folders = (const char *const *)words_vector(folders);
    if (options.language == LANGUAGE_FORTRAN) {
        add_fortran_options(call, unit, &options);
    }
    return options;
}
