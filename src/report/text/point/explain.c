#include "report/text/point/explain.h"

#include "base/heap.h"
#include "report/text/prose.h"
#include "workload/table.h"

#include <inttypes.h>
#include <math.h>

enum { LABEL_WIDTH = 20, BAR_WIDTH = 40, LINKS_SHOWN = 3 };

/* A share of the step that is not worth a line. */
#define NEGLIGIBLE 5e-4

static void append_bar(ss_buffer *out, const char *label, double value, double total,
                       ss_quantity unit)
{
    ss_appendf(out, "  %-*s%9s %5.1f%%", LABEL_WIDTH - 2, label, ss_human(value, unit).text,
               100 * value / total);
    int length = (int)lround(BAR_WIDTH * value / total);
    for (int i = 0; i < length; i++)
        ss_append(out, i == 0 ? " #" : "#");
    ss_append(out, "\n");
}

static void append_fact(ss_buffer *out, const char *label, const char *text)
{
    ss_appendf(out, "%-*s", LABEL_WIDTH, label);
    ss_append_wrapped(out, text, LABEL_WIDTH);
}

/* The critical path's time on an activity before the optimizer step. */
static double passes_s(const ss_outcome *outcome, int activity)
{
    return outcome->values[SS_COLUMN_OPTIMIZER] > 0
               ? ss_last_to_end(&outcome->sim.parts[0])->path_s[activity]
               : ss_path_s(outcome, activity);
}

static void append_optimizer_step(ss_buffer *out, const ss_outcome *outcome)
{
    double step_s = outcome->values[SS_COLUMN_TIME], own_s = outcome->values[SS_COLUMN_OPTIMIZER];
    if (own_s <= NEGLIGIBLE * step_s)
        return;
    append_bar(out, "optimizer step", own_s, step_s, SS_SECONDS);
    ss_buffer parts = ss_buffer_new(out->pool);
    for (int activity = 0; activity < SS_ACTIVITY_COUNT; activity++) {
        double time_s = fmin(own_s, ss_path_s(outcome, activity) - passes_s(outcome, activity));
        if (activity == SS_OPTIMIZER_WORK || time_s <= 0.05 * own_s)
            continue;
        ss_separate(&parts, ", ");
        ss_appendf(&parts, "%s %s", ss_activity_name(activity), ss_human(time_s, SS_SECONDS).text);
    }
    if (parts.length > 0)
        ss_appendf(out, "    of which %s\n", parts.bytes);
}

static void append_critical_path(ss_buffer *out, const ss_outcome *outcome)
{
    ss_ranked spent[SS_ACTIVITY_COUNT];
    for (int activity = 0; activity < SS_ACTIVITY_COUNT; activity++)
        spent[activity] = (ss_ranked){-passes_s(outcome, activity), activity};
    ss_sort(spent, SS_ACTIVITY_COUNT, sizeof *spent, ss_ranked_compare);
    double step_s = outcome->values[SS_COLUMN_TIME];
    ss_append(out, "\nWhere the time goes, along the critical path\n");
    for (int i = 0; i < SS_ACTIVITY_COUNT && -spent[i].key > NEGLIGIBLE * step_s; i++)
        append_bar(out, ss_activity_name((int)spent[i].index), -spent[i].key, step_s, SS_SECONDS);
    append_optimizer_step(out, outcome);
    if (outcome->values[SS_COLUMN_WORST_STEP] > step_s * 1.001)
        ss_appendf(out, "  A step that refreshes the preconditioners takes %s.\n",
                   ss_human(outcome->values[SS_COLUMN_WORST_STEP], SS_SECONDS).text);
}

