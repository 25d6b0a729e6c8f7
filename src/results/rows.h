/* Results as rows of text under a header. All outputs, and resuming, work on such rows. */
#ifndef SS_RESULTS_ROWS_H
#define SS_RESULTS_ROWS_H

#include "results/outcome.h"
#include "scenario/study/study.h"

typedef enum { SS_FROM_RESULT, SS_FROM_KEY, SS_FROM_POINTS_FILE, SS_FROM_COMPARING } ss_cell_source;

typedef struct {
    ss_cell_source source;
    ss_cell_kind kind;
    ss_quantity unit;
    int column;           /* the result that it is, or that it is compared with; else -1 */
    int64_t sheet_column; /* in the points file */
    bool is_varied;       /* a key that the points set */
} ss_heading;

/* See ranking.h. */
typedef struct {
    enum { SS_BY_SPEED, SS_BY_TIMED, SS_BY_EXACT } kind;
    int64_t by;  /* a place among the headings, as are those of `per` */
    double sign; /* -1 where more is better */
    ss_integers per;
} ss_ranking;

typedef struct {
    const ss_study *study;
    ss_ranking ranking;
    ss_texts names;
    SS_VECTOR(ss_heading) headings;
    int64_t place_of[SS_COLUMN_COUNT];
    const char *fingerprint; /* see sweep/resume.h; "" for the rows of a search */
    ss_texts warnings;       /* about measurements that cannot be compared */
} ss_header;

/* `varied` are the key paths that get a column. The last `late` of them follow all other columns.
 */
int ss_header_make(ss_header *out, ss_pool *pool, const ss_study *study, const ss_texts *varied,
                   int64_t late, ss_error *err);

/* Whether two fingerprints differ at most in the version of simshard. */
bool ss_is_same_input(const char *fingerprint, const char *other);

typedef struct {
    const ss_header *header;
    const char **cells; /* one per heading; "" where there is no value */
} ss_row;

ss_row ss_row_of_outcome(const ss_header *header, int64_t point, const ss_outcome *outcome);

/* A point without a result. `scenario` need not be resolved. */
ss_row ss_row_of_failure(const ss_header *header, int64_t point, const ss_scenario *scenario,
                         int status, const char *message);

/* A worker sends its row packed. Unpacking moves *bytes past the row, and copies no text. */
void ss_row_pack(ss_buffer *out, const ss_row *row);
ss_row ss_row_unpack(ss_pool *pool, const ss_header *header, const char **bytes);
ss_row ss_row_copy(ss_pool *pool, const ss_row *row);

const char *ss_row_text(const ss_row *row, ss_column column);
double ss_row_number(const ss_row *row, ss_column column); /* NAN if it is empty */
int64_t ss_row_point(const ss_row *row);
bool ss_row_is(const ss_row *row, const char *status);

#endif
