/* A recommendation model: sharded tables with their exchanges, and a dense part on every rank. */
#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "workload/embedding/table_plan.h"
#include "workload/search_axes.h"

#include <inttypes.h>

enum { TYPES = SS_AUTO_SHARDING, LENGTH_BYTES = 4, SIZE_BYTES = 8 };

/* The shards on one rank, summed by type. Eight-byte members only. */
typedef struct {
    int64_t features[TYPES]; /* each shard counts its table's */
    int64_t id_bytes[TYPES], output_bytes[TYPES];
    int64_t held_bytes[SS_MEMORY_KINDS], ddr_bytes;
    int64_t synced_bytes; /* weights that other groups hold too */
    ss_work lookups;
} rank_load;

typedef struct {
    ss_plan *plan;
    const ss_train_settings *train;
    ss_table_plan tables;
    rank_load *loads, total;
    ss_block_kind bottom, top;
    double flops;
} recommender;

static void add_linear(recommender *r, ss_block_kind *kind, int64_t in, int64_t out, bool has_bias)
{
    ss_plan *plan = r->plan;
    double batch = (double)r->train->micro_batch;
    ss_layer_work work =
        ss_linear(&plan->devices, batch, (double)in, (double)out, r->train->linear_dtype);
    double operators =
        plan->k->module_operators; /* a linear layer and its activation are two modules */
    const char *name = ss_format(plan->pool, "%" PRId64, kind->params.count);
    ss_params_add(&kind->params, plan->pool, name, SS_SHAPE(out, in));
    if (has_bias)
        ss_params_add(&kind->params, plan->pool, ss_format(plan->pool, "%s.bias", name),
                      SS_SHAPE(out));
    ss_ops_add(&kind->forward, plan->pool,
               ss_launched(plan, ss_kernel_op(SS_FORWARD_WORK, work.forward), operators));
    ss_ops_add(&kind->backward, plan->pool,
               ss_launched(plan, ss_kernel_op(SS_BACKWARD_WORK, ss_backward_of(&work)), operators));
    kind->saved_bytes =
        ss_add(kind->saved_bytes, ss_to_size(batch * (double)(in * r->train->element_bytes)));
    r->flops += 2 * batch * (double)in * (double)out;
}

/* Returns a generous figure for the memory that the dense part takes. */
static int64_t build_dense(recommender *r, const ss_tables *tables)
{
    const ss_scenario *scenario = r->plan->scenario;
    ss_integers bottom = ss_json_integers(r->plan->pool, ss_value(scenario, SS_KEY_BOTTOM));
    int64_t width = bottom.count > 0 ? *SS_LAST(bottom) : 0,
            rank = ss_int(scenario, SS_KEY_CROSS_RANK);
    for (int64_t i = 1; i < bottom.count; i++)
        add_linear(r, &r->bottom, bottom.items[i - 1], bottom.items[i], true);
    for (const ss_table *table = tables->items; table < tables->items + tables->count; table++)
        width += table->features * table->dim;
    for (int64_t i = 0; i < ss_int(scenario, SS_KEY_CROSS_LAYERS); i++) {
        add_linear(r, &r->top, width, rank, false);
        add_linear(r, &r->top, rank, width, true);
    }
    SS_JSON_EACH (next, ss_value(scenario, SS_KEY_DENSE)) {
        add_linear(r, &r->top, width, (int64_t)next->valuedouble, true);
        width = (int64_t)next->valuedouble;
    }
    r->plan->parameters =
        ss_add(ss_params_elements(&r->bottom.params), ss_params_elements(&r->top.params));
    /* Weights, their cast, gradients, buckets and two states. */
    return ss_add(ss_mul(r->plan->parameters, 6 * ss_dtype_bytes(r->train->stored_dtype)),
                  r->bottom.saved_bytes + r->top.saved_bytes);
}

static void add_to(int64_t *sum, int64_t more)
{
    *sum = ss_add(*sum, more);
}

