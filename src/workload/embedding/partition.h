/* TorchRec's greedy placement of table shards on devices. */
#ifndef SS_WORKLOAD_EMBEDDING_PARTITION_H
#define SS_WORKLOAD_EMBEDDING_PARTITION_H

#include "workload/embedding/tables.h"

typedef struct {
    ss_sharding sharding;
    ss_table_shards shards;
} ss_cut_table;

typedef struct {
    int64_t world, local;
    int64_t hbm_bytes, ddr_bytes; /* free on each device */
    bool sorts_by_time;           /* else by storage */
} ss_table_room;

/*
 * Sets the rank of every shard. Returns -1, or the first table that did not fit: such tables are
 * placed all the same, as if there were room, so that a plan never lacks one.
 */
int64_t ss_partition(ss_cut_table *tables, int64_t count, const ss_table_room *devices);

#endif
