/* The programs that end a training step: an ordinary update, and one that refreshes
 * preconditioners. */
#ifndef SS_TRAIN_OPTIMIZER_UPDATE_H
#define SS_TRAIN_OPTIMIZER_UPDATE_H

#include "train/optimizer/distributor.h"

/* The update of the ranks that hold one model's parameters: a distributor for each trained storage.
 */
typedef SS_VECTOR(ss_distributor) ss_distributors;

int ss_distributors_of(ss_distributors *out, const ss_plan *plan, const ss_data_parallel *dp,
                       const ss_optimizer_settings *optimizer, const ss_local_model *model,
                       ss_error *err);

/* Adds the plan's endings, without programs yet. */
void ss_add_endings(ss_plan *plan, const ss_optimizer_settings *optimizer);

/* Gives these ranks their programs for each ending, and their passes the host memory that those
 * need. */
int ss_plan_updates(ss_plan *plan, const ss_train_settings *train,
                    const ss_distributors *distributors, ss_span ranks, ss_error *err);

/* Adds "optimizer" to a rank's JSON. */
void ss_describe_update(cJSON *json, ss_pool *pool, const ss_plan *plan,
                        const ss_distributors *distributors, int64_t rank);

#endif
