/* The results that come out of the simulation. */
#include "io/text.h"
#include "results/outcome.h"
#include "results/whole_run.h"

#include <inttypes.h>
#include <math.h>

/* A time below this fraction of the step is only rounding. */
#define ROUNDING 1e-8

static double without_rounding(double time_s, double step_s)
{
    return time_s < ROUNDING * step_s ? 0 : time_s;
}

double ss_idle_s(const ss_outcome *outcome, int64_t rank)
{
    double step_s = outcome->values[SS_COLUMN_TIME];
    return without_rounding(step_s - outcome->kept.compute_s[ss_figures_index(outcome, rank)] -
                                outcome->kept.exposed_s[ss_figures_index(outcome, rank)],
                            step_s);
}

static double part_s(const ss_plan *plan, const ss_sim_result *sim, int part)
{
    return plan->parts[part].weight *
           (sim->parts[part].end_s - (part > 0 ? sim->parts[0].end_s : 0));
}

double ss_step_s(const ss_plan *plan, const ss_sim_result *sim)
{
    double step_s = 0;
    for (int part = 0; part < plan->part_count; part++)
        step_s += part_s(plan, sim, part);
    return step_s;
}

/* An ending's path starts with that of the passes. */
double ss_path_s(const ss_outcome *outcome, int activity)
{
    const ss_plan *plan = outcome->plan;
    double sum_s = 0;
    for (int part = plan->part_count > 1; part < plan->part_count; part++)
        sum_s +=
            plan->parts[part].weight * ss_last_to_end(&outcome->sim.parts[part])->path_s[activity];
    return sum_s;
}

/* The time that a class's kernels would take with no transfer beside them. */
static double undisturbed_s(const ss_rank_class *class)
{
    double sum_s = 0;
    for (int64_t i = 0; i < class->program->ops.count; i++) {
        const ss_op *op = &class->program->ops.items[i];
        if (op->kind == SS_KERNEL && op->stream == SS_COMPUTE_STREAM)
            sum_s += (double)class->program->times[i] * ss_kernel_s(op, class->gpu);
    }
    return sum_s;
}

static void add_part(ss_outcome *outcome, int index)
{
    const ss_plan *plan = outcome->plan;
    const ss_part *part = &plan->parts[index];
    const ss_part_result *result = &outcome->sim.parts[index];
    double *values = outcome->values, ranks = (double)plan->mesh.ranks;
    for (int64_t i = 0; i < plan->window.count; i++) {
        const ss_time_spent *spent = &result->classes[result->folded.class_of[i]].spent;
        outcome->kept.compute_s[i] += part->weight * spent->compute_s;
        outcome->kept.exposed_s[i] += part->weight * spent->exposed_s;
        outcome->kept.optimizer_s[i] +=
            part->phase == SS_OPTIMIZER ? part->weight * spent->compute_s : 0;
    }
    for (int64_t class = 0; class < result->folded.ranks.count; class ++) {
        const ss_time_spent *spent = &result->classes[class].spent;
        double share = part->weight * (double)result->folded.ranks.items[class].size / ranks;
        values[SS_COLUMN_COMPUTE] += share * spent->compute_s;
        values[SS_COLUMN_EXPOSED_COMM] += share * spent->exposed_s;
        values[SS_COLUMN_HOST_BOUND] += share * spent->host_s;
        values[SS_COLUMN_COMM] += share * spent->comm_s;
        values[SS_COLUMN_FORWARD] += share * spent->forward_s;
        values[SS_COLUMN_COMM_SLOWDOWN] +=
            share *
            (spent->compute_s - spent->host_s - undisturbed_s(&result->folded.ranks.items[class]));
        if (part->phase != SS_OPTIMIZER) {
            values[SS_COLUMN_PASS_COMPUTE] += share * spent->compute_s;
            values[SS_COLUMN_PASS_EXPOSED] += share * spent->exposed_s;
        }
    }
    values[SS_COLUMN_INTRA_NODE] += part->weight * result->folded.intra_node_bytes;
    values[SS_COLUMN_INTER_NODE] += part->weight * result->folded.inter_node_bytes;
    values[SS_COLUMN_OPTIMIZER] +=
        part->phase == SS_OPTIMIZER ? part_s(plan, &outcome->sim, index) : 0;
}

