/* Distributed Shampoo's blocks, their owners and their cost. */
#include "vectors.h"

#include "io/text.h"
#include "train/optimizer/block_cost.h"
#include "train/optimizer/blocks.h"
#include "train/optimizer/buffers.h"
#include "train/optimizer/settings.h"

static int64_t limit_in(const cJSON *input, const char *name)
{
    return ss_json_get(input, name) != NULL ? int_in(input, name) : SS_UNLIMITED;
}

TEST(tensors_are_merged_and_blocked)
{
    FOR_EACH_CASE (vector, "shampoo_blocks") {
        ss_shape shape = shape_in(vector.input, "shape");
        int64_t max_dim = limit_in(vector.input, "max_dim");
        ss_shape merged = ss_merge_dims(&shape, max_dim, limit_in(vector.input, "target_dims"));
        ss_shapes blocks = {0};
        ss_append_blocks(&blocks, pool, &merged, max_dim);
        CHECK_TEXT(shape_text(&merged), json_in(vector.expected, "merged"));
        CHECK_TEXT(shapes_text(&blocks), json_in(vector.expected, "blocks"));
        CHECK_EQUAL(ss_block_count(&merged, max_dim), blocks.count);
    }
}

TEST(tensors_are_recovered_from_a_flat_range)
{
    FOR_EACH_CASE (vector, "shampoo_recover") {
        ss_shape shape = shape_in(vector.input, "shape");
        ss_shapes pieces = {0};
        ss_recover_tensors(&pieces, pool, &shape, int_in(vector.input, "start"),
                           int_in(vector.input, "end"));
        CHECK_TEXT(shapes_text(&pieces), json_in(vector.expected, "pieces"));
    }
}

static ss_block_cost block_cost_of(const cJSON *cost, int64_t element_bytes)
{
    if (ss_equal(text_in(cost, "kind"), "memory")) {
        ss_memory_cost *memory = SS_NEW(pool, ss_memory_cost, 1);
        *memory = (ss_memory_cost){element_bytes, int_in(cost, "alignment")};
        return (ss_block_cost){ss_cost_by_memory, memory};
    }
    ss_polynomial_cost *polynomial = SS_NEW(pool, ss_polynomial_cost, 1);
    polynomial->min_cost = real_in(cost, "min_cost");
    SS_JSON_EACH (coefficient, ss_json_get(cost, "coefficients"))
        polynomial->coefficients[polynomial->count++] = coefficient->valuedouble;
    return (ss_block_cost){ss_cost_by_polynomial, polynomial};
}

TEST(blocks_go_to_the_least_loaded_member)
{
    FOR_EACH_CASE (vector, "shampoo_assign") {
        int64_t element_bytes = int_in(vector.input, "elem_bytes");
        ss_shapes blocks = {0};
        SS_JSON_EACH (block, ss_json_get(vector.input, "blocks"))
            SS_PUSH(pool, blocks, ss_shape_from_json(block));
        ss_distribution split =
            ss_distribute(pool, &blocks, int_in(vector.input, "group_size"), element_bytes,
                          block_cost_of(ss_json_get(vector.input, "cost"), element_bytes));
        for (int64_t i = 0; i < blocks.count; i++) {
            CHECK_EQUAL(split.owners[i], item_in(vector.expected, "owner", i));
            CHECK_EQUAL(ss_slot_bytes(&blocks.items[i], element_bytes),
                        item_in(vector.expected, "slot_bytes", i));
        }
    }
}

static double flops_of(const ss_product *products, int count)
{
    double flops = 0;
    for (const ss_product *p = products; p < products + count; p++)
        flops += 2 * p->times * p->m * p->n * p->k;
    return flops;
}

static bool work_of(ss_block_work *out, const cJSON *input)
{
    const char *name = text_in(input, "method");
    const ss_optimizer_kind *kind = ss_optimizer_named(ss_equal(name, "adam") ? "adamw" : name);
    ss_block_storage storage = {.is_packed = ss_json_flag(input, "packed", true),
                                .extra_buffers = ss_json_flag(input, "first_moment", true) +
                                                 ss_json_flag(input, "momentum", false) +
                                                 ss_equal(text_in(input, "grafting"), "adam"),
                                .param_bytes = ss_json_int(input, "param_bytes", 4),
                                .factor_bytes = ss_json_int(input, "factor_bytes", 4)};
    ss_shape block = shape_in(input, "block");
    return ss_block_work_of(out, kind->method, &storage, &block) || kind->method == NULL;
}

TEST(a_block_has_the_state_and_work_that_were_counted)
{
    FOR_EACH_CASE (vector, "shampoo_block_cost") {
        ss_block_work work;
        CHECK(work_of(&work, vector.input) != expects_refusal(&vector));
        if (expects_refusal(&vector))
            continue;
        CHECK_EQUAL(work.state_bytes, int_in(vector.expected, "state_bytes"));
        CHECK_EQUAL(flops_of(work.step, work.step_count),
                    int_in(vector.expected, "step_matmul_flops"));
        CHECK_EQUAL(flops_of(work.refresh, work.refresh_count),
                    int_in(vector.expected, "refresh_matmul_flops"));
        CHECK_TEXT(shape_text(&work.eigh_sizes), json_in(vector.expected, "refresh_eigh_sizes"));
        CHECK_TEXT(shape_text(&work.qr_sizes), json_in(vector.expected, "refresh_qr_sizes"));
    }
}

