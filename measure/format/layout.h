/* The profile file of one process, as docs/internals/formats.md describes it: a header, then records. The writer keeps
 * it in memory, valid at every instant. Numbers are little-endian; times are in ticks of the process's clock. */
#ifndef MEASURE_FORMAT_LAYOUT_H
#define MEASURE_FORMAT_LAYOUT_H

#include "measure/format/breakdowns.h"

#include <stdint.h>

#define PROFILE_MAGIC "POMPPROF"
#define PROFILE_SUFFIX ".profile"
#define SNAPSHOT_FOLDER "snapshots"

enum {
    FORMAT_VERSION = 2,
    RECORD_ALIGNMENT = 16, /* a record's id is its offset in these units; 0 means none */
    FORMAT_PAGE = 4096,    /* a zero tag ends the records of a page */
    CPU_MASK_WORDS = 128,  /* for the 8,192 CPUs that Linux supports */
    FIRST_CPU_WORDS = 16,
    NODE_SIZE = 128, /* and alignment; the bytes after a node_record are the writer's own */
};

enum process_state { PROCESS_OPEN, PROCESS_FINISHED, PROCESS_SNAPSHOT };

struct profile_header {
    char magic[8];
    uint32_t version;
    uint32_t state;
    uint64_t length; /* of the file, so that a truncated copy is noticed */
    uint64_t run;    /* shared by the processes of one run */
    uint32_t pid, parent_pid;
    uint64_t start_realtime_ns;
    /* Two readings of both clocks give the length of a tick. */
    uint64_t start_ticks, start_monotonic_ns;
    uint64_t later_ticks, later_monotonic_ns;
    uint64_t end_ticks;
    uint64_t paused_ticks, paused_since;
    uint64_t unsaved_bytes; /* of records that are in memory only, because the file could not grow */
    uint64_t dropped_events, unmatched_events;
    uint64_t trace_stop_ticks;
    /* Measured in this process, in thousandths of a tick. */
    uint32_t clock_cost, timed_event_cost, untimed_event_cost;
    uint32_t has_system_clock; /* ticks are those of CLOCK_MONOTONIC, not of the processor's counter */
    uint32_t is_checkpoint;    /* it was written while the process ran, and so may lack the end */
    /* These lead a reader on the same host from this file, but from no copy of it, to the live profile. */
    uint32_t keeper_pid;
    uint64_t file_inode;
    uint32_t reserved[22];
};

enum record_type {
    RECORD_END,
#define RECORD_TYPE(constant, number, structure, strings) RECORD_##constant = (number),
#include "measure/format/records.def"
#undef RECORD_TYPE
    RECORD_TYPE_COUNT
};

/* The tag is written last: the type in its low byte, above that the size in units of RECORD_ALIGNMENT. */
struct record {
    uint32_t tag;
    uint32_t id;
};

/* Starts each mapped part of the file, and tells what the writer's pointers into that part mean. */
struct segment_record {
    struct record record;
    uint64_t address, offset, length;
};

struct fact_record {
    struct record record;
    uint64_t sequence;
    char text[]; /* key, NUL, value, NUL */
};

struct region_record {
    struct record record;
    uint32_t number;
    char ctc[];
};

/* The measurement of one operating-system thread at a time; a later thread may take it over. */
struct location_record {
    struct record record;
    uint32_t number;
    uint32_t system_thread;         /* 0 once the thread has ended */
    uint64_t cpus[FIRST_CPU_WORDS]; /* those that the thread may run on */
    uint64_t serial_since;          /* the last join of an outermost region */
    uint64_t last_ticks;            /* time up to which the nodes are charged */
    uint64_t *current; /* the `self` or `wait` of the node that the thread is in; anything else when it is idle */
};

/* The rest of a location's CPUs, if it may run on any above the first 1,024. */
struct more_cpus_record {
    struct record record;
    uint32_t location, reserved;
    uint64_t cpus[CPU_MASK_WORDS - FIRST_CPU_WORDS];
};

enum node_role {
    ROLE_PLAIN,
    ROLE_ROOT,   /* of a location: time outside all regions */
    ROLE_WORKER, /* a parallel region on a thread other than its primary; the parent is the primary's node */
};

/* One call path on one location. Times are exclusive. */
struct node_record {
    struct record record;
    uint32_t parent, region;
    uint32_t location, ordinal; /* the ordinal counts the location's nodes, and names the node in traces */
    uint8_t kind, role, recursive;
    uint8_t initial; /* of a root: it is the process's first thread */
    uint32_t member; /* of a worker: its number in the team */
    uint64_t visits, self, wait, shortest, longest;
    uint64_t untimed_visits;
    union {
        struct {
            uint64_t serial_before, fork, open_since;
        } primary;
        struct {
            uint64_t begin_sum; /* modulo 2^64; less the sum of the fork times it is the fork cost */
        } worker;
        struct {
            uint64_t bodies, iterations; /* bodies: chunks of a loop, executions of a single */
            union {
                uint64_t trips;   /* a loop's iterations that had no events of their own; only the team's sum counts */
                uint64_t tallied; /* such visits of an atomic or a flush */
                uint64_t pieces;  /* of a task or a taskloop, which are no visits */
            };
        } other;
    };
};

/* The events of one visit: those that read the clock, and the others. */
struct visit_events {
    uint8_t timed, untimed;
};

struct kind_events {
    struct visit_events in_team;
    struct visit_events alone;  /* in a process with one thread */
    struct visit_events worker; /* a parallel region on a thread other than its primary */
    struct visit_events body;   /* for each chunk and each iteration */
};

/* How many events this writer handles in a visit of each kind. With the costs in the header, that gives the overhead.
 */
struct costs_record {
    struct record record;
    struct kind_events kinds[]; /* by enum pomp_kind, as many as the record's size holds */
};

enum detail_type {
#define BREAKDOWN(constant, number, name, plural) DETAIL_##constant = (number),
#include "measure/format/breakdowns.def"
#undef BREAKDOWN
};

/* A breakdown of one node. */
struct detail_record {
    struct record record;
    uint32_t node, type;
    uint64_t key[2];
    union {
        uint64_t value[4];
        /* key[0]: team size, or 0 when unknown. On the primary's node of a parallel region. */
        struct {
            uint64_t instances, span, fork_sum;
            uint64_t last_fork; /* 0 when unknown */
        } team;
        /* On a node with a barrier. key[0]: id of a node that ran since the barrier before, or 0 for all of that
         * interval. `ticks` sums over all long intervals, `late_ticks` over those after which this thread came last. */
        struct {
            uint64_t ticks, late_ticks;
        } cause;
        /* On a critical or lock node. key[0]: number of the region that held the lock during long waits. */
        struct {
            uint64_t waits, ticks;
        } holder;
        /* On a BLAS node. Keys: see shape_key.h. */
        struct {
            uint64_t calls, ticks;
            double flops;
        } shape;
        /* On an MPI node. key[0]: peer + 1; key[1]: direction. */
        struct {
            uint64_t messages, bytes;
        } peer;
        /* key[0]: position of the first of four counters in the fact "counters". Exclusive. */
        uint64_t counter[COUNTERS_IN_RECORD];
    };
};

#endif
