/* The static functions give bytes per token. */
#include "workload/transformer/activations.h"

#include <math.h>

#define FP32_BYTES 4.0

static double stream_bytes(const ss_layer_setting *s)
{
    return (double)s->model->hidden * ss_stream_element_bytes(s) / s->outer_split;
}

/* Per element. An unfused norm keeps its input in fp32, and the normalised values too if its weight
 * is trained. */
static double norm_bytes(const ss_layer_setting *s)
{
    if (s->fusion != SS_FUSE_NOTHING || s->is_compiled)
        return ss_stream_element_bytes(s);
    if (s->adapters != NULL)
        return FP32_BYTES;
    return FP32_BYTES + (ss_transformer_parts(s->model).keeps_fp32_norms
                             ? FP32_BYTES
                             : ss_stream_element_bytes(s));
}

static double norms_bytes(const ss_layer_setting *s)
{
    ss_layer_parts parts = ss_transformer_parts(s->model);
    double qk_width = parts.has_qk_norms ? (double)(s->local.query + s->local.key) : 0;
    return norm_bytes(s) * (parts.norms * (double)s->model->hidden / s->outer_split + qk_width);
}

static double matmul_input_width(const ss_layer_setting *s)
{
    return (double)s->model->hidden / (s->regathers_inputs ? s->outer_split : 1);
}

/*
 * A frozen matmul keeps nothing. An adapter keeps its input and what lies between its halves. The
 * input is shared, or is attention's own output, unless the adapter casts it.
 */
static double adapter_inputs_bytes(const ss_layer_setting *s)
{
    bool copies = s->is_autocast && !s->is_compiled;
    const double widths[SS_MATMULS] = {matmul_input_width(s), copies ? (double)s->local.query : 0,
                                       matmul_input_width(s), (double)s->local.ffn};
    double width = (double)(s->adapters->adapted.count * s->adapters->rank);
    for (ss_layer_matmul matmul = 0; matmul < SS_MATMULS; matmul++) {
        int count = s->adapters->count_in[matmul];
        width += widths[matmul] * (copies ? count : count > 0);
    }
    return width * s->element_bytes;
}

/* Matmuls share an input unless autocast gives each a copy. In fp8 they keep only the cast one. */
static double matmul_inputs_bytes(const ss_layer_setting *s)
{
    if (s->adapters != NULL)
        return adapter_inputs_bytes(s);
    double copies =
        s->is_autocast && !s->is_compiled ? ss_transformer_parts(s->model).input_matrices : 2;
    double width = copies * matmul_input_width(s) + (double)s->local.ffn;
    return s->linear_dtype == SS_FP8 ? width + (double)s->local.output : width * s->element_bytes;
}

static double score_bytes(const ss_layer_setting *s)
{
    return s->is_flash ? 0 : (double)s->local.heads * s->seq_len * s->element_bytes;
}

static double fp32_score_bytes(const ss_layer_setting *s)
{
    return s->has_fp32_softmax && s->element_bytes < FP32_BYTES
               ? score_bytes(s) * FP32_BYTES / s->element_bytes
               : 0;
}

/* Plain and masked attention repeat the keys and values for each head. Dropout adds a mask and its
 * output. */
static double attention_bytes(const ss_layer_setting *s, bool keeps_scores, bool has_mask)
{
    double query = (double)s->local.query, heads = (double)s->local.heads;
    if (has_mask)
        return (4 * query + s->seq_len) * s->element_bytes + FP32_BYTES * heads;
    if (s->is_flash)
        return 2 * (query + (double)s->local.key) * s->element_bytes + FP32_BYTES * heads;
    double dropped_bytes = s->has_dropout ? heads * s->seq_len + score_bytes(s) : 0;
    return 4 * query * s->element_bytes +
           (keeps_scores ? score_bytes(s) + fp32_score_bytes(s) + dropped_bytes : 0);
}

/* The activation's inputs. Unless one kernel also does the gating, its output as well. */
static double mlp_bytes(const ss_layer_setting *s)
{
    bool is_fused = s->fusion == SS_FUSE_ALL || s->is_compiled;
    return (!s->model->is_gated ? 1 : is_fused ? 2 : 3) * (double)s->local.ffn * s->element_bytes;
}

static double whole_layer_bytes(const ss_layer_setting *s, bool keeps_scores, bool has_mask)
{
    double mask_bytes = s->has_dropout ? 2 * (double)s->model->hidden / s->outer_split : 0;
    double latent_bytes =
        2 * (double)(s->model->q_rank + s->model->kv_rank) * s->element_bytes / s->outer_split;
    return latent_bytes + norms_bytes(s) + matmul_inputs_bytes(s) +
           attention_bytes(s, keeps_scores, has_mask) + mlp_bytes(s) + mask_bytes;
}

