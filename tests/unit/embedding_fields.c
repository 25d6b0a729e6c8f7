/* A table's own type and features, and TorchRec's names. */
#include "textbook.h"
#include "vectors.h"

#define BATCH 384.0

static const char *with_table(const char *fields, const char *more)
{
    return TEXT(MEMORY_BOUND
                "'gpus': 8, 'ranks_per_node': 4, 'train.micro_batch': 384, 'model': {'type': "
                "'embedding', 'tables': [{'num_embeddings': 80000, 'embedding_dim': 256, %s}]}, %s",
                fields, more);
}

static const cJSON *first_shard(const char *fields, const char *more)
{
    return ss_json_get(planned(with_table(fields, more), 0), "shards")->child;
}

TEST(a_table_has_its_own_type)
{
    /* A rank has 10,000 rows, and Adagrad a state for each weight. */
    results half = simulate(with_table("'data_type': 'FP16'", "'optimizer.name': 'adagrad'"));
    CHECK_EQUAL(VALUE(half, PARAM), 10000 * 256 * 2);
    CHECK_TRANSFERS(planned(with_table("'dtype': 'bf16'", ""), 0), 1, 8 * BATCH * 256 * 2,
                    .op = "reduce_scatter");
    results quantized = simulate(with_table("'dtype': 'INT4'", "'forward_only': true"));
    CHECK_EQUAL(VALUE(quantized, PARAM), 10000 * (128 + 4));
}

TEST(each_feature_has_its_ids_and_its_output)
{
    use_constants("");
    const char *const forms[] = {
        "'feature_names': ['a', 'b', 'c'], 'pooling_factor': 4, 'pooling': 'SUM'",
        "'feature_names': '[a, b, c]', 'pooling': 4", "'features': 3, 'pooling': 4",
        "'pooling_factors': [1, 2, 9]"};
    for (int i = 0; i < SS_COUNT(forms); i++) {
        const cJSON *rank = planned(with_table(forms[i], ""), 0);
        CHECK_SAME(MEMORY_TRAFFIC(rank, .work = "forward"),
                   BATCH * (12 * (8 + 256 * 4) + 8 * 3 * 256 * 4));
        CHECK_EQUAL(plan_of(with_table(forms[i], "'model.dense': [1]"))->parameters,
                    80000 * 256 + 3 * 256 + 1);
    }
}

TEST(the_planners_abbreviations_name_the_seven_types)
{
    const char *const names[][2] = {{"DP", "data_parallel"},    {"TW", "table_wise"},
                                    {"rw", "row_wise"},         {"CW", "column_wise"},
                                    {"TWRW", "table_row_wise"}, {"TWCW", "table_column_wise"},
                                    {"GRID", "grid_shard"},     {"TABLE_WISE", "table_wise"}};
    for (int i = 0; i < SS_COUNT(names); i++) {
        CHECK_TEXT(text_in(first_shard(TEXT("'sharding_type': '%s'", names[i][0]), ""), "sharding"),
                   names[i][1]);
        CHECK_TEXT(
            text_in(first_shard("", TEXT("'model.sharding': '%s'", names[i][0])), "sharding"),
            names[i][1]);
    }
    CHECK_TEXT(text_in(first_shard("'compute_kernel': 'QUANT_UVM'", ""), "kernel"), "fused_uvm");
}

TEST(a_table_that_contradicts_itself_is_refused)
{
    const char *const cases[][2] = {
        {"'rows': 5", "\"num_embeddings\" and \"rows\" mean the same"},
        {"'features': 2, 'pooling_factors': [1, 2, 3]", "pooling_factors has 3 entries"},
        {"'dtype': 'int8'", "cannot be trained"}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        if (CHECK(is_refused(with_table(cases[i][0], ""))))
            CHECK_CONTAINS(error.message, cases[i][1]);
}
