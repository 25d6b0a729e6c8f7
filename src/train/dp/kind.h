/*
 * What a kind of data parallelism is: how it reads its keys, and the wrapper that it puts around
 * the passes. Like PyTorch's module hooks, a wrapper is called before and after every block, and
 * emits the gathers and reductions. There are two: fsdp.h for sharded weights, buckets.h for whole
 * ones. ZeRO-3 adds gathers of its own around the second.
 */
#ifndef SS_TRAIN_DP_KIND_H
#define SS_TRAIN_DP_KIND_H

#include "train/block.h"
#include "train/pipeline/action.h"
#include "train/settings.h"

typedef struct ss_dp_kind ss_dp_kind;

typedef struct {
    const ss_dp_kind *kind;
    const ss_train_settings *train;

    /* With sharded weights. */
    bool is_flat; /* a unit is one flat vector, as in FSDP1; else each tensor is cut by itself */
    int64_t alignment;            /* in elements, of the tensors in that vector */
    bool follows_pipeline;        /* which says when whole stages are gathered, freed and reduced */
    bool frees_root, frees_units; /* after forward */
    bool keeps_after_backward;    /* unless that is the last micro-batch's */
    int64_t kept_fraction;        /* freeing leaves 1 / this much of a unit; 0 for only its shard */
    bool prefetches_forward, prefetches_before, prefetches_after; /* the last two in backward */

    /* With whole weights. */
    double first_bucket_bytes, bucket_bytes;
    double bucket_elements; /* if above 0, in place of those */
    bool may_autocast;
    bool scales_buckets;   /* with the replicas, as Megatron does */
    bool overlaps_gathers; /* of ZeRO-1's new weights with the next forward */
    bool finds_unused, gradients_are_views, overlaps_reductions;

    /* ZeRO's three stages. Each rank of a storage's `slices` has a slice of what is split. */
    bool splits_optimizer, splits_gradients, splits_weights;
    bool slices_over_all; /* the replicas, whatever n_shards is */
} ss_data_parallel;

/* One micro-batch going through one chunk. */
typedef struct {
    ss_span blocks;
    bool is_backward;
    bool makes_gradients;     /* of the weights, which a schedule may leave for a later pass */
    bool is_last_micro_batch; /* whose gradients this chunk makes in the step */
} ss_pass;

/* What a wrapper adds at least for one element of a parameter, whatever n_shards is. */
typedef struct {
    double copied_bytes;                   /* by compute, in every backward */
    double weight_bytes, gradient_bytes;   /* held whole from their first pass until the last */
    double passing_bytes;                  /* held at the end of a layer's backward */
    double gathered_bytes, unpacked_bytes; /* each time; the latter by compute */
    bool gathers_for_forward, gathers_for_backward; /* of every micro-batch */
    double scattered_bytes, summed_bytes; /* over shards and over replicas, for every micro-batch */
} ss_least_overhead;

typedef struct {
    ss_least_overhead (*least_overhead)(const ss_data_parallel *dp, const ss_plan *plan,
                                        const ss_storage *storage);
    /* Holds the memory that lasts all step. Returns the `state` that the other hooks get. */
    void *(*start_step)(ss_builder *builder, const ss_data_parallel *dp,
                        const ss_local_model *model);

    /* Each of these four may be NULL. */
    void (*start_pass)(void *state, const ss_pass *pass);
    void (*before_block)(void *state, const ss_pass *pass, int64_t block);
    void (*after_block)(void *state, const ss_pass *pass, int64_t block);
    void (*end_pass)(void *state, const ss_pass *pass);

    /* Has compute wait for the reductions issued so far. */
    void (*await_reductions)(void *state);
    /* Only with `follows_pipeline`: carries out an action of pipeline/sharding.h. */
    void (*tend_chunk)(void *state, ss_action_kind kind, ss_span blocks);
} ss_wrapper;

struct ss_dp_kind {
    /* Reads its own keys into *dp. */
    int (*read)(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                ss_error *err);
    const ss_wrapper *wrapper;
    bool shards_weights;
    int zero_stage;           /* or 0 */
    bool cuts_any_dim;        /* it takes shard_dim */
    bool can_skip_all_reduce; /* it takes train.accumulate no_all_reduce */
};

#endif
