/* One emitter for each sort of site. Each adds edits through the writer; one thread at a time for each unit. */
#ifndef OPARI_C_EMITTERS_H
#define OPARI_C_EMITTERS_H

#include "opari-lite/c/sites.h"
#include "opari-lite/c/writer.h"

struct extent site_extent(struct unit *unit, const struct site *site);

void emit_construct(struct writer *writer, struct site *site);
void emit_routine_call(struct writer *writer, const struct site *site);

/* The `pomp` directives. The table, which the caller frees, maps each `end` and `altend` to its `begin`, and each
 * `begin` to its `end`, or to itself if it has none. */
bool site_is_control(const struct site *site);
GHashTable *pair_user_regions(struct unit *unit, GPtrArray *sites);
void emit_control(struct writer *writer, struct site *site, GHashTable *partners);

/* Under Clang, an untied task may go on in another thread after a scheduling point in its own body. */
void tie_unfollowable_tasks(const struct unit *unit, GPtrArray *sites);
bool site_moves_its_task(const struct unit *unit, const struct site *site);

#endif
