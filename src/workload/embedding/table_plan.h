/* Embedding tables: how each is cut, which kernel it gets, and where its shards go. */
#ifndef SS_WORKLOAD_EMBEDDING_TABLE_PLAN_H
#define SS_WORKLOAD_EMBEDDING_TABLE_PLAN_H

#include "train/step.h"
#include "workload/embedding/partition.h"
#include "workload/embedding/read.h"

#define SS_MAX_TABLE_SHARDS (1 << 23)

typedef struct {
    ss_table_setting setting;
    int64_t count;
    ss_table *tables;
    ss_cut_table *cuts; /* each shard with its rank in the group */
} ss_table_plan;

/*
 * `dense_bytes` of each GPU's memory are taken. With sharding "auto" the plan gets variants: a
 * choice per table, then each single type.
 */
int ss_table_plan_make(ss_table_plan *out, const ss_training *training, ss_tables tables,
                       int64_t dense_bytes, ss_error *err);

/* A shard's lookups in forward. */
ss_work ss_lookup_work(const ss_plan *plan, const ss_table *table, const ss_table_shard *shard);

#endif