static void add_shard(rank_load *load, const ss_table *table, const ss_table_shard *shard,
                      const recommender *r)
{
    load->features[table->sharding] += table->features;
    add_to(&load->id_bytes[table->sharding], shard->id_bytes);
    add_to(&load->output_bytes[table->sharding], shard->output_bytes);
    add_to(&load->held_bytes[SS_PARAM_MEMORY], shard->weight_bytes);
    add_to(&load->held_bytes[SS_GRAD_MEMORY], shard->grad_bytes);
    add_to(&load->held_bytes[SS_OPTIMIZER_MEMORY], shard->state_bytes);
    add_to(&load->held_bytes[SS_BUFFER_MEMORY], shard->io_bytes);
    add_to(&load->ddr_bytes, shard->ddr_bytes);
    if (table->sharding != SS_DATA_PARALLEL)
        add_to(&load->synced_bytes,
               ss_mul(shard->rows.length, ss_table_row_bytes(table, shard->columns.length)));
    load->lookups = ss_work_add(load->lookups, ss_lookup_work(r->plan, table, shard));
}

static void sum_loads(recommender *r)
{
    const ss_table_plan *tables = &r->tables;
    r->loads = SS_NEW(r->plan->pool, rank_load, tables->setting.world);
    for (int64_t t = 0; t < tables->count; t++)
        for (int64_t i = 0; i < tables->cuts[t].shards.count; i++) {
            const ss_table_shard *shard = &tables->cuts[t].shards.items[i];
            add_shard(&r->loads[shard->rank], &tables->tables[t], shard, r);
            add_shard(&r->total, &tables->tables[t], shard, r);
        }
}

/* The uneven exchanges of one type of table. */
typedef enum { LENGTHS, IDS, OUTPUTS, GRADIENTS } exchange;

static ss_op all_to_all(const recommender *r, ss_sharding type, exchange what, int64_t stride,
                        int64_t own_bytes, int64_t total_bytes)
{
    int64_t count = r->tables.setting.world / stride, even_bytes = ss_ceil_div(total_bytes, count);

    /* Samples are spread evenly; only the owners' side is not. */
    return ss_uneven_op(r->plan, SS_MODEL_STREAM, (ss_axis){stride, count},
                        SS_HASH_OF(type, what, stride), what == OUTPUTS ? own_bytes : even_bytes,
                        what == OUTPUTS ? even_bytes : own_bytes);
}

static void add_named(const recommender *r, ss_ops *ops, const char *name, ss_op op)
{
    op.name = name;
    ss_ops_add(ops, r->plan->pool, op);
}

static void add_id_exchange(const recommender *r, ss_ops *ops, const rank_load *load,
                            ss_sharding type)
{
    const ss_table_setting *s = &r->tables.setting;
    int64_t length_bytes = ss_mul(s->batch * LENGTH_BYTES, s->world);
    add_named(r, ops, "sizes",
              ss_collective_op(r->plan, SS_MODEL_STREAM, (ss_axis){1, s->world}, SS_ALL_TO_ALL,
                               s->world * SIZE_BYTES));
    add_named(r, ops, "lengths",
              all_to_all(r, type, LENGTHS, 1, ss_mul(load->features[type], length_bytes),
                         ss_mul(r->total.features[type], length_bytes)));
    add_named(r, ops, "ids",
              all_to_all(r, type, IDS, 1, load->id_bytes[type], r->total.id_bytes[type]));
}

/* Ranks that share a table's rows sum their outputs; then each sample's go to its rank. */
static void add_output_exchange(const recommender *r, ss_ops *ops, const rank_load *load,
                                ss_sharding type, bool is_backward)
{
    const ss_table_setting *s = &r->tables.setting;
    int64_t sharers = type == SS_ROW_WISE                                  ? s->world
                      : type == SS_TABLE_ROW_WISE || type == SS_GRID_SHARD ? s->local
                                                                           : 1;
    const char *name = ss_keys[SS_KEY_SHARDING].type->words[type];
    ss_op sum =
        ss_collective_op(r->plan, SS_MODEL_STREAM, (ss_axis){1, sharers},
                         is_backward ? SS_ALL_GATHER : SS_REDUCE_SCATTER, load->output_bytes[type]);
    ss_op spread = all_to_all(r, type, is_backward ? GRADIENTS : OUTPUTS, sharers,
                              load->output_bytes[type] / sharers,
                              r->total.output_bytes[type] / sharers / sharers);
    add_named(r, ops, name, is_backward ? spread : sum);
    add_named(r, ops, name, is_backward ? sum : spread);
}

