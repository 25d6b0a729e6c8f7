/* Embedding tables against TorchRec's planner. */
#include "random.h"
#include "vectors.h"

#include "io/text.h"
#include "workload/embedding/partition.h"

#include <math.h>

static ss_sharding sharding_in(const cJSON *object)
{
    return (ss_sharding)choice_of(SS_KEY_SHARDING, text_in(object, "type"));
}

static ss_table table_of(const cJSON *input)
{
    int64_t min_width = int_in(input, "min_width");
    return (ss_table){.rows = int_in(input, "rows"),
                      .dim = int_in(input, "dim"),
                      .min_width = min_width > 0 ? min_width : 128,
                      .element_bytes = ss_json_int(input, "elem_bytes", 4),
                      .features = 1,
                      .pooling = ss_json_real(input, "pooling", 1),
                      .cache_ratio = ss_json_real(input, "cache_ratio", 0.2),
                      .sharding = sharding_in(input),
                      .kernel = (ss_table_kernel)choice_of(SS_KEY_KERNEL,
                                                           ss_json_text(input, "kernel", "fused"))};
}

static ss_table_setting setting_of(const cJSON *input)
{
    const char *optimizer = text_in(input, "optimizer");
    return (ss_table_setting){.world = int_in(input, "world_size"),
                              .local = int_in(input, "local_size"),
                              .batch = ss_json_int(input, "batch", 1),
                              .states_per_element =
                                  ss_equal(optimizer, "adam") ? 2 : ss_equal(optimizer, "adagrad"),
                              .states_per_row = ss_equal(optimizer, "rowwise_adagrad")};
}

TEST(tables_are_cut_as_torchrec_cuts_them)
{
    FOR_EACH_CASE (vector, "embedding_shards") {
        ss_table table = table_of(vector.input);
        ss_table_setting setting = setting_of(vector.input);
        ss_table_shards shards = ss_table_cut(pool, &table, &setting);
        ss_shapes sizes = {0}, offsets = {0};
        for (const ss_table_shard *shard = shards.items; shard < shards.items + shards.count;
             shard++) {
            SS_PUSH(pool, sizes, SS_SHAPE(shard->rows.length, shard->columns.length));
            SS_PUSH(pool, offsets, SS_SHAPE(shard->rows.start, shard->columns.start));
        }
        CHECK_TEXT(shapes_text(&sizes), json_in(vector.expected, "sizes"));
        CHECK_TEXT(shapes_text(&offsets), json_in(vector.expected, "offsets"));
    }
}

/*
 * TorchRec's estimator leaves out a replicated table's gradient, and gives a column shard only its
 * share of a row's one state. (The cases have no such shard outside HBM.)
 */
static double uncounted_bytes(const ss_table *table, const ss_table_setting *setting,
                              const ss_table_shard *shard)
{
    double column_bytes = (double)(shard->rows.length * table->element_bytes),
           width = (double)shard->columns.length;
    return (table->sharding == SS_DATA_PARALLEL ? column_bytes * width : 0) +
           (double)setting->states_per_row * column_bytes * (1 - width / (double)table->dim);
}

TEST(shards_cost_what_torchrec_estimates_less_its_faults)
{
    FOR_EACH_CASE (vector, "embedding_cost") {
        ss_table table = table_of(vector.input);
        ss_table_setting setting = setting_of(vector.input);
        ss_table_shards shards = ss_table_cut(pool, &table, &setting);
        CHECK_EQUAL(shards.count, cJSON_GetArraySize(ss_json_get(vector.expected, "hbm")));
        for (int64_t i = 0; i < shards.count; i++) {
            const ss_table_shard *shard = &shards.items[i];
            /* TorchRec rounds a cache's size once more, and charges empty shards for lookups. */
            CHECK_WITHIN((double)ss_shard_hbm_bytes(shard),
                         item_in(vector.expected, "hbm", i) +
                             uncounted_bytes(&table, &setting, shard),
                         table.kernel == SS_FUSED_UVM_CACHING ? 2 : 0);
            CHECK_EQUAL(shard->ddr_bytes, item_in(vector.expected, "ddr", i));
            CHECK_CLOSE(ss_shard_forward_bytes(&table, shard),
                        shard->rows.length > 0 ? item_in(vector.expected, "forward_bytes", i) : 0,
                        1e-9);
        }
    }
}

