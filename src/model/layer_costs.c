#include "model/layer_costs.h"

#include <math.h>

/* A flash kernel's backward rebuilds the scores: five matmuls against forward's two. */
#define FLASH_BACKWARD_RATIO 2.5

ss_redo ss_redo_of(const ss_scenario *scenario, int64_t layer)
{
    int word = ss_choice(scenario, SS_KEY_RECOMPUTE);
    if (word >= 0)
        return (ss_redo)word;
    double fraction = ss_real(scenario, SS_KEY_RECOMPUTE);
    return round(fraction * (double)(layer + 1)) > round(fraction * (double)layer) ? SS_REDO_FULL
                                                                                   : SS_REDO_NONE;
}

ss_layer_setting ss_layer_setting_of(const ss_scenario *scenario, const ss_device *device,
                                     const ss_transformer *model)
{
    ss_dtype dtype = (ss_dtype)ss_choice(scenario, SS_KEY_PARAM_DTYPE);
    double batch = ss_real(scenario, SS_KEY_MICRO_BATCH), tp = ss_real(scenario, SS_KEY_TP);
    double seq_len = ss_real(scenario, SS_KEY_SEQ_LEN);
    return (ss_layer_setting){
        .device = device,
        .model = model,
        .local = ss_transformer_widths(model, (int64_t)tp),
        .batch = batch,
        .seq_len = seq_len,
        .tokens = batch * ceil(seq_len / ss_real(scenario, SS_KEY_CP)),
        .tp = tp,
        .outer_split = ss_flag(scenario, SS_KEY_SEQUENCE_PARALLEL) ? tp : 1,
        .element_bytes = (double)ss_dtype_bytes(dtype),
        .dtype = dtype,
        .linear_dtype = ss_flag(scenario, SS_KEY_FP8) ? SS_FP8 : dtype,
        .is_flash = ss_flag(scenario, SS_KEY_FLASH_ATTENTION),
        .is_compiled = ss_flag(scenario, SS_KEY_COMPILE),
    };
}

/* The constants count bytes of 16-bit activations. */
static double traffic_s(const ss_layer_setting *s, double bytes_per_token)
{
    return s->tokens * bytes_per_token * s->element_bytes / 2 / s->device->gpu->memory_bytes_per_s;
}

static ss_pass_times elementwise_times(const ss_layer_setting *s, double inner_width)
{
    const ss_constants *k = s->device->k;
    double bytes = k->residual_bytes / 2 * (double)s->model->hidden / s->outer_split +
                   k->inner_bytes * inner_width;
    double forward_s =
        traffic_s(s, bytes) * k->elementwise_time * (s->is_compiled ? k->compiled_traffic : 1);
    return (ss_pass_times){forward_s, 2 * forward_s};
}

static ss_pass_times attention_times(const ss_layer_setting *s, bool has_window)
{
    const ss_constants *k = s->device->k;
    double heads = (double)s->local.heads;
    if (!s->is_flash) {
        double flops = 4 * s->tokens * s->seq_len * (double)s->local.query;
        double forward_s = ss_flops_s(s->device, flops, s->dtype) +
                           traffic_s(s, k->scores_bytes * heads * s->seq_len);
        return (ss_pass_times){forward_s, 2 * forward_s};
    }
    double window = has_window ? fmin((double)s->model->sliding_window, s->seq_len) : s->seq_len;
    ss_attention attention = {s->batch, heads, (double)s->model->head_dim, s->tokens / s->batch,
                              window * (2 - window / s->seq_len)};
    double forward_s = ss_attention_alone_s(s->device, &attention, s->dtype) * k->attention_time *
                       k->old_attention_time * k->power_cap_time;
    return (ss_pass_times){forward_s, FLASH_BACKWARD_RATIO * forward_s};
}

static ss_pass_times linear(const ss_layer_setting *s, int64_t in, int64_t out)
{
    return ss_linear_times(s->device, s->tokens, (double)in, (double)out, s->linear_dtype);
}

