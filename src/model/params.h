/* Parameter tensors as one tensor-parallel rank holds them. */
#ifndef SS_MODEL_PARAMS_H
#define SS_MODEL_PARAMS_H

#include "shard/shape.h"

/* Leaves room to multiply by element sizes, padding and ranks without losing exactness. */
#define SS_MAX_PARAMETERS (INT64_C(1) << 50)

typedef struct {
    const char *name;
    ss_shape shape;
    int tp_dim;        /* the dimension that tensor parallelism has cut, or -1 */
    int64_t tp_copies; /* neighbouring ranks that hold the same piece */
    bool is_embedding;
} ss_param;

typedef SS_VECTOR(ss_param) ss_params;

/* Adds a parameter that tensor parallelism leaves whole. */
void ss_params_add(ss_params *params, ss_pool *pool, const char *name, ss_shape shape);

int64_t ss_params_elements(const ss_params *params);

int ss_check_parameter_count(int64_t parameters, ss_error *err);

#endif
