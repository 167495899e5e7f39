/* Keeps binaries in the experiment, so that it has names and lines after a rebuild or on another machine. */
#ifndef MEASURE_RUNTIME_MODULES_H
#define MEASURE_RUNTIME_MODULES_H

/* Thread-safe; keeps errno. Costs two system calls when the module is there already. */
void modules_keep(const char *module_path);

#endif
