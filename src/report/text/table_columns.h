/* Which columns the table shows, and their cells. */
#ifndef SS_REPORT_TEXT_TABLE_COLUMNS_H
#define SS_REPORT_TEXT_TABLE_COLUMNS_H

#include "results/shortlist.h"

typedef const char *ss_cell_writer(ss_pool *pool, const ss_row *row, int64_t place);

typedef struct {
    const char *title;
    int64_t place;
    ss_cell_writer *write;
    int priority, width;
    bool is_text;
    size_t folder_length; /* of the folder that all its cells name, which is left out */
} ss_table_column;

typedef SS_VECTOR(ss_table_column) ss_table_columns;
typedef SS_VECTOR(const ss_row *) ss_shown_rows;

/* Reads --columns: names of columns, or the table's own titles. They follow the point's number. */
int ss_table_columns_read(ss_table_columns *out, ss_pool *pool, const ss_header *header,
                          const char *list, ss_error *err);

/* The `asked` columns, or without any, those that say something and fit the terminal. */
ss_table_columns ss_table_columns_for(ss_pool *pool, const ss_shortlist *list,
                                      const ss_shown_rows *rows, const ss_table_columns *asked);

const char *ss_table_cell(ss_pool *pool, const ss_row *row, const ss_table_column *column);

enum { SS_COLUMN_GAP = 2 };

#endif
