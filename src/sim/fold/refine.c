/* Colour refinement; see graph.h. Ring neighbours are left out, since a ring moves as one. */
#include "sim/fold/graph.h"

/* A difference spreads one group per round. If it is still spreading by then, nothing is folded. */
enum { MOST_ROUNDS = 100 };

typedef struct {
    const ss_graph *graph;
    const ss_cluster *cluster;
    ss_pool *scratch;
    uint64_t *ranks, *groups, *flows, *links, *sums;
    ss_map seen;
} colouring;

static void colour_links(const colouring *c)
{
    const ss_graph *graph = c->graph;
    memset(c->links, 0, (size_t)c->cluster->links.count * sizeof *c->links);
    for (int64_t flow = 0; flow < graph->flows.count; flow++)
        for (int64_t i = graph->flows.items[flow].first_crossing;
             i < graph->flows.items[flow + 1].first_crossing; i++)
            c->links[graph->crossed_links.items[i]] +=
                ss_hash_real(c->flows[flow], graph->weights.items[i]);
    for (int64_t link = 0; link < c->cluster->links.count; link++)
        if (c->links[link] != 0)
            c->links[link] =
                ss_hash_real(c->links[link], c->cluster->links.items[link].bytes_per_s);
}

static void colour_flows(const colouring *c)
{
    const ss_graph *graph = c->graph;
    for (int64_t flow = 0; flow < graph->flows.count; flow++) {
        const ss_graph_flow *item = &graph->flows.items[flow];
        uint64_t sum = c->groups[item->group];
        for (int64_t i = item->first_crossing; i < item[1].first_crossing; i++)
            sum += ss_hash_real(c->links[graph->crossed_links.items[i]], graph->weights.items[i]);
        c->flows[flow] = ss_hash(c->flows[flow], sum);
    }
}

static void colour_groups(const colouring *c)
{
    const ss_graph *graph = c->graph;
    memset(c->sums, 0, (size_t)graph->groups.count * sizeof *c->sums);
    for (int64_t rank = 0; rank < graph->ranks; rank++)
        for (int64_t port = graph->first_port[rank]; port < graph->first_port[rank + 1]; port++)
            c->sums[graph->group_of_port[port]] +=
                ss_hash(c->ranks[rank], (uint64_t)(port - graph->first_port[rank]));
    for (int64_t flow = 0; flow < graph->flows.count; flow++)
        c->sums[graph->flows.items[flow].group] += c->flows[flow];
    for (int64_t group = 0; group < graph->groups.count; group++)
        c->groups[group] = ss_hash(c->groups[group], c->sums[group]);
}

static void colour_ranks(const colouring *c)
{
    const ss_graph *graph = c->graph;
    for (int64_t rank = 0; rank < graph->ranks; rank++)
        for (int64_t port = graph->first_port[rank]; port < graph->first_port[rank + 1]; port++)
            c->ranks[rank] = ss_hash(c->ranks[rank], c->groups[graph->group_of_port[port]]);
}

/* Numbers the colours in order of first appearance. */
static void classify(ss_classes *classes, ss_pool *pool, colouring *c, const uint64_t *colours,
                     int64_t count)
{
    if (classes->class_of == NULL)
        classes->class_of = SS_NEW(pool, int32_t, count);
    classes->representatives.count = 0;
    ss_map_clear(&c->seen);
    for (int64_t i = 0; i < count; i++) {
        int64_t next = classes->representatives.count;
        int64_t class = colours[i] == 0 ? -1
                        : i > 0 && colours[i] == colours[i - 1]
                            ? classes->class_of[i - 1]
                            : ss_map_intern(c->scratch, &c->seen, colours[i], next);
        classes->class_of[i] = (int32_t) class;
        if (class == next)
            SS_PUSH(pool, classes->representatives, i);
    }
}

static int64_t classify_all(ss_symmetry *out, ss_pool *pool, colouring *c)
{
    classify(&out->ranks, pool, c, c->ranks, c->graph->ranks);
    classify(&out->groups, pool, c, c->groups, c->graph->groups.count);
    classify(&out->flows, pool, c, c->flows, c->graph->flows.count);
    return out->ranks.representatives.count + out->groups.representatives.count +
           out->flows.representatives.count;
}

/* Two groups are alike only if they chose the same method for every message. */
static uint64_t colour_of_recipe(const ss_recipe *recipe)
{
    uint64_t colour = 0;
    for (int64_t i = 0; i < recipe->choices.count; i++) {
        const ss_transfer *transfer = &recipe->choices.items[i].transfer;
        colour = ss_hash(colour, 8 * transfer->algorithm + transfer->protocol);
    }
    return colour;
}

static void start_colours(const colouring *c)
{
    const ss_graph *graph = c->graph;
    for (int64_t group = 0; group < graph->groups.count; group++) {
        const ss_graph_group *item = &graph->groups.items[group];
        c->groups[group] = ss_hash_int(colour_of_recipe(item->recipe), item->channel);
    }
    colour_groups(c);
    for (int64_t flow = 0; flow < graph->flows.count; flow++) {
        const ss_graph_flow *item = &graph->flows.items[flow];
        uint64_t place = (uint64_t)(flow - graph->groups.items[item->group].first_flow);
        c->flows[flow] =
            ss_hash_real(ss_hash(ss_hash(c->groups[item->group], place), (uint64_t)item->footprint),
                         item->bytes_per_s);
    }
}

void ss_refine(ss_symmetry *out, ss_pool *pool, const ss_graph *graph, const ss_cluster *cluster,
               uint64_t *colours)
{
    ss_pool *scratch = ss_pool_new();
    colouring c = {graph,
                   cluster,
                   scratch,
                   colours,
                   SS_NEW(scratch, uint64_t, graph->groups.count),
                   SS_NEW(scratch, uint64_t, graph->flows.count),
                   SS_NEW(scratch, uint64_t, cluster->links.count),
                   SS_NEW(scratch, uint64_t, graph->groups.count),
                   {0}};
    *out = (ss_symmetry){0};
    start_colours(&c);
    for (int64_t round = 0, before = 0, classes = classify_all(out, pool, &c); classes > before;
         round++) {
        for (int64_t rank = 0; round == MOST_ROUNDS && rank < graph->ranks; rank++)
            colours[rank] = ss_hash_int(0, rank);
        colour_links(&c);
        colour_flows(&c);
        colour_groups(&c);
        colour_ranks(&c);
        before = classes;
        classes = classify_all(out, pool, &c);
    }
    classify(&out->links, pool, &c, c.links, cluster->links.count);
    ss_pool_free(scratch);
}
