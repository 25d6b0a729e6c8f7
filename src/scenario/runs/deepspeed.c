/* DeepSpeed's fields as our keys, where the rows of src/data/launchers/deepspeed.json do not do. */
#include "scenario/runs/programs.h"

#include "io/text.h"

#include <math.h>

#define ZERO(name) "zero_optimization." name

static void map_offload(ss_config *config, double stage, const char *optimizer_device,
                        const char *param_device)
{
    bool moves_optimizer = ss_config_is_on(config, optimizer_device) && stage != 0;
    bool moves_weights = ss_config_is_on(config, param_device) && stage == 3;
    if (moves_optimizer)
        ss_config_put_word(config, "train.offload", moves_weights ? "all" : "optimizer",
                           optimizer_device);
    else if (moves_weights)
        ss_config_lacks(config, param_device);
    else if (ss_config_has(config, optimizer_device))
        ss_config_put_word(config, "train.offload", "none", optimizer_device);
    if (moves_optimizer && (ss_config_is(config, optimizer_device, "nvme") ||
                            ss_config_is(config, param_device, "nvme")))
        ss_real_run_warn(config->run,
                         "%s: offloading to nvme cannot be simulated; host memory stands in for it",
                         config->label);
}

void ss_map_zero(ss_config *config, const char *stage_name, const char *optimizer_device,
                 const char *param_device)
{
    static const char *const kinds[] = {"ddp", "zero1", "zero2", "zero3"};
    double stage = ss_config_number(config, stage_name);
    if (stage == 0 || stage == 1 || stage == 2 || stage == 3)
        ss_config_put_sharding(config, kinds[(int)stage], stage < 2 ? 1 : NAN, 1, stage_name);
    else if (!isnan(stage))
        ss_config_lacks(config, stage_name);
    map_offload(config, stage, optimizer_device, param_device);
}

/* DeepSpeed's own defaults give way to what an accelerate file has said. */
static bool is_open(const ss_config *config, ss_key key)
{
    return ss_value(&config->run->scenario, key) == NULL;
}

static void map_stage(ss_config *config)
{
    const char *optimizer = ss_config_has(config, ZERO("cpu_offload"))
                                ? ZERO("cpu_offload")
                                : ZERO("offload_optimizer.device");
    const char *param = ss_config_has(config, ZERO("cpu_offload_params"))
                            ? ZERO("cpu_offload_params")
                            : ZERO("offload_param.device");
    if (ss_config_is_on(config, "zero_optimization")) /* once a switch for stage 1 */
        ss_config_put_sharding(config, "zero1", 1, NAN, "zero_optimization");
    else if (ss_config_has(config, ZERO("stage")) || is_open(config, SS_KEY_DP))
        ss_map_zero(config, ZERO("stage"), optimizer, param);
    double stage = ss_config_number(config, ZERO("stage"));
    double group = ss_config_number(config, ZERO("mics_shard_size"));
    if (stage == 3 && group > 0)
        ss_config_put_sharding(config, "zero3", group, NAN, ZERO("mics_shard_size"));
    if (stage != 3)
        ss_config_pass_over(config, ZERO("stage3_*"));
    if (stage == 0)
        ss_config_pass_over(config, ZERO("*"));
    else if (ss_config_has(config, ZERO("reduce_bucket_size"))) /* of 16-bit elements */
        ss_config_put_number(config, "train.bucket_cap_mb",
                             ss_config_number(config, ZERO("reduce_bucket_size")) * 2 / 0x1p20,
                             ZERO("reduce_bucket_size"));
    const cJSON *overlaps = ss_config_value(config, ZERO("overlap_comm"));
    if (stage == 1 || stage == 2)
        ss_config_put(config, "train.overlap_grad_reduce", overlaps, ZERO("overlap_comm"));
    else if (stage == 3 && cJSON_IsFalse(overlaps))
        ss_config_lacks(config, ZERO("overlap_comm"));
}

static void map_precision(ss_config *config)
{
    bool is_bf16 = ss_config_is_on(config, "bf16.enabled");
    bool is_fp16 = ss_config_is_on(config, "fp16.enabled");
    bool is_auto = ss_config_value(config, "bf16.enabled") == NULL ||
                   ss_config_value(config, "fp16.enabled") == NULL;
    if (is_bf16 || is_fp16)
        ss_config_put_word(config, "train.param_dtype", is_bf16 ? "bf16" : "fp16", "bf16.enabled");
    else if (is_auto)
        ss_add_once(config->pool, &config->run->open_keys, "train.param_dtype");
    else if (is_open(config, SS_KEY_PARAM_DTYPE))
        ss_config_put_word(config, "train.param_dtype", "fp32", "bf16.enabled");
    if (ss_is(&config->run->scenario, SS_KEY_PARAM_DTYPE, "fp32") &&
        is_open(config, SS_KEY_REDUCE_DTYPE))
        ss_config_put_word(config, "train.reduce_dtype", "fp32", "bf16.enabled");
}

/* Of the three sizes any two give the third; with only one, DeepSpeed does not accumulate. */
static void map_batch(ss_config *config)
{
    const char *steps = "gradient_accumulation_steps";
    int sizes = ss_config_has(config, "train_batch_size") +
                ss_config_has(config, "train_micro_batch_size_per_gpu");
    if (!ss_config_has(config, steps) && sizes == 1 && is_open(config, SS_KEY_GRAD_ACCUM))
        ss_config_put_number(config, "train.grad_accum", 1, steps);
    if (is_open(config, SS_KEY_GLOBAL_BATCH))
        ss_add_once(config->pool, &config->run->open_keys, "train.grad_accum");
}

void ss_map_deepspeed(ss_config *config)
{
    if (!ss_is(&config->run->scenario, SS_KEY_FRAMEWORK, "megatron-legacy"))
        ss_config_put_word(config, "train.framework", "deepspeed", "");
    map_stage(config);
    map_precision(config);
    map_batch(config);
    double clipping = ss_config_number(config, "gradient_clipping");
    if (!isnan(clipping) ||
        (!ss_config_has(config, "gradient_clipping") && is_open(config, SS_KEY_CLIP_GRAD_NORM)))
        ss_config_put_flag(config, "train.clip_grad_norm", clipping > 0, "gradient_clipping");
    if (ss_config_is_on(config, "tensor_parallel.autotp_size"))
        ss_config_put_number(config, "tp", ss_config_count(config, "tensor_parallel.autotp_size"),
                             "tensor_parallel.autotp_size");
}
