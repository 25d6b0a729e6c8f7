/*
 * The flags that make a training program run a planned point. To learn what they cannot express,
 * they are imported again: every key that comes back different is named in a warning.
 */
#ifndef SS_REPORT_LAUNCH_LAUNCH_H
#define SS_REPORT_LAUNCH_LAUNCH_H

#include "program/plan.h"

typedef struct {
    const char *flags; /* on one line, quoted for a shell */
    const char *ranks; /* how many to start, in words */
    ss_texts warnings;
} ss_launch;

/* The names of the programs, then NULL. */
extern const char *const ss_launch_targets[];

/* `target` is a position in that list. */
int ss_launch_of(ss_launch *out, const ss_plan *plan, int target, ss_error *err);

#endif
