#include "fit/calibrate.h"

#include "base/checked.h"
#include "fit/errors.h"
#include "fit/solver.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

#define SOFTNESS 0.03
#define PRIOR_WEIGHT 0.075
#define LARGE_BYTES 0x1p26

enum { COLLECTIVES = 1, STEPS = 2, STEPS_ALONE = 4, MOST_NAMED = 5 };

/* Fewer nodes meet too little of platform.network_wait to tell it from other latencies. */
enum { LEAST_WAITING_NODES = 4 };

/* The solver works on logarithms, so it is given the wait plus this, and the wait can reach 0. */
#define WAIT_OFFSET_S 10e-6
#define WAIT_SIGMA 1.0

/* The multipliers of platform.calibration, with how far each is likely to be from 1, in ln. */
static const struct {
    const char *name;
    double sigma;
    unsigned fitted_to;
} knobs[] = {
    {"launch_time", 0.3, COLLECTIVES},
    {"local_hop_time", 0.3, COLLECTIVES},
    {"network_hop_time", 0.5, COLLECTIVES},
    {"protocol_time", 0.4, COLLECTIVES},
    {"intra_rate", 0.25, COLLECTIVES | STEPS_ALONE},
    {"network_rate", 0.25, COLLECTIVES | STEPS_ALONE},
    {"ramp_time", 0.7, COLLECTIVES},
    {"all_to_all_rate", 0.15, COLLECTIVES},
    {"matmul_time", 0.2, STEPS},
    {"attention_time", 0.25, STEPS},
    {"elementwise_time", 0.3, STEPS},
    {"host_time", 0.4, STEPS},
};

typedef struct {
    ss_observations *all;
    ss_observation_list list;
    cJSON *calibration; /* whose numbers are the parameters */
    int workers;
    cJSON *wait;             /* the description's network_wait if it is fitted, else NULL */
    unsigned wait_fitted_to; /* COLLECTIVES or STEPS */
    double wait_plus_offset_s;
} calibrator;

static int residuals(double *out, bool is_trial, void *context, ss_error *err)
{
    const calibrator *c = context;
    if (c->wait != NULL)
        cJSON_SetNumberHelper(c->wait, fmin(0.1, fmax(0, c->wait_plus_offset_s - WAIT_OFFSET_S)));
    SS_TRY(ss_predict(&c->list, (ss_prediction_options){c->calibration, is_trial, true, c->workers},
                      err));
    for (int64_t i = 0; i < c->list.count; i++) {
        const ss_observation *item = c->list.items[i];
        out[i] =
            item->predicted.time_s > 0 ? log(item->predicted.time_s / item->measured.time_s) : 0;
    }
    return SS_OK;
}

static ss_error_summary summarise(ss_pool *pool, const double *logs, int64_t count)
{
    ss_reals errors = {0};
    for (int64_t i = 0; i < count; i++)
        SS_PUSH(pool, errors, expm1(logs[i]));
    return ss_summarise_errors(&errors);
}

/* Large messages run at the links' rate, so their bias says how true the datasheet is. */
static void check_datasheet(const calibrator *c, const double *logs, bool is_network)
{
    ss_reals shares = {0};
    for (int64_t i = 0; i < c->list.count; i++) {
        const ss_plan *plan = c->list.items[i]->prepared;
        const ss_constants *k = plan->k;
        double efficiency =
            is_network ? k->nic_efficiency : ss_intra_efficiency(plan->cluster->machine.types, k);
        if ((plan->cluster->nodes > 1) == is_network &&
            ss_real(plan->scenario, SS_KEY_BYTES) >= LARGE_BYTES)
            SS_PUSH(c->all->pool, shares, efficiency * exp(logs[i]));
    }
    double share = ss_summarise_errors(&shares).median;
    if (shares.count > 0 && (share > 1.1 || share < 0.55))
        SS_PUSH(c->all->pool, c->all->remarks,
                ss_format(c->all->pool,
                          "warning: the data contradict the datasheet: large messages run as if "
                          "the links had %.0f%% of their rate; check %s",
                          100 * share,
                          is_network ? "platform.nic_bandwidth and nics_per_node"
                                     : "platform.intra_bandwidth and intra"));
}

