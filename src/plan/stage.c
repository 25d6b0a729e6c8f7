#include "plan/stage.h"

ss_stage *ss_stage_new(ss_pool *pool)
{
    ss_stage *stage = SS_NEW(pool, ss_stage, 1);
    SS_PUSH(pool, stage->units, (ss_unit){.name = "root"});
    SS_PUSH(pool, stage->chunk_starts, 0);
    return stage;
}

void ss_stage_add_unit(ss_stage *stage, ss_pool *pool, const char *name, const ss_block_kind *kind)
{
    SS_PUSH(pool, stage->blocks, (ss_block){name, kind, stage->units.count});
    SS_PUSH(pool, stage->units, (ss_unit){name, kind->params});
}

void ss_stage_add_to_root(ss_stage *stage, ss_pool *pool, const char *name,
                          const ss_block_kind *kind)
{
    SS_PUSH(pool, stage->blocks, (ss_block){name, kind, 0});
    for (int64_t i = 0; i < kind->params.count; i++)
        SS_PUSH(pool, stage->units.items[0].params, kind->params.items[i]);
}

void ss_ops_add(ss_ops *ops, ss_pool *pool, ss_op op)
{
    ss_op *last = ops->count > 0 ? SS_LAST(*ops) : NULL;
    if (ss_does_nothing(&op))
        return;
    if (last != NULL && last->kind == SS_KERNEL && op.kind == SS_KERNEL &&
        last->activity == op.activity) {
        last->gpu_s += op.gpu_s;
        last->host_s += op.host_s;
        return;
    }
    SS_PUSH(pool, *ops, op);
}

void ss_ops_join(ss_ops *ops, ss_pool *pool)
{
    SS_PUSH(pool, *ops, (ss_op){.kind = SS_WAIT});
}
