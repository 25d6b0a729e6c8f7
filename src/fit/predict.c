/* A lone collective is priced by a formula that equals its simulation. The rest is simulated. */
#include "fit/observations.h"

#include "sweep/workers.h"

#include <math.h>

typedef struct {
    ss_observation_list due;
    ss_prediction_options options;
    const ss_observation *last; /* whose constants were last resolved */
} batch;

static bool has_closed_form(const ss_scenario *scenario)
{
    return scenario->workload == SS_COLLECTIVE && ss_is(scenario, SS_KEY_GROUP, "all") &&
           ss_value(scenario, SS_KEY_SLOW) == NULL;
}

int ss_price_choices(double *time_s, const ss_plan *plan, ss_transfer transfer, ss_choices choices,
                     ss_error *err)
{
    ss_comm *comm = plan->comm;
    *time_s = INFINITY;
    double best_expected_s = INFINITY;
    for (ss_algorithm algorithm = SS_RING; algorithm < SS_DIRECT; algorithm++)
        for (ss_protocol protocol = SS_LL; protocol <= SS_SIMPLE; protocol++) {
            if ((choices.algorithms & 1U << algorithm) == 0 ||
                (choices.protocols & 1U << protocol) == 0)
                continue;
            comm->algorithm = algorithm;
            comm->protocol = protocol;
            ss_price price;
            SS_TRY(ss_comm_typical(&price, comm, &transfer, (ss_group){0, 1, plan->cluster->ranks},
                                   err));
            double expected_s = price.delay_s + price.wire_s -
                                price.waits * (ss_comm_wait_s(comm) - comm->k->expected_wait_s);
            if (transfer.algorithm == algorithm && transfer.protocol == protocol &&
                expected_s < best_expected_s) {
                best_expected_s = expected_s;
                *time_s = price.delay_s + price.wire_s;
            }
        }
    return SS_OK;
}

static int price_collective(ss_observation *item, ss_error *err)
{
    const ss_plan *plan = item->prepared;
    ss_transfer transfer = {.op = (ss_collective)ss_choice(item->scenario, SS_KEY_OP),
                            .bytes = ss_real(item->scenario, SS_KEY_BYTES)};
    item->predicted = (ss_figures){0, NAN, NAN, NAN};
    if (plan->cluster->ranks == 1)
        return SS_OK;
    if (item->choices.algorithms != 0)
        return ss_price_choices(&item->predicted.time_s, plan, transfer, item->choices, err);
    ss_price price;
    SS_TRY(ss_comm_typical(&price, plan->comm, &transfer, (ss_group){0, 1, plan->cluster->ranks},
                           err));
    item->predicted.time_s = price.delay_s + price.wire_s;
    return SS_OK;
}

static int figures_of(ss_figures *out, ss_pool *pool, const ss_observation *item,
                      ss_prediction_options options, ss_error *err)
{
    ss_scenario scenario;
    ss_scenario_fork(&scenario, pool, item->scenario);
    if (options.calibration != NULL)
        scenario.slots[SS_KEY_CALIBRATION] = (ss_slot){options.calibration, {SS_LAYER_OPTION, ""}};
    ss_plan plan;
    ss_outcome outcome;
    SS_TRY(ss_point_plan(&plan, &scenario, SS_PLAIN_RUN, err));
    ss_outcome_from_plan(&outcome, &plan);
    if (options.needs_time)
        SS_TRY(ss_outcome_simulate(&outcome, (ss_sim_options){0}, err));
    const double *values = outcome.values;
    *out =
        (ss_figures){values[SS_COLUMN_TIME], values[SS_COLUMN_PEAK_HBM],
                     values[SS_COLUMN_RESERVED_HBM], outcome.needed_bytes / outcome.capacity_bytes};
    return SS_OK;
}

static int simulate(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    const batch *b = context;
    ss_figures figures;
    SS_TRY(figures_of(&figures, answer->pool, b->due.items[index], b->options, err));
    ss_append_bytes(answer, &figures, sizeof figures);
    return SS_OK;
}