/* A measurement that is far off when most are near takes no part in the second fit. */
static int64_t drop_wild(const calibrator *c, double *weights, const double *logs)
{
    ss_pool *pool = c->all->pool;
    double limit = fmax(log(2.5), 6 * log1p(summarise(pool, logs, c->list.count).median));
    int64_t dropped = 0;
    for (int64_t i = 0; i < c->list.count; i++) {
        if (fabs(logs[i]) <= limit)
            continue;
        weights[i] = 0;
        if (++dropped <= MOST_NAMED)
            SS_PUSH(pool, c->all->remarks,
                    ss_format(pool, "%s: left out, at %.3g times what the others suggest",
                              c->list.items[i]->place, exp(-logs[i])));
    }
    if (dropped > MOST_NAMED)
        SS_PUSH(pool, c->all->remarks,
                ss_format(pool, "and %" PRId64 " more like those", dropped - MOST_NAMED));
    return dropped;
}

static bool has_run(const calibrator *c, bool is_across_nodes)
{
    for (int64_t i = 0; i < c->list.count; i++)
        if ((c->list.items[i]->prepared->cluster->nodes > 1) == is_across_nodes)
            return true;
    return false;
}

/*
 * A broken link or a wrong key changes a rate by any factor. Collectives across nodes cannot tell
 * which kind of link is slow, so without a run on one node the network takes the blame.
 */
static void adapt_prior(ss_parameter *parameter, const calibrator *c, const char *knob)
{
    bool is_intra = ss_equal(knob, "intra_rate");
    if (is_intra || ss_equal(knob, "network_rate"))
        parameter->may_be_far = has_run(c, !is_intra);
    if (is_intra && !parameter->may_be_far)
        parameter->sigma /= 2;
}

static ss_fit set_up(calibrator *c, unsigned kinds)
{
    ss_pool *pool = c->all->pool;
    ss_fit fit = {.rows = c->list.count,
                  .weights = SS_NEW(pool, double, c->list.count),
                  .softness = SOFTNESS,
                  .prior_weight = PRIOR_WEIGHT,
                  .rounds = kinds == COLLECTIVES ? 30 : 5,
                  .residuals = residuals,
                  .context = c};
    /* A log is mostly small sizes, but the large ones decide how fast training runs. */
    for (int64_t i = 0; i < fit.rows; i++)
        fit.weights[i] = ss_real(c->list.items[i]->scenario, SS_KEY_BYTES) >= LARGE_BYTES ? 2 : 1;
    for (int i = 0; i < SS_COUNT(knobs); i++) {
        double *value =
            &cJSON_GetObjectItemCaseSensitive(c->calibration, knobs[i].name)->valuedouble;
        ss_parameter parameter = {value, *value, knobs[i].sigma, false};
        if (kinds == COLLECTIVES)
            adapt_prior(&parameter, c, knobs[i].name);
        else if (ss_equal(knobs[i].name, "network_rate")) /* while it is hidden, its slope is 0 */
            parameter.may_be_far = has_run(c, true);
        if ((knobs[i].fitted_to & kinds) != 0)
            SS_PUSH(pool, fit.parameters, parameter);
    }
    if ((c->wait_fitted_to & kinds) != 0)
        SS_PUSH(pool, fit.parameters,
                (ss_parameter){&c->wait_plus_offset_s, c->wait_plus_offset_s, WAIT_SIGMA, false});
    return fit;
}

/* Four digits are plenty, and must stay within what the key accepts. */
static void round_parameters(const calibrator *c)
{
    for (cJSON *knob = c->calibration->child; knob != NULL; knob = knob->next)
        knob->valuedouble = fmin(1e3, fmax(1e-3, round(knob->valuedouble * 1e4) / 1e4));
}

