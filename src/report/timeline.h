/* The recorded events of a step, as one track for each class of ranks that behave alike. */
#ifndef SS_REPORT_TIMELINE_H
#define SS_REPORT_TIMELINE_H

#include "sweep/point.h"

typedef SS_VECTOR(ss_event) ss_event_list;

typedef struct {
    int64_t rank;      /* the first of them */
    ss_integers ranks; /* all that it stands for */
    ss_event_list parts[SS_MAX_PARTS];
    int64_t event_count;
} ss_track;

typedef struct {
    const ss_outcome *outcome;
    SS_VECTOR(ss_track) tracks; /* by rising rank */
    const int32_t *track_of;    /* per rank that the plan's window keeps */
    int64_t event_count;
    double end_s;
} ss_timeline;

/* The outcome must have been simulated with `records_events`. */
ss_timeline ss_timeline_of(const ss_outcome *outcome);

/* Such as "rank 8, standing for 24 ranks: 8-15, 24-31, 40-47". */
const char *ss_track_label(ss_pool *pool, const ss_track *track);

/*
 * Appends the timeline in Chrome's trace format, which Perfetto reads. A track becomes a process,
 * with a thread for each stream and a counter of its memory. `is_chosen` has a flag for each track,
 * or is NULL for all of them.
 */
int ss_append_trace(ss_buffer *out, const ss_timeline *timeline, const bool *is_chosen,
                    ss_error *err);

#endif
