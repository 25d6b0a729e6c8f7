#include "textbook.h"

#include "cost/constants.h"
#include "io/text.h"

#include <stdlib.h>

static void restore_constants(void *saved)
{
    ss_constant_table *table = ss_constants_table();
    memcpy(table->items, saved, (size_t)table->count * sizeof *table->items);
    free(saved);
}

static void set_constant(const char *name, double value)
{
    ss_constant_table *table = ss_constants_table();
    bool is_known = false;
    for (ss_constant_value *item = table->items; item < table->items + table->count; item++)
        if (ss_equal(item->name, name)) {
            item->value = value;
            is_known = true;
        }
    REQUIRE_OK(is_known ? SS_OK : ss_failed(&error, "there is no constant %s", name));
}

void use_constants(const char *members)
{
    ss_constant_table *table = ss_constants_table();
    size_t bytes = (size_t)table->count * sizeof *table->items;
    void *saved = malloc(bytes);
    if (saved == NULL)
        abort();
    /* A pool releases the newest first, so the fitted values are the last to be put back. */
    ss_pool_adopt(pool, memcpy(saved, table->items, bytes), restore_constants);
    for (int64_t i = 0; i < table->count; i++)
        table->items[i].value = table->items[i].ideal;
    SS_JSON_EACH (member, json_of(TEXT("{%s}", members)))
        set_constant(member->string, member->valuedouble);
}

const cJSON *planned(const char *members, int rank)
{
    return rank_json(plan_of(members), rank);
}

static bool has_field(const cJSON *op, const char *field, const char *wanted)
{
    const cJSON *value = ss_json_get(op, field);
    return wanted == NULL ||
           (value != NULL &&
            ss_equal(cJSON_IsString(value) ? value->valuestring : ss_json_print(pool, value),
                     wanted));
}

static bool is_kind(const cJSON *op, const char *wanted)
{
    if (wanted != NULL && ss_equal(wanted, "transfer"))
        return ss_json_get(op, "bytes") != NULL && !has_field(op, "op", "recv");
    return has_field(op, "op", wanted);
}

op_totals totals_of(const cJSON *rank, op_filter filter)
{
    op_totals totals = {0};
    SS_JSON_EACH (op, ss_json_get(rank, "ops"))
        if (is_kind(op, filter.op) && has_field(op, "phase", filter.phase) &&
            has_field(op, "name", filter.name) && has_field(op, "work", filter.work) &&
            has_field(op, "group", filter.group) && has_field(op, "peer", filter.peer)) {
            totals.count++;
            totals.bytes += ss_json_real(op, "bytes", 0);
            totals.time_s += ss_json_real(op, "time_s", 0);
        }
    return totals;
}

double ring_pass_s(double ranks, double bytes, double bytes_per_s)
{
    return (ranks - 1) / ranks * bytes / bytes_per_s;
}
