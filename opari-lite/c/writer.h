/* Writes C for events into a unit's edits, keeps the user's line numbers, and notes what was used. A writer owns
 * its buffers and borrows the unit; one thread at a time. */
#ifndef OPARI_C_WRITER_H
#define OPARI_C_WRITER_H

#include "opari-lite/rewrite/plan.h"

struct writer {
    struct unit *unit;
    GString *text;                /* of the edit being written */
    struct source_position place; /* the line that its code belongs to */
    bool in_code;                 /* the last line of `text` is generated code that can go on */
    bool at_line_start;           /* of the unit's text, where the edit begins */
    int indent;
    size_t last_marker;    /* in `text` */
    GString *declarations; /* after those of the events */
    bool used[EVENT_NUMBERS], used_in_cleanup[EVENT_NUMBERS];
    bool needs_taskwait, needs_tally, needs_tunable, needs_position;
    bool may_lack_runtime; /* the plain unit links without an OpenMP runtime */
    int regions;
};

/* The arguments of an event. Its token is the variable __pomp_token_<region>. */
struct call {
    int region;
    int team;                /* the region of the construct around it, for STEP_OWE_BARRIER */
    const struct node *node; /* for the steps of tallies */
    const char *ctc;
    const char *thread;         /* an expression for the thread's number; NULL asks the runtime */
    const char *mask;           /* for STEP_MASK */
    const char *tunable;        /* for STEP_TUNABLE_ENTER */
    const char *first, *second; /* expressions for the arguments that are particular to the signature */
};

void writer_init(struct writer *writer, struct unit *unit);
void writer_clear(struct writer *writer);

/* An edit is begun, written, and ended in one of two ways, which are those of edits.h. */
void writer_begin(struct writer *writer, size_t offset);
void writer_replace(struct writer *writer, size_t start, size_t end);
void writer_close(struct writer *writer, size_t offset);

void write_code(struct writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void write_pragma(struct writer *writer, const char *directive);

/* The runtime is asked for the thread's number once, into a variable for the events around a construct or for those
 * inside it. The caller frees the name. */
char *thread_variable(int region, bool inside);
void write_thread_variable(struct writer *writer, const char *name);
/* The same for a team's body, whose number every back end needs. */
void write_member_variable(struct writer *writer, const char *name);
const char *thread_number(const struct writer *writer, const char *variable);

/* The call alone, as an expression. */
void write_call(struct writer *writer, enum pomp_event event, struct call call);
void write_event(struct writer *writer, enum pomp_event event, struct call call);
void write_steps(struct writer *writer, const struct steps *steps, struct call call);

/* For a construct that keeps tallies, ahead of its steps. */
void write_tally_variables(struct writer *writer, const struct node *node);

/* Declares a variable that raises a closing event however its block is left. */
void write_cleanup(struct writer *writer, enum pomp_event event, int region);

/* An event's parameters in parentheses, with their types, their names or both. */
void append_parameters(GString *text, enum pomp_event event, bool types, bool names);

#endif
