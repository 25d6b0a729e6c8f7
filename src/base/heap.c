#include "base/heap.h"

int ss_ranked_compare(const void *a, const void *b)
{
    const ss_ranked *x = a, *y = b;
    return x->key != y->key ? SS_COMPARE(x->key, y->key) : SS_COMPARE(x->index, y->index);
}

void ss_heap_push(ss_pool *pool, ss_heap *heap, ss_ranked item)
{
    SS_PUSH(pool, *heap, item);
    int64_t at = heap->count - 1;
    for (; at > 0 && ss_ranked_compare(&item, &heap->items[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

ss_ranked ss_heap_pop(ss_heap *heap)
{
    ss_ranked *items = heap->items, least = items[0], moved = items[--heap->count];
    int64_t at = 0;
    for (int64_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && ss_ranked_compare(&items[child + 1], &items[child]) < 0;
        if (ss_ranked_compare(&items[child], &moved) >= 0)
            break;
        items[at] = items[child];
    }
    items[at] = moved;
    return least;
}
