/* The MPI records of an OTF2 archive. In them a process is known by its position in the trace walk, which for one
 * complete job is its rank. Belongs to one thread. */
#ifndef MEASURE_REPORTS_OTF2_MESSAGES_H
#define MEASURE_REPORTS_OTF2_MESSAGES_H

#include "measure/reports/otf2/definitions.h"

struct otf2_messages *otf2_messages_new(struct otf2_definitions *definitions);

/* For each event, before its other records are written. */
void otf2_messages_write(struct otf2_messages *messages, const struct trace_source *source, OTF2_EvtWriter *out);

/* Gives the definitions the members of the communicators. */
void otf2_messages_finish(struct otf2_messages *messages);

#endif
