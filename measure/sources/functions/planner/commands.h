/* The jobs of pomp-functions. Each takes the arguments after its name. */
#ifndef MEASURE_SOURCES_FUNCTIONS_PLANNER_COMMANDS_H
#define MEASURE_SOURCES_FUNCTIONS_PLANNER_COMMANDS_H

#include <glib.h>
#include <stdbool.h>

bool command_list(char **arguments, GError **error);
bool command_check(char **arguments, GError **error);
bool command_plan(char **arguments, GError **error);

#endif
