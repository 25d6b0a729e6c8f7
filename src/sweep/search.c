#include "sweep/search.h"

#include "base/checked.h"
#include "io/text.h"
#include "program/longest_path.h"
#include "results/range.h"
#include "sim/simgrid/flows.h"
#include "sweep/layouts.h"
#include "workload/table.h"

#include <inttypes.h>
#include <math.h>

/* Rounding must not let a bound rule out an equal time. */
#define MARGIN (1 + 1e-6)

/* What a worker is told with each job. */
typedef struct {
    ss_layout layout;
    ss_ranked place; /* its bound and its number */
    double limit_s;
    bool has_failed;
} errand;

typedef struct {
    double time_s;
    int64_t point, layout;
    const char *answer;
} find;

typedef struct {
    const ss_sweep *sweep;
    ss_pool *pool;
    int64_t point, top;
    ss_layouts layouts;
    SS_VECTOR(errand) errands; /* of the point at hand, by job */
    int64_t first_job;
    errand news;
    ss_jobs jobs;
    bool any_is_possible;
    SS_VECTOR(find) best; /* the fastest first */
    ss_search_state *state;
} searcher;

static void add_held(ss_search_keys *keys, ss_pool *pool, const ss_scenario *scenario, ss_key key)
{
    const cJSON *value = ss_value(scenario, key);
    if (value != NULL && ss_key_is_used(key, ss_scenario_choices(scenario)) &&
        !ss_contains(&keys->varied, ss_keys[key].path))
        ss_add_once(pool, &keys->held, "%s=%s", ss_keys[key].path,
                    cJSON_IsString(value) ? value->valuestring : ss_json_print(pool, value));
}

int ss_search_keys_of(ss_search_keys *out, ss_pool *pool, const ss_study *study, ss_error *err)
{
    ss_scenario scenario;
    SS_TRY(ss_study_point(&scenario, pool, study, 0, err));
    if (!ss_is_model(scenario.workload))
        return ss_invalid(err, "search needs a scenario with a model; sweep a %s with --sweep",
                          ss_workload_names[scenario.workload]);
    *out = (ss_search_keys){0};
    for (int64_t i = 0; i < study->varied.count; i++)
        SS_PUSH(pool, out->varied, study->varied.items[i]);
    ss_axes axes = ss_axes_of(&scenario);
    for (int i = 0; i < axes.count; i++)
        if (ss_given(&scenario, axes.of[i].key))
            add_held(out, pool, &scenario, axes.of[i].key);
    ss_integers tuning = ss_tuning_keys(pool, &scenario);
    for (int64_t i = 0; i < tuning.count; i++)
        add_held(out, pool, &scenario, (ss_key)tuning.items[i]);
    for (int is_late = 0; is_late <= 1; is_late++) {
        int64_t before = out->varied.count;
        for (int i = 0; i < axes.count; i++)
            if (axes.of[i].has_late_column == is_late)
                ss_add_once(pool, &out->varied, "%s", ss_keys[axes.of[i].key].path);
        out->late = out->varied.count - before;
    }
    return SS_OK;
}

static double time_to_beat_s(const searcher *s)
{
    return s->best.count < s->top ? INFINITY : SS_LAST(s->best)->time_s * MARGIN;
}

/* A job that starts over is prepared twice. */
static int prepare_layout(void *context, int64_t index, ss_error *err)
{
    searcher *s = context;
    if (s->first_job + index == s->errands.count) {
        ss_ranked next;
        SS_TRY(ss_next_layout(&next, &s->layouts, time_to_beat_s(s), err));
        if (next.index < 0) {
            s->jobs.count = index;
            return SS_OK;
        }
        SS_PUSH(s->layouts.base.pool, s->errands,
                (errand){s->layouts.known.items[next.index], .place = next});
    }
    s->news = s->errands.items[s->first_job + index];
    s->news.limit_s = time_to_beat_s(s);
    return SS_OK;
}

/* Answers with nothing if the layout does not fit or cannot be among the best. Else its first turn
 * gives the bound of its plan, and its second the time and the row. */
static int try_layout(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    (void)index;
    const searcher *s = context;
    ss_scenario scenario;
    ss_plan plan;
    ss_outcome outcome;
    double bound_s;
    if (s->news.layout.is_planned)
        ss_want_new_platform();
    ss_scenario_fork(&scenario, answer->pool, s->layouts.unresolved);
    ss_apply_layout(&scenario, &s->layouts, &s->news.layout);
    SS_TRY(ss_scenario_resolve(&scenario, err));
    SS_TRY(ss_point_plan(&plan, &scenario, s->sweep->options, err));
    ss_outcome_from_plan(&outcome, &plan);
    if (!outcome.fits)
        return SS_OK;
    if (!s->news.layout.is_planned) {
        SS_TRY(ss_longest_path_s(&bound_s, &plan, s->news.limit_s, err));
        ss_append_bytes(answer, &bound_s, sizeof bound_s);
        return SS_OK;
    }
    SS_TRY(ss_outcome_simulate(&outcome, s->sweep->options.sim, err));
    if (outcome.values[SS_COLUMN_TIME] >= s->news.limit_s)
        return SS_OK;
    SS_TRY(ss_outcome_set_range(&outcome, err));
    ss_append_bytes(answer, &outcome.values[SS_COLUMN_TIME], sizeof(double));
    ss_sweep_answer(answer, s->sweep, &outcome, s->point);
    return SS_OK;
}

