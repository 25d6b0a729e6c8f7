/*
 * Command-line flags, taken as plain text wherever they stand: in a command, a script's variable or
 * an array. Comments, quotes and continued lines are understood, and nothing else of a shell.
 */
#ifndef SS_SCENARIO_RUNS_FLAGS_H
#define SS_SCENARIO_RUNS_FLAGS_H

#include "scenario/runs/config.h"

/* Whether the text has this program's flags: two of them, or one with nothing before it. */
bool ss_has_flags(const cJSON *table, const char *text);

/* Adds each --some-flag as the field some_flag. */
void ss_read_flags(ss_config *config, const char *text);

#endif
