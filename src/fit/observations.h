/* Measurements, each with the scenario that should predict it. */
#ifndef SS_FIT_OBSERVATIONS_H
#define SS_FIT_OBSERVATIONS_H

#include "fit/logs/nccl_log.h"
#include "scenario/study/study.h"
#include "sweep/point.h"

/* NAN where there is no figure. */
typedef struct {
    double time_s, live_bytes, reserved_bytes;
    double fullness; /* memory needed over capacity; a measurement gives 0 (ok) or INFINITY (oom) */
} ss_figures;

/* What NCCL might choose from, a bit for each ss_algorithm and ss_protocol. */
typedef struct {
    unsigned algorithms, protocols;
} ss_choices;

typedef struct {
    const char *place;            /* for messages */
    const char *system, *contest; /* note.system or note.family, and note.group; or "" */
    ss_scenario *scenario;        /* resolved, and otherwise untouched */
    ss_plan *prepared;
    ss_choices choices; /* of a log's run; if none, the scenario decides */
    ss_figures measured, predicted;

    /* The last prediction that was no trial, which holds as long as the constants stay the same. */
    ss_constants known_constants;
    ss_figures known;
} ss_observation;

typedef struct {
    ss_pool *pool;
    const char *platform; /* replaces the rows' own, or NULL */
    ss_texts sets;        /* KEY=VALUE, for every scenario */
    const char *op;       /* for logs that name none, or NULL */
    int64_t gpus;         /* for logs that list no ranks, or 0 */
    bool needs_no_time;   /* a points file may then lack measured.time_s */
    bool has_used_op, has_used_gpus;
    SS_VECTOR(ss_observation) items;
    ss_texts remarks;
    ss_texts omissions; /* the remarks that say what was left out */
} ss_observations;

/* Formats a remark and adds it, once. */
#define ss_remark(all, ...) ss_add_once((all)->pool, &(all)->remarks, __VA_ARGS__)

/* Adds a remark that says what was left out. */
void ss_omit(ss_observations *all, const char *text);

/* Adds the text of a points file or an nccl-tests log, telling them apart by their contents. */
int ss_observations_read(ss_observations *all, const char *path, const char *text, ss_error *err);

/* A new list of the KEY=VALUE that every measured scenario gets: the platform, then the sets. */
ss_texts ss_observations_sets(const ss_observations *all);

/* Resolves the scenario's keys and adds it. */
int ss_observations_add(ss_observations *all, ss_scenario *scenario, ss_observation item,
                        ss_error *err);
int ss_observations_add_log(ss_observations *all, const char *label, const char *text,
                            ss_error *err);

typedef SS_VECTOR(ss_observation *) ss_observation_list;

typedef struct {
    const cJSON *calibration; /* in place of each scenario's own, or NULL */
    bool is_trial;
    bool needs_time; /* memory alone needs no simulation */
    int workers;
} ss_prediction_options;

/* The time of a lone collective by the fastest of its choices, or INFINITY if none can run it. */
int ss_price_choices(double *time_s, const ss_plan *plan, ss_transfer transfer, ss_choices choices,
                     ss_error *err);

/* Sets `predicted`, by the present values of the constants. */
int ss_predict(const ss_observation_list *list, ss_prediction_options options, ss_error *err);

#endif
