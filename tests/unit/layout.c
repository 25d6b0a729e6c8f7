/* Where ranks stand, and how evenly they are loaded. */
#include "vectors.h"

#include "results/imbalance.h"

TEST(ranks_fill_replicas_row_by_row)
{
    static const char *const fields[] = {
        "replica_idx",  "shard_idx",       "dp_sibling_ranks",    "mp_sibling_ranks",
        "replica_root", "is_replica_root", "is_in_first_replica", "is_logging_rank"};
    FOR_EACH_CASE (vector, "layout") {
        const ss_plan *plan =
            plan_of(TEXT("'platform': 'dgx-h100', 'collective': {'op': 'all_reduce', 'bytes': 8}, "
                         "'gpus': %s, 'n_shards': %s",
                         json_in(vector.input, "total_gpus"), json_in(vector.input, "n_shards")));
        const cJSON *rank = rank_json(plan, int_in(vector.input, "my_rank"));
        CHECK_EQUAL(ss_axis_named(&plan->mesh, "replica").count,
                    int_in(vector.expected, "n_replicas"));
        for (int i = 0; i < SS_COUNT(fields); i++)
            CHECK_TEXT(json_in(rank, fields[i]), json_in(vector.expected, fields[i]));
    }
}

TEST(a_partly_used_node_lists_only_ranks_that_exist)
{
    const ss_plan *plan = plan_of(
        "'platform': 'dgx-h100', 'collective': {'op': 'all_reduce', 'bytes': 8}, 'gpus': 11");
    CHECK_TEXT(json_in(rank_json(plan, 9), "ranks_on_my_node"), "[8,9,10]");
}

TEST(imbalance_equals_that_of_torchrec)
{
    static const char *const names[SS_STATISTIC_COUNT] = {[SS_TOTAL_VARIATION] = "total_variation",
                                                          [SS_TOTAL_DISTANCE] = "total_distance",
                                                          [SS_CHI_DIVERGENCE] = "chi2_normalized",
                                                          [SS_KL_DIVERGENCE] = "kl_normalized",
                                                          [SS_CHI_RAW] = "chi1",
                                                          [SS_KL_RAW] = "kl"};
    FOR_EACH_CASE (vector, "imbalance") {
        ss_reals loads = {0};
        SS_JSON_EACH (value, ss_json_get(vector.input, "values"))
            SS_PUSH(pool, loads, value->valuedouble);
        ss_imbalance imbalance = ss_imbalance_of(loads.items, loads.count, 1);
        for (int i = 0; i < SS_STATISTIC_COUNT; i++)
            if (names[i] != NULL)
                CHECK_WITHIN(imbalance.of[i], real_in(vector.expected, names[i]), 1e-9);
    }
}

static void check_imbalance(const double *loads, int64_t count, double max_over_mean,
                            double divergence)
{
    ss_imbalance imbalance = ss_imbalance_of(loads, count, 1);
    CHECK_WITHIN(imbalance.of[SS_MAX_OVER_MEAN], max_over_mean, 1e-12);
    CHECK_WITHIN(imbalance.of[SS_CHI_DIVERGENCE], divergence, 1e-12);
    CHECK_WITHIN(imbalance.of[SS_KL_DIVERGENCE], divergence, 1e-12);
}

TEST(imbalance_is_readable_at_its_extremes)
{
    check_imbalance((double[]){4, 0, 0, 0}, 4, 4, 1);
    check_imbalance((double[]){1, 1, 1, 1}, 4, 1, 0);
    check_imbalance((double[]){7}, 1, 1, 0);
    check_imbalance((double[]){0, 0, 0}, 3, 1, 0);
    check_imbalance((double[]){1e308, 1e308}, 2, 1, 0);
}
