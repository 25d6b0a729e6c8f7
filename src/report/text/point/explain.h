/* Why one point takes as long, and as much memory, as it does. */
#ifndef SS_REPORT_TEXT_POINT_EXPLAIN_H
#define SS_REPORT_TEXT_POINT_EXPLAIN_H

#include "sweep/sweep.h"

void ss_append_explanation(ss_buffer *out, const ss_outcome *outcome);

/* Duration, GPU-hours, cost and goodput, where the scenario describes a run. */
void ss_append_run_summary(ss_buffer *out, const ss_outcome *outcome);

/* Simulates the point again with compute, the links inside nodes and the network each doubled. */
int ss_append_gains(ss_buffer *out, const ss_row *row, int workers, ss_error *err);

/* For an `oom` row, lists the changes that make it fit, each with its cost in time. */
int ss_append_cures(ss_buffer *out, const ss_row *row, int workers, ss_error *err);

#endif
