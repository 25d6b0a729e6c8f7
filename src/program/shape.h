/* Tensor shapes, and cutting an extent the way PyTorch does. */
#ifndef SS_PROGRAM_SHAPE_H
#define SS_PROGRAM_SHAPE_H

#include "io/json.h"

#define SS_MAX_DIMS 8

typedef struct {
    int dims;
    int64_t extent[SS_MAX_DIMS];
} ss_shape;

typedef SS_VECTOR(ss_shape) ss_shapes;

#define SS_SHAPE(...) ((ss_shape){SS_COUNT(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

/* Sticks at SS_TOO_LARGE. */
int64_t ss_elements(const ss_shape *shape);

/* From a checked list of at most SS_MAX_DIMS whole numbers. */
ss_shape ss_shape_from_json(const cJSON *list);
cJSON *ss_shape_to_json(const ss_shape *shape);

typedef struct {
    int64_t start, length;
} ss_span;

/* Pieces are ceil(extent / pieces) long, so late ones may be short or empty. */
ss_span ss_cut(int64_t extent, int64_t pieces, int64_t index);

#endif
