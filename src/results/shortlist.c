#include "results/shortlist.h"

#include "io/text.h"
#include "results/ranking.h"

#include <math.h>

enum { MOST_IN_FULL = 200, BEST_KEPT = 20 };

static void release_rows(void *object)
{
    ss_shortlist *list = object;
    for (int64_t i = 0; i < list->rows.count; i++)
        ss_pool_free(list->rows.items[i].pool);
}

static ss_shortlist *new_list(ss_pool *pool, ss_spill_file *disk)
{
    ss_shortlist *list = SS_NEW(pool, ss_shortlist, 1);
    list->pool = pool;
    list->contenders = ss_spill_new(pool, disk, sizeof(ss_contender));
    return ss_pool_adopt(pool, list, release_rows);
}

ss_shortlist *ss_shortlist_new(ss_pool *pool)
{
    return new_list(pool, SS_NEW(pool, ss_spill_file, 1));
}

static bool can_run(const ss_row *row)
{
    return ss_row_is(row, "ok") && ss_row_text(row, SS_COLUMN_REFUSAL)[0] == '\0';
}

static int compare_rows(const void *a, const void *b)
{
    const ss_row *x = a, *y = b;
    if (can_run(x) != can_run(y))
        return can_run(x) ? -1 : 1;
    if (ss_row_is(x, "ok") != ss_row_is(y, "ok"))
        return ss_row_is(x, "ok") ? -1 : 1;
    if (ss_compare_ranks(x, y) != 0)
        return ss_compare_ranks(x, y);
    return SS_COMPARE(ss_row_number(x, SS_COLUMN_POINT), ss_row_number(y, SS_COLUMN_POINT));
}

/* Looks at every row, since the few that a large sweep keeps may agree where the others differ. */
static void note_varying_keys(ss_shortlist *list, const ss_row *row)
{
    const ss_header *header = row->header;
    if (list->varies == NULL)
        list->varies = SS_NEW(list->pool, bool, header->names.count);
    for (int64_t place = 0; list->rows.count > 0 && place < header->names.count; place++)
        list->varies[place] |= header->headings.items[place].is_varied &&
                               !ss_equal(row->cells[place], list->rows.items[0].row.cells[place]);
}

static void cut_short(ss_shortlist *list)
{
    list->is_cut_short = true;
    SS_SORT(list->rows, compare_rows);
    while (list->rows.count > BEST_KEPT)
        ss_pool_free(list->rows.items[--list->rows.count].pool);
}

static void add_row(ss_shortlist *list, const ss_row *row, bool must_be_short)
{
    note_varying_keys(list, row);
    list->seen++;
    list->fitting += ss_row_is(row, "ok");
    if (can_run(row)) {
        ss_contender contender = ss_contender_of_row(row);
        ss_spill_add(&list->contenders, &contender);
    }
    if (list->is_cut_short && list->rows.count == BEST_KEPT &&
        compare_rows(row, &SS_LAST(list->rows)->row) > 0)
        return;
    ss_pool *pool = ss_pool_new();
    SS_PUSH(list->pool, list->rows, (ss_listed_row){ss_row_copy(pool, row), pool});
    if (must_be_short)
        cut_short(list);
}

static ss_shortlist *group_for(ss_shortlist *list, const ss_row *row)
{
    int64_t index =
        ss_map_intern(list->pool, &list->group_index, ss_group_of(row), list->groups.count);
    if (index == list->groups.count)
        SS_PUSH(list->pool, list->groups, new_list(list->pool, list->contenders.disk));
    return list->groups.items[index];
}

void ss_shortlist_add(ss_shortlist *list, const ss_row *row)
{
    for (int64_t i = 0; list->seen == MOST_IN_FULL && i < list->groups.count; i++)
        cut_short(list->groups.items[i]);
    bool is_long = list->seen >= MOST_IN_FULL;
    add_row(list, row, is_long);
    if (row->header->ranking.per.count > 0)
        add_row(group_for(list, row), row, is_long);
}

ss_shortlists ss_shortlist_groups(const ss_shortlist *list)
{
    ss_shortlists groups = {0};
    for (int64_t i = 0; i < list->groups.count; i++)
        SS_PUSH(list->pool, groups, list->groups.items[i]);
    if (groups.count == 0)
        SS_PUSH(list->pool, groups, list);
    return groups;
}

