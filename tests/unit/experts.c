/* Mixtures of experts: their parameters, work, traffic and imbalance. */
#include "textbook.h"

#include <math.h>

#define EXPERTS 16.0
#define TOP_K 4.0
#define EXPERT_FFN 512.0
#define EXPERT_WEIGHTS (3 * HIDDEN * EXPERT_FFN)
#define MIXTURE(experts, top_k)                                               \
    COMPUTE_BOUND LLAMA "'model.experts': " experts ", 'model.top_k': " top_k \
                        ", 'model.expert_ffn': 512, "
#define START MIXTURE("16", "4")
#define MEGATRON "'train.framework': 'megatron-core', "

/* One copy of each token for each of its experts, in bf16. */
#define COPIES_BYTES (TOP_K * TOKENS * HIDDEN * 2)

TEST(parameters_and_flops_count_all_experts_and_the_chosen_ones)
{
    use_constants("");
    double dense_mlp = 3 * HIDDEN * FFN, router = EXPERTS * HIDDEN, shared = 3 * HIDDEN * 256;
    const char *members = START "'gpus': 1, 'model.dense_layers': 1, 'model.shared_ffn': 256";
    const ss_plan *plan = plan_of(members);
    CHECK_EQUAL(plan->parameters,
                PARAMETERS + 3 * (EXPERTS * EXPERT_WEIGHTS + router + shared - dense_mlp));
    CHECK_EQUAL(plan->parameters - plan->active_parameters, 3 * (EXPERTS - TOP_K) * EXPERT_WEIGHTS);
    CHECK_SAME(FLOPS(planned(START "'gpus': 1", 0), .phase = "forward") -
                   FLOPS(planned(MIXTURE("16", "8") "'gpus': 1", 0), .phase = "forward"),
               -2 * LAYERS * TOKENS * TOP_K * EXPERT_WEIGHTS);
}

TEST(latent_attention_and_mtp_have_their_weights)
{
    double q = 384, c = 128, r = 64, d = HIDDEN / HEADS;
    double latent = HIDDEN * q + q + q * HEADS * (d + r) + HIDDEN * (c + r) + c + 2 * HEADS * c * d;
    int64_t plain = plan_of(START "'gpus': 1")->parameters;
    CHECK_EQUAL(plan_of(START "'gpus': 1, 'model.kv_heads': 8, 'model.kv_rank': 128, "
                              "'model.q_rank': 384, 'model.rope_dim': 64")
                        ->parameters -
                    plain,
                LAYERS * (latent - QKV_WEIGHTS));
    double layer = ((double)plain - ROOT_PARAMETERS) / LAYERS;
    CHECK_WITHIN((double)(plan_of(START "'gpus': 1, 'model.mtp_layers': 1")->parameters - plain),
                 layer + 2 * HIDDEN * HIDDEN, 3 * HIDDEN); /* and some norms */
}

TEST(tokens_go_out_and_back_in_both_passes)
{
    const cJSON *rank = planned(START "'gpus': 8, 'n_shards': 8, 'ep': 4", 6);
    CHECK_TRANSFERS(rank, 2 * LAYERS, COPIES_BYTES, .phase = "backward", .op = "all_to_all",
                    .group = "[4,5,6,7]");
    CHECK_TRANSFERS(rank, 2 * LAYERS, COPIES_BYTES, .op = "all_to_all", .name = "to experts");
    CHECK_EQUAL(OPS(rank, .phase = "forward", .op = "all_to_all").bytes,
                LAYERS * (2 * COPIES_BYTES + 8 * EXPERTS));
    const cJSON *redone =
        planned(START "'gpus': 8, 'n_shards': 8, 'ep': 4, 'train.recompute': ['moe']", 6);
    CHECK_TRANSFERS(redone, 3 * LAYERS, COPIES_BYTES, .op = "all_to_all", .name = "from experts");
}

