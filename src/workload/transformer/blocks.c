#include "workload/transformer/blocks.h"

#include "base/checked.h"
#include "workload/transformer/activations.h"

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

static void set_activations(ss_block_kind *kind, ss_activations activations)
{
    kind->saved_bytes = ss_to_size(activations.kept_bytes);
    kind->forward_scratch_bytes = ss_to_size(activations.forward_scratch_bytes);
    kind->backward_scratch_bytes = ss_to_size(activations.backward_scratch_bytes);
}

const ss_block_kind *ss_layer_block(const ss_block_maker *maker, ss_redo redo, bool has_window)
{
    const ss_layer_setting *setting = &maker->layer;

    ss_block_kind *kind = SS_NEW(maker->plan->pool, ss_block_kind, 1);
    ss_half_layer halves[] = {ss_attention_half(setting, has_window), ss_mlp_half(setting)};
    /* A half's forward is a sixth of the layer's operators, and its backward a third. */
    double operators = ss_layer_operators(setting) / 6;
    const double issued[] = {!maker->graphs_attention, 1};
    for (int half = 0; half < 2; half++)
        add_segment(&(writer){maker, &kind->forward, SS_FORWARD_WORK},
                    forward_segment(&halves[half], issued[half] * operators, half == 0));
    for (int half = 0; redo != SS_REDO_NONE && half < 2; half++)
        add_segment(&(writer){maker, &kind->backward, SS_RECOMPUTE_WORK},
                    redone_segment(setting, &halves[half],
                                   issued[half] * ss_redo_operators(setting, redo) / 2, half == 0,
                                   redo));
    for (int half = 1; half >= 0; half--)
        add_segment(
            &(writer){maker, &kind->backward, SS_BACKWARD_WORK},
            backward_segment(maker, kind, &halves[half], issued[half] * 2 * operators, half == 0));

    kind->params = ss_layer_params(maker->plan->pool, setting->model, maker->tp.count);
    if (setting->adapters != NULL)
        ss_add_adapter_params(&kind->params, maker->plan->pool, setting->adapters);
    kind->is_recomputed = redo != SS_REDO_NONE && redo != SS_REDO_ATTENTION;
    set_activations(kind, ss_layer_activations(setting, redo, has_window));
    return kind;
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

const ss_block_kind *ss_head_block(const ss_block_maker *maker)
{
    ss_block_kind *kind = end_block(maker, ss_head_work(&maker->layer), true);
    kind->params = ss_head_params(maker->plan->pool, maker->layer.model, maker->tp.count,
                                  maker->head_has_weight);
    kind->borrowed_elements =
        maker->head_has_weight ? 0 : maker->layer.local.vocab * maker->layer.model->hidden;
    set_activations(kind, ss_head_activations(&maker->layer));
    return kind;
}

const ss_block_kind *ss_loss_block(const ss_block_maker *maker)
{
    ss_block_kind *kind = SS_NEW(maker->plan->pool, ss_block_kind, 1);
    ss_layer_work work = ss_loss_work(&maker->layer);
    add_kernel(&(writer){maker, &kind->forward, SS_FORWARD_WORK}, work.forward,
               maker->plan->k->module_operators);
    add_kernel(&(writer){maker, &kind->backward, SS_BACKWARD_WORK}, work.input_grad,
               maker->plan->k->module_operators);
    kind->is_outside_model = !maker->has_own_loss;
    set_activations(kind, ss_loss_activations(&maker->layer));
    return kind;
}
