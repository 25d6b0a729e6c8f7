/* The rows worth showing to a person: all of a small sweep, the best of a large one. */
#ifndef SS_RESULTS_SHORTLIST_H
#define SS_RESULTS_SHORTLIST_H

#include "results/rows.h"

typedef struct {
    ss_row row;
    ss_pool *pool;
} ss_listed_row;

typedef struct {
    ss_pool *pool;
    SS_VECTOR(ss_listed_row) rows; /* in order of arrival; once cut short, best first */
    int64_t seen, fitting;
    bool is_cut_short;
    bool *varies; /* per heading: whether it is a key that differs among all the rows seen */
} ss_shortlist;

ss_shortlist *ss_shortlist_new(ss_pool *pool);
void ss_shortlist_add(ss_shortlist *list, const ss_row *row);

/* The row of highest merit that has this status and is not `except`, or NULL. */
const ss_row *ss_shortlist_best(const ss_shortlist *list, const char *status, const ss_row *except);

/* Samples per second, or else 1 / time_s; 0 for a row without a result. */
double ss_row_merit(const ss_row *row);

/* Whether the rows do the same job in different ways, so that one can be called the best. */
bool ss_shortlist_is_contest(const ss_shortlist *list);

#endif
