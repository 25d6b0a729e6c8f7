#include "workload/transformer/experts/costs.h"

#include "base/checked.h"
#include "workload/transformer/layer_costs.h"

#include <math.h>

#define FP32_BYTES 4.0

/* The scores are written, normalised, searched for the best, and made into a table. */
#define SCORE_PASSES 8

/* Per element, an eager weighted sum also casts up (6), scales (8) and casts down (6). */
#define EAGER_SUM_BYTES 20

/* A bias is added to each expert's rows in turn, and those are joined again. */
#define BIAS_PASSES 4

/* The others are views, bookkeeping and autograd, which only the host sees. */
#define KERNELS_PER_OPERATOR 0.25

/* That the experts of this rank multiply. */
static double rows_of(const ss_routed *r)
{
    const ss_exchange *x = &r->exchange;
    return x->copies * ss_load_of(&x->layout->router, x->member, 1) * (double)x->layout->etp.count;
}

static double width_of(const ss_routed *r)
{
    const ss_expert_layout *layout = r->exchange.layout;
    return (double)ss_ceil_div(layout->mixture->ffn, layout->pieces);
}

static bool is_fused(const ss_layer_setting *s)
{
    return s->fusion == SS_FUSE_ALL || s->is_compiled;
}

/*
 * A share of the many small operators, of which forward and backward each have half. A library
 * that sends tokens as they are does the sorting and the exchanges in a few calls of its own.
 */
static ss_routed_part small_kernels(const ss_routed *r, double of_routing, double of_sorting)
{
    const ss_layer_setting *s = r->layer;
    double operators = of_routing * s->k->routing_operators +
                       (r->dispatcher->is_fused ? 0 : of_sorting * s->k->sorting_operators);
    operators *= (s->is_compiled ? s->k->compiled_operators : 1) / 2;
    ss_work launches = ss_work_times(KERNELS_PER_OPERATOR * operators, ss_copy(s->gpus, 1));
    return (ss_routed_part){ss_weightless(launches, 1), operators};
}

static void add_work(ss_routed_part *part, ss_layer_work work)
{
    part->work = ss_layer_work_add(part->work, work);
}

/* Reads and writes so many rows together: as fast as a copy, or else row by row, by index. */
static ss_layer_work reordering(const ss_routed *r, double rows, bool is_copy)
{
    const ss_layer_setting *s = r->layer;
    double bytes = rows * r->exchange.row_bytes * (is_copy ? 1 : s->k->reorder_time);
    return ss_weightless(ss_copy(s->gpus, bytes), 1);
}

static ss_layer_work sorting(const ss_routed *r)
{
    return reordering(r, r->dispatcher->sends_copies ? r->exchange.tokens + r->exchange.copies : 0,
                      false);
}

/* Sorted copies are in the experts' order already if they have one sender, or one expert. Padded
 * ones need only a transposition. */
static ss_layer_work regrouping(const ss_routed *r)
{
    const ss_expert_layout *layout = r->exchange.layout;
    bool are_sorted = r->dispatcher->sends_copies;
    if (are_sorted && (layout->local_experts == 1 || layout->ep.count * layout->etp.count == 1))
        return (ss_layer_work){0};
    return reordering(r, r->dispatcher->arriving_rows(&r->exchange) + rows_of(r),
                      r->dispatcher->is_fused ||
                          (are_sorted && layout->router.capacity_factor > 0));
}

ss_routed_part ss_routing_part(const ss_routed *r)
{
    const ss_layer_setting *s = r->layer;
    double tokens = r->exchange.tokens, experts = (double)s->model->mixture.experts;
    ss_layer_work scores = ss_linear(s->gpus, tokens, (double)s->model->hidden, experts,
                                     s->dtype == SS_FP64 ? SS_FP64 : SS_TF32);
    ss_routed_part part = small_kernels(r, 0.5, 0.25);
    add_work(&part, ss_unless_frozen(s, scores));
    add_work(&part,
             ss_weightless(ss_copy(s->gpus, SCORE_PASSES * FP32_BYTES * tokens * experts), 1));
    add_work(&part, sorting(r));
    return part;
}

