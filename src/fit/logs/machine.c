/* The machine that a run was on: its GPU, and which of its hosts form one node. */
#include "fit/logs/run.h"

#include "base/checked.h"
#include "fit/logs/device_name.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

/* Below every base, so that the log gives only what the platform and the options leave open. */
enum { LOG_LAYER = SS_LAYER_DEFAULT / 2, MOST_GPUS_IN_A_HOST = 16 };

static int fill(ss_scenario *scenario, const char *path, cJSON *value, ss_error *err)
{
    return ss_scenario_set(scenario, path, ss_json_own(scenario->pool, value),
                           (ss_origin){LOG_LAYER, ""}, err);
}

static int resolve_copy(ss_scenario *out, const ss_scenario *scenario, ss_error *err)
{
    ss_scenario_fork(out, scenario->pool, scenario);
    out->workload = SS_COLLECTIVE;
    return ss_scenario_resolve_platform(out, err);
}

static const char *describe_gpu(const ss_scenario *resolved)
{
    return ss_format(resolved->pool, "%s (%s, intra %s)", ss_text(resolved, SS_KEY_GPU),
                     ss_human(ss_real(resolved, SS_KEY_GPU_MEMORY), SS_BYTES).text,
                     ss_text(resolved, SS_KEY_INTRA));
}

static int assume_gpu(ss_log_run *log, const ss_named_device *device, ss_error *err)
{
    ss_scenario resolved;
    SS_TRY(fill(&log->scenario, "platform", cJSON_Duplicate(device->keys, true), err));
    SS_TRY(resolve_copy(&resolved, &log->scenario, err));
    SS_LOG_REMARK(
        log, "assumed the GPU %s for \"%.60s\"%s", describe_gpu(&resolved), log->run->device,
        device->is_exact
            ? ""
            : "; warning: that is only the nearest known one, so check gpu_flops and gpu_memory");
    return SS_OK;
}

static int compare_gpus(const ss_log_run *log, const ss_named_device *device,
                        const ss_scenario *given, ss_error *err)
{
    ss_scenario keys, logged;
    ss_scenario_init(&keys, given->pool, given->catalog);
    SS_TRY(fill(&keys, "platform", cJSON_Duplicate(device->keys, true), err));
    SS_TRY(resolve_copy(&logged, &keys, err));
    double memory_ratio = ss_real(given, SS_KEY_GPU_MEMORY) / ss_real(&logged, SS_KEY_GPU_MEMORY);
    /* A name does not show bridges between cards, or a board without a switch. */
    bool may_be_wired_so = ss_is(given, SS_KEY_INTRA, ss_text(&logged, SS_KEY_INTRA)) ||
                           ss_is(given, SS_KEY_INTRA, "mesh") ||
                           ss_is(given, SS_KEY_INTRA, "links");
    if (!ss_is(given, SS_KEY_GPU, device->gpu) || fabs(memory_ratio - 1) > 0.1 || !may_be_wired_so)
        SS_LOG_REMARK(log, "warning: measured on the GPU %s, but the platform has %s",
                      describe_gpu(&logged), describe_gpu(given));
    return SS_OK;
}

static bool lists_nodes(const ss_scenario *resolved)
{
    return cJSON_GetArraySize(ss_value(resolved, SS_KEY_NODES)) > 0;
}

