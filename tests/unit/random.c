/* Each draw is a statement of its own, since C leaves the order of a call's arguments open. */
#include "random.h"

#include "base/checked.h"

#include <stdlib.h>

static uint64_t state;

bool start_seed(const char *test, int64_t seed, int64_t count)
{
    const char *rounds = getenv("SIMSHARD_TEST_ROUNDS");
    renew_pool();
    state = ss_hash_text((uint64_t)seed, test);
    return seed == 0 || (double)seed < (double)count * (rounds != NULL ? strtod(rounds, NULL) : 1);
}

int64_t random_between(int64_t low, int64_t high)
{
    state = ss_hash(state, 1);
    return low + (int64_t)(state % (uint64_t)(high - low + 1));
}

bool one_in(int64_t chances)
{
    return random_between(1, chances) == 1;
}

static void set_number(ss_buffer *out, const char *key, int value)
{
    ss_appendf(out, "'%s': %d, ", key, value);
}

static void set_word(ss_buffer *out, const char *key, const char *word)
{
    ss_appendf(out, "'%s': '%s', ", key, word);
}

static void set_json(ss_buffer *out, const char *key, const char *json)
{
    ss_appendf(out, "'%s': %s, ", key, json);
}

static void set_flag(ss_buffer *out, const char *key, int64_t chances)
{
    set_json(out, key, one_in(chances) ? "true" : "false");
}

static int random_divisor(int number)
{
    int divisor;
    do
        divisor = (int)random_between(1, number);
    while (number % divisor != 0);
    return divisor;
}

static void pick_intra(ss_buffer *out, int size)
{
    if (size == 8 && one_in(4))
        set_word(out, "intra", "cube_mesh");
    else if (size == 4 && one_in(3))
        set_json(out, "links",
                 "[['X', 'NV2', 'NV2', 'SYS'], ['NV2', 'X', 'SYS', 'NV1'], ['NV2', 'SYS', 'X', "
                 "'NV2'], ['SYS', 'NV1', 'NV2', 'X']]");
    else
        set_word(out, "intra", WORD("nvswitch", "nvswitch", "mesh", "pcie"));
}

void pick_platform(random_scenario *scenario, int gpus_per_node)
{
    ss_buffer out = ss_buffer_new(pool);
    int size = scenario->gpus_per_node = gpus_per_node;
    scenario->ranks_per_node = one_in(5) ? (int)random_between(1, size) : size;
    scenario->nics_per_node = one_in(8) ? NUMBER(3, 2 * size) : random_divisor(size);
    set_word(&out, "gpu", WORD("h100", "h100", "a100-80gb"));
    set_number(&out, "gpus_per_node", size);
    pick_intra(&out, size);
    set_number(&out, "nics_per_node", scenario->nics_per_node);
    set_word(&out, "nic_bandwidth", WORD("10Gbps", "100Gbps", "400Gbps"));
    set_word(&out, "fabric", WORD("infiniband", "roce", "efa"));
    const char *network = WORD("switch", "fat_tree", "ring");
    set_word(&out, "network", network);
    if (strcmp(network, "fat_tree") == 0) {
        set_number(&out, "nodes_per_leaf", NUMBER(1, 2, 3, 4));
        set_number(&out, "oversubscription", NUMBER(1, 2, 3, 8));
    }
    scenario->platform = TEXT("'platform': {%s}, ", out.bytes);
}

const char *random_slow_part(const random_scenario *scenario)
{
    int gpus = scenario->gpus, rank = (int)random_between(0, gpus - 1);
    const char *factor = WORD("0.9", "0.5", "0.13");
    if (gpus == 1 || one_in(3))
        return TEXT("{'gpu': %d, 'factor': %s}, ", rank, factor);
    if (one_in(2))
        return TEXT("{'link': [%d, %d], 'factor': %s}, ", rank,
                    (rank + 1 + NUMBER(0, 0, 1, 3, 7) % (gpus - 1)) % gpus, factor);
    int64_t nics = ss_ceil_div(gpus, scenario->ranks_per_node) * scenario->nics_per_node;
    return TEXT("{'nic': %d, 'factor': %s}, ", (int)random_between(0, nics - 1), factor);
}

