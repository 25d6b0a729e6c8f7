/* How a tensor lies on a device mesh, in ColossalAI's notation and in PyTorch's. */
#ifndef SS_WORKLOAD_RESHARD_PLACEMENT_H
#define SS_WORKLOAD_RESHARD_PLACEMENT_H

#include "program/mesh.h"

/* What a mesh axis does to the tensor, if it cuts no dimension. */
enum { SS_REPLICATED = -1, SS_PARTIAL = -2 };

typedef struct {
    int8_t dim[SS_MAX_DIMS];   /* per mesh axis: the dimension it cuts, or one of the above */
    int8_t depth[SS_MAX_DIMS]; /* per mesh axis: how many axes cut that dimension before it */
} ss_placement;

/* A tensor and the mesh it lies on. */
typedef struct {
    ss_shape tensor, mesh;
} ss_space;

ss_placement ss_replicated(void);
bool ss_placement_equal(const ss_placement *a, const ss_placement *b);

/* How many axes cut a dimension, and the one at a depth (-1 if none). */
int ss_cut_count(const ss_placement *placement, int dim);
int ss_axis_at(const ss_placement *placement, int dim, int depth);

/* The placement with one axis doing something else; a new cut becomes the innermost. */
ss_placement ss_placement_with(const ss_placement *placement, int axis, int dim);

/* Whether axes cut each dimension in rising order, the only one that PyTorch can express. */
bool ss_is_ascending(const ss_placement *placement);
bool ss_has_partial(const ss_placement *placement);
bool ss_is_even(const ss_space *space, const ss_placement *placement);

typedef struct {
    ss_shape shape, offset;
} ss_piece;

ss_piece ss_local_piece(const ss_space *space, const ss_placement *placement, int64_t rank);

/* Reading and writing either notation, in notation.c. */
bool ss_is_pytorch_notation(const char *text);
int ss_placement_parse(ss_placement *out, const ss_space *space, const char *text, ss_error *err);

/* In the notation asked for, or else in the one that can express it. */
const char *ss_placement_text(ss_pool *pool, const ss_space *space, const ss_placement *placement,
                              bool as_pytorch);

#endif
