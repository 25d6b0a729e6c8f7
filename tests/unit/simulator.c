/* Rank programs written by hand, whose timelines can be worked out on paper. */
#include "scenarios.h"

#include "program/builder.h"

enum { RANKS = 4 };

/* What an all_reduce of ALL_REDUCE_BYTES takes alone. */
#define ALL_REDUCE_BYTES 1000000000
#define ALL_REDUCE_S 1.5

typedef void program_writer(ss_builder *builder, int rank);

static const ss_plan *plan_programs(program_writer *write)
{
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    ss_scenario *scenario = scenario_of(TEXT(IDEAL "'platform': {'gpu': 'h100', 'intra_bandwidth': "
                                                   "'1GBps'}, 'gpus': %d, 'collective.bytes': 1",
                                             RANKS));
    REQUIRE_OK(ss_point_prepare(plan, scenario, SS_NO_BOOST, &error));
    REQUIRE_OK(ss_plan_set_plain_mesh(plan, &error));
    ss_part *part = ss_plan_add_part(plan, SS_FORWARD, 1);
    for (int rank = 0; rank < RANKS; rank++) {
        ss_builder builder = ss_builder_new(plan, SS_FORWARD);
        write(&builder, rank);
        REQUIRE_OK(ss_builder_finish(&part->program_of[rank], &builder, part, &error));
    }
    return plan;
}

static results run_programs(program_writer *write)
{
    return simulate_plan(plan_programs(write));
}

static ss_mark compute(ss_builder *builder, double time_s)
{
    return ss_emit(builder, ss_kernel_op(SS_FORWARD_WORK, (ss_work){.gpu_s = {time_s}}), "work");
}

static ss_mark issue(ss_builder *builder, ss_stream stream, ss_collective op, ss_mark after)
{
    return ss_emit_after(
        builder, ss_collective_op(builder->plan, stream, (ss_axis){1, RANKS}, op, ALL_REDUCE_BYTES),
        "weights", after);
}

static ss_mark all_reduce(ss_builder *builder, ss_stream stream, ss_mark after)
{
    return issue(builder, stream, SS_ALL_REDUCE, after);
}

static const ss_mark at_once;

static void late_rank(ss_builder *builder, int rank)
{
    all_reduce(builder, SS_SHARD_STREAM, compute(builder, rank == 2 ? 3 : 1));
}

TEST(waiting_for_a_rank_is_idle_and_waiting_for_a_transfer_is_exposed)
{
    results run = run_programs(late_rank);
    REQUIRE_OK(run.status);
    CHECK_CLOSE(VALUE(run, TIME), 3 + ALL_REDUCE_S, 1e-9);
    CHECK_CLOSE(VALUE(run, COMPUTE), 1.5, 1e-9);
    CHECK_CLOSE(VALUE(run, EXPOSED_COMM), ALL_REDUCE_S, 1e-9);
    CHECK_CLOSE(VALUE(run, IDLE), 1.5, 1e-9);
    CHECK_CLOSE(VALUE(run, PERF_MAX_OVER_MEAN), 2, 1e-9);
}

static void overlapping(ss_builder *builder, int rank)
{
    (void)rank;
    all_reduce(builder, SS_SHARD_STREAM, at_once);
    compute(builder, 1);
}

TEST(compute_hides_a_transfer_beside_it)
{
    results run = run_programs(overlapping);
    CHECK_CLOSE(VALUE(run, TIME), ALL_REDUCE_S, 1e-9);
    CHECK_CLOSE(VALUE(run, COMM), ALL_REDUCE_S, 1e-9);
    CHECK_CLOSE(VALUE(run, EXPOSED_COMM), ALL_REDUCE_S - 1, 1e-9);
}

static void two_streams(ss_builder *builder, int rank)
{
    (void)rank;
    ss_mark first = all_reduce(builder, SS_SHARD_STREAM, at_once);
    all_reduce(builder, SS_REPLICA_STREAM, compute(builder, 0.5));
    ss_await(builder, SS_COMPUTE_STREAM, first);
    compute(builder, 10);
}

TEST(two_streams_each_get_half_of_the_links_that_they_share)
{
    CHECK_CLOSE(VALUE(run_programs(two_streams), TIME), 0.5 + 2 * (ALL_REDUCE_S - 0.5) + 10, 1e-9);
}

static void check_failure(program_writer *write, const char *collective, const char *rank)
{
    results run = run_programs(write);
    CHECK_EQUAL(run.status, SS_EFAILED);
    CHECK_CONTAINS(CELL(run, MESSAGE), collective);
    CHECK_CONTAINS(CELL(run, MESSAGE), rank);
}

static void skips_the_only_one(ss_builder *builder, int rank)
{
    if (rank != 2)
        all_reduce(builder, SS_SHARD_STREAM, at_once);
}

