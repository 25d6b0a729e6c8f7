#include "comm/comm.h"

#include "base/checked.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

/* Sends up to this size use LL. */
#define LL_SEND_BYTES 16384

static int read_ring(ss_comm *comm, const ss_scenario *scenario, ss_error *err)
{
    if (ss_is(scenario, SS_KEY_RING, "auto"))
        return SS_OK;
    if (comm->algorithm != SS_ANY_ALGORITHM && comm->algorithm != SS_RING)
        return ss_invalid(err, "comm.ring forces the ring algorithm, but comm.algorithm is %s",
                          ss_algorithm_name(comm->algorithm));
    comm->algorithm = SS_RING;
    comm->tracer.is_rank_order = ss_is(scenario, SS_KEY_RING, "rank");
    ss_integers order = comm->tracer.order =
        ss_json_integers(scenario->pool, ss_value(scenario, SS_KEY_RING));
    bool *is_listed = SS_NEW(scenario->pool, bool, order.count);
    for (int64_t i = 0; i < order.count; i++) {
        if (order.items[i] >= order.count || is_listed[order.items[i]])
            return ss_invalid(err, "comm.ring: %.80s must hold each of 0 to %" PRId64 " once",
                              ss_json_print(scenario->pool, ss_value(scenario, SS_KEY_RING)),
                              order.count - 1);
        is_listed[order.items[i]] = true;
    }
    return SS_OK;
}

int ss_comm_init(ss_comm *out, const ss_scenario *scenario, ss_cluster *cluster,
                 const ss_constants *k, ss_error *err)
{
    *out = (ss_comm){.tracer = {.cluster = cluster, .window = ss_whole_window(cluster->ranks)},
                     .k = k,
                     .is_ideal = ss_is(scenario, SS_KEY_COMM_MODEL, "ideal"),
                     .algorithm = (ss_algorithm)ss_choice(scenario, SS_KEY_ALGORITHM),
                     .protocol = (ss_protocol)ss_choice(scenario, SS_KEY_PROTOCOL)};
    return read_ring(out, scenario, err);
}

static bool has_member_on(const ss_footprint *footprint, const ss_machine *machine,
                          const ss_node_type *type)
{
    return (footprint->node_types >> (type - machine->types) & 1) != 0;
}

static ss_price quiet_price(const ss_comm *comm, const ss_transfer *transfer,
                            const ss_footprint *footprint)
{
    if (comm->is_ideal)
        return ss_ideal_price(transfer, footprint);
    ss_price worst = {0};
    SS_EACH_NODE_TYPE (type, &comm->tracer.cluster->machine) {
        if (!has_member_on(footprint, &comm->tracer.cluster->machine, type))
            continue;
        ss_price price = ss_nccl_price(transfer, footprint, type, &comm->k[type->gpu_type]);
        worst = price.delay_s + price.wire_s < worst.delay_s + worst.wire_s ? worst : price;
    }
    return worst;
}

ss_price ss_comm_price(const ss_comm *comm, const ss_transfer *transfer,
                       const ss_footprint *footprint)
{
    ss_price price = quiet_price(comm, transfer, footprint);
    price.delay_s += price.waits * ss_comm_wait_s(comm);
    return price;
}

/* A collective's kernel holds some SMs, and its data passes through memory as fast as it is sent.
 * A send has only a channel or two, which are not counted. */
ss_gpu_shares ss_gpu_shares_of(const ss_comm *comm, const ss_device *device,
                               const ss_transfer *transfer, double ranks, double time_s)
{
    double memory_bytes_per_s = device->gpu->memory_bytes_per_s;
    if (comm->is_ideal || memory_bytes_per_s == 0 || transfer->is_pair)
        return (ss_gpu_shares){0};
    double bytes_per_s = ss_volume_of(transfer, ranks) / time_s;
    return (ss_gpu_shares){device->k->overlap_slowdown,
                           device->k->overlap_memory_passes * bytes_per_s / memory_bytes_per_s};
}

double ss_comm_wait_s(const ss_comm *comm)
{
    return comm->is_ideal ? 0 : comm->k->network_wait_s;
}

static uint64_t hash_relay(const ss_shares *relay, int64_t members)
{
    if (relay == NULL)
        return 0;
    size_t bytes = (size_t)members * sizeof(double),
           across_bytes = bytes / (size_t)relay->relay_width;
    uint64_t hash = ss_hash_words(ss_hash_words(0, relay->sent, bytes), relay->received, bytes);
    return ss_hash_words(ss_hash_words(hash, relay->sent_across, across_bytes),
                         relay->received_across, across_bytes);
}

