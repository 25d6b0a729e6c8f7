#include "sim/run/simulate.h"

#include "sim/run/network.h"
#include "sim/run/streams.h"

#include <inttypes.h>
#include <math.h>

/* Keeps the time and the memory of a simulation within reason. */
enum { MOST_CLASSES = 1 << 15 };

/* A class's operations one after another, each alone. Also counts them. */
static double serial_s(double *events, const ss_folded *folded, const ss_rank_class *class)
{
    const ss_program *program = class->program;
    double sum_s = 0;
    for (int64_t i = 0; i < program->ops.count; i++) {
        const ss_op *op = &program->ops.items[i];
        double times = (double)program->times[i];
        *events += ss_is_work(op) ? times : 0;
        sum_s += times * (ss_kernel_s(op, class->gpu) + op->host_s);
    }
    for (int64_t port = 0; port < program->ports.count; port++)
        for (int64_t i = 0; i < program->ports.items[port].uses.count; i++) {
            const ss_use *use = &program->ports.items[port].uses.items[i];
            const ss_priced *price = ss_folded_price(folded, class->groups[port], use->message);
            sum_s += price == NULL ? 0 : use->times * (price->delay_s + price->wire_s);
        }
    return sum_s;
}

static int check_classes(int64_t count, ss_sim_options options, ss_error *err)
{
    if (count > MOST_CLASSES)
        return ss_invalid(err,
                          "%" PRId64 " ranks would each need their own simulation, above the "
                          "limit of %d%s",
                          count, MOST_CLASSES,
                          options.keeps_everything ? "; leave out --no-fold" : "");
    return SS_OK;
}

static int start_engine(ss_sim_result *result, const ss_plan *plan, ss_sim_options options,
                        ss_error *err)
{
    ss_flow_network *network = SS_NEW(plan->pool, ss_flow_network, 1);
    double longest_s = 0, events = 0;
    for (int part = 0; part < plan->part_count; part++) {
        const ss_folded *folded = &result->parts[part].folded;
        SS_TRY(check_classes(folded->ranks.count, options, err));
        for (int64_t class = 0; class < folded->ranks.count; class ++)
            longest_s = fmax(longest_s, serial_s(&events, folded, &folded->ranks.items[class]));
        ss_add_to_network(network, plan->pool, &result->parts[part], options.keeps_everything);
        result->parts[part].steps = ss_steps_of(plan, part);
    }
    for (int64_t link = 0; link < result->link_busy_s.count; link++)
        longest_s = fmax(longest_s, result->link_busy_s.items[link]);
    if (options.records_events && events > SS_MAX_TRACE_EVENTS)
        return ss_invalid(err,
                          "the timeline would have %.0f events, above the limit of %d; use fewer "
                          "micro-batches or layers",
                          events, SS_MAX_TRACE_EVENTS);
    if (!(longest_s < 1e30))
        return ss_invalid(err,
                          "the step would take longer than the limit of 1e30 s; check the rates");
    result->flows = SS_NEW(plan->pool, ss_flows, 1);
    return ss_flows_start(result->flows, network, longest_s, err);
}

const ss_class_result *ss_last_to_end(const ss_part_result *part)
{
    const ss_class_result *last = part->classes;
    for (int64_t class = 1; class < part->folded.ranks.count; class ++)
        last = part->classes[class].end_s > last->end_s ? &part->classes[class] : last;
    return last;
}

/* An ending takes up where the first part left off. The host is ahead by at most a queue of
 * launches. */
static void set_starts(ss_part_result *ending, const ss_part_result *first, ss_window window,
                       bool starts_together, double queue_s)
{
    const ss_class_result *last = ss_last_to_end(first);
    for (int64_t class = 0; class < ending->folded.ranks.count; class ++) {
        int64_t rank = ending->folded.ranks.items[class].rank;
        const ss_class_result *before =
            starts_together ? last
                            : &first->classes[first->folded.class_of[ss_kept_index(window, rank)]];
        ending->classes[class].start_s = before->end_s;
        ending->classes[class].host_start_s = fmax(before->host_end_s, before->end_s - queue_s);
        memcpy(ending->classes[class].path_s, before->path_s, sizeof before->path_s);
    }
}