static ss_layer_work grouped_linear(const ss_routed *r, double in, double out)
{
    const ss_layer_setting *s = r->layer;
    const ss_expert_layout *layout = r->exchange.layout;
    double experts = (double)layout->local_experts;
    ss_row_groups groups = {experts, rows_of(r) / experts,
                            .are_ragged = layout->router.capacity_factor == 0 &&
                                          !layout->router.is_round_robin};
    ss_layer_work work = ss_grouped_linear(s->gpus, groups, in, out, s->linear_dtype);
    if (layout->mixture->has_bias) { /* no grouped kernel adds it, or sums its gradient */
        double bytes = rows_of(r) * out * s->element_bytes;
        work = ss_layer_work_add(
            work, (ss_layer_work){.forward = ss_copy(s->gpus, BIAS_PASSES * bytes),
                                  .weight_grad = ss_copy(s->gpus, BIAS_PASSES * bytes)});
    }
    return ss_layer_work_add(ss_unless_frozen(s, work), ss_expanding_work(s, experts * in * out));
}

static ss_layer_work activation(const ss_routed *r)
{
    return ss_activation_work(r->layer, rows_of(r) * (1 + r->layer->model->is_gated) * width_of(r));
}

ss_work ss_expert_activation(const ss_routed *r)
{
    return activation(r).forward;
}

ss_routed_part ss_experts_part(const ss_routed *r)
{
    const ss_layer_setting *s = r->layer;
    const ss_expert_layout *layout = r->exchange.layout;
    double hidden = (double)s->model->hidden, width = width_of(r);
    int inputs = 1 + s->model->is_gated;
    int calls = layout->is_megatron || layout->mixture->fuses_gate ? 1 : inputs;
    ss_routed_part part = small_kernels(r, 0.35, 0.5);
    add_work(&part, regrouping(r));
    for (int call = 0; call < calls; call++)
        add_work(&part, grouped_linear(r, hidden, inputs * width / calls));
    add_work(&part, activation(r));
    add_work(&part, grouped_linear(r, width, hidden));
    add_work(&part, regrouping(r));
    /* Megatron's grouped call launches a kernel for each expert, and in fp8 a cast before it. */
    if (layout->is_megatron)
        part.operators += s->k->expert_operators / 2 * (double)layout->local_experts *
                          (s->linear_dtype == SS_FP8 ? 2 : 1);
    return part;
}

ss_routed_part ss_summing_part(const ss_routed *r)
{
    const ss_layer_setting *s = r->layer;
    double elements = r->exchange.copies * (double)s->model->hidden;
    ss_routed_part part = small_kernels(r, 0.15, 0.25);
    add_work(&part, sorting(r));
    if (!is_fused(s) && r->dispatcher->sends_copies)
        add_work(&part, ss_weightless(ss_copy(s->gpus, EAGER_SUM_BYTES * elements), 2));
    return part;
}

/* What a matmul keeps of each element of its input. A frozen one keeps nothing. */
static double input_bytes(const ss_layer_setting *s)
{
    return s->adapters != NULL ? 0 : s->linear_dtype == SS_FP8 ? 1 : s->element_bytes;
}

/*
 * The inputs of both matmuls and of the activation. Where the routing weights are applied to the
 * experts' outputs, not inside the activation, those are kept too: in fp32 unless compiled.
 */
static double kept_bytes(const ss_routed *r)
{
    const ss_layer_setting *s = r->layer;
    double hidden = (double)s->model->hidden, width = width_of(r);
    double inner = !s->model->is_gated ? 1 : is_fused(s) ? 2 : 3;
    double output_bytes = s->fusion == SS_FUSE_ALL ? 0
                          : s->is_compiled         ? s->element_bytes
                                                   : FP32_BYTES;
    return rows_of(r) * ((hidden + width) * input_bytes(s) + inner * width * s->element_bytes +
                         hidden * output_bytes / (double)r->exchange.layout->etp.count) +
           r->exchange.tokens * (double)s->model->mixture.experts * FP32_BYTES;
}

ss_activations ss_routed_activations(const ss_routed *r)
{
    const ss_exchange *x = &r->exchange;
    double sent_bytes = (r->dispatcher->sends_copies ? x->copies : x->tokens) * x->row_bytes,
           arrived_bytes = r->dispatcher->arriving_rows(x) * x->row_bytes;
    bool exchanges = x->layout->ep.count * x->layout->etp.count > 1;
    double all = kept_bytes(r);
    const double kept[] = {
        [SS_KEEP_ROUTED] = all,
        [SS_REDO_ACTIVATION] = all - rows_of(r) * width_of(r) * input_bytes(r->layer),
        [SS_REDO_EXPERTS] = exchanges ? fmin(all, arrived_bytes + sent_bytes) : 0,
        [SS_REDO_ROUTED] = 0};
    /* A tensor lives while the next is made from it, by a reordering or by an exchange. */
    double passing = arrived_bytes + fmax(sent_bytes, rows_of(r) * x->row_bytes);
    return (ss_activations){kept[r->redo], all - kept[r->redo] + passing,
                            all - kept[r->redo] + passing};
}
