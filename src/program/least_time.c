#include "program/least_time.h"

#include <math.h>

int ss_least_op_s(double *out_s, const ss_plan *plan, const ss_op *op, ss_error *err)
{
    *out_s = op->kind == SS_KERNEL ? INFINITY : 0;
    for (int type = 0; op->kind == SS_KERNEL && type < plan->devices.count; type++)
        *out_s = fmin(*out_s, ss_kernel_s(op, (ss_rank_gpu){type, ss_plan_pace(plan)}));
    if (op->kind != SS_TRANSFER || ss_is_host_link(op->stream))
        return SS_OK;
    const ss_message *message = &plan->messages.items[op->message];
    const ss_channel *channel = &plan->channels.items[message->channel];
    if (message->is_uneven || channel->is_pair ||
        !ss_cluster_has_like_groups(plan->cluster, channel->axis.stride, channel->axis.count))
        return SS_OK;
    ss_transfer transfer = ss_transfer_of(plan, op->message);
    ss_price price;
    SS_TRY(ss_comm_typical(&price, plan->comm, &transfer, ss_group_on(channel->axis, 0), err));
    *out_s = price.delay_s + price.wire_s;
    return SS_OK;
}

int ss_streams_bound(double *out_s, const ss_plan *plan, ss_error *err)
{
    double *message_s = SS_NEW(plan->pool, double, plan->messages.count);
    *out_s = 0;
    for (int64_t index = 0; index < plan->parts[0].programs.count; index++) {
        const ss_program *program = plan->parts[0].programs.items[index];
        double stream_s[SS_STREAM_COUNT] = {0};
        for (int64_t i = 0; i < program->ops.count; i++) {
            const ss_op *op = &program->ops.items[i];
            double kernel_s = 0,
                   *op_s = op->kind == SS_TRANSFER ? &message_s[op->message] : &kernel_s;
            if (*op_s == 0)
                SS_TRY(ss_least_op_s(op_s, plan, op, err));
            stream_s[op->stream] += (double)program->times[i] * *op_s;
            *out_s = fmax(*out_s, stream_s[op->stream]);
        }
    }
    return SS_OK;
}
