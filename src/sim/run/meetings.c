#include "sim/run/meetings.h"

#include "sim/run/record.h"
#include "sim/run/stretch.h"

#include <inttypes.h>

/* Compute's own transfers run beside no kernel, and so take nothing from one. */
static void change_transfers(ss_stream_state *member, const ss_priced *price, int change)
{
    ss_rank_state *rank = member->rank;
    ss_catch_up(rank);
    if (member == rank->streams)
        return;
    double share = price->taken.sm + price->taken.memory / rank->class->gpu.speed;
    rank->transferring += change;
    rank->taking += change;
    rank->taken_share = rank->taking == 0 ? 0 : rank->taken_share + change * share;
    if (share > 0)
        ss_stir(rank->streams);
}

static const ss_use_state *use_of(const ss_stream_state *stream)
{
    return &stream->rank->uses[stream->progress.at.step->count];
}

static const ss_rank_list *owners_of(const ss_run_state *run, const ss_carriage *carriage)
{
    return &run->owners[carriage - run->contention->carriages];
}

/* Sets the end of a meeting's transfer, and counts it as a rival of private ones. */
static void carry(const ss_use_state *use, double start_s)
{
    ss_meeting *meeting = use->meeting;
    ss_run_state *run = meeting->run;
    meeting->use = use;
    ss_alarm_at(run->clock, &meeting->ended, start_s + use->alone_s);
    if (use->carriage == NULL)
        return;
    const ss_rank_list *owners = owners_of(run, use->carriage);
    for (int64_t i = 0; i < owners->count; i++)
        owners->items[i]->rivals++;
    ss_load(use->carriage, start_s + use->price->delay_s, &meeting->ended);
}

/* A private transfer that is under way on these links becomes a meeting of one. */
static void warn_owners(const ss_run_state *run, const ss_carriage *carriage)
{
    const ss_rank_list *owners = owners_of(run, carriage);
    for (int64_t i = 0; i < owners->count; i++) {
        ss_stream_state *compute = owners->items[i]->streams;
        ss_catch_up(compute->rank);
        ss_stir(compute);
        if (compute->progress.doing != SS_IN_PRIVATE || use_of(compute)->carriage == NULL)
            continue;
        compute->progress.doing = SS_IN_TRANSFER;
        compute->next_in_meeting = NULL;
        use_of(compute)->meeting->members = compute;
        carry(use_of(compute), compute->progress.since_s);
    }
}

static void begin_transfer(const ss_use_state *use)
{
    ss_meeting *meeting = use->meeting;
    double now_s = meeting->run->clock->now_s;
    for (ss_stream_state *member = meeting->members; member != NULL;
         member = member->next_in_meeting) {
        change_transfers(member, use->price, 1);
        member->progress.doing = SS_IN_TRANSFER;
        member->progress.since_s = now_s;
        member->ending = &meeting->ended;
    }
    if (use->carriage != NULL)
        warn_owners(meeting->run, use->carriage);
    carry(use, now_s);
}

static void leave_links(const ss_run_state *run, ss_carriage *carriage)
{
    const ss_rank_list *owners = owners_of(run, carriage);
    ss_unload(carriage);
    for (int64_t i = 0; i < owners->count; i++) {
        ss_catch_up(owners->items[i]);
        owners->items[i]->rivals--;
    }
}

static void end_transfer(void *data)
{
    ss_meeting *meeting = data;
    const ss_use_state *use = meeting->use;
    ss_stream_state *last = meeting->members;
    double start_s = last->progress.since_s, now_s = meeting->run->clock->now_s;
    meeting->members = NULL;
    meeting->use = NULL;
    meeting->arrived = 0;
    if (use->carriage != NULL)
        leave_links(meeting->run, use->carriage);
    last->path_s[ss_op_of(last)->activity] += now_s - start_s;
    for (ss_stream_state *member = last; member != NULL; member = member->next_in_meeting) {
        change_transfers(member, use->price, -1);
        ss_record(member->rank, ss_op_of(member), use->price, start_s, now_s);
        if (member != last)
            memcpy(member->path_s, last->path_s, sizeof member->path_s);
    }
    for (ss_stream_state *member = last; member != NULL; member = member->next_in_meeting)
        ss_end_step(member);
}

/* The stream is left waiting, so the run comes to an end by itself. */
static void refuse_mismatch(const ss_stream_state *stream, const ss_stream_state *other)
{
    ss_run_state *run = stream->rank->run;
    const ss_op *own = ss_op_of(stream), *theirs = ss_op_of(other);
    run->status = ss_failed(
        run->err, "rank %" PRId64 " issues the %s of %s where rank %" PRId64 " issues the %s of %s",
        stream->rank->class->rank, ss_activity_name(own->activity), own->name,
        other->rank->class->rank, ss_activity_name(theirs->activity), theirs->name);
}

