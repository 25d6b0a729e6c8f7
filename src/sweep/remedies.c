#include "sweep/remedies.h"

#include "base/checked.h"
#include "workload/search_axes.h"

#include <inttypes.h>

enum { MOST_RUNGS = 4, WIDEST_SPLIT = 8 };

/* Multiples of the present value that divide `whole`, each at least twice the one before. */
static ss_integers growing(ss_pool *pool, int64_t present, int64_t whole, int64_t most)
{
    ss_integers values = {0}, divisors = ss_divisors_of(pool, whole);
    for (int64_t i = 0; i < divisors.count && divisors.items[i] <= most; i++) {
        int64_t value = divisors.items[i], last = values.count > 0 ? *SS_LAST(values) : present;
        if (value > present && value % present == 0 && (value >= 2 * last || value == whole))
            SS_PUSH(pool, values, value);
    }
    return values;
}

static int64_t data_ranks(const ss_row *row)
{
    return (int64_t)(ss_row_number(row, SS_COLUMN_N_SHARDS) *
                     ss_row_number(row, SS_COLUMN_N_REPLICAS));
}

static ss_integers more_shards(const ss_scenario *scenario, const ss_row *row, ss_key key)
{
    (void)key;
    return growing(scenario->pool, (int64_t)ss_row_number(row, SS_COLUMN_N_SHARDS), data_ranks(row),
                   INT64_MAX);
}

static ss_integers wider_split(const ss_scenario *scenario, const ss_row *row, ss_key key)
{
    int64_t present = ss_max(1, ss_int(scenario, key));
    return growing(scenario->pool, present, present * data_ranks(row), present * WIDEST_SPLIT);
}

static ss_integers more_expert_ranks(const ss_scenario *scenario, const ss_row *row, ss_key key)
{
    int64_t ranks =
        (int64_t)ss_row_number(row, SS_COLUMN_GPUS) / ss_max(1, ss_int(scenario, SS_KEY_PP));
    int64_t experts = ss_max(1, ss_int(scenario, SS_KEY_EXPERTS));
    return growing(scenario->pool, ss_max(1, ss_int(scenario, key)), ss_gcd(ranks, experts),
                   INT64_MAX);
}

static ss_integers smaller_batches(const ss_scenario *scenario, const ss_row *row, ss_key key)
{
    (void)row;
    int64_t present = ss_max(1, ss_int(scenario, key));
    ss_integers values = growing(scenario->pool, 1, present, INT64_MAX);
    for (int64_t i = 0; i < values.count; i++)
        values.items[i] = present / values.items[i];
    return values;
}

/* A row has either `values`, or a function that gives numbers. */
static const struct {
    ss_key key;
    bool loses_precision;
    const char *values[MOST_RUNGS + 1];
    ss_integers (*numbers)(const ss_scenario *scenario, const ss_row *row, ss_key key);
} table[] = {
    {SS_KEY_IMPLEMENTATION, .values = {"fused"}},
    {SS_KEY_BUCKET_VIEW, .values = {"true"}},
    {SS_KEY_SEQUENCE_PARALLEL, .values = {"true"}},
    {SS_KEY_N_SHARDS, .numbers = more_shards},
    {SS_KEY_DP, .values = {"zero1", "zero2", "zero3", "fsdp2 n_shards=-1"}},
    {SS_KEY_RESHARD_AFTER_FORWARD, .values = {"true"}},
    {SS_KEY_RESHARD_AFTER_BACKWARD, .values = {"true"}},
    {SS_KEY_ACCUMULATE, .values = {"sync"}},
    {SS_KEY_FLASH_ATTENTION, .values = {"true"}},
    {SS_KEY_LOSS_CHUNKS, .values = {"4", "16"}},
    {SS_KEY_MICRO_BATCH, .numbers = smaller_batches},
    {SS_KEY_STATE_DTYPE, .values = {"bf16", "int8"}, .loses_precision = true},
    {SS_KEY_RECOMPUTE, .values = {"attention", "save_qkv", "op", "full"}},
    {SS_KEY_FROZEN_DTYPE, .values = {"int8", "nf4"}, .loses_precision = true},
    {SS_KEY_DTYPE, .values = {"bf16"}, .loses_precision = true},
    {SS_KEY_EP, .numbers = more_expert_ranks},
    {SS_KEY_TP, .numbers = wider_split},
    {SS_KEY_CP, .numbers = wider_split},
    {SS_KEY_PP, .numbers = wider_split},
    {SS_KEY_SHARDING, .values = {"auto"}},
    {SS_KEY_KERNEL, .values = {"fused_uvm_caching", "fused_uvm"}},
    {SS_KEY_OFFLOAD_ACTIVATIONS, .values = {"true"}},
    {SS_KEY_OFFLOAD, .values = {"optimizer", "all"}},
};

/* DeepSpeed's users want another stage of ZeRO; the others have no ZeRO 2 or 3, but FSDP. */
static bool is_in_framework(const ss_scenario *scenario, ss_key key, const char *value)
{
    if (key == SS_KEY_RECOMPUTE)
        return !ss_framework_lacks(scenario, key, ss_find_word(ss_keys[key].type->words, value));
    if (ss_is(scenario, SS_KEY_FRAMEWORK, "deepspeed"))
        return !ss_starts_with(value, "fsdp");
    return !ss_equal(value, "zero2") && !ss_equal(value, "zero3");
}

ss_remedies ss_remedies_for(const ss_scenario *scenario, const ss_row *row)
{
    ss_pool *pool = scenario->pool;
    ss_remedies remedies = {0};
    for (int i = 0; i < SS_COUNT(table); i++) {
        const ss_key_info *key = &ss_keys[table[i].key];
        if ((key->serves & SS_SERVES_WORKLOAD(scenario->workload)) == 0)
            continue;
        ss_remedy remedy = {.loses_precision = table[i].loses_precision};
        for (const char *const *value = table[i].values; *value != NULL; value++)
            if (is_in_framework(scenario, table[i].key, *value))
                SS_PUSH(pool, remedy.rungs, ss_format(pool, "%s=%s", key->path, *value));
        ss_integers numbers = table[i].numbers != NULL
                                  ? table[i].numbers(scenario, row, table[i].key)
                                  : (ss_integers){0};
        for (int64_t n = 0; n < numbers.count; n++)
            SS_PUSH(pool, remedy.rungs,
                    ss_format(pool, "%s=%" PRId64, key->path, numbers.items[n]));
        SS_PUSH(pool, remedies, remedy);
    }
    return remedies;
}
