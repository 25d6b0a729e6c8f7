/*
 * Where the routed experts lie. They see a second mesh over the same ranks: [pp, data, ep, etp],
 * the last axis fastest. A rank owns experts / ep consecutive experts, each cut into etp pieces.
 * The ranks along "data" hold the same ones, and shard or replicate them as train.dp says.
 *
 * With 16 GPUs, n_shards 16 and ep 8, rank 3 owns the fourth eighth of the experts. It trades
 * tokens with ranks 0 to 7, and shards those experts' weights with rank 11.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_EXPERTS_LAYOUT_H
#define SS_WORKLOAD_TRANSFORMER_EXPERTS_LAYOUT_H

#include "train/step.h"
#include "workload/transformer/experts/routing.h"

typedef struct {
    const ss_mixture *mixture;
    ss_router router;
    ss_dispatcher_name dispatcher;
    ss_axis ep, etp;
    int64_t local_experts, pieces; /* that a rank has, and that each expert's width is cut into */
    int64_t node_width;            /* members of an ep group that a dispatcher takes for one node */
    const ss_storage *storage;
    bool is_megatron;     /* else as torchtitan does it */
    bool is_cut_like_mlp; /* by tp, between the MLP's own gather and reduction */
    bool waits_for_counts, sends_fp8;
    bool overlaps; /* its exchanges with another micro-batch */
} ss_expert_layout;

/* *out is NULL for a dense model. With FSDP2, has the training prefetch in forward. */
int ss_expert_layout_read(const ss_expert_layout **out, ss_training *training,
                          const ss_mixture *mixture, ss_error *err);

/* The first member of an ep group that does just what this one does. */
int64_t ss_first_alike(const ss_expert_layout *layout, int64_t member);

#endif
