/* Sweeps and searches, as the rows that they hand over. */
#include "random.h"

#include "base/heap.h"
#include "io/text.h"
#include "sweep/search.h"

typedef SS_VECTOR(ss_row) rows;

static int keep_row(void *context, const ss_row *row, const char *const *attachments, ss_error *err)
{
    (void)attachments, (void)err;
    SS_PUSH(pool, *(rows *)context, ss_row_copy(pool, row));
    return SS_OK;
}

static ss_sweep sweep_of(const char *members, rows *out)
{
    const char *text = with_double_quotes(TEXT("{%s}", members));
    ss_study *study = SS_NEW(pool, ss_study, 1);
    ss_header *header = SS_NEW(pool, ss_header, 1);
    in_case("%s", text);
    REQUIRE_OK(ss_study_load(study, pool,
                             &(ss_study_input){.scenario = temporary_file(".json", text)}, &error));
    REQUIRE_OK(ss_header_make(header, pool, study, &study->varied, 0, &error));
    return (ss_sweep){.header = header,
                      .options = SS_PLAIN_RUN,
                      .workers = 2,
                      .step = 1,
                      .sink = keep_row,
                      .sink_context = out};
}

static rows swept(const char *members)
{
    rows all = {0};
    ss_sweep sweep = sweep_of(members, &all);
    REQUIRE_OK(ss_sweep_run(&sweep, 0, ss_sweep_length(&sweep), &error));
    return all;
}

TEST(one_scenario_serves_any_gpu_count)
{
    static const int gpus[] = {8, 12, 64, 1024};
    rows all = swept("'platform': 'dgx-h100', 'model': 'gpt2', 'train': {'seq_len': 512}, "
                     "'n_shards': 8, 'sweep': {'gpus': [8, 12, 64, 1024]}");
    CHECK_EQUAL(all.count, SS_COUNT(gpus));
    for (int i = 0; i < all.count && i < SS_COUNT(gpus); i++) {
        const ss_row *row = &all.items[i];
        CHECK_EQUAL(ss_row_number(row, SS_COLUMN_GPUS), gpus[i]);
        CHECK(ss_row_is(row, gpus[i] == 12 ? "invalid" : "ok"));
        if (gpus[i] == 12)
            CHECK_CONTAINS(ss_row_text(row, SS_COLUMN_MESSAGE), "divide");
        else
            CHECK_EQUAL(8 * ss_row_number(row, SS_COLUMN_N_REPLICAS), gpus[i]);
    }
}

/* Under zero1, one group of all ranks is the same as n_shards 1. */
static bool repeats_one_shard(const char *members, const ss_row *row)
{
    return strstr(members, "megatron-core") != NULL && ss_row_number(row, SS_COLUMN_N_SHARDS) > 1 &&
           ss_row_number(row, SS_COLUMN_N_REPLICAS) == 1;
}

static void check_search(const char *members, const char *axes)
{
    enum { TOP = 5 };
    rows all = swept(TEXT("%s'sweep': {%s}", members, axes)), best = {0};
    ss_heap times = {0};
    for (int64_t i = 0; i < all.count; i++)
        if (ss_row_is(&all.items[i], "ok") && !repeats_one_shard(members, &all.items[i]))
            ss_heap_push(pool, &times,
                         (ss_ranked){ss_row_number(&all.items[i], SS_COLUMN_TIME), i});
    ss_sweep sweep = sweep_of(members, &best);
    ss_search_state summary = {0};
    REQUIRE_OK(ss_search(&summary, &sweep, TOP, &error));
    CHECK_EQUAL(best.count, times.count < TOP ? times.count : TOP);
    for (int64_t i = 0; i < best.count && times.count > 0; i++)
        CHECK_CLOSE(ss_row_number(&best.items[i], SS_COLUMN_TIME), ss_heap_pop(&times).key, 1e-9);
}

TEST(a_search_gives_the_best_rows_of_the_full_sweep)
{
    FOR_EACH_SEED (4) {
        random_scenario machine = {.gpus = 4};
        pick_platform(&machine, NUMBER(2, 4));
        const char *framework = WORD("pytorch", "torchtitan", "megatron-core");
        const char *optimizer = WORD("adamw", "adamw", "muon");
        check_search(
            TEXT("%s'gpus': 4, 'cp': 1, 'optimizer': {'name': '%s'}, 'model': {'type': "
                 "'transformer', 'layers': 8, 'hidden': 6144, 'heads': 48, 'vocab': 32000}, "
                 "'train': {'framework': '%s', 'global_batch': 8, 'seq_len': %d, 'schedule': "
                 "'1f1b', 'virtual_stages': 1}, ",
                 machine.platform, optimizer, framework, NUMBER(512, 16384)),
            "'n_shards': [1, 2, 4], 'tp': [1, 2, 4], 'pp': [1, 2, 4], 'train.micro_batch': [1, 2, "
            "4, 8], 'train.recompute': ['none', 'full', 'op', 'save_qkv']");
    }
}

TEST(a_search_serves_other_models_too)
{
    check_search("'platform': 'dgx-h100', 'gpus': 8, 'model': {'type': 'unet3d', 'problem_scale': "
                 "6}, 'train': {'global_batch': 8}, ",
                 "'n_shards': [1, 2, 4, 8], 'train.micro_batch': [1, 2, 4, 8]");
}

TEST(a_search_varies_the_schedule_and_the_chunks)
{
    const char *start =
        "'platform': 'dgx-h100', 'gpus': 8, 'tp': 1, 'cp': 1, 'pp': 4, 'model': {'type': "
        "'transformer', 'layers': 16, 'hidden': 6144, 'heads': 48, 'vocab': 32000}, 'train': "
        "{'framework': 'torchtitan', 'global_batch': 16, 'seq_len': 8192}, ";
    check_search(start,
                 "'n_shards': [1, 2], 'train.micro_batch': [1, 2, 4, 8], 'train.recompute': "
                 "['none', 'full', 'op'], 'train.virtual_stages': [1, 2, 3, 4], 'train.schedule': "
                 "['1f1b', 'gpipe', 'looped_bfs', 'zero_bubble', 'zbv', 'dualpipe_v']");
}

TEST(a_search_varies_ep)
{
    const char *start = "'platform': 'dgx-h100', 'gpus': 16, 'cp': 1, 'pp': 1, 'model': {'base': "
                        "'mixtral-8x7b', 'layers': 4}, 'train': {'framework': 'megatron-core', "
                        "'global_batch': 32, 'seq_len': 4096}, 'n_shards': 1, ";
    check_search(start, "'tp': [1, 2, 4, 8, 16], 'ep': [1, 2, 4, 8], 'train.micro_batch': [1, 2, "
                        "4, 8, 16, 32], 'train.recompute': ['none', 'full']");
}
