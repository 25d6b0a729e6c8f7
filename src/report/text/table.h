/* A shortlist as a table for people, with its footnotes and its verdict. */
#ifndef SS_REPORT_TEXT_TABLE_H
#define SS_REPORT_TEXT_TABLE_H

#include "results/shortlist.h"

/* Sentences on which rows are tied, which one to take, and why. */
const char *ss_verdict_text(ss_pool *pool, const ss_shortlist *list, const ss_verdict *verdict);

/* Appends the varied keys that are the same in all rows, and the rows' messages. */
void ss_append_footnotes(ss_buffer *out, const ss_shortlist *list);

/* Appends the table, its footnotes and the verdict. */
void ss_append_table(ss_buffer *out, const ss_shortlist *list);

/* A cell as people read it, such as "37.6 ms". */
const char *ss_human_cell(ss_pool *pool, const ss_row *row, int64_t place);

/* A key's path without its section, unless that would say too little. */
const char *ss_short_name(const char *path);

#endif
