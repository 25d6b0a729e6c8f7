#include "workload/transformer/experts/layout.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>

static int64_t stage_ranks(const ss_plan *plan)
{
    return ss_axes_from(&plan->mesh, "replica", "tp").count;
}

/* Those that share one copy of the dense weights' state, tensor-parallel ones included. */
static int64_t sharing_ranks(const ss_training *training)
{
    const ss_plan *plan = training->plan;
    bool is_split = training->dp.kind->shards_weights ||
                    (training->dp.splits_optimizer && !training->dp.slices_over_all);
    return is_split ? ss_axes_from(&plan->mesh, "shard", "tp").count : stage_ranks(plan);
}

static int check_degrees(const ss_expert_layout *layout, const ss_training *training, ss_error *err)
{
    int64_t ep = layout->ep.count, etp = layout->etp.count;
    if (layout->mixture->experts % ep != 0)
        return ss_invalid(err, "ep %" PRId64 " does not divide the %" PRId64 " experts", ep,
                          layout->mixture->experts);
    if (layout->mixture->ffn % etp != 0)
        return ss_invalid(err, "etp %" PRId64 " does not divide model.expert_ffn %" PRId64, etp,
                          layout->mixture->ffn);
    if (stage_ranks(training->plan) % (ep * etp) != 0)
        return ss_invalid(err,
                          "ep %" PRId64 " x etp %" PRId64 " does not divide the %" PRId64
                          " GPUs of a pipeline stage (gpus / pp)",
                          ep, etp, stage_ranks(training->plan));
    if (sharing_ranks(training) % (ep * etp) != 0)
        return ss_invalid(
            err,
            "with train.dp %s, ep %" PRId64 " x etp %" PRId64
            " must divide n_shards x cp x tp, which is %" PRId64 "; n_shards -1 takes all ranks",
            ss_text(training->plan->scenario, SS_KEY_DP), ep, etp, sharing_ranks(training));
    return SS_OK;
}

static const ss_storage *storage_of(const ss_expert_layout *layout, const ss_training *training)
{
    ss_storage *storage = SS_NEW(training->plan->pool, ss_storage, 1);
    *storage = training->weights;
    storage->shares_unit = layout->is_cut_like_mlp;
    if (!layout->is_cut_like_mlp) {
        int64_t span = layout->ep.count * layout->etp.count;
        ss_data_ranks data = {{span, stage_ranks(training->plan) / span},
                              sharing_ranks(training) / span};
        ss_storage placed = ss_storage_on(&training->dp, data);
        storage->shards = placed.shards;
        storage->replicas = placed.replicas;
        storage->slices = placed.slices;
    }
    storage->cut_dim =
        training->dp.kind->cuts_any_dim && storage->shards.count > layout->local_experts;
    storage->ep = layout->ep;
    storage->etp =
        layout->is_cut_like_mlp ? ss_axis_named(&training->plan->mesh, "tp") : layout->etp;
    return storage;
}

/* A group that spans unequal nodes is taken as lying on nodes of a size that divides them all. */
static int64_t node_width_of(const ss_expert_layout *layout, const ss_cluster *cluster)
{
    int64_t ep = layout->ep.count, etp = layout->etp.count, room = cluster->common_ranks_per_node;
    if (layout->dispatcher != SS_DEEPEP_DISPATCHER || cluster->nodes == 1 || ep * etp <= room)
        return ep;
    return room % etp == 0 ? ss_gcd(ep, room / etp) : 1;
}

static void note_refusals(const ss_expert_layout *layout, const ss_training *training)
{
    ss_plan *plan = training->plan;
    const ss_scenario *s = plan->scenario;
    if (ss_is(s, SS_KEY_FRAMEWORK, "megatron-core") && ss_int(s, SS_KEY_TP) > 1 &&
        !ss_flag(s, SS_KEY_SEQUENCE_PARALLEL) && training->settings.is_training)
        ss_plan_note_refusal(plan, "Megatron refuses experts with tp but no sequence_parallel");
    if (ss_is(s, SS_KEY_FRAMEWORK, "torchtitan") &&
        (layout->etp.count > 1 || layout->dispatcher == SS_ALL_GATHER_DISPATCHER))
        ss_plan_note_refusal(plan, "torchtitan has no etp, and no all_gather dispatcher");
    const ss_train_settings *train = &training->settings;
    bool redoes_exchanges = (train->redo == SS_REDO_FULL && train->redone_share > 0) ||
                            (train->redone_modules >> SS_MOE_MODULE & 1) != 0;
    if (layout->overlaps && redoes_exchanges && ss_is(s, SS_KEY_FRAMEWORK, "megatron-core"))
        ss_plan_note_refusal(plan,
                             "Megatron refuses train.ep_overlap with full or moe recomputation");
    if (training->dp.splits_weights && layout->ep.count > 1)
        ss_plan_note_refusal(plan, "DeepSpeed refuses expert parallelism with zero3");
}

