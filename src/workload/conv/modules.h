/*
 * A shard's blocks, module by module, with recomputation as torch.utils.checkpoint does it.
 *
 * A recomputed module keeps only the tensors that enter it. Its backward first runs its forward
 * again, halo exchanges and all, and then frees what that kept layer by layer. Take three layers
 * that would keep 4, 2 and 1 MB, on an input of 1 MB. The step holds 1 MB in place of 7, and their
 * backward passes, last layer first, hold 7, 6 and 4 MB more while they run.
 */
#ifndef SS_WORKLOAD_CONV_MODULES_H
#define SS_WORKLOAD_CONV_MODULES_H

#include "workload/conv/shard.h"

/* Takes the shard from its input through the whole network. */
int ss_add_conv_modules(ss_local_model *model, ss_conv_shard *shard, ss_error *err);

#endif
