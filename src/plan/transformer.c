#include "plan/transformer.h"

#include "base/checked.h"
#include "plan/transformer_blocks.h"

#include <inttypes.h>

typedef struct {
    ss_plan *plan;
    const ss_transformer *model;
    ss_layer_setting setting;
    const ss_block_kind *layer_kinds[SS_REDO_COUNT][2];
} stacker;

/* As even as can be, the earlier chunks taking the remainder. */
static void count_evenly(int64_t *layers_in, int64_t chunks, int64_t layers, bool has_end_slots)
{
    int64_t slots = layers + (has_end_slots ? 2 : 0);
    for (int64_t chunk = 0; chunk < chunks; chunk++)
        layers_in[chunk] = slots / chunks + (chunk < slots % chunks);
    layers_in[0] -= has_end_slots;
    layers_in[chunks - 1] -= has_end_slots;
}

/* A chunk closes once the work so far is past its share. The last ones may get no layer. */
static void count_by_work(int64_t *layers_in, int64_t chunks, const ss_transformer *model)
{
    double head = 2 * (double)model->vocab * (double)model->hidden;
    double total = ss_transformer_flops_per_token(model, 0),
           layer = (total - head) / (double)model->layers;
    for (int64_t done = 1, chunk = 0; done <= model->layers; done++) {
        layers_in[chunk]++;
        chunk += chunk + 1 < chunks &&
                 (double)done * layer > total * (double)(chunk + 1) / (double)chunks;
    }
}

static int count_layers(int64_t **out, const stacker *s, int64_t chunks, ss_error *err)
{
    const ss_scenario *scenario = s->plan->scenario;
    bool has_end_slots = ss_flag(scenario, SS_KEY_EMBEDDINGS_AS_LAYERS);
    if (chunks > s->model->layers + (has_end_slots ? 2 : 0))
        return ss_invalid(err,
                          "pp x train.virtual_stages is %" PRId64 ", more than the %" PRId64
                          " layers can fill",
                          chunks, s->model->layers);
    *out = SS_NEW(s->plan->pool, int64_t, chunks);
    if (ss_flag(scenario, SS_KEY_BALANCE_STAGES) && !has_end_slots)
        count_by_work(*out, chunks, s->model);
    else
        count_evenly(*out, chunks, s->model->layers, has_end_slots);
    return SS_OK;
}

static void add_layer(stacker *s, ss_stage *stage, int64_t layer)
{
    ss_redo redo = ss_redo_of(s->plan->scenario, layer);
    bool has_window = ss_layer_has_window(s->model, layer);
    const ss_block_kind **kind = &s->layer_kinds[redo][has_window];
    if (*kind == NULL)
        *kind = ss_layer_block(s->plan, &s->setting, redo, has_window);
    ss_stage_add_unit(stage, s->plan->pool, ss_format(s->plan->pool, "layers.%" PRId64, layer),
                      *kind);
}

/* The first and last stage each have a copy of a tied embedding, and sum their gradients. */
static void tie_embeddings(const stacker *s, const ss_training *training)
{
    ss_plan *plan = s->plan;
    const ss_data_parallel *dp = &training->dp;
    int64_t last = plan->layout.pp - 1;
    int64_t elements = ss_ceil_div(s->setting.local.vocab, dp->shards) * s->model->hidden;
    ss_channel ends =
        ss_group_channel(SS_COMPUTE_STREAM, plan->layout.ranks / plan->layout.pp * last, 2);
    ss_op sum = ss_collective_op(plan, ends, SS_ALL_REDUCE, ss_mul(elements, dp->reduce_bytes));
    sum.name = "tok_embeddings";
    ss_ops_add(&training->stages.items[0]->closing, plan->pool, sum);
    ss_ops_add(&training->stages.items[last]->closing, plan->pool, sum);
}

