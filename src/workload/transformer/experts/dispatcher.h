/*
 * What a dispatcher is: how tokens travel to their experts and back.
 *
 * Forward goes out with the tokens (dispatch) and back with the results (combine). Backward makes
 * the same two trips with gradients: out with those of the results, back with those of the tokens.
 * Sizes are in rows, each as wide as the residual stream.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_EXPERTS_DISPATCHER_H
#define SS_WORKLOAD_TRANSFORMER_EXPERTS_DISPATCHER_H

#include "workload/transformer/experts/layout.h"

/* One rank's part in the exchanges of a layer. */
typedef struct {
    ss_plan *plan;
    const ss_expert_layout *layout;
    int64_t member;        /* of its ep group */
    double tokens, copies; /* its own */
    double row_bytes;
    ss_stream stream;
} ss_exchange;

typedef struct {
    ss_ops *ops; /* that it is appended to */
    bool is_outward;
    bool has_weights; /* the routing weights go with the tokens, and so do their gradients */
} ss_trip;

typedef struct {
    /* Tells the ranks how much to expect. */
    ss_op (*counts)(const ss_exchange *x);

    void (*travel)(const ss_exchange *x, ss_trip trip);

    /* That an outward trip leaves on this rank. */
    double (*arriving_rows)(const ss_exchange *x);

    bool sends_copies; /* sorted by expert, rather than each token as it is */
    bool is_fused;     /* a library does it, with kernels of its own */
} ss_dispatcher;

#define SS_DECLARE_DISPATCHER(id, name) extern const ss_dispatcher ss_dispatcher_##name;
SS_DISPATCHERS(SS_DECLARE_DISPATCHER)

/* The rest is for the dispatchers. */

/* Of a routing weight, and of a count of tokens. */
#define SS_WEIGHT_BYTES 4.0
#define SS_COUNT_BYTES 8.0

/* The name is NULL for the tokens themselves. */
void ss_add_to_trip(const ss_exchange *x, ss_trip trip, ss_op op, const char *name);

/* An all_gather on the way out, and a reduce_scatter on the way back. */
void ss_add_spread(const ss_exchange *x, ss_trip trip, ss_axis axis, double whole_bytes,
                   const char *name);

#endif
