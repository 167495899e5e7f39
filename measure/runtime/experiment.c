#include "measure/runtime/experiment.h"

#include "measure/format/ticks.h"
#include "measure/runtime/hash.h"
#include "pomp/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[2 * PATH_MAX];
static uint64_t run;

const char *experiment_folder(void)
{
    return folder;
}

uint64_t experiment_run(void)
{
    return run;
}

/* POMP_RUN is RUN:HASH:FOLDER. The hash is of POMP_OUTPUT, so that a child with its own output begins a new run. */
static bool inherit(uint64_t output_hash)
{
    char *rest;
    run = strtoull(setting_get(SETTING_RUN).text, &rest, 16);
    if (*rest != ':' || strtoull(rest + 1, &rest, 16) != output_hash || strncmp(rest, ":/", 2) != 0) {
        return false;
    }
    snprintf(folder, sizeof folder, "%s", rest + 1);
    return true;
}

static uint64_t new_run(void)
{
    uint64_t seed[] = {clock_nanoseconds(CLOCK_REALTIME), clock_ticks(), (uint64_t)getpid()};
    return hash_bytes(seed, sizeof seed);
}

static void name_folder(struct word output, const char *program)
{
    bool is_relative = !output.length || output.text[0] != '/';
    if (!is_relative || !getcwd(folder, PATH_MAX)) {
        folder[0] = '\0';
    }
    size_t used = strlen(folder);
    if (used > 1) {
        folder[used++] = '/';
    }
    if (output.length) {
        snprintf(folder + used, sizeof folder - used, "%.*s", (int)output.length, output.text);
    } else {
        snprintf(folder + used, sizeof folder - used, "pomp-%.64s-%08" PRIx64, basename(program), run >> 32);
    }
}

void experiment_join(const char *program)
{
    struct word output = setting_get(SETTING_OUTPUT);
    uint64_t output_hash = hash_bytes(output.text, output.length);
    if (inherit(output_hash)) {
        return;
    }
    run = new_run();
    name_folder(output, program);
    char value[sizeof folder + 40];
    snprintf(value, sizeof value, "%" PRIx64 ":%" PRIx64 ":%s", run, output_hash, folder);
    setenv("POMP_RUN", value, 1);
}
