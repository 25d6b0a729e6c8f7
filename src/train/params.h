/* Parameter tensors as one tensor-parallel rank holds them. */
#ifndef SS_TRAIN_PARAMS_H
#define SS_TRAIN_PARAMS_H

#include "program/mesh.h"
#include "scenario/keys.h"

/* Leaves room to multiply by element sizes, padding and ranks without losing exactness. */
#define SS_MAX_PARAMETERS (INT64_C(1) << 50)

/* How some parameters are kept. Most of a model's share one; experts or frozen layers have their
 * own. */
typedef struct {
    bool is_trained;
    bool is_on_host; /* between uses; only frozen weights, since the optimizer runs on the GPU */
    int64_t element_bytes;
    ss_axis shards,
        replicas; /* the ranks that hold a piece each, and those that hold the same one */
    int cut_dim;  /* that the pieces are cut along, where a tensor has it */
} ss_storage;

typedef struct {
    const char *name;
    ss_shape shape;
    int tp_dim;        /* the dimension that tensor parallelism has cut, or -1 */
    int64_t tp_copies; /* neighbouring ranks that hold the same piece */
    bool is_embedding;
    const ss_storage *storage; /* NULL for the model's usual one */
} ss_param;

typedef SS_VECTOR(ss_param) ss_params;

/* Adds a parameter that tensor parallelism leaves whole. */
void ss_params_add(ss_params *params, ss_pool *pool, const char *name, ss_shape shape);

int64_t ss_params_elements(const ss_params *params);
int64_t ss_largest_elements(const ss_params *params);

int ss_check_parameter_count(int64_t parameters, ss_error *err);

#endif
