#include "workload/transformer/blocks.h"

#include "base/checked.h"

#include <math.h>

typedef struct {
    const ss_block_maker *maker;
    ss_ops *ops;
    ss_activity activity;
} writer;

/* One half of a layer in one direction. Its first and last matmuls are those beside collectives. */
typedef struct {
    ss_work first, middle, last;
    double host_s;
    bool gathers, reduces;           /* over tp, before and after */
    bool gathers_keys, reduces_keys; /* over cp */
} segment;

static void add(const writer *w, ss_op op)
{
    ss_ops_add(w->ops, w->maker->plan->pool, op);
}

static void add_kernel(const writer *w, ss_work work, double host_s)
{
    ss_op kernel = ss_kernel_op(w->activity, work);
    kernel.host_s = host_s;
    add(w, kernel);
}

static double cross_node_s(const ss_device *device, const void *kernel)
{
    (void)kernel;
    return device->k->cross_node_tp_s;
}

/* The `hidden` work runs beside the collective; without any, the collective blocks the compute
 * stream. */
static void add_tp_collective(const writer *w, ss_collective op, ss_work hidden)
{
    ss_plan *plan = w->maker->plan;
    bool overlaps = !ss_is_no_work(hidden);
    if (plan->cluster->common_ranks_per_node % w->maker->tp.count != 0 &&
        plan->cluster->nodes > 1 && !plan->comm->is_ideal)
        add_kernel(w, ss_work_of(&plan->devices, cross_node_s, NULL), 0);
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
               s.host_s);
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

static segment forward_segment(const ss_half_layer *half, double host_s, bool is_attention)
{
    return (segment){.first = half->in.forward,
                     .middle = ss_work_add(half->core.forward, half->elementwise.forward),
                     .last = half->out.forward,
                     .host_s = host_s,
                     .gathers = true,
                     .reduces = true,
                     .gathers_keys = is_attention};
}

static segment backward_segment(const ss_block_maker *maker, ss_block_kind *kind,
                                const ss_half_layer *half, double host_s, bool is_attention)
{
    segment s = {.middle = ss_work_add(half->core.input_grad, half->elementwise.input_grad),
                 .host_s = host_s,
                 .gathers = true,
                 .reduces = true,
                 .gathers_keys = is_attention,
                 .reduces_keys = is_attention};
    s.first = backward_of(maker, kind, &half->out);
    s.last = backward_of(maker, kind, &half->in);
    return s;
}

static segment redone_segment(const ss_half_layer *half, double host_s, bool is_attention,
                              ss_redo redo)
{
    ss_half_layer redone = ss_redone_half(half, redo, is_attention);
    segment s = forward_segment(&redone, redo == SS_REDO_ATTENTION ? 0 : host_s, is_attention);
    s.gathers = !ss_is_no_work(redone.in.forward);
    s.reduces = redo == SS_REDO_FULL || redo == SS_REDO_SAVE_QKV;
    s.gathers_keys &= s.reduces;
    return s;
}

const ss_block_kind *ss_layer_block(const ss_block_maker *maker, ss_redo redo, bool has_window)
{
    const ss_layer_setting *setting = &maker->layer;
    const ss_constants *k = maker->plan->k;
    ss_block_kind *kind = SS_NEW(maker->plan->pool, ss_block_kind, 1);
    ss_half_layer halves[] = {ss_attention_half(setting, has_window), ss_mlp_half(setting)};
    /* Launching a half's forward is a sixth of the layer's host time; its backward is twice that.
     */
    double host_s = k->host_layer_s * (maker->tp.count > 1 ? k->host_tp_factor : 1) / 6;
    for (int half = 0; half < 2; half++)
        add_segment(&(writer){maker, &kind->forward, SS_FORWARD_WORK},
                    forward_segment(&halves[half], host_s, half == 0));
    for (int half = 0; redo != SS_REDO_NONE && half < 2; half++)
        add_segment(&(writer){maker, &kind->backward, SS_RECOMPUTE_WORK},
                    redone_segment(&halves[half], host_s, half == 0, redo));
    for (int half = 1; half >= 0; half--)
        add_segment(&(writer){maker, &kind->backward, SS_BACKWARD_WORK},
                    backward_segment(maker, kind, &halves[half], 2 * host_s, half == 0));

    double all_bytes = ss_layer_saved_bytes(setting, SS_REDO_NONE);
    double kept_bytes = fmin(all_bytes, ss_layer_saved_bytes(setting, redo));
    kind->params = ss_layer_params(maker->plan->pool, setting->model, maker->tp.count);
    kind->saved_bytes = ss_to_size(kept_bytes);
    kind->forward_scratch_bytes = ss_to_size(k->backward_workspace * all_bytes);
    kind->backward_scratch_bytes =
        ss_add(ss_to_size(all_bytes - kept_bytes), kind->forward_scratch_bytes);
    return kind;
}

/* The embedding ends in a reduction over tp, and the head begins with a gather; backward mirrors
 * them. */
static ss_block_kind *end_block(const ss_block_maker *maker, ss_layer_work work, bool is_head)
{
    ss_block_kind *kind = SS_NEW(maker->plan->pool, ss_block_kind, 1);
    add_segment(&(writer){maker, &kind->forward, SS_FORWARD_WORK},
                (segment){.middle = work.forward, .gathers = is_head, .reduces = !is_head});
    add_segment(&(writer){maker, &kind->backward, SS_BACKWARD_WORK},
                (segment){.middle = backward_of(maker, kind, &work),
                          .gathers = !is_head,
                          .reduces = is_head});
    return kind;
}

const ss_block_kind *ss_embedding_block(const ss_block_maker *maker)
{
    ss_block_kind *kind = end_block(maker, ss_embedding_work(&maker->layer), false);
    kind->params = ss_embedding_params(maker->plan->pool, maker->layer.model, maker->tp.count);
    return kind;
}

const ss_block_kind *ss_head_block(const ss_block_maker *maker)
{
    ss_block_kind *kind = end_block(maker, ss_head_work(&maker->layer), true);
    kind->params = ss_head_params(maker->plan->pool, maker->layer.model, maker->tp.count,
                                  maker->head_has_weight);
    kind->saved_bytes = ss_to_size(ss_head_saved_bytes(&maker->layer));
    return kind;
}
