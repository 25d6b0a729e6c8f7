/* Data and pipeline parallelism: what is sent, what is held, and how long stages wait. */
#include "vectors.h"

#include "io/text.h"

#include <math.h>

#define H100 "'platform': 'dgx-h100', "

static const char *data_parallel_members(const cJSON *input)
{
    ss_shape mesh = shape_in(input, "mesh");
    const char *kind = text_in(input, "kind"), *dtype = dtype_in(input, "dtype", "fp32");
    const char *param_dtype = dtype_in(input, "param_dtype", dtype);
    return TEXT(H100 "'gpus': %d, 'n_shards': %d, 'shard_dim': %s, 'model': {'type': 'tensors', "
                     "'root': %s, 'units': %s}, "
                     "'train': {'dp': '%s', 'dtype': '%s', 'param_dtype': '%s', 'reduce_dtype': "
                     "'%s', 'grad_accum': %s, 'accumulate': '%s', "
                     "'reshard_after_forward': %s, 'use_orig_params': %s, 'forward_prefetch': %s, "
                     "'backward_prefetch': %s, 'bucket_cap_mb': %s, 'find_unused_parameters': %s}",
                (int)ss_elements(&mesh),
                ss_equal(kind, "ddp") ? 1 : (int)mesh.extent[mesh.dims - 1],
                json_in(input, "shard_dim"), json_in(input, "root"), json_in(input, "units"), kind,
                dtype, param_dtype, dtype_in(input, "reduce_dtype", param_dtype),
                json_in(input, "microbatches"), ss_json_text(input, "accumulate", "sync"),
                ss_equal(text_in(input, "strategy"), "SHARD_GRAD_OP")
                    ? "false"
                    : json_in(input, "reshard_after_forward"),
                ss_json_flag(input, "use_orig_params", false) ? "true" : "false",
                json_in(input, "forward_prefetch"), json_in(input, "backward_prefetch"),
                json_in(input, "bucket_cap_mb"), json_in(input, "find_unused"));
}

/* An event of a collective is [op, unit, group, bytes in, bytes out]. */
static const char *collectives_in_events(const cJSON *events)
{
    ss_buffer text = ss_buffer_new(pool);
    SS_JSON_EACH (event, events) {
        const cJSON *group = cJSON_GetArrayItem(event, 2);
        if (cJSON_GetArraySize(group) > 1)
            ss_appendf(&text, "%s %s %.0f; ", event->child->valuestring, ss_json_print(pool, group),
                       fmax(group->next->valuedouble, group->next->next->valuedouble));
    }
    return text.bytes;
}

static const char *collectives_of_rank(const cJSON *rank)
{
    ss_buffer text = ss_buffer_new(pool);
    SS_JSON_EACH (op, ss_json_get(rank, "ops"))
        if (ss_json_get(op, "group") != NULL)
            ss_appendf(&text, "%s %s %.0f; ", text_in(op, "op"), json_in(op, "group"),
                       real_in(op, "bytes"));
    return text.bytes;
}

TEST(collectives_equal_those_that_pytorch_issues)
{
    FOR_EACH_CASE (vector, "data_parallel") {
        const char *members = data_parallel_members(vector.input);
        if (expects_refusal(&vector))
            CHECK(is_refused(members));
        else
            CHECK_TEXT(
                collectives_of_rank(rank_json(plan_of(members), int_in(vector.input, "rank"))),
                collectives_in_events(ss_json_get(vector.expected, "events")));
    }
}

TEST(hsdp_reduces_across_replicas_as_often_as_asked)
{
    const struct {
        const char *accumulate;
        double all_reduce_bytes;
        int scatters_per_unit;
    } ways[] = {{"sync", 6.976e9, 4}, {"no_all_reduce", 1.744e9, 4}, {"no_sync", 1.744e9, 1}};
    for (int i = 0; i < SS_COUNT(ways); i++) {
        const cJSON *rank = rank_json(
            plan_of(TEXT(
                H100
                "'gpus': 64, 'n_shards': 8, 'model': {'type': 'tensors', 'units': [{'params': "
                "[[8000, 13625]], 'repeat': 32}]}, 'train': {'grad_accum': 4, 'accumulate': '%s'}",
                ways[i].accumulate)),
            13);
        int scatters;
        bytes_in_ops(rank, "backward", "reduce_scatter", &scatters);
        CHECK_EQUAL(scatters, 32 * ways[i].scatters_per_unit);
        CHECK_EQUAL(bytes_in_ops(rank, "backward", "all_reduce", NULL), ways[i].all_reduce_bytes);
    }
}

TEST(empty_shards_are_padded_in_the_gather)
{
    const char *start =
        H100 "'n_shards': 8, 'model': {'type': 'tensors', 'units': [[[2, 4096]]]}, ";
    const ss_plan *plans[] = {plan_of(start), plan_of(TEXT("%s'shard_dim': 1", start))};
    for (int rank = 0; rank < 8; rank++) {
        const cJSON *by_rows = rank_json(plans[0], rank), *by_columns = rank_json(plans[1], rank);
        CHECK_TEXT(json_in(ss_json_get(by_rows, "shards")->child, "shape"),
                   TEXT("[%d,4096]", rank < 2));
        CHECK_TEXT(json_in(ss_json_get(by_columns, "shards")->child, "shape"), "[2,512]");
        CHECK_EQUAL(bytes_in_ops(by_rows, "forward", "all_gather", NULL), 4 * 2 * 4096 * 2);
        CHECK_EQUAL(bytes_in_ops(by_columns, "forward", "all_gather", NULL), 2 * 4096 * 2);
    }
}

