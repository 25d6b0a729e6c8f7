#include "workload/transformer/experts/routed.h"

#include "base/checked.h"
#include "workload/transformer/layer_costs.h"

#include <math.h>

#define ADDRESS(id, name) &ss_dispatcher_##name,
static const ss_dispatcher *const dispatchers[] = {SS_DISPATCHERS(ADDRESS)};

ss_routed ss_routed_on(ss_plan *plan, const ss_layer_setting *layer, const ss_expert_layout *layout,
                       int64_t member)
{
    double tokens = layout->is_cut_like_mlp ? layer->tokens : ceil(layer->tokens / layer->tp);
    return (ss_routed){layer, dispatchers[layout->dispatcher],
                       .exchange = {plan, layout, member, tokens,
                                    ss_copies_of(&layout->router, tokens),
                                    (double)layer->model->hidden * layer->element_bytes,
                                    layout->overlaps ? SS_EXPERT_STREAM : SS_COMPUTE_STREAM}};
}

ss_routed_redo ss_routed_redo_of(const ss_layer_setting *layer, ss_redo redo)
{
    if (redo == SS_REDO_FULL || redo == SS_REDO_SAVE_QKV || ss_redoes(layer, SS_MOE_MODULE))
        return SS_REDO_ROUTED;
    if (redo == SS_REDO_OP)
        return SS_REDO_EXPERTS;
    return ss_redoes(layer, SS_MOE_ACT_MODULE) ? SS_REDO_ACTIVATION : SS_KEEP_ROUTED;
}

typedef struct {
    const ss_routed *routed;
    ss_ops *ops;
    ss_activity activity;
} writer;

static void add(const writer *w, ss_op op)
{
    ss_ops_add(w->ops, w->routed->exchange.plan->pool, op);
}

static void add_kernel(const writer *w, ss_work work, double operators)
{
    add(w, ss_launched(w->routed->exchange.plan, ss_kernel_op(w->activity, work), operators));
}

static void add_trip(const writer *w, bool is_outward, bool has_weights)
{
    const ss_exchange *x = &w->routed->exchange;
    w->routed->dispatcher->travel(x, (ss_trip){w->ops, is_outward, has_weights});
    if (x->stream != SS_COMPUTE_STREAM)
        ss_ops_join(w->ops, x->plan->pool);
}

/* Each tp rank routes a part of the tokens. Without sequence parallelism, all need the whole. */
static void add_reassembly(const writer *w)
{
    const ss_layer_setting *s = w->routed->layer;
    const ss_exchange *x = &w->routed->exchange;
    if (s->outer_split == 1 && !x->layout->is_cut_like_mlp)
        add(w, ss_collective_op(x->plan, SS_COMPUTE_STREAM, ss_axis_named(&x->plan->mesh, "tp"),
                                SS_ALL_GATHER, ss_to_size(ss_hidden_bytes(s))));
}

/* With a capacity, all sizes are known in advance. */
static void add_counts(const writer *w)
{
    const ss_exchange *x = &w->routed->exchange;
    ss_op counts = w->routed->dispatcher->counts(x);
    counts.name = "counts";
    if (x->layout->router.capacity_factor == 0)
        add(w, counts);
    if (x->layout->waits_for_counts)
        add(w, (ss_op){.kind = SS_HOST_SYNC});
}

static void add_forward(const writer *w, bool exchanges)
{
    ss_routed_part routing = ss_routing_part(w->routed), experts = ss_experts_part(w->routed),
                   summing = ss_summing_part(w->routed);
    add_kernel(w, routing.work.forward, w->routed->graphs_router ? 0 : routing.operators);
    if (exchanges) {
        add_counts(w);
        add_trip(w, true, true);
    }
    add_kernel(w, experts.work.forward, experts.operators);
    if (exchanges)
        add_trip(w, false, false);
    add_kernel(w, summing.work.forward, summing.operators);
    if (exchanges)
        add_reassembly(w);
}

void ss_add_routed_forward(ss_block_kind *kind, const ss_routed *routed)
{
    add_forward(&(writer){routed, &kind->forward, SS_FORWARD_WORK}, true);
}

void ss_add_routed_redo(ss_block_kind *kind, const ss_routed *routed)
{
    writer w = {routed, &kind->backward, SS_RECOMPUTE_WORK};
    if (routed->redo == SS_REDO_ACTIVATION)
        add_kernel(&w, ss_expert_activation(routed), ss_module_redo_operators(routed->layer));
    else if (routed->redo != SS_KEEP_ROUTED)
        add_forward(&w, routed->redo == SS_REDO_ROUTED);
}

/* Weight gradients go to `apart`, unless that is NULL. */
static void add_backward(const writer *w, const writer *apart, ss_routed_part part)
{
    add_kernel(w, apart != NULL ? part.work.input_grad : ss_backward_of(&part.work),
               part.operators);
    if (apart != NULL)
        add_kernel(apart, part.work.weight_grad, 0);
}

void ss_add_routed_backward(ss_block_kind *kind, const ss_routed *routed)
{
    writer w = {routed, &kind->backward, SS_BACKWARD_WORK},
           later = {routed, &kind->weight_backward, SS_BACKWARD_WORK};
    const writer *apart = routed->splits_backward ? &later : NULL;
    ss_routed_part routing = ss_routing_part(routed);
    routing.operators *= !routed->graphs_router;
    add_backward(&w, apart, ss_summing_part(routed));
    add_trip(&w, true, false);
    add_backward(&w, apart, ss_experts_part(routed));
    add_trip(&w, false, true);
    add_backward(&w, apart, routing);
    add_reassembly(&w);
}

void ss_add_routed_tensors(ss_block_kind *kind, const ss_routed *routed)
{
    const ss_expert_layout *layout = routed->exchange.layout;
    ss_add_expert_params(&kind->params, routed->exchange.plan->pool, layout->mixture,
                         layout->local_experts, layout->pieces, layout->storage);
    ss_activations more = ss_routed_activations(routed);
    kind->saved_bytes = ss_add(kind->saved_bytes, ss_to_size(more.kept_bytes));
    kind->forward_scratch_bytes =
        ss_max(kind->forward_scratch_bytes, ss_to_size(more.forward_scratch_bytes));
    kind->backward_scratch_bytes =
        ss_add(kind->backward_scratch_bytes, ss_to_size(more.backward_scratch_bytes));
}
