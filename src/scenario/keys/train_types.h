/* The types that train.def names. A part of key_types.h, whose macros it uses. */
static const ss_type framework = {WORDS("pytorch", "torchtitan", "llm-foundry", "fms-fsdp",
                                        "megatron-core", "megatron-legacy", "nanotron", "maxtext",
                                        "transformers", "deepspeed")};
static const ss_type dp = {VARIANTS(SS_DATA_PARALLELISMS)};
static const ss_type schedule = {VARIANTS(SS_SCHEDULES)};
static const ss_type dtype = {WORDS("fp64", "fp32", "fp16", "bf16", "fp8")};
static const ss_type state_dtype = {WORDS("fp64", "fp32", "fp16", "bf16", "fp8", "int8")};
static const ss_type frozen_dtype = {WORDS("fp64", "fp32", "fp16", "bf16", "fp8", "int8", "nf4")};
static const ss_type lora_targets = {WORDS("qv", "attention", "all")};
static const ss_type offload = {WORDS("none", "optimizer", "all")};
static const ss_type attention = {WORDS("flash1", "flash2", "flash3", "cudnn")};
static const ss_type fusion = {WORDS("none", "norms", "all")};
static const ss_type graphs = {.flag = true, WORDS("attention")};
static const ss_type implementation = {WORDS("foreach", "fused")};
static const ss_type accumulate = {WORDS("sync", "no_sync", "no_all_reduce")};
static const ss_type prefetch = {WORDS("pre", "post", "none")};
static const ss_type module = {WORDS("norm", "moe_act", "mla_up", "mlp", "moe", "attention")};
static const ss_type recompute = {WORDS("none", "full", "attention", "op", "save_qkv"), REAL(0, 1),
                                  LIST(module, 0, 6)};
static const ss_type dispatcher = {VARIANTS(SS_DISPATCHERS)};
static const ss_type routing = {WORDS("uniform", "round_robin"), REAL(1, SS_MAX_GPUS)};
static const ss_type capacity_factor = {REAL(1e-3, 1e6)};

static const ss_type optimizer = {VARIANTS(SS_OPTIMIZERS)};
static const ss_type block_side = {WORDS("inf"), WHOLE(1, 1e12)};
static const ss_type grafting = {WORDS("none", "sgd", "adam")};
static const ss_type distributor = {WORDS("auto", "hybrid")};
static const ss_type assignment = {WORDS("default", "replicate", "round_robin")};
static const ss_type coefficient = {REAL(-1e18, 1e18)};
static const ss_type balance = {WORDS("memory", "time"), LIST(coefficient, 1, 8)};
