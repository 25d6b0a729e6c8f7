/* The kind of data parallelism that train.dp names, and the storage that it gives to weights. */
#ifndef SS_TRAIN_DP_TABLE_H
#define SS_TRAIN_DP_TABLE_H

#include "train/dp/kind.h"

/* The ranks that hold the same parameters, or pieces of them. */
typedef struct {
    ss_axis ranks;
    int64_t shards; /* neighbours among them that may share one copy; 0 if n_shards cuts something
                       else */
} ss_data_ranks;

/* Also gives the storage of the model's usual weights. */
int ss_data_parallel_read(ss_data_parallel *out, ss_storage *weights, ss_plan *plan,
                          const ss_train_settings *train, ss_data_ranks data, ss_error *err);

/* The storage of trained weights on these ranks. A workload may change it, or ask for more. */
ss_storage ss_storage_on(const ss_data_parallel *dp, ss_data_ranks data);

#endif
