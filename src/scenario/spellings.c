#include "scenario/spellings.h"

#include "io/text.h"

#include <string.h>

/* A row holds for every key that has `word` among its choices. */
typedef struct {
    const char *word;
    const char *typed[8];
    const char *advice; /* NULL if those typed simply mean `word` */
} spelling;

static const spelling words_of_others[] = {
    {"fp64", {"float64", "double", "f64"}, NULL},
    {"fp32", {"float32", "float", "f32"}, NULL},
    {"fp16", {"float16", "half", "f16"}, NULL},
    {"bf16", {"bfloat16"}, NULL},
    {"fp8", {"float8", "float8_e4m3fn", "float8_e5m2", "e4m3", "e5m2"}, NULL},
    {"all_reduce", {"allreduce"}, NULL},
    {"all_gather", {"allgather"}, NULL},
    {"reduce_scatter", {"reducescatter"}, NULL},
    {"all_to_all", {"alltoall"}, NULL},
    {"adamw", {"adam", "adamw_torch"}, NULL},
    {"shampoo", {"distributed_shampoo"}, NULL},
    {"fsdp2", {"fully_shard"}, NULL},
    {"ddp", {"DistributedDataParallel"}, NULL},
    {"zero1", {"zero_stage_1"}, NULL},
    {"zero2", {"zero_stage_2"}, NULL},
    {"zero3", {"zero_stage_3"}, NULL},
    {"transformers", {"huggingface", "hf"}, NULL},
    {"inf", {"infinity"}, NULL},
    {"pre", {"backward_pre"}, NULL},
    {"post", {"backward_post"}, NULL},
    {"infiniband", {"ib"}, NULL},
    {"roce", {"rocev2"}, NULL},
    {"megatron-core", {"mcore"}, NULL},
    /* Llama 3, 3.1 and 3.3 have the same shapes. */
    {"llama3-8b",
     {"llama-3.1-8b", "llama-3.1-8b-instruct", "llama-3-8b-instruct", "meta-llama-3-8b",
      "meta-llama-3-8b-instruct", "meta-llama-3.1-8b", "meta-llama-3.1-8b-instruct"},
     NULL},
    {"llama3-70b",
     {"llama-3.1-70b", "llama-3.1-70b-instruct", "llama-3-70b-instruct", "meta-llama-3-70b",
      "meta-llama-3-70b-instruct", "meta-llama-3.1-70b", "llama-3.3-70b", "llama-3.3-70b-instruct"},
     NULL},
    {"llama3-405b", {"llama-3.1-405b", "llama-3.1-405b-instruct", "meta-llama-3.1-405b"}, NULL},

    {"fsdp2", {"fsdp", "full_shard"}, "take fsdp2 or fsdp1, with n_shards equal to gpus"},
    {"fsdp2",
     {"hsdp", "hybrid", "hybrid_shard", "hsdp2"},
     "HSDP is fsdp2 or fsdp1 with n_shards below gpus"},

    {"fsdp2",
     {"shard_grad_op"},
     "take fsdp1 with n_shards equal to gpus and train.reshard_after_forward false"},
    {"fsdp2", {"no_shard"}, "take fsdp1 with n_shards 1"},
    {"nf4", {"fp4", "int4", "4bit"}, "nf4 takes as much memory"},
    {"fp8", {"nf4", "int4", "int8"}, "train.frozen_dtype stores frozen weights in int8 or nf4"},
    {"fp8", {"fp4", "fp6", "nvfp4", "mxfp4"}, "nothing is computed in a type narrower than fp8"},
    {"qv", {"all-linear"}, "all is every linear layer of a block"},
    {"optimizer",
     {"cpu"},
     "optimizer moves its state and step to the host, and all the weights and gradients too"},
    {"fp32", {"tf32"}, "TF32 is a way to multiply fp32 tensors, not a type to keep them in"},
    {"save_qkv",
     {"selective", "sac"},
     "Megatron's selective recomputation is attention, and torchtitan's is op"},
    {"adamw", {"adamax", "nadam", "nadamw", "radam"}, "it keeps two moments, as adamw does"},
    {"l40s", {"l40"}, "an L40 is slower than an L40S; give its platform.gpu_flops"},
    {"megatron-core", {"megatron", "megatron-lm"}, "megatron-core is today's Megatron-LM"},
};

static const spelling keys_of_others[] = {
    {NULL,
     {"dp", "n_replicas", "num_replicas", "replicas", "dp_replicate"},
     "the replicas are what is left of gpus after n_shards, tp, pp and cp; train.dp names the "
     "strategy"},
    {NULL, {"nodes", "nnodes", "num_nodes"}, "give gpus, and the nodes follow"},
    {NULL, {"sp"}, "sequence parallelism is train.sequence_parallel, and context parallelism cp"},
    {NULL,
     {"batch_size", "train.batch_size", "train.batch"},
     "give train.micro_batch for one rank's pass, or train.global_batch for a step"},
    {NULL, {"ep", "etp", "model.experts"}, "a mixture of experts cannot be simulated yet"},
};

static bool lists(const spelling *row, const char *typed)
{
    for (int i = 0; i < SS_COUNT(row->typed) && row->typed[i] != NULL; i++)
        if (ss_is_spelling_of(typed, row->typed[i]))
            return true;
    return false;
}

/* Python prints a constant after its module or class: torch.bfloat16. */
static const char *without_module(const char *typed)
{
    static const char *const modules[] = {"torch.optim.",
                                          "torch.",
                                          "jnp.",
                                          "ShardingStrategy.",
                                          "BackwardPrefetch.",
                                          "ShardingType.",
                                          "EmbeddingComputeKernel.",
                                          "DataType.",
                                          "PoolingType."};
    for (int i = 0; i < SS_COUNT(modules); i++)
        if (ss_starts_with(typed, modules[i]))
            return typed + strlen(modules[i]);
    return typed;
}

static const spelling *find_row(const char *const *words, const char *typed)
{
    for (int i = 0; i < SS_COUNT(words_of_others); i++)
        if (lists(&words_of_others[i], without_module(typed)) &&
            ss_find_word(words, words_of_others[i].word) >= 0)
            return &words_of_others[i];
    return NULL;
}

const char *ss_word_meant(const char *const *words, const char *typed)
{
    int exact = ss_find_word(words, typed);
    if (exact >= 0)
        return words[exact];
    for (const char *const *word = words; *word != NULL; word++)
        if (ss_is_spelling_of(without_module(typed), *word))
            return *word;
    const spelling *row = find_row(words, typed);
    return row != NULL && row->advice == NULL ? row->word : NULL;
}

ss_texts ss_other_spellings(ss_pool *pool, const char *const *words)
{
    ss_texts others = {0};
    for (const spelling *row = words_of_others; row < words_of_others + SS_COUNT(words_of_others);
         row++)
        for (int i = 0; i < SS_COUNT(row->typed) && row->typed[i] != NULL; i++)
            if (row->advice == NULL && ss_find_word(words, row->word) >= 0)
                SS_PUSH(pool, others, row->typed[i]);
    return others;
}

const char *ss_advice_on_word(const char *const *words, const char *typed)
{
    const spelling *row = find_row(words, typed);
    return row != NULL ? row->advice : NULL;
}

const char *ss_advice_on_key(const char *path)
{
    for (int i = 0; i < SS_COUNT(keys_of_others); i++)
        if (lists(&keys_of_others[i], path))
            return keys_of_others[i].advice;
    return NULL;
}
