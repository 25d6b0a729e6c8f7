/* The rows worth showing to a person: all of a small sweep, the best of a large one. */
#ifndef SS_RESULTS_SHORTLIST_H
#define SS_RESULTS_SHORTLIST_H

#include "io/spill.h"
#include "results/verdict.h"

typedef struct {
    ss_row row;
    ss_pool *pool;
} ss_listed_row;

typedef struct ss_shortlist {
    ss_pool *pool;
    SS_VECTOR(ss_listed_row) rows; /* in order of arrival; once cut short, best first */
    int64_t seen, fitting;
    bool is_cut_short;
    ss_spill contenders; /* an ss_contender for each row that fits and can be run, listed or not */
    bool *varies;        /* per heading: whether it is a key that differs among all the rows seen */
    SS_VECTOR(struct ss_shortlist *) groups; /* the same rows, by their values of --per */
    ss_map group_index;
} ss_shortlist;

typedef SS_VECTOR(const ss_shortlist *) ss_shortlists;

ss_shortlist *ss_shortlist_new(ss_pool *pool);
void ss_shortlist_add(ss_shortlist *list, const ss_row *row);

/* A list for each value of --per; without that, the list itself. */
ss_shortlists ss_shortlist_groups(const ss_shortlist *list);

/* The place among those of a row that was added. */
int64_t ss_shortlist_group_of(const ss_shortlist *list, const ss_row *row);

/* The row of highest merit that has this status, or NULL. */
const ss_row *ss_shortlist_best(const ss_shortlist *list, const char *status);

/* The listed row of this point, or NULL. */
const ss_row *ss_shortlist_find(const ss_shortlist *list, int64_t point);

/* Whether the rows do the same job in different ways, so that one can be called the best. */
bool ss_shortlist_is_one_job(const ss_shortlist *list);

/* Whether people want a verdict too: rows to choose among, and no measurements beside them. */
bool ss_shortlist_is_contest(const ss_shortlist *list);

/* The best is always a listed row, while ties may be any. Empty unless the rows do one job. */
ss_verdict ss_shortlist_verdict(const ss_shortlist *list);

#endif
