/*
 * What makes one row better than another, and which rows compete: --by and --per.
 *
 * Some columns, such as cost, grow with the step's time and share its error. They give the merit
 * that the verdict compares. Others, such as gpus, are exact. They give a "tier": only the rows of
 * the lowest tier compete, by speed.
 */
#ifndef SS_RESULTS_RANKING_H
#define SS_RESULTS_RANKING_H

#include "results/rows.h"

/* Sets header->ranking. `by` names a column and `per` lists swept keys; either may be NULL. */
int ss_ranking_read(ss_header *header, ss_pool *pool, const char *by, const char *per,
                    ss_error *err);

/* The place of the column with this name; the failure suggests a likely one. */
int ss_find_heading(int64_t *out, const ss_header *header, const char *name, ss_error *err);

/* More is better; 0 for a row without a result. By default samples per second, or 1 / time_s. */
double ss_merit_of(const ss_row *row);

/* Less is better; infinite for a row without the value. */
double ss_tier_of(const ss_row *row);

/* Below 0 if `a` is the better row. */
int ss_compare_ranks(const ss_row *a, const ss_row *b);

/* A hash of the row's values of --per. */
uint64_t ss_group_of(const ss_row *row);

#endif
