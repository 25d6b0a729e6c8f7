/*
 * Where each rank stands: a grid of named axes, filled row by row. On the mesh
 * [replica 2, shard 2, tp 2], rank 5 is replica 1, shard 0 and tp 1. Its group along "shard" is
 * {5, 7}, and along the span from "replica" to "shard" it is {1, 3, 5, 7}.
 *
 * A workload chooses its own axes. Results know "replica" and "shard", and training "pp".
 */
#ifndef SS_PROGRAM_MESH_H
#define SS_PROGRAM_MESH_H

#include "comm/group.h"
#include "program/shape.h"

typedef struct {
    const char *name;  /* neighbours may share one, and then act as one axis */
    int64_t size;      /* 0 takes the ranks that the other axes leave, unless one of -1 does */
    const char *label; /* what users see, if not the name */
    bool is_optional;  /* shown only if its size is above 1 */
} ss_mesh_axis;

typedef struct {
    int64_t ranks;
    int count;
    ss_mesh_axis axes[SS_MAX_DIMS];
} ss_mesh;

/* Gives the axes of size 0 and -1 their sizes. Refuses sizes that do not divide the ranks. */
int ss_mesh_complete(ss_mesh *mesh, ss_pool *pool, ss_error *err);

/* An axis that the mesh lacks has groups of one. */
ss_axis ss_axis_named(const ss_mesh *mesh, const char *name);

/* The axes from one to another, taken as one. */
ss_axis ss_axes_from(const ss_mesh *mesh, const char *first, const char *last);

/* The sizes and labels of the axes that users see. */
typedef struct {
    ss_shape shape;
    const char *labels[SS_MAX_DIMS];
} ss_shown_mesh;

ss_shown_mesh ss_mesh_shown(const ss_mesh *mesh);

/* Of a grid given by its shape alone. */
ss_axis ss_axis_of_shape(const ss_shape *shape, int axis);

#endif