static int find_gpu(ss_log_run *log, ss_error *err)
{
    const ss_nccl_run *run = log->run;
    ss_scenario given;
    SS_TRY(resolve_copy(&given, &log->scenario, err));
    if (given.platform_source != NULL && given.platform_source->xml != NULL)
        return SS_OK;
    if (lists_nodes(&given)) { /* the log's device is that of its first rank */
        ss_machine machine;
        SS_TRY(ss_machine_read(&machine, &given, err));
        given = *machine.types->keys;
    } else if (run->other_device != NULL) {
        SS_LOG_REMARK(log,
                      "warning: a run mixes \"%.60s\" with \"%.60s\", but the description has one "
                      "GPU; platform.nodes can give it more",
                      run->device, run->other_device);
    }
    ss_named_device device = ss_read_device_name(log->all->pool, run->device);
    bool has_gpu = ss_given(&given, SS_KEY_GPU);
    if (device.gpu != NULL)
        return has_gpu ? compare_gpus(log, &device, &given, err) : assume_gpu(log, &device, err);
    const char *doubt =
        run->device[0] == '\0'
            ? "the log does not name its GPU"
            : ss_format(log->all->pool, "\"%.60s\" is not a known GPU", run->device);
    if (has_gpu)
        SS_LOG_REMARK(log, "%s; assumed the GPU %s", doubt, describe_gpu(&given));
    else if (log->all->platform == NULL && log->all->sets.count == 0)
        return ss_invalid(
            err, "%s; give --platform, or --set gpu=NAME with the nearest of `simshard list gpus`",
            doubt);
    else
        SS_LOG_REMARK(log, "%s; assumed only the rates that were given", doubt);
    return SS_OK;
}

static const cJSON *facts_of(const ss_scenario *resolved)
{
    const char *gpu = ss_text(resolved, SS_KEY_GPU);
    return gpu != NULL ? ss_gpu_facts(gpu) : NULL;
}

static bool says_mnnvl(const ss_nccl_run *run, const char *value)
{
    return ss_nccl_variable_is(&run->environment, "NCCL_MNNVL_ENABLE", value) != NULL;
}

/* Whether NVLink joins a run's hosts, where no description says. If NICs are given, the rate must
 * show it. */
static bool spans_rack(const ss_nccl_run *run, const ss_scenario *resolved)
{
    if (run->nodes < 2 || says_mnnvl(run, "0"))
        return false;
    const ss_timing *last = SS_LAST(run->timings);
    return says_mnnvl(run, "1") || (ss_json_get(facts_of(resolved), "gpus_per_rack") != NULL &&
                                    (!ss_given(resolved, SS_KEY_NIC_BANDWIDTH) ||
                                     run->shape.bus_factor * last->bytes / last->time_s >
                                         ss_real(resolved, SS_KEY_INTRA_BANDWIDTH) / 2));
}

/* The fullest node of all the file's runs, or 0 if none lists its ranks. */
static int64_t logged_node_size(const ss_nccl_runs *runs, const ss_scenario *resolved)
{
    int64_t size = 0;
    for (const ss_nccl_run *run = runs->items; run < runs->items + runs->count; run++) {
        int64_t domain = run->domain_ranks > 0 ? run->domain_ranks : run->ranks;
        size = ss_max(size, spans_rack(run, resolved)
                                ? ss_json_int(facts_of(resolved), "gpus_per_rack", domain)
                                : run->ranks_per_node);
    }
    return size;
}

/* A node is an NVLink domain, which in a rack such as NVL72 is many hosts. */
static int64_t hosts_per_node(const ss_nccl_run *run, const ss_scenario *resolved,
                              int64_t node_size)
{
    if (says_mnnvl(run, "0"))
        return 1;
    if (run->domain_ranks > 0)
        return ss_max(1, ss_min(run->domain_ranks, node_size) / run->ranks_per_node);
    bool is_rack = node_size > MOST_GPUS_IN_A_HOST || says_mnnvl(run, "1");
    int64_t host_size = ss_json_int(facts_of(resolved), "gpus_per_host", is_rack ? 0 : node_size);
    return ss_max(1, node_size / ss_max(host_size, run->ranks_per_node));
}