static int run_parts(ss_sim_result *out, const ss_plan *plan, ss_error *err)
{
    for (int part = 0; part < plan->part_count; part++) {
        ss_part_result *result = &out->parts[part];
        result->classes = SS_NEW(plan->pool, ss_class_result, result->folded.ranks.count);
        if (part > 0)
            set_starts(result, &out->parts[0], plan->window, plan->parts[part].starts_together,
                       plan->k->launch_queue * plan->operator_s);
        ss_run_state run = {.plan = plan,
                            .result = result,
                            .records_events = out->options.records_events,
                            .keeps_everything = out->options.keeps_everything,
                            .err = err};
        SS_TRY(ss_run_streams(&run, out->flows, plan->parts[part].program_of));
        result->end_s = ss_last_to_end(result)->end_s;
    }
    return SS_OK;
}

int ss_simulate(ss_sim_result *out, const ss_plan *plan, ss_sim_options options, ss_error *err)
{
    *out = (ss_sim_result){.options = options};
    if (options.keeps_everything)
        SS_TRY(check_classes(plan->mesh.ranks, options, err));
    for (int part = 0; part < plan->part_count; part++)
        SS_TRY(ss_fold(&out->parts[part].folded, &out->link_busy_s, plan, part,
                       part > 0 ? &out->parts[0].folded : NULL, options.keeps_everything, err));
    SS_TRY(ss_comm_review(plan->comm, plan->scenario, err));
    SS_TRY(start_engine(out, plan, options, err));
    return run_parts(out, plan, err);
}

static double waits_of(const ss_folded *folded, const ss_rank_class *class)
{
    double waits = 0;
    for (int64_t port = 0; port < class->program->ports.count; port++)
        for (int64_t i = 0; i < class->program->ports.items[port].uses.count; i++) {
            const ss_use *use = &class->program->ports.items[port].uses.items[i];
            const ss_priced *price = ss_folded_price(folded, class->groups[port], use->message);
            waits += price == NULL ? 0 : use->times * price->waits;
        }
    return waits;
}

double ss_most_waits(const ss_sim_result *result, const ss_plan *plan)
{
    double waits = 0;
    for (int part = 0; part < plan->part_count; part++) {
        const ss_folded *folded = &result->parts[part].folded;
        double most = 0;
        for (int64_t class = 0; class < folded->ranks.count; class ++)
            most = fmax(most, waits_of(folded, &folded->ranks.items[class]));
        waits += plan->parts[part].weight * most;
    }
    return waits;
}

/* Only sleeps change, so the classes and the flows stay as they are. */
static ss_folded delayed(ss_pool *pool, const ss_folded *folded, double extra_wait_s)
{
    ss_folded copy = *folded;
    memset(&copy.prices, 0, sizeof copy.prices);
    for (int64_t i = 0; i < folded->prices.count; i++) {
        ss_priced price = folded->prices.items[i];
        double extra_s = price.waits * extra_wait_s, before_s = price.delay_s + price.wire_s;
        price.delay_s += extra_s;
        if (extra_s > 0) /* the same bytes pass through memory more slowly */
            price.taken.memory *= before_s / (before_s + extra_s);
        SS_PUSH(pool, copy.prices, price);
    }
    return copy;
}

int ss_simulate_waiting(ss_sim_result *out, const ss_sim_result *first, const ss_plan *plan,
                        double extra_wait_s, ss_error *err)
{
    *out = (ss_sim_result){.flows = first->flows,
                           .options.keeps_everything = first->options.keeps_everything};
    for (int part = 0; part < plan->part_count; part++)
        out->parts[part] =
            (ss_part_result){delayed(plan->pool, &first->parts[part].folded, extra_wait_s),
                             first->parts[part].steps, .route_of = first->parts[part].route_of};
    return run_parts(out, plan, err);
}
