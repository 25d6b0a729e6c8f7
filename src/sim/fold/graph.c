#include "sim/fold/graph.h"

#include "sim/fold/host_link.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    ss_graph *graph;
    ss_pool *pool;
    const ss_plan *plan;
    int part;
    ss_map recipe_index, footprint_index;
    SS_VECTOR(ss_recipe *) recipes;
    SS_VECTOR(const ss_port *) members; /* of the newest group */
    ss_reals sent, received;
} grower;

static int32_t flow_in(ss_recipe *recipe, ss_pool *pool, ss_recipe_flow wanted)
{
    int32_t index = 0;
    while (index < recipe->flows.count &&
           (recipe->flows.items[index].pattern != wanted.pattern ||
            recipe->flows.items[index].uneven_message != wanted.uneven_message))
        index++;
    if (index == recipe->flows.count)
        SS_PUSH(pool, recipe->flows, wanted);
    return index;
}

static int recipe_for(const ss_recipe **out, grower *g, const ss_port *port, ss_group group,
                      ss_error *err)
{
    int64_t last = ss_member(group, group.count - 1);
    uint64_t key = ss_hash_int(ss_hash(0, (uintptr_t)port),
                               ss_cluster_typical_start(g->plan->cluster, group.first, last));
    int64_t index = ss_map_intern(g->pool, &g->recipe_index, key, g->recipes.count);
    if (index == g->recipes.count) {
        ss_recipe *recipe = SS_NEW(g->pool, ss_recipe, 1);
        SS_PUSH(g->pool, g->recipes, recipe);
        for (const ss_use *use = port->uses.items; use < port->uses.items + port->uses.count;
             use++) {
            ss_transfer transfer = ss_transfer_of(g->plan, use->message);
            const ss_message *message = &g->plan->messages.items[use->message];
            if (message->is_uneven)
                transfer.bytes = (double)use->sent_bytes;
            if (ss_is_host_link(g->plan->channels.items[port->channel].stream))
                transfer.algorithm = SS_DIRECT;
            else
                SS_TRY(ss_comm_choose(g->plan->comm, &transfer, group, err));
            ss_recipe_flow flow = {ss_pattern_of(&transfer),
                                   message->is_uneven || message->relay != NULL ? use->message
                                                                                : -1};
            SS_PUSH(g->pool, recipe->choices,
                    (ss_method_choice){use->message, flow_in(recipe, g->pool, flow), use->times,
                                       transfer});
        }
    }
    *out = g->recipes.items[index];
    return SS_OK;
}

static int refuse_absent(const grower *g, const ss_port *port, int64_t present, int64_t absent,
                         ss_error *err)
{
    ss_collective op = g->plan->messages.items[port->uses.items[0].message].op;
    return ss_failed(err,
                     "deadlock: rank %" PRId64 " waits in a %s that rank %" PRId64 " never joins",
                     present, ss_collective_names[op], absent);
}

/* Points each member's port at the newest group. */
static int enrol_members(grower *g, const ss_port *port, ss_group group, ss_error *err)
{
    const ss_channel *channel = &g->plan->channels.items[port->channel];
    g->members.count = 0;
    for (int64_t i = 0; i < group.count; i = ss_next_kept(g->graph->window, group, i + 1)) {
        int64_t rank = ss_member(group, i), at = 0;
        if (rank < 0 || rank >= g->plan->mesh.ranks)
            return refuse_absent(g, port, group.first, rank, err);
        const ss_program *program = ss_program_of(g->plan, g->part, rank);
        const ss_port *ports = program->ports.items;
        bool receives = channel->is_pair && i == 1;
        while (at < program->ports.count &&
               (ports[at].channel != port->channel || ports[at].receives != receives))
            at++;
        if (at == program->ports.count)
            return refuse_absent(g, port, group.first, rank, err);
        g->graph->group_of_port[g->graph->first_port[ss_kept_index(g->graph->window, rank)] + at] =
            (int32_t)g->graph->groups.count;
        SS_PUSH(g->pool, g->members, &ports[at]);
    }
    return SS_OK;
}

static void collect_shares(grower *g, int32_t message)
{
    g->sent.count = g->received.count = 0;
    for (int64_t i = 0; message >= 0 && i < g->members.count; i++) {
        const ss_port *port = g->members.items[i];
        const ss_use *use = port->uses.items;
        while (use->message != message && use < SS_LAST(port->uses))
            use++;
        SS_PUSH(g->pool, g->sent, (double)use->sent_bytes);
        SS_PUSH(g->pool, g->received, (double)use->received_bytes);
    }
}

/* Scales the shares to at most 1, with equal sums on both sides, and returns their unit in bytes.
 */
static double scale_shares(const grower *g)
{
    double most = 0, all_sent = 0, all_received = 0;
    for (int64_t i = 0; i < g->sent.count; i++) {
        most = fmax(most, fmax(g->sent.items[i], g->received.items[i]));
        all_sent += g->sent.items[i];
        all_received += g->received.items[i];
    }
    for (int64_t i = 0; all_received > 0 && i < g->sent.count; i++) {
        g->sent.items[i] /= most;
        g->received.items[i] *= all_sent / all_received / most;
    }
    return most;
}

static int32_t footprint_index(grower *g, const ss_footprint *footprint)
{
    ss_graph *graph = g->graph;
    int64_t count = graph->footprints.count;
    int64_t index = ss_map_intern(g->pool, &g->footprint_index,
                                  ss_hash_words(0, footprint, sizeof *footprint), count);
    if (index == count)
        SS_PUSH(g->pool, graph->footprints, *footprint);
    return (int32_t)index;
}

/* Weights are relative to the busiest link, so that flows which share that link share it equally.
 */
