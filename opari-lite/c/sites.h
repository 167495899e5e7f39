/* The places in a C or C++ unit that may get events: directives with their statements, and calls of OpenMP routines.
 * The array that the scanner fills owns them; one thread at a time for each unit. */
#ifndef OPARI_C_SITES_H
#define OPARI_C_SITES_H

#include "opari-lite/c/lexer.h"
#include "opari-lite/rewrite/events.h"
#include "opari-lite/rewrite/tree.h"

struct c_site {
    struct directive *directive;   /* NULL for a call */
    struct node *node;             /* likewise */
    const struct routine *routine; /* NULL for a directive */
    struct c_site *parent;         /* the construct directly around it */
    size_t start;
    size_t head_end; /* of the directive; of a call, its opening parenthesis */
    size_t end;      /* of its statement, or of the call */

    bool is_attribute;
    bool sealed;       /* inside a sealed construct */
    bool silent;       /* sealed, under `noinstrument`, or in code for a device */
    const char *fault; /* why its end cannot be trusted, or NULL */

    /* Its surroundings. */
    bool is_substatement; /* it stands where exactly one statement must, as after `else` */
    bool has_prefix;      /* it follows a label or an attribute, and so may be a substatement too */
    bool opens_block;     /* it stands directly after `{` */
    size_t closing_brace; /* the end of a `}` that follows it directly, or 0 */

    /* Its own statement, without the constructs inside. */
    bool braced;
    bool may_define_functions; /* such as a lambda or a local class, which cannot see our local variables */
    size_t last_token;         /* where that starts */
    struct c_site *last_inner; /* the last construct directly inside it, or NULL */

    /* Set by later passes. */
    const char *function; /* the one that it is written in, or NULL */
    bool long_iterations;
    bool has_plain_body;
    bool keeps_tallies;
    bool uses_handles;
    bool made_tied;
    int region;
    char *thread; /* the variable that holds the thread's number inside its statement, or NULL */
};

/* Fills the tree, and an array made with sites_new in the order of the text. False after a warning that nesting is too
 * deep. */
GPtrArray *sites_new(void);
bool sites_scan(struct unit *unit, GPtrArray *sites, struct tree *tree);

static inline bool site_is(const struct c_site *site, enum construct construct)
{
    return site && site->directive && site->directive->leaf_count == 1 && site->directive->leaves[0] == construct;
}

#endif
