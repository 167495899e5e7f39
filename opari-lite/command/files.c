#include "opari-lite/command/files.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

GBytes *input_read(const char *path, GError **error)
{
    /* A mapping ends in NULs, unless the file fills its last page. */
    bool is_stdin = strcmp(path, "-") == 0;
    if (!is_stdin && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
        if (mapped && g_mapped_file_get_length(mapped) % (size_t)getpagesize() != 0) {
            return g_mapped_file_get_bytes(mapped);
        }
    }
    char *text;
    gsize length;
    return g_file_get_contents(is_stdin ? "/dev/stdin" : path, &text, &length, error) ? g_bytes_new_take(text, length)
                                                                                      : NULL;
}

void output_write(void *output, const char *text, size_t length)
{
    struct output *out = output;
    if (out->error) {
        return;
    }
    if (!out->file) {
        out->file = out->path && strcmp(out->path, "-") != 0 ? fopen(out->path, "wb") : stdout;
    }
    if (!out->file || fwrite(text, 1, length, out->file) != length) {
        out->error = errno;
    }
}

int output_close(struct output *output)
{
    return output->file && fclose(output->file) != 0 && !output->error ? errno : output->error;
}
