#include "measure/analysis/findings/wording.h"

#include "measure/analysis/findings/findings.h"

#include <math.h>

struct words say(const char *format, ...)
{
    struct words words;
    va_list values;
    va_start(values, format);
    g_vsnprintf(words.text, sizeof words.text, format, values);
    va_end(values);

    /* A cut may fall inside a character. */
    const char *end;
    g_utf8_validate(words.text, -1, &end);
    words.text[end - words.text] = '\0';
    return words;
}

struct words say_number(double number)
{
    double size = fabs(number);
    if (!isfinite(number)) {
        return (struct words){""};
    }
    if (size > 0 && size < 0.9995) {
        return say("%.3g", number);
    }
    return say("%.*f", size == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, number);
}

static struct words say_in_units(double seconds, struct words (*say_digits)(double))
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (!isfinite(seconds)) {
        return (struct words){""};
    }
    if (fabs(seconds) < 0.5e-9) {
        return (struct words){"0"};
    }
    unsigned unit = 0;
    for (; fabs(seconds) < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++) {
        seconds *= 1000;
    }
    return say("%s %s", say_digits(seconds).text, units[unit]);
}

struct words say_seconds(double seconds)
{
    return say_in_units(seconds, say_number);
}

static struct words say_two_digits(double number)
{
    return say("%.*f", fabs(number) < 9.95, number);
}

static double to_two_digits(double number)
{
    return strtod(say("%.1e", number).text, NULL);
}

struct words say_estimate(double seconds)
{
    return say_in_units(to_two_digits(seconds), say_two_digits);
}

struct words say_gain(const struct model *model, double gain_s)
{
    double step = pow(10, floor(log10(gain_s)) - 1);
    return say_estimate(gain_s > 0 && to_two_digits(gain_s) > model->wall_s ? floor(gain_s / step) * step : gain_s);
}

struct words say_gain_share(const struct model *model, double gain_s)
{
    return say_share(MIN(gain_s / model->wall_s, 0.99));
}

struct words say_share(double share)
{
    double percent = 100 * share;
    if (!isfinite(share)) {
        return (struct words){""};
    }
    if (fabs(percent) < 0.05) {
        return (struct words){"0%"};
    }
    return say("%.*f%%", fabs(percent) < 0.95 ? 1 : 0, percent);
}

struct words say_count(uint64_t count)
{
    if (count < 1000) {
        return say("%u", (unsigned)count);
    }
    return say("%s,%03u", say_count(count / 1000).text, (unsigned)(count % 1000));
}

struct words say_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double size = bytes;
    unsigned unit = 0;
    for (; size >= 999.5; unit++) {
        size /= 1000;
    }
    return say("%s %s", unit ? say_number(size).text : say_count(bytes).text, units[unit]);
}

struct words say_counted(uint64_t count, const char *noun)
{
    const char *plural = g_str_has_suffix(noun, "s") ? "es" : "s";
    return say("%s %s%s", say_count(count).text, noun, count == 1 ? "" : plural);
}

struct words say_place(const struct region *region)
{
    if (!region || !*region->file) {
        return (struct words){""};
    }
    const char *slash = strrchr(region->file, '/');
    const char *name = slash ? slash + 1 : region->file;
    if (region->line) {
        return say("%s:%u", name, region->line);
    }
    return say("%s", *region->label ? region->label : name);
}

struct words say_finding_place(const struct finding *finding)
{
    return say_place(finding->file ? &(struct region){.file = finding->file, .line = finding->line, .label = ""}
                                   : finding->region);
}

struct words say_what(const struct region *region)
{
    if (!region) {
        return (struct words){"program"};
    }
    enum pomp_kind kind = region->kind;
    if (!*region->name) {
        return say("%s", pomp_kind_name(kind));
    }
    bool name_says_it =
        kind == KIND_FUNCTION || kind == KIND_USER || kind == KIND_BLAS || kind == KIND_MPI || kind == KIND_LOCK;
    return name_says_it ? say("%s", region->name) : say("%s %s", pomp_kind_name(kind), region->name);
}

struct words say_region(const struct region *region)
{
    struct words place = say_place(region);
    return *place.text ? say("%s at %s", say_what(region).text, place.text) : say_what(region);
}

struct words say_in_tables(const struct region *region)
{
    return region ? say_region(region) : say("serial code");
}

struct words say_position(const struct position *position)
{
    if (!position->path) {
        return say("idle");
    }
    if (position->blocked) {
        return say("%s", position->blocked);
    }
    if (!position->path->region) {
        return say("in serial code");
    }
    return say("%s %s", position->waiting ? "waiting in" : "in", say_what(position->path->region).text);
}
