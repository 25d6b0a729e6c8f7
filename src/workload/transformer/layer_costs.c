#include "workload/transformer/layer_costs.h"

#include "io/text.h"

#include <math.h>

/* A flash kernel's backward rebuilds the scores: five matmuls against forward's two. */
#define FLASH_BACKWARD_RATIO 2.5

/* Per score: the fp32 result is written, and read again to be cast. */
#define FP32_SOFTMAX_BYTES 8

/* Kernels that only pass over a rank's tokens, at a width that the time function says. */
typedef struct {
    const ss_layer_setting *setting;
    double width;
} token_pass;

/* The constants count bytes of 16-bit activations. */
static double traffic_s(const ss_device *device, const ss_layer_setting *s, double bytes_per_token)
{
    return s->tokens * bytes_per_token * s->element_bytes / 2 / device->gpu->memory_bytes_per_s;
}

static double fusion_factor(const ss_constants *k, const ss_layer_setting *s)
{
    return k->elementwise_time * (s->is_compiled             ? k->compiled_traffic
                                  : s->fusion == SS_FUSE_ALL ? k->fused_traffic
                                                             : 1);
}

/* The norm, residual and activation of half a layer; the width is that between its matmuls. */
static double elementwise_s(const ss_device *device, const void *kernel)
{
    const token_pass *pass = kernel;
    const ss_layer_setting *s = pass->setting;
    const ss_constants *k = device->k;
    double norm_bytes = s->fusion == SS_FUSE_NOTHING && !s->is_compiled ? k->unfused_norm_bytes : 0;
    double bytes =
        (k->residual_bytes * ss_stream_element_bytes(s) / s->element_bytes + norm_bytes) / 2 *
            (double)s->model->hidden / s->outer_split +
        k->inner_bytes * pass->width;
    return traffic_s(device, s, bytes) * fusion_factor(k, s);
}

static ss_layer_work elementwise_work(const ss_layer_setting *s, double inner_width)
{
    return ss_weightless(ss_work_of(s->gpus, elementwise_s, &(token_pass){s, inner_width}), 2);
}

static double activation_s(const ss_device *device, const void *kernel)
{
    const token_pass *pass = kernel;
    return traffic_s(device, pass->setting, device->k->inner_bytes * pass->width) *
           fusion_factor(device->k, pass->setting);
}

ss_layer_work ss_activation_work(const ss_layer_setting *s, double elements)
{
    return ss_weightless(ss_work_of(s->gpus, activation_s, &(token_pass){s, elements / s->tokens}),
                         2);
}

bool ss_runs_flash3(const ss_device *device)
{
    return ss_equal(device->gpu->generation, "hopper");
}

static double flash_factor(const ss_device *device, const ss_layer_setting *s)
{
    const ss_constants *k = device->k;
    bool is_old =
        s->attention <= SS_FLASH2 || (s->attention == SS_FLASH3 && !ss_runs_flash3(device));
    return k->attention_time * k->throttled_time * (is_old ? k->flash2_time : 1) *
           (s->attention == SS_FLASH1 ? k->flash1_time : 1);
}

/* The width is twice the keys that the mean query sees. */
static double attention_s(const ss_device *device, const void *kernel)
{
    const token_pass *pass = kernel;
    const ss_layer_setting *s = pass->setting;
    const ss_constants *k = device->k;
    double heads = (double)s->local.heads;
    if (!s->is_flash)
        return ss_flops_s(device, 4 * s->tokens * s->seq_len * (double)s->local.query, s->dtype) +
               traffic_s(device, s,
                         (k->scores_bytes + s->has_fp32_softmax * FP32_SOFTMAX_BYTES) * heads *
                             s->seq_len);
    ss_attention attention = {s->batch, heads, (double)s->local.query / heads, s->tokens / s->batch,
                              pass->width};
    return ss_attention_alone_s(device, &attention, s->dtype) * flash_factor(device, s);
}

static ss_layer_work attention_work(const ss_layer_setting *s, bool has_window)
{
    double window = has_window ? fmin((double)s->model->sliding_window, s->seq_len) : s->seq_len;
    double keys = ss_has_mask(s, has_window) ? 2 * s->seq_len : window * (2 - window / s->seq_len);
    ss_work forward = ss_work_of(s->gpus, attention_s, &(token_pass){s, keys});
    forward.fixed_s = s->is_flash ? s->k->attention_launch_s * flash_factor(s->gpus->of, s) : 0;
    return ss_weightless(forward, s->is_flash ? FLASH_BACKWARD_RATIO : 2);
}

/*
 * Beside its two matmuls, an eager adapter scales its output (2 passes) and adds it (3), and
 * backward scales that gradient and adds the input's. An fp32 one casts its input up and down again
 * (6). Compiled, only the added term is read.
 */
