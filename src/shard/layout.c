#include "shard/layout.h"

#include "base/checked.h"

#include <inttypes.h>

ss_group ss_group_around(int64_t rank, int64_t stride, int64_t count)
{
    return (ss_group){rank - rank / stride % count * stride, stride, count};
}

cJSON *ss_group_to_json(ss_group group)
{
    cJSON *list = cJSON_CreateArray();
    for (int64_t i = 0; i < group.count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber((double)ss_member(group, i)));
    return list;
}

int ss_layout_complete(ss_layout *layout, ss_error *err)
{
    int64_t per_replica =
        ss_mul(ss_mul(layout->pp, layout->shards), ss_mul(layout->cp, layout->tp));
    if (layout->ranks % per_replica == 0) {
        layout->replicas = layout->ranks / per_replica;
        return SS_OK;
    }
    if (per_replica == layout->shards)
        return ss_invalid(err, "n_shards %" PRId64 " does not divide gpus %" PRId64, layout->shards,
                          layout->ranks);
    return ss_invalid(err,
                      "n_shards %" PRId64 " x tp %" PRId64 " x pp %" PRId64 " x cp %" PRId64
                      " does not divide gpus %" PRId64,
                      layout->shards, layout->tp, layout->pp, layout->cp, layout->ranks);
}

ss_position ss_layout_position(const ss_layout *layout, int64_t rank)
{
    ss_position position = {.tp = rank % layout->tp};
    rank /= layout->tp;
    position.cp = rank % layout->cp;
    rank /= layout->cp;
    position.shard = rank % layout->shards;
    rank /= layout->shards;
    position.replica = rank % layout->replicas;
    position.stage = rank / layout->replicas;
    return position;
}

ss_group ss_shard_group(const ss_layout *layout, int64_t rank)
{
    return ss_group_around(rank, layout->cp * layout->tp, layout->shards);
}

ss_group ss_replica_group(const ss_layout *layout, int64_t rank)
{
    return ss_group_around(rank, layout->shards * layout->cp * layout->tp, layout->replicas);
}

int64_t ss_mesh_stride(const ss_shape *mesh, int axis)
{
    int64_t stride = 1;
    for (int later = axis + 1; later < mesh->dims; later++)
        stride *= mesh->extent[later];
    return stride;
}

int64_t ss_mesh_index(const ss_shape *mesh, int axis, int64_t rank)
{
    return rank / ss_mesh_stride(mesh, axis) % mesh->extent[axis];
}
