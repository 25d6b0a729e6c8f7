/*
 * Layouts are tried by rising lower bound on their time, until that bound is above the last time
 * worth keeping. Whatever is left can be no faster.
 */
#include "sweep/search.h"

#include "base/checked.h"
#include "base/heap.h"
#include "base/text.h"
#include "sweep/bounds.h"

#include <math.h>

/* Rounding must not let a bound rule out an equal time. */
#define MARGIN (1 + 1e-6)

enum { MOST_LAYOUTS = 2000000 };

typedef enum { TP, PP, CP, MICRO_BATCH, RECOMPUTE, SHARDS, AXES } axis;

static const ss_key axis_keys[AXES] = {SS_KEY_TP,          SS_KEY_PP,        SS_KEY_CP,
                                       SS_KEY_MICRO_BATCH, SS_KEY_RECOMPUTE, SS_KEY_N_SHARDS};

typedef struct {
    int64_t point, global_batch;
    int64_t values[AXES]; /* -1 where the scenario's own stands; for RECOMPUTE, a word's number */
} layout;

typedef struct {
    const ss_sweep *sweep;
    ss_pool *pool;
    SS_VECTOR(layout) layouts;
    ss_heap order; /* bounds, with numbers in `layouts` */
    bool any_is_possible;
    ss_error first_refusal;

    ss_jobs jobs;
    int64_t top;
    ss_heap best; /* times in rising order, with numbers in `answers` */
    ss_texts answers;
    ss_search_summary summary;
} searcher;

static bool is_free(const ss_scenario *scenario, axis which)
{
    ss_key key = axis_keys[which];
    return !ss_given(scenario, key) &&
           (ss_keys[key].serves & SS_SERVES_WORKLOAD(scenario->workload)) != 0;
}

int ss_search_keys(ss_texts *out, ss_pool *pool, const ss_study *study, ss_error *err)
{
    ss_scenario scenario;
    SS_TRY(ss_study_point(&scenario, pool, study, 0, err));
    if (scenario.workload >= SS_COLLECTIVE)
        return ss_invalid(err, "search needs a scenario with a model; sweep a %s with --sweep",
                          ss_workload_names[scenario.workload]);
    *out = (ss_texts){0};
    for (int64_t i = 0; i < study->varied.count; i++)
        SS_PUSH(pool, *out, study->varied.items[i]);
    for (axis which = 0; which < AXES; which++) {
        const ss_key_info *key = &ss_keys[axis_keys[which]];
        if ((key->serves & SS_SERVES_WORKLOAD(scenario.workload)) != 0 &&
            !ss_contains(out, key->path))
            SS_PUSH(pool, *out, key->path);
    }
    return SS_OK;
}

static void set_value(ss_scenario *scenario, ss_key key, cJSON *value)
{
    scenario->slots[key] = (ss_slot){ss_json_own(scenario->pool, value), {SS_LAYER_OPTION + 1, ""}};
}

static void apply_layout(ss_scenario *scenario, const layout *l)
{
    for (axis which = 0; which < AXES; which++)
        if (l->values[which] >= 0)
            set_value(
                scenario, axis_keys[which],
                which == RECOMPUTE
                    ? cJSON_CreateString(ss_keys[SS_KEY_RECOMPUTE].type->words[l->values[which]])
                    : cJSON_CreateNumber((double)l->values[which]));
    set_value(scenario, SS_KEY_GLOBAL_BATCH, cJSON_CreateNumber((double)l->global_batch));
    scenario->slots[SS_KEY_GRAD_ACCUM] = (ss_slot){0};
}

static ss_integers divisors_of(ss_pool *pool, int64_t number)
{
    ss_integers divisors = {0};
    for (int64_t small = 1; small * small <= number; small++)
        if (number % small == 0)
            SS_PUSH(pool, divisors, small);
    for (int64_t i = divisors.count - 1; i >= 0; i--)
        if (divisors.items[i] * divisors.items[i] != number)
            SS_PUSH(pool, divisors, number / divisors.items[i]);
    return divisors;
}

static int64_t value_of(const ss_plan *base, const layout *l, axis which)
{
    return l->values[which] >= 0 ? l->values[which]
                                 : ss_max(1, ss_int(base->scenario, axis_keys[which]));
}

/* The values of an axis, given those of the axes before it. */
static ss_integers choices_of(ss_pool *pool, const ss_plan *base, const layout *l, axis which)
{
    const ss_scenario *scenario = base->scenario;
    ss_integers choices = {0};
    if (!is_free(scenario, which)) {
        SS_PUSH(pool, choices, -1);
        return choices;
    }
    if (which == RECOMPUTE) {
        const char *const *words = ss_keys[SS_KEY_RECOMPUTE].type->words;
        for (int word = 0;
             words[word] != NULL && (word < 2 || scenario->workload == SS_TRANSFORMER); word++)
            if (!ss_equal(words[word], "attention") || !ss_flag(scenario, SS_KEY_FLASH_ATTENTION))
                SS_PUSH(pool, choices, word);
        choices.count = ss_flag(scenario, SS_KEY_FORWARD_ONLY) ? 1 : choices.count;
        return choices;
    }
    int64_t ranks = base->cluster->ranks;
    for (axis earlier = TP; earlier < which && earlier <= CP; earlier++)
        ranks = ranks % value_of(base, l, earlier) == 0 ? ranks / value_of(base, l, earlier) : 0;
    if (which != MICRO_BATCH)
        return divisors_of(pool, ranks);
    bool cuts_samples = scenario->workload == SS_CONV || scenario->workload == SS_UNET;
    return divisors_of(pool, cuts_samples                                ? l->global_batch
                             : ranks > 0 && l->global_batch % ranks == 0 ? l->global_batch / ranks
                                                                         : 0);
}