static ss_layer_work adapter_work(const ss_layer_setting *s, const ss_matrix *matrix)
{
    double in = (double)matrix->in, out = (double)matrix->out, rank = (double)s->adapters->rank;
    double casts = s->is_autocast ? 6 * in : 0, bytes = s->tokens * s->element_bytes;
    ss_layer_work passes = {
        .forward = ss_copy(s->gpus, bytes * (s->is_compiled ? out : 5 * out + casts)),
        .input_grad = ss_copy(s->gpus, bytes * (s->is_compiled ? in : 2 * out + 3 * in + casts))};
    return ss_layer_work_add(ss_layer_work_add(ss_linear(s->gpus, s->tokens, in, rank, s->dtype),
                                               ss_linear(s->gpus, s->tokens, rank, out, s->dtype)),
                             passes);
}

/* A quantized matrix is read, and written out in full, before each matmul that uses it. */
ss_layer_work ss_expanding_work(const ss_layer_setting *s, double elements)
{
    if (s->adapters == NULL || s->adapters->quantized.count == 0)
        return (ss_layer_work){0};
    return ss_weightless(
        ss_copy(s->gpus, elements * (s->adapters->quantized_bytes + s->element_bytes)), 1);
}

ss_layer_work ss_unless_frozen(const ss_layer_setting *s, ss_layer_work work)
{
    work.weight_grad = s->adapters != NULL ? (ss_work){0} : work.weight_grad;
    return work;
}

static ss_layer_work linear(const ss_layer_setting *s, double tokens, int64_t in, int64_t out)
{
    return ss_unless_frozen(s,
                            ss_linear(s->gpus, tokens, (double)in, (double)out, s->linear_dtype));
}

/* Adds the adapters of one of the layer's matmuls, and the expanding of its matrices. */
static ss_layer_work adapted(const ss_layer_setting *s, ss_layer_matmul matmul, ss_layer_work work)
{
    if (s->adapters == NULL)
        return work;
    const ss_matrices *adapted = &s->adapters->adapted, *quantized = &s->adapters->quantized;
    for (int64_t i = 0; i < adapted->count; i++)
        if (adapted->items[i].matmul == matmul)
            work = ss_layer_work_add(work, adapter_work(s, &adapted->items[i]));
    for (int64_t i = 0; i < quantized->count; i++)
        if (quantized->items[i].matmul == matmul)
            work =
                ss_layer_work_add(work, ss_expanding_work(s, (double)quantized->items[i].in *
                                                                 (double)quantized->items[i].out));
    return work;
}

/* From the latents to each head's query, key and value. */
static ss_layer_work latent_up_work(const ss_layer_setting *s)
{
    const ss_transformer *model = s->model;
    ss_layer_work matmuls =
        ss_layer_work_add(linear(s, s->tokens, model->q_rank > 0 ? model->q_rank : model->hidden,
                                 s->local.heads * (model->head_dim + model->rope_dim)),
                          linear(s, s->tokens, model->kv_rank, 2 * s->local.output));
    double bytes = s->tokens * ss_qkv_width(s) * s->element_bytes;
    return ss_layer_work_add(matmuls,
                             ss_weightless(ss_copy(s->gpus, s->k->latent_passes * bytes), 1));
}

static ss_layer_work attention_in_work(const ss_layer_setting *s)
{
    const ss_transformer *model = s->model;
    if (model->kv_rank == 0)
        return linear(s, s->tokens, model->hidden, s->local.query + 2 * s->local.key);
    return ss_layer_work_add(linear(s, s->tokens / s->outer_split, model->hidden,
                                    model->q_rank + model->kv_rank + model->rope_dim),
                             latent_up_work(s));
}

ss_half_layer ss_attention_half(const ss_layer_setting *s, bool has_window)
{
    return (ss_half_layer){
        adapted(s, SS_ATTENTION_IN, attention_in_work(s)), attention_work(s, has_window),
        adapted(s, SS_ATTENTION_OUT, linear(s, s->tokens, s->local.output, s->model->hidden)),
        elementwise_work(s, (double)(s->local.query + s->local.key))};
}

ss_half_layer ss_mlp_half(const ss_layer_setting *s)
{
    int64_t hidden = s->model->hidden, inner = (1 + s->model->is_gated) * s->local.ffn;
    return (ss_half_layer){.in = adapted(s, SS_MLP_IN, linear(s, s->tokens, hidden, inner)),
                           .out =
                               adapted(s, SS_MLP_OUT, linear(s, s->tokens, s->local.ffn, hidden)),
                           .elementwise = elementwise_work(s, (double)inner)};
}

ss_half_layer ss_redone_modules(const ss_layer_setting *s, const ss_half_layer *half,
                                bool is_attention)
{
    ss_half_layer redone = {0};
    if (!is_attention && ss_redoes_mlp(s)) {
        redone = *half;
        redone.elementwise =
            ss_activation_work(s, s->tokens * (1 + s->model->is_gated) * (double)s->local.ffn);
    }
    if (is_attention && ss_redoes(s, SS_ATTENTION_MODULE))
        redone.core = half->core;
    if (is_attention && ss_redoes(s, SS_MLA_UP_MODULE) && s->model->kv_rank > 0)
        redone.elementwise = latent_up_work(s);
    if (ss_redoes(s, SS_NORM_MODULE))
        redone.elementwise.forward = ss_work_add(
            redone.elementwise.forward, ss_copy(s->gpus, 2 * ss_hidden_bytes(s) / s->outer_split));
    return redone;
}

