/* One collective, on all ranks or on every group along an axis at once. */
#include "io/text.h"
#include "scenario/idle_keys.h"
#include "workload/kind.h"

/* nccl-tests' bus bandwidth is the size over the time, times this. */
static double bus_factor(ss_collective op, double ranks)
{
    if (op == SS_BROADCAST || op == SS_REDUCE || op == SS_SENDRECV)
        return 1;
    return (op == SS_ALL_REDUCE ? 2 : 1) * (ranks - 1) / ranks;
}

static int plan_collective(ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    SS_TRY(ss_require(scenario, SS_KEY_OP, err));
    SS_TRY(ss_require(scenario, SS_KEY_BYTES, err));
    if (ss_int(scenario, SS_KEY_N_SHARDS) == -1)
        return ss_invalid(err, "n_shards -1 is for models; for one group of all ranks, leave "
                               "n_shards out and collective.group at all");
    SS_TRY(ss_plan_set_plain_mesh(plan, err));
    const char *group = ss_text(scenario, SS_KEY_GROUP);
    ss_axis axis =
        ss_equal(group, "all") ? (ss_axis){1, plan->mesh.ranks} : ss_axis_named(&plan->mesh, group);
    SS_KEYS_NEED(scenario, !ss_equal(group, "all"), "collective.group shard or replica",
                 SS_KEY_N_SHARDS);
    ss_collective op = (ss_collective)ss_choice(scenario, SS_KEY_OP);
    int64_t bytes = ss_int(scenario, SS_KEY_BYTES);
    plan->collective_bytes = (double)bytes;
    plan->bus_factor = bus_factor(op, (double)axis.count);
    ss_builder builder = ss_builder_new(plan, SS_FORWARD);
    ss_emit(&builder, ss_transfer_op(plan, (ss_channel){axis, SS_MODEL_STREAM, false}, op, bytes),
            "collective");
    int32_t program;
    return ss_builder_finish(&program, &builder, ss_plan_add_part(plan, SS_FORWARD, 1), err);
}

const ss_workload_kind ss_workload_collective = {.plan = plan_collective, .holds_no_tensors = true};
