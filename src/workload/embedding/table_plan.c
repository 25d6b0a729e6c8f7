#include "workload/embedding/table_plan.h"

#include "base/checked.h"
#include "base/heap.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    ss_plan *plan;
    ss_table_plan *result;
    ss_table_room devices;
} planner;

static const char *word_of(ss_key key, int choice)
{
    return ss_keys[key].type->words[choice];
}

static double slowest_host_bytes_per_s(const ss_plan *plan)
{
    double rate = INFINITY;
    SS_EACH_NODE_TYPE (type, &plan->cluster->machine)
        rate = fmin(rate, type->host_bytes_per_s);
    return rate;
}

static double lookup_bytes_per_s(const ss_plan *plan, const ss_device *device,
                                 const ss_table *table)
{
    const ss_constants *k = device->k;
    double hbm = device->gpu->memory_bytes_per_s, link = slowest_host_bytes_per_s(plan);
    double cached = table->kernel == SS_FUSED_UVM_CACHING ? table->cache_ratio : 0;
    if (table->kernel == SS_FUSED || table->kernel == SS_DENSE_KERNEL)
        return hbm * k->lookup_efficiency / (table->kernel == SS_DENSE_KERNEL ? 2 : 1);
    return (cached * hbm + (1 - cached) * link) * k->uvm_efficiency;
}

typedef struct {
    const ss_plan *plan;
    const ss_table *table;
    double bytes;
} lookup;

static double lookup_s(const ss_device *device, const void *kernel)
{
    const lookup *l = kernel;
    return l->bytes / lookup_bytes_per_s(l->plan, device, l->table);
}

ss_work ss_lookup_work(const ss_plan *plan, const ss_table *table, const ss_table_shard *shard)
{
    return ss_work_of(&plan->devices, lookup_s,
                      &(lookup){plan, table, ss_shard_forward_bytes(table, shard)});
}

static bool has_whole_hosts(const planner *p)
{
    int64_t world = p->devices.world, per_node = p->plan->cluster->common_ranks_per_node;
    return world % per_node == 0 || per_node % world == 0 || p->plan->cluster->nodes == 1;
}

static int check_table(const planner *p, const ss_table *table, ss_error *err)
{
    if (table->kernel == SS_DENSE_KERNEL && table->sharding != SS_DATA_PARALLEL)
        return ss_invalid(err, "the kernel dense needs the sharding data_parallel, not %s",
                          word_of(SS_KEY_SHARDING, (int)table->sharding));
    if (table->sharding >= SS_TABLE_ROW_WISE && !has_whole_hosts(p))
        return ss_invalid(err, "%s needs groups of whole nodes, but n_shards is %" PRId64,
                          word_of(SS_KEY_SHARDING, (int)table->sharding), p->devices.world);
    if (table->kernel == SS_FUSED_UVM || table->kernel == SS_FUSED_UVM_CACHING)
        return ss_require(p->plan->scenario, SS_KEY_HOST_BANDWIDTH, err);
    return SS_OK;
}

static void cut_table(const planner *p, ss_pool *pool, const ss_table *table, ss_cut_table *cut)
{
    *cut = (ss_cut_table){table->sharding, ss_table_cut(pool, table, &p->result->setting)};
    for (int64_t i = 0; i < cut->shards.count; i++)
        cut->shards.items[i].time_s =
            ss_lookup_work(p->plan, table, &cut->shards.items[i]).gpu_s[0];
}

/* Seconds per byte of the collectives that tables bring with them. */
typedef struct {
    double all_reduce, all_to_all, scatter, host_scatter;
    double fair_lookup_s; /* each rank's, if all lookups were spread evenly */
} rates;

static int rate_of(double *out, const planner *p, ss_collective op, int64_t ranks, ss_error *err)
{
    ss_price price = {0};
    ss_transfer transfer = {.op = op, .bytes = 0x1p26};
    ss_comm comm; /* of its own, so that asking counts as no use of the user's settings */
    SS_TRY(ss_comm_init(&comm, p->plan->scenario, p->plan->cluster, p->plan->k, err));
    if (ranks > 1)
        SS_TRY(ss_comm_alone(&price, &comm, &transfer, (ss_group){0, 1, ranks}, err));
    *out = price.wire_s / transfer.bytes;
    return SS_OK;
}

