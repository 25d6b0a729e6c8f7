/* One point simulated once more with its events recorded, for --trace and --report. */
#ifndef SS_CLI_CLOSEUP_H
#define SS_CLI_CLOSEUP_H

#include "cli/options.h"
#include "scenario/study/study.h"

typedef struct {
    const ss_arguments *args;
    const ss_study *study;
    int64_t point; /* -1 if none is asked for */
} ss_closeup;

/* Checks --point against the options and the study. */
int ss_closeup_choose(ss_closeup *out, const ss_arguments *args, const ss_study *study,
                      ss_error *err);

/* Writes the trace, and gives the report's section. An impossible point touches no file. */
int ss_closeup_run(ss_buffer *point_section, const ss_closeup *closeup, ss_error *err);

#endif