static void pick_optimizer(ss_buffer *out, bool is_plain)
{
    set_word(out, "optimizer.name",
             is_plain
                 ? WORD("adamw", "adamw", "sgd", "adagrad")
                 : WORD("adamw", "adamw", "sgd", "adagrad", "shampoo", "shampoo", "soap", "muon"));
    set_json(out, "optimizer.max_preconditioner_dim", WORD("300", "1024", "8192", "'inf'"));
    set_number(out, "optimizer.precondition_frequency", NUMBER(1, 10));
    set_number(out, "optimizer.num_trainers_per_group", NUMBER(-1, -1, -1, -1, 1, 2));
    set_word(out, "optimizer.distributor", WORD("auto", "hybrid"));
    set_word(out, "optimizer.assignment", WORD("default", "default", "replicate", "round_robin"));
    set_word(out, "optimizer.implementation", WORD("foreach", "fused"));
    set_word(out, "optimizer.state_dtype", WORD("fp32", "bf16", "int8"));
    set_word(out, "optimizer.balance", WORD("memory", "time"));
}

/* Returns whether n_shards can be above 1. */
static bool pick_training(ss_buffer *out)
{
    const char *dp = WORD("fsdp1", "fsdp2", "fsdp2", "ddp", "zero1", "zero2", "zero3");
    bool is_fsdp = dp[0] == 'f', is_zero3 = strcmp(dp, "zero3") == 0, offloads = one_in(4);
    bool always_syncs = is_zero3 || strcmp(dp, "zero2") == 0;
    set_word(out, "train.dp", dp);
    set_number(out, "train.grad_accum", NUMBER(1, 1, 2, 3, 8, 13, 25, 40));
    set_flag(out, "forward_only", 10);
    set_flag(out, "train.clip_grad_norm", 3);
    set_flag(out, "train.forward_prefetch", 3);
    set_word(out, "train.backward_prefetch", WORD("pre", "post", "none"));
    set_flag(out, "train.find_unused_parameters", 5);
    set_flag(out, "train.overlap_grad_reduce", 2);
    set_flag(out, "train.overlap_param_gather", 2);
    set_flag(out, "train.autocast", 2);
    set_flag(out, "train.tf32", 3);
    set_flag(out, "train.cuda_graphs", 5);
    if (one_in(4))
        set_json(out, "train.bucket_cap_mb", WORD("'megatron'", "'deepspeed'", "8"));
    if (offloads)
        set_word(out, "train.offload",
                 WORD("optimizer", is_fsdp || is_zero3 ? "all" : "optimizer"));
    if (one_in(5))
        set_json(out, "train.offload_activations", "true");
    set_json(out, "train.reshard_after_backward", WORD("true", "true", "false"));
    if (!always_syncs && one_in(2))
        set_word(out, "train.accumulate",
                 WORD("sync", "no_sync", is_fsdp ? "no_all_reduce" : "sync"));
    if (one_in(3))
        set_json(out, "train.reshard_after_forward", WORD("true", "false", "false", "2"));
    pick_optimizer(out, offloads || is_zero3);
    return strcmp(dp, "ddp") != 0;
}

static int pick_data_parallel(ss_buffer *out, int ranks)
{
    set_number(out, "n_shards", !pick_training(out) ? 1 : one_in(5) ? -1 : random_divisor(ranks));
    set_number(out, "shard_dim", NUMBER(0, 0, 0, 1));
    return ranks;
}

static void pick_kernels(ss_buffer *out)
{
    set_word(out, "train.attention", WORD("flash1", "flash2", "flash3", "cudnn"));
    set_word(out, "train.fused_kernels", WORD("none", "norms", "all"));
    set_number(out, "train.layer_operators", NUMBER(0, 10, 85, 1000));
    set_flag(out, "train.compile", 4);
    set_flag(out, "train.fused_loss", 2);
    set_flag(out, "train.dropout", 3);
    set_flag(out, "train.dtensor", 2);
    set_flag(out, "train.regather_inputs", 2);
}

static void pick_fine_tuning(ss_buffer *out)
{
    set_number(out, "train.loss_chunks", NUMBER(1, 1, 3, 8));
    set_flag(out, "train.loss_in_model", 3);
    set_word(out, "train.param_dtype", WORD("bf16", "bf16", "bf16", "bf16", "bf16", "fp8"));
    if (!one_in(3))
        return;
    set_number(out, "train.lora_rank", NUMBER(4, 128));
    set_word(out, "train.lora_targets", WORD("qv", "attention", "all"));
    set_word(out, "train.frozen_dtype", WORD("fp32", "bf16", "fp8", "int8", "nf4"));
}

/* Returns the chunks of each rank. */
static int pick_schedule(ss_buffer *out)
{
    const char *schedule =
        WORD("1f1b", "1f1b", "1f1b", "gpipe", "looped_bfs", "zero_bubble", "zbv", "dualpipe_v");
    set_word(out, "train.schedule", schedule);
    return schedule[strlen(schedule) - 1] == 'v' ? 2
           : schedule[0] == 'g'                  ? 1
                                                 : NUMBER(1, 1, 2, 3, 5);
}

