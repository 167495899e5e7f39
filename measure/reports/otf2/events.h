/* Turns the events of a trace into OTF2 records. Belongs to one thread. */
#ifndef MEASURE_REPORTS_OTF2_EVENTS_H
#define MEASURE_REPORTS_OTF2_EVENTS_H

#include "measure/reports/otf2/definitions.h"

void otf2_events_write(struct otf2_definitions *definitions, struct trace_walk *walk, OTF2_Archive *archive);

#endif