static void add_closing(const recommender *r, ss_local_model *model, const rank_load *load)
{
    ss_plan *plan = r->plan;

    int64_t dense_bytes = load->held_bytes[SS_GRAD_MEMORY];
    add_named(r, &model->closing, "data_parallel",
              ss_collective_op(plan, SS_COMPUTE_STREAM, (ss_axis){1, plan->mesh.ranks},
                               SS_ALL_REDUCE, dense_bytes));
    add_named(r, &model->closing, "data_parallel",
              ss_kernel_op(SS_OPTIMIZER_WORK, ss_copy(&plan->devices, 5 * (double)dense_bytes)));
    /* Fused kernels keep no gradient, so the groups average the weights themselves. */
    add_named(r, &model->closing, "tables",
              ss_collective_op(plan, SS_COMPUTE_STREAM, ss_axis_named(&plan->mesh, "replica"),
                               SS_ALL_REDUCE, load->synced_bytes));
}

/* The outputs travel while the bottom MLP runs, and so do their gradients. */
static void fill_model(ss_local_model *model, const recommender *r, const rank_load *load)
{
    ss_pool *pool = r->plan->pool;

    ss_block_kind *lookup = SS_NEW(pool, ss_block_kind, 1),
                  *arrival = SS_NEW(pool, ss_block_kind, 1);
    add_named(r, &lookup->forward, "inputs", ss_host_op(r->plan, r->plan->k->lookup_operators));
    for (ss_sharding type = SS_TABLE_WISE; type < SS_AUTO_SHARDING; type++)
        if (r->total.features[type] > 0)
            add_id_exchange(r, &lookup->forward, load, type);
    ss_ops_join(&lookup->forward, pool);
    SS_PUSH(pool, lookup->forward,
            (ss_op){.kind = SS_HOST_SYNC}); /* the host needs the ids' sizes */
    ss_ops_add(&lookup->forward, pool, ss_kernel_op(SS_FORWARD_WORK, load->lookups));
    for (ss_sharding type = SS_TABLE_WISE; type < SS_AUTO_SHARDING; type++)
        if (r->total.features[type] > 0) {
            add_output_exchange(r, &lookup->forward, load, type, false);
            add_output_exchange(r, &arrival->backward, load, type, true);
        }
    ss_ops_join(&arrival->forward, pool);
    ss_ops_join(&lookup->backward, pool);
    ss_ops_add(&lookup->backward, pool,
               ss_kernel_op(SS_BACKWARD_WORK, ss_work_times(2, load->lookups)));

    ss_add_block(model, "lookup", lookup);
    ss_add_block(model, "bottom", &r->bottom);
    ss_add_block(model, "outputs", arrival);
    ss_add_block(model, "dense", &r->top);
    memcpy(model->held_bytes, load->held_bytes, sizeof model->held_bytes);
    model->held_bytes[SS_GRAD_MEMORY] *= r->train->is_training;
    model->ddr_bytes = load->ddr_bytes;
    add_closing(r, model, load);
}

static void describe(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank)
{
    const ss_table_plan *tables =
        &((const recommender *)((const ss_training *)plan->state)->own)->tables;
    for (int64_t t = 0; t < tables->count; t++)
        for (int64_t i = 0; i < tables->cuts[t].shards.count; i++) {
            const ss_table_shard *shard = &tables->cuts[t].shards.items[i];
            const ss_table *table = &tables->tables[t];
            if (shard->rank != rank % tables->setting.world)
                continue;
            cJSON *item = ss_describe_shard(json, table->name,
                                            &SS_SHAPE(shard->rows.length, shard->columns.length),
                                            &SS_SHAPE(shard->rows.start, shard->columns.start));
            cJSON_AddStringToObject(item, "sharding",
                                    ss_keys[SS_KEY_SHARDING].type->words[table->sharding]);
            cJSON_AddStringToObject(item, "kernel",
                                    ss_keys[SS_KEY_KERNEL].type->words[table->kernel]);
            ss_json_add_int(item, "hbm_bytes", ss_shard_hbm_bytes(shard));
            ss_json_add_int(item, "ddr_bytes", shard->ddr_bytes);
        }
    ss_describe_training(json, pool, plan, rank);
}

