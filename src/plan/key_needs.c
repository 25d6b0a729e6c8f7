/* What each key needs of a plan in order to have an effect. */
#include "base/text.h"
#include "plan/training.h"
#include "scenario/idle_keys.h"

static void review_hardware(const ss_plan *plan)
{
    const ss_scenario *s = plan->scenario;
    const ss_cluster *cluster = plan->cluster;
    const ss_machine *machine = &cluster->machine;
    bool has_tables = ss_is(s, SS_KEY_SHARDING, "auto"), sends = plan->messages.count > 0;
    for (int64_t i = 0; i < plan->parts[0].programs.count; i++)
        has_tables |= plan->parts[0].programs.items[i]->ddr_bytes > 0;
    SS_KEYS_NEED(s, sends, "ranks that communicate", SS_KEY_COMM_MODEL, SS_KEY_ALGORITHM,
                 SS_KEY_PROTOCOL, SS_KEY_RING);
    SS_KEYS_NEED(s, sends && cluster->nodes > 1, "traffic between nodes", SS_KEY_NICS_PER_NODE,
                 SS_KEY_NIC_BANDWIDTH, SS_KEY_NIC_LATENCY, SS_KEY_FABRIC, SS_KEY_NETWORK,
                 SS_KEY_NODES_PER_LEAF, SS_KEY_OVERSUBSCRIPTION);
    SS_KEYS_NEED(s, cluster->nodes > machine->nodes_per_leaf, "more nodes than one leaf holds",
                 SS_KEY_OVERSUBSCRIPTION);
    SS_KEYS_NEED(s, !plan->comm->is_ideal, "comm.model nccl", SS_KEY_FABRIC);
    SS_KEYS_NEED(s, sends && cluster->ranks_per_node > 1, "traffic inside a node", SS_KEY_INTRA,
                 SS_KEY_LINKS, SS_KEY_INTRA_BANDWIDTH, SS_KEY_INTRA_LATENCY);
    SS_KEYS_NEED(s, has_tables, "embedding tables in host memory", SS_KEY_HOST_MEMORY);
    SS_KEYS_NEED(s,
                 has_tables || machine->intra == SS_LINKS ||
                     (machine->intra == SS_PCIE && !ss_given(s, SS_KEY_INTRA_BANDWIDTH)),
                 "embedding tables in host memory, or GPUs that talk over PCIe",
                 SS_KEY_HOST_BANDWIDTH);
    SS_KEYS_NEED(s, plan->grad_accum > 0, "a model", SS_KEY_GPU_FLOPS);
    SS_KEYS_NEED(s, s->workload != SS_COLLECTIVE, "a model or a resharding", SS_KEY_GPU_MEMORY,
                 SS_KEY_GPU_MEMORY_BANDWIDTH);
    SS_KEYS_NEED(s, s->workload != SS_COLLECTIVE || !ss_is(s, SS_KEY_GROUP, "all"),
                 "collective.group shard or replica", SS_KEY_N_SHARDS);
}

static void review_training(const ss_plan *plan, const ss_training *training)
{
    const ss_scenario *s = plan->scenario;
    const ss_data_parallel *dp = &training->dp;
    const ss_distributor *d = &training->distributor;
    bool is_training = !ss_flag(s, SS_KEY_FORWARD_ONLY);
    static const char *const backward = "a backward pass, which forward_only leaves out";
    SS_KEYS_NEED(s, is_training, backward, SS_KEY_RECOMPUTE, SS_KEY_REDUCE_DTYPE, SS_KEY_ACCUMULATE,
                 SS_KEY_BACKWARD_PREFETCH, SS_KEY_BUCKET_CAP_MB, SS_KEY_FIND_UNUSED,
                 SS_KEY_BUCKET_VIEW, SS_KEY_OVERLAP_GRAD_REDUCE, SS_KEY_CLIP_GRAD_NORM,
                 SS_KEY_INPUT_GRAD);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, "optimizer"))
            SS_KEYS_NEED(s, is_training, backward, key);
    SS_KEYS_NEED(s, plan->grad_accum > 1, "more than one micro-batch in a step", SS_KEY_ACCUMULATE);
    SS_KEYS_NEED(s, dp->replicas > 1, "more than one replica", SS_KEY_BUCKET_CAP_MB,
                 SS_KEY_FIND_UNUSED, SS_KEY_OVERLAP_GRAD_REDUCE, SS_KEY_TRAINERS_PER_GROUP);
    SS_KEYS_NEED(s, dp->shards > 1 || s->workload > SS_TENSORS, "weights in more than one shard",
                 SS_KEY_SHARD_DIM);
    SS_KEYS_NEED(s, dp->shards > 1 || dp->stored_bytes != dp->param_bytes,
                 "weights that are gathered or cast", SS_KEY_RESHARD_AFTER_FORWARD,
                 SS_KEY_FORWARD_PREFETCH, SS_KEY_BACKWARD_PREFETCH);
    SS_KEYS_NEED(s, d->splits, "blocks that are split across replicas", SS_KEY_COMMUNICATION_DTYPE);
    SS_KEYS_NEED(s, d->trainers > 1 || d->assignment == SS_ROUND_ROBIN,
                 "blocks that are dealt out to several ranks", SS_KEY_BALANCE);
    if (dp->kind == SS_ZERO1 && !dp->splits_optimizer && is_training)
        ss_note(s, "this optimizer splits its own work, so zero1 runs as ddp");
}

