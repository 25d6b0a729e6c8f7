/* What a block costs at least on one micro-batch, with its wrapper, whatever n_shards is. */
#ifndef SS_TRAIN_LEAST_BLOCK_H
#define SS_TRAIN_LEAST_BLOCK_H

#include "train/step.h"

/* Of one block, or added up over some. */
typedef struct {
    double forward_s, backward_s, weight_backward_s; /* of compute */
    double redone_s;                                 /* of backward's */
    double idle_s, in_transfers_s;                   /* of all three: compute runs no kernel */
    double unpack_s;                                 /* after a pipeline has gathered it */
    double pack_s;                                   /* before a pipeline reduces it */
    double host_s;
    double saved_bytes, scratch_bytes;
    double weight_bytes, gradient_bytes; /* that the wrapper keeps whole from their first pass on */
    double passing_bytes;                /* that it holds at the end of the block's backward */
} ss_least_cost;

/* What travels for its parameters of the usual storage. */
typedef struct {
    double gathered_bytes, gathers;       /* the latter per micro-batch */
    double scattered_bytes, summed_bytes; /* per micro-batch */
    double gradient_bytes;                /* that are kept until the last */
} ss_least_traffic;

int ss_least_block(ss_least_cost *cost, ss_least_traffic *traffic, const ss_training *training,
                   const ss_local_model *model, const ss_block *block, ss_error *err);

/* Adds a later block. The scratch is the most that backward needs beyond all that is saved. */
void ss_add_least_cost(ss_least_cost *sum, const ss_least_cost *more);

#endif