ss_half_layer ss_attention_half(const ss_layer_setting *s, bool has_window)
{
    return (ss_half_layer){linear(s, s->model->hidden, s->local.query + 2 * s->local.key),
                           attention_times(s, has_window),
                           linear(s, s->local.query, s->model->hidden),
                           elementwise_times(s, (double)(s->local.query + s->local.key))};
}

ss_half_layer ss_mlp_half(const ss_layer_setting *s)
{
    int64_t inner = (1 + s->model->is_gated) * s->local.ffn;
    return (ss_half_layer){linear(s, s->model->hidden, inner),
                           {0, 0},
                           linear(s, s->local.ffn, s->model->hidden),
                           elementwise_times(s, (double)inner)};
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
    return (ss_half_layer){
        {half->in.forward_s * (is_attention ? shares[redo].qkv : shares[redo].up), 0},
        {half->core.forward_s * shares[redo].core, 0},
        {half->out.forward_s * shares[redo].out, 0},
        {half->elementwise.forward_s * shares[redo].elementwise, 0}};
}

double ss_hidden_bytes(const ss_layer_setting *s)
{
    return s->tokens * (double)s->model->hidden * s->element_bytes;
}

ss_pass_times ss_embedding_times(const ss_layer_setting *s)
{
    /* Backward clears a dense gradient before it scatters the rows into it. */
    double gradient_bytes = (double)s->local.vocab * (double)s->model->hidden * s->element_bytes;
    return (ss_pass_times){ss_copy_s(s->device, 2 * ss_hidden_bytes(s)),
                           ss_copy_s(s->device, 3 * ss_hidden_bytes(s) + gradient_bytes)};
}

ss_pass_times ss_head_times(const ss_layer_setting *s, bool has_loss)
{
    const ss_constants *k = s->device->k;
    double vocab = (double)s->local.vocab;
    ss_pass_times times =
        ss_linear_times(s->device, s->tokens, (double)s->model->hidden, vocab, s->dtype);
    double loss_s = has_loss * k->elementwise_time * traffic_s(s, k->loss_bytes * vocab);
    ss_add_times(&times, (ss_pass_times){loss_s / 2, loss_s / 2});
    return times;
}

/* Per token, in bytes of 16-bit activations. */
static double kept_per_token(const ss_layer_setting *s, ss_redo redo)
{
    const ss_constants *k = s->device->k;
    double hidden = (double)s->model->hidden / s->outer_split, ffn = (double)s->local.ffn;
    double query = (double)s->local.query, key = (double)s->local.key;
    if (redo == SS_REDO_FULL)
        return 2 * hidden;
    if (redo == SS_REDO_SAVE_QKV)
        return 2 * (hidden + query + 2 * key);
    if (redo == SS_REDO_OP) /* the input, the attention's output and every other matmul's */
        return 2 * (2 * hidden + 2 * query + key + ffn);
    double textbook = 8 * hidden + 4 * (query + key) + (s->model->is_gated ? 6 : 4) * ffn;
    double unfused = s->model->is_gated && !s->is_compiled ? 12 * hidden + 2 * ffn : 0;
    /* Code without flash attention is of the age that also keeps dropout masks. */
    double masks = s->is_flash ? 0 : 2 * hidden;
    double scores =
        s->is_flash || redo == SS_REDO_ATTENTION ? 0 : 5 * (double)s->local.heads * s->seq_len;
    double gathered = k->gathered_input_share * 4 * ((double)s->model->hidden - hidden);
    return k->activation_factor * (textbook + k->unfused_share * unfused + masks + scores) +
           gathered;
}

double ss_layer_saved_bytes(const ss_layer_setting *s, ss_redo redo)
{
    return s->tokens * kept_per_token(s, redo) * s->element_bytes / 2;
}

double ss_head_saved_bytes(const ss_layer_setting *s, bool has_loss)
{
    double per_logit =
        has_loss ? fmax(s->device->k->logit_bytes, s->element_bytes) : s->element_bytes;
    return s->tokens * (double)s->local.vocab * per_logit + 2 * ss_hidden_bytes(s) / s->outer_split;
}
