#include "sweep/search.h"

#include "base/checked.h"
#include "base/heap.h"
#include "io/text.h"
#include "program/least_time.h"
#include "results/range.h"

#include "workload/search_axes.h"
#include "workload/table.h"

#include <math.h>

/* Rounding must not let a bound rule out an equal time. */
#define MARGIN (1 + 1e-6)

enum { MOST_LAYOUTS = 2000000, MOST_AXES = 12 };

/* A workload's own axes, and then n_shards. */
typedef struct {
    ss_search_axis of[MOST_AXES];
    int count;
} axes;

typedef struct {
    const ss_workload_kind *workload;
    int64_t point, global_batch;
    int64_t values[MOST_AXES]; /* or SS_AS_IN_SCENARIO */
} layout;

typedef struct {
    const ss_sweep *sweep;
    ss_pool *pool;
    SS_VECTOR(layout) layouts;
    ss_heap order; /* bounds, with numbers in `layouts` */
    bool any_is_possible;
    ss_error first_refusal, last_refusal;

    ss_jobs jobs;
    int64_t top;
    double limit_s;
    ss_heap best; /* times in rising order, with numbers in `answers` */
    ss_texts answers;
    ss_search_summary *summary;
} searcher;

static axes axes_of(const ss_workload_kind *workload)
{
    axes all = {0};
    for (const ss_search_axis *axis = workload->search_axes; axis != NULL && axis->values != NULL;
         axis++)
        all.of[all.count++] = *axis;
    all.of[all.count++] = (ss_search_axis){.key = SS_KEY_N_SHARDS, .values = ss_divisors_of_ranks};
    return all;
}

int ss_search_keys(ss_texts *out, ss_pool *pool, const ss_study *study, ss_error *err)
{
    ss_scenario scenario;
    SS_TRY(ss_study_point(&scenario, pool, study, 0, err));
    if (!ss_is_model(scenario.workload))
        return ss_invalid(err, "search needs a scenario with a model; sweep a %s with --sweep",
                          ss_workload_names[scenario.workload]);
    *out = (ss_texts){0};
    for (int64_t i = 0; i < study->varied.count; i++)
        SS_PUSH(pool, *out, study->varied.items[i]);
    axes all = axes_of(ss_workload_of(&scenario));
    for (int i = 0; i < all.count; i++)
        ss_add_once(pool, out, "%s", ss_keys[all.of[i].key].path);
    return SS_OK;
}

static void set_value(ss_scenario *scenario, ss_key key, cJSON *value)
{
    scenario->slots[key] = (ss_slot){ss_json_own(scenario->pool, value), {SS_LAYER_OPTION + 1, ""}};
}

static void apply_layout(ss_scenario *scenario, const layout *l)
{
    axes all = axes_of(l->workload);
    for (int i = 0; i < all.count; i++)
        if (l->values[i] >= 0)
            set_value(scenario, all.of[i].key,
                      all.of[i].is_word
                          ? cJSON_CreateString(ss_keys[all.of[i].key].type->words[l->values[i]])
                          : cJSON_CreateNumber((double)l->values[i]));
    set_value(scenario, SS_KEY_GLOBAL_BATCH, cJSON_CreateNumber((double)l->global_batch));
    scenario->slots[SS_KEY_GRAD_ACCUM] = (ss_slot){0};
}

static int64_t value_of(const ss_plan *base, const layout *l, const axes *all, int which)
{
    return l->values[which] >= 0 ? l->values[which]
                                 : ss_max(1, ss_int(base->scenario, all->of[which].key));
}

/* The values of an axis, given those of the axes before it. */
static ss_integers choices_of(ss_pool *pool, const ss_plan *base, const layout *l, const axes *all,
                              int which)
{
    if (ss_given(base->scenario, all->of[which].key)) {
        ss_integers own = {0};
        SS_PUSH(pool, own, SS_AS_IN_SCENARIO);
        return own;
    }
    ss_search_place place = {base->scenario, base->cluster->ranks, l->global_batch};
    for (int earlier = 0; earlier < which; earlier++) {
        int64_t taken = all->of[earlier].takes_ranks ? value_of(base, l, all, earlier) : 1;
        place.ranks = place.ranks % taken == 0 ? place.ranks / taken : 0;
    }
    return all->of[which].values(pool, &place);
}

