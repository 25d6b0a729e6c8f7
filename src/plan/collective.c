/* One collective, on all ranks or on every group along an axis at once. */
#include "plan/builder.h"

int ss_plan_collective(ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    SS_TRY(ss_require(scenario, SS_KEY_OP, err));
    SS_TRY(ss_require(scenario, SS_KEY_BYTES, err));
    SS_TRY(ss_plan_read_layout(plan, err));
    ss_group group = ss_is(scenario, SS_KEY_GROUP, "shard") ? ss_shard_group(&plan->layout, 0)
                     : ss_is(scenario, SS_KEY_GROUP, "replica")
                         ? ss_replica_group(&plan->layout, 0)
                         : (ss_group){0, 1, plan->layout.ranks};
    ss_builder builder = ss_builder_new(plan, SS_FORWARD);
    ss_emit(&builder,
            ss_collective_op(plan, ss_group_channel(SS_MODEL_STREAM, group.stride, group.count),
                             (ss_collective)ss_choice(scenario, SS_KEY_OP),
                             ss_int(scenario, SS_KEY_BYTES)),
            "collective");
    int32_t program;
    return ss_builder_finish(&program, &builder, ss_plan_add_part(plan, SS_FORWARD, 1), err);
}
