/* The rows worth showing to a person: all of a small sweep, the best of a large one. */
#ifndef SS_REPORT_SHORTLIST_H
#define SS_REPORT_SHORTLIST_H

#include "sweep/rows.h"

typedef struct {
    ss_row row;
    ss_pool *pool;
} ss_listed_row;

typedef struct {
    ss_pool *pool;
    SS_VECTOR(ss_listed_row) rows; /* in order of arrival; once cut short, best first */
    int64_t seen, fitting;
    bool is_cut_short;
    bool *varies; /* per heading */
} ss_shortlist;

ss_shortlist *ss_shortlist_new(ss_pool *pool);
void ss_shortlist_add(ss_shortlist *list, const ss_row *row);

/* The best row with this status other than `except`, or NULL. Samples per second decide, else time.
 */
const ss_row *ss_shortlist_best(const ss_shortlist *list, const char *status, const ss_row *except);

/* Higher is better; 0 for a row without a result. */
double ss_row_merit(const ss_row *row);

/* Whether the rows do the same job in different ways, so that one can be called the best. */
bool ss_shortlist_is_contest(const ss_shortlist *list);

/* Appends a sentence on which row wins, and why. */
void ss_append_verdict(ss_buffer *out, const ss_shortlist *list);

/* Appends the varied keys that are the same in all rows, and the rows' messages. */
void ss_append_footnotes(ss_buffer *out, const ss_shortlist *list);

/* Appends the table, its footnotes and the verdict. */
void ss_append_table(ss_buffer *out, const ss_shortlist *list);

/* A cell as people read it, such as "37.6 ms". */
const char *ss_human_cell(ss_pool *pool, const ss_row *row, int64_t place);

/* Whether a varied key has more than one value among all the rows seen. */
bool ss_shortlist_varies(const ss_shortlist *list, int64_t place);

/* A key's path without its section, unless that would say too little. */
const char *ss_short_name(const char *path);

#endif