static void add_flow(grower *g, const ss_tracer *tracer, double uneven_bytes)
{
    ss_graph *graph = g->graph;
    const ss_link *links = tracer->cluster->links.items;
    const int64_t *touched = tracer->touched.items;
    ss_graph_flow flow = {(int32_t)graph->groups.count, footprint_index(g, &tracer->footprint),
                          graph->crossed_links.count, 0, uneven_bytes};
    double unit_bytes = 0;
    for (int64_t i = 0; i < tracer->touched.count && unit_bytes == 0; i++)
        if (tracer->loads.items[touched[i]] / links[touched[i]].bytes_per_s >=
            tracer->footprint.shared_s * (1 - 1e-12)) {
            unit_bytes = tracer->loads.items[touched[i]];
            flow.bytes_per_s = links[touched[i]].bytes_per_s;
        }
    for (int64_t i = 0; i < tracer->touched.count; i++) {
        SS_PUSH(g->pool, graph->crossed_links, (int32_t)touched[i]);
        SS_PUSH(g->pool, graph->weights, tracer->loads.items[touched[i]] / unit_bytes);
    }
    SS_PUSH(g->pool, graph->flows, flow);
}

/* Every link of the route carries every byte. */
static int add_host_flow(grower *g, int64_t rank, ss_stream stream, ss_error *err)
{
    ss_graph *graph = g->graph;
    const ss_integers *route = &g->plan->cluster->route;
    ss_footprint footprint;
    SS_TRY(ss_trace_host_copy(&footprint, g->plan->cluster, rank, stream, err));
    ss_graph_flow flow = {(int32_t)graph->groups.count, footprint_index(g, &footprint),
                          graph->crossed_links.count, 1 / footprint.shared_s, 0};
    for (int64_t i = 0; i < route->count; i++) {
        SS_PUSH(g->pool, graph->crossed_links, (int32_t)route->items[i]);
        SS_PUSH(g->pool, graph->weights, 1);
    }
    SS_PUSH(g->pool, graph->flows, flow);
    return SS_OK;
}

static int add_flows(grower *g, const ss_recipe *recipe, ss_group group, ss_error *err)
{
    ss_tracer *tracer = &g->plan->comm->tracer;
    for (int64_t i = 0; i < recipe->flows.count; i++) {
        ss_recipe_flow flow = recipe->flows.items[i];
        const ss_shares *relay =
            flow.uneven_message >= 0 ? g->plan->messages.items[flow.uneven_message].relay : NULL;
        bool is_uneven = flow.uneven_message >= 0 && relay == NULL;
        collect_shares(g, is_uneven ? flow.uneven_message : -1);
        double uneven_bytes = scale_shares(g);
        ss_shares shares = {.sent = g->sent.items, .received = g->received.items};
        SS_TRY(ss_trace(tracer, flow.pattern, group, is_uneven ? &shares : relay, err));
        add_flow(g, tracer, uneven_bytes);
    }
    return SS_OK;
}

static int add_group(grower *g, const ss_port *port, ss_group group, ss_error *err)
{
    ss_graph_group item = {(int32_t)group.first, port->channel, (int32_t)g->graph->flows.count,
                           NULL, 0};
    SS_TRY(recipe_for(&item.recipe, g, port, group, err));
    SS_TRY(enrol_members(g, port, group, err));
    item.size = ss_repeats_of(g->graph->window) * g->members.count / group.count;
    ss_stream stream = g->plan->channels.items[port->channel].stream;
    if (ss_is_host_link(stream))
        SS_TRY(add_host_flow(g, group.first, stream, err));
    else
        SS_TRY(add_flows(g, item.recipe, group, err));
    SS_PUSH(g->pool, g->graph->groups, item);
    return SS_OK;
}

/* A sender opens its pair; any other group is opened by its lowest rank. */
static int open_groups(grower *g, bool is_checking, ss_error *err)
{
    const ss_graph *graph = g->graph;
    for (int64_t index = 0; index < graph->ranks; index++) {
        int64_t rank = ss_kept_rank(graph->window, index);
        const ss_program *program = ss_program_of(g->plan, g->part, rank);
        for (int64_t at = 0; at < program->ports.count; at++) {
            const ss_port *port = &program->ports.items[at];
            if (graph->group_of_port[graph->first_port[index] + at] >= 0)
                continue;
            ss_group group = ss_port_group(g->plan, port, rank);
            if (is_checking)
                return refuse_absent(g, port, rank, group.first, err);
            if (group.first == rank)
                SS_TRY(add_group(g, port, group, err));
        }
    }
    return SS_OK;
}

int ss_graph_build(ss_graph *out, ss_pool *pool, const ss_plan *plan, int part, ss_error *err)
{
    int64_t ranks = plan->window.count;
    *out = (ss_graph){
        .window = plan->window, .ranks = ranks, .first_port = SS_NEW(pool, int64_t, ranks + 1)};
    for (int64_t rank = 0; rank < ranks; rank++)
        out->first_port[rank + 1] =
            out->first_port[rank] +
            ss_program_of(plan, part, ss_kept_rank(plan->window, rank))->ports.count;
    out->group_of_port = SS_NEW(pool, int32_t, out->first_port[ranks]);
    memset(out->group_of_port, -1, (size_t)out->first_port[ranks] * sizeof(int32_t));
    grower g = {.graph = out, .pool = pool, .plan = plan, .part = part};
    SS_TRY(open_groups(&g, false, err));
    SS_TRY(open_groups(&g, true, err));
    SS_PUSH(pool, out->flows, (ss_graph_flow){.first_crossing = out->crossed_links.count});
    out->flows.count--;
    return SS_OK;
}
