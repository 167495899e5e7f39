#include "measure/cli/output.h"

#include "measure/cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static bool fail_on(const char *path, GError **error)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                "cannot write %s: %s; choose another place with -o", path, g_strerror(cause));
    return false;
}

static bool write_and_close(const struct report_format *format, struct model *model, FILE *out, const char *path,
                            GError **error)
{
    if (!out) {
        return fail_on(path, error);
    }
    bool written = format->write(model, out, error);
    bool stored = !ferror(out);
    stored &= fclose(out) == 0;
    return written && (stored || fail_on(path, error));
}

static bool write_file(const struct report_format *format, struct model *model, const char *path, GError **error)
{
    GStatBuf status;
    bool exists = g_lstat(path, &status) == 0;
    if (exists && g_str_has_suffix(path, PROFILE_SUFFIX)) {
        errno = EEXIST;
        return fail_on(path, error);
    }
    if (exists && (!S_ISREG(status.st_mode) || g_access(path, W_OK) != 0)) {
        return write_and_close(format, model, fopen(path, "w"), path, error);
    }
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_RDWR, exists ? (int)(status.st_mode & 0777) : 0666);
    if (descriptor < 0) {
        return fail_on(path, error);
    }
    bool written = write_and_close(format, model, fdopen(descriptor, "w"), path, error) &&
                   (g_rename(draft, path) == 0 || fail_on(path, error));
    if (!written) {
        g_unlink(draft);
    }
    return written;
}

static bool holds_files(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    return entries && g_dir_read_name(entries);
}

static bool write_folder(const struct report_format *format, struct model *model, const char *path, GError **error)
{
    if (holds_files(path)) {
        errno = ENOTEMPTY;
        return fail_on(path, error);
    }
    return (g_mkdir_with_parents(path, 0777) == 0 || fail_on(path, error)) && format->write_folder(model, path, error);
}

static char *usual_place(const struct report_format *format, const struct model *model)
{
    bool is_file = g_file_test(model->folder, G_FILE_TEST_IS_REGULAR);
    g_autofree char *folder = is_file ? g_path_get_dirname(model->folder) : g_strdup(model->folder);
    g_autofree char *first = g_build_filename(folder, format->default_name ? format->default_name : format->name, NULL);
    char *path = g_strdup(first);
    for (unsigned number = 2; format->write_folder && holds_files(path); number++) {
        g_free(path);
        path = g_strdup_printf("%s-%u", first, number);
    }
    return path;
}

int write_report(const struct report_format *format, struct model *model, const char *path)
{
    g_autoptr(GError) error = NULL;
    if (format->write && (path ? strcmp(path, "-") == 0 : !format->default_name)) {
        return format->write(model, stdout, &error) ? STATUS_OK : complain("%s", error ? error->message : "failed");
    }
    if (g_strcmp0(path, "-") == 0) {
        return complain("the %s format is a folder; name one with -o", format->name);
    }
    g_autofree char *place = path ? g_strdup(path) : usual_place(format, model);
    if (!(format->write ? write_file : write_folder)(format, model, place, &error)) {
        return complain("%s", error ? error->message : "failed");
    }
    if (!path) {
        complain("wrote %s", place);
    }
    return STATUS_OK;
}
