/*
 * TorchRec's greedy placement of table shards on devices. Tables with a shard on every device go
 * first. The others follow from the largest down, and each shard goes to the device with the least
 * lookup time that still has room. A table that must stay on one host tries the least loaded first.
 *
 * Take two devices and three whole tables, in order of size, whose lookups take 5, 3 and 1 ms. The
 * first goes to device 0 and the second to device 1. So does the third, since 3 ms is less than 5.
 */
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
