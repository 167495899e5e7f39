/* How a module that was built with --pomp-functions asks to be measured. Thread-safe. */
#ifndef MEASURE_SOURCES_FUNCTIONS_GUEST_ATTACH_H
#define MEASURE_SOURCES_FUNCTIONS_GUEST_ATTACH_H

#include "pomp/pomp.h"

/* `address` is anywhere in the module, none of whose functions may be running on another thread. */
POMP_API void pomp_functions_attach(const void *address);

/* A static program defines this as the path of the planner. */
extern POMP_API __attribute__((weak)) const char pomp_functions_planner[];

#endif
