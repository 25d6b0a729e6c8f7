/* Simulating the points of a study, or a slice of them, and handing over their rows in order. */
#ifndef SS_SWEEP_SWEEP_H
#define SS_SWEEP_SWEEP_H

#include "results/rows.h"
#include "sweep/point.h"
#include "sweep/workers.h"

typedef struct ss_sweep ss_sweep;

/* Runs in the worker, and appends text that needs more than the row. */
typedef void ss_attach(ss_buffer *out, const ss_sweep *sweep, const ss_outcome *outcome,
                       int64_t point);

enum { SS_RANKS_ATTACHMENT, SS_EXPLANATION_ATTACHMENT, SS_IDLE_KEYS_ATTACHMENT, SS_ATTACHMENTS };

#define SS_NO_ATTACHMENTS ((const char *[SS_ATTACHMENTS]){"", "", ""})

/* Each attachment is "" if there is none. */
typedef int ss_row_sink(void *context, const ss_row *row, const char *const *attachments,
                        ss_error *err);

struct ss_sweep {
    const ss_header *header;
    ss_point_options options;
    int workers;
    int64_t first, step;  /* the points first, first + step and so on */
    int64_t rank_columns; /* fewer than all, to go on with an earlier version's file */
    ss_attach *attach[SS_ATTACHMENTS];
    ss_row_sink *sink;
    void *sink_context;
};

int64_t ss_sweep_length(const ss_sweep *sweep);

/* Runs `count` of the sweep's points, from the one at `start` among them. */
int ss_sweep_run(const ss_sweep *sweep, int64_t start, int64_t count, ss_error *err);

/* Appends a worker's answer: the row, then the attachments. */
void ss_sweep_answer(ss_buffer *answer, const ss_sweep *sweep, const ss_outcome *outcome,
                     int64_t point);

/* Gives such an answer to the sink, under another point number unless that is negative. */
int ss_sweep_deliver(const ss_sweep *sweep, const char *answer, int64_t point, ss_error *err);

#endif
