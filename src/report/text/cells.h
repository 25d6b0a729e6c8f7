/* Headings and cells as people read them. */
#ifndef SS_REPORT_TEXT_CELLS_H
#define SS_REPORT_TEXT_CELLS_H

#include "results/rows.h"

/* A cell as people read it, such as "37.6 ms". */
const char *ss_human_cell(ss_pool *pool, const ss_row *row, int64_t place);

/* A key's path without its section, unless that would say too little. */
const char *ss_short_name(const char *path);

#endif