TEST(after_the_first_refresh_one_step_of_each_period_refreshes)
{
    FOR_EACH_CASE (vector, "shampoo_schedule") {
        ss_block_work work;
        CHECK(work_of(&work, vector.input));
        const cJSON *first = ss_json_get(vector.expected, "refresh_steps")->child;
        for (int64_t step = int_in(vector.input, "steps"); first != NULL && step > first->valueint;
             step--) {
            bool refreshes = step % int_in(vector.input, "frequency") == 0;
            CHECK_EQUAL(flops_of(work.step, work.step_count) +
                            flops_of(work.refresh, refreshes ? work.refresh_count : 0),
                        item_in(vector.expected, "matmul_flops", step - 1));
        }
    }
}

TEST(the_step_is_the_mean_over_a_period)
{
    const char *start = "'platform': 'dgx-h100', 'model': 'gpt2', 'train.seq_len': 512, "
                        "'n_shards': 2, 'optimizer.name': 'shampoo', ";
    double refreshing_s = time_of(start),
           plain_s = time_of(TEXT("%s'optimizer.precondition_frequency': 1e12", start));
    results run = simulate(TEXT("%s'optimizer.precondition_frequency': 10", start));
    CHECK(plain_s < refreshing_s);
    CHECK_CLOSE(VALUE(run, TIME), 0.9 * plain_s + 0.1 * refreshing_s, 1e-6);
    CHECK_CLOSE(VALUE(run, WORST_STEP), refreshing_s, 1e-6);
}

static const char *distributor_members(const cJSON *input)
{
    const char *name = text_in(input, "distributor");
    const char *dtype = int_in(input, "param_bytes") == 4 ? "fp32" : "bf16";
    int shards = (int)int_in(input, "shards");
    return TEXT("'platform': 'dgx-h100', 'gpus': %d, 'n_shards': %d, 'model': {'type': 'tensors', "
                "'units': [%s]}, 'train': {'dp': '%s', 'dtype': '%s', 'param_dtype': '%s'}, "
                "'optimizer': {'name': 'shampoo', 'distributor': '%s', 'num_trainers_per_group': "
                "%s, 'assignment': %s, 'max_preconditioner_dim': %s, 'communication_dtype': '%s', "
                "'balance': %s}",
                shards * (int)int_in(input, "replicas"), shards, json_in(input, "params"),
                ss_equal(name, "ddp")       ? "ddp"
                : ss_ends_with(name, "sdp") ? "fsdp1"
                                            : "fsdp2",
                dtype, dtype, name[0] == 'h' ? "hybrid" : "auto",
                json_in(input, "trainers_per_group"), json_in(input, "assignment"),
                json_in(input, "max_dim"), int_in(input, "comm_bytes") == 4 ? "fp32" : "bf16",
                json_in(ss_json_get(input, "cost"), "coefficients"));
}

TEST(each_distributor_gives_ranks_their_blocks)
{
    static const char *const fields[] = {"blocks", "state_bytes", "gather_buffer_bytes"};
    FOR_EACH_CASE (vector, "shampoo_distributors") {
        if (expects_refusal(&vector)) {
            CHECK(is_refused(distributor_members(vector.input)));
            continue;
        }
        const ss_plan *plan = plan_of(distributor_members(vector.input));
        int64_t rank = 0;
        SS_JSON_EACH (expected, ss_json_get(vector.expected, "ranks")) {
            const cJSON *actual = ss_json_get(rank_json(plan, rank++), "optimizer");
            for (int i = 0; i < SS_COUNT(fields); i++)
                CHECK_TEXT(json_in(actual, fields[i]), json_in(expected, fields[i]));
        }
    }
}

static const char *muon_blocks(const char *balance, int64_t rank)
{
    const ss_plan *plan = plan_of(
        TEXT("'platform': 'dgx-h100', 'gpus': 2, 'train.dp': 'ddp', 'model': {'type': 'tensors', "
             "'units': [[[4096, 4096], [1024, 16384], [4096, 4096], [1024, 16384]]]}, 'optimizer': "
             "{'name': 'muon', 'max_preconditioner_dim': 16384, 'balance': '%s'}",
             balance));
    return json_in(ss_json_get(rank_json(plan, rank), "optimizer"), "blocks");
}

TEST(balancing_by_size_is_not_balancing_by_work)
{
    CHECK_TEXT(muon_blocks("memory", 0), "[[4096,4096],[4096,4096]]");
    CHECK_TEXT(muon_blocks("time", 0), "[[4096,4096],[1024,16384]]");
    CHECK_TEXT(muon_blocks("time", 1), "[[4096,4096],[1024,16384]]");
}