static int fit_kind(calibrator *c, unsigned kinds, ss_error *err)
{
    ss_pool *pool = c->all->pool;
    ss_fit fit = set_up(c, kinds);
    double *logs = SS_NEW(pool, double, fit.rows);
    SS_TRY(residuals(logs, false, c, err));
    ss_error_summary before = summarise(pool, logs, fit.rows);
    for (int is_network = 0; kinds == COLLECTIVES && is_network < 2; is_network++)
        check_datasheet(c, logs, is_network);
    SS_TRY(ss_fit_solve(&fit, pool, err));
    SS_TRY(residuals(logs, false, c, err));
    if (drop_wild(c, fit.weights, logs) > 0)
        SS_TRY(ss_fit_solve(&fit, pool, err));
    round_parameters(c);
    SS_TRY(residuals(logs, false, c, err));
    ss_error_summary after = summarise(pool, logs, fit.rows);
    SS_PUSH(pool, c->all->remarks,
            ss_format(pool,
                      "%" PRId64
                      " %s%s: median error %.1f%% before, %.1f%% after; 90th percentile %.1f%% "
                      "before, %.1f%% after",
                      fit.rows, kinds == COLLECTIVES ? "collective" : "training step",
                      fit.rows == 1 ? "" : "s", 100 * before.median, 100 * after.median,
                      100 * before.p90, 100 * after.p90));
    return SS_OK;
}

static void sort_out(ss_observation_list *collectives, ss_observation_list *steps,
                     ss_observations *all)
{
    int64_t useless = 0;
    for (int64_t i = 0; i < all->items.count; i++) {
        ss_observation *item = &all->items.items[i];
        bool is_collective = item->scenario->workload == SS_COLLECTIVE;
        const char *reason = isnan(item->measured.time_s) ? "it has no measured.time_s"
                             : is_collective && item->prepared->cluster->ranks == 1
                                 ? "one GPU sends nothing"
                                 : NULL;
        ss_observation_list *list = is_collective ? collectives : steps;
        if (reason == NULL)
            SS_PUSH(all->pool, *list, item);
        else if (++useless <= MOST_NAMED)
            ss_omit(all, ss_format(all->pool, "%s: left out, since %s", item->place, reason));
    }
    if (useless > MOST_NAMED)
        ss_omit(all, ss_format(all->pool, "and %" PRId64 " more with no time or with one GPU",
                               useless - MOST_NAMED));
}

static int refuse_empty(const ss_observations *all, ss_error *err)
{
    ss_buffer reasons = ss_buffer_new(all->pool);
    for (int64_t i = 0; i < all->omissions.count; i++)
        ss_appendf(&reasons, "; %s", all->omissions.items[i]);
    return ss_invalid(err, "there is no measured time to fit%s",
                      reasons.length > 0
                          ? reasons.bytes
                          : "; expected collectives on two or more GPUs, or training steps");
}

static bool is_same_kind_of_node(const ss_node_type *a, const ss_node_type *b, bool is_same_fabric)
{
    return ss_equal(a->gpu.generation, b->gpu.generation) && a->intra == b->intra &&
           a->intra_bytes_per_s == b->intra_bytes_per_s &&
           (a->nic_bytes_per_s == 0 || b->nic_bytes_per_s == 0 ||
            (a->nic_bytes_per_s == b->nic_bytes_per_s && is_same_fabric));
}

/* Whether each type of node that a run was on is among those that the other machine lists. */
static bool is_part_of(const ss_machine *run, const ss_machine *other)
{
    bool is_same_fabric = ss_equal(run->network.fabric, other->network.fabric);
    SS_EACH_NODE_TYPE (type, run) {
        bool is_listed = false;
        for (int i = 0; i < other->type_count + other->idle_types; i++)
            is_listed |= is_same_kind_of_node(type, &other->types[i], is_same_fabric);
        if (!is_listed)
            return false;
    }
    return true;
}

/* The measurement with the most types of node, then the largest nodes, and then the most, describes
 * the machine best. */
static int choose_machine(const ss_plan **out, const ss_observations *all, ss_error *err)
{
    const ss_observation *chosen = all->items.items, *end = chosen + all->items.count;
    for (const ss_observation *item = chosen; item < end; item++) {
        const ss_cluster *a = item->prepared->cluster, *b = chosen->prepared->cluster;
        int64_t more_gpus = a->machine.types[0].gpus_per_node - b->machine.types[0].gpus_per_node;
        int more_types = a->machine.type_count - b->machine.type_count;
        if ((more_types != 0 ? more_types : more_gpus != 0 ? more_gpus : a->nodes - b->nodes) > 0)
            chosen = item;
    }
    for (const ss_observation *item = all->items.items; item < end; item++)
        if (!is_part_of(&item->prepared->cluster->machine, &chosen->prepared->cluster->machine))
            return ss_invalid(
                err,
                "%s and %s describe different machines; calibrate one at a time, or give "
                "--platform",
                chosen->place, item->place);
    *out = chosen->prepared;
    return SS_OK;
}