/* Measured on PyTorch: bytes per element of one of 6 units on 8 shards, above the 3 of the shards.
 */
TEST(fsdp_peaks_equal_those_measured)
{
    const struct {
        const char *train;
        double bytes;
    } peaks[] = {{"'dp': 'fsdp2', 'param_dtype': 'fp32'", 18},
                 {"'dp': 'fsdp2'", 12},
                 {"'dp': 'fsdp2', 'param_dtype': 'fp32', 'reshard_after_forward': false", 32},
                 {"'dp': 'fsdp2', 'grad_accum': 2, 'accumulate': 'no_sync'", 30.5},
                 {"'dp': 'fsdp1', 'param_dtype': 'fp32'", 18},
                 {"'dp': 'fsdp1'", 10.5},
                 {"'dp': 'fsdp1', 'param_dtype': 'fp32', 'reshard_after_forward': false", 32},
                 {"'dp': 'fsdp1', 'grad_accum': 2, 'accumulate': 'no_sync'", 20.5}};
    for (int i = 0; i < SS_COUNT(peaks); i++) {
        results run = simulate(TEXT(
            H100 "'n_shards': 8, 'optimizer.name': 'sgd', 'model': {'type': 'tensors', 'units': "
                 "[{'params': [[8192, 8192]], 'repeat': 6}]}, 'train': {'seq_len': 1, %s}",
            peaks[i].train));
        double bytes = VALUE(run, PEAK_HBM) / (8192.0 * 8192) - 3;
        CHECK_WITHIN(bytes, peaks[i].bytes, 0.01);
    }
}

TEST(state_shrinks_with_the_shards_and_a_misfit_gives_its_shortfall)
{
    static const int shards[] = {1, 2, 8, 64};
    for (int i = 0; i < SS_COUNT(shards); i++) {
        results run = simulate(
            TEXT(H100 "'gpus': 64, 'n_shards': %d, 'model': 'llama3-8b', 'train.seq_len': 128",
                 shards[i]));
        double weight_bytes = 4 * 8030261248.0 / shards[i];
        CHECK_CLOSE(VALUE(run, PARAM), weight_bytes, 1e-9);
        CHECK_CLOSE(VALUE(run, OPTIMIZER_BYTES), 2 * weight_bytes, 1e-9);
        CHECK_AT_MOST(4 * weight_bytes, VALUE(run, PEAK_HBM));
        CHECK_TEXT(CELL(run, STATUS), shards[i] == 1 ? "oom" : "ok");
        CHECK((strstr(CELL(run, MESSAGE), "GiB too much") != NULL) == (shards[i] == 1));
    }
}

TEST(one_gpu_trains_with_no_communication_and_no_imbalance)
{
    results run = simulate(H100 "'gpus': 1, 'model': 'gpt2', 'train.seq_len': 512");
    CHECK_EQUAL(VALUE(run, COMM) + VALUE(run, IDLE) + VALUE(run, INTRA_NODE), 0);
    CHECK_CLOSE(VALUE(run, COMPUTE), VALUE(run, TIME), 1e-9);
    for (int column = SS_COLUMN_PERF_TOTAL_VARIATION; column <= SS_COLUMN_DDR_MAX_OVER_MEAN;
         column++)
        CHECK_EQUAL(run.values[column], ss_ends_with(ss_columns[column].name, "max_over_mean"));
}

/* Free links and a vocabulary of one leave the stages equal. */
#define EQUAL_STAGES                                                                        \
    IDEAL "'platform': {'gpu': 'h100', 'intra_bandwidth': 1e18}, 'optimizer.name': 'sgd', " \
          "'train': {'dp': 'ddp', 'seq_len': 8192, 'micro_batch': 8}, 'model': {'type': "   \
          "'transformer', 'layers': 96, 'hidden': 4096, 'heads': 32, 'vocab': 1}, "

TEST(pipeline_bubbles_equal_the_textbook)
{
    const struct {
        int stages, chunks, micro_batches;
    } pipelines[] = {{2, 1, 1}, {4, 1, 2}, {4, 1, 8},  {8, 1, 19}, {2, 2, 4},
                     {4, 2, 8}, {4, 3, 4}, {4, 4, 16}, {8, 2, 16}, {4, 2, 10}};
    for (int i = 0; i < SS_COUNT(pipelines); i++) {
        int stages = pipelines[i].stages, chunks = pipelines[i].chunks,
            count = pipelines[i].micro_batches;
        results run = simulate(TEXT(
            EQUAL_STAGES "'gpus': %d, 'pp': %d, 'train.virtual_stages': %d, 'train.grad_accum': %d",
            stages, stages, chunks, count));
        CHECK_CLOSE(VALUE(run, IDLE) / VALUE(run, COMPUTE), (stages - 1.0) / (count * chunks),
                    0.02);
    }
}

TEST(a_straggler_sets_the_pace_of_all)
{
    double even_s = time_of(EQUAL_STAGES "'gpus': 8");
    results run = simulate(EQUAL_STAGES "'gpus': 8, 'slow': [{'gpu': 5, 'factor': 0.5}]");
    CHECK_CLOSE(VALUE(run, TIME), 2 * even_s, 0.01);
    CHECK_CLOSE(VALUE(run, IDLE), even_s * 7 / 8, 0.01);
    CHECK_TEXT(CELL(run, BOTTLENECK), "compute on gpu 5");
}
