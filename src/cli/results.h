/* Where the rows of a sweep or a search go: files as they come, the table at the end. */
#ifndef SS_CLI_RESULTS_H
#define SS_CLI_RESULTS_H

#include "cli/output.h"
#include "cli/progress.h"
#include "report/html/html.h"
#include "report/text/comparison.h"
#include "report/text/table_columns.h"
#include "scenario/idle_keys.h"
#include "sweep/resume.h"

#include <stdio.h>

typedef struct {
    const ss_arguments *args;
    const ss_header *header;
    ss_kept kept; /* rows that the files hold already */
    ss_progress progress;

    /* Until some point proves possible, rows wait here and no file is touched. */
    bool is_open;
    FILE *waiting;
    ss_error first_refusal;

    ss_output csv, ranks, json;
    ss_buffer text, explanation;
    ss_shortlist *shortlist;
    ss_table_columns asked_columns;
    ss_comparison comparison;
    ss_idle_keys idle_keys;
    ss_row_sample sample;    /* for the report; the caller knows how many rows to expect */
    ss_buffer point_section; /* of the report */
    int64_t failed_rows;
    ss_error first_failure;
} ss_results;

/* Also reads --by and --per into the header, and --columns. */
int ss_results_init(ss_results *out, const ss_arguments *args, ss_header *header, ss_error *err);

/* Starts the outputs, whether or not any row is possible. */
int ss_results_open(ss_results *results, ss_error *err);

/* A sweep whose rows go to `results`, with the workers and folding that the options ask for. */
int ss_results_sweep(ss_sweep *out, ss_results *results, ss_error *err);

/* Ends the files, writes the report and prints the table. Fails if no point was possible. */
int ss_results_finish(ss_results *results, ss_error *err);

#endif
