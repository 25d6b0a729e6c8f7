#include "workload/reshard/placement.h"

#include <string.h>

ss_placement ss_replicated(void)
{
    ss_placement placement = {0};
    memset(placement.dim, SS_REPLICATED, sizeof placement.dim);
    return placement;
}

bool ss_placement_equal(const ss_placement *a, const ss_placement *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

int ss_cut_count(const ss_placement *placement, int dim)
{
    int count = 0;
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        count += placement->dim[axis] == dim;
    return count;
}

int ss_axis_at(const ss_placement *placement, int dim, int depth)
{
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        if (placement->dim[axis] == dim && placement->depth[axis] == depth)
            return axis;
    return -1;
}

ss_placement ss_placement_with(const ss_placement *placement, int axis, int dim)
{
    ss_placement changed = *placement;
    for (int other = 0; other < SS_MAX_DIMS; other++)
        if (changed.dim[other] == placement->dim[axis] &&
            changed.depth[other] > placement->depth[axis])
            changed.depth[other]--;
    changed.dim[axis] = SS_REPLICATED;
    changed.depth[axis] = (int8_t)(dim < 0 ? 0 : ss_cut_count(&changed, dim));
    changed.dim[axis] = (int8_t)dim;
    return changed;
}

bool ss_is_ascending(const ss_placement *placement)
{
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        if (placement->depth[axis] > 0 &&
            ss_axis_at(placement, placement->dim[axis], placement->depth[axis] - 1) > axis)
            return false;
    return true;
}

bool ss_has_partial(const ss_placement *placement)
{
    return ss_cut_count(placement, SS_PARTIAL) > 0;
}

bool ss_is_even(const ss_space *space, const ss_placement *placement)
{
    ss_shape local = space->tensor;
    for (int axis = 0; axis < space->mesh.dims; axis++) {
        if (placement->dim[axis] < 0)
            continue;
        int64_t *extent = &local.extent[placement->dim[axis]];
        if (*extent % space->mesh.extent[axis] != 0)
            return false;
        *extent /= space->mesh.extent[axis];
    }
    return true;
}

ss_piece ss_local_piece(const ss_space *space, const ss_placement *placement, int64_t rank)
{
    ss_piece piece = {space->tensor, {.dims = space->tensor.dims}};
    for (int dim = 0; dim < space->tensor.dims; dim++)
        for (int depth = 0, axis; (axis = ss_axis_at(placement, dim, depth)) >= 0; depth++) {
            ss_span span = ss_cut(piece.shape.extent[dim], space->mesh.extent[axis],
                                  ss_index_on(ss_axis_of_shape(&space->mesh, axis), rank));
            piece.shape.extent[dim] = span.length;
            piece.offset.extent[dim] += span.start;
        }
    return piece;
}
