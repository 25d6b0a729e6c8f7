#include "workload/transformer/stages.h"

#include "base/checked.h"

#include <inttypes.h>

/* As even as can be, the earlier stages taking the remainder. */
static void count_evenly(int64_t *layers_in, int64_t stages, int64_t layers, bool has_end_slots)
{
    int64_t slots = layers + (has_end_slots ? 2 : 0);
    for (int64_t stage = 0; stage < stages; stage++)
        layers_in[stage] = slots / stages + (stage < slots % stages);
    layers_in[0] -= has_end_slots;
    layers_in[stages - 1] -= has_end_slots;
}

/* A stage closes once the work so far is past its share. The last ones may get no layer. */
static void count_by_work(int64_t *layers_in, int64_t stages, const ss_transformer *model)
{
    double head = 2 * (double)model->vocab * (double)model->hidden;
    double total = ss_transformer_flops_per_token(model, 0),
           layer = (total - head) / (double)model->layers;
    for (int64_t done = 1, stage = 0; done <= model->layers; done++) {
        layers_in[stage]++;
        stage += stage + 1 < stages &&
                 (double)done * layer > total * (double)(stage + 1) / (double)stages;
    }
}

/* The first and last stage each have a copy of a tied embedding, and sum their gradients. */
static void tie_embeddings(const ss_training *training, const ss_layer_setting *layer)
{
    const ss_pipeline *pipeline = &training->pipeline;
    int64_t last = pipeline->rank_of[pipeline->stages - 1];
    int64_t elements =
        ss_ceil_div(layer->local.vocab, training->weights.shards.count) * layer->model->hidden;
    ss_op sum = ss_collective_op(training->plan, SS_COMPUTE_STREAM,
                                 (ss_axis){pipeline->axis.stride * last, 2}, SS_ALL_REDUCE,
                                 ss_mul(elements, training->settings.reduce_bytes));
    sum.name = "tok_embeddings";
    ss_ops_add(&training->models.items[0]->closing, training->plan->pool, sum);
    ss_ops_add(&training->models.items[last]->closing, training->plan->pool, sum);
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

static void add_head(ss_local_model *model, const ss_block_maker *maker)
{
    ss_add_root_block(model, "head", ss_head_block(maker));
    if (!maker->layer.has_loss || maker->layer.loss_chunks > 1)
        return;
    if (maker->has_own_loss)
        ss_add_root_block(model, "loss", ss_loss_block(maker));
    else
        ss_add_block(model, "loss", ss_loss_block(maker));
}

static void add_blocks(const ss_training *training, const ss_block_maker *maker,
                       const int64_t *layers_in)
{
    const ss_pipeline *pipeline = &training->pipeline;
    const ss_block_kind *kinds[SS_REDO_COUNT][2] = {{NULL}};
    for (int64_t stage = 0, layer = 0; stage < pipeline->stages; stage++) {
        ss_local_model *model = training->models.items[pipeline->rank_of[stage]];
        if (pipeline->chunk_of[stage] > 0)
            SS_PUSH(model->pool, model->chunk_starts, model->blocks.count);
        if (stage == 0)
            ss_add_root_block(model, "embedding", ss_embedding_block(maker));
        for (int64_t end = layer + layers_in[stage]; layer < end; layer++) {
            ss_redo redo = ss_redo_of(&training->settings, layer);
            bool has_window = ss_layer_has_window(maker->layer.model, layer);
            if (kinds[redo][has_window] == NULL)
                kinds[redo][has_window] = ss_layer_block(maker, redo, has_window);
            ss_add_block(model, ss_format(model->pool, "layers.%" PRId64, layer),
                         kinds[redo][has_window]);
        }
        if (stage == pipeline->stages - 1)
            add_head(model, maker);
    }
}

int ss_stack_layers(ss_training *training, const ss_block_maker *maker, ss_stage_options options,
                    ss_error *err)
{
    const ss_transformer *model = maker->layer.model;
    int64_t stages = training->pipeline.stages;
    if (stages > model->layers + (options.has_end_slots ? 2 : 0))
        return ss_invalid(err,
                          "pp x train.virtual_stages is %" PRId64 ", more than the %" PRId64
                          " layers can fill",
                          stages, model->layers);
    int64_t *layers_in = SS_NEW(training->plan->pool, int64_t, stages);
    if (options.balances_work && !options.has_end_slots)
        count_by_work(layers_in, stages, model);
    else
        count_evenly(layers_in, stages, model->layers, options.has_end_slots);
    for (int64_t place = 0; place < training->pipeline.size.ranks; place++)
        set_boundary(ss_training_add_model(training), maker, options.scatters_sends);
    add_blocks(training, maker, layers_in);
    const ss_adapters *adapters = maker->layer.adapters;
    for (int64_t place = 0; adapters != NULL && place < training->models.count; place++)
        ss_close_adapters(training->models.items[place], training, adapters);
    if (model->is_tied && maker->head_has_weight && adapters == NULL)
        tie_embeddings(training, &maker->layer);
    return SS_OK;
}
