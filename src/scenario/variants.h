/*
 * The tables of variants. A row X(ID, name) makes `name` a word of its key, lets rows of keys.def
 * serve ID, and finds the code: the constant ss_workload_name, ss_dp_name, ss_schedule_name and
 * so on, which the variant's own file defines.
 */
#ifndef SS_SCENARIO_VARIANTS_H
#define SS_SCENARIO_VARIANTS_H

/* clang-format off */

/* model.type; the code is in workload/. */
#define SS_MODELS(X) \
    X(TRANSFORMER, transformer) \
    X(TENSORS, tensors) \
    X(CONV, conv) \
    X(UNET, unet3d) \
    X(EMBEDDING, embedding)

/* Workloads that train no model, each with a section of keys under its name; also in workload/. */
#define SS_JOBS(X) \
    X(COLLECTIVE, collective) \
    X(RESHARD, reshard)

/* train.dp; in train/dp/. */
#define SS_DATA_PARALLELISMS(X) \
    X(FSDP1, fsdp1) \
    X(FSDP2, fsdp2) \
    X(DDP, ddp) \
    X(ZERO1, zero1) \
    X(ZERO2, zero2) \
    X(ZERO3, zero3)

/* train.schedule; in train/pipeline/schedules/. */
#define SS_SCHEDULES(X) \
    X(1F1B, 1f1b) \
    X(GPIPE, gpipe) \
    X(LOOPED_BFS, looped_bfs) \
    X(ZERO_BUBBLE, zero_bubble) \
    X(ZBV, zbv) \
    X(DUALPIPE_V, dualpipe_v)

/* train.dispatcher; in workload/transformer/experts/. */
#define SS_DISPATCHERS(X) \
    X(ALL_TO_ALL_DISPATCHER, all_to_all) \
    X(ALL_GATHER_DISPATCHER, all_gather) \
    X(DEEPEP_DISPATCHER, deepep)

/* optimizer.name; in train/optimizer/. These update each element by itself. */
#define SS_PLAIN_OPTIMIZERS(X) \
    X(ADAMW, adamw) \
    X(SGD, sgd) \
    X(ADAGRAD, adagrad) \
    X(ROWWISE_ADAGRAD, rowwise_adagrad)

/* And these work on blocks of a tensor. */
#define SS_BLOCK_OPTIMIZERS(X) \
    X(SHAMPOO, shampoo) \
    X(SOAP, soap) \
    X(MUON, muon)

/* clang-format on */

#define SS_WORKLOADS(X) SS_MODELS(X) SS_JOBS(X)
#define SS_OPTIMIZERS(X) SS_PLAIN_OPTIMIZERS(X) SS_BLOCK_OPTIMIZERS(X)

#define SS_VARIANT_ID(id, name) SS_##id,
#define SS_VARIANT_WORD(id, name) #name,

typedef enum { SS_WORKLOADS(SS_VARIANT_ID) SS_WORKLOAD_COUNT } ss_workload;
typedef enum { SS_DATA_PARALLELISMS(SS_VARIANT_ID) SS_DP_COUNT } ss_dp;
typedef enum { SS_SCHEDULES(SS_VARIANT_ID) SS_SCHEDULE_COUNT } ss_schedule_name;
typedef enum { SS_DISPATCHERS(SS_VARIANT_ID) SS_DISPATCHER_COUNT } ss_dispatcher_name;
typedef enum { SS_OPTIMIZERS(SS_VARIANT_ID) SS_OPTIMIZER_COUNT } ss_optimizer;

#endif
