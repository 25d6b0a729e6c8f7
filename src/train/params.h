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
    bool is_frozen;   /* beside others that are trained; no wrapper keeps a second copy of these */
    bool shares_unit; /* in the framework, with its block's usual weights, as adapters do */
    bool is_on_host;  /* between uses, and their gradients too */
    int64_t element_bytes;
    double quantized_bytes; /* per element of a linear layer, with its scales; 0 if not quantized */
    ss_axis shards,
        replicas;   /* the ranks that hold a piece each, and those that hold the same one */
    ss_axis slices; /* neighbours among the replicas, over which ZeRO splits what it splits */
    int cut_dim;    /* that the pieces are cut along, where a tensor has it */
    ss_axis ep,
        etp; /* for stacks: the ranks that they are dealt out to, and those in place of tp */
} ss_storage;

typedef struct {
    const char *name;
    ss_shape shape;
    int tp_dim;        /* the dimension that tensor parallelism has cut, or -1 */
    int64_t tp_copies; /* neighbouring ranks that hold the same piece */
    bool is_embedding;
    const ss_storage *storage; /* NULL for the model's usual one */
    bool is_linear; /* the matrix of a layer's matmul, which may be quantized or gathered in fp8 */
    bool is_stack;  /* of the experts' matrices, along its first dimension */
} ss_param;

typedef SS_VECTOR(ss_param) ss_params;

/* Adds a parameter that tensor parallelism leaves whole. */
void ss_params_add(ss_params *params, ss_pool *pool, const char *name, ss_shape shape);

int64_t ss_params_elements(const ss_params *params);
int64_t ss_largest_elements(const ss_params *params);

/* A count of elements, and of those among them that are in linear layers. */
typedef struct {
    int64_t all, linear;
} ss_tally;

void ss_tally_add(ss_tally *tally, const ss_param *param);
ss_tally ss_tally_of(const ss_params *params);

/* So many elements, in the proportions of `mix`. */
ss_tally ss_tally_like(ss_tally mix, int64_t elements);

int ss_check_parameter_count(int64_t parameters, ss_error *err);

#endif
