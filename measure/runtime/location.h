/* All that one thread measures with. Only the owning thread writes to its location, except where a field says so. */
#ifndef MEASURE_RUNTIME_LOCATION_H
#define MEASURE_RUNTIME_LOCATION_H

#include "measure/runtime/regions.h"
#include "measure/runtime/store.h"

#define INLINE static inline __attribute__((always_inline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

struct location;
struct trace_chunk;

struct node {
    _Alignas(NODE_SIZE) struct node_record stored;
    uint32_t until_review; /* visits until thinning is considered again */
    bool is_thin;          /* its visits do not read the clock */
    bool is_wide;          /* a parallel region that has had more than one thread */
    union {
        struct {
            uint64_t ticks, spent;
        } review;
        struct {
            struct detail_record *latest_size;
            uintptr_t latest_arrival; /* written by any thread of the team: see backends/barriers.c */
        } team;
        struct stretch *last_stretch; /* of a worker, for its primary to read after the join */
        struct {
            uint32_t exact, rounded;
            struct detail_record *latest;
        } shapes;
    };
};
_Static_assert(sizeof(struct node) == NODE_SIZE, "a node's private part must fit");

/* The node that one of whose times is at this address. */
INLINE struct node *node_of(const uint64_t *time)
{
    return (struct node *)((uintptr_t)time & ~(uintptr_t)(NODE_SIZE - 1));
}

enum frame_state {
    FRAME_THIN = 1,
    FRAME_FORKED = 2, /* a parallel region on its primary */
    FRAME_BEGUN = 4,
    FRAME_ARRIVED = 8,
    FRAME_FRESH = 16,   /* the clock was read just now, so the next event need not read it */
    FRAME_PIECE = 32,   /* of a task; no whole visit */
    FRAME_UNTIMED = 64, /* only counted; its time stays with what encloses it */
};

/* One open visit. */
struct frame {
    struct region *region;
    struct node *node;
    uint64_t *outer_place, *outer_bucket;
    uint64_t start;
    uint32_t state;
    int32_t outer_team_size;
    union {
        struct node *outer_team;
        struct detail_record *shape;
    };
    uint64_t outer_stretch_start;
};

/* An entry of the location's hash table of nodes and details. */
struct link {
    uintptr_t owner;
    uint64_t key[2];
    void *target;
};

enum { MOST_CAUSES = 8 };

/* What ran since the last barrier. */
struct stretch {
    uint64_t start;
    uint32_t cause_count;
    struct node *barrier; /* where it waits, after a long stretch */
    uint64_t arrival;
    struct detail_record *whole;
    struct cause {
        struct node *node;
        uint64_t ticks;
        struct detail_record *detail;
    } causes[MOST_CAUSES];
};

struct thinning {
    int64_t countdown; /* thin events until one reads the clock */
    const volatile uint64_t *tick_word;
    uint64_t tick;
    uint64_t weight, start; /* of the interval that is being timed */
    int64_t paused_countdown;
    uint32_t gap, mean_gap;
    uint64_t random;
    uint64_t last_read, unplaced; /* long gaps between reads in which no tick has shown the place */
    bool has_missed_gaps;
};

struct trace_log {
    uint16_t *next, *limit;
    uint64_t ticks;
    uint32_t task_serial;
    struct trace_chunk *chunk; /* NULL once tracing has stopped */
    uint16_t *waste;
};

enum { RECENT_CALLS = 32 };

/* Where a function was last called from, and the node of that call. */
struct recent_call {
    _Alignas(32) const struct region *region;
    const struct node *caller;
    struct node *node;
};

enum pending { PENDING_INTERVAL = 1, PENDING_COUNTERS = 2 };

struct location {
    struct location_record stored;
    /* Where time goes at the next clock read. It differs from stored.place inside thin nodes. */
    uint64_t *bucket;
    struct frame *top, *last_frame;
    struct link *links;
    uint64_t link_mask;
    /* A timed event takes its slow path when the watched word has changed, or something is pending. */
    const volatile uint64_t *alert;
    uint64_t alert_seen, pending;
    struct node *team, *next_team; /* the primary's node */
    int32_t team_size, next_team_size;
    struct detail_record *serial_samples; /* since the last parallel region */
    struct thinning thinning;
    struct trace_log trace;
    struct stretch stretch;

    struct frame *stack;
    uint32_t link_count, node_count;
    struct store_cursor node_cursor, detail_cursor;
    struct thread_counters *counters;
    struct sampler *sampler;
    struct location *next_free;
    struct recent_call recent_calls[RECENT_CALLS];
};

/* Never NULL: a thread that has no location, or is inside one of our slow paths, has an empty one in which every
 * lookup fails. That keeps the test off the fast path. */
extern _Thread_local struct location *current_location;
extern struct location absent_location, busy_location;

INLINE bool location_is_real(const struct location *location)
{
    return location->stored.record.id != 0;
}

/* These need the process lock. */

/* A location for the calling thread, new or left by a thread that has ended; NULL when there is no memory. */
struct location *location_acquire(void);
void location_release(struct location *location);
bool location_grow_stack(struct location *location);
void location_record_cpus(struct location *location);
void locations_forget(void);

#endif
