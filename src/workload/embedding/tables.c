#include "workload/embedding/tables.h"

#include "base/checked.h"

#include <math.h>

enum { ID_BYTES = 8, WIDTH_MULTIPLE = 4 };

/* A quantized row carries them in fp16. */
enum { SCALE_AND_BIAS_BYTES = 4 };

int64_t ss_table_row_bytes(const ss_table *table, int64_t columns)
{
    return table->quantized_bits == 0
               ? columns * table->element_bytes
               : ss_ceil_div(columns * table->quantized_bits, 8) + SCALE_AND_BIAS_BYTES;
}

bool ss_cuts_columns(ss_sharding sharding)
{
    return sharding == SS_COLUMN_WISE || sharding == SS_TABLE_COLUMN_WISE ||
           sharding == SS_GRID_SHARD;
}

int64_t ss_table_column_parts(const ss_table *table)
{
    if (!ss_cuts_columns(table->sharding))
        return 1;
    /* The narrowest width that is allowed and divides the table, found among the divisors. */
    int64_t parts = 1;
    for (int64_t small = 1; small * small <= table->dim; small++)
        for (int side = 0; side < 2 && table->dim % small == 0; side++) {
            int64_t width = side == 0 ? small : table->dim / small;
            if (width >= table->min_width && width % WIDTH_MULTIPLE == 0)
                parts = ss_max(parts, table->dim / width);
        }
    return parts;
}

static int64_t row_parts(const ss_table *table, const ss_table_setting *setting)
{
    if (table->sharding == SS_TABLE_ROW_WISE || table->sharding == SS_GRID_SHARD)
        return setting->local;
    return table->sharding == SS_ROW_WISE ? setting->world : 1;
}

int64_t ss_table_shard_count(const ss_table *table, const ss_table_setting *setting)
{
    return table->sharding == SS_DATA_PARALLEL
               ? setting->world
               : ss_table_column_parts(table) * row_parts(table, setting);
}

static void size_storage(ss_table_shard *shard, const ss_table *table,
                         const ss_table_setting *setting)
{
    int64_t column_bytes = ss_mul(shard->rows.length, table->element_bytes);
    int64_t weights = ss_mul(shard->rows.length, ss_table_row_bytes(table, shard->columns.length));
    /* A row-wise state is one value per row on every column shard, not a share of one. */
    int64_t states = ss_add(ss_mul(weights, setting->states_per_element),
                            ss_mul(column_bytes, setting->states_per_row));
    double in_hbm = table->kernel == SS_FUSED_UVM           ? 0
                    : table->kernel == SS_FUSED_UVM_CACHING ? table->cache_ratio
                                                            : 1;
    shard->weight_bytes = ss_to_size(ceil((double)weights * in_hbm - 1e-6));
    shard->state_bytes = ss_to_size(ceil((double)states * in_hbm - 1e-6));
    if (table->kernel == SS_FUSED_UVM || table->kernel == SS_FUSED_UVM_CACHING)
        shard->ddr_bytes = ss_add(weights, states);
    if (table->kernel == SS_FUSED_UVM_CACHING) /* the cache's index */
        shard->state_bytes += ss_to_size(ceil((double)shard->rows.length * (4 + 16 * in_hbm)));
    if (table->sharding == SS_DATA_PARALLEL)
        shard->grad_bytes = weights;
}

static void size_traffic(ss_table_shard *shard, const ss_table *table,
                         const ss_table_setting *setting)
{
    double samples =
        (double)setting->batch * (table->sharding == SS_DATA_PARALLEL ? 1 : (double)setting->world);
    double ids = samples * table->pooling / (double)row_parts(table, setting);
    shard->output_bytes = ss_to_size(
        samples * (double)(table->features * shard->columns.length * table->element_bytes));
    if (shard->rows.length == 0)
        return;
    shard->id_bytes = ss_to_size(ceil(ID_BYTES * ids));
    shard->lookup_bytes = ids * (double)ss_table_row_bytes(table, shard->columns.length);
    shard->io_bytes = ss_add(shard->id_bytes, shard->output_bytes);
}

ss_table_shards ss_table_cut(ss_pool *pool, const ss_table *table, const ss_table_setting *setting)
{
    ss_table_shards shards = {0};
    int64_t across = ss_table_column_parts(table), down = row_parts(table, setting);
    int64_t count = ss_table_shard_count(table, setting);
    for (int64_t i = 0; i < count; i++) {
        ss_table_shard shard = {.rows = ss_cut(table->rows, down, i % down),
                                .columns = ss_cut(table->dim, across, i / down % across)};
        size_storage(&shard, table, setting);
        size_traffic(&shard, table, setting);
        SS_PUSH(pool, shards, shard);
    }
    return shards;
}

int64_t ss_shard_hbm_bytes(const ss_table_shard *shard)
{
    return ss_add(shard->weight_bytes + shard->state_bytes, shard->grad_bytes + shard->io_bytes);
}

double ss_shard_forward_bytes(const ss_table *table, const ss_table_shard *shard)
{
    double width = (double)shard->columns.length, io_bytes = (double)shard->io_bytes;
    if (table->sharding != SS_TABLE_WISE && table->sharding != SS_COLUMN_WISE &&
        table->sharding != SS_TABLE_COLUMN_WISE)
        return io_bytes + shard->lookup_bytes;
    double penalty = width < 64 ? 1.75 : width < 128 ? 1.15 : 1;
    return (io_bytes + shard->lookup_bytes * fmax(1, 32 / width)) * penalty;
}
