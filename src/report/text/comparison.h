/* A summary of how far predictions are from the measured.* columns of a points file. */
#ifndef SS_REPORT_TEXT_COMPARISON_H
#define SS_REPORT_TEXT_COMPARISON_H

#include "results/rows.h"

typedef struct {
    ss_pool *pool;
    const ss_header *header;
    ss_reals *errors; /* per heading; for text, 1 where it differs */
    int64_t *unanswered;
} ss_comparison;

ss_comparison ss_comparison_new(ss_pool *pool, const ss_header *header);
void ss_comparison_add(ss_comparison *comparison, const ss_row *row);

/* A line for each measured column; nothing if there is none. */
void ss_append_comparison(ss_buffer *out, const ss_comparison *comparison);

#endif