static void set_times(ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    double *values = outcome->values;
    outcome->kept.compute_s = SS_NEW(plan->pool, double, plan->window.count);
    outcome->kept.exposed_s = SS_NEW(plan->pool, double, plan->window.count);
    outcome->kept.optimizer_s = SS_NEW(plan->pool, double, plan->window.count);
    for (int column = SS_COLUMN_TIME; column <= SS_COLUMN_COMM; column++)
        values[column] = 0;
    for (int column = SS_COLUMN_PASS_COMPUTE; column <= SS_COLUMN_COMM_SLOWDOWN; column++)
        values[column] = 0;
    values[SS_COLUMN_INTRA_NODE] = values[SS_COLUMN_INTER_NODE] = values[SS_COLUMN_HOST_BOUND] = 0;
    for (int part = 0; part < plan->part_count; part++)
        add_part(outcome, part);
    double step_s = values[SS_COLUMN_TIME] = ss_step_s(plan, &outcome->sim);
    values[SS_COLUMN_HOST_BOUND] = without_rounding(values[SS_COLUMN_HOST_BOUND], step_s);
    if (plan->part_count == 1 ||
        plan->parts[1].phase == SS_BACKWARD) /* the first part is all forward */
        values[SS_COLUMN_FORWARD] = outcome->sim.parts[0].end_s;
    values[SS_COLUMN_OPTIMIZER] = without_rounding(values[SS_COLUMN_OPTIMIZER], step_s);
    values[SS_COLUMN_EXPOSED_COMM] = without_rounding(values[SS_COLUMN_EXPOSED_COMM], step_s);
    values[SS_COLUMN_BACKWARD] =
        without_rounding(step_s - values[SS_COLUMN_FORWARD] - values[SS_COLUMN_OPTIMIZER], step_s);
    values[SS_COLUMN_IDLE] = without_rounding(
        step_s - values[SS_COLUMN_COMPUTE] - values[SS_COLUMN_EXPOSED_COMM], step_s);
    values[SS_COLUMN_COMM_SLOWDOWN] = without_rounding(values[SS_COLUMN_COMM_SLOWDOWN], step_s);
    values[SS_COLUMN_PASS_EXPOSED] = without_rounding(values[SS_COLUMN_PASS_EXPOSED], step_s);
    values[SS_COLUMN_PASS_IDLE] =
        without_rounding(step_s - values[SS_COLUMN_OPTIMIZER] - values[SS_COLUMN_PASS_COMPUTE] -
                             values[SS_COLUMN_PASS_EXPOSED],
                         step_s);
    if (plan->grad_accum > 0)
        values[SS_COLUMN_WORST_STEP] = outcome->sim.parts[plan->part_count - 1].end_s;
}

static void set_rates(ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    double *values = outcome->values, step_s = values[SS_COLUMN_TIME];
    if (step_s == 0)
        return;
    if (plan->grad_accum > 0) {
        values[SS_COLUMN_SAMPLES] = (double)plan->global_batch / step_s;
        values[SS_COLUMN_TOKENS] = plan->tokens > 0 ? plan->tokens / step_s : NAN;
        values[SS_COLUMN_TOKENS_PER_GPU] = values[SS_COLUMN_TOKENS] / (double)plan->mesh.ranks;
        values[SS_COLUMN_FLOPS_PER_GPU] = plan->model_flops / step_s / (double)plan->mesh.ranks;
        double peak_flops_per_s = 0;
        const ss_folded *folded = &outcome->sim.parts[0].folded;
        for (const ss_rank_class *class = folded->ranks.items; class <= SS_LAST(folded->ranks);
             class ++)
            peak_flops_per_s +=
                (double)class->size * plan->devices.of[class->gpu.type].gpu->flops_per_s;
        values[SS_COLUMN_MFU] = plan->model_flops / (step_s * peak_flops_per_s);
    } else if (plan->bus_factor > 0) {
        values[SS_COLUMN_ALGBW] = plan->collective_bytes / step_s;
        values[SS_COLUMN_BUSBW] = plan->bus_factor * values[SS_COLUMN_ALGBW];
    }
}

