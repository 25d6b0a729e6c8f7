#include "plan/transformer_blocks.h"

#include "base/checked.h"

#include <math.h>

typedef struct {
    ss_plan *plan;
    const ss_layer_setting *setting;
    ss_ops *ops;
    ss_activity activity;
} writer;

/* One half of a layer in one direction. Its first and last matmuls are those beside collectives. */
typedef struct {
    double first_s, middle_s, last_s, host_s;
    bool gathers, reduces;           /* over tp, before and after */
    bool gathers_keys, reduces_keys; /* over cp */
} segment;

static void add(const writer *w, ss_op op)
{
    ss_ops_add(w->ops, w->plan->pool, op);
}

static void add_kernel(const writer *w, double gpu_s, double host_s)
{
    ss_op kernel = ss_kernel_op(NULL, w->activity, gpu_s);
    kernel.host_s = host_s;
    add(w, kernel);
}

/* `hidden_s` of compute runs beside the collective; without any, it blocks the compute stream. */
static void add_tp_collective(const writer *w, ss_collective op, double hidden_s)
{
    ss_plan *plan = w->plan;
    ss_channel channel =
        ss_group_channel(hidden_s > 0 ? SS_MODEL_STREAM : SS_COMPUTE_STREAM, 1, plan->layout.tp);
    if (plan->cluster->ranks_per_node % plan->layout.tp != 0 && plan->cluster->nodes > 1 &&
        !plan->comm->is_ideal)
        add_kernel(w, plan->device.k->cross_node_tp_s, 0);
    add(w, ss_collective_op(plan, channel, op, ss_to_size(ss_hidden_bytes(w->setting))));
    if (hidden_s > 0) {
        add_kernel(w, hidden_s, 0);
        ss_ops_join(w->ops, plan->pool);
    }
}

static void add_cp_collective(const writer *w, ss_collective op)
{
    const ss_layer_setting *s = w->setting;
    const ss_layout *layout = &w->plan->layout;
    double bytes = 2 * s->tokens * (double)(layout->cp * s->local.key) * s->element_bytes;
    add(w, ss_collective_op(w->plan, ss_group_channel(SS_COMPUTE_STREAM, layout->tp, layout->cp),
                            op, ss_to_size(bytes)));
}

static void add_segment(const writer *w, segment s)
{
    bool is_split = w->plan->layout.tp > 1, is_sequence_parallel = w->setting->outer_split > 1;
    double share = ss_flag(w->plan->scenario, SS_KEY_TP_OVERLAP)
                       ? fmin(1, w->plan->device.k->tp_hidden_share)
                       : 0;
    s.gathers &= is_sequence_parallel;
    s.reduces &= is_split;
    double before_s = s.gathers * share * s.first_s, after_s = s.reduces * share * s.last_s;
    if (s.gathers)
        add_tp_collective(w, SS_ALL_GATHER, before_s);
    if (s.gathers_keys)
        add_cp_collective(w, SS_ALL_GATHER);
    add_kernel(w, s.first_s - before_s + s.middle_s + s.last_s - after_s, s.host_s);
    if (s.reduces_keys)
        add_cp_collective(w, SS_REDUCE_SCATTER);
    if (s.reduces)
        add_tp_collective(w, is_sequence_parallel ? SS_REDUCE_SCATTER : SS_ALL_REDUCE, after_s);
}

static segment forward_segment(const ss_half_layer *half, double host_s, bool is_attention)
{
    return (segment){half->in.forward_s,
                     half->core.forward_s + half->elementwise.forward_s,
                     half->out.forward_s,
                     host_s,
                     true,
                     true,
                     is_attention,
                     false};
}

static segment backward_segment(const ss_half_layer *half, double host_s, bool is_attention)
{
    return (segment){half->out.backward_s,
                     half->core.backward_s + half->elementwise.backward_s,
                     half->in.backward_s,
                     host_s,
                     true,
                     true,
                     is_attention,
                     is_attention};
}

