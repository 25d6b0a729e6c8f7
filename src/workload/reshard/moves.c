/* What a move does, and which moves there are. */
#include "workload/reshard/paths.h"

#include "base/checked.h"

ss_move_kind ss_move_forward(const ss_move *move)
{
    bool ends_cut = move->to.dim[move->axis] >= 0;
    switch (move->from.dim[move->axis]) {
    case SS_REPLICATED:
        return SS_MOVE_SPLIT;
    case SS_PARTIAL:
        return ends_cut ? SS_MOVE_REDUCE_SCATTER : SS_MOVE_ALL_REDUCE;
    default:
        return ends_cut ? SS_MOVE_ALL_TO_ALL : SS_MOVE_GATHER;
    }
}

ss_move_kind ss_move_backward(const ss_move *move)
{
    static const ss_move_kind adjoints[] = {[SS_MOVE_GATHER] = SS_MOVE_SPLIT,
                                            [SS_MOVE_SPLIT] = SS_MOVE_GATHER,
                                            [SS_MOVE_ALL_TO_ALL] = SS_MOVE_ALL_TO_ALL,
                                            [SS_MOVE_ALL_REDUCE] = SS_MOVE_NOTHING,
                                            [SS_MOVE_REDUCE_SCATTER] = SS_MOVE_GATHER};
    return adjoints[ss_move_forward(move)];
}

int64_t ss_move_elements(const ss_space *space, const ss_move *move, int64_t rank)
{
    int joined = (int)move->from.dim[move->axis], cut = (int)move->to.dim[move->axis];
    int64_t size = space->mesh.extent[move->axis];
    ss_placement uncut = ss_placement_with(&move->from, move->axis, SS_REPLICATED);
    ss_shape padded = ss_local_piece(space, &uncut, rank).shape;
    if (cut >= 0)
        padded.extent[cut] = ss_round_up(padded.extent[cut], size);
    if (joined >= 0)
        padded.extent[joined] = ss_ceil_div(padded.extent[joined], size) * (cut >= 0 ? 1 : size);
    return ss_elements(&padded);
}

static int innermost_axis(const ss_placement *placement, int dim)
{
    return ss_axis_at(placement, dim, ss_cut_count(placement, dim) - 1);
}

static void add_if_even(ss_moves *out, ss_pool *pool, const ss_space *space,
                        const ss_placement *from, int axis, int dim)
{
    ss_move move = {axis, *from, ss_placement_with(from, axis, dim)};
    if (ss_is_even(space, &move.to))
        SS_PUSH(pool, *out, move);
}

static void add_exchanges(ss_moves *out, ss_pool *pool, const ss_space *space,
                          const ss_placement *from)
{
    for (int i = 0; i < space->tensor.dims; i++)
        for (int j = i + 1; j < space->tensor.dims; j++) {
            int a = innermost_axis(from, i), b = innermost_axis(from, j);
            if (ss_cut_count(from, i) > 1 || ss_cut_count(from, j) > 1)
                continue;
            if (a >= 0 && b < 0)
                add_if_even(out, pool, space, from, a, j);
            else if (b > a)
                add_if_even(out, pool, space, from, b, i);
        }
}

void ss_colossalai_moves(ss_moves *out, ss_pool *pool, const ss_space *space,
                         const ss_placement *from, const ss_placement *goal)
{
    (void)goal;
    for (int dim = 0; dim < space->tensor.dims; dim++)
        if (innermost_axis(from, dim) >= 0)
            add_if_even(out, pool, space, from, innermost_axis(from, dim), SS_REPLICATED);
    add_exchanges(out, pool, space, from);
    for (int dim = 0; dim < space->tensor.dims; dim++)
        for (int axis = innermost_axis(from, dim) + 1; axis < space->mesh.dims; axis++)
            if (from->dim[axis] == SS_REPLICATED)
                add_if_even(out, pool, space, from, axis, dim);
}

/* An axis may cut inside a later one only where the goal asks for that order. */
static bool may_cut(const ss_placement *from, int axis, int dim, const ss_placement *goal)
{
    return innermost_axis(from, dim) < axis ||
           (goal->dim[axis] == dim && goal->depth[axis] == ss_cut_count(from, dim));
}

void ss_all_moves(ss_moves *out, ss_pool *pool, const ss_space *space, const ss_placement *from,
                  const ss_placement *goal)
{
    for (int axis = 0; axis < space->mesh.dims; axis++) {
        int now = (int)from->dim[axis];
        if ((now >= 0 && innermost_axis(from, now) != axis) || goal->dim[axis] == SS_PARTIAL)
            continue;
        for (int dim = SS_REPLICATED; dim < space->tensor.dims; dim++)
            if (dim != now && (dim < 0 || may_cut(from, axis, dim, goal)))
                SS_PUSH(pool, *out, (ss_move){axis, *from, ss_placement_with(from, axis, dim)});
    }
}
