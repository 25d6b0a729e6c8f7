#include "workload/transformer/blocks.h"

#include "base/checked.h"
#include "workload/transformer/experts/routed.h"

#include <math.h>

typedef struct {
    const ss_block_maker *maker;
    ss_ops *ops;
    ss_activity activity;
} writer;

/* One half of a layer in one direction. Its first and last matmuls are those beside collectives. */
typedef struct {
    ss_work first, middle, last;
    double operators;
    bool gathers, reduces;           /* over tp, before and after */
    bool gathers_keys, reduces_keys; /* over cp */
} segment;

static void add(const writer *w, ss_op op)
{
    ss_ops_add(w->ops, w->maker->plan->pool, op);
}

static void add_kernel(const writer *w, ss_work work, double operators)
{
    add(w, ss_launched(w->maker->plan, ss_kernel_op(w->activity, work), operators));
}

/* The `hidden` work runs beside the collective; without any, the collective blocks the compute
 * stream. */
static void add_tp_collective(const writer *w, ss_collective op, ss_work hidden)
{
    ss_plan *plan = w->maker->plan;
    bool overlaps = !ss_is_no_work(hidden);
    add(w, ss_collective_op(plan, overlaps ? SS_MODEL_STREAM : SS_COMPUTE_STREAM, w->maker->tp, op,
                            ss_to_size(ss_hidden_bytes(&w->maker->layer))));
    if (overlaps) {
        add_kernel(w, hidden, 0);
        ss_ops_join(w->ops, plan->pool);
    }
}

static void add_cp_collective(const writer *w, ss_collective op)
{
    const ss_layer_setting *s = &w->maker->layer;
    double bytes = 2 * s->tokens * (double)(w->maker->cp.count * s->local.key) * s->element_bytes;
    add(w,
        ss_collective_op(w->maker->plan, SS_COMPUTE_STREAM, w->maker->cp, op, ss_to_size(bytes)));
}

static void add_segment(const writer *w, segment s)
{
    bool is_sequence_parallel = w->maker->layer.outer_split > 1;
    double share = w->maker->overlaps_tp ? fmin(1, w->maker->plan->k->tp_hidden_share) : 0;
    s.gathers &= is_sequence_parallel;
    s.reduces &= w->maker->tp.count > 1;
    double before = s.gathers * share, after = s.reduces * share;
    if (s.gathers)
        add_tp_collective(w, SS_ALL_GATHER, ss_work_times(before, s.first));
    if (s.gathers_keys)
        add_cp_collective(w, SS_ALL_GATHER);
    add_kernel(w,
               ss_work_add(ss_work_add(ss_work_times(1 - before, s.first), s.middle),
                           ss_work_times(1 - after, s.last)),
               s.operators);
    if (s.reduces_keys)
        add_cp_collective(w, SS_REDUCE_SCATTER);
    if (s.reduces)
        add_tp_collective(w, is_sequence_parallel ? SS_REDUCE_SCATTER : SS_ALL_REDUCE,
                          ss_work_times(after, s.last));
}

/* What backward runs in place. Weight gradients that the schedule wants apart go to their own list.
 */
static ss_work backward_of(const ss_block_maker *maker, ss_block_kind *kind,
                           const ss_layer_work *layer)
{
    if (!maker->splits_backward)
        return ss_backward_of(layer);
    add_kernel(&(writer){maker, &kind->weight_backward, SS_BACKWARD_WORK}, layer->weight_grad, 0);
    return layer->input_grad;
}

static segment forward_segment(const ss_half_layer *half, double operators, bool is_attention)
{
    return (segment){.first = half->in.forward,
                     .middle = ss_work_add(half->core.forward, half->elementwise.forward),
                     .last = half->out.forward,
                     .operators = operators,
                     .gathers = true,
                     .reduces = true,
                     .gathers_keys = is_attention};
}

static segment backward_segment(const ss_block_maker *maker, ss_block_kind *kind,
                                const ss_half_layer *half, double operators, bool is_attention)
{
    segment s = {.middle = ss_work_add(half->core.input_grad, half->elementwise.input_grad),
                 .operators = operators,
                 .gathers = true,
                 .reduces = true,
                 .gathers_keys = is_attention,
                 .reduces_keys = is_attention};
    s.first = backward_of(maker, kind, &half->out);
    s.last = backward_of(maker, kind, &half->in);
    return s;
}