/* The attention's output, every other matmul's, and those of sequence parallelism's reductions. */
static double selected_bytes(const ss_layer_setting *s)
{
    double hidden = (double)s->model->hidden,
           reduced = s->outer_split > 1 ? 2 * hidden / s->outer_split : 0;
    return (hidden + reduced + (double)(2 * s->local.query + s->local.key + s->local.ffn)) *
               s->element_bytes +
           FP32_BYTES * (double)s->local.heads;
}

/* What the listed modules make again, and so need not keep. */
static double module_bytes(const ss_layer_setting *s)
{
    double input_bytes = s->adapters != NULL ? 0 : s->linear_dtype == SS_FP8 ? 1 : s->element_bytes;
    double bytes = ss_redoes(s, SS_NORM_MODULE) ? 2 * matmul_input_width(s) * input_bytes : 0;
    if (ss_redoes(s, SS_MLA_UP_MODULE) && s->model->kv_rank > 0)
        bytes += ss_qkv_width(s) * s->element_bytes;
    return bytes + (ss_redoes_mlp(s) ? mlp_bytes(s) + (double)s->local.ffn * input_bytes : 0);
}

static double kept_bytes(const ss_layer_setting *s, ss_redo redo, bool has_mask)
{
    if (redo == SS_REDO_NONE || redo == SS_REDO_ATTENTION)
        return whole_layer_bytes(s, redo == SS_REDO_NONE && !ss_redoes(s, SS_ATTENTION_MODULE),
                                 has_mask) -
               module_bytes(s);
    double qkv_bytes = ss_qkv_width(s) * s->element_bytes;
    return stream_bytes(s) + (redo == SS_REDO_OP         ? selected_bytes(s)
                              : redo == SS_REDO_SAVE_QKV ? qkv_bytes
                                                         : 0);
}

/* The stream's gradient, and two as wide as the MLP or as the scores. */
static double gradient_bytes(const ss_layer_setting *s)
{
    return stream_bytes(s) + 2 * fmax((double)s->local.ffn * s->element_bytes,
                                      fmax(score_bytes(s), fp32_score_bytes(s)));
}

/* Not per token: quantized matrices are expanded one at a time. */
static double expanded_bytes(const ss_layer_setting *s)
{
    double most = 0;
    for (int64_t i = 0; s->adapters != NULL && i < s->adapters->quantized.count; i++) {
        const ss_matrix *matrix = &s->adapters->quantized.items[i];
        most = fmax(most, (double)matrix->in * (double)matrix->out);
    }
    return most * s->element_bytes;
}

ss_activations ss_layer_activations(const ss_layer_setting *s, ss_redo redo, bool has_window)
{
    bool has_mask = ss_has_mask(s, has_window);
    double all = whole_layer_bytes(s, true, has_mask),
           kept = fmin(all, kept_bytes(s, redo, has_mask));
    return (ss_activations){s->tokens * kept, s->tokens * gradient_bytes(s) + expanded_bytes(s),
                            s->tokens * (all - kept + gradient_bytes(s)) + expanded_bytes(s)};
}

static double logit_bytes(const ss_layer_setting *s)
{
    return (double)s->local.vocab * s->element_bytes;
}

ss_activations ss_head_activations(const ss_layer_setting *s)
{
    double input_bytes = matmul_input_width(s) * s->element_bytes;
    double kept = norm_bytes(s) * (double)s->model->hidden / s->outer_split +
                  (s->adapters == NULL ? input_bytes : 0);
    double capped = ss_transformer_parts(s->model).caps_logits ? logit_bytes(s) : 0;
    if (s->loss_chunks == 1)
        return (ss_activations){s->tokens * (kept + capped), s->tokens * logit_bytes(s),
                                s->tokens * logit_bytes(s)};
    /* Each chunk goes through the loss and back at once, and leaves only its input's gradient. */
    ss_layer_setting chunk = ss_loss_chunk(s);
    ss_activations loss = ss_loss_activations(&chunk);
    double scratch = chunk.tokens * capped + loss.kept_bytes +
                     fmax(loss.forward_scratch_bytes, loss.backward_scratch_bytes);
    return (ss_activations){s->tokens * (kept + input_bytes), scratch, scratch};
}

/*
 * PyTorch's cross-entropy keeps fp32 log-probabilities, and its backward makes two more such
 * tensors, or three when the vocabulary is split. A fused one keeps the logits, and makes their
 * gradient.
 */
ss_activations ss_loss_activations(const ss_layer_setting *s)
{
    double logits = s->tokens * logit_bytes(s),
           wide = logits * fmax(1, FP32_BYTES / s->element_bytes);
    if (s->fuses_loss)
        return (ss_activations){logits, 0, logits};
    return (ss_activations){wide, logits + wide, (s->tp > 1 && s->uses_dtensor ? 3 : 2) * wide};
}

ss_passing_blocks ss_passing_activations(const ss_layer_setting *s)
{
    return (ss_passing_blocks){
        .logit_bytes =
            s->has_loss && !s->fuses_loss ? s->tokens / s->loss_chunks * logit_bytes(s) : 0,
        .sequence_bytes = s->outer_split > 1 && !s->regathers_inputs ? ss_hidden_bytes(s) : 0};
}
