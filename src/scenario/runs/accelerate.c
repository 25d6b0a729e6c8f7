/* accelerate's fields as our keys, where the rows of src/data/launchers/accelerate.json do not do.
 */
#include "scenario/runs/programs.h"

#include "io/text.h"

#include <math.h>

#define FSDP(name) "fsdp_config.fsdp_" name
#define DEEPSPEED(name) "deepspeed_config." name
#define DEGREE(name) "parallelism_config.parallelism_config_" name "_size"

/* In the order of PyTorch's numbers for them, from 1, which older files have. */
static const struct strategy {
    const char *name;
    enum { OVER_ALL, OVER_NODE, OVER_NONE } shards;
    bool reshards;
} strategies[] = {{"FULL_SHARD", OVER_ALL, true},
                  {"SHARD_GRAD_OP", OVER_ALL, false},
                  {"NO_SHARD", OVER_NONE, true},
                  {"HYBRID_SHARD", OVER_NODE, true},
                  {"HYBRID_SHARD_ZERO2", OVER_NODE, false}};

static const struct strategy *strategy_in(ss_config *config, const char *name)
{
    for (int i = 0; i < SS_COUNT(strategies); i++)
        if (ss_config_is(config, name, strategies[i].name) ||
            ss_config_is(config, name, ss_exact(i + 1).text))
            return &strategies[i];
    const cJSON *value = ss_config_value(config, name);
    if (value != NULL && !ss_config_is(config, name, "true") &&
        !ss_config_is(config, name, "false"))
        ss_config_lacks(config, name);
    return NULL;
}

static void map_fsdp(ss_config *config, double per_node)
{
    const char *reshard = FSDP("reshard_after_forward");
    const char *dp = ss_config_count(config, FSDP("version")) == 2 ? "fsdp2" : "fsdp1";
    const struct strategy *older = strategy_in(config, FSDP("sharding_strategy"));
    const struct strategy *strategy = strategy_in(config, reshard);
    if (strategy == NULL)
        strategy = older != NULL ? older : &strategies[0];
    double shards = strategy->shards == OVER_NONE   ? 1
                    : strategy->shards == OVER_NODE ? per_node
                                                    : NAN;
    ss_config_put_sharding(config, dp, ss_config_count_or(config, DEGREE("dp_shard"), shards),
                           ss_config_count(config, DEGREE("dp_replicate")), FSDP("version"));
    if (ss_config_is(config, reshard, "true") || ss_config_is(config, reshard, "false"))
        ss_config_put_flag(config, "train.reshard_after_forward", ss_config_is_on(config, reshard),
                           reshard);
    else if (!strategy->reshards)
        ss_config_put_flag(config, "train.reshard_after_forward", false, reshard);
}

static void map_deepspeed(ss_config *config)
{
    ss_config_put_word(config, "train.framework", "deepspeed", "distributed_type");
    ss_map_zero(config, DEEPSPEED("zero_stage"), DEEPSPEED("offload_optimizer_device"),
                DEEPSPEED("offload_param_device"));
    ss_config_put_number(config, "train.grad_accum",
                         ss_config_count(config, DEEPSPEED("gradient_accumulation_steps")),
                         DEEPSPEED("gradient_accumulation_steps"));
    if (ss_config_value(config, DEEPSPEED("gradient_clipping")) != NULL)
        ss_config_put_flag(config, "train.clip_grad_norm",
                           ss_config_is_on(config, DEEPSPEED("gradient_clipping")),
                           DEEPSPEED("gradient_clipping"));
    if (ss_config_is_on(config, DEEPSPEED("deepspeed_config_file")))
        config->run->wanted_file = ss_config_text(config, DEEPSPEED("deepspeed_config_file"));
}

static void map_precision(ss_config *config, bool is_fsdp)
{
    const char *name = "mixed_precision";
    if (ss_config_value(config, name) == NULL) {
        ss_add_once(config->pool, &config->run->open_keys, "train.param_dtype");
        return;
    }
    bool is_fp8 = ss_config_is(config, name, "fp8");
    const char *dtype = is_fp8                          ? "bf16"
                        : ss_config_is_on(config, name) ? ss_config_text(config, name)
                                                        : "fp32";
    ss_config_put_word(config, "train.param_dtype", dtype, name);
    if (is_fsdp)
        ss_config_put_word(config, "train.reduce_dtype", dtype, name);
    if (is_fp8)
        ss_config_put_flag(config, "train.fp8", true, name);
    else
        ss_config_pass_over(config, "fp8_config.*");
}

void ss_map_accelerate(ss_config *config)
{
    const char *type = "distributed_type";
    double nodes = ss_config_count(config, "num_machines");
    double per_node = ss_config_count(config, "num_processes") / nodes;
    if (per_node != floor(per_node))
        per_node = NAN;
    if (nodes > 1)
        ss_config_put_number(config, "ranks_per_node", per_node, "num_machines");
    if (nodes > 1 && per_node == 1)
        ss_real_run_warn(
            config->run,
            "%s: this is one GPU on each machine, since num_processes counts all machines",
            config->label);
    bool is_fsdp = ss_config_is(config, type, "FSDP");
    if (is_fsdp)
        map_fsdp(config, per_node);
    else if (ss_config_is(config, type, "DEEPSPEED"))
        map_deepspeed(config);
    else if (ss_config_value(config, type) == NULL)
        ss_real_run_warn(config->run, "%s: it has no distributed_type", config->label);
    else if (ss_config_is(config, type, "MULTI_GPU") || !ss_config_is_on(config, type))
        ss_config_put_sharding(config, "ddp", 1, NAN, type);
    else
        ss_config_lacks(config, type);
    map_precision(config, is_fsdp);
}
