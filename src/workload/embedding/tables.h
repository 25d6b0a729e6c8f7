/* Embedding tables cut into shards as TorchRec cuts them, and the bytes of each shard. */
#ifndef SS_WORKLOAD_EMBEDDING_TABLES_H
#define SS_WORKLOAD_EMBEDDING_TABLES_H

#include "program/shape.h"

/* Both follow the order of their key's words. */
typedef enum {
    SS_DATA_PARALLEL,
    SS_TABLE_WISE,
    SS_ROW_WISE,
    SS_COLUMN_WISE,
    SS_TABLE_ROW_WISE,
    SS_TABLE_COLUMN_WISE,
    SS_GRID_SHARD,
    SS_AUTO_SHARDING
} ss_sharding;
typedef enum { SS_FUSED, SS_FUSED_UVM, SS_FUSED_UVM_CACHING, SS_DENSE_KERNEL } ss_table_kernel;

typedef struct {
    const char *name;
    int64_t rows, dim, min_width;
    int64_t element_bytes;  /* of its outputs and, unless it is quantized, its weights and state */
    int64_t quantized_bits; /* of a weight, or 0 */
    int64_t features;       /* that look it up, each with an output of its own */
    double pooling;         /* ids per sample, over all features */
    double cache_ratio;
    ss_sharding sharding;
    ss_table_kernel kernel;
    bool kernel_is_free; /* "auto" may move it to host memory */
} ss_table;

/* What all tables of a run share. */
typedef struct {
    int64_t world, local; /* ranks that share the tables, and how many of them a host has */
    int64_t batch;
    int64_t states_per_element, states_per_row; /* the optimizer's */
} ss_table_setting;

typedef struct {
    ss_span rows, columns;
    int64_t weight_bytes, state_bytes; /* in HBM; a cached table's are its cache's */
    int64_t grad_bytes, io_bytes;      /* in HBM; io is ids and outputs */
    int64_t ddr_bytes;
    int64_t id_bytes, output_bytes;
    double lookup_bytes;
    double time_s; /* for the partitioner; the caller fills it in */
    int64_t rank;
} ss_table_shard;

typedef SS_VECTOR(ss_table_shard) ss_table_shards;

/* Of one row, in a shard of so many columns. */
int64_t ss_table_row_bytes(const ss_table *table, int64_t columns);

bool ss_cuts_columns(ss_sharding sharding);
int64_t ss_table_column_parts(const ss_table *table);
int64_t ss_table_shard_count(const ss_table *table, const ss_table_setting *setting);
ss_table_shards ss_table_cut(ss_pool *pool, const ss_table *table, const ss_table_setting *setting);

int64_t ss_shard_hbm_bytes(const ss_table_shard *shard);

/* Ids, rows and outputs that a lookup moves, with TorchRec's penalty on narrow shards. */
double ss_shard_forward_bytes(const ss_table *table, const ss_table_shard *shard);

#endif