TEST(experts_are_reduced_only_among_the_ranks_that_hold_the_same)
{
    const cJSON *sharded = planned(START "'gpus': 8, 'n_shards': 8, 'ep': 4", 6);
    CHECK_TRANSFERS(sharded, LAYERS, 4 * EXPERTS / 4 * EXPERT_WEIGHTS, .op = "reduce_scatter",
                    .group = "[2,6]");
    const cJSON *folded = planned(START MEGATRON "'gpus': 16, 'tp': 2, 'ep': 4, 'etp': 2", 3);
    CHECK_EQUAL(OPS(folded, .op = "reduce_scatter", .group = "[3,11]").bytes,
                LAYERS * 4 * EXPERTS / 4 * EXPERT_WEIGHTS / 2);
    CHECK(OPS(folded, .op = "all_to_all", .group = "[1,3,5,7]").count > 0);
}

TEST(the_gathering_dispatcher_moves_every_token_to_every_rank)
{
    const cJSON *rank =
        planned(START MEGATRON "'gpus': 4, 'ep': 4, 'train.dispatcher': 'all_gather'", 0);
    CHECK_TRANSFERS(rank, LAYERS, 4 * TOKENS * HIDDEN * 2, .phase = "forward",
                    .op = "reduce_scatter");
    CHECK_EQUAL(OPS(rank, .op = "all_to_all").count, 0);
}

/* The chance that none of a token's experts is among so many. */
static double misses(double experts)
{
    double chance = 1;
    for (int i = 0; i < (int)TOP_K; i++)
        chance *= (EXPERTS - experts - i) / (EXPERTS - i);
    return chance;
}

/* Without replicas, what two micro-batches send beyond one is the exchanges. */
static double network_bytes(const char *members)
{
    const char *start = TEXT(START MEGATRON "'gpus': 16, 'ep': 16, %s", members);
    return VALUE(simulate(TEXT("%s'train.grad_accum': 2", start)), INTER_NODE) -
           VALUE(simulate(start), INTER_NODE);
}

TEST(deepep_crosses_the_network_once_for_each_node)
{
    double trips_bytes = 16 * 4 * LAYERS * TOKENS * HIDDEN * 2,
           deepep_bytes = trips_bytes * (1 - misses(EXPERTS / 2));
    CHECK_CLOSE(network_bytes(""), trips_bytes * TOP_K / 2, 0.01);
    CHECK_CLOSE(network_bytes("'train.dispatcher': 'deepep', "), deepep_bytes, 0.001);
    CHECK_CLOSE(network_bytes("'train.dispatcher': 'deepep', 'model.expert_groups': [1, 2], "),
                trips_bytes / 2, 0.001);
}

TEST(the_busiest_rank_sets_the_pace)
{
    use_constants("");
    const char *start = START MEGATRON "'platform.intra_bandwidth': 1e18, 'gpus': 4, 'ep': 4, ";
    results even = simulate(start), skewed = simulate(TEXT("%s'train.routing': 2.5", start));
    double experts_s = 6 * LAYERS * TOKENS * TOP_K * EXPERT_WEIGHTS / FLOPS_PER_S;
    CHECK_CLOSE(VALUE(skewed, TIME) - VALUE(even, TIME), 1.5 * experts_s, 0.02);
    CHECK_CLOSE(skewed.compute_s[0] - skewed.compute_s[3], (2.5 - 0.5) * experts_s, 0.02);
    CHECK_EQUAL(VALUE(skewed, SLOWEST_RANK), 0);
    /* Megatron keeps an expert's input and three inner tensors for each copy. */
    const char *deeper = TEXT("%s'model.layers': 8, ", start);
    double more_bytes = VALUE(simulate(TEXT("%s'train.routing': 2.5", deeper)), ACTIVATION) -
                        VALUE(simulate(deeper), ACTIVATION);
    CHECK_CLOSE(more_bytes - (VALUE(skewed, ACTIVATION) - VALUE(even, ACTIVATION)),
                1.5 * LAYERS * TOP_K * TOKENS * (2 * HIDDEN + 6 * EXPERT_FFN), 0.01);
}

