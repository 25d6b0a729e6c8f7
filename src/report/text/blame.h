/* Why one row is slower than another. */
#ifndef SS_REPORT_TEXT_BLAME_H
#define SS_REPORT_TEXT_BLAME_H

#include "results/rows.h"

/* Such as "40 ms more on communication", for as many samples as the faster row's step has. */
const char *ss_blame_text(ss_pool *pool, const ss_row *fast, const ss_row *slow);

#endif
