#include "workload/transformer/stages.h"

#include "base/checked.h"

#include <inttypes.h>

/* As even as can be, the earlier stages taking the remainder. A module of multi-token prediction
 * counts as a layer and a head, but always lies on the last stage. */
static void count_evenly(int64_t *layers_in, int64_t stages, const ss_transformer *model,
                         bool has_end_slots)
{
    int64_t at_end = has_end_slots + (1 + has_end_slots) * model->mtp_layers,
            slots = has_end_slots + model->layers + at_end;
    for (int64_t stage = 0; stage < stages; stage++)
        layers_in[stage] = slots / stages + (stage < slots % stages);
    layers_in[0] -= has_end_slots;
    for (int64_t stage = stages - 1; at_end > 0; stage--) {
        int64_t taken = ss_min(at_end, layers_in[stage]);
        layers_in[stage] -= taken;
        at_end -= taken;
    }
}

/* A stage closes once the work so far is past its share. The last ones may get no layer. */
static void count_by_work(int64_t *layers_in, int64_t stages, const ss_transformer *model)
{
    double total = ss_transformer_flops_per_token(model, 0), done = 0;
    for (int64_t layer = 0, stage = 0; layer < model->layers; layer++) {
        layers_in[stage]++;
        done += ss_layer_flops_per_token(model, layer, 0);
        stage += stage + 1 < stages && done > total * (double)(stage + 1) / (double)stages;
    }
}

static int64_t last_place(const ss_pipeline *pipeline)
{
    return pipeline->rank_of[pipeline->stages - 1];
}

/* The first and last stage each have a copy of the embedding, and sum their gradients. */
static void tie_embeddings(ss_local_model **models, const ss_training *training,
                           const ss_layer_setting *layer)
{
    int64_t last = last_place(&training->pipeline);
    int64_t elements =
        ss_ceil_div(layer->local.vocab, training->weights.shards.count) * layer->model->hidden;
    ss_op sum = ss_collective_op(training->plan, SS_COMPUTE_STREAM,
                                 (ss_axis){training->pipeline.axis.stride * last, 2}, SS_ALL_REDUCE,
                                 ss_mul(elements, training->settings.reduce_bytes));
    sum.name = "tok_embeddings";
    ss_ops_add(&models[0]->closing, training->plan->pool, sum);
    ss_ops_add(&models[last]->closing, training->plan->pool, sum);
}

static void set_boundary(ss_local_model *model, const ss_block_maker *maker, bool may_scatter)
{
    const ss_layer_setting *layer = &maker->layer;
    bool scatters = may_scatter && layer->outer_split == 1;
    model->boundary_bytes =
        ss_to_size(ss_hidden_bytes(layer) / (scatters ? layer->tp : layer->outer_split));
    if (scatters)
        model->reassembly = ss_collective_op(maker->plan, SS_COMPUTE_STREAM, maker->tp,
                                             SS_ALL_GATHER, ss_to_size(ss_hidden_bytes(layer)));
}

/* Without printf, which would take a fifth of a search's time. */
static const char *layer_name(ss_pool *pool, int64_t layer)
{
    char text[32] = "layers.";
    size_t start = strlen(text), end = start + 1;
    for (int64_t rest = layer; rest >= 10; rest /= 10)
        end++;
    for (size_t at = end; at > start; layer /= 10)
        text[--at] = (char)('0' + layer % 10);
    return ss_copy_text(pool, text, end);
}

/* Makes each kind of layer once. */
typedef struct {
    const ss_training *training;
    const ss_block_maker *maker;
    const ss_block_kind *kinds[SS_REDO_COUNT][2][2];
} stacker;

static void add_layer(stacker *s, ss_local_model *model, int64_t layer)
{
    const ss_transformer *whole = s->maker->layer.model;
    ss_layer_variant variant = {ss_redo_of(&s->training->settings, layer),
                                ss_layer_has_window(whole, layer),
                                ss_layer_has_experts(whole, layer)};
    const ss_block_kind **kind = &s->kinds[variant.redo][variant.has_window][variant.has_experts];
    if (*kind == NULL)
        *kind = ss_layer_block(s->maker, variant);
    ss_add_block(model, layer_name(model->pool, layer), *kind);
}

static void add_head(ss_local_model *model, const ss_block_maker *maker, bool is_again)
{
    ss_add_root_block(model, "head", ss_head_block(maker, is_again));
    if (!maker->layer.has_loss || maker->layer.loss_chunks > 1)
        return;
    if (maker->has_own_loss || maker->layer.model->mtp_layers > 0)
        ss_add_root_block(model, "loss", ss_loss_block(maker, true));
    else
        ss_add_block(model, "loss", ss_loss_block(maker, false));
}

static void add_ending(stacker *s, ss_local_model *model)
{
    const ss_transformer *whole = s->maker->layer.model;
    bool lacks_embedding = last_place(&s->training->pipeline) > 0 && !whole->is_tied;
    add_head(model, s->maker, false);
    for (int64_t module = 0; module < whole->mtp_layers; module++) {
        ss_add_block(model, ss_format(model->pool, "mtp.%" PRId64, module),
                     ss_mtp_block(s->maker, module == 0 && lacks_embedding));
        add_layer(s, model, whole->layers + module);
        add_head(model, s->maker, true);
    }
}

static void add_blocks(ss_local_model **models, stacker *s, const int64_t *layers_in)
{
    const ss_pipeline *pipeline = &s->training->pipeline;
    for (int64_t stage = 0, layer = 0; stage < pipeline->stages; stage++) {
        ss_local_model *model = models[pipeline->rank_of[stage]];
        if (pipeline->chunk_of[stage] > 0)
            ss_start_chunk(model);
        if (stage == 0)
            ss_add_root_block(model, "embedding", ss_embedding_block(s->maker));
        for (int64_t end = layer + layers_in[stage]; layer < end; layer++)
            add_layer(s, model, layer);
        if (stage == pipeline->stages - 1)
            add_ending(s, model);
    }
}

int ss_stack_layers(ss_training *training, const ss_block_maker *maker, ss_stage_options options,
                    ss_error *err)
{
    const ss_transformer *model = maker->layer.model;
    int64_t stages = training->pipeline.stages, places = training->pipeline.size.ranks;
    if (stages > model->layers + model->mtp_layers + (options.has_end_slots ? 2 : 0))
        return ss_invalid(err,
                          "pp x train.virtual_stages is %" PRId64 ", more than the %" PRId64
                          " layers can fill",
                          stages, model->layers);
    int64_t *layers_in = SS_NEW(training->plan->pool, int64_t, stages);
    if (options.balances_work && !options.has_end_slots)
        count_by_work(layers_in, stages, model);
    else
        count_evenly(layers_in, stages, model, options.has_end_slots);
    for (int64_t place = 0; place < places; place++)
        set_boundary(ss_training_add_model(training), maker, options.scatters_sends);
    ss_local_model **models = training->models.items + training->models.count - places;
    add_blocks(models, &(stacker){training, maker, {{{NULL}}}}, layers_in);
    const ss_adapters *adapters = maker->layer.adapters;
    for (int64_t place = 0; adapters != NULL && place < places; place++)
        ss_close_adapters(models[place], training, adapters);
    if ((model->is_tied || model->mtp_layers > 0) && last_place(&training->pipeline) > 0 &&
        adapters == NULL)
        tie_embeddings(models, training, &maker->layer);
    return SS_OK;
}