void ss_meet(ss_stream_state *stream)
{
    const ss_use_state *use = use_of(stream);
    ss_meeting *meeting = use->meeting;
    stream->progress.doing = SS_MEETING;
    if (meeting->members != NULL &&
        ss_op_of(meeting->members)->message != ss_op_of(stream)->message) {
        refuse_mismatch(stream, meeting->members);
        return;
    }
    stream->next_in_meeting = meeting->members;
    meeting->members = stream;
    if (++meeting->arrived == meeting->expected)
        begin_transfer(use);
}

static ss_use_state use_state_of(const ss_run_state *run, const ss_port *port, int32_t group,
                                 int32_t message)
{
    ss_use_state use = {ss_folded_price(&run->result->folded, group, message),
                        &run->meetings[group], NULL, 0, false};
    if (use.price == NULL)
        return use;
    int64_t route = run->result->route_of[use.price->flow];
    use.carriage = route >= 0 ? &run->contention->carriages[route] : NULL;
    use.alone_s = use.price->delay_s +
                  use.price->wire_s * run->result->folded.flows.items[use.price->flow].crowding;
    use.can_be_private = use.meeting->expected == 1 && !run->keeps_everything &&
                         run->plan->channels.items[port->channel].stream == SS_COMPUTE_STREAM;
    return use;
}

/* A link has at most one owner. Transfers of others that cross it cannot be private. */
static bool claim_links(ss_rank_state **owner_of, ss_rank_state *rank,
                        const ss_crossings *crossings)
{
    for (int64_t i = 0; i < crossings->count; i++)
        if (owner_of[crossings->items[i].link] != NULL &&
            owner_of[crossings->items[i].link] != rank)
            return false;
    for (int64_t i = 0; i < crossings->count; i++)
        owner_of[crossings->items[i].link] = rank;
    return true;
}

static void prepare_uses(ss_rank_state *rank, ss_pool *pool, ss_rank_state **owner_of)
{
    const ss_program *program = rank->class->program;
    SS_VECTOR(ss_use_state) uses = {0};
    for (int64_t index = 0; index < program->ports.count; index++) {
        const ss_port *port = &program->ports.items[index];
        for (int64_t i = 0; i < port->uses.count; i++) {
            ss_use_state use = use_state_of(rank->run, port, rank->class->groups[index],
                                            port->uses.items[i].message);
            if (use.can_be_private && use.carriage != NULL)
                use.can_be_private = claim_links(owner_of, rank, &use.carriage->route->crossings);
            SS_PUSH(pool, uses, use);
        }
    }
    rank->uses = uses.items;
}

static ss_rank_list owners_on(ss_pool *pool, ss_rank_state *const *owner_of,
                              const ss_crossings *crossings)
{
    ss_rank_list owners = {0};
    for (int64_t i = 0; i < crossings->count; i++) {
        ss_rank_state *owner = owner_of[crossings->items[i].link];
        if (owner != NULL && (owners.count == 0 || *SS_LAST(owners) != owner))
            SS_PUSH(pool, owners, owner);
    }
    return owners;
}

void ss_prepare_meetings(ss_run_state *run, ss_pool *pool)
{
    const ss_folded *folded = &run->result->folded;
    const ss_flow_network *network = run->contention->network;
    run->meetings = SS_NEW(pool, ss_meeting, folded->groups.count);
    for (int64_t group = 0; group < folded->groups.count; group++)
        run->meetings[group] =
            (ss_meeting){run, .expected = folded->groups.items[group].arrivals,
                         .ended = {.ring = end_transfer, .data = &run->meetings[group]}};
    ss_rank_state **owner_of = SS_NEW(pool, ss_rank_state *, network->link_bytes_per_s.count);
    for (int64_t class = 0; class < folded->ranks.count; class ++)
        prepare_uses(&run->ranks[class], pool, owner_of);
    run->owners = SS_NEW(pool, ss_rank_list, network->routes.count);
    for (int64_t route = 0; route < network->routes.count; route++)
        run->owners[route] = owners_on(pool, owner_of, &network->routes.items[route].crossings);
}

/* The first rank of a class that belongs to the group but is not at its meeting, or -1. */
static int64_t absentee(const ss_run_state *run, int32_t group)
{
    for (int64_t class = 0; class < run->result->folded.ranks.count; class ++) {
        const ss_rank_state *rank = &run->ranks[class];
        for (int32_t port = 0; port < rank->class->program->ports.count; port++) {
            const ss_stream_state *present = run->meetings[group].members;
            while (present != NULL && (present->rank != rank || ss_op_of(present)->port != port))
                present = present->next_in_meeting;
            if (rank->class->groups[port] == group && present == NULL)
                return rank->class->rank;
        }
    }
    return -1;
}

int ss_explain_deadlock(const ss_run_state *run)
{
    for (int32_t group = 0; group < run->result->folded.groups.count; group++) {
        const ss_stream_state *stream = run->meetings[group].members;
        if (stream != NULL)
            return ss_failed(run->err,
                             "deadlock: rank %" PRId64 " waits in the %s of %s, which rank %" PRId64
                             " never joins",
                             stream->rank->class->rank,
                             ss_activity_name(ss_op_of(stream)->activity), ss_op_of(stream)->name,
                             absentee(run, group));
    }
    return ss_failed(run->err, "deadlock: streams wait for each other");
}