static void pick_experts(ss_buffer *out, int ranks)
{
    int ep = random_divisor(ranks % 4 == 0 ? 4 : ranks % 2 == 0 ? 2 : 1);
    ss_append(out, "'model.experts': 8, 'model.top_k': 2, 'model.expert_ffn': 1024, ");
    set_number(out, "model.shared_ffn", NUMBER(0, 512));
    set_number(out, "model.dense_layers", NUMBER(0, 0, 1));
    set_number(out, "ep", ep);
    set_word(out, "train.dispatcher", WORD("all_to_all", "all_to_all", "all_gather", "deepep"));
    set_json(out, "train.routing",
             ep > 1 && one_in(2) ? "1.5" : WORD("'uniform'", "'round_robin'"));
    set_flag(out, "train.ep_overlap", 5);
}

static int pick_transformer(ss_buffer *out)
{
    int tp = NUMBER(1, 1, 2, 4), pp = NUMBER(1, 1, 2, 3, 4), cp = NUMBER(1, 1, 1, 2);
    set_json(out, "model",
             "{'type': 'transformer', 'hidden': 1024, 'heads': 8, 'kv_heads': 4, 'vocab': 5003}");
    int chunks = pp > 1 ? pick_schedule(out) : 1;
    set_number(out, "model.layers", pp * chunks + NUMBER(0, 1, 3));
    set_flag(out, "model.tied_embeddings", 3);
    set_number(out, "tp", tp);
    set_number(out, "pp", pp);
    set_number(out, "cp", cp);
    set_number(out, "train.virtual_stages", chunks);
    set_number(out, "train.seq_len", NUMBER(256, 4096));
    set_json(out, "train.recompute", WORD("'none'", "'full'", "'op'", "0.5"));
    set_flag(out, "train.sequence_parallel", 2);
    set_flag(out, "train.tp_overlap", 3);
    set_flag(out, "train.embeddings_as_layers", 4);
    set_flag(out, "train.balance_stages", 4);
    pick_kernels(out);
    pick_fine_tuning(out);
    if (one_in(3))
        set_word(out, "train.framework",
                 WORD("torchtitan", "megatron-core", "nanotron", "transformers", "deepspeed"));
    int ranks = pick_data_parallel(out, tp * pp * cp > 8 ? NUMBER(1, 2) : NUMBER(1, 2, 3, 4, 6));
    if (one_in(4))
        pick_experts(out, ranks * tp * cp);
    return tp * pp * cp * ranks;
}

static int pick_tensors(ss_buffer *out)
{
    ss_append(out, "'model': {'type': 'tensors', 'root': [[1001, 64]], 'units': [");
    for (int unit = NUMBER(1, 2, 5); unit > 0; unit--) {
        int rows = NUMBER(2, 7, 1000, 4096);
        ss_appendf(out, "[[%d, %d], [%d, 3]], ", rows, NUMBER(5, 1023, 4096), rows);
    }
    ss_append(out, "]}, ");
    return pick_data_parallel(out, NUMBER(1, 2, 6, 8, 12, 16, 24));
}

static int pick_cuts(ss_buffer *out)
{
    int first = NUMBER(1, 2, 4), second = NUMBER(1, 2);
    set_json(out, "n_shards", TEXT("[%d, %d]", first, second));
    set_json(out, "shard_dim", WORD("[2, 3]", "[4, 2]"));
    set_flag(out, "model.channels_last", 2);
    pick_training(out);
    return first * second * NUMBER(1, 2, 3);
}

static int pick_conv(ss_buffer *out)
{
    ss_append(out, "'model': {'type': 'conv', 'input': [1, 8, 64, 64, 64], 'layers': [");
    for (int layer = NUMBER(1, 2, 3); layer > 0; layer--) {
        int halo = NUMBER(0, 1, 2);
        ss_appendf(
            out,
            "{'op': 'conv', 'out_channels': 32, 'kernel': %d, 'padding': %d, 'periodic': %s}, ",
            2 * halo + 1, halo, WORD("false", "true"));
        ss_appendf(out, "'%s', ", WORD("relu", "norm", "pool"));
    }
    ss_append(out, "]}, ");
    return pick_cuts(out);
}

static int pick_unet(ss_buffer *out)
{
    set_json(out, "model", "{'type': 'unet3d', 'problem_scale': 5, 'bottleneck_scale': 3}");
    return pick_cuts(out);
}

static const char *random_sharding(void)
{
    return WORD("data_parallel", "table_wise", "row_wise", "column_wise", "table_row_wise",
                "table_column_wise", "grid_shard");
}

