#include "sim/fold/fold.h"

#include "sim/fold/host_link.h"

#include <math.h>

static uint64_t price_key(int32_t group, int32_t message)
{
    return ss_hash(0, (uint64_t)group << 32 | (uint64_t)message);
}

const ss_priced *ss_folded_price(const ss_folded *folded, int32_t group, int32_t message)
{
    int64_t index = ss_map_find(&folded->price_index, price_key(group, message));
    return index < 0 ? NULL : &folded->prices.items[index];
}

static void price_choice(ss_folded *folded, const ss_plan *plan, const ss_footprint *footprint,
                         ss_priced priced, double times, const ss_group_class *class)
{
    ss_price price = ss_comm_price(plan->comm, &priced.transfer, footprint);
    /* A link that nobody shares may be the slowest; it then holds nobody else up. */
    double busiest_s = fmax(footprint->busy_s[SS_NVLINK], fmax(footprint->busy_s[SS_PCIE_LINK],
                                                               footprint->busy_s[SS_NETWORK_LINK]));
    priced.wire_s = footprint->shared_s > 0 ? price.wire_s * (footprint->shared_s / busiest_s) : 0;
    priced.delay_s = price.delay_s + (price.wire_s - priced.wire_s);
    priced.waits = price.waits;
    priced.taken =
        ss_gpu_shares_of(plan->comm, ss_device_of_rank(plan, class->group.first), &priced.transfer,
                         footprint->ranks, priced.delay_s + priced.wire_s);
    SS_PUSH(plan->pool, folded->prices, priced);
    folded->flows.items[priced.flow].wire_s += times * priced.wire_s;
    double bytes = (double)class->size * times * ss_volume_of(&priced.transfer, footprint->ranks);
    folded->intra_node_bytes += bytes * footprint->intra_node_bytes;
    folded->inter_node_bytes += bytes * footprint->inter_node_bytes;
}

/* A copy engine does it, so it takes no SMs from compute. */
static void price_host_copy(ss_folded *folded, const ss_plan *plan, const ss_footprint *footprint,
                            ss_priced priced, double times, const ss_group_class *class)
{
    ss_price price = ss_host_copy_price(plan, class->group.first, priced.transfer.bytes, footprint);
    priced.delay_s = price.delay_s;
    priced.wire_s = price.wire_s;
    SS_PUSH(plan->pool, folded->prices, priced);
    folded->flows.items[priced.flow].wire_s += times * priced.wire_s;
}

static void price_group(ss_folded *folded, const ss_plan *plan, const ss_graph *graph,
                        const ss_symmetry *symmetry, int32_t class)
{
    const ss_graph_group *group =
        &graph->groups.items[symmetry->groups.representatives.items[class]];
    for (int64_t i = 0; i < group->recipe->choices.count; i++) {
        const ss_method_choice *choice = &group->recipe->choices.items[i];
        int32_t flow = group->first_flow + choice->flow;
        ss_priced priced = {.transfer = choice->transfer, .flow = symmetry->flows.class_of[flow]};
        folded->flows.items[priced.flow].group = class;
        if (plan->messages.items[choice->message].is_uneven)
            priced.transfer.bytes = graph->flows.items[flow].uneven_bytes;
        ss_map_intern(plan->pool, &folded->price_index, price_key(class, choice->message),
                      folded->prices.count);
        const ss_footprint *footprint =
            &graph->footprints.items[graph->flows.items[flow].footprint];
        if (ss_is_host_link(plan->channels.items[group->channel].stream))
            price_host_copy(folded, plan, footprint, priced, choice->times,
                            &folded->groups.items[class]);
        else
            price_choice(folded, plan, footprint, priced, choice->times,
                         &folded->groups.items[class]);
    }
}

static void fold_groups(ss_folded *folded, const ss_plan *plan, const ss_graph *graph,
                        const ss_symmetry *symmetry)
{
    for (int64_t class = 0; class < symmetry->flows.representatives.count; class ++)
        SS_PUSH(
            plan->pool, folded->flows,
            (ss_flow_class){
                .bytes_per_s =
                    graph->flows.items[symmetry->flows.representatives.items[class]].bytes_per_s});
    for (int64_t index = 0; index < graph->groups.count; index++) {
        const ss_graph_group *group = &graph->groups.items[index];
        const ss_channel *channel = &plan->channels.items[group->channel];
        int32_t class = symmetry->groups.class_of[index];
        if (class == folded->groups.count)
            SS_PUSH(plan->pool, folded->groups,
                    (ss_group_class){
                        {group->first_rank, channel->axis.stride, channel->axis.count}, 0, 0});
        folded->groups.items[class].size += group->size;
    }
    for (int32_t class = 0; class < folded->groups.count; class ++)
        price_group(folded, plan, graph, symmetry, class);
}