/* A ring or a tree over many like nodes has the footprint that two of its members' nodes give. */
static ss_window window_for(const ss_tracer *tracer, ss_pattern pattern, ss_group group)
{
    int64_t node_ranks = tracer->cluster->most_ranks_per_node, span = group.stride * group.count;
    int64_t tile = ss_max(node_ranks, group.stride);
    bool is_even = tracer->cluster->is_uniform && pattern != SS_PATTERN_CHAIN &&
                   pattern <= SS_PATTERN_PAT && tile % node_ranks == 0 && tile % group.stride == 0;
    return is_even && group.first < group.stride && span % tile == 0 && span > 2 * tile
               ? (ss_window){span, 2 * tile, 2 * tile}
               : tracer->window;
}

/* The footprint, without slow parts, of such a group in the first nodes of its type. */
static int typical_footprint(ss_footprint *out, ss_comm *comm, const ss_transfer *transfer,
                             ss_group group, ss_error *err)
{
    ss_pattern pattern = ss_pattern_of(transfer);
    ss_cluster *cluster = comm->tracer.cluster;
    group.first = ss_cluster_typical_start(cluster, group.first, ss_member(group, group.count - 1));
    uint64_t key = ss_hash(SS_HASH_OF(pattern, group.first, group.stride, group.count),
                           hash_relay(transfer->relay, group.count));
    int64_t index = ss_map_find(&comm->footprint_index, key);
    if (index < 0) {
        ss_window own = comm->tracer.window;
        comm->tracer.window = window_for(&comm->tracer, pattern, group);
        int status = ss_trace(&comm->tracer, pattern, group, transfer->relay, err);
        comm->tracer.window = own;
        SS_TRY(status);
        ss_footprint typical = comm->tracer.footprint;
        memcpy(typical.busy_s, typical.nominal_s, sizeof typical.busy_s);
        index = ss_map_intern(cluster->pool, &comm->footprint_index, key, comm->footprints.count);
        SS_PUSH(cluster->pool, comm->footprints, typical);
    }
    *out = comm->footprints.items[index];
    return SS_OK;
}

static bool allows(const ss_machine *machine, ss_algorithm algorithm, ss_collective op,
                   const ss_footprint *shape)
{
    bool has_nvls = true;
    SS_EACH_NODE_TYPE (type, machine)
        if (has_member_on(shape, machine, type))
            has_nvls &= type->intra == SS_NVSWITCH && (ss_equal(type->gpu.generation, "hopper") ||
                                                       ss_equal(type->gpu.generation, "blackwell"));
    switch (algorithm) {
    case SS_TREE:
        return op == SS_ALL_REDUCE;
    case SS_NVLS:
    case SS_NVLS_TREE:
        return op == SS_ALL_REDUCE && has_nvls && shape->ranks_per_node > 2 &&
               (shape->nodes > 1) == (algorithm == SS_NVLS_TREE);
    case SS_PAT:
        return (op == SS_ALL_GATHER || op == SS_REDUCE_SCATTER) && shape->ranks_per_node == 1;
    default:
        return algorithm == SS_RING;
    }
}

/* The user's algorithm wherever it is allowed; else all that NCCL would weigh. */
static bool is_candidate(const ss_comm *comm, const ss_transfer *trial, const ss_footprint *shape)
{
    const ss_machine *machine = &comm->tracer.cluster->machine;
    if (allows(machine, comm->algorithm, trial->op, shape))
        return trial->algorithm == comm->algorithm;
    if (comm->is_ideal || (trial->algorithm == SS_TREE && shape->nodes == 1))
        return trial->algorithm == SS_RING;
    return allows(machine, trial->algorithm, trial->op, shape);
}

static bool allows_protocol(const ss_transfer *trial, const ss_footprint *shape)
{
    if (trial->algorithm != SS_RING && trial->algorithm != SS_TREE)
        return trial->protocol == SS_SIMPLE;
    return trial->protocol != SS_LL128 || shape->pcie_peers_s == 0;
}

static int choose_cheapest(ss_comm *comm, ss_transfer *transfer, ss_group group, ss_error *err)
{
    ss_transfer trial = *transfer;
    ss_footprint shape, footprint;
    trial.algorithm = SS_RING;
    SS_TRY(typical_footprint(&shape, comm, &trial, group, err));
    double best_s = INFINITY;
    bool best_obeys = false;
    for (trial.algorithm = SS_RING; trial.algorithm < SS_DIRECT; trial.algorithm++) {
        if (!is_candidate(comm, &trial, &shape))
            continue;
        SS_TRY(typical_footprint(&footprint, comm, &trial, group, err));
        for (trial.protocol = SS_LL; trial.protocol <= SS_SIMPLE; trial.protocol++) {
            bool obeys = trial.protocol == comm->protocol;
            if (!allows_protocol(&trial, &footprint) || obeys < best_obeys)
                continue;
            ss_price price = quiet_price(comm, &trial, &footprint);
            double time_s = price.delay_s + price.wire_s + price.waits * comm->k->expected_wait_s;
            if (obeys > best_obeys || time_s < best_s) {
                best_s = time_s;
                best_obeys = obeys;
                *transfer = trial;
            }
        }
    }
    comm->protocol_was_used |= best_obeys;
    return SS_OK;
}

