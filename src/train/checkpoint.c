#include "train/checkpoint.h"

#include "train/step.h"

/* Replicas hold copies of the blocks' state, except those that split it among themselves. */
static double block_state_bytes(const ss_training *t)
{
    const ss_plan *plan = t->plan;
    double bytes = 0;
    for (int64_t rank = 0; rank < plan->mesh.ranks; rank++)
        bytes += (double)ss_program_of(plan, 1, rank)->lasting_bytes[SS_OPTIMIZER_MEMORY];
    const ss_distributor *first = t->distributors[0].items;
    if (first == NULL)
        return 0;
    return bytes * (double)(first->splits ? first->trainers.count : 1) /
           (double)first->storage->replicas.count;
}

double ss_checkpoint_bytes(const ss_plan *plan)
{
    const ss_training *t = plan->state;
    double trained = (double)(plan->parameters - plan->frozen_parameters);
    ss_storage usual = {.element_bytes = ss_bytes_per_element(plan->scenario, SS_KEY_DTYPE)};
    double weight_bytes = trained * (double)usual.element_bytes;
    if (!t->settings.is_training)
        return weight_bytes;
    if (t->optimizer.uses_blocks)
        return weight_bytes + block_state_bytes(t);
    return weight_bytes + trained * t->optimizer.states_per_element *
                              (double)ss_state_bytes(&t->optimizer, &usual);
}