static void fold_ranks(ss_folded *folded, const ss_plan *plan, int part, const ss_graph *graph,
                       const ss_symmetry *symmetry)
{
    folded->class_of = SS_NEW(plan->pool, int32_t, graph->ranks);
    for (int64_t index = 0, repeats = ss_repeats_of(graph->window); index < graph->ranks; index++) {
        int32_t class = folded->class_of[index] = symmetry->ranks.class_of[index];
        if (class < folded->ranks.count) {
            folded->ranks.items[class].size += repeats;
            continue;
        }
        int64_t rank = ss_kept_rank(graph->window, index);
        const ss_program *program = ss_program_of(plan, part, rank);
        int32_t *groups = SS_NEW(plan->pool, int32_t, program->ports.count);
        for (int64_t port = 0; port < program->ports.count; port++) {
            groups[port] =
                symmetry->groups.class_of[graph->group_of_port[graph->first_port[index] + port]];
            folded->groups.items[groups[port]].arrivals++;
        }

        SS_PUSH(plan->pool, folded->ranks,
                (ss_rank_class){rank, repeats, program, ss_gpu_of_rank(plan, rank), groups});
    }
}

static void add_busy_times(ss_reals *busy_s, const ss_folded *folded, const ss_plan *plan,
                           double weight, const ss_graph *graph, const ss_symmetry *symmetry)
{
    while (busy_s->count < plan->cluster->links.count)
        SS_PUSH(plan->pool, *busy_s, 0);
    for (int64_t flow = 0; flow < graph->flows.count; flow++) {
        const ss_flow_class *class = &folded->flows.items[symmetry->flows.class_of[flow]];
        double bytes = weight * class->wire_s * class->bytes_per_s;
        for (int64_t i = graph->flows.items[flow].first_crossing;
             i < graph->flows.items[flow + 1].first_crossing; i++) {
            int32_t link = graph->crossed_links.items[i];
            busy_s->items[link] +=
                bytes * graph->weights.items[i] / plan->cluster->links.items[link].bytes_per_s;
        }
    }
}

static uint64_t *start_colours(ss_pool *pool, const ss_plan *plan, int part, const ss_folded *first,
                               bool keeps_every_rank)
{
    uint64_t *colours = SS_NEW(pool, uint64_t, plan->window.count);
    for (int64_t index = 0; index < plan->window.count; index++) {
        int64_t rank = ss_kept_rank(plan->window, index);
        uint64_t program = ss_hash(0, (uint64_t)plan->parts[part].program_of[rank]);
        colours[index] =
            keeps_every_rank ? ss_hash_int(0, rank)
            : first != NULL
                ? ss_hash(program, (uint64_t)first->class_of[index])
                : ss_hash_real(ss_hash_int(program, ss_cluster_gpu_type(plan->cluster, rank)),
                               ss_cluster_speed(plan->cluster, rank));
    }
    return colours;
}

int ss_fold(ss_folded *out, ss_reals *busy_s, const ss_plan *plan, int part, const ss_folded *first,
            bool keeps_every_rank, ss_error *err)
{
    *out = (ss_folded){0};
    ss_pool *scratch = ss_pool_new();
    ss_graph graph;
    int status = ss_graph_build(&graph, scratch, plan, part, err);
    if (status == SS_OK) {
        ss_symmetry symmetry;
        ss_refine(&symmetry, scratch, &graph, plan->cluster,
                  start_colours(scratch, plan, part, first, keeps_every_rank));
        fold_groups(out, plan, &graph, &symmetry);
        fold_ranks(out, plan, part, &graph, &symmetry);
        ss_fold_routes(out, plan->pool, &graph, &symmetry, plan->cluster);
        add_busy_times(busy_s, out, plan, plan->parts[part].weight, &graph, &symmetry);
    }
    ss_pool_free(scratch);
    return status;
}
