/* Code that may be compiled for a device cannot call the host's POMP library. One thread at a time for each unit. */
#ifndef OPARI_C_DEVICE_H
#define OPARI_C_DEVICE_H

#include "opari-lite/c/functions.h"
#include "opari-lite/c/sites.h"

/* Silences the sites in functions that are declared for a device, or that a target region reaches by name. */
void silence_device_code(struct functions *functions, GPtrArray *sites);

#endif
