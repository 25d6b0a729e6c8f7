#include "train/dp/fsdp.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "train/dp/pieces.h"
#include "train/dp/sizes.h"
#include "train/dp/units.h"

#include <inttypes.h>

int ss_fsdp_read_freeing(ss_data_parallel *dp, const ss_scenario *scenario,
                         const ss_storage *weights, ss_error *err)
{
    int64_t size = ss_int(scenario, SS_KEY_RESHARD_AFTER_FORWARD), shards = weights->shards.count;
    if (size > 0 && shards % size != 0)
        return ss_invalid(
            err, "train.reshard_after_forward %" PRId64 " does not divide the %" PRId64 " shards",
            size, shards);
    dp->frees_units = !cJSON_IsFalse(ss_value(scenario, SS_KEY_RESHARD_AFTER_FORWARD)) && size != 1;
    dp->kept_fraction = size;
    dp->keeps_after_backward = !ss_flag(scenario, SS_KEY_RESHARD_AFTER_BACKWARD);
    SS_KEYS_NEED(scenario,
                 shards > 1 || weights->is_on_host ||
                     weights->element_bytes != dp->train->element_bytes,
                 "weights that are gathered or cast", SS_KEY_RESHARD_AFTER_FORWARD,
                 SS_KEY_RESHARD_AFTER_BACKWARD, SS_KEY_FORWARD_PREFETCH, SS_KEY_BACKWARD_PREFETCH);
    return SS_OK;
}

typedef struct {
    ss_fsdp fsdp;
    const ss_local_model *model;
    ss_unit_state *units;
    int64_t unfinished; /* a block whose units are yet to be finished, or -1 */
} wrapper;

/* Has each unit of a block take the step. A block outside the pass has none. */
static void take_step(wrapper *w, ss_unit_step *step, const ss_pass *pass, int64_t block)
{
    if (block < pass->blocks.start || block >= pass->blocks.start + pass->blocks.length)
        return;
    w->fsdp.block = &w->model->blocks.items[block];
    const ss_integers *units = ss_units_of(w->model, block);
    for (int64_t i = 0; i < units->count; i++)
        step(&w->fsdp, &w->units[units->items[i]], pass);
}

static ss_unit_state sharded_unit(const ss_data_parallel *dp, const ss_unit *unit)
{
    const ss_storage *storage = unit->storage;
    ss_tally shard = ss_tally_like(ss_tally_of(&unit->params), ss_shard_elements(dp, unit));
    return (ss_unit_state){
        .unit = unit,
        .shard_elements = shard.all,
        .stored_bytes = ss_resting_bytes(dp, storage, shard),
        .weight_bytes = ss_mul(ss_gathered_bytes(dp, storage, shard), storage->shards.count)};
}

static void *start_step(ss_builder *builder, const ss_data_parallel *dp,
                        const ss_local_model *model)
{
    wrapper *w = SS_NEW(model->pool, wrapper, 1);
    *w = (wrapper){{.builder = builder, .dp = dp},
                   model,
                   SS_NEW(model->pool, ss_unit_state, model->units.count),
                   -1};
    for (int64_t i = 0; i < model->units.count; i++) {
        const ss_unit *unit = &model->units.items[i];
        w->units[i] = sharded_unit(dp, unit);
        if (unit->storage->is_on_host)
            ss_hold_on_host(builder, w->units[i].stored_bytes);
        else
            ss_hold(builder, SS_PARAM_MEMORY, w->units[i].stored_bytes);
    }
    return w;
}

/* The root's first block in this pass, or -1. */
static int64_t first_of_root(const wrapper *w, const ss_pass *pass)
{
    for (int64_t block = pass->blocks.start; block < pass->blocks.start + pass->blocks.length;
         block++)
        if (w->model->blocks.items[block].is_in_root)
            return block;
    return -1;
}

static void take_steps(wrapper *w, ss_unit_step *step, const ss_pass *pass)
{
    for (int64_t i = 0; i < pass->blocks.length; i++)
        take_step(w, step, pass, pass->blocks.start + i);
}

static void start_pass(void *state, const ss_pass *pass)
{
    wrapper *w = state;
    if (w->fsdp.dp->follows_pipeline) /* a stage that is gathered whole is also awaited whole */
        take_steps(w, ss_await_unit, pass);
    take_step(w, ss_gather_unit, pass, first_of_root(w, pass));
}

/* The block whose weights backward needs next. The root's blocks have theirs in common. */
static int64_t next_in_backward(const wrapper *w, int64_t block)
{
    const ss_block *blocks = w->model->blocks.items;
    while (block > 0 && blocks[block].is_in_root && blocks[block - 1].is_in_root)
        block--;
    return block - 1;
}

