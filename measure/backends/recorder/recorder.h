/* The recorder turns one OS thread's events into its measurement. Profile and trace share it:
 * docs/internals/event-path.md. This file has its state. Only the owning thread writes to that, except where a field
 * says otherwise. */
#ifndef MEASURE_BACKENDS_RECORDER_RECORDER_H
#define MEASURE_BACKENDS_RECORDER_RECORDER_H

#include "measure/runtime/location.h"
#include "measure/runtime/regions.h"

enum visit_state {
    VISIT_SAMPLED = 1,         /* it has sampled timing: see timing.h */
    VISIT_FORKED = 2,          /* a parallel region on its primary thread */
    VISIT_BEGUN = 4,           /* its body has begun */
    VISIT_ARRIVED = 8,         /* at its barrier */
    VISIT_JUST_READ = 16,      /* the clock was read just now, so the next event need not read it */
    VISIT_PIECE = 32,          /* a piece of a task, or a wait; not counted as a visit */
    VISIT_OF_WORKER = 64,      /* a parallel region on any other thread */
    VISIT_COMBINED = 128,      /* it shares its clock reads with the parallel region around it */
    VISIT_HIDES_BARRIER = 256, /* it ends in a barrier that has no events */
};

/* One open visit of a region. The `outer` members are restored when it ends. */
struct visit {
    struct region *region;
    struct node *node;
    uint64_t *outer_current, *outer_charged;
    uint64_t start;
    uint32_t state;
    int32_t outer_team_size;
    union {
        struct node *outer_team;     /* of a parallel region */
        struct detail_record *shape; /* of a BLAS call */
    };
    uint64_t outer_interval_start;
};

enum { MOST_CAUSES = 8 };

/* What the thread has run since its last barrier: see barriers.h. */
struct barrier_interval {
    uint64_t start;
    uint32_t cause_count;
    struct node *barrier; /* where it waits now; set only after a long interval */
    uint64_t arrival;
    struct detail_record *whole;
    struct cause {
        struct node *node;
        uint64_t ticks;
        struct detail_record *detail;
    } causes[MOST_CAUSES];
};

/* A time in units of 256 ticks, so that it fits a node. */
typedef uint32_t coarse_ticks;

/* What the recorder keeps in a node, beside the stored totals. */
struct node_state {
    uint16_t until_review;  /* visits until its way of timing is chosen again */
    bool is_sampled;        /* its visits have sampled timing */
    bool has_had_workers;   /* of a parallel region */
    coarse_ticks long_time; /* the sum of the long intervals that ended in it */
    union {
        struct {
            uint64_t ticks, spent;
        } review; /* the clock and the node's own time at the last review */
        struct {
            struct detail_record *latest_size;
            uintptr_t latest_arrival; /* written by any thread of the team: see barriers.h */
        } team;
        struct barrier_interval *last_interval; /* of a worker, for its primary to read after the join */
        struct {
            uint32_t exact, rounded;
            struct detail_record *latest;
        } shapes;
    };
};

/* See timing.h. */
struct sampled_timing {
    int64_t countdown; /* events of sampled visits until one reads the clock */
    const volatile uint64_t *tick_word;
    uint64_t tick;          /* its value at the last clock read */
    uint64_t weight, start; /* of the interval that is being timed */
    int64_t paused_countdown;
    uint32_t gap, mean_gap; /* in events */
    uint64_t random;
    uint64_t last_read;
    uint64_t unassigned;  /* the sum of the long gaps between reads in which no kernel tick fell */
    bool has_missed_gaps; /* timed events came in between, so that sum is incomplete */
};

/* See trace_log.h. */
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

/* See service.h. */
enum service_id { SERVICE_COUNTERS, SERVICE_SAMPLING, SERVICE_COUNT };

/* Reasons for a clock read to take its slow path. One load tests them all, and each has a byte of its own so that a
 * signal handler can set it. */
union attention {
    uint64_t any;
    struct {
        bool is_timing_interval;
        bool has_system_clock; /* so the fast path can read the processor's counter without asking */
        bool is_asked_by[SERVICE_COUNT];
    };
};

struct recorder {
    struct location location;
    /* The counter that the next clock read adds to. It differs from the current counter only inside sampled visits. */
    uint64_t *charged;
    struct visit *last_visit; /* the last one that the stack has room for */
    union attention attention;
    /* A team is named by its primary thread's node of the parallel region. NULL outside parallel regions. */
    struct node *team, *next_team;
    int32_t team_size, next_team_size;
    bool reports_end_of_serial; /* see service.h */
    struct sampled_timing timing;
    struct trace_log trace;
    struct barrier_interval interval;

    void *service_state[SERVICE_COUNT];
    uint64_t position; /* see pool.h */
    struct recorder *next_free;
    struct recent_call recent_calls[RECENT_CALLS];
};

_Static_assert(sizeof(struct recorder) <= LOCATION_ROOM && sizeof(struct visit) <= VISIT_ROOM,
               "an empty location must be able to stand in for a recorder");
_Static_assert(offsetof(struct visit, region) == 0 && offsetof(struct visit, node) == sizeof(void *),
               "the runtime knows how a visit begins");
_Static_assert(sizeof(struct node_record) + sizeof(struct node_state) <= NODE_SIZE, "a node must hold its state");
_Static_assert(sizeof(union attention) == sizeof(uint64_t), "one load must test all reasons");

INLINE struct recorder *recorder_of(struct location *location)
{
    return (struct recorder *)location;
}

/* Never NULL, but it may be an empty one: see current_location. */
INLINE struct recorder *current_recorder(void)
{
    return recorder_of(current_location);
}

INLINE bool recorder_is_real(const struct recorder *recorder)
{
    return location_is_real(&recorder->location);
}

INLINE struct visit *top_visit(const struct recorder *recorder)
{
    return recorder->location.top;
}

/* The `self` or `wait` of the node that the thread is in. */
INLINE uint64_t *current_counter(const struct recorder *recorder)
{
    return recorder->location.stored.current;
}

INLINE void set_current_counter(struct recorder *recorder, uint64_t *counter)
{
    recorder->location.stored.current = counter;
}

/* The time of the thread's last clock read. */
INLINE uint64_t last_read(const struct recorder *recorder)
{
    return recorder->location.stored.last_ticks;
}

INLINE struct node_state *state_of(struct node *node)
{
    return (struct node_state *)node->client;
}

/* The node of the top visit. The way through the current counter is one load shorter. */
INLINE struct node *current_node(const struct recorder *recorder)
{
    return node_of(current_counter(recorder));
}

#endif
