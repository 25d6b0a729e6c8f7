#include "workload/embedding/partition.h"

#include "base/checked.h"
#include "base/heap.h"

#include <string.h>

typedef struct {
    int64_t hbm_bytes, ddr_bytes;
    double load_s;
} usage;

typedef struct {
    const ss_table_room *devices;
    usage *used, *saved;
    ss_ranked *hosts; /* by rising load */
    bool ignores_room;
} placer;

static bool fits(const placer *p, const ss_table_shard *shard, int64_t rank)
{
    return p->ignores_room ||
           (p->used[rank].hbm_bytes + ss_shard_hbm_bytes(shard) <= p->devices->hbm_bytes &&
            p->used[rank].ddr_bytes + shard->ddr_bytes <= p->devices->ddr_bytes);
}

static bool put(placer *p, ss_table_shard *shard, int64_t rank)
{
    if (rank < 0 || !fits(p, shard, rank))
        return false;
    usage *used = &p->used[rank];
    *used = (usage){ss_add(used->hbm_bytes, ss_shard_hbm_bytes(shard)),
                    ss_add(used->ddr_bytes, shard->ddr_bytes), used->load_s + shard->time_s};
    shard->rank = rank;
    return true;
}

/* The least loaded device with room. Ties go to the lowest local rank, to spread over hosts. */
static int64_t lightest(const placer *p, const ss_table_shard *shard, int64_t first, int64_t end)
{
    int64_t best = -1, local = p->devices->local;
    for (int64_t rank = first; rank < end; rank++)
        if (fits(p, shard, rank) &&
            (best < 0 || p->used[rank].load_s < p->used[best].load_s ||
             (p->used[rank].load_s == p->used[best].load_s && rank % local < best % local)))
            best = rank;
    return best;
}

static int64_t device_for(const placer *p, const ss_cut_table *table, int64_t shard, int64_t turn)
{
    int64_t local = p->devices->local, hosts = p->devices->world / local;
    const ss_table_shard *item = &table->shards.items[shard];
    switch (table->sharding) {
    case SS_TABLE_WISE:
    case SS_COLUMN_WISE:
        return lightest(p, item, 0, p->devices->world);
    case SS_TABLE_COLUMN_WISE:
        return lightest(p, item, p->hosts[turn].index * local, (p->hosts[turn].index + 1) * local);
    case SS_TABLE_ROW_WISE:
    case SS_GRID_SHARD:
        return p->hosts[(turn + shard / local) % hosts].index * local + shard % local;
    default:
        return shard;
    }
}

/* A failed try leaves nothing behind. */
static bool try_turn(placer *p, ss_cut_table *table, int64_t turn)
{
    size_t bytes = (size_t)p->devices->world * sizeof *p->used;
    memcpy(p->saved, p->used, bytes);
    for (int64_t i = 0; i < table->shards.count; i++)
        if (!put(p, &table->shards.items[i], device_for(p, table, i, turn))) {
            memcpy(p->used, p->saved, bytes);
            return false;
        }
    return true;
}

static bool place(placer *p, ss_cut_table *table)
{
    if (table->sharding < SS_TABLE_ROW_WISE)
        return try_turn(p, table, 0);
    int64_t local = p->devices->local, hosts = p->devices->world / local;
    for (int64_t host = 0; host < hosts; host++) {
        p->hosts[host] = (ss_ranked){0, host};
        for (int64_t i = 0; i < local; i++)
            p->hosts[host].key += p->used[host * local + i].load_s;
    }
    ss_sort(p->hosts, hosts, sizeof *p->hosts, ss_ranked_compare);
    int64_t span = table->sharding == SS_GRID_SHARD ? table->shards.count / local : 1;
    for (int64_t turn = 0; turn == 0 || turn + span <= hosts; turn++)
        if (try_turn(p, table, turn))
            return true;
    return false;
}

typedef struct {
    bool is_fixed; /* shard j goes on rank j, before all others */
    double first, second;
    int64_t index;
} table_order;

static int compare_tables(const void *a, const void *b)
{
    const table_order *x = a, *y = b;
    if (x->is_fixed != y->is_fixed)
        return y->is_fixed - x->is_fixed;
    if (!x->is_fixed && x->first != y->first)
        return SS_COMPARE(y->first, x->first);
    if (!x->is_fixed && x->second != y->second)
        return SS_COMPARE(y->second, x->second);
    return SS_COMPARE(x->index, y->index);
}

static table_order order_of(const ss_cut_table *table, int64_t index, bool by_time)
{
    table_order order = {table->sharding == SS_DATA_PARALLEL || table->sharding == SS_ROW_WISE, 0,
                         0, index};
    for (int64_t i = 0; i < table->shards.count; i++) {
        const ss_table_shard *shard = &table->shards.items[i];
        order.first += by_time ? shard->time_s : (double)ss_shard_hbm_bytes(shard);
        order.second += by_time ? 0 : (double)shard->ddr_bytes;
    }
    return order;
}

int64_t ss_partition(ss_cut_table *tables, int64_t count, const ss_table_room *devices)
{
    ss_pool *scratch = ss_pool_new();
    placer p = {devices, SS_NEW(scratch, usage, devices->world),
                SS_NEW(scratch, usage, devices->world), SS_NEW(scratch, ss_ranked, devices->world),
                false};
    table_order *order = SS_NEW(scratch, table_order, count);
    for (int64_t i = 0; i < count; i++)
        order[i] = order_of(&tables[i], i, devices->sorts_by_time);
    ss_sort(order, count, sizeof *order, compare_tables);
    int64_t misfit = -1;
    for (int64_t i = 0; i < count; i++) {
        p.ignores_room = false;
        if (place(&p, &tables[order[i].index]))
            continue;
        misfit = misfit < 0 ? order[i].index : misfit;
        p.ignores_room = true;
        place(&p, &tables[order[i].index]);
    }
    ss_pool_free(scratch);
    return misfit;
}
