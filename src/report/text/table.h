/* A shortlist as a table for people, with its footnotes and its verdict. */
#ifndef SS_REPORT_TEXT_TABLE_H
#define SS_REPORT_TEXT_TABLE_H

#include "report/text/cells.h"
#include "report/text/table_columns.h"

/* Sentences on which rows are tied, which one to take, and why. */
const char *ss_verdict_text(ss_pool *pool, const ss_shortlist *list, const ss_verdict *verdict);

/* The same for each group of --per in which the rows compete, or for the whole list. */
ss_texts ss_verdict_texts(ss_pool *pool, const ss_shortlist *list);

/* Appends the varied keys that are the same in all rows, and the shown rows' messages. */
void ss_append_footnotes(ss_buffer *out, const ss_shortlist *list, const ss_shown_rows *rows);

/* Appends the table, its footnotes and the verdicts. `asked` may be empty. */
void ss_append_table(ss_buffer *out, const ss_shortlist *list, const ss_table_columns *asked);

#endif
