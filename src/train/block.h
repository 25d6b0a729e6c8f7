/*
 * What a workload hands to training: the model as one rank runs it, before data parallelism.
 *
 * A block is a layer, or any stretch of work: its parameters, the operations of its forward and
 * backward on one micro-batch, and the memory that they need. A local model is one rank's blocks in
 * forward order. Training adds the rest: gathers, reductions, pipeline sends and the optimizer.
 *
 * A unit is the parameters that FSDP gathers together, as one fully_shard() call makes them. A
 * block is normally a unit by itself, or one for each storage among its parameters. The root is the
 * outermost module: its blocks, such as an embedding and a head, share their units. Each stage of
 * a pipeline has its own.
 */
#ifndef SS_TRAIN_BLOCK_H
#define SS_TRAIN_BLOCK_H

#include "program/builder.h"
#include "train/params.h"

/*
 * Equal layers share one of these. An operation on another stream than compute starts once the work
 * before it is done, and runs beside the work after it until a join.
 */
typedef struct {
    ss_ops forward, backward;
    ss_ops weight_backward; /* the weights' gradients, if the schedule wants them kept apart */
    int64_t redone_ops;     /* at the start of backward, that only recompute */
    ss_params params;
    int64_t saved_bytes; /* from forward until backward */
    int64_t forward_scratch_bytes, backward_scratch_bytes;
    int64_t borrowed_elements; /* of a parameter that it shares with an earlier block */
    bool is_recomputed;
    bool only_looks_up;    /* rows of its matrices, as an embedding does */
    bool is_outside_model; /* it comes last, and the wrapper does not see it, like a loss */
} ss_block_kind;

typedef struct {
    const char *name;
    const ss_block_kind *kind;
    bool is_in_root;
    int64_t chunk;
    ss_integers units; /* unless it is in the root */
} ss_block;

typedef struct {
    const char *name;
    const ss_storage *storage;
    ss_params params;
} ss_unit;

typedef struct {
    ss_pool *pool;
    SS_VECTOR(ss_block) blocks;
    SS_VECTOR(ss_unit) units;
    SS_VECTOR(ss_integers) root_units;      /* per chunk */
    SS_VECTOR(const ss_storage *) storages; /* the usual one first */

    ss_integers chunk_starts; /* in `blocks`; a chunk is one of the rank's pipeline stages */
    int64_t boundary_bytes;   /* sent on to the next stage */
    ss_op reassembly;         /* of what was received, if it came in parts */
    ss_ops closing;           /* after the last backward */
    int64_t held_bytes[SS_MEMORY_KINDS], ddr_bytes; /* beyond the units' own, such as tables */
} ss_local_model;

ss_local_model *ss_local_model_new(ss_pool *pool, const ss_storage *usual);
/* Later blocks belong to the next chunk. */
void ss_start_chunk(ss_local_model *model);
void ss_add_block(ss_local_model *model, const char *name, const ss_block_kind *kind);
void ss_add_root_block(ss_local_model *model, const char *name, const ss_block_kind *kind);

const ss_integers *ss_units_of(const ss_local_model *model, int64_t block);
const ss_storage *ss_storage_of(const ss_local_model *model, const ss_param *param);

/* The blocks of one chunk. */
ss_span ss_chunk_blocks(const ss_local_model *model, int64_t chunk);

/* A kernel that follows another of its activity is merged with it. */
void ss_ops_add(ss_ops *ops, ss_pool *pool, ss_op op);
void ss_ops_join(ss_ops *ops, ss_pool *pool);

#endif