static int64_t most_nodes(const ss_observation_list *list)
{
    int64_t nodes = 0;
    for (int64_t i = 0; i < list->count; i++)
        nodes = ss_max(nodes, list->items[i]->prepared->cluster->nodes);
    return nodes;
}

/* The kind of run that reaches the most nodes decides the wait, unless --set or a row gives it. */
static void plan_wait(calibrator *c, cJSON *description, const ss_plan *machine,
                      const ss_observation_list *steps)
{
    for (int64_t i = 0; i < c->all->items.count; i++) {
        const ss_scenario *scenario = c->all->items.items[i].scenario;
        if (ss_given(scenario, SS_KEY_NETWORK_WAIT) &&
            scenario->slots[SS_KEY_NETWORK_WAIT].origin.layer >= SS_LAYER_POINT)
            return;
    }
    if (ss_max(most_nodes(&c->list), most_nodes(steps)) < LEAST_WAITING_NODES)
        return;
    c->wait_fitted_to = most_nodes(steps) >= most_nodes(&c->list) ? STEPS : COLLECTIVES;
    c->wait_plus_offset_s = machine->k->network_wait_s + WAIT_OFFSET_S;
    cJSON_DeleteItemFromObjectCaseSensitive(description, "network_wait");
    c->wait = cJSON_AddNumberToObject(description, "network_wait", 0);
    for (int64_t i = 0; i < c->all->items.count; i++)
        c->all->items.items[i].scenario->slots[SS_KEY_NETWORK_WAIT] =
            (ss_slot){c->wait, {SS_LAYER_OPTION, ""}};
}

int ss_calibrate(const cJSON **out, ss_observations *all, int workers, ss_error *err)
{
    ss_observation_list collectives = {0}, steps = {0};
    sort_out(&collectives, &steps, all);
    if (collectives.count + steps.count == 0)
        return refuse_empty(all, err);
    if (all->op != NULL && !all->has_used_op)
        ss_remark(all, "warning: --op has no effect: it is for runs in a log that do not name "
                       "their collective");
    if (all->gpus > 0 && !all->has_used_gpus)
        ss_remark(
            all,
            "warning: --gpus has no effect: it is for runs in a log that do not list their ranks");
    const ss_plan *machine;
    SS_TRY(choose_machine(&machine, all, err));
    ss_derive(machine->scenario, SS_KEY_PLATFORM_VERSION, 1);
    cJSON *description = ss_scenario_to_json(machine->scenario, "platform");
    cJSON_DeleteItemFromObjectCaseSensitive(description, "calibration");
    calibrator c = {.all = all, .list = collectives, .workers = workers};
    plan_wait(&c, description, machine, &steps);
    c.calibration = cJSON_AddObjectToObject(description, "calibration");
    ss_json_add_int(c.calibration, "version", 2);
    for (int i = 0; i < SS_COUNT(knobs); i++)
        cJSON_AddNumberToObject(
            c.calibration, knobs[i].name,
            ss_json_real(ss_value(machine->scenario, SS_KEY_CALIBRATION), knobs[i].name, 1));
    if (collectives.count > 0)
        SS_TRY(fit_kind(&c, COLLECTIVES, err));
    c.list = steps;
    if (steps.count > 0)
        SS_TRY(fit_kind(&c, collectives.count > 0 ? STEPS : STEPS | STEPS_ALONE, err));
    /* cJSON prints a number from its integer copy whenever the two agree. */
    for (cJSON *knob = c.calibration->child; knob != NULL; knob = knob->next)
        cJSON_SetNumberHelper(knob, knob->valuedouble);
    if (c.wait != NULL)
        cJSON_SetNumberHelper(c.wait, round(c.wait->valuedouble * 1e8) / 1e8);
    *out = description;
    return SS_OK;
}
