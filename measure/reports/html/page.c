#include "measure/reports/html/page.h"

#include <string.h>

/* The policy keeps the page from loading or sending anything. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline' data:\">\n<title>pomp report</title>\n";

/* The scripts stay separate modules, which import one another through this map. */
static void write_import_map(FILE *out)
{
    const char *separator = "";
    fputs("<script type=\"importmap\">{\"imports\": {", out);
    for (const struct page_asset *asset = page_assets; asset->name; asset++) {
        if (g_str_has_suffix(asset->name, ".js")) {
            g_autofree char *digits = g_base64_encode((const guchar *)asset->text, strlen(asset->text));
            fprintf(out, "%s\n\"page/%s\": \"data:text/javascript;base64,%s\"", separator, asset->name, digits);
            separator = ",";
        }
    }
    fputs("}}</script>\n", out);
}

struct json *page_begin(FILE *out)
{
    fputs(head, out);
    for (const struct page_asset *asset = page_assets; asset->name; asset++) {
        if (g_str_has_suffix(asset->name, ".css")) {
            fprintf(out, "<style>\n%s</style>\n", asset->text);
        }
    }
    write_import_map(out);
    fputs("</head>\n<body>\n<noscript>This report needs JavaScript.</noscript>\n", out);
    fputs("<script type=\"application/json\" id=\"report\">", out);
    struct json *json = json_open(out, true);
    json_begin_object(json, NULL);
    return json;
}

void page_end(struct json *json, FILE *out)
{
    json_end_object(json);
    json_close(json);
    fputs("</script>\n<script type=\"module\">import \"page/main.js\";</script>\n</body>\n</html>\n", out);
}

void page_block(struct json *json, const char *key, const void *bytes, size_t size)
{
    g_autofree char *digits = g_base64_encode(bytes, size);
    json_text(json, key, digits);
}
