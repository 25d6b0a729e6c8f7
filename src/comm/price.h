/* What one transfer costs when it has its links to itself. */
#ifndef SS_COMM_PRICE_H
#define SS_COMM_PRICE_H

#include "comm/traffic.h"
#include "cost/constants.h"

/* Both follow the order of their key's words. */
typedef enum {
    SS_ANY_ALGORITHM,
    SS_RING,
    SS_TREE,
    SS_NVLS,
    SS_NVLS_TREE,
    SS_PAT,
    SS_DIRECT /* sends and receives, with no algorithm to choose */
} ss_algorithm;
typedef enum { SS_ANY_PROTOCOL, SS_LL, SS_LL128, SS_SIMPLE } ss_protocol;

const char *ss_algorithm_name(ss_algorithm algorithm);
const char *ss_protocol_name(ss_protocol protocol);

/* A sendrecv may go to both neighbours, and the ends of its group may be neighbours or not. */
typedef enum { SS_NO_HALO, SS_OPEN_HALO, SS_PERIODIC_HALO } ss_halo;

typedef struct {
    ss_collective op;
    double bytes; /* nccl-tests' size */
    bool is_pair; /* a sendrecv from the first member to the second alone */
    ss_algorithm algorithm;
    ss_protocol protocol;
    ss_halo halo;
    const ss_shares *relay; /* of an all_to_all in two hops, per byte; or NULL */
} ss_transfer;

ss_pattern ss_pattern_of(const ss_transfer *transfer);

/* The bytes that the pattern's footprint is multiplied by. */
double ss_volume_of(const ss_transfer *transfer, double ranks);

typedef struct {
    double delay_s; /* latencies, during which the links are free */
    double wire_s;  /* holding the busiest link */
    double waits;   /* delay_s grows by so many seconds for each second of platform.network_wait */
} ss_price;

/* The links' full rate and their latency, so that textbook formulas hold. */
ss_price ss_ideal_price(const ss_transfer *transfer, const ss_footprint *footprint);

/* The share of their rate that the usual links inside a node deliver. */
double ss_intra_efficiency(const ss_node_type *type, const ss_constants *k);

/* On a quiet network, as if all members were on nodes of this type, with the constants `k`. */
ss_price ss_nccl_price(const ss_transfer *transfer, const ss_footprint *footprint,
                       const ss_node_type *type, const ss_constants *k);

#endif