static void append_memory(ss_buffer *out, const ss_outcome *outcome)
{
    double peak = outcome->values[SS_COLUMN_HBM_NEEDED],
           capacity = outcome->values[SS_COLUMN_HBM_CAPACITY];
    ss_appendf(out, "\nMemory at its peak: %s of %s; PyTorch would report %s, and %s reserved\n",
               ss_human(peak, SS_BYTES).text,
               isnan(capacity) ? "an unknown size" : ss_human(capacity, SS_BYTES).text,
               ss_human(outcome->values[SS_COLUMN_PEAK_HBM], SS_BYTES).text,
               ss_human(outcome->values[SS_COLUMN_RESERVED_HBM], SS_BYTES).text);
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        if (outcome->values[SS_COLUMN_PARAM + kind] > 0)
            append_bar(out, ss_memory_name(kind), outcome->values[SS_COLUMN_PARAM + kind], peak,
                       SS_BYTES);
    append_bar(out, "overhead", peak - outcome->values[SS_COLUMN_PEAK_HBM], peak, SS_BYTES);
}

static double mean_of(const double *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static const char *why_slowest(const ss_outcome *outcome, double extra_s)
{
    const ss_plan *plan = outcome->plan;
    int64_t rank = outcome->slowest_rank;
    if (ss_cluster_speed(plan->cluster, rank) < 1)
        return ss_format(plan->pool, "its GPU runs at %.0f%% speed",
                         100 * ss_cluster_speed(plan->cluster, rank));
    const ss_gpu *gpu = ss_device_of_rank(plan, rank)->gpu;
    for (int type = 0; type < plan->devices.count; type++)
        if (gpu->flops_per_s < plan->devices.of[type].gpu->flops_per_s ||
            gpu->memory_bytes_per_s < plan->devices.of[type].gpu->memory_bytes_per_s)
            return "its GPU is of a slower type";
    if (outcome->kept.optimizer_s[ss_figures_index(outcome, rank)] -
            mean_of(outcome->kept.optimizer_s, plan->window.count) >
        extra_s / 2)
        return "it has the most optimizer work";
    ss_axis stages = ss_axis_named(&plan->mesh, "pp");
    if (stages.count > 1 && plan->why_uneven != NULL)
        return ss_format(plan->pool, "%s, and its pipeline stage, %" PRId64 ", has the most work",
                         plan->why_uneven, ss_index_on(stages, rank));
    if (stages.count > 1)
        return ss_format(plan->pool, "its pipeline stage, %" PRId64 ", has the most work",
                         ss_index_on(stages, rank));
    const char *why =
        plan->why_uneven != NULL ? plan->why_uneven : ss_workload_of(plan->scenario)->why_uneven;
    return why != NULL ? why : "communication takes the most from its kernels";
}

static const char *describe_slowest(const ss_outcome *outcome)
{
    double most_s = outcome->kept.compute_s[ss_figures_index(outcome, outcome->slowest_rank)];
    double extra_s = most_s - outcome->values[SS_COLUMN_COMPUTE];
    if (extra_s <= 5e-4 * most_s)
        return ss_format(outcome->plan->pool, "none: all compute for %s",
                         ss_human(most_s, SS_SECONDS).text);
    return ss_format(outcome->plan->pool, "rank %" PRId64 " computes for %s, %s above the mean: %s",
                     outcome->slowest_rank, ss_human(most_s, SS_SECONDS).text,
                     ss_human(extra_s, SS_SECONDS).text, why_slowest(outcome, extra_s));
}

static const char *describe_fullest(const ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    const double *bytes = outcome->kept.hbm_bytes;
    int64_t lowest = 0;
    for (int64_t index = 1; index < plan->window.count; index++)
        lowest = bytes[index] < bytes[lowest] ? index : lowest;
    int64_t emptiest = ss_kept_rank(plan->window, lowest);
    double peak = bytes[ss_figures_index(outcome, outcome->fullest_rank)];
    if (peak - bytes[lowest] <= 5e-4 * peak)
        return ss_format(plan->pool, "none: all hold %s", ss_human(peak, SS_BYTES).text);
    ss_memory most = ss_peak_memory(plan, outcome->fullest_rank),
              least = ss_peak_memory(plan, emptiest);
    ss_memory_kind cause = 0;
    for (ss_memory_kind kind = 1; kind < SS_MEMORY_KINDS; kind++)
        cause = most.of[kind] - least.of[kind] > most.of[cause] - least.of[cause] ? kind : cause;
    return ss_format(plan->pool, "rank %" PRId64 " holds %s more than rank %" PRId64 ", mostly %s",
                     outcome->fullest_rank, ss_human(peak - bytes[lowest], SS_BYTES).text, emptiest,
                     ss_memory_name(cause));
}

/* One link for each level of load, with the number of others that are as busy. */
static const char *describe_links(const ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    ss_reals left = {0};
    for (int64_t link = 0; link < outcome->sim.link_busy_s.count; link++)
        SS_PUSH(plan->pool, left, outcome->sim.link_busy_s.items[link]);
    ss_buffer text = ss_buffer_new(plan->pool);
    for (int shown = 0; shown < LINKS_SHOWN && left.count > 0; shown++) {
        int64_t link = ss_first_of_most(left.items, left.count), others = -1;
        double busy_s = left.items[link];
        if (busy_s == 0 || (shown > 0 && busy_s < 0.005 * outcome->values[SS_COLUMN_TIME]))
            break;
        for (int64_t i = 0; i < left.count; i++)
            if (left.items[i] > 0.98 * busy_s) {
                left.items[i] = 0;
                others += ss_repeats_of(plan->window);
            }
        ss_separate(&text, "; ");
        ss_appendf(&text, "%s, %.0f%% of the time", ss_cluster_link_name(plan->cluster, link),
                   100 * busy_s / outcome->values[SS_COLUMN_TIME]);
        if (others > 0)
            ss_appendf(&text, " (and %" PRId64 " like it)", others);
    }
    return text.length > 0 ? text.bytes : "none is used";
}

static const char *describe_imbalance(const ss_outcome *outcome)
{
    const double *values = outcome->values;
    ss_buffer text = ss_buffer_new(outcome->plan->pool);
    ss_appendf(&text, "largest over mean: %.2f for compute, %.2f for GPU memory",
               values[SS_COLUMN_PERF_MAX_OVER_MEAN], values[SS_COLUMN_HBM_MAX_OVER_MEAN]);
    if (values[SS_COLUMN_PEAK_DDR] > 0)
        ss_appendf(&text, ", %.2f for host memory", values[SS_COLUMN_DDR_MAX_OVER_MEAN]);
    return text.bytes;
}

static const char *describe_range(const ss_outcome *outcome)
{
    const double *values = outcome->values;
    ss_buffer text = ss_buffer_new(outcome->plan->pool);
    ss_appendf(&text, "%s to %s in 8 runs of 10",
               ss_human(values[SS_COLUMN_TIME_LOW], SS_SECONDS).text,
               ss_human(values[SS_COLUMN_TIME_HIGH], SS_SECONDS).text);
    if (!isnan(values[SS_COLUMN_TIME_BUSY]))
        ss_appendf(&text, "; %s on a busy network",
                   ss_human(values[SS_COLUMN_TIME_BUSY], SS_SECONDS).text);
    return text.bytes;
}

void ss_append_explanation(ss_buffer *out, const ss_outcome *outcome)
{
    ss_buffer text = ss_buffer_new(out->pool);
    if (outcome->values[SS_COLUMN_TIME] > 0)
        append_critical_path(&text, outcome);
    if (outcome->values[SS_COLUMN_PEAK_HBM] > 0)
        append_memory(&text, outcome);
    ss_append_run_summary(&text, outcome);
    ss_append(&text, "\n");
    if (outcome->values[SS_COLUMN_TIME_HIGH] > outcome->values[SS_COLUMN_TIME_LOW])
        append_fact(&text, "Real time", describe_range(outcome));
    const cJSON *path = ss_json_get(outcome->plan->details, "path");
    if (path != NULL)
        append_fact(&text, "Path", ss_chain_text(out->pool, path));
    if (!ss_workload_of(outcome->plan->scenario)->holds_no_tensors) {
        append_fact(&text, "Slowest rank", describe_slowest(outcome));
        append_fact(&text, "Fullest rank", describe_fullest(outcome));
        append_fact(&text, "Imbalance", describe_imbalance(outcome));
    }
    append_fact(&text, "Busiest links", describe_links(outcome));
    ss_append(out, text.bytes);
}
