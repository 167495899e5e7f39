#include "opari-lite/wrapper/translate.h"

#include "opari-lite/wrapper/process.h"
#include "opari-lite/wrapper/scratch.h"
#include "opari-lite/wrapper/survey.h"
#include "opari-lite/wrapper/unit_options.h"

#include <stdio.h>
#include <sys/stat.h>

struct job {
    GBytes *text;
    struct instrument_options options;
};

static const char *text_of(GBytes *bytes)
{
    return g_bytes_get_data(bytes, NULL);
}

/* The descriptor that a path such as "-" or the shell's <(...) stands for, or -1. */
static int descriptor_named(const char *path)
{
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdin")) {
        return 0;
    }
    guint64 number;
    bool is_descriptor = (g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/")) &&
                         g_ascii_string_to_unsigned(strrchr(path, '/') + 1, 10, 0, G_MAXINT, &number, NULL);
    return is_descriptor ? (int)number : -1;
}

/* NULL where it cannot be read, or not twice: the compiler then deals with it. */
static GBytes *read_source(const char *path)
{
    int descriptor = descriptor_named(path);
    if (descriptor >= 0) {
        process_replay_input(descriptor);
    }
    const char *file = descriptor == 0 ? "/dev/stdin" : path;
    struct stat status;
    if (stat(file, &status)) {
        return NULL;
    }
    if (S_ISFIFO(status.st_mode)) {
        wrapper_warning("%s is compiled unchanged: a named pipe can be read only once", path);
    }
    char *text;
    gsize size;
    return S_ISREG(status.st_mode) && g_file_get_contents(file, &text, &size, NULL) ? g_bytes_new_take(text, size)
                                                                                    : NULL;
}

/* Without OpenMP only our own directives count. */
static bool may_need_instrumenting(const struct invocation *call, const struct unit *unit, GBytes *source)
{
    if (unit->input->kind->language == SOURCE_FORTRAN) {
        return invocation_uses_openmp(call) ||
               g_regex_match_simple("pomp", text_of(source), G_REGEX_CASELESS | G_REGEX_RAW, 0);
    }
    return survey_may_need_instrumenting(call, unit->input->value, text_of(source), g_bytes_get_size(source));
}

/* Behind mpicc or cc the name does not tell, but the first line markers do. */
static bool comes_from_clang(GBytes *text)
{
    return g_strstr_len(text_of(text), (gssize)MIN(g_bytes_get_size(text), 2 * PATH_MAX), " \"<built-in>\" 3\n");
}

static int run_instrumentor(const void *data)
{
    const struct job *job = data;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) diagnostics = g_string_new(NULL);
    enum instrument_result result =
        instrument(text_of(job->text), g_bytes_get_size(job->text), &job->options, output, diagnostics);
    fwrite(output->str, 1, output->len, stdout);
    fputs(diagnostics->str, stderr);
    return result;
}

static void keep_copy(const char *folder, const char *name, GBytes *text)
{
    const char *suffix = path_suffix(name);
    g_autofree char *path =
        g_strdup_printf("%s/%.*s.pomp%s", *folder ? folder : ".", (int)(suffix - name), name, suffix);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents(path, text_of(text), (gssize)g_bytes_get_size(text), &error)) {
        wrapper_warning("%s", error->message);
    }
}

static void instrument_text(const struct plan *plan, struct unit *unit, GBytes *text, GString *remarks)
{
    g_autoptr(GPtrArray) folders = unit_include_folders(plan->call, unit);
    struct job job = {text, unit_options(plan, unit, folders)};
    g_autoptr(GBytes) output = NULL;
    g_autoptr(GBytes) diagnostics = NULL;
    int result = process_call(run_instrumentor, &job, &output, &diagnostics);
    g_string_append(remarks, text_of(diagnostics));
    if (result == INSTRUMENT_CHANGED) {
        g_autofree char *name = unit_replacement_name(unit);
        unit->replacement = scratch_write(name, text_of(output), g_bytes_get_size(output));
        if (plan->options->keep) {
            keep_copy(plan->options->keep, name, output);
        }
    }
    if (!unit->replacement && result != INSTRUMENT_UNCHANGED && result != INSTRUMENT_REFUSED) {
        g_string_append_printf(remarks, "%s:1: warning: compiled unchanged: the instrumentor could not finish\n",
                               unit->input->value);
    }
}

/* gfortran searches its own folder for #include "omp_lib.h" only when it also compiles. */
static void add_fortran_folder(const struct invocation *call, GPtrArray *command)
{
    g_autoptr(GPtrArray) question = words_new();
    g_autoptr(GBytes) answer = NULL;
    g_autoptr(GBytes) errors = NULL;
    words_extend(question, call->compiler);
    words_add(question, "-print-file-name=finclude", NULL);
    if (!process_run(question, &answer, &errors) && g_path_is_absolute(text_of(answer))) {
        g_autofree char *folder = g_strchomp(g_strdup(text_of(answer)));
        words_add(command, "-fintrinsic-modules-path", folder, NULL);
    }
}

bool translate_unit(struct plan *plan, struct unit *unit, bool without_warnings, struct remarks *remarks)
{
    g_autoptr(GBytes) text = read_source(unit->input->value);
    if (!text || !may_need_instrumenting(plan->call, unit, text)) {
        return true;
    }
    if (unit->needs_preprocessor) {
        g_autoptr(GPtrArray) command = plan_preprocess(plan, unit);
        g_autoptr(GBytes) errors = NULL;
        words_add(command, without_warnings ? "-w" : NULL, NULL);
        if (unit->input->kind->language == SOURCE_FORTRAN && !compiler_is_named_llvm(plan->call)) {
            add_fortran_folder(plan->call, command);
        }
        if (unit->input->kind->language == SOURCE_FORTRAN && compiler_is_named_llvm(plan->call) &&
            g_regex_match_simple("^[ \t]*[!c*](\\$pomp|pomp\\$|p\\$ )", text_of(text),
                                 G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0)) {
            wrapper_warning("the pomp directives in %s are lost: flang's preprocessor drops them", unit->input->value);
        }
        g_bytes_unref(text);
        int status = process_run(command, &text, &errors);
        g_string_append(remarks->preprocessor, text_of(errors));
        if (status) {
            return false;
        }
    }
    plan->is_clang = plan->is_clang || comes_from_clang(text);
    /* The original may yet be compiled, and _POMP may have let in directives that the plain build never sees. */
    if (unit->input->kind->language != SOURCE_FORTRAN && strstr(text_of(text), "#pragma pomp")) {
        words_add(plan->additions.compile, "-Wno-unknown-pragmas", NULL);
    }
    instrument_text(plan, unit, text, remarks->instrumentor);
    return true;
}