static void note_refusal(searcher *s, const ss_error *why)
{
    if (s->first_refusal.message[0] == '\0')
        s->first_refusal = *why;
    s->last_refusal = *why;
}

/* The first layout has the fewest shards and the last the most, so their reasons often differ. */
static int refuse_search(const searcher *s, ss_error *err)
{
    const char *first = s->first_refusal.message, *last = s->last_refusal.message;
    if (first[0] == '\0')
        first = last = "none has data-parallel ranks that divide the global batch";
    return ss_equal(first, last)
               ? ss_invalid(err, "no layout is possible: %s", first)
               : ss_invalid(err, "no layout is possible: %s; in another, %s", first, last);
}

/* Adds the layout with each n_shards that its bounds allow. */
static void add_shardings(searcher *s, const ss_plan *base, const axes *all, layout l)
{
    ss_pool *scratch = ss_pool_new();
    ss_scenario scenario;
    ss_scenario_fork(&scenario, scratch, base->scenario);
    apply_layout(&scenario, &l);
    ss_plan plan = *base;
    plan.pool = scratch;
    plan.scenario = &scenario;
    ss_bounds bounds = {0};
    ss_error why;
    int last = all->count - 1;
    bool has_bounds = l.workload->bounds != NULL;
    ss_integers shards = choices_of(scratch, base, &l, all, last);
    if (has_bounds && l.workload->bounds(&bounds, &plan, &why) != SS_OK) {
        note_refusal(s, &why);
        shards.count = 0;
    }
    for (int64_t i = 0; i < shards.count; i++) {
        l.values[last] = shards.items[i];
        if (has_bounds && !ss_bounds_allow(&bounds, &plan, value_of(base, &l, all, last))) {
            s->any_is_possible = true;
            continue;
        }
        SS_PUSH(s->pool, s->order, (ss_ranked){bounds.time_s, s->layouts.count});
        SS_PUSH(s->pool, s->layouts, l);
    }
    ss_pool_free(scratch);
}

static void add_layouts(searcher *s, const ss_plan *base, const axes *all, layout l, int which)
{
    if (which == all->count - 1) {
        add_shardings(s, base, all, l);
        return;
    }
    ss_integers choices = choices_of(base->pool, base, &l, all, which);
    for (int64_t i = 0; i < choices.count && s->layouts.count <= MOST_LAYOUTS; i++) {
        l.values[which] = choices.items[i];
        add_layouts(s, base, all, l, which + 1);
    }
}

/* train.global_batch if it is given, or else the batch that the unchanged scenario runs with. */
static int global_batch_of(int64_t *out, const ss_plan *base, ss_error *err)
{
    *out = ss_int(base->scenario, SS_KEY_GLOBAL_BATCH);
    if (*out > 0)
        return SS_OK;
    ss_scenario scenario;
    ss_scenario_fork(&scenario, base->pool, base->scenario);
    ss_plan plan = *base;
    plan.scenario = &scenario;
    int status = ss_plan_build(&plan, err);
    *out = plan.global_batch;
    return *out > 0 ? SS_OK : status;
}

static int add_point(searcher *s, ss_pool *pool, int64_t point, ss_error *err)
{
    ss_scenario scenario;
    ss_plan base;
    SS_TRY(ss_study_point(&scenario, pool, s->sweep->header->study, point, err));
    SS_TRY(ss_point_prepare(&base, &scenario, SS_NO_BOOST, err));
    SS_TRY(ss_devices_check(&base.devices, &scenario, err));
    layout l = {.workload = ss_workload_of(&scenario), .point = point};
    memset(l.values, -1, sizeof l.values);
    SS_TRY(global_batch_of(&l.global_batch, &base, err));
    axes all = axes_of(l.workload);
    add_layouts(s, &base, &all, l, 0);
    return SS_OK;
}

static double time_to_beat_s(const searcher *s)
{
    return s->limit_s;
}