/* The longest total latency of any channel on any rank. Uneven messages count one by one. */
static double latency_s(const ss_plan *plan, const ss_folded *folded)
{
    double most_s = 0;
    for (const ss_rank_class *class = folded->ranks.items;
         class < folded->ranks.items + folded->ranks.count; class ++)
        for (int64_t port = 0; port < class->program->ports.count; port++) {
            double sum_s = 0;
            for (int64_t i = 0; i < class->program->ports.items[port].uses.count; i++) {
                const ss_use *use = &class->program->ports.items[port].uses.items[i];
                double use_s = use->times *
                               ss_folded_price(folded, class->groups[port], use->message)->delay_s;
                most_s = fmax(most_s, use_s);
                sum_s += plan->messages.items[use->message].is_uneven ? 0 : use_s;
            }
            most_s = fmax(most_s, sum_s);
        }
    return most_s;
}

/* Ties go by name, since links are numbered as first used, and that differs in an XML platform. */
static const char *busiest_link_name(const ss_cluster *cluster, const ss_reals *busy_s,
                                     int64_t first)
{
    const char *best = ss_cluster_link_name(cluster, first);
    for (int64_t link = first + 1; link < busy_s->count; link++) {
        if (busy_s->items[link] < busy_s->items[first] * (1 - 1e-7))
            continue;
        const char *name = ss_cluster_link_name(cluster, link);
        best = ss_natural_compare(name, best) < 0 ? name : best;
    }
    return best;
}

static const char *find_bottleneck(const ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    const ss_reals *busy_s = &outcome->sim.link_busy_s;
    int64_t link = ss_first_of_most(busy_s->items, busy_s->count), rank = outcome->slowest_rank;
    double times_s[] = {outcome->kept.compute_s[ss_figures_index(outcome, rank)],
                        busy_s->count > 0 ? busy_s->items[link] : 0,
                        latency_s(plan, &outcome->sim.parts[0].folded)};
    switch (ss_first_of_most(times_s, SS_COUNT(times_s))) {
    case 0:
        return outcome->values[SS_COLUMN_PERF_MAX_OVER_MEAN] > 1.05
                   ? ss_format(plan->pool, "compute on gpu %" PRId64, rank)
                   : "compute";
    case 1:
        return busiest_link_name(plan->cluster, busy_s, link);
    default:
        return "latency";
    }
}

int ss_outcome_simulate(ss_outcome *outcome, ss_sim_options options, ss_error *err)
{
    SS_TRY(ss_simulate(&outcome->sim, outcome->plan, options, err));
    set_times(outcome);
    set_rates(outcome);
    ss_set_imbalance(outcome, SS_COLUMN_PERF_TOTAL_VARIATION, outcome->kept.compute_s);
    outcome->slowest_rank =
        ss_kept_rank(outcome->plan->window,
                     ss_first_of_most(outcome->kept.compute_s, outcome->plan->window.count));
    outcome->values[SS_COLUMN_SLOWEST_RANK] = (double)outcome->slowest_rank;
    if (outcome->values[SS_COLUMN_TIME] > 0)
        outcome->texts[SS_COLUMN_BOTTLENECK] = find_bottleneck(outcome);
    ss_note_idle_slow_parts(outcome->plan->cluster, outcome->plan->scenario,
                            &outcome->sim.link_busy_s, outcome->values[SS_COLUMN_COMPUTE] > 0);
    SS_TRY(ss_outcome_set_run(outcome, err));
    ss_outcome_conclude(outcome);
    return SS_OK;
}
