#include "fit/multiplier_needs.h"

#include "io/text.h"
#include "scenario/idle_keys.h"

static bool has_all_to_all(const ss_plan *plan)
{
    for (int64_t i = 0; i < plan->messages.count; i++)
        if (plan->messages.items[i].op == SS_ALL_TO_ALL)
            return true;
    return false;
}

/* NULL if the multiplier acts. */
static const char *need_of(const char *name, const ss_plan *plan)
{
    static const char *const of_kernels[] = {"matmul_time", "attention_time", "elementwise_time",
                                             "host_time", NULL};
    static const char *const of_network[] = {"network_hop_time", "protocol_time", "network_rate",
                                             NULL};
    if (ss_find_word(of_kernels, name) >= 0)
        return plan->grad_accum > 0 ? NULL : "a model";
    if (plan->messages.count == 0)
        return "ranks that communicate";
    if (plan->comm->is_ideal)
        return "comm.model nccl";
    if (ss_find_word(of_network, name) >= 0 && plan->cluster->nodes == 1)
        return "traffic between nodes";
    if (ss_equal(name, "intra_rate") && plan->cluster->most_ranks_per_node == 1)
        return "traffic inside a node";
    return ss_equal(name, "all_to_all_rate") && !has_all_to_all(plan) ? "an all_to_all" : NULL;
}

void ss_append_multiplier_uses(ss_buffer *out, const ss_plan *plan)
{
    for (int64_t i = 0; i < plan->scenario->edits.count; i++) {
        const ss_edit *edit = &plan->scenario->edits.items[i];
        if (edit->key != SS_KEY_CALIBRATION || edit->layer < SS_LAYER_POINT)
            continue;
        const char *name = edit->path + strlen(ss_keys[edit->key].path) + 1;
        if (!ss_equal(name, "version"))
            ss_append_key_use(out, edit->path, need_of(name, plan));
    }
}
