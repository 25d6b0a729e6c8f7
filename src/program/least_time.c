#include "program/least_time.h"

#include <math.h>
#include <stdlib.h>

/* Shares add up only so far, and a rank has at most four streams of collectives. */
#define MOST_SHARE (SS_MOST_TAKEN / 4)

static bool has_like_groups(const ss_cluster *cluster, const ss_transfer *transfer, ss_axis axis)
{
    if (transfer->is_pair)
        return cluster->is_uniform && axis.stride % cluster->most_ranks_per_node == 0;
    return ss_cluster_has_like_groups(cluster, axis.stride, axis.count);
}

int ss_least_transfer(ss_least *out, const ss_plan *plan, ss_transfer transfer, ss_axis axis,
                      ss_error *err)
{
    *out = (ss_least){0};
    axis.stride = llabs(axis.stride);
    if (axis.count < 2 || !has_like_groups(plan->cluster, &transfer, axis))
        return SS_OK;
    SS_TRY(ss_comm_typical_s(&out->time_s, plan->comm, transfer, ss_group_on(axis, 0), err));
    ss_gpu_shares shares =
        ss_gpu_shares_of(plan->comm, plan->devices.of, &transfer, (double)axis.count, out->time_s);
    out->share = fmin(shares.sm + shares.memory, MOST_SHARE);
    return SS_OK;
}

int ss_least_op(ss_least *out, const ss_plan *plan, const ss_op *op, ss_error *err)
{
    *out = (ss_least){op->kind == SS_KERNEL ? INFINITY : 0, 0};
    for (int type = 0; op->kind == SS_KERNEL && type < plan->devices.count; type++)
        out->time_s = fmin(out->time_s, ss_kernel_s(op, (ss_rank_gpu){type, ss_plan_pace(plan)}));
    if (op->kind != SS_TRANSFER || ss_is_host_link(op->stream) ||
        plan->messages.items[op->message].is_uneven)
        return SS_OK;
    ss_transfer transfer = ss_transfer_of(plan, op->message);
    ss_axis axis = plan->channels.items[plan->messages.items[op->message].channel].axis;
    return ss_least_transfer(out, plan, transfer, axis, err);
}