/* Answers with nothing if the layout does not fit or cannot be among the best. */
static int try_layout(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    const searcher *s = context;
    const layout *l = &s->layouts.items[s->order.items[index].index];
    ss_scenario scenario;
    ss_plan plan;
    ss_outcome outcome;
    double bound_s;
    SS_TRY(ss_study_point_keys(&scenario, answer->pool, s->sweep->header->study, l->point, err));
    apply_layout(&scenario, l);
    SS_TRY(ss_scenario_resolve(&scenario, err));
    SS_TRY(ss_point_plan(&plan, &scenario, s->sweep->options, err));
    ss_outcome_from_plan(&outcome, &plan);
    SS_TRY(ss_streams_bound(&bound_s, &plan, err));
    if (!outcome.fits || bound_s > time_to_beat_s(s))
        return SS_OK;
    SS_TRY(ss_outcome_simulate(&outcome, s->sweep->options.sim, err));
    if (outcome.values[SS_COLUMN_TIME] >= time_to_beat_s(s))
        return SS_OK;
    SS_TRY(ss_outcome_set_range(&outcome, err));
    ss_append_bytes(answer, &outcome.values[SS_COLUMN_TIME], sizeof(double));
    ss_sweep_answer(answer, s->sweep, &outcome, l->point);
    return SS_OK;
}

static int take_layout(void *context, const ss_job *job, ss_error *err)
{
    (void)err;
    searcher *s = context;
    s->summary->tried++;
    s->summary->failures += job->status == SS_EFAILED;
    s->any_is_possible |= job->status == SS_OK;
    if (job->status != SS_OK)
        note_refusal(s, &job->error);
    ss_ranked result = {INFINITY, s->answers.count};
    if (job->status == SS_OK && job->answer.length > 0)
        memcpy(&result.key, job->answer.bytes, sizeof result.key);
    if (result.key < time_to_beat_s(s)) {
        SS_PUSH(s->pool, s->answers,
                ss_copy_text(s->pool, job->answer.bytes, (size_t)job->answer.length) +
                    sizeof(double));
        SS_PUSH(s->pool, s->best, result);
        SS_SORT(s->best, ss_ranked_compare);
        s->best.count = ss_min(s->best.count, s->top);
        s->limit_s = s->best.count < s->top ? INFINITY : SS_LAST(s->best)->key * MARGIN;
    }
    while (s->jobs.count > job->index + 1 &&
           s->order.items[s->jobs.count - 1].key > time_to_beat_s(s))
        s->jobs.count--;
    return SS_OK;
}

static int add_points(searcher *s, ss_error *err)
{
    for (int64_t point = s->sweep->first; point < s->sweep->header->study->count;
         point += s->sweep->step) {
        ss_pool *pool = ss_pool_new();
        if (add_point(s, pool, point, err) != SS_OK)
            note_refusal(s, err);
        ss_pool_free(pool);
        if (s->layouts.count > MOST_LAYOUTS)
            return ss_invalid(
                err, "the search has more than the limit of %d layouts; set some of its keys",
                MOST_LAYOUTS);
    }
    SS_SORT(s->order, ss_ranked_compare);
    return SS_OK;
}

int ss_search(ss_search_summary *out, const ss_sweep *sweep, int64_t top, ss_error *err)
{
    searcher *s = &(searcher){.sweep = sweep,
                              .pool = sweep->header->study->pool,
                              .top = top,
                              .limit_s = INFINITY,
                              .summary = out};
    SS_TRY(add_points(s, err));
    *out = (ss_search_summary){.layouts = s->order.count};
    s->jobs = (ss_jobs){s->order.count, s->sweep->workers, try_layout, take_layout, s, &s->limit_s};
    SS_TRY(ss_run_jobs(&s->jobs, err));
    if (!s->any_is_possible)
        return refuse_search(s, err);
    for (int64_t place = 0; place < s->best.count; place++)
        SS_TRY(
            ss_sweep_deliver(s->sweep, s->answers.items[s->best.items[place].index], place, err));
    return SS_OK;
}
