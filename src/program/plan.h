/*
 * What every rank holds and does in one step. Equal ranks share a program.
 *
 * A step has up to three parts, each with its own programs. The first is the forward and backward
 * passes. The others are the ways in which a step can end, each with the share of steps that end
 * so: with Shampoo refreshing every 10th step, 0.9 for a plain update and 0.1 for one with a
 * refresh.
 */
#ifndef SS_PROGRAM_PLAN_H
#define SS_PROGRAM_PLAN_H

#include "comm/comm.h"
#include "program/allocator.h"
#include "program/memory.h"
#include "program/mesh.h"
#include "program/program.h"

#define SS_MAX_OPS 20000000

typedef struct {
    SS_VECTOR(ss_program *) programs;
    SS_VECTOR(ss_memory_use) memory; /* per program */
    int32_t *program_of;             /* per rank */
    ss_phase phase;                  /* of an ending */
    double weight;                   /* the share of steps that end this way */
    bool starts_together; /* else each rank starts as soon as it has finished the passes */
} ss_part;

enum { SS_MAX_PARTS = 3 };

typedef struct {
    /* Set before the workload plans. */
    ss_pool *pool;
    ss_scenario *scenario;
    ss_cluster *cluster;
    ss_comm *comm;
    ss_devices devices;
    const ss_constants *k; /* by GPU type; the first serves where no rank's GPU matters */
    double operator_s;     /* of the host, to issue one PyTorch operator; 0 under CUDA graphs */
    int variant;

    ss_mesh mesh;
    ss_part parts[SS_MAX_PARTS];
    int part_count;
    ss_window window; /* the whole, until the workload has planned */
    SS_VECTOR(ss_channel) channels;
    SS_VECTOR(ss_message) messages;
    ss_map channel_index, message_index;
    int64_t op_count;

    /* Facts for the results; 0 or NULL where they do not apply. */
    int64_t parameters, frozen_parameters; /* the first includes the second */
    int64_t active_parameters;             /* that one token uses, if there are experts */
    int64_t global_batch, grad_accum;
    double tokens, model_flops;          /* per step, over all ranks */
    double collective_bytes, bus_factor; /* of a lone collective, as nccl-tests counts them */
    ss_passing_blocks passing;
    bool may_use_host_memory;
    double unmeasured_share; /* how much of the time rests on features that no measurement backs */
    const cJSON *details;    /* more members for `plan --json` */
    const char *misfit;      /* what to blame if memory does not suffice */
    const char *why_uneven;  /* why one rank may compute for longer, if the workload does not say */
    const char *refusal;     /* why the real framework would not run this, though it is simulated */

    /* A workload that cannot tell which of some plans is best offers them all, to be simulated. */
    int variant_count;

    void *state; /* the workload's own, for describing a rank */
} ss_plan;

const ss_program *ss_program_of(const ss_plan *plan, int part, int64_t rank);

/* The group that a rank meets on a port. A pair's first member is the sender. */
ss_group ss_port_group(const ss_plan *plan, const ss_port *port, int64_t rank);

/* A message's transfer, not yet given an algorithm. */
ss_transfer ss_transfer_of(const ss_plan *plan, int32_t message);

/* At most 1: the more nodes wait for each other, the slower is the slowest, which sets the pace. */
double ss_plan_pace(const ss_plan *plan);

/* A rank's memory by kind, at the moment in the step when the sum is greatest. */
ss_memory ss_peak_memory(const ss_plan *plan, int64_t rank);

ss_rank_gpu ss_gpu_of_rank(const ss_plan *plan, int64_t rank);
const ss_device *ss_device_of_rank(const ss_plan *plan, int64_t rank);

/* The rest is for workloads. */

/* The `share` of a feature that can set the pace, and of one that touches a small part of a step.
 */
#define SS_WHOLE_STEP 1.0
#define SS_PART_OF_STEP 0.3

/* Completes a mesh over the cluster's ranks, and makes it the plan's. */
int ss_plan_set_mesh(ss_plan *plan, ss_mesh mesh, ss_error *err);

/* n_shards, which like shard_dim must be one number. The mesh settles a -1. */
int ss_plan_read_shards(int64_t *out, const ss_plan *plan, ss_error *err);

/* Sets the mesh [replica, shard] from it. */
int ss_plan_set_plain_mesh(ss_plan *plan, ss_error *err);

/* Warns that the real framework refuses the plan, which then is never recommended. */
void ss_plan_note_refusal(ss_plan *plan, const char *why);

/* Says that no measurement backs a feature, which can change about this share of the time. */
void ss_plan_note_unmeasured(ss_plan *plan, const char *feature, double share);

ss_part *ss_plan_add_part(ss_plan *plan, ss_phase phase, double weight);

/* Appends {"name", "shape", "offset"} to the rank's "shards", and returns it. */
cJSON *ss_describe_shard(cJSON *json, const char *name, const ss_shape *shape,
                         const ss_shape *offset);

#endif
