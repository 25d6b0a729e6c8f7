/*
 * Copies between a GPU and host memory. Each is a transfer in a group of one rank, and a flow like
 * a collective's, so it shares the GPU's PCIe port with the NIC and with peers that are reached by
 * it.
 */
#ifndef SS_SIM_FOLD_HOST_LINK_H
#define SS_SIM_FOLD_HOST_LINK_H

#include "program/plan.h"

/* Leaves the copy's links in the cluster's `route`. */
int ss_trace_host_copy(ss_footprint *out, ss_cluster *cluster, int64_t rank, ss_stream stream,
                       ss_error *err);

ss_price ss_host_copy_price(const ss_plan *plan, int64_t rank, double bytes,
                            const ss_footprint *footprint);

#endif
