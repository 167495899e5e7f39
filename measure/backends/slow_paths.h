/* What an event does the first time, or when the program's events do not nest. Each acts on the calling thread. */
#ifndef MEASURE_BACKENDS_SLOW_PATHS_H
#define MEASURE_BACKENDS_SLOW_PATHS_H

#include "measure/backends/threads.h"
#include "pomp/kinds.h"

/* Those with a result give NULL when the event is not to be measured. */
void slow_get_handle(POMP_handle_t *handle, const char *ctc);
struct node *slow_find_node(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, const char *ctc);
struct region *slow_find_traced_region(POMP_handle_t *handle, const char *ctc);
struct node *slow_find_worker(bool tracing, struct region *region, int32_t member, struct node **team);
struct frame *slow_unwind_to(struct region *region);
struct frame *slow_unwind_to_team(struct region *region);

/* 0 when the OpenMP runtime cannot be asked. */
int32_t slow_team_size(void);
void slow_first_wide_team(struct location *location, struct node *node);

/* Closes every visit above this frame. */
void slow_close_above(struct location *location, const struct frame *frame);

#endif