static void set_boundary(const stacker *s, ss_stage *stage)
{
    const ss_layer_setting *setting = &s->setting;
    bool scatters = ss_flag(s->plan->scenario, SS_KEY_SCATTER_SENDS) && setting->outer_split == 1;
    stage->boundary_bytes =
        ss_to_size(ss_hidden_bytes(setting) / (scatters ? setting->tp : setting->outer_split));
    if (scatters)
        stage->reassembly =
            ss_collective_op(s->plan, ss_group_channel(SS_COMPUTE_STREAM, 1, s->plan->layout.tp),
                             SS_ALL_GATHER, ss_to_size(ss_hidden_bytes(setting)));
}

static int stack_layers(stacker *s, ss_training *training, ss_error *err)
{
    ss_plan *plan = s->plan;
    int64_t stages = plan->layout.pp, *layers_in;
    int64_t chunks = stages > 1 ? stages * ss_int(plan->scenario, SS_KEY_VIRTUAL_STAGES) : 1;
    if (stages == 1 && ss_int(plan->scenario, SS_KEY_VIRTUAL_STAGES) > 1)
        ss_note(plan->scenario, "train.virtual_stages acts only with pp above 1");
    SS_TRY(count_layers(&layers_in, s, chunks, err));
    for (int64_t chunk = 0, layer = 0; chunk < chunks; chunk++) {
        if (chunk < stages)
            SS_PUSH(plan->pool, training->stages, ss_stage_new(plan->pool));
        ss_stage *stage = training->stages.items[chunk % stages];
        set_boundary(s, stage);
        if (chunk >= stages)
            SS_PUSH(plan->pool, stage->chunk_starts, stage->blocks.count);
        if (chunk == 0)
            ss_stage_add_to_root(stage, plan->pool, "embedding",
                                 ss_embedding_block(plan, &s->setting));
        for (int64_t i = 0; i < layers_in[chunk]; i++)
            add_layer(s, stage, layer++);
        if (chunk == chunks - 1)
            ss_stage_add_to_root(stage, plan->pool, "head", ss_head_block(plan, &s->setting));
    }
    if (s->model->is_tied && stages > 1)
        tie_embeddings(s, training);
    return SS_OK;
}

int ss_transformer_stages(ss_training **out, ss_plan *plan, ss_error *err)
{
    const ss_layout *layout = &plan->layout;
    ss_transformer *model = SS_NEW(plan->pool, ss_transformer, 1);
    SS_TRY(ss_plan_read_layout(plan, err));
    SS_TRY(ss_transformer_read(model, plan->scenario, err));
    SS_TRY(ss_transformer_check_tp(model, layout->tp, err));
    if (layout->cp > ss_int(plan->scenario, SS_KEY_SEQ_LEN))
        return ss_invalid(err, "cp %" PRId64 " is more than train.seq_len", layout->cp);
    SS_TRY(ss_training_new(out, plan, layout->replicas * layout->shards, err));
    (*out)->model = model;
    stacker s = {.plan = plan,
                 .model = model,
                 .setting = ss_layer_setting_of(plan->scenario, &plan->device, model)};
    if (s.setting.outer_split > 1)
        plan->cached_bytes = plan->device.k->sequence_buffers * ss_hidden_bytes(&s.setting);
    return stack_layers(&s, *out, err);
}

int ss_plan_transformer(ss_plan *plan, ss_error *err)
{
    ss_training *training;
    SS_TRY(ss_transformer_stages(&training, plan, err));
    int64_t stage_ranks = plan->layout.ranks / plan->layout.pp,
            seq_len = ss_int(plan->scenario, SS_KEY_SEQ_LEN);
    for (int64_t rank = stage_ranks; rank < plan->layout.ranks; rank++)
        training->stage_of[rank] = (int32_t)(rank / stage_ranks);
    plan->parameters = ss_transformer_parameters(plan->pool, training->model);
    plan->tokens = (double)plan->global_batch * (double)seq_len;
    double tokens = (double)seq_len * ss_real(plan->scenario, SS_KEY_MICRO_BATCH);
    return ss_training_finish(
        training, plan, tokens * ss_transformer_flops_per_token(training->model, seq_len), err);
}
