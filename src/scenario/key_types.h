/* The types that keys.def names; those of its parts are beside them, in keys/. Only keys.c includes
 * this. */
#ifndef SS_SCENARIO_KEY_TYPES_H
#define SS_SCENARIO_KEY_TYPES_H

#include "scenario/type.h"
#include "scenario/variants.h"

#define WHOLE(low, high) .whole = true, .min = (low), .max = (high)
#define REAL(low, high) .real = true, .min = (low), .max = (high)
#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }
#define VARIANTS(TABLE)             \
    .words = (const char *const[])  \
    {                               \
        TABLE(SS_VARIANT_WORD) NULL \
    }
#define LIST(type, low, high) .items = &(type), .min_items = (low), .max_items = (high)
#define FIELDS(...)              \
    .fields = (const ss_field[]) \
    {                            \
        __VA_ARGS__,             \
        {                        \
            NULL, NULL, false    \
        }                        \
    }
#define REQUIRED(name, type) \
    {                        \
        name, &(type), true  \
    }
#define OPTIONAL(name, type) \
    {                        \
        name, &(type), false \
    }

static const ss_type flag = {.flag = true};
static const ss_type text = {.text = true};
static const ss_type version = {WHOLE(1, 1)};
static const ss_type ranks = {WHOLE(1, SS_MAX_GPUS)};
static const ss_type position = {WHOLE(0, INT32_MAX)};
static const ss_type per_node = {WHOLE(1, SS_MAX_GPUS_PER_NODE)};
static const ss_type nic_count = {WHOLE(0, 4 * SS_MAX_GPUS_PER_NODE)};
static const ss_type width = {WHOLE(1, 1 << 26)};
static const ss_type extent = {WHOLE(1, 1e12)};
static const ss_type few = {WHOLE(0, 1024)};
static const ss_type passes = {WHOLE(1, 65536)};
static const ss_type scale = {WHOLE(0, 14)};
static const ss_type trainers = {WHOLE(-1, SS_MAX_GPUS)};
static const ss_type ratio = {REAL(1, 1e6)};
static const ss_type fraction = {REAL(0, 1)};
static const ss_type speed_factor = {REAL(1e-6, 1)};
static const ss_type multiplier = {REAL(1e-3, 1e3)};
static const ss_type amount = {REAL(0, 1e6)};
static const ss_type bucket_size = {WORDS("megatron", "deepspeed"), REAL(0, 1e9)};
static const ss_type flag_or_ranks = {.flag = true, WHOLE(1, SS_MAX_GPUS)};

/* A bare number below these minimums is taken for one that lacks its unit. */
static const ss_type size = {WHOLE(0, 0x1p53), .unit = SS_BYTES};
static const ss_type capacity = {WHOLE(1e5, 1e18), .unit = SS_BYTES};
static const ss_type rate = {REAL(1e6, 1e21), .unit = SS_BYTES_PER_S};
static const ss_type latency = {REAL(0, 0.1), .unit = SS_SECONDS};
static const ss_type flops_rate = {REAL(1e6, 1e24), .unit = SS_FLOPS};
static const ss_type stop_time = {REAL(0, 1e12), .unit = SS_SECONDS};
static const ss_type period = {REAL(1, 1e12), .unit = SS_SECONDS};
static const ss_type many = {WHOLE(1, 1e18), .unit = SS_MANY};
static const ss_type price = {REAL(1e-9, 1e12)};
static const ss_type flops = {REAL(0, 1e24), .unit = SS_FLOPS};

static const ss_type dimension = {WHOLE(-8, 8)};
static const ss_type shard_counts = {WHOLE(-1, SS_MAX_GPUS), .skips_zero = true, LIST(ranks, 1, 3)};
static const ss_type shard_dims = {WHOLE(-8, 8), LIST(dimension, 1, 3)};

static const ss_type rank_pair = {LIST(position, 2, 2)};
static const ss_type slow_part = {FIELDS(OPTIONAL("gpu", position), OPTIONAL("nic", position),
                                         OPTIONAL("link", rank_pair),
                                         REQUIRED("factor", speed_factor))};
static const ss_type slow_parts = {LIST(slow_part, 0, SS_MAX_LIST)};

static const ss_type comm_model = {WORDS("nccl", "ideal")};
static const ss_type algorithm = {WORDS("auto", "ring", "tree", "nvls", "nvls_tree", "pat")};
static const ss_type protocol = {WORDS("auto", "ll", "ll128", "simple")};
static const ss_type ring = {WORDS("auto", "rank"), LIST(position, 1, SS_MAX_GPUS_PER_NODE)};

#include "scenario/keys/platform_types.h"

static const ss_type model_type = {VARIANTS(SS_MODELS)};
static const ss_type architecture = {
    WORDS("llama", "qwen2", "qwen3", "gemma2", "gemma3", "phi", "phi3", "olmo", "olmo2", "gpt2",
          "gpt_neox", "glm", "glm4", "cohere", "starcoder2", "olmoe", "glm4_moe", "gpt_oss")};
static const ss_type layer_number = {WHOLE(0, SS_MAX_LAYERS - 1)};
static const ss_type layer_numbers = {LIST(layer_number, 0, SS_MAX_LAYERS)};

static const ss_type expert_count = {WHOLE(1, 1 << 20)};
static const ss_type width_or_none = {WHOLE(0, 1 << 26)};
static const ss_type leading_or_listed = {WHOLE(0, SS_MAX_LAYERS),
                                          LIST(layer_number, 0, SS_MAX_LAYERS)};
static const ss_type count_pair = {LIST(expert_count, 2, 2)};
static const ss_type side = {WHOLE(0, 1e12)};
static const ss_type shape = {LIST(side, 0, 8)};
static const ss_type shapes = {LIST(shape, 0, SS_MAX_LIST)};
static const ss_type repeats = {WHOLE(1, SS_MAX_LAYERS)};
static const ss_type unit = {
    LIST(shape, 0, SS_MAX_LIST),
    FIELDS(REQUIRED("params", shapes), OPTIONAL("repeat", repeats), OPTIONAL("flops", flops))};
static const ss_type units = {LIST(unit, 0, SS_MAX_LAYERS)};

#include "scenario/keys/conv_types.h"

#include "scenario/keys/tables_types.h"

#include "scenario/keys/train_types.h"

const char *const ss_collective_names[] = {"all_reduce", "all_gather", "reduce_scatter",
                                           "all_to_all", "broadcast",  "reduce",
                                           "sendrecv",   NULL};
static const ss_type collective = {.words = ss_collective_names};
static const ss_type group = {WORDS("all", "shard", "replica")};

static const ss_type tensor_shape = {LIST(extent, 1, 8)};
static const ss_type mesh = {LIST(ranks, 1, 8)};
static const ss_type layouts = {LIST(text, 1, 256)};
static const ss_type operators = {LIST(layouts, 0, 1024)};
static const ss_type planner = {WORDS("optimal", "colossalai", "dtensor")};

#endif
