/*
 * The experts of a model. In place of its MLP, a layer has many, and a router sends each token to
 * a few. A shared expert is an ordinary MLP beside them, which every token goes through.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_EXPERTS_MIXTURE_H
#define SS_WORKLOAD_TRANSFORMER_EXPERTS_MIXTURE_H

#include "scenario/scenario.h"
#include "train/params.h"

typedef struct {
    int64_t experts; /* 0 in a dense model */
    int64_t top_k, hidden, ffn, shared_ffn;
    int64_t chosen_groups, groups; /* a token's experts lie in so many of so many groups */
    const bool *is_dense;          /* per layer */
    bool is_gated, has_bias, fuses_gate, gates_shared;
} ss_mixture;

/* Once model.ffn is settled. The caller sets the flags. */
int ss_mixture_read(ss_mixture *out, ss_scenario *scenario, ss_error *err);

void ss_add_router_params(ss_params *params, ss_pool *pool, const ss_mixture *mixture);

/* Appends so many experts, each cut to one of so many pieces of its width. */
void ss_add_expert_params(ss_params *params, ss_pool *pool, const ss_mixture *mixture,
                          int64_t experts, int64_t pieces, const ss_storage *storage);

#endif