/* A shard is [hbm, ddr, time]. */
static ss_cut_table cut_table_of(const cJSON *json)
{
    ss_cut_table table = {.sharding = sharding_in(json)};
    SS_JSON_EACH (shard, ss_json_get(json, "shards")) {
        const cJSON *hbm = shard->child;
        SS_PUSH(pool, table.shards,
                (ss_table_shard){.weight_bytes = (int64_t)hbm->valuedouble,
                                 .ddr_bytes = (int64_t)hbm->next->valuedouble,
                                 .time_s = hbm->next->next->valuedouble});
    }
    return table;
}

TEST(shards_are_placed_as_torchrec_places_them)
{
    FOR_EACH_CASE (vector, "embedding_partition") {
        const cJSON *input = vector.input;
        ss_table_room devices = {int_in(input, "world_size"), int_in(input, "local_size"),
                                 int_in(input, "hbm_cap"), int_in(input, "ddr_cap"),
                                 ss_equal(text_in(input, "sort_by"), "perf")};
        SS_VECTOR(ss_cut_table) tables = {0};
        SS_JSON_EACH (table, ss_json_get(input, "tables"))
            SS_PUSH(pool, tables, cut_table_of(table));
        CHECK((ss_partition(tables.items, tables.count, &devices) >= 0) ==
              expects_refusal(&vector));
        for (int i = 0; !expects_refusal(&vector) && i < tables.count; i++) {
            ss_integers ranks = ss_json_integers(
                pool, cJSON_GetArrayItem(ss_json_get(vector.expected, "ranks"), i));
            for (int64_t shard = 0; shard < ranks.count; shard++)
                CHECK_EQUAL(tables.items[i].shards.items[shard].rank, ranks.items[shard]);
        }
    }
}

static const char *sharding_name(ss_sharding sharding)
{
    return ss_keys[SS_KEY_SHARDING].type->words[sharding];
}

TEST(a_table_too_large_is_named_and_still_planned)
{
    double table_bytes = 4e9 * 128 * 4;
    for (ss_sharding sharding = 0; sharding < SS_AUTO_SHARDING; sharding++) {
        results run = simulate(TEXT("'platform': 'dgx-h100', 'model': {'type': 'embedding', "
                                    "'sharding': '%s', 'tables': [{'name': 'small', 'rows': 10, "
                                    "'dim': 128}, {'name': 'clicks', 'rows': 4e9, 'dim': 128}]}",
                                    sharding_name(sharding)));
        CHECK_TEXT(CELL(run, STATUS), "oom");
        CHECK_CONTAINS(CELL(run, MESSAGE), "clicks");
        CHECK_AT_MOST(table_bytes / 8, VALUE(run, PARAM));
    }
}

static const char *random_tables(void)
{
    ss_buffer text = ss_buffer_new(pool);
    ss_append(&text, "'platform': 'dgx-a100', 'model': {'type': 'embedding', 'dense': [256, 1], "
                     "'min_width': 32, 'tables': [");
    for (int table = NUMBER(1, 4, 12); table > 0; table--) {
        ss_appendf(&text, "{'rows': %d, ", NUMBER(10, 5000, 1000000, 40000000));
        ss_appendf(&text, "'dim': %d, ", NUMBER(32, 128, 256));
        ss_appendf(&text, "'pooling': %d}, ", NUMBER(1, 5, 100));
    }
    ss_appendf(&text, "]}, 'gpus': %d, ", NUMBER(2, 8, 16));
    ss_appendf(&text, "'train.micro_batch': %d, ", NUMBER(64, 4096));
    return text.bytes;
}

TEST(auto_is_never_slower_than_a_single_type_that_fits)
{
    FOR_EACH_SEED (10) {
        const char *start = random_tables();
        double best_s = INFINITY;
        for (ss_sharding sharding = 0; sharding <= SS_AUTO_SHARDING; sharding++) {
            results run =
                simulate(TEXT("%s'model.sharding': '%s'", start, sharding_name(sharding)));
            double time_s = ss_equal(CELL(run, STATUS), "ok") ? VALUE(run, TIME) : INFINITY;
            if (sharding == SS_AUTO_SHARDING)
                CHECK_AT_MOST(time_s, best_s);
            best_s = fmin(best_s, time_s);
        }
    }
}
