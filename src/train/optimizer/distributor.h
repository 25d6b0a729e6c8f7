/*
 * Which rank does what of an optimizer step, as Distributed Shampoo decides it.
 *
 * Each shard starts from its own pieces of the parameters, and cuts them into blocks. The replicas
 * of that shard hold the same blocks, so a group of them, the trainers, deal the blocks out, update
 * their share, and gather the updates. On 2 shards and 2 replicas, a 4096 x 1024 matrix gives each
 * shard two blocks of 1024 x 1024, and each rank one. A plain optimizer has no blocks.
 */
#ifndef SS_TRAIN_OPTIMIZER_DISTRIBUTOR_H
#define SS_TRAIN_OPTIMIZER_DISTRIBUTOR_H

#include "train/optimizer/settings.h"

#define SS_MAX_BLOCKS (1 << 22)

typedef struct {
    ss_work step, refresh;
    int64_t state_bytes;
    int64_t scratch_bytes; /* held during the step */
    double operators;

    /* Of a step on the CPU: what the host keeps, and the gradients and weights that are copied. */
    int64_t host_bytes, to_host_bytes, from_host_bytes;
} ss_update;

/* For the parameters of one storage in one local model. */
typedef struct {
    const ss_plan *plan;
    const ss_data_parallel *dp;
    const ss_optimizer_settings *optimizer;
    const ss_local_model *model;
    const ss_storage *storage;
    bool splits; /* its blocks across `trainers` */
    ss_axis trainers;
    int64_t shard_elements;
    const int64_t *owners; /* with round_robin: the shard that owns each parameter */
    ss_map update_index;   /* of blocks, by shape */
    SS_VECTOR(ss_update) updates;
} ss_distributor;

/* The caller sets the members up to `storage`. */
int ss_distributor_start(ss_distributor *distributor, ss_error *err);

/* What the replicas of one shard share. */
typedef struct {
    ss_shapes blocks;
    ss_distribution split;  /* no owners if every replica does all the blocks */
    ss_update plain;        /* of the elements outside blocks */
    int64_t block_elements; /* in all blocks */
    int64_t rows_bytes;     /* the shard's own part of the parameters, without padding */
} ss_shard_work;

int ss_shard_work_of(ss_shard_work *out, ss_pool *pool, ss_distributor *distributor, int64_t shard,
                     ss_error *err);

/* Per shard: whether its work may differ from that of the shard before. */
const bool *ss_shard_changes(const ss_distributor *distributor);

ss_update ss_block_update(ss_distributor *distributor, const ss_shape *block);

#endif
