/* How large weights are under a wrapper, and which of them ZeRO splits over which ranks. */
#ifndef SS_TRAIN_DP_SIZES_H
#define SS_TRAIN_DP_SIZES_H

#include "train/dp/kind.h"

/* Between uses. ZeRO keeps weights in the type that is computed with, and leaves the stored ones to
 * the optimizer. */
int64_t ss_resting_element_bytes(const ss_data_parallel *dp, const ss_storage *storage);
int64_t ss_resting_bytes(const ss_data_parallel *dp, const ss_storage *storage, ss_tally tally);

/* As they travel, and are then held. Quantized weights stay so until their matmul. */
int64_t ss_gathered_bytes(const ss_data_parallel *dp, const ss_storage *storage, ss_tally tally);

/* The ranks that update a slice each, and those that update the same one. Without ZeRO: one rank,
 * and all replicas. */
ss_axis ss_slices_of(const ss_data_parallel *dp, const ss_storage *storage);
ss_axis ss_slice_copies(const ss_data_parallel *dp, const ss_storage *storage);

/* The stream of the collectives among the first. */
ss_stream ss_slice_stream(const ss_data_parallel *dp, const ss_storage *storage);

/* Whether a rank holds only its slice of the weight itself. ZeRO-3 leaves small ones whole. */
bool ss_is_sliced(const ss_data_parallel *dp, const ss_param *param);

/* A model's parameters of one storage that are sliced, or those that are not. */
ss_tally ss_tally_in(const ss_data_parallel *dp, const ss_local_model *model,
                     const ss_storage *storage, bool are_sliced);

/* Whether gradients go to the host as backward reduces them, and so take no lasting room on the
 * GPU. */
bool ss_offloads_gradients(const ss_data_parallel *dp, const ss_storage *storage);

#endif
