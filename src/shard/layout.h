/* Where each rank stands: a mesh filled row by row, and the groups along its axes. */
#ifndef SS_SHARD_LAYOUT_H
#define SS_SHARD_LAYOUT_H

#include "shard/shape.h"

/* The ranks first, first + stride, and so on. */
typedef struct {
    int64_t first, stride, count;
} ss_group;

/* The group that holds `rank` when all ranks are divided into such groups. */
ss_group ss_group_around(int64_t rank, int64_t stride, int64_t count);

static inline int64_t ss_member(ss_group group, int64_t index)
{
    return group.first + index * group.stride;
}

cJSON *ss_group_to_json(ss_group group);

/* The mesh [pp, replica, shard, cp, tp]. */
typedef struct {
    int64_t ranks, pp, replicas, shards, cp, tp;
} ss_layout;

/* Works out `replicas` from the rest. */
int ss_layout_complete(ss_layout *layout, ss_error *err);

typedef struct {
    int64_t stage, replica, shard, cp, tp;
} ss_position;

ss_position ss_layout_position(const ss_layout *layout, int64_t rank);

/* The ranks that hold the other shards of this replica, and the same shard of other replicas. */
ss_group ss_shard_group(const ss_layout *layout, int64_t rank);
ss_group ss_replica_group(const ss_layout *layout, int64_t rank);

/* The distance between ranks that are neighbours on one axis of a mesh. */
int64_t ss_mesh_stride(const ss_shape *mesh, int axis);
int64_t ss_mesh_index(const ss_shape *mesh, int axis, int64_t rank);

#endif
