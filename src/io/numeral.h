/* Numbers as locales write them: 1,5 and 1.234,5 and 1,234.5 and 1 234 and 1'234. */
#ifndef SS_IO_NUMERAL_H
#define SS_IO_NUMERAL_H

#include "base/pool.h"

#include <stdbool.h>

/* What the rest of a file shows, to settle "1,234" and "1.234". */
typedef struct {
    bool comma_is_decimal, comma_is_grouping, point_is_decimal;
} ss_numeral_style;

/* '.' or ',' if the text is a number whose decimal mark is beyond doubt, else NUL. */
char ss_numeral_decimal_mark(const char *text);

/* A number, with any unit after it, in C's form; other text as it is. Doubt is an error. */
int ss_numeral_rewrite(const char **out, ss_pool *pool, const char *text, ss_numeral_style style,
                       ss_error *err);

#endif