static void review_transformer(const ss_plan *plan)
{
    const ss_scenario *s = plan->scenario;
    int64_t window = ss_int(s, SS_KEY_SLIDING_WINDOW);
    SS_KEYS_NEED(s, plan->layout.tp > 1, "tp above 1", SS_KEY_TP_OVERLAP, SS_KEY_SEQUENCE_PARALLEL,
                 SS_KEY_SCATTER_SENDS);
    SS_KEYS_NEED(s, plan->layout.pp > 1, "pp above 1", SS_KEY_EMBEDDINGS_AS_LAYERS,
                 SS_KEY_BALANCE_STAGES, SS_KEY_SCATTER_SENDS);
    SS_KEYS_NEED(s, !ss_flag(s, SS_KEY_SEQUENCE_PARALLEL), "train.sequence_parallel false",
                 SS_KEY_SCATTER_SENDS);
    SS_KEYS_NEED(s, !ss_flag(s, SS_KEY_EMBEDDINGS_AS_LAYERS), "train.embeddings_as_layers false",
                 SS_KEY_BALANCE_STAGES);
    SS_KEYS_NEED(s, ss_flag(s, SS_KEY_FLASH_ATTENTION), "train.flash_attention",
                 SS_KEY_SLIDING_WINDOW, SS_KEY_FULL_ATTENTION_EVERY, SS_KEY_FULL_ATTENTION_LAYERS);
    SS_KEYS_NEED(s, window > 0 && window < ss_int(s, SS_KEY_SEQ_LEN),
                 "a sliding window that is shorter than train.seq_len", SS_KEY_SLIDING_WINDOW,
                 SS_KEY_FULL_ATTENTION_EVERY, SS_KEY_FULL_ATTENTION_LAYERS);
}

static void review_tables(const ss_plan *plan)
{
    const ss_scenario *s = plan->scenario;
    const char *common = ss_text(s, SS_KEY_SHARDING);
    bool lacks_sharding = false, lacks_kernel = false, cuts_columns = false;
    SS_JSON_EACH (table, ss_value(s, SS_KEY_TABLES)) {
        const char *sharding = ss_json_text(table, "sharding",
                                            common != NULL                     ? common
                                            : ss_int(s, SS_KEY_SHARD_DIM) == 1 ? "column_wise"
                                                                               : "");
        lacks_sharding |= ss_json_get(table, "sharding") == NULL;
        lacks_kernel |= ss_json_get(table, "kernel") == NULL;
        cuts_columns |= ss_json_get(table, "min_width") == NULL &&
                        (ss_ends_with(sharding, "column_wise") ||
                         ss_equal(sharding, "grid_shard") || ss_equal(sharding, "auto"));
    }
    SS_KEYS_NEED(s, lacks_sharding, "tables that name no sharding", SS_KEY_SHARDING,
                 SS_KEY_SHARD_DIM);
    SS_KEYS_NEED(s, common == NULL, "no model.sharding", SS_KEY_SHARD_DIM);
    SS_KEYS_NEED(s, lacks_kernel, "tables that name no kernel", SS_KEY_KERNEL);
    SS_KEYS_NEED(s, cuts_columns, "tables that are cut by columns and name no min_width",
                 SS_KEY_MIN_WIDTH);
    SS_KEYS_NEED(s, ss_int(s, SS_KEY_CROSS_LAYERS) > 0, "model.cross_layers above 0",
                 SS_KEY_CROSS_RANK);
    bool has_dense = ss_int(s, SS_KEY_CROSS_LAYERS) > 0 ||
                     cJSON_GetArraySize(ss_value(s, SS_KEY_DENSE)) > 0 ||
                     ss_value(s, SS_KEY_BOTTOM) != NULL;
    SS_KEYS_NEED(s, has_dense, "a dense part", SS_KEY_DP, SS_KEY_PARAM_DTYPE, SS_KEY_REDUCE_DTYPE,
                 SS_KEY_BUCKET_CAP_MB, SS_KEY_BUCKET_VIEW, SS_KEY_FIND_UNUSED,
                 SS_KEY_OVERLAP_GRAD_REDUCE, SS_KEY_ACCUMULATE);
}

void ss_plan_review_keys(const ss_plan *plan)
{
    ss_workload workload = plan->scenario->workload;
    review_hardware(plan);
    if (plan->grad_accum > 0)
        review_training(plan, plan->workload);
    if (workload == SS_TRANSFORMER)
        review_transformer(plan);
    if (workload == SS_EMBEDDING)
        review_tables(plan);
    SS_KEYS_NEED(plan->scenario, plan->layout.shards > 1, "n_shards above 1", SS_KEY_CHANNELS_LAST);
}
