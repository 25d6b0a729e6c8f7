#include "train/block.h"

/* The one of `units` with this storage, which is added if there is none. */
static ss_unit *unit_for(ss_local_model *model, ss_integers *units, const char *name,
                         const ss_storage *storage)
{
    for (int64_t i = 0; i < units->count; i++)
        if (model->units.items[units->items[i]].storage == storage)
            return &model->units.items[units->items[i]];
    int64_t known = 0;
    while (known < model->storages.count && model->storages.items[known] != storage)
        known++;
    if (known == model->storages.count)
        SS_PUSH(model->pool, model->storages, storage);
    SS_PUSH(model->pool, *units, model->units.count);
    SS_PUSH(model->pool, model->units, (ss_unit){.name = name, .storage = storage});
    return SS_LAST(model->units);
}

static void add_params(ss_local_model *model, ss_integers *units, const char *name,
                       const ss_params *params)
{
    for (const ss_param *param = params->items; param < params->items + params->count; param++) {
        ss_unit *unit = unit_for(model, units, name, ss_storage_of(model, param));
        SS_PUSH(model->pool, unit->params, *param);
    }
}

ss_local_model *ss_local_model_new(ss_pool *pool, const ss_storage *usual)
{
    ss_local_model *model = SS_NEW(pool, ss_local_model, 1);
    model->pool = pool;
    ss_start_chunk(model);
    unit_for(model, model->root_units.items, "root", usual);
    return model;
}

void ss_start_chunk(ss_local_model *model)
{
    SS_PUSH(model->pool, model->chunk_starts, model->blocks.count);
    SS_PUSH(model->pool, model->root_units, (ss_integers){0});
}

static bool is_all_usual(const ss_params *params)
{
    for (int64_t i = 0; i < params->count; i++)
        if (params->items[i].storage != NULL)
            return false;
    return true;
}

/* A deep model's layers share their lists of parameters. */
void ss_add_block(ss_local_model *model, const char *name, const ss_block_kind *kind)
{
    ss_block block = {.name = name, .kind = kind, .chunk = model->root_units.count - 1};
    const ss_block *before = model->blocks.count > 0 ? SS_LAST(model->blocks) : NULL;
    if (before != NULL && before->kind == kind && !before->is_in_root)
        for (int64_t i = 0; i < before->units.count; i++) {
            ss_unit like = model->units.items[before->units.items[i]];
            unit_for(model, &block.units, name, like.storage)->params = like.params;
        }
    else if (is_all_usual(&kind->params) && !kind->is_outside_model)
        unit_for(model, &block.units, name, model->storages.items[0])->params = kind->params;
    else
        add_params(model, &block.units, name, &kind->params);
    SS_PUSH(model->pool, model->blocks, block);
}

void ss_add_root_block(ss_local_model *model, const char *name, const ss_block_kind *kind)
{
    add_params(model, SS_LAST(model->root_units), "root", &kind->params);
    SS_PUSH(
        model->pool, model->blocks,
        (ss_block){
            .name = name, .kind = kind, .is_in_root = true, .chunk = model->root_units.count - 1});
}

const ss_integers *ss_units_of(const ss_local_model *model, int64_t block)
{
    const ss_block *item = &model->blocks.items[block];
    return item->is_in_root ? &model->root_units.items[item->chunk] : &item->units;
}

const ss_storage *ss_storage_of(const ss_local_model *model, const ss_param *param)
{
    return param->storage != NULL ? param->storage : model->storages.items[0];
}

ss_span ss_chunk_blocks(const ss_local_model *model, int64_t chunk)
{
    const ss_integers *starts = &model->chunk_starts;
    int64_t end = chunk + 1 < starts->count ? starts->items[chunk + 1] : model->blocks.count;
    return (ss_span){starts->items[chunk], end - starts->items[chunk]};
}

void ss_ops_add(ss_ops *ops, ss_pool *pool, ss_op op)
{
    ss_op *last = ops->count > 0 ? SS_LAST(*ops) : NULL;
    if (ss_does_nothing(&op))
        return;
    if (last != NULL && last->kind == SS_KERNEL && op.kind == SS_KERNEL &&
        last->activity == op.activity) {
        last->work = ss_work_add(last->work, op.work);
        last->host_s += op.host_s;
        return;
    }
    SS_PUSH(pool, *ops, op);
}

void ss_ops_join(ss_ops *ops, ss_pool *pool)
{
    SS_PUSH(pool, *ops, (ss_op){.kind = SS_WAIT});
}
