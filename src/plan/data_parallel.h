/* DDP, FSDP and HSDP as one thing: units sharded over `shards` ranks, and kept by `replicas`. */
#ifndef SS_PLAN_DATA_PARALLEL_H
#define SS_PLAN_DATA_PARALLEL_H

#include "plan/stage.h"

/* In the order of the words of train.accumulate. */
typedef enum { SS_SYNC, SS_NO_SYNC, SS_NO_ALL_REDUCE } ss_accumulate;

typedef struct {
    ss_dp kind;
    int64_t stride, shards, replicas; /* data ranks are `stride` apart, shards varying fastest */
    int shard_dim;
    int64_t stored_bytes, param_bytes, reduce_bytes; /* per element */
    int64_t alignment;                               /* in elements, of FSDP1's flat vector */
    ss_accumulate accumulate;
    bool uses_buckets;            /* whole gradients, reduced in buckets and not unit by unit */
    bool splits_optimizer;        /* ZeRO-1 */
    bool frees_root, frees_units; /* after forward */
    int64_t kept_fraction;        /* freeing leaves 1 / this much of a unit; 0 for only its shard */
} ss_data_parallel;

/* `shards` of the `ranks` data-parallel ranks shard the weights. */
int ss_data_parallel_read(ss_data_parallel *out, const ss_scenario *scenario, int64_t stride,
                          int64_t ranks, int64_t shards, ss_error *err);

int ss_data_parallel_check(const ss_data_parallel *dp, const ss_stage *stage, ss_error *err);

/* What each shard stores and sends of a unit, padding included. */
int64_t ss_shard_elements(const ss_data_parallel *dp, const ss_params *params);

/* The dimension of a parameter that FSDP2 cuts, and a shard's piece of it. */
int ss_cut_dim(const ss_data_parallel *dp, const ss_shape *shape);
ss_span ss_cut_of(const ss_data_parallel *dp, const ss_shape *shape, int64_t shard);

typedef struct {
    const ss_unit *unit;
    const ss_param *param;
    bool is_flat; /* then `shape` and `offset` are a range of the flattened parameter */
    ss_shape shape, offset;
} ss_held_piece;

typedef SS_VECTOR(ss_held_piece) ss_held_pieces;

/* One piece, maybe empty, for each parameter of the stage. */
ss_held_pieces ss_pieces_of_shard(ss_pool *pool, const ss_data_parallel *dp, const ss_stage *stage,
                                  int64_t shard);

#endif