static void review_keys(const ss_scenario *s)
{
    SS_KEYS_NEED(s, ss_int(s, SS_KEY_CROSS_LAYERS) > 0, "model.cross_layers above 0",
                 SS_KEY_CROSS_RANK);
    bool has_dense = ss_int(s, SS_KEY_CROSS_LAYERS) > 0 ||
                     cJSON_GetArraySize(ss_value(s, SS_KEY_DENSE)) > 0 ||
                     ss_value(s, SS_KEY_BOTTOM) != NULL;
    SS_KEYS_NEED(s, has_dense, "a dense part", SS_KEY_DP, SS_KEY_PARAM_DTYPE, SS_KEY_REDUCE_DTYPE,
                 SS_KEY_BUCKET_CAP_MB, SS_KEY_BUCKET_VIEW, SS_KEY_FIND_UNUSED,
                 SS_KEY_OVERLAP_GRAD_REDUCE, SS_KEY_ACCUMULATE);
}

/* Ranks with equal loads share a model. */
static void add_models(ss_training *training, const recommender *r)
{
    int64_t world = r->tables.setting.world;
    ss_map model_of_load = {0};
    for (int64_t rank = 0; rank < world; rank++) {
        int64_t model = ss_map_intern(r->plan->pool, &model_of_load,
                                      ss_hash_words(0, &r->loads[rank], sizeof(rank_load)),
                                      training->models.count);
        if (model == training->models.count)
            fill_model(ss_training_add_model(training), r, &r->loads[rank]);
        for (int64_t copy = rank; copy < r->plan->mesh.ranks; copy += world)
            training->model_of[copy] = (int32_t)model;
    }
}

static int plan_embeddings(ss_plan *plan, ss_error *err)
{
    SS_TRY(ss_require(plan->scenario, SS_KEY_TABLES, err));
    ss_derive(plan->scenario, SS_KEY_N_SHARDS, (double)plan->cluster->ranks);
    SS_TRY(ss_plan_set_plain_mesh(plan, err));
    ss_training *training;
    SS_TRY(ss_training_new(&training, plan,
                           (ss_training_ranks){{.ranks = {1, plan->mesh.ranks}}, plan->mesh.ranks},
                           err));
    recommender *r = SS_NEW(plan->pool, recommender, 1);
    *r = (recommender){.plan = plan, .train = &training->settings};
    training->own = r;
    ss_tables tables;
    SS_TRY(ss_tables_read(&tables, plan->scenario, err));
    SS_TRY(ss_table_plan_make(&r->tables, training, tables, build_dense(r, &tables), err));
    sum_loads(r);
    add_models(training, r);
    review_keys(plan->scenario);
    return ss_training_finish(training, r->flops, err);
}

/* `auto` tries each single type too, so no other needs a layout of its own. */
static ss_integers shardings(ss_pool *pool, const ss_search_place *place)
{
    bool is_open =
        !ss_given(place->scenario, SS_KEY_SHARD_DIM) && ss_tables_lack_sharding(place->scenario);
    ss_integers words = {0};
    SS_PUSH(pool, words, is_open ? SS_AUTO_SHARDING : SS_AS_IN_SCENARIO);
    return words;
}

static const ss_search_axis search_axes[] = {
    {.key = SS_KEY_MICRO_BATCH, .values = ss_micro_batches},
    {.key = SS_KEY_SHARDING, .values = shardings, .is_word = true},
    {0}};

const ss_workload_kind ss_workload_embedding = {.plan = plan_embeddings,
                                                .describe = describe,
                                                .search_axes = search_axes,
                                                .unmeasured = "embedding tables",
                                                .why_uneven = "its tables get the most lookups"};
