/* A model as one rank runs it, before data parallelism: blocks of work, grouped into units. */
#ifndef SS_PLAN_STAGE_H
#define SS_PLAN_STAGE_H

#include "model/params.h"
#include "plan/builder.h"

/*
 * What a block does to one micro-batch. An operation on another stream than compute starts once the
 * work before it is done, and runs beside the work after it until a join.
 */
typedef struct {
    ss_ops forward, backward;
    ss_params params;
    int64_t saved_bytes; /* from forward until backward */
    int64_t forward_scratch_bytes, backward_scratch_bytes;
} ss_block_kind;

typedef struct {
    const char *name;
    const ss_block_kind *kind;
    int64_t unit;
} ss_block;

/* Parameters that FSDP gathers and reduces together. Unit 0 is the root, which may be empty. */
typedef struct {
    const char *name;
    ss_params params;
} ss_unit;

typedef struct {
    SS_VECTOR(ss_block) blocks; /* in forward order */
    SS_VECTOR(ss_unit) units;
    ss_integers chunk_starts;                       /* of the virtual stages, in `blocks` */
    int64_t boundary_bytes;                         /* sent on to the next pipeline stage */
    ss_op reassembly;                               /* of what was received, if it came in parts */
    ss_ops closing;                                 /* after the last backward */
    int64_t held_bytes[SS_MEMORY_KINDS], ddr_bytes; /* beyond the units' own, such as tables */
} ss_stage;

ss_stage *ss_stage_new(ss_pool *pool);

/* Adds a block that is a unit by itself, or one whose parameters belong to the root. */
void ss_stage_add_unit(ss_stage *stage, ss_pool *pool, const char *name, const ss_block_kind *kind);
void ss_stage_add_to_root(ss_stage *stage, ss_pool *pool, const char *name,
                          const ss_block_kind *kind);

/* A kernel that follows another of its activity is merged with it. */
void ss_ops_add(ss_ops *ops, ss_pool *pool, ss_op op);
void ss_ops_join(ss_ops *ops, ss_pool *pool);

#endif