static segment redone_segment(const ss_layer_setting *setting, const ss_half_layer *half,
                              double operators, bool is_attention, ss_redo redo)
{
    ss_half_layer redone = ss_redone_half(half, redo, is_attention);
    segment s = forward_segment(&redone, operators, is_attention);
    s.gathers = !ss_is_no_work(redone.in.forward);
    s.reduces = redo == SS_REDO_FULL || redo == SS_REDO_SAVE_QKV;
    s.gathers_keys &= s.reduces;
    if (s.reduces && !is_attention && setting->stops_early && ss_may_stop_early(setting)) {
        s.last = (ss_work){0};
        s.reduces = false;
    }
    return s;
}

static segment redone_modules_segment(const ss_layer_setting *setting, const ss_half_layer *half,
                                      bool is_issued, bool is_attention)
{
    ss_half_layer redone = ss_redone_modules(setting, half, is_attention);
    segment s = forward_segment(&redone, 0, is_attention);
    s.gathers = s.reduces = !ss_is_no_work(s.first);
    s.gathers_keys = false;
    s.operators = is_issued && !ss_is_no_work(s.middle) ? ss_module_redo_operators(setting) : 0;
    return s;
}

static void set_activations(ss_block_kind *kind, ss_activations activations)
{
    kind->saved_bytes = ss_to_size(activations.kept_bytes);
    kind->forward_scratch_bytes = ss_to_size(activations.forward_scratch_bytes);
    kind->backward_scratch_bytes = ss_to_size(activations.backward_scratch_bytes);
}

typedef void routed_part(ss_block_kind *kind, const ss_routed *routed);

/*
 * Routed experts take each tp rank's own tokens, unless tp cuts them like the MLP. Then they lie
 * between its gather and its reduction, which without them and a shared expert are not needed.
 */
static void add_mlp_segment(const writer *w, segment s, ss_block_kind *kind,
                            const ss_routed *routed, routed_part *add_routed)
{
    if (routed == NULL) {
        add_segment(w, s);
        return;
    }
    bool is_inside = routed->exchange.layout->is_cut_like_mlp;
    bool is_cut = is_inside || routed->layer->local.ffn > 0;
    segment reduction = {.reduces = s.reduces && is_inside};
    s.gathers &= is_cut;
    s.reduces &= is_cut && !is_inside;
    add_segment(w, s);
    add_routed(kind, routed);
    add_segment(w, reduction);
}

static void add_redo(const ss_block_maker *maker, ss_block_kind *kind, const ss_half_layer *halves,
                     const ss_routed *routed, ss_redo redo)
{
    const ss_layer_setting *setting = &maker->layer;
    segment segments[2];
    for (int half = 0; half < 2; half++) {
        bool is_issued = half == 1 || !maker->graphs_attention;
        segments[half] =
            redo == SS_REDO_NONE
                ? redone_modules_segment(setting, &halves[half], is_issued, half == 0)
                : redone_segment(setting, &halves[half],
                                 is_issued * ss_redo_operators(setting, redo) / 2, half == 0, redo);
    }
    writer w = {maker, &kind->backward, SS_RECOMPUTE_WORK};
    add_segment(&w, segments[0]);
    add_mlp_segment(&w, segments[1], kind, routed, ss_add_routed_redo);
    kind->redone_ops = kind->backward.count;
}

static const ss_block_kind *layer_block(const ss_block_maker *maker, ss_layer_variant variant,
                                        const ss_routed *routed)
{
    const ss_layer_setting *setting = &maker->layer;
    ss_pool *pool = maker->plan->pool;
    ss_block_kind *kind = SS_NEW(pool, ss_block_kind, 1);
    ss_half_layer halves[] = {ss_attention_half(setting, variant.has_window), ss_mlp_half(setting)};
    /* A half's forward is a sixth of the layer's operators, and its backward a third. */
    double operators = ss_layer_operators(setting) / 6,
           of_attention = maker->graphs_attention ? 0 : operators;
    writer forward = {maker, &kind->forward, SS_FORWARD_WORK},
           backward = {maker, &kind->backward, SS_BACKWARD_WORK};
    add_segment(&forward, forward_segment(&halves[0], of_attention, true));
    add_mlp_segment(&forward, forward_segment(&halves[1], operators, false), kind, routed,
                    ss_add_routed_forward);
    add_redo(maker, kind, halves, routed, variant.redo);
    add_mlp_segment(&backward, backward_segment(maker, kind, &halves[1], 2 * operators, false),
                    kind, routed, ss_add_routed_backward);
    add_segment(&backward, backward_segment(maker, kind, &halves[0], 2 * of_attention, true));

    kind->params = ss_layer_params(pool, setting->model, maker->tp.count, variant.has_experts);
    if (setting->adapters != NULL)
        ss_add_adapter_params(&kind->params, pool, setting->adapters);
    kind->is_recomputed = variant.redo != SS_REDO_NONE && variant.redo != SS_REDO_ATTENTION;
    set_activations(kind, ss_layer_activations(setting, variant.redo, variant.has_window));
    if (routed != NULL)
        ss_add_routed_tensors(kind, routed);
    return kind;
}

