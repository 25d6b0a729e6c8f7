/* What a value may be. One description drives checking, messages, the manual and the schema. */
#ifndef SS_SCENARIO_TYPE_H
#define SS_SCENARIO_TYPE_H

#include "base/units.h"
#include "io/json.h"

/* The largest values that keys take. */
#define SS_MAX_GPUS (1 << 22)
#define SS_MAX_GPUS_PER_NODE 1024
#define SS_MAX_LAYERS 65536
#define SS_MAX_LIST (1 << 20)

typedef struct ss_type ss_type;

typedef struct {
    const char *name;
    const ss_type *type;
    bool is_required;
} ss_field;

/* Each member that is set is one accepted form. */
struct ss_type {
    bool flag, text;
    bool whole, real; /* between min and max, with `unit` allowed in text */
    bool skips_zero;  /* a count, or -1 for all */
    ss_quantity unit;
    double min, max;
    const char *const *words; /* ends with NULL */
    const ss_type *items;     /* a list, of min_items to max_items */
    int min_items, max_items;
    const ss_field *fields; /* an object; ends with a NULL name */
};

/* Checks a value and rewrites it in its one plain form: "1GiB" and "8" become numbers. */
int ss_type_check(const cJSON **out, ss_pool *pool, const ss_type *type, const cJSON *value,
                  const char *path, ss_error *err);

/* Appends the accepted forms in words. */
void ss_type_describe(ss_buffer *out, const ss_type *type);

#endif
