/* Which rank does what of an optimizer step: local tensors, then blocks, then a split over
 * replicas. */
#ifndef SS_PLAN_DISTRIBUTOR_H
#define SS_PLAN_DISTRIBUTOR_H

#include "plan/data_parallel.h"
#include "shard/buffers.h"

#define SS_MAX_BLOCKS (1 << 22)

/* In the order of the words of optimizer.assignment. */
typedef enum { SS_LOCAL_ROWS, SS_REPLICATE, SS_ROUND_ROBIN } ss_assignment;

typedef struct {
    double step_s, refresh_s;
    int64_t state_bytes;
} ss_update;

typedef struct {
    const ss_plan *plan;
    const ss_data_parallel *dp;
    ss_optimizer optimizer;
    bool uses_blocks; /* Shampoo, SOAP and Muon; the rest of the members are for these */
    ss_preconditioner preconditioner;
    ss_assignment assignment;
    bool splits; /* across `trainers` replicas */
    int64_t trainers, max_dim, frequency, communication_bytes;
    ss_polynomial_cost polynomial;
    ss_map update_index; /* of blocks, by shape */
    SS_VECTOR(ss_update) updates;
} ss_distributor;

int ss_distributor_read(ss_distributor *out, const ss_plan *plan, const ss_data_parallel *dp,
                        ss_error *err);

/* What the replicas of one shard share. */
typedef struct {
    ss_shapes blocks;
    ss_distribution split;  /* no owners if every replica does all the blocks */
    ss_update plain;        /* of the elements outside blocks */
    int64_t block_elements; /* in all blocks */
    int64_t rows_bytes;     /* the shard's own part of the parameters, without padding */
} ss_shard_work;

/* For round_robin, the shard that owns each parameter; else NULL. */
const int64_t *ss_parameter_owners(ss_pool *pool, ss_distributor *distributor,
                                   const ss_stage *stage);

int ss_shard_work_of(ss_shard_work *out, ss_pool *pool, ss_distributor *distributor,
                     const ss_stage *stage, const int64_t *owners, int64_t shard, ss_error *err);

ss_update ss_block_update(ss_distributor *distributor, const ss_shape *block);

#endif