static segment redone_segment(const ss_half_layer *half, double host_s, bool is_attention,
                              ss_redo redo)
{
    ss_half_layer redone = ss_redone_half(half, redo, is_attention);
    segment s = forward_segment(&redone, redo == SS_REDO_ATTENTION ? 0 : host_s, is_attention);
    s.gathers = redone.in.forward_s > 0;
    s.reduces = redo == SS_REDO_FULL || redo == SS_REDO_SAVE_QKV;
    s.gathers_keys &= s.reduces;
    return s;
}

const ss_block_kind *ss_layer_block(ss_plan *plan, const ss_layer_setting *setting, ss_redo redo,
                                    bool has_window)
{
    const ss_constants *k = plan->device.k;
    ss_block_kind *kind = SS_NEW(plan->pool, ss_block_kind, 1);
    ss_half_layer halves[] = {ss_attention_half(setting, has_window), ss_mlp_half(setting)};
    /* Launching a half's forward is a sixth of the layer's host time; its backward is twice that.
     */
    double host_s = k->host_layer_s * (plan->layout.tp > 1 ? k->host_tp_factor : 1) / 6;
    for (int half = 0; half < 2; half++)
        add_segment(&(writer){plan, setting, &kind->forward, SS_FORWARD_WORK},
                    forward_segment(&halves[half], host_s, half == 0));
    for (int half = 0; redo != SS_REDO_NONE && half < 2; half++)
        add_segment(&(writer){plan, setting, &kind->backward, SS_RECOMPUTE_WORK},
                    redone_segment(&halves[half], host_s, half == 0, redo));
    for (int half = 1; half >= 0; half--)
        add_segment(&(writer){plan, setting, &kind->backward, SS_BACKWARD_WORK},
                    backward_segment(&halves[half], 2 * host_s, half == 0));

    double all_bytes = ss_layer_saved_bytes(setting, SS_REDO_NONE);
    double kept_bytes = fmin(all_bytes, ss_layer_saved_bytes(setting, redo));
    kind->params = ss_layer_params(plan->pool, setting->model, plan->layout.tp);
    kind->saved_bytes = ss_to_size(kept_bytes);
    kind->forward_scratch_bytes = ss_to_size(k->backward_workspace * all_bytes);
    kind->backward_scratch_bytes =
        ss_add(ss_to_size(all_bytes - kept_bytes), kind->forward_scratch_bytes);
    return kind;
}

const ss_block_kind *ss_embedding_block(ss_plan *plan, const ss_layer_setting *setting)
{
    ss_block_kind *kind = SS_NEW(plan->pool, ss_block_kind, 1);
    ss_pass_times times = ss_embedding_times(setting);
    add_segment(&(writer){plan, setting, &kind->forward, SS_FORWARD_WORK},
                (segment){.middle_s = times.forward_s, .reduces = true});
    add_segment(&(writer){plan, setting, &kind->backward, SS_BACKWARD_WORK},
                (segment){.middle_s = times.backward_s, .gathers = true});
    kind->params = ss_embedding_params(plan->pool, setting->model, plan->layout.tp);
    return kind;
}

const ss_block_kind *ss_head_block(ss_plan *plan, const ss_layer_setting *setting)
{
    ss_block_kind *kind = SS_NEW(plan->pool, ss_block_kind, 1);
    bool has_loss = !ss_flag(plan->scenario, SS_KEY_FORWARD_ONLY);
    ss_pass_times times = ss_head_times(setting, has_loss);
    add_segment(&(writer){plan, setting, &kind->forward, SS_FORWARD_WORK},
                (segment){.middle_s = times.forward_s, .gathers = true});
    add_segment(&(writer){plan, setting, &kind->backward, SS_BACKWARD_WORK},
                (segment){.middle_s = times.backward_s, .reduces = true});
    kind->params = ss_head_params(plan->pool, setting->model, plan->layout.tp,
                                  !setting->model->is_tied || plan->layout.pp > 1);
    kind->saved_bytes = ss_to_size(ss_head_saved_bytes(setting, has_loss));
    return kind;
}