static void before_block(void *state, const ss_pass *pass, int64_t block)
{
    wrapper *w = state;
    take_step(w, ss_use_unit, pass, block);
    if (pass->is_backward ? w->fsdp.dp->prefetches_before : w->fsdp.dp->prefetches_forward)
        take_step(w, ss_prefetch_unit, pass,
                  pass->is_backward ? next_in_backward(w, block) : block + 1);
    if (pass->makes_gradients)
        take_step(w, ss_begin_gradients, pass, block);
}

static void after_block(void *state, const ss_pass *pass, int64_t block)
{
    wrapper *w = state;
    const ss_data_parallel *dp = w->fsdp.dp;
    bool is_in_root = w->model->blocks.items[block].is_in_root;
    if (!pass->is_backward && !is_in_root && dp->frees_units)
        take_step(w, ss_free_after_forward, pass, block);
    if (pass->is_backward && dp->prefetches_after)
        take_step(w, ss_prefetch_unit, pass, block - 1);
    if (!pass->makes_gradients)
        return;
    /* FSDP1's forward prefetch has the side effect of finishing each unit one block late. */
    int64_t done = !is_in_root || block == first_of_root(w, pass) ? block : -1;
    bool is_late = dp->prefetches_forward && dp->is_flat;
    take_step(w, ss_finish_unit, pass, is_late ? w->unfinished : done);
    w->unfinished = is_late ? done : -1;
}

static void end_pass(void *state, const ss_pass *pass)
{
    wrapper *w = state;
    if (pass->is_backward) {
        take_step(w, ss_finish_unit, pass, w->unfinished);
        w->unfinished = -1;
    } else if (w->fsdp.dp->frees_root) {
        take_step(w, ss_free_after_forward, pass, first_of_root(w, pass));
    }
    ss_drop_gather_buffer(&w->fsdp);
}

static void tend_chunk(void *state, ss_action_kind kind, ss_span blocks)
{
    take_steps(state,
               kind == SS_ACTION_UNSHARD   ? ss_prefetch_unit
               : kind == SS_ACTION_RESHARD ? ss_reshard_unit
                                           : ss_reduce_unit,
               &(ss_pass){.blocks = blocks});
}

static void await_reductions(void *state)
{
    ss_fsdp *fsdp = &((wrapper *)state)->fsdp;
    ss_await(fsdp->builder, SS_COMPUTE_STREAM, fsdp->last_reduce_scatter);
    ss_await(fsdp->builder, SS_COMPUTE_STREAM, ss_latest(fsdp->builder, SS_REPLICA_STREAM));
    ss_await(fsdp->builder, SS_COMPUTE_STREAM, ss_latest(fsdp->builder, SS_TO_HOST_STREAM));
    ss_drop_reduce_input(fsdp);
}

/* Gradients are packed for a reduction, or else added to those that are kept. With one shard, only
 * weights that are cast are copied. */
static ss_least_overhead least_overhead(const ss_data_parallel *dp, const ss_plan *plan,
                                        const ss_storage *storage)
{
    const ss_train_settings *train = dp->train;
    double fresh = (double)train->element_bytes, reduced = (double)train->reduce_bytes,
           kept = dp->is_flat ? fresh : reduced;
    bool keeps = dp->follows_pipeline || (train->accumulate == SS_NO_SYNC && train->grad_accum > 1);
    bool is_cast = storage->element_bytes != train->element_bytes && !train->gathers_fp8 &&
                   !storage->is_on_host;
    bool has_stages = ss_int(plan->scenario, SS_KEY_PP) > 1;
    if (!storage->is_trained)
        return (ss_least_overhead){0};
    return (ss_least_overhead){
        .copied_bytes = fresh + (1 + keeps) * kept,
        .weight_bytes =
            is_cast && dp->follows_pipeline && dp->keeps_after_backward && !dp->frees_units ? fresh
                                                                                            : 0,
        .gradient_bytes = keeps ? kept : 0,
        .passing_bytes = fresh + (keeps ? 0 : reduced),
        .gathered_bytes = train->gathers_fp8 ? 1 : fresh,
        .unpacked_bytes = is_cast && !dp->is_flat ? 2 * fresh : 0,
        .gathers_for_forward =
            !has_stages && !dp->keeps_after_backward && !(keeps && dp->is_flat && !dp->frees_units),
        .gathers_for_backward = !has_stages && dp->frees_units && dp->kept_fraction == 0,
        .scattered_bytes = keeps ? 0 : reduced,
        .summed_bytes = train->accumulate == SS_SYNC ? reduced : 0};
}

const ss_wrapper ss_fsdp_wrapper = {least_overhead, start_step, start_pass,       before_block,
                                    after_block,    end_pass,   await_reductions, tend_chunk};
