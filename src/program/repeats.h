/* Finds the smallest window (comm/window.h) that stands for a plan. */
#ifndef SS_PROGRAM_REPEATS_H
#define SS_PROGRAM_REPEATS_H

#include "program/plan.h"

/* Once all programs are written. Sets it for the plan's tracer too. */
int ss_plan_find_window(ss_plan *plan, ss_error *err);

#endif