static void note_refusal(searcher *s, const ss_error *why)
{
    if (s->first_refusal.message[0] == '\0')
        s->first_refusal = *why;
}

/* Adds the layout with each n_shards that its bounds allow. */
static void add_shardings(searcher *s, const ss_plan *base, layout l)
{
    ss_pool *scratch = ss_pool_new();
    ss_scenario scenario;
    ss_scenario_fork(&scenario, scratch, base->scenario);
    apply_layout(&scenario, &l);
    ss_plan plan = {.pool = scratch,
                    .scenario = &scenario,
                    .cluster = base->cluster,
                    .comm = base->comm,
                    .device = base->device};
    ss_bounds bounds = {0};
    ss_error why;
    bool has_bounds = scenario.workload == SS_TRANSFORMER;
    ss_integers shards = choices_of(scratch, base, &l, SHARDS);
    if (has_bounds && ss_bounds_of(&bounds, &plan, &why) != SS_OK) {
        note_refusal(s, &why);
        shards.count = 0;
    }
    for (int64_t i = 0; i < shards.count; i++) {
        l.values[SHARDS] = shards.items[i];
        if (has_bounds && !ss_bounds_allow(&bounds, &plan, value_of(base, &l, SHARDS))) {
            s->any_is_possible = true;
            continue;
        }
        SS_PUSH(s->pool, s->order, (ss_ranked){bounds.time_s, s->layouts.count});
        SS_PUSH(s->pool, s->layouts, l);
    }
    ss_pool_free(scratch);
}

static void add_layouts(searcher *s, const ss_plan *base, layout l, axis which)
{
    if (which == SHARDS) {
        add_shardings(s, base, l);
        return;
    }
    ss_integers choices = choices_of(base->pool, base, &l, which);
    for (int64_t i = 0; i < choices.count && s->layouts.count <= MOST_LAYOUTS; i++) {
        l.values[which] = choices.items[i];
        add_layouts(s, base, l, which + 1);
    }
}

/* The one given, or else the one that the scenario has as it stands. */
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
    layout l = {.point = point, .values = {-1, -1, -1, -1, -1, -1}};
    SS_TRY(ss_study_point(&scenario, pool, s->sweep->header->study, point, err));
    SS_TRY(ss_point_prepare(&base, &scenario, SS_NO_BOOST, err));
    SS_TRY(ss_device_check(&base.device, &scenario, err));
    SS_TRY(global_batch_of(&l.global_batch, &base, err));
    add_layouts(s, &base, l, TP);
    return SS_OK;
}

static double time_to_beat_s(const searcher *s)
{
    return s->best.count < s->top ? INFINITY : SS_LAST(s->best)->key * MARGIN;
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
    ss_append_bytes(answer, &outcome.values[SS_COLUMN_TIME], sizeof(double));
    ss_sweep_answer(answer, s->sweep, &outcome, l->point);
    return SS_OK;
}

static int take_layout(void *context, const ss_job *job, ss_error *err)
{
    (void)err;
    searcher *s = context;
    s->summary.tried++;
    s->summary.failures += job->status == SS_EFAILED;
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
    }
    while (s->jobs.count > job->index + 1 &&
           s->order.items[s->jobs.count - 1].key > time_to_beat_s(s))
        s->jobs.count--;
    return SS_OK;
}

static int search(searcher *s, ss_error *err)
{
    for (int64_t point = 0; point < s->sweep->header->study->count; point++) {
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
    s->summary.layouts = s->order.count;
    s->jobs = (ss_jobs){s->order.count, s->sweep->workers, try_layout, take_layout, s};
    SS_TRY(ss_run_jobs(&s->jobs, err));
    if (!s->any_is_possible)
        return ss_invalid(err, "no layout is possible: %s",
                          s->first_refusal.message[0] != '\0'
                              ? s->first_refusal.message
                              : "none has data-parallel ranks that divide the global batch");
    for (int64_t place = 0; place < s->best.count; place++)
        SS_TRY(
            ss_sweep_deliver(s->sweep, s->answers.items[s->best.items[place].index], place, err));
    return SS_OK;
}

int ss_search(ss_search_summary *out, const ss_sweep *sweep, int64_t top, ss_error *err)
{
    searcher s = {.sweep = sweep, .pool = ss_pool_new(), .top = top};
    int status = search(&s, err);
    *out = s.summary;
    ss_pool_free(s.pool);
    return status;
}