/* What a table adds to the step when cut this way, roughly; infinite if a shard cannot fit. */
static double estimate_s(const planner *p, const ss_table *table, const rates *r)
{
    ss_pool *scratch = ss_pool_new();
    ss_cut_table cut;
    cut_table(p, scratch, table, &cut);
    ss_table_shard shard = cut.shards.items[0];
    double share = (double)cut.shards.count / (double)p->devices.world; /* shards per rank */
    ss_pool_free(scratch);
    double output = share * (double)shard.output_bytes, local = (double)p->devices.local;
    double exchange_s = table->sharding == SS_DATA_PARALLEL
                            ? (double)shard.grad_bytes * r->all_reduce
                        : table->sharding == SS_ROW_WISE ? 2 * output * r->scatter
                        : table->sharding == SS_TABLE_ROW_WISE || table->sharding == SS_GRID_SHARD
                            ? 2 * output * (r->host_scatter + r->all_to_all / local)
                            : 2 * output * r->all_to_all;
    if (table->sharding != SS_DATA_PARALLEL)
        exchange_s += share * (double)shard.id_bytes * r->all_to_all;
    double lookups_s = share * shard.time_s + fmax(0, shard.time_s - r->fair_lookup_s);
    bool fits =
        ss_shard_hbm_bytes(&shard) <= p->devices.hbm_bytes || table->sharding == SS_ROW_WISE;
    return fits ? exchange_s + 3 * lookups_s : INFINITY;
}

static ss_sharding cheapest_sharding(const planner *p, ss_table table, const rates *r)
{
    ss_sharding best = SS_DATA_PARALLEL,
                end = has_whole_hosts(p) ? SS_AUTO_SHARDING : SS_TABLE_ROW_WISE;
    double best_s = INFINITY;
    for (table.sharding = 0; table.kernel != SS_DENSE_KERNEL && table.sharding < end;
         table.sharding++) {
        double time_s = estimate_s(p, &table, r);
        if (time_s < best_s) {
            best_s = time_s;
            best = table.sharding;
        }
    }
    return best;
}

static int choose_shardings(const planner *p, ss_error *err)
{
    const ss_table_plan *result = p->result;
    rates r = {0};
    SS_TRY(rate_of(&r.all_reduce, p, SS_ALL_REDUCE, p->plan->mesh.ranks, err));
    SS_TRY(rate_of(&r.all_to_all, p, SS_ALL_TO_ALL, p->devices.world, err));
    SS_TRY(rate_of(&r.scatter, p, SS_REDUCE_SCATTER, p->devices.world, err));
    SS_TRY(rate_of(&r.host_scatter, p, SS_REDUCE_SCATTER, p->devices.local, err));
    for (const ss_table *table = result->tables; table < result->tables + result->count; table++)
        r.fair_lookup_s += (double)result->setting.batch * table->pooling *
                           (double)ss_table_row_bytes(table, table->dim) /
                           lookup_bytes_per_s(p->plan, &p->plan->devices.of[0], table);
    for (ss_table *table = result->tables; table < result->tables + result->count; table++)
        if (table->sharding == SS_AUTO_SHARDING)
            table->sharding = p->plan->variant > 0 ? (ss_sharding)(p->plan->variant - 1)
                                                   : cheapest_sharding(p, *table, &r);
    return SS_OK;
}

static int cut_tables(const planner *p, ss_error *err)
{
    const ss_table_plan *result = p->result;
    int64_t shards = 0;
    for (const ss_table *table = result->tables; table < result->tables + result->count; table++) {
        SS_TRY_IN(check_table(p, table, err), err, "table %.80s", table->name);
        shards = ss_add(shards, ss_table_shard_count(table, &result->setting));
    }
    if (shards > SS_MAX_TABLE_SHARDS)
        return ss_invalid(
            err, "the tables have more than the limit of %d shards; use a smaller n_shards",
            SS_MAX_TABLE_SHARDS);
    for (int64_t i = 0; i < result->count; i++)
        cut_table(p, p->plan->pool, &result->tables[i], &result->cuts[i]);
    return SS_OK;
}

/* Moves tables to host memory until all fit, those with the most bytes per lookup first. */
static int64_t place_tables(const planner *p)
{
    const ss_table_plan *result = p->result;
    ss_heap movable = {0};
    for (int64_t i = 0; i < result->count && slowest_host_bytes_per_s(p->plan) > 0; i++)
        for (int steps = 0; result->tables[i].kernel_is_free && steps < 2; steps++) {
            /* A cache first; dropping it frees only what it held, at a far higher price. */
            double worth = (double)result->tables[i].rows / (result->tables[i].pooling + 1e-9);
            SS_PUSH(p->plan->pool, movable, (ss_ranked){-worth * (steps == 0 ? 1 : 1e-2), i});
        }
    SS_SORT(movable, ss_ranked_compare);
    int64_t misfit = ss_partition(result->cuts, result->count, &p->devices);
    for (int64_t moved = 0; misfit >= 0 && moved < movable.count;) {
        for (int64_t end = ss_min(moved + 1 + moved / 16, movable.count); moved < end; moved++) {
            int64_t index = movable.items[moved].index;
            ss_table *table = &result->tables[index];
            table->kernel = table->kernel == SS_FUSED ? SS_FUSED_UVM_CACHING : SS_FUSED_UVM;
            cut_table(p, p->plan->pool, table, &result->cuts[index]);
        }
        misfit = ss_partition(result->cuts, result->count, &p->devices);
    }
    return misfit;
}

