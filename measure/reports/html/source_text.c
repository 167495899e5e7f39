#include "measure/reports/html/source_text.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool source_is_later(struct timespec time, struct timespec than)
{
    return time.tv_sec != than.tv_sec ? time.tv_sec > than.tv_sec : time.tv_nsec > than.tv_nsec;
}

static bool has_checksum(const char *bytes, size_t size, const char *wanted)
{
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, size);
    return g_ascii_strcasecmp(checksum, wanted) == 0;
}

static char *read_at(const char *path, const struct source_claim *claim, const char **remark)
{
    struct stat status;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        *remark = "This file was not found where the report was written.";
    } else if (status.st_size > SOURCE_MOST_BYTES) {
        *remark = "This file is larger than 8 MB.";
    } else if (!g_file_get_contents(path, &bytes, &size, NULL) || strlen(bytes) != size) {
        *remark = "This file cannot be read as text.";
    } else if (claim->checksum && !has_checksum(bytes, size, claim->checksum)) {
        *remark = "This file has changed since the program was built.";
    } else if (!claim->checksum && source_is_later(status.st_ctim, claim->built)) {
        /* Not the time of modification, which an older copy that is moved into place brings with it. */
        *remark = "This file is newer than the program, so it may have changed.";
    } else {
        *remark = claim->checksum
                      ? ""
                      : "There is no checksum of this file; it is shown because it is older than the program.";
        return g_utf8_make_valid(bytes + (g_str_has_prefix(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0), -1);
    }
    return NULL;
}

char *source_text_read(const struct source_claim *claim, const char **remark)
{
    char *text = read_at(claim->file, claim, remark);
    const char *tail = claim->checksum && claim->moved_near ? claim->file : NULL;
    for (; !text && tail && tail[0]; tail = strchr(tail + 1, '/')) {
        g_autofree char *path = g_build_filename(claim->moved_near, tail, NULL);
        const char *ignored;
        text = read_at(path, claim, &ignored);
        *remark = text ? "" : *remark;
    }
    return text;
}
