/* ColossalAI's and PyTorch's planners. Neither looks at costs. */
#include "workload/reshard/paths.h"

#include <limits.h>

enum { MOST_GREEDY_MOVES = 21 };

/* R, S0, S1 and S01 as 0 to 3; anything else is -1. */
static int entry_of(const ss_placement *placement, int dim)
{
    int entry = (placement->dim[0] == dim) + 2 * (placement->dim[1] == dim);
    bool is_known =
        ss_cut_count(placement, dim) == (entry + 1) / 2 && (entry != 3 || placement->depth[0] == 0);
    return is_known ? entry : -1;
}

/* How far ColossalAI takes a placement to be from the goal; -1 if it cannot say. */
static int score_of(const ss_space *space, const ss_placement *placement, const ss_placement *goal)
{
    static const int scores[4][4] = {
        {0, 5, 5, 16}, {20, 0, 31, 5}, {20, 31, 0, 42}, {46, 20, 57, 0}};
    int score = 0;
    for (int dim = 0; dim < space->tensor.dims; dim++) {
        int entry = entry_of(placement, dim), wanted = entry_of(goal, dim);
        if (entry < 0 || wanted < 0)
            return -1;
        score += scores[entry][wanted];
    }
    return score;
}

static int refuse_unknown(ss_error *err)
{
    return ss_invalid(err, "the planner colossalai knows only R, S0, S1 and S01, so no third mesh "
                           "axis and no partial sums; use optimal or dtensor");
}

static int greedy_move(ss_move *out, const ss_resharder *resharder, const ss_placement *from,
                       const ss_placement *to, ss_error *err)
{
    ss_moves moves = {0};
    ss_colossalai_moves(&moves, resharder->pool, resharder->space, from, to);
    int best = INT_MAX;
    for (int64_t i = 0; i < moves.count && best > 0; i++) {
        int score = score_of(resharder->space, &moves.items[i].to, to);
        if (score < 0)
            return refuse_unknown(err);
        if (score < best) {
            best = score;
            *out = moves.items[i];
        }
    }
    return best == INT_MAX ? ss_invalid(err, "the planner colossalai finds no move") : SS_OK;
}

int ss_plan_colossalai(ss_moves *path, const ss_resharder *resharder, const ss_placement *from,
                       const ss_placement *to, ss_error *err)
{
    if (!ss_is_even(resharder->space, from) || !ss_is_even(resharder->space, to))
        return ss_invalid(err, "the planner colossalai needs cuts that divide the tensor evenly; "
                               "use optimal or dtensor");
    if (ss_has_partial(from) || ss_has_partial(to) || score_of(resharder->space, from, to) < 0)
        return refuse_unknown(err);
    ss_move move = {.to = *from};
    for (int moves = 0; !ss_placement_equal(&move.to, to); moves++) {
        if (moves == MOST_GREEDY_MOVES)
            return ss_invalid(err, "the planner colossalai gives up after %d moves", moves);
        ss_placement now = move.to;
        SS_TRY(greedy_move(&move, resharder, &now, to, err));
        SS_PUSH(resharder->pool, *path, move);
    }
    return SS_OK;
}

static void convert(ss_moves *path, ss_pool *pool, ss_placement *now, int axis, int dim)
{
    if (now->dim[axis] == dim)
        return;
    ss_move move = {axis, *now, ss_replicated()};
    for (int other = 0; other < SS_MAX_DIMS; other++)
        move.to = ss_placement_with(&move.to, other, other == axis ? dim : now->dim[other]);
    SS_PUSH(pool, *path, move);
    *now = move.to;
}

/* Whether the axes before this one already cut its target dimension just as they finally will. */
static bool earlier_axes_agree(const ss_placement *now, const ss_placement *to, int axis)
{
    for (int earlier = 0; to->dim[axis] >= 0 && earlier < axis; earlier++)
        if ((now->dim[earlier] == to->dim[axis]) != (to->dim[earlier] == to->dim[axis]))
            return false;
    return true;
}

int ss_plan_dtensor(ss_moves *path, const ss_resharder *resharder, const ss_placement *from,
                    const ss_placement *to, ss_error *err)
{
    const ss_shape *mesh = &resharder->space->mesh;
    if (!ss_is_ascending(from) || !ss_is_ascending(to))
        return ss_invalid(err, "the planner dtensor needs mesh axes in rising order, as in S01; "
                               "use optimal");
    bool starts_cut = false;
    for (int axis = 0; axis < mesh->dims; axis++)
        starts_cut |= from->dim[axis] >= 0 && mesh->extent[axis] > 1;
    ss_placement now = *from;
    for (int axis = mesh->dims - 1; starts_cut && axis >= 0; axis--)
        convert(path, resharder->pool, &now, axis,
                earlier_axes_agree(&now, to, axis) ? to->dim[axis] : SS_REPLICATED);
    for (int axis = 0; axis < mesh->dims; axis++)
        convert(path, resharder->pool, &now, axis, to->dim[axis]);
    return SS_OK;
}
