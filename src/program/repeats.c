#include "program/repeats.h"

#include "base/checked.h"

/* Whether the message loads each node of its group alike, however many those are. */
static int check_even(bool *out, const ss_plan *plan, int32_t message, ss_error *err)
{
    ss_transfer transfer = ss_transfer_of(plan, message);
    ss_axis axis = plan->channels.items[plan->messages.items[message].channel].axis;
    int64_t node_ranks = plan->cluster->most_ranks_per_node;
    *out = (transfer.op == SS_ALL_GATHER || transfer.op == SS_REDUCE_SCATTER ||
            transfer.op == SS_ALL_REDUCE) &&
           (node_ranks % axis.stride == 0 || axis.stride % node_ranks == 0);
    if (!*out || transfer.op != SS_ALL_REDUCE ||
        axis.count / ss_ceil_div(node_ranks, axis.stride) >= SS_EVEN_TREE_NODES)
        return SS_OK;
    for (int64_t first = 0; *out && first < ss_min(axis.stride, node_ranks); first++) {
        SS_TRY(ss_comm_choose(plan->comm, &transfer, ss_group_on(axis, first), err));
        *out = ss_pattern_of(&transfer) == SS_PATTERN_RING;
    }
    return SS_OK;
}

static int64_t common_multiple(int64_t a, int64_t b)
{
    return ss_mul(a / ss_gcd(a, b), b);
}

/* The kept ranks are a whole number of tiles. A group lies within one, or has a member in each. */
static int find_tile(int64_t *out, const ss_plan *plan, int64_t block, ss_error *err)
{
    *out = plan->cluster->most_ranks_per_node;
    for (int32_t message = 0; message < plan->messages.count && block % *out == 0; message++) {
        const ss_channel *channel = &plan->channels.items[plan->messages.items[message].channel];
        int64_t span = channel->is_pair ? block : channel->axis.stride * channel->axis.count;
        bool is_even = false;
        if (channel->axis.stride % block == 0)
            continue;
        if (span % block == 0 && !channel->is_pair)
            SS_TRY(check_even(&is_even, plan, message, err));
        *out = common_multiple(*out, is_even ? channel->axis.stride : span);
    }
    return SS_OK;
}

static bool programs_repeat(const ss_plan *plan, int64_t block, int64_t kept)
{
    for (const ss_part *part = plan->parts; part < plan->parts + plan->part_count; part++)
        for (const int32_t *first = part->program_of; first < part->program_of + plan->mesh.ranks;
             first += block)
            if (memcmp(first, first + kept, (size_t)(block - kept) * sizeof *first) != 0)
                return false;
    return true;
}

int ss_plan_find_window(ss_plan *plan, ss_error *err)
{
    int64_t ranks = plan->mesh.ranks, block = ranks / ss_axis_named(&plan->mesh, "pp").count, tile;
    plan->window = ss_whole_window(ranks);
    if (!plan->cluster->is_uniform)
        return SS_OK;
    SS_TRY(find_tile(&tile, plan, block, err));
    /* A ring needs two tiles to have a network between them. */
    for (int64_t kept = 2 * tile; block % tile == 0 && 2 * kept <= block; kept += tile)
        if (block % kept == 0 && programs_repeat(plan, block, kept)) {
            plan->window = plan->comm->tracer.window =
                (ss_window){block, kept, ranks / block * kept};
            break;
        }
    return SS_OK;
}
