#include "sweep/cures.h"

#include "base/checked.h"
#include "results/range.h"
#include "sweep/remedies.h"
#include "sweep/sweep.h"

#include <inttypes.h>
#include <math.h>

/* After a job for each remedy, these two combine them. */
enum { WITH_EQUAL_PRECISION, WITH_ANY_PRECISION, COMBINATIONS };

/* A remedy that frees a smaller share of the memory is not worth combining. */
#define LEAST_SAVING 0.005

typedef struct {
    const ss_row *row;
    bool has_global_batch; /* as a key, so that grad_accum follows by itself */
    ss_remedies remedies;
    ss_pool *pool;
    ss_cures found;
} inquiry;

/* For each remedy, the rung that is taken, counted from 1; 0 for none. */
typedef int64_t *rung_choice;

static int64_t whole_number(const ss_row *row, ss_column column)
{
    return (int64_t)ss_row_number(row, column);
}

static int scenario_with(ss_scenario *out, ss_pool *pool, const inquiry *q, const ss_texts *sets,
                         ss_error *err)
{
    SS_TRY(ss_study_point_keys(out, pool, q->row->header->study, ss_row_point(q->row), err));
    ss_texts same_batch = {0};
    ss_add_once(pool, &same_batch, "train.grad_accum=null");
    ss_add_once(pool, &same_batch, "train.global_batch=%" PRId64,
                whole_number(q->row, SS_COLUMN_GLOBAL_BATCH));
    SS_TRY(ss_apply_sets(out, NULL, &same_batch, err));
    SS_TRY(ss_apply_sets(out, NULL, sets, err));
    return ss_scenario_resolve(out, err);
}

/* Where tp, cp or pp have taken ranks from the shards, n_shards must shrink too. */
static void refit_shards(ss_texts *sets, const ss_scenario *scenario, int64_t data_ranks)
{
    int64_t shards = ss_int(scenario, SS_KEY_N_SHARDS);
    if (shards <= 0 || data_ranks % shards == 0)
        return;
    int64_t kept = 0;
    for (int64_t i = 0; i < sets->count; i++)
        if (!ss_starts_with(sets->items[i], "n_shards="))
            sets->items[kept++] = sets->items[i];
    sets->count = kept;
    ss_add_once(scenario->pool, sets, "n_shards=%" PRId64, ss_gcd(shards, data_ranks));
}

static int keep_mesh_whole(ss_texts *sets, ss_pool *pool, const inquiry *q, ss_error *err)
{
    static const ss_key model_axes[] = {SS_KEY_TP, SS_KEY_CP, SS_KEY_PP};
    ss_scenario scenario;
    SS_TRY(scenario_with(&scenario, pool, q, sets, err));
    int64_t data_ranks = whole_number(q->row, SS_COLUMN_GPUS);
    for (int i = 0; i < SS_COUNT(model_axes); i++)
        data_ranks /= ss_max(1, ss_int(&scenario, model_axes[i]));
    refit_shards(sets, &scenario, data_ranks);
    return SS_OK;
}

static int plan_choice(ss_outcome *out, ss_texts *sets, ss_pool *pool, const inquiry *q,
                       const int64_t *taken, ss_error *err)
{
    *sets = (ss_texts){0};
    for (int64_t i = 0; i < q->remedies.count; i++) {
        const char *rung = taken[i] > 0 ? q->remedies.items[i].rungs.items[taken[i] - 1] : "";
        ss_texts words = ss_split_words(pool, rung);
        for (int64_t word = 0; word < words.count; word++)
            SS_PUSH(pool, *sets, words.items[word]);
    }
    SS_TRY(keep_mesh_whole(sets, pool, q, err));
    ss_scenario *scenario = SS_NEW(pool, ss_scenario, 1);
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    SS_TRY(scenario_with(scenario, pool, q, sets, err));
    SS_TRY(ss_point_plan(plan, scenario, SS_PLAIN_RUN, err));
    if (plan->refusal != NULL && *ss_row_text(q->row, SS_COLUMN_REFUSAL) == '\0')
        return ss_invalid(err, "%s", plan->refusal);
    ss_outcome_from_plan(out, plan);
    return SS_OK;
}

/* The GPU memory that is needed: 0 if the point fits, and infinite if it cannot run. */
static double need_bytes(const inquiry *q, rung_choice taken)
{
    ss_pool *scratch = ss_pool_new();
    ss_outcome outcome;
    ss_texts sets;
    ss_error why;
    double bytes = INFINITY;
    if (plan_choice(&outcome, &sets, scratch, q, taken, &why) == SS_OK)
        bytes = outcome.fits ? 0 : outcome.needed_bytes;
    ss_pool_free(scratch);
    return bytes;
}

/* Takes the mildest rung from `first` to `last` that fits. If none does, the choice stays. */
static bool take_mildest(const inquiry *q, rung_choice taken, int64_t remedy, int64_t first,
                         int64_t last)
{
    int64_t before = taken[remedy];
    for (taken[remedy] = first; taken[remedy] <= last; taken[remedy]++)
        if (need_bytes(q, taken) == 0)
            return true;
    taken[remedy] = before;
    return false;
}

