/* A timeline in Chrome's trace format, which Perfetto reads: a head, some tracks, and a tail. */
#ifndef SS_REPORT_TRACE_H
#define SS_REPORT_TRACE_H

#include "report/timeline.h"

void ss_append_trace_head(ss_buffer *out, const ss_timeline *timeline);

/* A process with a thread for each stream, and a counter of its memory. Track 0 must come first. */
int ss_append_trace_track(ss_buffer *out, const ss_timeline *timeline, int64_t index,
                          ss_error *err);

void ss_append_trace_tail(ss_buffer *out);

#endif
