/* What every rank holds and does in one step. Equal ranks share a program. */
#ifndef SS_PLAN_PLAN_H
#define SS_PLAN_PLAN_H

#include "comm/comm.h"
#include "model/kernels.h"
#include "plan/program.h"

#define SS_MAX_OPS 20000000

/* The first part is the passes. Any others are alternative endings of the step. */
typedef struct {
    SS_VECTOR(ss_program *) programs;
    int32_t *program_of;  /* per rank */
    ss_phase phase;       /* of an ending */
    double weight;        /* the share of steps that end this way */
    bool starts_together; /* else each rank starts as soon as it has finished the passes */
} ss_part;

enum { SS_MAX_PARTS = 3 };

typedef struct ss_plan ss_plan;
struct ss_plan {
    ss_pool *pool;
    ss_scenario *scenario;
    ss_cluster *cluster;
    ss_comm *comm;
    ss_device device;

    ss_layout layout;
    ss_shape mesh;
    const char *mesh_names[SS_MAX_DIMS];

    ss_part parts[SS_MAX_PARTS];
    int part_count;
    SS_VECTOR(ss_channel) channels;
    SS_VECTOR(ss_message) messages;
    ss_map channel_index, message_index;
    int64_t op_count;

    /* Facts for the results; 0 or NULL where they do not apply. */
    int64_t parameters, global_batch, grad_accum;
    double tokens, model_flops; /* per step, over all ranks */
    double cached_bytes;        /* that the allocator keeps beyond its usual share */
    const cJSON *details;       /* more members for `plan --json` */
    const char *misfit;         /* what to blame if memory does not suffice */

    /* A planner that cannot tell which of some plans is best offers them all, to be simulated. */
    int variant, variant_count;

    /* Adds to a rank's JSON the tensors that it holds, as "shards", and anything else of note. */
    void (*describe)(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank);
    const void *workload; /* for `describe` */
};

/* The caller sets the members up to `device`, and `variant`. */
int ss_plan_build(ss_plan *plan, ss_error *err);

const ss_program *ss_program_of(const ss_plan *plan, int part, int64_t rank);

/* The group that a rank meets on a port. A pair's first member is the sender. */
ss_group ss_port_group(const ss_plan *plan, const ss_port *port, int64_t rank);

/* A message's transfer, not yet given an algorithm. */
ss_transfer ss_transfer_of(const ss_plan *plan, int32_t message);

/* At most 1: the slowest of more GPUs is slower, and sets the pace for all. */
double ss_plan_pace(const ss_plan *plan);

/* The rest is for the files that build plans. */

typedef int ss_workload_planner(ss_plan *plan, ss_error *err);
ss_workload_planner ss_plan_collective, ss_plan_resharding, ss_plan_transformer, ss_plan_tensors,
    ss_plan_convnet, ss_plan_embeddings;

/* Tells the scenario which of its keys the finished plan did not use. */
void ss_plan_review_keys(const ss_plan *plan);

/* Settles the layout, and the mesh with its usual names. */
int ss_plan_set_layout(ss_plan *plan, int64_t shards, ss_error *err);

/* The same from n_shards, which like shard_dim must be one number. */
int ss_plan_read_layout(ss_plan *plan, ss_error *err);

ss_part *ss_plan_add_part(ss_plan *plan, ss_phase phase, double weight);

/* Appends {"name", "shape", "offset"} to the rank's "shards", and returns it. */
cJSON *ss_describe_shard(cJSON *json, const char *name, const ss_shape *shape,
                         const ss_shape *offset);

#endif