int ss_comm_choose(ss_comm *comm, ss_transfer *transfer, ss_group group, ss_error *err)
{
    comm->chose_any = true;
    if (transfer->op == SS_ALL_TO_ALL || transfer->op == SS_SENDRECV) {
        double per_peer =
            transfer->bytes / (transfer->op == SS_ALL_TO_ALL ? (double)group.count : 1);
        transfer->algorithm = SS_DIRECT;
        transfer->protocol = per_peer <= LL_SEND_BYTES ? SS_LL : SS_SIMPLE;
    } else {
        SS_TRY(choose_cheapest(comm, transfer, group, err));
    }
    comm->algorithm_was_used |= transfer->algorithm == comm->algorithm;
    if (comm->is_ideal)
        transfer->protocol = SS_ANY_PROTOCOL;
    return SS_OK;
}

int ss_comm_typical(ss_price *out, ss_comm *comm, ss_transfer *transfer, ss_group group,
                    ss_error *err)
{
    ss_footprint footprint;
    SS_TRY(ss_comm_choose(comm, transfer, group, err));
    SS_TRY(typical_footprint(&footprint, comm, transfer, group, err));
    *out = ss_comm_price(comm, transfer, &footprint);
    return SS_OK;
}

int ss_comm_typical_s(double *out_s, ss_comm *comm, ss_transfer transfer, ss_group group,
                      ss_error *err)
{
    ss_pool *pool = comm->tracer.cluster->pool;
    uint64_t key = ss_hash_real(ss_hash(SS_HASH_OF(transfer.op, transfer.is_pair, transfer.halo,
                                                   group.first, group.stride, group.count),
                                        hash_relay(transfer.relay, group.count)),
                                transfer.bytes);
    int64_t index = ss_map_find(&comm->typical_index, key);
    if (index < 0) {
        ss_price price;
        SS_TRY(ss_comm_typical(&price, comm, &transfer, group, err));
        index = ss_map_intern(pool, &comm->typical_index, key, comm->typical_s.count);
        SS_PUSH(pool, comm->typical_s, price.delay_s + price.wire_s);
    }
    *out_s = comm->typical_s.items[index];
    return SS_OK;
}

int ss_comm_alone(ss_price *out, ss_comm *comm, ss_transfer *transfer, ss_group group,
                  ss_error *err)
{
    SS_TRY(ss_comm_choose(comm, transfer, group, err));
    SS_TRY(ss_trace(&comm->tracer, ss_pattern_of(transfer), group, NULL, err));
    *out = ss_comm_price(comm, transfer, &comm->tracer.footprint);
    return SS_OK;
}

int ss_comm_review(const ss_comm *comm, const ss_scenario *scenario, ss_error *err)
{
    static const char *const needs[] = {
        [SS_RING] = "any collective but all_to_all and sendrecv",
        [SS_TREE] = "an all_reduce",
        [SS_NVLS] = "an all_reduce among more than 2 GPUs of one NVSwitch node, Hopper or later",
        [SS_NVLS_TREE] =
            "an all_reduce over NVSwitch nodes, Hopper or later, with more than 2 GPUs each",
        [SS_PAT] = "an all_gather or reduce_scatter with one GPU per node",
    };
    const ss_tracer *tracer = &comm->tracer;
    if (!comm->chose_any)
        return SS_OK;
    if (tracer->order.count > 0 && !tracer->order_was_used)
        return ss_invalid(err, "comm.ring: no ring of this run has %" PRId64 " members in a node",
                          tracer->order.count);
    if (comm->algorithm != SS_ANY_ALGORITHM && !comm->algorithm_was_used)
        return ss_invalid(err, "comm.algorithm %s can be used nowhere in this run: it needs %s",
                          ss_algorithm_name(comm->algorithm), needs[comm->algorithm]);
    if (comm->protocol != SS_ANY_PROTOCOL && comm->is_ideal)
        ss_note(scenario, "comm.protocol has no effect with comm.model ideal");
    else if (comm->protocol != SS_ANY_PROTOCOL && !comm->protocol_was_used)
        return ss_invalid(err,
                          "comm.protocol %s can be used nowhere in this run: only rings and "
                          "trees have a choice, and ll128 needs NVLink",
                          ss_protocol_name(comm->protocol));
    if (tracer->advice != NULL)
        ss_note(scenario, tracer->advice);
    return SS_OK;
}
