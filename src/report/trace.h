/* A timeline in Chrome's trace format, which Perfetto reads. */
#ifndef SS_REPORT_TRACE_H
#define SS_REPORT_TRACE_H

#include "report/timeline.h"

/*
 * A track becomes a process, with a thread for each stream and a counter of its memory. `is_chosen`
 * has a flag for each track, or is NULL for all of them.
 */
int ss_append_trace(ss_buffer *out, const ss_timeline *timeline, const bool *is_chosen,
                    ss_error *err);

#endif