ss_half_layer ss_redone_half(const ss_half_layer *half, ss_redo redo, bool is_attention)
{
    static const struct {
        double qkv, up, core, out, elementwise;
    } shares[SS_REDO_COUNT] = {
        [SS_REDO_FULL] = {1, 1, 1, 1, 1},
        [SS_REDO_ATTENTION] = {0, 0, 1, 0, 0},
        [SS_REDO_OP] = {0.5, 0.5, 0, 0.5, 1},
        [SS_REDO_SAVE_QKV] = {0, 1, 1, 1, 1},
    };
    ss_half_layer redone = {
        .in.forward =
            ss_work_times(is_attention ? shares[redo].qkv : shares[redo].up, half->in.forward)};
    redone.core.forward = ss_work_times(shares[redo].core, half->core.forward);
    redone.out.forward = ss_work_times(shares[redo].out, half->out.forward);
    redone.elementwise.forward = ss_work_times(shares[redo].elementwise, half->elementwise.forward);
    return redone;
}

ss_layer_work ss_embedding_work(const ss_layer_setting *s)
{
    /* Backward clears a dense gradient before it scatters the rows into it. */
    double gradient_bytes = (double)s->local.vocab * (double)s->model->hidden * s->element_bytes;
    return (ss_layer_work){.forward = ss_copy(s->gpus, 2 * ss_hidden_bytes(s)),
                           .weight_grad =
                               ss_copy(s->gpus, 3 * ss_hidden_bytes(s) + gradient_bytes)};
}

ss_layer_work ss_head_work(const ss_layer_setting *s)
{
    ss_layer_setting chunk = ss_loss_chunk(s);
    double hidden = (double)s->model->hidden, vocab = (double)s->local.vocab,
           chunks = s->loss_chunks;
    ss_layer_work work = ss_linear(s->gpus, chunk.tokens, hidden, vocab, s->dtype);
    if (chunks > 1)
        work = ss_layer_work_add(work, ss_loss_work(&chunk));
    /* Each chunk after the first adds its weight gradient to the sum. */
    ss_work sums =
        ss_work_times(chunks - 1, ss_copy(s->gpus, 3 * hidden * vocab * s->element_bytes));
    work.forward = ss_work_times(chunks, work.forward);
    work.input_grad = ss_work_times(chunks, work.input_grad);
    work.weight_grad = ss_work_add(ss_work_times(chunks, work.weight_grad), sums);
    return ss_unless_frozen(s, work);
}

ss_layer_work ss_mtp_work(const ss_layer_setting *s)
{
    int64_t hidden = s->model->hidden;
    return ss_layer_work_add(
        ss_layer_work_add(ss_embedding_work(s), elementwise_work(s, 0)),
        linear(s, s->tokens, 2 * hidden, (int64_t)ceil((double)hidden / s->tp)));
}

/* The loss's forward or backward; the width is the vocabulary. */
static double loss_s(const ss_device *device, const void *kernel)
{
    const token_pass *pass = kernel;
    const ss_constants *k = device->k;
    double bytes = pass->setting->fuses_loss ? k->fused_loss_bytes : k->loss_bytes;
    return k->elementwise_time * traffic_s(device, pass->setting, bytes * pass->width) / 2;
}

ss_layer_work ss_loss_work(const ss_layer_setting *s)
{
    return ss_weightless(ss_work_of(s->gpus, loss_s, &(token_pass){s, (double)s->local.vocab}), 1);
}

/* Compiled code calls its kernels directly, past DTensor's and the checkpoint's dispatch. */
double ss_layer_operators(const ss_layer_setting *s)
{
    const ss_constants *k = s->k;
    double operators = s->operators + (s->tp > 1 ? k->tp_operators : 0) +
                       (s->model->kv_rank > 0 ? k->latent_operators : 0);
    if (s->adapters != NULL)
        operators += k->adapter_operators * (double)s->adapters->adapted.count +
                     k->dequantize_operators * (double)s->adapters->quantized.count;
    if (s->is_compiled)
        return k->compiled_operators * operators;
    return operators + (s->tp > 1 && s->uses_dtensor ? k->dtensor_operators : 0);
}

double ss_redo_operators(const ss_layer_setting *s, ss_redo redo)
{
    if (redo == SS_REDO_NONE || redo == SS_REDO_ATTENTION)
        return 0;
    double dispatch = redo == SS_REDO_FULL ? s->k->checkpoint_operators : s->k->selective_operators;
    return ss_layer_operators(s) / 3 + (s->is_compiled ? 0 : dispatch * s->operators);
}

/* Each listed module is a checkpoint of its own, around about two simple modules. */
double ss_module_redo_operators(const ss_layer_setting *s)
{
    return 2 * s->k->module_operators * (1 + s->k->checkpoint_operators);
}
