/* torchtitan's fields as our keys, where the rows of src/data/launchers/torchtitan.json do not do.
 */
#include "scenario/runs/programs.h"

#include "io/shipped.h"
#include "io/text.h"

#include <math.h>

#define SHARDS "parallelism.data_parallel_shard_degree"
#define PIPELINE(name) "parallelism.pipeline_parallel_" name
#define FLOAT8(name) "quantize.linear.float8." name

/* Llama's shape, from the arguments that a log prints. */
static void map_model_args(ss_config *config)
{
    double hidden = ss_config_count(config, "model_args.dim");
    double heads = ss_config_count(config, "model_args.n_heads");
    double multiple = ss_config_count(config, "model_args.multiple_of");
    double multiplier = ss_config_number(config, "model_args.ffn_dim_multiplier");
    double ffn = floor(floor(8 * hidden / 3) * (isnan(multiplier) ? 1 : multiplier));
    const char *from = "model.flavor";
    ss_config_put_word(config, "model.type", "transformer", from);
    ss_config_put_number(config, "model.layers", ss_config_count(config, "model_args.n_layers"),
                         from);
    ss_config_put_number(config, "model.hidden", hidden, from);
    ss_config_put_number(config, "model.heads", heads, from);
    ss_config_put_number(config, "model.kv_heads",
                         ss_config_count_or(config, "model_args.n_kv_heads", heads), from);
    ss_config_put_number(config, "model.ffn", ceil(ffn / multiple) * multiple, from);
    ss_config_put_number(config, "model.vocab", ss_config_count(config, "model_args.vocab_size"),
                         from);
    ss_config_put_flag(config, "model.gated_mlp", true, from);
}

/* Returns the model's layers, or NAN. */
static double map_model(ss_config *config)
{
    const char *name = ss_config_text(config, "model.name");
    const char *flavor = ss_config_text(config, "model.flavor");
    if (flavor[0] == '\0')
        return NAN;
    const char *ours = cJSON_GetStringValue(cJSON_GetObjectItem(
        ss_json_get(config->table, "models"), ss_format(config->pool, "%s %s", name, flavor)));
    const cJSON *shipped =
        ours ? ss_shipped_json(ss_format(config->pool, "src/data/models/%s.json", ours)) : NULL;
    double layers = ss_json_real(shipped, "layers", NAN);
    if (shipped != NULL) {
        ss_real_run_forget(config->run, "model");
        ss_config_put_word(config, "model.base", ours, "model.flavor");
        double logged = ss_config_count_or(config, "model_args.n_layers", layers);
        if (logged != layers)
            ss_config_put_number(config, "model.layers", logged, "model_args.n_layers");
        return logged;
    }
    if (ss_config_has(config, "model_args.multiple_of") && ss_starts_with(name, "llama") &&
        !ss_starts_with(name, "llama4")) {
        ss_real_run_forget(config->run, "model");
        map_model_args(config);
    } else {
        config->run->unknown_model = ss_format(config->pool, "%.60s %.60s", name, flavor);
    }
    return ss_config_count(config, "model_args.n_layers");
}

/* Returns the data-parallel ranks, or NAN. */
static double map_mesh(ss_config *config)
{
    double replicas = ss_config_count(config, "parallelism.data_parallel_replicate_degree");
    double shards = ss_config_number(config, SHARDS) == -1 ? NAN : ss_config_count(config, SHARDS);
    double cp = ss_config_count(config, "parallelism.context_parallel_degree");
    double gpus = replicas * shards * cp * ss_config_count(config, PIPELINE("degree")) *
                  ss_config_count(config, "parallelism.tensor_parallel_degree");
    double nodes = ss_config_count_or(config, "nnodes", ss_config_count(config, "nodes"));
    double per_node = ss_config_is(config, "nproc_per_node", "gpu")
                          ? NAN
                          : ss_config_count(config, "nproc_per_node");
    double launched = ss_config_count_or(config, "world_size", nodes * per_node);
    ss_config_put_number(config, "gpus", isnan(gpus) ? launched : gpus, SHARDS);
    if (!isnan(gpus + launched) && gpus != launched)
        ss_real_run_warn(config->run, "%s: the degrees make %g GPUs, but %g were started",
                         config->label, gpus, launched);
    if (ss_config_is(config, "training.data_parallel_type", "ddp") ||
        (replicas > 1 && shards == 1 && cp == 1))
        ss_config_put_sharding(config, "ddp", 1, NAN, SHARDS);
    else if (ss_config_has(config, SHARDS) || config->has_defaults)
        ss_config_put_sharding(config, "fsdp2", shards,
                               ss_config_number(config, SHARDS) == -1 ? replicas : NAN, SHARDS);
    else if (ss_config_has(config, "training.data_parallel_type"))
        ss_config_put_sharding(config, "fsdp2", NAN, NAN, SHARDS);
    return replicas * shards;
}

