/* The work and the memory of a layer's routed experts, for one micro-batch on one rank. */
#ifndef SS_WORKLOAD_TRANSFORMER_EXPERTS_COSTS_H
#define SS_WORKLOAD_TRANSFORMER_EXPERTS_COSTS_H

#include "workload/transformer/activations.h"
#include "workload/transformer/experts/dispatcher.h"

/* What backward computes again: nothing, the activation function, all but the exchanges, or all. */
typedef enum { SS_KEEP_ROUTED, SS_REDO_ACTIVATION, SS_REDO_EXPERTS, SS_REDO_ROUTED } ss_routed_redo;

typedef struct {
    const ss_layer_setting *layer;
    const ss_dispatcher *dispatcher;
    ss_exchange exchange;
    bool graphs_router; /* its launches cost the host nothing */
    bool splits_backward;
    ss_routed_redo redo;
} ss_routed;

/* Kernels, with the operators that the host issues for them in either direction. */
typedef struct {
    ss_layer_work work;
    double operators;
} ss_routed_part;

/* What runs before the tokens leave, where they arrive, and once they are back. */
ss_routed_part ss_routing_part(const ss_routed *routed);
ss_routed_part ss_experts_part(const ss_routed *routed);
ss_routed_part ss_summing_part(const ss_routed *routed);

/* Of the second, the activation function alone. */
ss_work ss_expert_activation(const ss_routed *routed);

ss_activations ss_routed_activations(const ss_routed *routed);

#endif
