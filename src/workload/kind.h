/* What a workload is: how it plans a step, and what the rest of simshard needs to know of it. */
#ifndef SS_WORKLOAD_KIND_H
#define SS_WORKLOAD_KIND_H

#include "train/bounds.h"

/* What a search has settled when it comes to an axis. */
typedef struct {
    const ss_scenario *scenario;
    int64_t gpus;
    int64_t ranks; /* that the axes before leave for data parallelism; 0 if they do not divide */
    int64_t global_batch;
    int64_t stages; /* pp */
    int schedule;
} ss_search_place;

/* The value of an axis that leaves its key alone. */
enum { SS_AS_IN_SCENARIO = -1 };

/* A key that `search` varies, if the scenario leaves it unset. */
typedef struct {
    ss_key key;
    bool takes_ranks; /* as tp does */
    bool is_word;     /* then the values are places among the key's words */
    bool needs_experts;
    bool has_late_column; /* after all others */
    /* What the workload's bounds say once it is settled, with later axes at their defaults. */
    enum { SS_BOUNDS_NOTHING, SS_BOUNDS_TIME, SS_BOUNDS_ALL } bounding;
    ss_integers (*values)(ss_pool *pool, const ss_search_place *place); /* NULL ends a list */
} ss_search_axis;

typedef struct {
    /* Sets the plan's mesh, and writes its parts and facts. */
    int (*plan)(ss_plan *plan, ss_error *err);

    /* The rest may be left out. */

    /* Adds to a rank's JSON the tensors that it holds, as "shards", and anything else of note. */
    void (*describe)(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank);

    /* For `search`, which varies n_shards after these axes, and tries every layout that has no
     * bounds. Those are rough (train/bounds.h) until the last axis is settled. */
    const ss_search_axis *search_axes;
    int (*bounds)(ss_bounds *out, ss_plan *plan, bool are_rough, ss_error *err);
    const char *unmeasured; /* what the result must say that no measurement backs */
    const char *why_uneven; /* why one rank may compute for longer than the others */
    bool holds_no_tensors;  /* so it needs no GPU's rates, and has no memory to report */
} ss_workload_kind;

#endif