static void skips_the_second(ss_builder *builder, int rank)
{
    all_reduce(builder, SS_SHARD_STREAM, at_once);
    skips_the_only_one(builder, rank);
}

static void first_rank_skips(ss_builder *builder, int rank)
{
    if (rank != 0)
        all_reduce(builder, SS_SHARD_STREAM, at_once);
}

static void first_rank_skips_one_kind(ss_builder *builder, int rank)
{
    issue(builder, SS_SHARD_STREAM, SS_ALL_GATHER, at_once);
    first_rank_skips(builder, rank);
}

TEST(a_rank_that_skips_a_collective_is_named)
{
    check_failure(skips_the_only_one, "all_reduce", "rank 2 never joins");
    check_failure(skips_the_second, "all_reduce", "rank 2 never joins");
    check_failure(first_rank_skips, "all_reduce", "rank 0 never joins");
    check_failure(first_rank_skips_one_kind, "all_reduce", "rank 0 never joins");
}

static void issues_another(ss_builder *builder, int rank)
{
    issue(builder, SS_SHARD_STREAM, rank == 3 ? SS_ALL_GATHER : SS_ALL_REDUCE, at_once);
}

TEST(a_rank_that_issues_another_collective_is_named)
{
    check_failure(issues_another, "all_gather", "rank 3");
}

static void crossed_order(ss_builder *builder, int rank)
{
    ss_stream streams[] = {SS_SHARD_STREAM, SS_REPLICA_STREAM};
    all_reduce(builder, streams[rank != 1], all_reduce(builder, streams[rank == 1], at_once));
}

TEST(collectives_issued_in_crossed_order_are_a_deadlock)
{
    check_failure(crossed_order, "all_reduce", "rank 1");
}

static void unanswered_send(ss_builder *builder, int rank)
{
    if (rank == 1)
        ss_emit(builder, ss_send_op(builder->plan, SS_SEND_UP_STREAM, 2, 8), "halo");
}

TEST(a_send_that_nobody_receives_is_a_deadlock)
{
    check_failure(unanswered_send, "sendrecv", "rank 3 never joins");
}

static void launch(ss_builder *builder, double gpu_s, double host_s)
{
    ss_op op = ss_kernel_op(SS_FORWARD_WORK, (ss_work){.gpu_s = {gpu_s}});
    op.host_s = host_s;
    ss_emit(builder, op, "work");
}

/* A long kernel that is quick to issue, and two short ones that are not. */
static void runs_ahead(ss_builder *builder, int rank)
{
    launch(builder, rank == 0 ? 10 : 5, 1);
    if (rank == 2)
        ss_emit_sync(builder);
    launch(builder, 1, 3);
    launch(builder, 1, 4);
}

TEST(the_host_runs_ahead_of_the_gpu_until_a_sync)
{
    results run = run_programs(runs_ahead);
    REQUIRE_OK(run.status);
    CHECK_CLOSE(run.compute_s[0], 10 + 1 + 1, 1e-9);
    CHECK_CLOSE(run.compute_s[1], 1 + 3 + 4, 1e-9);
    CHECK_CLOSE(run.compute_s[2], 5 + 3 + 4, 1e-9);
}

static void issues_late(ss_builder *builder, int rank)
{
    (void)rank;
    launch(builder, 5, 1);
    ss_emit_sync(builder);
    launch(builder, 2.5, 2);
    all_reduce(builder, SS_SHARD_STREAM, at_once);
}

TEST(a_transfer_starts_only_once_the_host_has_issued_it)
{
    results run = run_programs(issues_late);
    CHECK_CLOSE(VALUE(run, TIME), 5 + 2 + ALL_REDUCE_S, 1e-9);
    CHECK_CLOSE(VALUE(run, EXPOSED_COMM), ALL_REDUCE_S - 0.5, 1e-9);
}

static void take_10_and_free_7(void *builder)
{
    ss_hold(builder, SS_ACTIVATION_MEMORY, 10);
    compute(builder, 1);
    ss_release(builder, SS_ACTIVATION_MEMORY, 7);
}

static void take_10_and_free_12(void *builder)
{
    take_10_and_free_7(builder);
    ss_release(builder, SS_ACTIVATION_MEMORY, 5);
}

static void grows(ss_builder *builder, int rank)
{
    (void)rank;
    ss_repeat(builder, 1000, take_10_and_free_7, builder);
}

static void shrinks(ss_builder *builder, int rank)
{
    (void)rank;
    ss_hold(builder, SS_ACTIVATION_MEMORY, 5000);
    ss_repeat(builder, 1000, take_10_and_free_12, builder);
}

TEST(a_loop_peaks_in_its_last_iteration_if_it_grows_and_else_in_its_first)
{
    CHECK_EQUAL(ss_peak_memory(plan_programs(grows), 0).total, 999 * 3 + 10);
    CHECK_EQUAL(ss_peak_memory(plan_programs(shrinks), 0).total, 5000 + 10);
}
