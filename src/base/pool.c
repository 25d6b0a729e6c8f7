#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The header of every allocation, in a circular list through its pool. */
typedef struct block {
    _Alignas(max_align_t) struct block *previous;
    struct block *next;
} block;

typedef struct adopted {
    void *object;
    void (*release)(void *);
    struct adopted *next;
} adopted;

struct ss_pool {
    block head;
    adopted *adopted;
};

static void (*out_of_memory_handler)(void);

void ss_on_out_of_memory(void (*handler)(void))
{
    out_of_memory_handler = handler;
}

_Noreturn void ss_out_of_memory(void)
{
    if (out_of_memory_handler != NULL)
        out_of_memory_handler();
    abort();
}

ss_pool *ss_pool_new(void)
{
    ss_pool *pool = calloc(1, sizeof *pool);
    if (pool == NULL)
        ss_out_of_memory();
    pool->head.previous = pool->head.next = &pool->head;
    return pool;
}

void ss_pool_free(ss_pool *pool)
{
    if (pool == NULL)
        return;
    for (adopted *item = pool->adopted; item != NULL; item = item->next)
        item->release(item->object);
    for (block *item = pool->head.next, *next; item != &pool->head; item = next) {
        next = item->next;
        free(item);
    }
    free(pool);
}

void *ss_pool_adopt(ss_pool *pool, void *object, void (*release)(void *))
{
    adopted *item = SS_NEW(pool, adopted, 1);
    *item = (adopted){object, release, pool->adopted};
    pool->adopted = item;
    return object;
}

static size_t block_bytes(int64_t count, size_t item_bytes)
{
    size_t bytes;
    if (count < 0 || __builtin_mul_overflow((size_t)count, item_bytes, &bytes) ||
        bytes > SIZE_MAX / 2)
        ss_out_of_memory();
    return sizeof(block) + bytes;
}

static void *link_block(block *item)
{
    item->previous->next = item;
    item->next->previous = item;
    return item + 1;
}

void *ss_alloc(ss_pool *pool, int64_t count, size_t item_bytes)
{
    block *item = calloc(1, block_bytes(count, item_bytes));
    if (item == NULL)
        ss_out_of_memory();
    item->previous = &pool->head;
    item->next = pool->head.next;
    return link_block(item);
}

void *ss_reserve(ss_pool *pool, void *items, int64_t *capacity, int64_t needed, size_t item_bytes)
{
    if (items != NULL && needed <= *capacity)
        return items;
    *capacity = needed > 2 * *capacity + 4 ? needed : 2 * *capacity + 4;
    if (items == NULL)
        return ss_alloc(pool, *capacity, item_bytes);
    block *item = realloc((block *)items - 1, block_bytes(*capacity, item_bytes));
    if (item == NULL)
        ss_out_of_memory();
    return link_block(item);
}

char *ss_copy_text(ss_pool *pool, const char *text, size_t length)
{
    char *copy = ss_alloc(pool, (int64_t)length + 1, 1);
    if (length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *ss_format(ss_pool *pool, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = ss_alloc(pool, length + 1, 1);
    va_start(args, format);
    vsnprintf(text, (size_t)length + 1, format, args);
    va_end(args);
    return text;
}

void ss_sort(void *items, int64_t count, size_t item_bytes,
             int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, (size_t)count, item_bytes, compare);
}

static int compare_reals(const void *a, const void *b)
{
    return SS_COMPARE(*(const double *)a, *(const double *)b);
}

double ss_sorted_median(double *values, int64_t count)
{
    ss_sort(values, count, sizeof *values, compare_reals);
    return count == 0 ? 0 : (values[(count - 1) / 2] + values[count / 2]) / 2;
}