static ss_table_setting setting_of(const ss_training *training)
{
    const ss_plan *plan = training->plan;
    const ss_optimizer_settings *optimizer = &training->optimizer;
    bool is_training = training->settings.is_training;
    int64_t world = ss_axis_named(&plan->mesh, "shard").count;
    if (optimizer->uses_blocks && is_training)
        ss_note(plan->scenario,
                "the tables use adagrad; the optimizer named acts on the dense part");
    if (optimizer->state_bytes > 0 &&
        optimizer->state_bytes != ss_dtype_bytes(training->settings.stored_dtype) && is_training)
        ss_note(plan->scenario,
                "the tables keep their state in their own type; optimizer.state_dtype "
                "acts on the dense part");
    return (ss_table_setting){.world = world,
                              .local = ss_min(world, plan->cluster->common_ranks_per_node),
                              .batch = training->settings.micro_batch,
                              .states_per_element = !is_training ? 0
                                                    : optimizer->uses_blocks
                                                        ? 1
                                                        : optimizer->states_per_element,
                              .states_per_row = is_training ? optimizer->states_per_row : 0};
}

static double least_room_bytes(const ss_plan *plan)
{
    double least_bytes = INFINITY;
    for (const ss_device *device = plan->devices.of;
         device < plan->devices.of + plan->devices.count; device++)
        least_bytes = fmin(least_bytes, device->gpu->memory_bytes - device->k->overhead_bytes);
    return least_bytes;
}

static ss_table_room devices_of(const ss_plan *plan, const ss_table_setting *setting,
                                int64_t dense_bytes)
{
    const ss_cluster *cluster = plan->cluster;
    double host_bytes = INFINITY; /* per rank, on the nodes with least */
    SS_EACH_NODE_TYPE (type, &cluster->machine)
        if (type->host_memory_bytes > 0)
            host_bytes = fmin(host_bytes, type->host_memory_bytes /
                                              (double)ss_min(cluster->ranks, type->each[SS_RANKS]));
    double free_bytes = least_room_bytes(plan) - (double)dense_bytes;
    return (ss_table_room){setting->world, setting->local, ss_to_size(fmax(0, free_bytes)),
                           ss_to_size(host_bytes), false};
}

static void note_findings(const planner *p, int64_t misfit, bool is_auto)
{
    const ss_table_plan *result = p->result;
    const ss_table *largest = result->tables, *uncut = NULL;
    for (const ss_table *table = result->tables; table < result->tables + result->count; table++) {
        bool wants_columns =
            table->sharding == SS_COLUMN_WISE || table->sharding >= SS_TABLE_COLUMN_WISE;
        largest = table->rows * table->dim > largest->rows * largest->dim ? table : largest;
        uncut = uncut == NULL && wants_columns && ss_table_column_parts(table) == 1 ? table : uncut;
    }
    p->plan->misfit =
        misfit >= 0
            ? ss_format(p->plan->pool, "table %.80s finds no room", result->tables[misfit].name)
            : ss_format(p->plan->pool, "the largest table is %.80s", largest->name);
    if (uncut != NULL && !is_auto)
        ss_note(p->plan->scenario,
                ss_format(p->plan->pool,
                          "the column cut of table %.80s gives one part: its dim is %" PRId64
                          " and min_width %" PRId64,
                          uncut->name, uncut->dim, uncut->min_width));
}

int ss_table_plan_make(ss_table_plan *out, const ss_training *training, ss_tables tables,
                       int64_t dense_bytes, ss_error *err)
{
    ss_plan *plan = training->plan;
    int64_t count = tables.count;
    *out = (ss_table_plan){setting_of(training), count, tables.items,
                           SS_NEW(plan->pool, ss_cut_table, count)};
    planner p = {plan, out, devices_of(plan, &out->setting, dense_bytes)};
    bool is_auto = false;
    for (const ss_table *table = tables.items; table < tables.items + count; table++) {
        plan->parameters = ss_add(plan->parameters, ss_mul(table->rows, table->dim));
        is_auto |= table->sharding == SS_AUTO_SHARDING;
    }
    SS_TRY(ss_check_parameter_count(plan->parameters, err));
    if (is_auto) {
        plan->variant_count = 1 + SS_AUTO_SHARDING;
        SS_TRY(choose_shardings(&p, err));
    }
    SS_TRY(cut_tables(&p, err));
    note_findings(&p, place_tables(&p), is_auto);
    plan->may_use_host_memory = is_auto;
    for (int64_t i = 0; i < count; i++)
        plan->may_use_host_memory |=
            out->tables[i].kernel == SS_FUSED_UVM || out->tables[i].kernel == SS_FUSED_UVM_CACHING;
    return SS_OK;
}