/* Takes the rung that needs least, if it is below `bytes`. Returns what is then needed. */
static double take_strongest(const inquiry *q, rung_choice taken, int64_t remedy, double bytes)
{
    int64_t best = 0;
    for (taken[remedy] = q->remedies.items[remedy].rungs.count; taken[remedy] > 0 && bytes > 0;
         taken[remedy]--) {
        double with_rung = need_bytes(q, taken);
        if (with_rung < bytes * (1 - LEAST_SAVING)) {
            best = taken[remedy];
            bytes = with_rung;
        }
    }
    taken[remedy] = best;
    return bytes;
}

static bool combine(const inquiry *q, rung_choice taken, bool may_lose_precision)
{
    double bytes = ss_row_number(q->row, SS_COLUMN_HBM_NEEDED);
    for (int64_t i = 0; i < q->remedies.count && bytes > 0; i++)
        if (may_lose_precision || !q->remedies.items[i].loses_precision)
            bytes = take_strongest(q, taken, i, bytes);
    for (int64_t i = q->remedies.count - 1; i >= 0 && bytes == 0; i--)
        take_mildest(q, taken, i, 0, taken[i] - 1);
    return bytes == 0;
}

/* Answers with an ss_cure, and then its sets. */
static int simulate_choice(ss_buffer *answer, const inquiry *q, rung_choice taken, ss_error *err)
{
    ss_outcome outcome;
    ss_texts sets;
    SS_TRY(plan_choice(&outcome, &sets, answer->pool, q, taken, err));
    SS_TRY(ss_outcome_simulate(&outcome, SS_PLAIN_RUN.sim, err));
    SS_TRY(ss_outcome_set_range(&outcome, err));
    ss_cure cure = {.time_s = outcome.values[SS_COLUMN_TIME],
                    .free_bytes = outcome.capacity_bytes - outcome.needed_bytes,
                    .contender =
                        ss_contender_of(outcome.values, ss_row_text(q->row, SS_COLUMN_GPU), "")};
    for (int64_t i = 0; i < q->remedies.count; i++)
        cure.loses_precision |= taken[i] > 0 && q->remedies.items[i].loses_precision;
    ss_append_bytes(answer, &cure, sizeof cure);
    if (!q->has_global_batch &&
        outcome.plan->grad_accum != whole_number(q->row, SS_COLUMN_GRAD_ACCUM))
        ss_add_once(answer->pool, &sets, "train.grad_accum=%" PRId64, outcome.plan->grad_accum);
    for (int64_t i = 0; i < sets.count; i++)
        ss_appendf(answer, i > 0 ? " %s" : "%s", sets.items[i]);
    return SS_OK;
}

static int try_cure(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    const inquiry *q = context;
    rung_choice taken = SS_NEW(answer->pool, int64_t, q->remedies.count);
    bool fits = index < q->remedies.count
                    ? take_mildest(q, taken, index, 1, q->remedies.items[index].rungs.count)
                    : combine(q, taken, index - q->remedies.count == WITH_ANY_PRECISION);
    return fits ? simulate_choice(answer, q, taken, err) : SS_OK;
}

/* Leaves out a cure that cannot be simulated, or that comes to the same as an earlier one. */
static int take_cure(void *context, const ss_job *job, ss_error *err)
{
    (void)err;
    inquiry *q = context;
    ss_cure cure;
    if (job->status != SS_OK || job->answer.length == 0)
        return SS_OK;
    memcpy(&cure, job->answer.bytes, sizeof cure);
    cure.sets = ss_format(q->pool, "%s", job->answer.bytes + sizeof cure);
    for (int64_t i = 0; i < q->found.count; i++)
        if (q->found.items[i].time_s == cure.time_s &&
            q->found.items[i].free_bytes == cure.free_bytes)
            return SS_OK;
    SS_PUSH(q->pool, q->found, cure);
    return SS_OK;
}

static int compare_cures(const void *a, const void *b)
{
    const ss_cure *x = a, *y = b;
    return x->time_s != y->time_s ? (x->time_s > y->time_s ? 1 : -1) : strcmp(x->sets, y->sets);
}

int ss_find_cures(ss_cures *out, ss_pool *pool, const ss_row *row, int workers, ss_error *err)
{
    ss_scenario scenario;
    SS_TRY(ss_study_point(&scenario, pool, row->header->study, ss_row_point(row), err));
    inquiry q = {.row = row,
                 .has_global_batch = ss_given(&scenario, SS_KEY_GLOBAL_BATCH),
                 .remedies = ss_remedies_for(&scenario, row),
                 .pool = pool};
    SS_TRY(ss_run_jobs(
        &(ss_jobs){q.remedies.count + COMBINATIONS, workers, try_cure, take_cure, &q, NULL}, err));
    SS_SORT(q.found, compare_cures);
    *out = q.found;
    return SS_OK;
}