const ss_block_kind *ss_layer_block(const ss_block_maker *maker, ss_layer_variant variant)
{
    if (!variant.has_experts)
        return layer_block(maker, variant, NULL);
    ss_block_maker sparse = *maker;
    ss_layer_setting *setting = &sparse.layer;
    setting->has_experts = true;
    setting->local.ffn = setting->local.shared_ffn;
    setting->adapters = ss_adapters_beside_experts(maker->plan->pool, setting->adapters,
                                                   setting->model, maker->tp.count);
    ss_routed routed = ss_routed_on(maker->plan, setting, maker->experts, maker->ep_member);
    routed.redo = ss_routed_redo_of(setting, variant.redo);
    routed.graphs_router = maker->graphs_attention;
    routed.splits_backward = maker->splits_backward;
    return layer_block(&sparse, variant, &routed);
}

/* The embedding ends in a reduction over tp, and the head begins with a gather; backward mirrors
 * them. */
static ss_block_kind *end_block(const ss_block_maker *maker, ss_layer_work work, bool is_head)
{
    ss_block_kind *kind = SS_NEW(maker->plan->pool, ss_block_kind, 1);
    double chunks = maker->layer.loss_chunks;
    double operators = maker->plan->k->module_operators * (is_head && chunks > 1 ? 2 * chunks : 1);
    add_segment(&(writer){maker, &kind->forward, SS_FORWARD_WORK}, (segment){.middle = work.forward,
                                                                             .operators = operators,
                                                                             .gathers = is_head,
                                                                             .reduces = !is_head});
    if (!is_head && maker->layer.adapters != NULL)
        return kind; /* backward ends above a frozen embedding */
    add_segment(&(writer){maker, &kind->backward, SS_BACKWARD_WORK},
                (segment){.middle = backward_of(maker, kind, &work),
                          .operators = operators,
                          .gathers = !is_head,
                          .reduces = is_head});
    return kind;
}

const ss_block_kind *ss_embedding_block(const ss_block_maker *maker)
{
    ss_block_kind *kind = end_block(maker, ss_embedding_work(&maker->layer), false);
    kind->only_looks_up = true;
    kind->params = ss_embedding_params(maker->plan->pool, maker->layer.model, maker->tp.count);
    return kind;
}

const ss_block_kind *ss_mtp_block(const ss_block_maker *maker, bool copies_embedding)
{
    const ss_layer_setting *s = &maker->layer;
    ss_block_kind *kind = end_block(maker, ss_mtp_work(s), false);
    kind->params = ss_mtp_params(maker->plan->pool, s->model, maker->tp.count);
    if (copies_embedding)
        SS_PUSH(maker->plan->pool, kind->params,
                ss_embedding_params(maker->plan->pool, s->model, maker->tp.count).items[0]);
    /* The inputs of its two norms, and their outputs. */
    kind->saved_bytes = ss_to_size(4 * ss_hidden_bytes(s) / s->outer_split);
    return kind;
}

const ss_block_kind *ss_head_block(const ss_block_maker *maker, bool is_again)
{
    ss_block_kind *kind = end_block(maker, ss_head_work(&maker->layer), true);
    if (!is_again)
        kind->params = ss_head_params(maker->plan->pool, maker->layer.model, maker->tp.count,
                                      maker->head_has_weight);
    kind->borrowed_elements = maker->head_has_weight && !is_again
                                  ? 0
                                  : maker->layer.local.vocab * maker->layer.model->hidden;
    set_activations(kind, ss_head_activations(&maker->layer));
    return kind;
}

const ss_block_kind *ss_loss_block(const ss_block_maker *maker, bool is_in_model)
{
    ss_block_kind *kind = SS_NEW(maker->plan->pool, ss_block_kind, 1);
    ss_layer_work work = ss_loss_work(&maker->layer);
    add_kernel(&(writer){maker, &kind->forward, SS_FORWARD_WORK}, work.forward,
               maker->plan->k->module_operators);
    add_kernel(&(writer){maker, &kind->backward, SS_BACKWARD_WORK}, work.input_grad,
               maker->plan->k->module_operators);
    kind->is_outside_model = !is_in_model;
    set_activations(kind, ss_loss_activations(&maker->layer));
    return kind;
}