static int take(void *context, const ss_job *job, ss_error *err)
{
    ss_observation *item = ((batch *)context)->due.items[job->index];
    if (job->status != SS_OK)
        ss_error_set(err, "%s: %s", item->place, job->error.message);
    else
        memcpy(&item->predicted, job->answer.bytes, sizeof item->predicted);
    return job->status;
}

static bool is_known(const ss_observation *item, bool needs_time)
{
    const double *now = (const double *)item->prepared->k,
                 *then = (const double *)&item->known_constants;
    for (size_t i = 0; i < sizeof(ss_constants) / sizeof(double); i++)
        if (now[i] != then[i])
            return false;
    return !needs_time || !isnan(item->known.time_s);
}

static const cJSON *calibration_of(const batch *b, const ss_observation *item)
{
    return b->options.calibration != NULL ? b->options.calibration
                                          : ss_value(item->scenario, SS_KEY_CALIBRATION);
}

static bool has_same_constants(const batch *b, const ss_observation *one,
                               const ss_observation *other)
{
    const ss_machine *x = &one->prepared->cluster->machine, *y = &other->prepared->cluster->machine;
    return x->type_count == 1 && y->type_count == 1 &&
           ss_equal(x->types->gpu.name, y->types->gpu.name) &&
           ss_equal(x->network.fabric, y->network.fabric) &&
           ss_choice(one->scenario, SS_KEY_FRAMEWORK) ==
               ss_choice(other->scenario, SS_KEY_FRAMEWORK) &&
           ss_value(one->scenario, SS_KEY_NETWORK_WAIT) ==
               ss_value(other->scenario, SS_KEY_NETWORK_WAIT) &&
           calibration_of(b, one) == calibration_of(b, other);
}

/* Resolving takes longer than pricing a collective, and most rows are like the one before. */
static void update_constants(batch *b, const ss_observation *item)
{
    ss_constants *k = (ss_constants *)item->prepared->k;
    if (b->last != NULL && has_same_constants(b, b->last, item)) {
        *k = *b->last->prepared->k;
        return;
    }
    ss_machine machine = item->prepared->cluster->machine;
    ss_read_network_wait(&machine.network, item->scenario); /* which a fit may change */
    ss_constants_resolve(k, &machine, calibration_of(b, item));
    b->last = item;
}

/* Predicts at once whatever needs no simulation. */
static int begin(batch *b, ss_pool *scratch, ss_observation *item, ss_error *err)
{
    update_constants(b, item);
    if (is_known(item, b->options.needs_time)) {
        item->predicted = item->known;
    } else if (has_closed_form(item->scenario)) {
        return price_collective(item, err);
    } else if (b->options.needs_time) {
        SS_PUSH(scratch, b->due, item);
    } else {
        ss_pool *pool = ss_pool_new();
        int status = figures_of(&item->predicted, pool, item, b->options, err);
        ss_pool_free(pool);
        return status;
    }
    return SS_OK;
}

static int predict_all(batch *b, ss_pool *scratch, const ss_observation_list *list, ss_error *err)
{
    for (int64_t i = 0; i < list->count; i++)
        SS_TRY_IN(begin(b, scratch, list->items[i], err), err, "%s", list->items[i]->place);
    SS_TRY(ss_run_jobs(&(ss_jobs){b->due.count, b->options.workers, simulate, take, b, NULL}, err));
    for (int64_t i = 0; !b->options.is_trial && i < list->count; i++) {
        list->items[i]->known = list->items[i]->predicted;
        list->items[i]->known_constants = *list->items[i]->prepared->k;
    }
    return SS_OK;
}

int ss_predict(const ss_observation_list *list, ss_prediction_options options, ss_error *err)
{
    ss_pool *scratch = ss_pool_new();
    int status = predict_all(&(batch){.options = options}, scratch, list, err);
    ss_pool_free(scratch);
    return status;
}
