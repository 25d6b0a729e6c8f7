/* A run's communication settings: each transfer's algorithm and protocol, and its price. */
#ifndef SS_COMM_COMM_H
#define SS_COMM_COMM_H

#include "comm/price.h"
#include "cost/work.h"

typedef struct {
    ss_tracer tracer;
    const ss_constants *k; /* one for each GPU type */
    bool is_ideal;
    ss_algorithm algorithm; /* as the user set them */
    ss_protocol protocol;
    bool chose_any, algorithm_was_used, protocol_was_used;
    ss_map footprint_index;
    SS_VECTOR(ss_footprint) footprints;
    ss_map typical_index;
    ss_reals typical_s;
} ss_comm;

int ss_comm_init(ss_comm *out, const ss_scenario *scenario, ss_cluster *cluster,
                 const ss_constants *k, ss_error *err);

/*
 * Sets the transfer's algorithm and protocol to the cheapest allowed. Like NCCL it goes by the
 * shape of the group, and knows nothing of slow parts or of other traffic.
 */
int ss_comm_choose(ss_comm *comm, ss_transfer *transfer, ss_group group, ss_error *err);

/* Members on several node types pay the price of the worst. */
ss_price ss_comm_price(const ss_comm *comm, const ss_transfer *transfer,
                       const ss_footprint *footprint);

/* Of a GPU at full speed, what a transfer takes from compute while it is under way. */
typedef struct {
    double sm, memory;
} ss_gpu_shares;

/* By all transfers together: some of the GPU is always left for compute. */
#define SS_MOST_TAKEN 0.9

ss_gpu_shares ss_gpu_shares_of(const ss_comm *comm, const ss_device *device,
                               const ss_transfer *transfer, double ranks, double time_s);

/* platform.network_wait as it holds in this run. With W, delay_s changes by waits x (W - this). */
double ss_comm_wait_s(const ss_comm *comm);

/* Chooses, and gives the price on a group of this shape in the first nodes, with no slow parts. */
int ss_comm_typical(ss_price *out, ss_comm *comm, ss_transfer *transfer, ss_group group,
                    ss_error *err);

/* Its whole time, which is remembered, so the constants must not change. */
int ss_comm_typical_s(double *out_s, ss_comm *comm, ss_transfer transfer, ss_group group,
                      ss_error *err);

/* Chooses, and gives the price in closed form of the transfer running alone. */
int ss_comm_alone(ss_price *out, ss_comm *comm, ss_transfer *transfer, ss_group group,
                  ss_error *err);

/* Once all transfers are chosen: refuses a setting that none could use, and notes any advice. */
int ss_comm_review(const ss_comm *comm, const ss_scenario *scenario, ss_error *err);

#endif
