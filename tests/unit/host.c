/* The operators that the host issues. On a machine that is done at once, they are the step. */
#include "textbook.h"

#define INSTANT MACHINE("1e21", "1e21") "'platform.intra_bandwidth': 1e21, "
#define OPERATOR "'operator_s': 0.001, "
#define OPERATOR_S 0.001

typedef struct {
    const char *members;
    double operators;
} example;

static double operators_in_passes(const char *members)
{
    results run = simulate(TEXT(INSTANT "%s", members));
    return (VALUE(run, FORWARD) + VALUE(run, BACKWARD)) / OPERATOR_S;
}

static void check_layers(const example *layers, int count)
{
    for (int i = 0; i < count; i++) {
        const char *start =
            TEXT(LLAMA "'gpus': 2, 'train.layer_operators': 90, %s, ", layers[i].members);
        CHECK_WITHIN(operators_in_passes(TEXT("%s'model.layers': 5", start)) -
                         operators_in_passes(start),
                     layers[i].operators, 1e-3);
    }
}

TEST(a_layer_costs_the_host_more_with_tp_dtensor_and_recomputation)
{
    use_constants(OPERATOR
                  "'tp_operators': 30, 'dtensor_operators': 600,  "
                  "'checkpoint_operators': 2, 'selective_operators': 5, 'compiled_operators': 0.5");
    const example layers[] = {{"'tp': 1", 90},
                              {"'train.grad_accum': 50", 50 * 90},
                              {"'forward_only': true", 30},

                              {"'tp': 2", 90 + 30 + 600},
                              {"'tp': 2, 'train.dtensor': false", 90 + 30},
                              {"'tp': 2, 'train.compile': true", 0.5 * (90 + 30)},
                              {"'train.recompute': 'full'", 90 + 30 + 2 * 90},
                              {"'train.recompute': 'op'", 90 + 30 + 5 * 90},
                              {"'train.recompute': 'op', 'train.compile': true", 0.5 * (90 + 30)},
                              {"'train.cuda_graphs': 'attention'", 45},
                              {"'train.cuda_graphs': true, 'tp': 2", 0}};
    check_layers(layers, SS_COUNT(layers));
}

TEST(wrappers_cost_the_host_for_each_unit_or_each_of_its_nine_tensors)
{
    use_constants(OPERATOR "'fsdp1_operators': 120, 'fsdp2_operators': 150, "
                           "'column_cut_operators': 10, 'ddp_operators': 3");
    const example layers[] = {{"'train.dp': 'ddp'", 90 + 9 * 3},
                              {"'train.dp': 'fsdp1', 'n_shards': 2", 90 + 120},
                              {"'n_shards': 2", 90 + 150},
                              {"'n_shards': 2, 'shard_dim': 1", 90 + 150 + 9 * 10},
                              {"'n_shards': 2, 'forward_only': true", (90 + 150) / 3.0},
                              {"'n_shards': 2, 'train.cuda_graphs': true", 0}};
    check_layers(layers, SS_COUNT(layers));
}

#define TABLE "'gpus': 2, 'model': {'type': 'embedding', 'tables': [{'rows': 1000, 'dim': 64}]}, "

TEST(lookups_and_convolutions_cost_the_host_too)
{
    use_constants(OPERATOR "'lookup_operators': 300");
    CHECK_SAME(operators_in_passes(TABLE), 300);
    CHECK_SAME(operators_in_passes(TABLE "'train.grad_accum': 3"), 3 * 300);
    CHECK_WITHIN(operators_in_passes(TABLE "'train.cuda_graphs': true"), 0, 1e-3);
    use_constants(OPERATOR "'module_operators': 6, 'norm_passes': 3");
    /* One more linear layer and its activation. */
    CHECK_SAME(operators_in_passes(TABLE "'model.dense': [64, 32, 1]") -
                   operators_in_passes(TABLE "'model.dense': [64, 1]"),
               2 * 6);
    CHECK_SAME(operators_in_passes("'gpus': 1, 'model': {'type': 'conv', 'input': [1, 4, 8, 8], "
                                   "'input_grad': true, 'layers': ['norm', 'relu', 'pool']}"),
               3 * 6);
    CHECK(is_refused(INSTANT TABLE "'train.cuda_graphs': 'attention'"));
}

/* Four blocks, whose passes keep the GPU busy for 12 s, and whose updates take it no time. */
#define BLOCKS                                                                                    \
    MACHINE("1e18", "1e21")                                                                       \
    "'gpus': 1, 'model': {'type': 'tensors', 'units': [{'params': [[256, 1024]], 'flops': 1e18, " \
    "'repeat': 4}]}, "

static void check_updates(const example *updates, int count)
{
    for (int i = 0; i < count; i++)
        CHECK_WITHIN(VALUE(simulate(TEXT(BLOCKS "%s", updates[i].members)), OPTIMIZER) / OPERATOR_S,
                     updates[i].operators, 0.01);
}

/* Counted in Distributed Shampoo. */
TEST(shampoo_issues_17_operators_for_each_block)
{
    use_constants(OPERATOR);
    const example updates[] = {
        {"'optimizer.name': 'shampoo'", 4 * 17},
        {"'optimizer.name': 'shampoo', 'optimizer.max_preconditioner_dim': 256", 16 * 17},
        {"'optimizer.name': 'shampoo', 'optimizer.grafting': 'adam'", 4 * 18},
        {"'optimizer.name': 'soap'", 4 * 22},
        {"'optimizer.name': 'muon'", 4 * 22},
        {"'optimizer.name': 'muon', 'train.cuda_graphs': true", 0}};
    check_updates(updates, SS_COUNT(updates));
}

TEST(the_host_is_a_launch_queue_into_the_update_unless_a_refresh_stops_it)
{
    use_constants(OPERATOR "'launch_queue': 50");
    const example updates[] = {
        {"'optimizer.name': 'muon'", 4 * 22 - 50},
        {"'optimizer.name': 'adamw'", 0},
        {"'optimizer.name': 'shampoo'", 4 * 17},
        {"'optimizer.name': 'shampoo', 'optimizer.precondition_frequency': 10", 4 * 17 - 0.9 * 50}};
    check_updates(updates, SS_COUNT(updates));
    /* Passes that are bound by the host leave it no lead. */
    CHECK_SAME(VALUE(simulate(INSTANT "'gpus': 1, 'optimizer.name': 'muon', 'model': {'type': "
                                      "'tensors', 'units': [[[256, 1024]]]}"),
                     TIME),
               22 * OPERATOR_S);
}
