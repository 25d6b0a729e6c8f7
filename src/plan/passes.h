/* The forward and backward passes of one rank, with the gathers and reductions around its blocks.
 */
#ifndef SS_PLAN_PASSES_H
#define SS_PLAN_PASSES_H

#include "plan/data_parallel.h"

typedef struct {
    enum { SS_SHARDED, SS_PARTLY_FREED, SS_ARRIVING, SS_WHOLE } state;
    ss_mark arrival;
    int64_t shard_elements;
    bool is_in_backward;
    bool has_gradient, has_whole_gradient; /* reduced, and kept unreduced */
} ss_unit_state;

typedef struct {
    int64_t block; /* whose backward completes it */
    int64_t elements;
} ss_bucket;

typedef struct {
    ss_builder *builder;
    const ss_data_parallel *dp;
    const ss_stage *stage;
    bool is_training, is_pipeline, accumulates;
    bool prefetches_forward, prefetches_before, prefetches_after;
    unsigned detached_streams;

    ss_unit_state *units;
    ss_mark throttle[2];       /* a gather waits for the older, so that only two are in flight */
    int64_t last_gather_bytes; /* FSDP2 frees a gather buffer and a reduce input one unit late */
    int64_t last_reduce_bytes;
    ss_mark last_reduce_scatter;

    SS_VECTOR(ss_bucket) buckets; /* in the order of issue */
    int64_t next_bucket, elements;
    bool copies_to_buckets, buckets_are_full;
} ss_passes;

/* Also holds the memory that lasts the whole step. */
void ss_passes_init(ss_passes *out, ss_builder *builder, const ss_data_parallel *dp,
                    const ss_stage *stage);

void ss_forward_pass(ss_passes *passes, int64_t chunk);
void ss_backward_pass(ss_passes *passes, int64_t chunk, bool is_last_micro_batch);

/* Has compute wait for the reductions issued so far. */
void ss_await_reductions(ss_passes *passes);

void ss_close_step(ss_passes *passes);

/* The rest is shared by the files that make up the passes. */

void ss_gather_unit(ss_passes *passes, int64_t unit, bool is_prefetch);
void ss_use_unit(ss_passes *passes, int64_t unit);
void ss_free_after_forward(ss_passes *passes, int64_t unit);
void ss_begin_gradients(ss_passes *passes, int64_t unit);
void ss_finish_unit(ss_passes *passes, int64_t unit, bool is_last_micro_batch);
void ss_drop_gather_buffer(ss_passes *passes);

void ss_init_buckets(ss_passes *passes);
void ss_fill_buckets(ss_passes *passes, int64_t index, bool reduces);
void ss_empty_buckets(ss_passes *passes);

#endif
