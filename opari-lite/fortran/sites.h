/* The calls that are added to one scope, and what it must declare for them. Each region has a site: two saved
 * integers that the binding fills, and a named constant with its CTC string. A scope owns its sites. */
#ifndef OPARI_FORTRAN_SITES_H
#define OPARI_FORTRAN_SITES_H

#include "opari-lite/fortran/writer.h"

/* After the program's prefix. */
#define SITES_VARIABLE "sites"

/* The binding's entry points that are no events; see pomp/fortran/instrumented.c. */
enum helper {
    HELPER_TESTED_LOGICAL,
    HELPER_TESTED_INTEGER,
    HELPER_ASKED_LOGICAL,
    HELPER_ASKED_INTEGER,
    HELPER_ASKED_REAL,
    HELPER_TEAM_TOKEN,
    HELPER_TASK_TOKEN,
    HELPER_TALLY,
    HELPER_NEXT_ITERATION,
    HELPER_LAST_ITERATION,
    HELPER_TUNABLE_ENTER,
    HELPER_TUNABLE_LEAVE,
    HELPER_COUNT
};

struct fortran_site {
    struct scope *scope;
    int number;
};

struct fortran_site site_new(struct scope *scope, const char *ctc);
bool sites_exist(const struct scope *scope);

/* Declares a local variable, such as "integer(8) :: pomp0_token_3", unless it is declared already. */
void sites_declare(struct scope *scope, const char *type, const char *name);

/* Adds the call of an event. `arguments`, which may be NULL, are those between the handle and the CTC string, less
 * the thread and the team's size. */
void site_raise(struct code *code, struct fortran_site site, enum pomp_event event, const char *arguments);

/* As `site_raise`, but returns the reference, such as "pomp_f_x(...)", which the caller frees. */
char *site_helper(const struct program *program, struct fortran_site site, enum helper helper, const char *arguments);

/* Call once for each scope, after all its other code is placed. */
void sites_place_declarations(struct program *program, struct scope *scope);

void sites_free(struct sites *sites);

#endif