static int pick_embeddings(ss_buffer *out)
{
    int gpus = NUMBER(1, 2, 4, 8, 8, 16, 24);
    ss_append(out,
              "'model': {'type': 'embedding', 'dense': [256, 1], 'min_width': 32, 'tables': [{");
    for (int table = NUMBER(1, 3, 9); table > 0; table--) {
        set_number(out, "rows", NUMBER(3, 1001, 1000000));
        set_number(out, "dim", NUMBER(16, 64, 128));
        set_number(out, "pooling", NUMBER(1, 20));
        set_word(out, "sharding", random_sharding());
        ss_append(out, table > 1 ? "}, {" : "}]}, ");
    }
    set_number(out, "n_shards", one_in(2) ? gpus : random_divisor(gpus));
    set_word(out, "optimizer.name", WORD("adagrad", "rowwise_adagrad", "sgd"));
    set_number(out, "train.micro_batch", NUMBER(64, 4096));
    set_number(out, "train.grad_accum", NUMBER(1, 1, 9, 30));
    set_flag(out, "train.cuda_graphs", 3);
    set_flag(out, "forward_only", 10);
    return gpus;
}

static int pick_collective(ss_buffer *out)
{
    int gpus = NUMBER(1, 2, 3, 6, 8, 12, 16, 20, 32, 48);
    set_word(out, "collective.op", ss_collective_names[random_between(0, SS_COLLECTIVE_COUNT - 1)]);
    set_number(out, "collective.bytes", NUMBER(0, 1000, 1 << 20, 1 << 30, 1 << 30));
    set_word(out, "collective.group", WORD("all", "shard", "replica"));
    set_number(out, "n_shards", random_divisor(gpus));
    return gpus;
}

static const char *random_layout(void)
{
    return WORD("R,R", "S0,R", "S1,R", "R,S0", "R,S1", "S0,S1", "S1,S0", "S01,R", "R,S01");
}

static int pick_reshard(ss_buffer *out)
{
    int rows = NUMBER(2, 3, 4), columns = NUMBER(2, 4, 8);
    set_json(out, "reshard.mesh", TEXT("[%d, %d]", rows, columns));
    set_json(out, "reshard.shape", WORD("[3072, 6144]", "[3072, 6144]", "[1001, 37]"));
    set_word(out, "reshard.from", random_layout());
    set_word(out, "reshard.to", random_layout());
    set_json(out, "reshard", TEXT("{'planner': '%s'}", WORD("optimal", "colossalai", "dtensor")));
    return rows * columns;
}

static const char *random_comm(void)
{
    ss_buffer out = ss_buffer_new(pool);
    set_word(&out, "comm.model", WORD("nccl", "ideal"));
    if (one_in(5))
        set_json(&out, "comm.ring", WORD("'rank'", "'rank'", "[0, 1, 3, 2]"));
    else if (one_in(5))
        set_word(&out, "comm.algorithm", WORD("ring", "tree", "tree", "nvls_tree", "pat"));
    return out.bytes;
}

ss_workload random_workload(void)
{
    return ONE_OF(ss_workload, SS_TRANSFORMER, SS_TRANSFORMER, SS_TRANSFORMER, SS_TENSORS, SS_CONV,
                  SS_UNET, SS_EMBEDDING, SS_COLLECTIVE, SS_RESHARD);
}

random_scenario random_scenario_of(ss_workload workload)
{
    /* Each returns the number of GPUs. */
    static int (*const pickers[SS_WORKLOAD_COUNT])(ss_buffer *) = {
        [SS_TRANSFORMER] = pick_transformer,
        [SS_TENSORS] = pick_tensors,
        [SS_CONV] = pick_conv,
        [SS_UNET] = pick_unet,
        [SS_EMBEDDING] = pick_embeddings,
        [SS_COLLECTIVE] = pick_collective,
        [SS_RESHARD] = pick_reshard};
    ss_buffer out = ss_buffer_new(pool);
    random_scenario scenario = {.gpus = pickers[workload](&out), .slow = ""};
    scenario.workload = out.bytes;
    pick_platform(&scenario, NUMBER(1, 2, 4, 4, 8, 8));
    scenario.comm = random_comm();
    for (int parts = NUMBER(0, 0, 0, 1, 1, 2); parts > 0; parts--)
        scenario.slow = TEXT("%s%s", scenario.slow, random_slow_part(&scenario));
    return scenario;
}

const char *members_of(const random_scenario *scenario)
{
    return TEXT("'gpus': %d, 'ranks_per_node': %d, %s%s%s'slow': [%s], ", scenario->gpus,
                scenario->ranks_per_node, scenario->platform, scenario->comm, scenario->workload,
                scenario->slow);
}
