/*
 * A machine is a list of node types, each with a count, and the network between the nodes.
 *
 * Nodes, ranks, GPUs and NICs are each numbered through the list. With 2 nodes of 8 GPUs and then
 * nodes of 4, rank 21 has the "place" {node 3, local 1}: it is the second rank of the fourth node.
 */
#ifndef SS_PLATFORM_MACHINE_H
#define SS_PLATFORM_MACHINE_H

#include "platform/node_type.h"

enum { SS_MAX_NODE_TYPES = 64 };

/* In the order of its key's words. */
typedef enum { SS_SWITCH, SS_FAT_TREE, SS_NODE_RING, SS_RAIL } ss_topology;

/* A level of switches. */
typedef struct {
    int64_t nodes;           /* under one switch */
    double oversubscription; /* its rate down over its rate up */
} ss_tier;

typedef struct {
    ss_topology topology;
    bool has_wait; /* else the fabric's usual one holds */
    double wait_s;
    const char *fabric;
    int64_t nodes_per_leaf;
    double oversubscription;
    SS_VECTOR(ss_tier) tiers; /* above the leaves, from the lowest up */
} ss_network;

typedef struct {
    ss_node_type *types;
    int type_count;
    ss_network network;
    int idle_types; /* that follow in `types` and have no rank; their NICs still size the uplinks */
} ss_machine;

#define SS_EACH_NODE_TYPE(type, machine)                                                         \
    for (ss_node_type *type = (machine)->types; type < (machine)->types + (machine)->type_count; \
         type++)

/* From resolved `platform` keys. Records in the scenario the values that it works out. */
int ss_machine_read(ss_machine *out, ss_scenario *scenario, ss_error *err);
ss_network ss_network_read(const ss_scenario *scenario);
void ss_read_network_wait(ss_network *network, const ss_scenario *scenario);

typedef struct {
    const ss_node_type *type;
    int64_t node, local;
} ss_place;

/* Sets the types' `first` from their `each`. */
void ss_machine_number(ss_machine *machine, ss_numbered what, int64_t first);

/* From a number to its place; and to the number of a node's `local`th rank, GPU and so on. */
ss_place ss_place_of(const ss_machine *machine, ss_numbered what, int64_t number);
int64_t ss_number_at(ss_place node, ss_numbered what, int64_t local);

#endif
