/* Memory that is freed all at once. Whatever a function builds belongs to the pool it was given. */
#ifndef SS_BASE_POOL_H
#define SS_BASE_POOL_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct ss_pool ss_pool;

/* Allocation never returns NULL: it calls this handler, which must not return. */
void ss_on_out_of_memory(void (*handler)(void));
_Noreturn void ss_out_of_memory(void);

ss_pool *ss_pool_new(void);
void ss_pool_free(ss_pool *pool);

/* Has the pool call release(object) when it is freed. Returns the object. */
void *ss_pool_adopt(ss_pool *pool, void *object, void (*release)(void *));

/* Zeroed memory for `count` items. */
void *ss_alloc(ss_pool *pool, int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

/* Makes room for `needed` items, keeping the present ones. The new ones are not zeroed. */
void *ss_reserve(ss_pool *pool, void *items, int64_t *capacity, int64_t needed, size_t item_bytes)
    __attribute__((returns_nonnull));

char *ss_copy_text(ss_pool *pool, const char *text, size_t length);
char *ss_format(ss_pool *pool, const char *format, ...) SS_PRINTF(2, 3);

#define SS_NEW(pool, type, count) ((type *)ss_alloc(pool, count, sizeof(type)))
#define SS_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* A growing array; all zeros is an empty one. */
#define SS_VECTOR(type)          \
    struct {                     \
        type *items;             \
        int64_t count, capacity; \
    }

#define SS_PUSH(pool, vector, ...)                                                   \
    do {                                                                             \
        if ((vector).items == NULL || (vector).count == (vector).capacity)           \
            (vector).items = ss_reserve(pool, (vector).items, &(vector).capacity,    \
                                        (vector).count + 1, sizeof *(vector).items); \
        (vector).items[(vector).count] = __VA_ARGS__;                                \
        (vector).count++;                                                            \
    } while (0)

#define SS_LAST(vector) (&(vector).items[(vector).count - 1])

typedef SS_VECTOR(int64_t) ss_integers;
typedef SS_VECTOR(double) ss_reals;
typedef SS_VECTOR(const char *) ss_texts;

/* qsort for a vector, which may be empty. */
void ss_sort(void *items, int64_t count, size_t item_bytes,
             int (*compare)(const void *, const void *));

#define SS_SORT(vector, compare) \
    ss_sort((void *)(vector).items, (vector).count, sizeof *(vector).items, compare)
#define SS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Sorts the values, and gives their median; 0 if there are none. */
double ss_sorted_median(double *values, int64_t count);

#endif
