/* How one construct is rewritten, in any language. For each part, from the outside in, an emitter writes
 *
 *     before;  directive;  begin;  the next part or the user's body;  end;  the END directive;  after
 *
 * A plan owns its strings and borrows from the directive; one thread at a time for each unit. */
#ifndef OPARI_REWRITE_PLAN_H
#define OPARI_REWRITE_PLAN_H

#include "opari-lite/rewrite/context.h"
#include "opari-lite/rewrite/events.h"
#include "opari-lite/rewrite/tree.h"

/* What an emitter can do at a construct. False is always safe. */
struct construct_facts {
    struct extent extent;
    bool can_count;        /* it can put a statement at the head of the innermost loop */
    bool long_iterations;  /* it can put events around the loop's body, and they would not slow it */
    bool can_keep_tallies; /* its body sees the emitter's variables, and no call in it can leave it or pause the
                              counting */
    bool is_tallied;       /* the plan of the construct around it keeps tallies */
    bool knows_end_of_atomic;
    bool stays_on_thread; /* the task that meets it cannot go on on another thread */
};

/* The steps that are no events. */
#define STEP_BARRIER ((enum pomp_event)(EVENT_NUMBERS - 1))      /* `omp barrier` */
#define STEP_LAST_BARRIER ((enum pomp_event)(EVENT_NUMBERS - 2)) /* an empty worksharing loop, if one is owed */
#define STEP_MASK ((enum pomp_event)(EVENT_NUMBERS - 3))         /* the plan's mask, for the steps up to the next */
#define STEP_UNMASK ((enum pomp_event)(EVENT_NUMBERS - 4))
#define STEP_TUNABLE_ENTER ((enum pomp_event)(EVENT_NUMBERS - 5)) /* with the plan's `tunable` */
#define STEP_TUNABLE_LEAVE ((enum pomp_event)(EVENT_NUMBERS - 6))
#define STEP_OWE_BARRIER ((enum pomp_event)(EVENT_NUMBERS - 7))   /* to the team around the construct */
#define STEP_START_TALLIES ((enum pomp_event)(EVENT_NUMBERS - 8)) /* for the node's points: see pomp/tally.h */
#define STEP_END_TALLIES ((enum pomp_event)(EVENT_NUMBERS - 9))
#define STEP_TALLY ((enum pomp_event)(EVENT_NUMBERS - 10)) /* in place of a point's event */

struct steps {
    int count;
    enum pomp_event list[8];
};

struct part {
    enum construct construct;
    char *name;         /* such as "do simd", for an END directive */
    char *directive;    /* name and clauses, without what the next three ask for; NULL if an inner part has it */
    bool add_nowait;    /* in Fortran, to the END directive */
    bool has_token;     /* a token, which `before` makes, travels to `begin` in a firstprivate clause */
    bool lists_sharing; /* it has a `default` clause, so the emitter's own variables must be listed */
    /* Each thread counts its iterations, for Loop_count, as `count = ordinal++`. LLVM may sum a plain `++count` in
     * 64-bit vectors, and narrow all others to match. */
    bool counts;
    bool is_tally;                          /* it is a point, with STEP_TALLY */
    bool has_chunks;                        /* the body of its loop raises chunk events */
    char *ctc;                              /* NULL if the part has no events */
    struct steps before, begin, end, after; /* of a taskloop, `begin` and `end` go inside the body of the loop */
};

enum { MOST_PARTS = 3 };

struct construct_plan {
    int part_count;
    struct part parts[MOST_PARTS];
    bool is_split; /* else only the innermost part has a directive, which is as the user wrote it */
    /* Each thread has a flag for STEP_OWE_BARRIER, false at first. The `end` steps come before the variables of the
     * user's block cease to exist. */
    bool has_last_barrier;
    bool keeps_tallies;
    char *mask;       /* a `master` or `masked` directive, or NULL */
    char *tunable;    /* the arguments of pomp_tunable_enter, or NULL; the loop's directive is then never the user's */
    int num_threads;  /* for Parallel_enter */
    bool never_forks; /* likewise: its `if` clause is a false literal */
};

/* For a directive of any association but DECLARATIVE and CONTROL. Warnings are given for `offset`. */
void plan_construct(struct construct_plan *plan, struct unit *unit, const struct node *node,
                    const struct construct_facts *facts, size_t offset);
void plan_clear(struct construct_plan *plan);

/* The event of a point that is tallied where the construct around it keeps tallies, or else POMP_EVENT_None. */
enum pomp_event plan_tallied_event(const struct unit *unit, const struct node *node);

/* Whether there is more to write than the user's directive with a list of our variables. */
bool plan_changes_code(const struct construct_plan *plan);

static inline const struct part *plan_innermost(const struct construct_plan *plan)
{
    return &plan->parts[plan->part_count - 1];
}

#endif