static int place_listed_ranks(ss_log_run *log, const ss_scenario *resolved, int64_t node_size,
                              ss_error *err)
{
    const ss_nccl_run *run = log->run;
    if (ss_ceil_div(run->ranks, run->ranks_per_node) != run->nodes)
        return ss_invalid(err,
                          "the run's %" PRId64 " ranks are spread unevenly over %" PRId64
                          " nodes; expected as many on each",
                          run->ranks, run->nodes);
    int64_t nodes = ss_ceil_div(run->nodes, hosts_per_node(run, resolved, node_size));
    int64_t hosts = ss_ceil_div(run->nodes, nodes), per_node = hosts * run->ranks_per_node;
    if (hosts > 1)
        SS_LOG_REMARK(log,
                      "took %" PRId64
                      " hosts for one node, since they share an NVLink domain; if NICs "
                      "join them, give --set gpus_per_node=%" PRId64,
                      hosts, run->ranks_per_node);
    if (ss_given(resolved, SS_KEY_RANKS_PER_NODE) &&
        ss_int(resolved, SS_KEY_RANKS_PER_NODE) != per_node)
        SS_LOG_REMARK(log, "warning: its list of ranks wins over --set %s", "ranks_per_node");
    return ss_log_set(&log->scenario, "ranks_per_node", cJSON_CreateNumber((double)per_node), err);
}

/* Unequal nodes hold unequal numbers of ranks, so the log must have as many hosts as those fill. */
static int place_on_unequal_nodes(ss_log_run *log, const ss_machine *machine, ss_error *err)
{
    const ss_nccl_run *run = log->run;
    int64_t nodes = 0, left = run->ranks;
    SS_EACH_NODE_TYPE (type, machine) {
        int64_t each = ss_min(type->gpus_per_node, run->ranks_per_node);
        int64_t filled = ss_min(ss_ceil_div(left, each), type->count > 0 ? type->count : left);
        nodes += filled;
        left = ss_max(0, left - filled * each);
    }
    if (left > 0 || nodes != run->nodes)
        return ss_invalid(err,
                          "the run's %" PRId64 " ranks lie on %" PRId64 " nodes, which is not how "
                          "they fill platform.nodes; list the run's nodes there, in rank order",
                          run->ranks, run->nodes);
    return ss_log_set(&log->scenario, "ranks_per_node",
                      cJSON_CreateNumber((double)run->ranks_per_node), err);
}

static bool has_equal_sizes(const ss_machine *machine)
{
    SS_EACH_NODE_TYPE (type, machine)
        if (type->gpus_per_node != machine->types->gpus_per_node)
            return false;
    return true;
}

int ss_log_find_machine(ss_log_run *log, ss_error *err)
{
    ss_scenario *scenario = &log->scenario, resolved;
    SS_TRY(ss_apply_sets(scenario, log->all->platform, &log->all->sets, err));
    SS_TRY(find_gpu(log, err));
    SS_TRY(ss_log_set(scenario, "gpus", cJSON_CreateNumber((double)log->ranks), err));
    SS_TRY(resolve_copy(&resolved, scenario, err));
    if (resolved.platform_source != NULL && resolved.platform_source->xml != NULL)
        return SS_OK; /* which is refused later */
    int64_t logged_size = logged_node_size(log->runs, &resolved);
    if (log->all->platform == NULL && logged_size > 0 &&
        !ss_given(&resolved, SS_KEY_GPUS_PER_NODE)) {
        SS_TRY(
            fill(scenario, "platform.gpus_per_node", cJSON_CreateNumber((double)logged_size), err));
        SS_TRY(resolve_copy(&resolved, scenario, err));
    }
    ss_machine machine;
    SS_TRY(ss_machine_read(&machine, &resolved, err));
    if (log->ranks == log->run->ranks)
        return has_equal_sizes(&machine)
                   ? place_listed_ranks(log, &resolved, machine.types[0].gpus_per_node, err)
                   : place_on_unequal_nodes(log, &machine, err);
    if (!ss_given(&resolved, SS_KEY_RANKS_PER_NODE) && has_equal_sizes(&machine))
        SS_LOG_REMARK(log,
                      "assumed that the %" PRId64 " ranks fill nodes of %" PRId64
                      " GPUs; if not, give --set ranks_per_node=N",
                      log->ranks, machine.types[0].gpus_per_node);
    return SS_OK;
}
