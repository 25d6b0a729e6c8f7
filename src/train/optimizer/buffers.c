#include "train/optimizer/buffers.h"

#include "base/checked.h"
#include "base/heap.h"

#include <math.h>

double ss_cost_by_memory(const ss_shape *block, const void *memory_cost)
{
    const ss_memory_cost *cost = memory_cost;
    return (double)ss_round_up(ss_mul(ss_elements(block), cost->element_bytes),
                               cost->alignment_bytes);
}

double ss_cost_by_polynomial(const ss_shape *block, const void *polynomial_cost)
{
    const ss_polynomial_cost *cost = polynomial_cost;
    double sum = 0;
    for (int i = 0; i < block->dims; i++) {
        double value = 0;
        for (int power = cost->count - 1; power >= 0; power--)
            value = value * (double)block->extent[i] + cost->coefficients[power];
        sum += fmax(cost->min_cost, value);
    }
    return sum;
}

int64_t ss_slot_bytes(const ss_shape *block, int64_t element_bytes)
{
    return ss_round_up(ss_mul(ss_elements(block), element_bytes), SS_SLOT_ALIGNMENT_BYTES);
}

ss_distribution ss_distribute(ss_pool *pool, const ss_shapes *blocks, int64_t members,
                              int64_t element_bytes, ss_block_cost cost)
{
    ss_distribution result = {SS_NEW(pool, int64_t, blocks->count), 0};
    ss_pool *scratch = ss_pool_new();
    ss_ranked *order = SS_NEW(scratch, ss_ranked, blocks->count);
    for (int64_t i = 0; i < blocks->count; i++)
        order[i] = (ss_ranked){-cost.of(&blocks->items[i], cost.context), i};
    ss_sort(order, blocks->count, sizeof *order, ss_ranked_compare);

    ss_heap loads = {0};
    int64_t used_members = ss_min(members, blocks->count);
    int64_t *filled_bytes = SS_NEW(scratch, int64_t, used_members);
    for (int64_t member = 0; member < used_members; member++)
        ss_heap_push(scratch, &loads, (ss_ranked){0, member});
    for (int64_t i = 0; i < blocks->count; i++) {
        ss_ranked lightest = ss_heap_pop(&loads);
        int64_t block = order[i].index, owner = result.owners[block] = lightest.index;
        filled_bytes[owner] =
            ss_add(filled_bytes[owner], ss_slot_bytes(&blocks->items[block], element_bytes));
        result.send_bytes = ss_max(result.send_bytes, filled_bytes[owner]);
        ss_heap_push(scratch, &loads, (ss_ranked){lightest.key - order[i].key, owner});
    }
    ss_pool_free(scratch);
    return result;
}