static const char *describe(const searcher *s, const ss_layout *layout)
{
    ss_buffer text = ss_buffer_new(s->pool);
    for (int i = 0; i < layout->settled; i++) {
        const ss_search_axis *axis = &s->layouts.axes.of[i];
        const char *path = ss_keys[axis->key].path, *dot = strchr(path, '.');
        if (axis->is_word ? layout->values[i] < 1
                          : layout->values[i] < 2) /* the plainest go unsaid */
            continue;
        ss_separate(&text, " ");
        if (axis->is_word)
            ss_append(&text, ss_keys[axis->key].type->words[layout->values[i]]);
        else
            ss_appendf(&text, "%s=%" PRId64, dot != NULL ? dot + 1 : path, layout->values[i]);
    }
    return text.bytes;
}

static int compare_finds(const void *a, const void *b)
{
    const find *x = a, *y = b;
    return x->time_s != y->time_s ? SS_COMPARE(x->time_s, y->time_s)
           : x->point != y->point ? SS_COMPARE(x->point, y->point)
                                  : SS_COMPARE(x->layout, y->layout);
}

static void take_answer(searcher *s, const errand *done, const ss_buffer *answer)
{
    double time_s;
    memcpy(&time_s, answer->bytes, sizeof time_s);
    if (time_s > time_to_beat_s(s))
        return;
    if (!done->layout.is_planned) {
        ss_put_back(&s->layouts, (ss_ranked){fmax(time_s, done->place.key), done->place.index});
        return;
    }
    const char *row = ss_copy_text(s->pool, answer->bytes, (size_t)answer->length) + sizeof time_s;
    SS_PUSH(s->pool, s->best, (find){time_s, s->point, done->place.index, row});
    SS_SORT(s->best, compare_finds);
    s->best.count = ss_min(s->best.count, s->top);
    if (s->best.items[0].answer == row) {
        s->state->best_s = time_s;
        s->state->best = describe(s, &done->layout);
    }
}

static int take_layout(void *context, const ss_job *job, ss_error *err)
{
    (void)err;
    searcher *s = context;
    errand *done = &s->errands.items[s->first_job + job->index];
    done->has_failed = job->status == SS_EFAILED;
    s->any_is_possible |=
        job->status == SS_OK && (done->layout.is_planned || job->answer.length == 0);
    if (job->status != SS_OK)
        ss_note_impossible(&s->layouts, &job->error);
    else if (job->answer.length > 0)
        take_answer(s, done, &job->answer);
    s->state->tried += !done->layout.is_planned;
    s->state->bound_s = done->place.key;
    if (s->state->on_progress != NULL)
        s->state->on_progress(s->state->context, s->state);
    return SS_OK;
}

/* Several workers may have begun layouts that one would not have come to. Those do not count. */
static void settle_counts(const searcher *s)
{
    for (const errand *done = s->errands.items; done < s->errands.items + s->errands.count; done++)
        if (done->place.key > time_to_beat_s(s))
            s->state->tried -= !done->layout.is_planned;
        else
            s->state->failures += done->has_failed;
    s->state->has_ruled_out |= s->layouts.highest_s > time_to_beat_s(s);
}

/* The first layout has the fewest shards and the last the most, so their reasons often differ. */
static void explain_impossible(ss_error *out, const ss_layouts *layouts)
{
    const char *first = layouts->first_refusal.message, *last = layouts->last_refusal.message;
    if (first[0] == '\0')
        first = last = "none has data-parallel ranks that divide the global batch";
    if (ss_equal(first, last))
        ss_error_set(out, "no layout is possible: %s", first);
    else
        ss_error_set(out, "no layout is possible: %s; in another, %s", first, last);
}

static int search_point(searcher *s, ss_pool *pool, ss_error *err)
{
    ss_scenario keys;
    s->layouts = (ss_layouts){0};
    memset(&s->errands, 0, sizeof s->errands);
    if (ss_study_point_keys(&keys, pool, s->sweep->header->study, s->point, err) != SS_OK ||
        ss_layouts_start(&s->layouts, &keys, err) != SS_OK) {
        ss_note_impossible(&s->layouts, err);
        return SS_OK;
    }
    /* Jobs that end after the last was handed out may put layouts back. */
    while (s->layouts.order.count > 0 && s->layouts.order.items[0].key <= time_to_beat_s(s)) {
        s->first_job = s->errands.count;
        s->jobs = (ss_jobs){INT64_MAX,  s->sweep->workers,
                            try_layout, take_layout,
                            s,          &(ss_job_news){prepare_layout, &s->news, sizeof s->news}};
        SS_TRY(ss_run_jobs(&s->jobs, err));
    }
    s->any_is_possible |= s->layouts.any_is_too_large;
    settle_counts(s);
    return SS_OK;
}

int ss_search(ss_search_state *state, const ss_sweep *sweep, int64_t top, ss_error *err)
{
    searcher *s =
        &(searcher){.sweep = sweep, .pool = sweep->header->study->pool, .top = top, .state = state};
    ss_error why = {""};
    state->best = NULL;
    for (s->point = sweep->first; s->point < sweep->header->study->count; s->point += sweep->step) {
        ss_pool *pool = ss_pool_new();
        int status = search_point(s, pool, err);
        ss_pool_free(pool);
        SS_TRY(status);
        if (s->point == sweep->first)
            explain_impossible(&why, &s->layouts);
    }
    if (!s->any_is_possible)
        return ss_invalid(err, "%s", why.message);
    for (int64_t place = 0; place < s->best.count; place++)
        SS_TRY(ss_sweep_deliver(s->sweep, s->best.items[place].answer, place, err));
    return SS_OK;
}