static void review_keys(const ss_expert_layout *layout, const ss_training *training)
{
    const ss_scenario *s = training->plan->scenario;
    bool is_deepep = layout->dispatcher == SS_DEEPEP_DISPATCHER && layout->ep.count > 1;
    SS_KEYS_NEED(s, layout->ep.count * layout->etp.count > 1, "ep or etp above 1",
                 SS_KEY_DISPATCHER);
    SS_KEYS_NEED(s, is_deepep, "train.dispatcher deepep and ep above 1", SS_KEY_EXPERT_GROUPS,
                 SS_KEY_FP8_DISPATCH);
    SS_KEYS_NEED(s, layout->ep.count > 1, "ep above 1", SS_KEY_EP_OVERLAP);
    note_refusals(layout, training);
}

static void record_facts(const ss_expert_layout *layout, const ss_training *training)
{
    static const char *const names[] = {"pp", "replica", "shard", "ep", "etp"};
    const ss_storage *storage = layout->storage;
    ss_shape shape = SS_SHAPE(training->pipeline.size.ranks, storage->replicas.count,
                              storage->shards.count, layout->ep.count, layout->pieces);
    cJSON *details = ss_json_own(training->plan->pool, cJSON_CreateObject());
    cJSON *mesh = cJSON_AddObjectToObject(details, "expert_mesh");
    cJSON_AddItemToObject(mesh, "names", cJSON_CreateStringArray(names, SS_COUNT(names)));
    cJSON_AddItemToObject(mesh, "shape", ss_shape_to_json(&shape));
    training->plan->details = details;
    if (layout->router.skew > 1)
        training->plan->why_uneven = "its experts get the most tokens";
}

static void place_experts(ss_expert_layout *layout, ss_training *training)
{
    const ss_plan *plan = training->plan;
    bool is_spread = layout->ep.count * layout->etp.count > 1;
    layout->is_megatron = !training->dp.kind->shards_weights && !training->dp.splits_gradients;
    layout->is_cut_like_mlp = !layout->is_megatron && !is_spread;
    layout->dispatcher = is_spread
                             ? (ss_dispatcher_name)ss_choice(plan->scenario, SS_KEY_DISPATCHER)
                             : SS_ALL_TO_ALL_DISPATCHER;
    layout->local_experts = layout->mixture->experts / layout->ep.count;
    layout->pieces =
        layout->is_cut_like_mlp ? ss_axis_named(&plan->mesh, "tp").count : layout->etp.count;
    layout->node_width = node_width_of(layout, plan->cluster);
    layout->storage = storage_of(layout, training);
    /* A host that waits for the counts is not ahead, so it must ask for the next block early. */
    training->dp.prefetches_forward |= training->dp.kind->cuts_any_dim && is_spread;
}

int ss_expert_layout_read(const ss_expert_layout **out, ss_training *training,
                          const ss_mixture *mixture, ss_error *err)
{
    const ss_scenario *s = training->plan->scenario;
    int64_t ep = ss_int(s, SS_KEY_EP), etp = ss_int(s, SS_KEY_ETP);
    *out = NULL;
    SS_KEYS_NEED(s, mixture->experts > 0, "model.experts", SS_KEY_DISPATCHER, SS_KEY_ROUTING,
                 SS_KEY_CAPACITY_FACTOR, SS_KEY_FP8_DISPATCH, SS_KEY_EP_OVERLAP);
    if (mixture->experts == 0)
        return ep * etp == 1 ? SS_OK
                             : ss_invalid(err, "%s %" PRId64 " needs a model with model.experts",
                                          ep > 1 ? "ep" : "etp", ep > 1 ? ep : etp);
    ss_expert_layout *layout = SS_NEW(s->pool, ss_expert_layout, 1);
    *layout = (ss_expert_layout){mixture, .ep = {etp, ep}, .etp = {1, etp},
                                 .sends_fp8 = ss_flag(s, SS_KEY_FP8_DISPATCH)};
    SS_TRY(check_degrees(layout, training, err));
    SS_TRY(ss_router_read(&layout->router, s, mixture, err));
    if (layout->router.skew > 1)
        ss_plan_note_unmeasured(training->plan, "skewed routing", SS_PART_OF_STEP);
    layout->waits_for_counts =
        layout->router.capacity_factor == 0 && training->settings.graphs != SS_GRAPH_ALL;
    layout->overlaps = training->pipeline.size.wants_pairs;
    place_experts(layout, training);
    review_keys(layout, training);
    record_facts(layout, training);
    *out = layout;
    return SS_OK;
}

int64_t ss_first_alike(const ss_expert_layout *layout, int64_t member)
{
    if (layout->router.skew == 1)
        return 0;
    return member < layout->node_width ? ss_min(member, 1) : layout->node_width;
}
