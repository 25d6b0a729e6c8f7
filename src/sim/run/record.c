#include "sim/run/record.h"

static void add(const ss_rank_state *rank, ss_event event)
{
    ss_run_state *run = rank->run;
    event.class = (int32_t)(rank - run->ranks);
    event.start_s += run->offset_s;
    event.end_s += run->offset_s;
    SS_PUSH(run->plan->pool, run->result->events, event);
}

void ss_record(const ss_rank_state *rank, const ss_op *op, const ss_priced *price, double start_s,
               double end_s)
{
    if (rank->run->records_events)
        add(rank, (ss_event){0, op->stream, op, price, start_s, end_s});
}

void ss_record_host(ss_rank_state *rank, double origin_s, double now_s)
{
    if (!rank->run->records_events)
        return;
    for (const ss_op *op; (op = ss_next_op(&rank->host_cursor, rank->class->program)) != NULL;) {
        rank->recorded_host_s += op->host_s;
        /* An allocation is shown where the GPU comes to it, beside the kernel that it is for. */
        double end_s = op->host_s > 0 ? origin_s + rank->recorded_host_s : now_s;
        if (op->host_s > 0 || op->kind == SS_HOST)
            add(rank, (ss_event){0, SS_HOST_STREAM, op, NULL, end_s - op->host_s, end_s});
        if (op->stream == SS_COMPUTE_STREAM)
            return;
    }
}
