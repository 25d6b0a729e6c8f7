/*
 * From a scenario's text to its plan and results. The text is the members of a JSON object, with
 * ' for " and a path such as 'train.dp' allowed as a name.
 */
#ifndef TESTS_SCENARIOS_H
#define TESTS_SCENARIOS_H

#include "harness.h"
#include "sweep/point.h"

#define GIB 1073741824.0

/* Textbook conditions. */
#define IDEAL "'comm.model': 'ideal', 'platform.intra_latency': 0, 'platform.nic_latency': 0, "

#define TEXT(...) ss_format(pool, __VA_ARGS__)

const char *with_double_quotes(const char *text);
const cJSON *json_of(const char *text);

/* These two name the case by their text, and end the test if it is refused. */
ss_scenario *scenario_of(const char *members);
const ss_plan *plan_of(const char *members);

/* A rank as `plan --json` shows it. */
const cJSON *rank_json(const ss_plan *plan, int64_t rank);

/* Sums over the operations of one kind in such a rank. `count` may be NULL. */
double bytes_in_ops(const cJSON *rank, const char *phase, const char *op, int *count);

/* Whether planning refuses it, with the reason in `error`. */
bool is_refused(const char *members);

const char *platform_xml(const char *platform, int gpus);

typedef struct {
    int status;
    double values[SS_COLUMN_COUNT];
    const char *texts[SS_COLUMN_COUNT]; /* "" where there is none; the message may be a refusal */
    const double *compute_s, *exposed_s;
    double busiest_link_s;
} results;

#define VALUE(of, column) ((of).values[SS_COLUMN_##column])
#define CELL(of, column) ((of).texts[SS_COLUMN_##column])

results try_to_simulate(const char *members, ss_sim_options options);

results simulate_plan(const ss_plan *plan);
results simulate_plan_unfolded(const ss_plan *plan);

/* These end the test unless there is a result. */
results simulate(const char *members);
double time_of(const char *members);

/* The path of a file with this text, which lasts until the test ends. */
const char *temporary_file(const char *suffix, const char *text);

#endif
