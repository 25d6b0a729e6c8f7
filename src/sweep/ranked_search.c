#include "sweep/ranked_search.h"

#include "results/ranking.h"

#include <inttypes.h>

typedef struct {
    ss_row row;
    const char *attachments[SS_ATTACHMENTS];
    int64_t group, arrival;
} find;

typedef struct {
    ss_pool *pool;
    ss_map group_index;
    int64_t groups;
    SS_VECTOR(find) finds;
} collection;

static int collect(void *context, const ss_row *row, const char *const *attachments, ss_error *err)
{
    (void)err;
    collection *c = context;
    find found = {.row = ss_row_copy(c->pool, row),
                  .group = ss_map_intern(c->pool, &c->group_index, ss_group_of(row), c->groups),
                  .arrival = c->finds.count};
    c->groups += found.group == c->groups;
    for (int i = 0; i < SS_ATTACHMENTS; i++)
        found.attachments[i] = ss_format(c->pool, "%s", attachments[i]);
    SS_PUSH(c->pool, c->finds, found);
    return SS_OK;
}

static int compare_finds(const void *a, const void *b)
{
    const find *x = a, *y = b;
    int order =
        x->group != y->group ? SS_COMPARE(x->group, y->group) : ss_compare_ranks(&x->row, &y->row);
    return order != 0 ? order : SS_COMPARE(x->arrival, y->arrival);
}

/* The fastest layouts of a point are also its best only if the column follows from the time. */
static int check_ranking(const ss_header *header, ss_error *err)
{
    const ss_ranking *ranking = &header->ranking;
    const char *name = header->names.items[ranking->by];
    bool is_other_time = ranking->by == header->place_of[SS_COLUMN_TIME_LOW] ||
                         ranking->by == header->place_of[SS_COLUMN_TIME_HIGH] ||
                         ranking->by == header->place_of[SS_COLUMN_TIME_BUSY] ||
                         ranking->by == header->place_of[SS_COLUMN_WORST_STEP];
    if (ranking->kind == SS_BY_SPEED || (ranking->kind == SS_BY_TIMED && !is_other_time) ||
        ranking->by == header->place_of[SS_COLUMN_GPUS] ||
        ss_contains(&header->study->varied, name))
        return SS_OK;
    return ss_invalid(err,
                      "--by: search cannot rank by %.80s; expected time_s, a rate, run_s, "
                      "gpu_hours, cost, gpus or a swept key",
                      name);
}

/* A point without a possible layout drops out; if all do, the first one's reason stands. */
static int search_points(ss_search_state *state, collection *c, const ss_sweep *sweep, int64_t top,
                         ss_error *err)
{
    ss_sweep one = *sweep;
    one.step = sweep->header->study->count;
    one.sink = collect;
    one.sink_context = c;
    int64_t impossible = 0;
    for (one.first = 0; one.first < one.step; one.first++) {
        ss_error why;
        int status = ss_search(state, &one, top, &why);
        if (status == SS_EFAILED || (status != SS_OK && impossible++ == 0))
            *err = why;
        if (status == SS_EFAILED)
            return status;
    }
    return impossible == one.step ? SS_EINVALID : SS_OK;
}

int ss_ranked_search(ss_search_state *state, const ss_sweep *sweep, int64_t top, ss_error *err)
{
    const ss_header *header = sweep->header;
    if (header->ranking.kind == SS_BY_SPEED && header->ranking.per.count == 0)
        return ss_search(state, sweep, top, err);
    SS_TRY(check_ranking(header, err));
    collection c = {.pool = header->study->pool};
    SS_TRY(search_points(state, &c, sweep, top, err));
    SS_SORT(c.finds, compare_finds);
    for (int64_t i = 0, point = 0; i < c.finds.count; i++) {
        find *found = &c.finds.items[i];
        if (i >= top && found[-top].group == found->group)
            continue;
        found->row.cells[header->place_of[SS_COLUMN_POINT]] =
            ss_format(c.pool, "%" PRId64, point++);
        SS_TRY(sweep->sink(sweep->sink_context, &found->row, found->attachments, err));
    }
    return SS_OK;
}
