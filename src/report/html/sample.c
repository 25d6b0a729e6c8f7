/* Which rows a report holds. */
#include "report/html/html.h"

enum { ROWS_WANTED = 5000 };

ss_row_sample ss_row_sample_new(ss_pool *pool, int64_t expected_rows)
{
    return (ss_row_sample){
        .pool = pool,
        .share = expected_rows > ROWS_WANTED ? ROWS_WANTED / (double)expected_rows : 1};
}

/* Picks by a hash: taking every nth point could give the same values of a grid's last keys. */
static bool is_picked(const ss_row_sample *sample, const ss_row *row)
{
    uint64_t hash = ss_hash_text(0, ss_row_text(row, SS_COLUMN_POINT));
    return (double)(ss_hash(hash, 0) >> 11) < sample->share * 0x1p53;
}

static void keep(ss_row_sample *sample, const ss_row *row)
{
    SS_PUSH(sample->pool, sample->rows, ss_row_copy(sample->pool, row));
}

void ss_row_sample_add(ss_row_sample *sample, const ss_row *row)
{
    if (is_picked(sample, row))
        keep(sample, row);
}

static int compare_points(const void *a, const void *b)
{
    return SS_COMPARE(ss_row_number(a, SS_COLUMN_POINT), ss_row_number(b, SS_COLUMN_POINT));
}

void ss_row_sample_complete(ss_row_sample *sample, const ss_shortlist *list)
{
    ss_shortlists groups = ss_shortlist_groups(list);
    for (const ss_shortlist **group = groups.items; group < groups.items + groups.count; group++)
        for (int64_t i = 0; i < (*group)->rows.count; i++)
            if (!is_picked(sample, &(*group)->rows.items[i].row))
                keep(sample, &(*group)->rows.items[i].row);
    SS_SORT(sample->rows, compare_points);
}
