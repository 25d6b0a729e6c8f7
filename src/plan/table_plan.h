/* Embedding tables: how each is cut, which kernel it gets, and where its shards go. */
#ifndef SS_PLAN_TABLE_PLAN_H
#define SS_PLAN_TABLE_PLAN_H

#include "plan/plan.h"
#include "shard/partition.h"

#define SS_MAX_TABLE_SHARDS (1 << 23)

typedef struct {
    ss_table_setting setting;
    int64_t count;
    ss_table *tables;
    ss_cut_table *cuts; /* each shard with its rank in the group and its forward time */
} ss_table_plan;

/*
 * `dense_bytes` of each GPU's memory are taken. With sharding "auto" the plan gets variants: a
 * choice per table, then each single type.
 */
int ss_table_plan_make(ss_table_plan *out, ss_plan *plan, int64_t dense_bytes, ss_error *err);

#endif
