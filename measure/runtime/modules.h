/* Keeps binaries in the experiment, so that it has names and lines after a rebuild or on another machine. */
#ifndef MEASURE_RUNTIME_MODULES_H
#define MEASURE_RUNTIME_MODULES_H

/* Under the process's lock, once the experiment's folder exists. A module that is there already costs little. */
void modules_keep(const char *path);
void modules_keep_named_by(const char *ctc);

#endif
