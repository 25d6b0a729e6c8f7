/*
 * The life of one FSDP unit in a micro-batch:
 *
 *     gather -> use -> free -> gather -> use -> begin gradients -> finish (free, and reduce)
 *
 * Each step emits what PyTorch does then, and holds or releases the buffers that it needs.
 */
#ifndef SS_TRAIN_DP_UNITS_H
#define SS_TRAIN_DP_UNITS_H

#include "train/dp/kind.h"

typedef struct {
    const ss_unit *unit;
    int64_t shard_elements;
    int64_t stored_bytes, weight_bytes; /* of a shard, and of the whole unit once it is gathered */
    enum { SS_SHARDED, SS_PARTLY_FREED, SS_ARRIVING, SS_WHOLE } state;
    ss_mark arrival;
    int64_t fresh_bytes;                   /* of the gradients that this backward has made so far */
    bool has_gradient, has_whole_gradient; /* reduced, and kept unreduced */
} ss_unit_state;

/* What the units of one rank share. */
typedef struct {
    ss_builder *builder;
    const ss_data_parallel *dp;
    const ss_block *block;     /* at hand */
    ss_mark throttle[2];       /* a gather waits for the older, so that only two are in flight */
    int64_t last_gather_bytes; /* FSDP2 frees a gather buffer and a reduce input one unit late */
    int64_t last_reduce_bytes;
    ss_mark last_reduce_scatter;
} ss_fsdp;

typedef void ss_unit_step(ss_fsdp *fsdp, ss_unit_state *unit, const ss_pass *pass);

/* A prefetch is a gather that is issued while the unit before this one is in use. */
ss_unit_step ss_gather_unit, ss_prefetch_unit, ss_use_unit, ss_free_after_forward,
    ss_begin_gradients, ss_finish_unit;

/* What a pipeline does to all the units of a stage, between its passes. */
ss_unit_step ss_await_unit, ss_reshard_unit, ss_reduce_unit;

void ss_drop_gather_buffer(ss_fsdp *fsdp);
void ss_drop_reduce_input(ss_fsdp *fsdp);

#endif