static void map_stages(ss_config *config, double pp, double layers)
{
    double front = ss_config_number(config, PIPELINE("first_stage_less_layers"));
    double back = ss_config_number(config, PIPELINE("last_stage_less_layers"));
    ss_texts splits = ss_config_list(config, PIPELINE("split_points"));
    if (splits.count == 0 && front == back && (front == 0 || front == 1))
        ss_config_put_flag(config, "train.embeddings_as_layers", front == 1, PIPELINE("degree"));
    else if (splits.count > 0 || !isnan(front + back))
        ss_config_lacks(config, splits.count > 0 ? PIPELINE("split_points")
                                : front != 1     ? PIPELINE("first_stage_less_layers")
                                                 : PIPELINE("last_stage_less_layers"));
    const char *name = ss_config_text(config, PIPELINE("schedule"));
    const cJSON *row = cJSON_GetObjectItem(ss_json_get(config->table, "schedules"), name);
    if (row == NULL && name[0] != '\0')
        ss_config_lacks(config, PIPELINE("schedule"));
    ss_config_put(config, "train.schedule", ss_json_get(row, "schedule"), PIPELINE("schedule"));
    double stages =
        splits.count > 0 ? (double)splits.count + 1 : pp * ss_json_real(row, "chunks", NAN);
    if (ss_config_value(config, PIPELINE("layers_per_stage")) != NULL)
        stages =
            ceil((layers + front + back) / ss_config_count(config, PIPELINE("layers_per_stage")));
    stages = ss_config_count_or(config, "pipeline_stages", stages);
    if (fmod(stages, pp) == 0)
        ss_config_put_number(config, "train.virtual_stages", stages / pp, PIPELINE("schedule"));
    else if (row != NULL)
        ss_add_once(config->pool, &config->run->open_keys, "train.virtual_stages");
}

/* A pipeline cuts the local batch into micro-batches. */
static void map_batch(ss_config *config, double pp, double data_ranks)
{
    const char *local_name = "training.local_batch_size",
               *global_name = "training.global_batch_size";
    double local = ss_config_count(config, local_name), micro = local;
    if (pp > 1 && ss_config_value(config, PIPELINE("microbatches")) != NULL)
        micro = local / ss_config_count(config, PIPELINE("microbatches"));
    else if (pp > 1)
        micro = ss_config_count(config, PIPELINE("microbatch_size"));
    ss_config_put_number(config, "train.micro_batch", micro, local_name);
    double global = ss_config_number(config, global_name);
    if (global < 0)
        ss_config_put_number(config, "train.grad_accum", local / micro, local_name);
    else
        ss_config_put_number(config, "train.global_batch", global, global_name);
    if (pp > 1 && global > local * data_ranks)
        ss_real_run_warn(
            config->run,
            "%s: torchtitan drains the pipeline after each local batch, and simshard only "
            "after the global batch, so the real step is longer",
            config->label);
}

static void map_recompute(ss_config *config)
{
    const char *mode = "activation_checkpoint.mode";
    const char *option = "activation_checkpoint.selective_ac_option";
    bool has_option = ss_config_value(config, option) != NULL;
    if (!ss_config_is(config, mode, "selective"))
        ss_config_put(config, "train.recompute", ss_config_value(config, mode), mode);
    else if (ss_config_is(config, option, "op"))
        ss_config_put_word(config, "train.recompute", "op", option);
    else if (has_option)
        ss_config_put_number(config, "train.recompute", 1 / ss_config_count(config, option),
                             option);
    else
        config->run->recomputes_selectively = true;
}

static void map_fp8(ss_config *config)
{
    bool is_fp8 = ss_config_is_on(config, "float8.enable_float8_linear");
    ss_texts converters = ss_config_list(config, "model.converters");
    for (int64_t i = 0; i < converters.count; i++) {
        const char *name = converters.items[i];
        if (ss_ends_with(name, "float8") && strstr(name, "grouped") == NULL)
            is_fp8 = true;
        else
            ss_real_run_warn(config->run,
                             "%s: cannot be simulated, and is left out: the converter %.60s",
                             config->label, name);
    }
    if (is_fp8 || config->has_defaults)
        ss_config_put_flag(config, "train.fp8", is_fp8, "model.converters");
    if (is_fp8 && ss_config_is_on(config, FLOAT8("enable_fsdp_float8_all_gather")))
        ss_config_put_flag(config, "train.fp8_gather", true,
                           FLOAT8("enable_fsdp_float8_all_gather"));
    if (!is_fp8) {
        ss_config_pass_over(config, "float8.*");
        ss_config_pass_over(config, "quantize.*");
    }
}

static void map_compile(ss_config *config)
{
    ss_texts components = ss_config_list(config, "compile.components");
    if (!ss_config_is_on(config, "compile.enable") || !ss_config_has(config, "compile.components"))
        return;
    bool has_model = ss_contains(&components, "model"), has_loss = ss_contains(&components, "loss");
    ss_config_put_flag(config, "train.compile", has_model, "compile.components");
    if (has_model != has_loss)
        ss_config_put_flag(config, "train.fused_loss", has_loss, "compile.components");
}

void ss_map_torchtitan(ss_config *config)
{
    ss_config_put_word(config, "train.framework", "torchtitan", "");
    double layers = map_model(config), data_ranks = map_mesh(config);
    double pp = ss_config_count(config, PIPELINE("degree"));
    if (pp > 1)
        map_stages(config, pp, layers);
    else
        ss_config_pass_over(config, PIPELINE("*"));
    map_batch(config, pp, data_ranks);
    map_recompute(config);
    map_fp8(config);
    map_compile(config);
    if (ss_config_has(config, "optimizer.fused"))
        ss_config_put_word(config, "optimizer.implementation",
                           ss_config_is_on(config, "optimizer.fused") ? "fused" : "foreach",
                           "optimizer.fused");
    ss_config_pass_over(config, "model_args.*");
    if (ss_config_has(config, "job.config_file") && !config->has_defaults)
        ss_real_run_warn(config->run,
                         "%s: these flags only override a TOML file; import it before them",
                         config->label);
}
