/*
 * Planners that take a tensor from one placement to another. A "move" changes what one mesh axis
 * does, with one collective or a local split, and a "path" is a series of moves. The planners
 * colossalai and dtensor follow those libraries' fixed rules; optimal runs Dijkstra's algorithm
 * over placements, with each move's time as its length.
 *
 * From S0,R (mesh axis 0 cuts the rows) to R,S0 (it cuts the columns), one path is a single
 * all_to_all. Another is an all_gather to R,R and then a split.
 */
#ifndef SS_WORKLOAD_RESHARD_PATHS_H
#define SS_WORKLOAD_RESHARD_PATHS_H

#include "workload/reshard/placement.h"

typedef struct {
    int axis;
    ss_placement from, to;
} ss_move;

typedef SS_VECTOR(ss_move) ss_moves;

/* The collective that a move runs, or its adjoint in backward. */
typedef enum {
    SS_MOVE_GATHER,
    SS_MOVE_SPLIT,
    SS_MOVE_ALL_TO_ALL,
    SS_MOVE_ALL_REDUCE,
    SS_MOVE_REDUCE_SCATTER,
    SS_MOVE_NOTHING
} ss_move_kind;

ss_move_kind ss_move_forward(const ss_move *move);
ss_move_kind ss_move_backward(const ss_move *move);

/* The elements of the collective's full buffer on a rank, padding included. */
int64_t ss_move_elements(const ss_space *space, const ss_move *move, int64_t rank);

/* The moves out of a placement, appended to `out`. */
typedef void ss_move_set(ss_moves *out, ss_pool *pool, const ss_space *space,
                         const ss_placement *from, const ss_placement *goal);

/* ColossalAI's, in its order; and all that it or PyTorch can make. */
ss_move_set ss_colossalai_moves, ss_all_moves;

typedef struct {
    ss_pool *pool;
    const ss_space *space;
    ss_move_set *moves; /* that the shortest path may use */
    double (*cost)(const ss_move *move, void *context);
    void *context;
} ss_resharder;

/* Each appends its moves to `path`. */
typedef int ss_planner(ss_moves *path, const ss_resharder *resharder, const ss_placement *from,
                       const ss_placement *to, ss_error *err);

ss_planner ss_plan_shortest, ss_plan_colossalai, ss_plan_dtensor;

typedef SS_VECTOR(ss_placement) ss_placements;

/* Picks one placement of each stage, the last having just one, so that the paths cost least. */
int ss_plan_through(ss_moves *path, ss_placements *chosen, const ss_resharder *resharder,
                    ss_planner *planner, const ss_placements *stages, int64_t stage_count,
                    ss_error *err);

#endif
