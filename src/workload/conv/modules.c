#include "workload/conv/modules.h"

#include "base/checked.h"
#include "workload/conv/blocks.h"

typedef struct {
    const ss_conv_layer *first;
    bool is_recomputed;
    ss_block_kind *last_block;
    ss_ops rerun;                   /* its forward once more */
    int64_t kept_bytes, peak_bytes; /* of that rerun */
} module;

static bool is_made_in(const module *m, const ss_activation *tensor)
{
    return tensor->maker != NULL && tensor->maker >= m->first;
}

/* Keeps those of the layer's inputs that come from outside the module. */
static int64_t keep_entering(const module *m, ss_conv_shard *shard, const ss_conv_layer *layer)
{
    int64_t bytes = is_made_in(m, shard->tensor) ? 0 : ss_keep(shard->tensor);
    if (ss_merges(layer) && !is_made_in(m, ss_last_saved(shard)))
        bytes = ss_add(bytes, ss_keep(ss_last_saved(shard)));
    return bytes;
}

static void add_to_rerun(module *m, const ss_conv_shard *shard, const ss_ops *forward,
                         const char *name)
{
    ss_plan *plan = shard->plan;
    if (!shard->train->is_compiled)
        ss_ops_add(&m->rerun, plan->pool,
                   ss_host_op(plan, plan->k->checkpoint_operators * plan->k->module_operators));
    for (int64_t i = 0; i < forward->count; i++) {
        ss_op op = forward->items[i];
        op.name = name;
        if (op.kind == SS_KERNEL && op.activity == SS_FORWARD_WORK)
            op.activity = SS_RECOMPUTE_WORK;
        SS_PUSH(plan->pool, m->rerun, op);
    }
}

/* What the block would keep from forward to backward now lives only while the module runs. */
static void drop_kept(module *m, ss_block_kind *kind, int64_t entering_bytes)
{
    m->kept_bytes = ss_add(m->kept_bytes, kind->saved_bytes);
    m->peak_bytes = ss_max(m->peak_bytes, ss_add(m->kept_bytes, kind->forward_scratch_bytes));
    kind->forward_scratch_bytes = ss_add(kind->forward_scratch_bytes, kind->saved_bytes);
    kind->backward_scratch_bytes = ss_add(kind->backward_scratch_bytes, m->kept_bytes);
    kind->saved_bytes = entering_bytes;
    kind->is_recomputed = true;
}

static int add_layer(ss_local_model *model, module *m, ss_conv_shard *shard,
                     const ss_conv_layer *layer, ss_error *err)
{
    if (layer->op == SS_LAYER_SAVE || layer->op == SS_LAYER_SWAP) {
        ss_activation *current = shard->tensor;
        if (layer->op == SS_LAYER_SWAP)
            shard->tensor = shard->saved[--shard->saved_count];
        shard->saved[shard->saved_count++] = current;
        return SS_OK;
    }
    int64_t entering_bytes = m->is_recomputed ? keep_entering(m, shard, layer) : 0;
    ss_block_kind *kind = m->last_block = SS_NEW(model->pool, ss_block_kind, 1);
    SS_TRY_IN(ss_conv_block(kind, shard, layer, err), err, "model.%s", layer->name);
    if (m->is_recomputed) {
        add_to_rerun(m, shard, &kind->forward, layer->name);
        drop_kept(m, kind, entering_bytes);
    }
    ss_add_block(model, layer->name, kind);
    return SS_OK;
}

/* The rerun comes before the last block's backward, and the module's outputs are not kept. */
static void place_rerun(module *m, ss_conv_shard *shard)
{
    ss_block_kind *last = m->last_block;
    for (int64_t i = 0; i < last->backward.count; i++)
        SS_PUSH(shard->plan->pool, m->rerun, last->backward.items[i]);
    last->backward = m->rerun;
    int64_t gradient_bytes =
        ss_add(ss_activation_bytes(shard->tensor), ss_waiting_gradient_bytes(shard));
    last->backward_scratch_bytes =
        ss_max(last->backward_scratch_bytes, ss_add(m->peak_bytes, gradient_bytes));
    shard->tensor->is_kept &= !is_made_in(m, shard->tensor);
    for (int i = 0; i < shard->saved_count; i++)
        shard->saved[i]->is_kept &= !is_made_in(m, shard->saved[i]);
}

/* A module before the first parameter has none. */
static bool has_backward(const ss_conv_shard *shard, const ss_conv_layer *layer)
{
    while (layer->params.count == 0 && !layer->ends_module)
        layer++;
    return shard->train->is_training && (shard->tensor->needs_grad || layer->params.count > 0);
}

int ss_add_conv_modules(ss_local_model *model, ss_conv_shard *shard, ss_error *err)
{
    const ss_convnet *net = shard->net;
    shard->tensor = SS_NEW(model->pool, ss_activation, 1);
    *shard->tensor = (ss_activation){.shape = shard->input,
                                     .element_bytes = shard->train->element_bytes,
                                     .needs_grad = net->input_needs_grad};
    const ss_conv_layer *layer = net->layers.items, *end = layer + net->layers.count;
    for (int64_t number = 0; layer < end; number++) {
        module m = {.first = layer,
                    .is_recomputed = ss_redo_of(shard->train, number) == SS_REDO_FULL &&
                                     has_backward(shard, layer)};
        do
            SS_TRY(add_layer(model, &m, shard, layer, err));
        while (!layer++->ends_module);
        if (m.is_recomputed && m.last_block != NULL)
            place_rerun(&m, shard);
        shard->passing_bytes = 0;
    }
    return SS_OK;
}
