/* Results for other programs: rows as JSON, and the lines of the ranks file. */
#ifndef SS_REPORT_RECORDS_H
#define SS_REPORT_RECORDS_H

#include "results/shortlist.h"
#include "sweep/sweep.h"

/* Appends the row as one JSON object. */
void ss_append_row_json(ss_buffer *out, const ss_row *row);

/* Appends a list of verdicts, which is empty if no point can be called the best. */
void ss_append_verdict_json(ss_buffer *out, const ss_shortlist *list);

ss_attach ss_append_ranks;

#endif