TEST(a_capacity_pads_the_copies_and_spares_the_host_its_wait)
{
    const char *start = START MEGATRON "'gpus': 4, 'ep': 4, 'train.capacity_factor': 1.5, ";
    CHECK_TRANSFERS(planned(start, 0), LAYERS, 1.5 * COPIES_BYTES, .phase = "forward",
                    .name = "to experts");
    /* Half of forward's 150 launches follow the wait. Without it, the host's lead hides them. */
    use_constants("'operator_s': 1e-4, 'routing_operators': 300, 'sorting_operators': 0, "
                  "'expert_operators': 0");
    const char *narrow = COMPUTE_BOUND LLAMA MEGATRON
        "'model.experts': 16, 'model.top_k': 1, 'model.expert_ffn': 128, 'model.dense_layers': 1, "
        "'platform.intra_bandwidth': 1e18, 'gpus': 4, 'ep': 4, 'train.layer_operators': 0, ";
    double rows = TOKENS + 4 * 64, /* each local expert's last tile is half empty */
        experts_s = 2 * rows * 3 * HIDDEN * 128 / FLOPS_PER_S;
    CHECK_CLOSE(VALUE(simulate(narrow), HOST_BOUND) -
                    VALUE(simulate(TEXT("%s'train.capacity_factor': 1", narrow)), HOST_BOUND),
                (LAYERS - 1) * (75 * 1e-4 - experts_s), 1e-3);
}

TEST(overlap_hides_exchanges_behind_another_micro_batch)
{
    use_constants("");
    const char *start = START MEGATRON "'gpus': 4, 'ep': 4, 'train.grad_accum': 32, ";
    results plain = simulate(start), paired = simulate(TEXT("%s'train.ep_overlap': true", start));
    CHECK_CLOSE(VALUE(paired, COMPUTE), VALUE(plain, COMPUTE), 1e-6);
    CHECK_AT_MOST(VALUE(paired, EXPOSED_COMM), 0.5 * VALUE(plain, EXPOSED_COMM));
}

TEST(muon_treats_each_expert_as_matrices_of_its_own)
{
    use_constants("");
    double times_s[3];
    for (int i = 0; i < 3; i++)
        times_s[i] = VALUE(
            simulate(TEXT(
                MIXTURE("%d", "4") "'gpus': 1, 'train.dtype': 'bf16', 'optimizer.name': 'muon', "
                                   "'optimizer.max_preconditioner_dim': 8192",
                8 * (i + 1))),
            OPTIMIZER);
    /* Five Newton-Schulz steps on m x n, with m <= n, take 4mmn + 2mmm each. */
    double matrix_flops = 5 * (4 * HIDDEN + 2 * EXPERT_FFN) * EXPERT_FFN * EXPERT_FFN;
    CHECK_CLOSE(times_s[1] - times_s[0], 8 * LAYERS * 3 * matrix_flops / FLOPS_PER_S, 0.05);
    CHECK_CLOSE(times_s[2] - times_s[1], times_s[1] - times_s[0], 0.01);
}

TEST(impossible_layouts_of_experts_are_refused)
{
    static const char *const cases[][2] = {
        {"'gpus': 6, 'n_shards': 6, 'ep': 3", "16"},
        {"'gpus': 8, 'n_shards': 2, 'ep': 4", "ep"},

        {"'gpus': 2, 'n_shards': 2, 'ep': 2, 'train.routing': 3", "routing"}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        if (CHECK(is_refused(TEXT(START "%s", cases[i][0]))))
            CHECK_CONTAINS(error.message, cases[i][1]);
    CHECK(is_refused(MIXTURE("4", "5") "'gpus': 1"));
    CHECK_CONTAINS(plan_of(START MEGATRON "'gpus': 2, 'ep': 2, 'train.ep_overlap': true, "
                                          "'train.grad_accum': 2, 'train.recompute': 'full'")
                       ->refusal,
                   "ep_overlap");
}