int64_t ss_shortlist_group_of(const ss_shortlist *list, const ss_row *row)
{
    return list->groups.count > 0 ? ss_map_find(&list->group_index, ss_group_of(row)) : 0;
}

const ss_row *ss_shortlist_best(const ss_shortlist *list, const char *status)
{
    const ss_row *best = NULL;
    for (int64_t i = 0; i < list->rows.count; i++) {
        const ss_row *row = &list->rows.items[i].row;
        if (ss_row_is(row, status) &&
            (best == NULL || ss_merit_of(row) > ss_merit_of(best) * (1 + 1e-9)))
            best = row;
    }
    return best;
}

const ss_row *ss_shortlist_find(const ss_shortlist *list, int64_t point)
{
    for (int64_t i = 0; i < list->rows.count; i++)
        if (ss_row_point(&list->rows.items[i].row) == point)
            return &list->rows.items[i].row;
    return NULL;
}

/* Whether the key changes the job itself, and not just how or where it runs. */
static bool defines_job(const ss_row *row, const char *path)
{
    static const char *const paths[] = {
        "collective",    "collective.op",       "collective.bytes", "reshard",
        "reshard.shape", "reshard.from",        "reshard.to",       "forward_only",
        "model",         "model.base",          "model.type",       "model.layers",
        "model.hidden",  "model.problem_scale", "train.seq_len",    NULL};
    bool is_training = !isnan(ss_row_number(row, SS_COLUMN_GLOBAL_BATCH));
    return ss_find_word(paths, path) >= 0 || (!is_training && ss_equal(path, "gpus"));
}

bool ss_shortlist_is_one_job(const ss_shortlist *list)
{
    const ss_row *best = ss_shortlist_best(list, "ok");
    for (int64_t place = 0; best != NULL && place < best->header->names.count; place++)
        if (list->varies[place] && defines_job(best, best->header->names.items[place]))
            return false;
    return true;
}

bool ss_shortlist_is_contest(const ss_shortlist *list)
{
    if (list->seen == 0)
        return false;
    const ss_header *header = list->rows.items[0].row.header;
    if (list->seen == 1 && header->ranking.per.count == 0)
        return false;
    for (int64_t place = 0; place < header->names.count; place++)
        if (header->headings.items[place].source == SS_FROM_COMPARING)
            return false;
    return ss_shortlist_is_one_job(list);
}

static ss_contender contender_at(const ss_shortlist *list, int64_t index)
{
    ss_contender contender;
    ss_spill_get(&contender, &list->contenders, index);
    return contender;
}

/* Those of the best tier that are listed. */
static ss_contenders finalists(const ss_shortlist *list)
{
    ss_contenders kept = {0};
    double least = INFINITY;
    for (int64_t i = 0; i < list->contenders.count; i++) {
        ss_contender next = contender_at(list, i);
        kept.count = next.tier < least ? 0 : kept.count;
        least = fmin(least, next.tier);
        if (isfinite(least) && next.tier == least &&
            (!list->is_cut_short || ss_shortlist_find(list, next.point) != NULL))
            SS_PUSH(list->pool, kept, next);
    }
    return kept;
}

static ss_integers all_ties(const ss_shortlist *list, const ss_verdict *verdict)
{
    ss_integers ties = {0};
    ss_constants k = ss_default_constants();
    for (int64_t i = 0; i < list->contenders.count; i++) {
        ss_contender next = contender_at(list, i);
        if (next.tier == verdict->best->tier && next.point != verdict->best->point &&
            !ss_is_clearly_faster(verdict->fastest, &next, &k))
            SS_PUSH(list->pool, ties, next.point);
    }
    return ties;
}

ss_verdict ss_shortlist_verdict(const ss_shortlist *list)
{
    if (!ss_shortlist_is_one_job(list))
        return (ss_verdict){0};
    ss_contenders listed = finalists(list);
    ss_verdict verdict = ss_verdict_of(list->pool, &listed);
    if (list->is_cut_short && verdict.best != NULL)
        verdict.ties = all_ties(list, &verdict);
    return verdict;
}
