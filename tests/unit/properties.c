/* What must hold in any scenario. */
#include "random.h"

#include "program/longest_path.h"
#include "workload/table.h"

#include <math.h>

#define TOLERANCE 1e-6

/* Whether there is a result. A refusal is fine, a failure such as a deadlock is not. */
static bool has_result(const results *run)
{
    if (run->status == SS_EFAILED)
        CHECK_TEXT(CELL(*run, MESSAGE), "a result or a refusal");
    return run->status == SS_OK;
}

static void check_same_results(const results *actual, const results *expected)
{
    double step_s = VALUE(*expected, TIME);
    for (int column = 0; column < SS_COLUMN_COUNT; column++) {
        const ss_column_info *info = &ss_columns[column];
        source_place place = {__FILE__, __LINE__, info->name};
        double value = expected->values[column];
        double scale = info->unit == SS_SECONDS ? step_s : fmax(1, fabs(value));
        bool is_same = info->kind == SS_NUMBER_CELL
                           ? check_near(place, actual->values[column], value, TOLERANCE * scale)
                           : check_text(place, actual->texts[column], expected->texts[column]);
        if (!is_same)
            return;
    }
    for (int rank = 0; rank < VALUE(*expected, GPUS); rank++)
        if (!CHECK_WITHIN(actual->compute_s[rank], expected->compute_s[rank], TOLERANCE * step_s) ||
            !CHECK_WITHIN(actual->exposed_s[rank], expected->exposed_s[rank], TOLERANCE * step_s))
            return;
}

static void check_accounts(const results *run)
{
    double step_s = VALUE(*run, TIME), compute_s = 0, memory_bytes = 0;
    CHECK_CLOSE(VALUE(*run, FORWARD) + VALUE(*run, BACKWARD) + VALUE(*run, OPTIMIZER), step_s,
                TOLERANCE);
    CHECK_CLOSE(VALUE(*run, COMPUTE) + VALUE(*run, EXPOSED_COMM) + VALUE(*run, IDLE), step_s,
                TOLERANCE);
    CHECK_AT_MOST(VALUE(*run, EXPOSED_COMM), VALUE(*run, COMM));
    CHECK_AT_MOST(VALUE(*run, COMM), step_s);
    CHECK_AT_MOST(run->busiest_link_s, step_s);
    for (int rank = 0; rank < VALUE(*run, GPUS); rank++) {
        CHECK_AT_MOST(run->compute_s[rank] + run->exposed_s[rank], step_s);
        compute_s += run->compute_s[rank];
    }
    CHECK_CLOSE(compute_s / VALUE(*run, GPUS), VALUE(*run, COMPUTE), TOLERANCE);
    for (int column = SS_COLUMN_PARAM; column <= SS_COLUMN_BUFFER; column++)
        memory_bytes += run->values[column];
    CHECK_EQUAL(memory_bytes, VALUE(*run, PEAK_HBM));
    for (int column = 0; column < SS_COLUMN_COUNT; column++)
        check_true((source_place){__FILE__, __LINE__, ss_columns[column].name},
                   !(run->values[column] < 0) && !isinf(run->values[column]));
    if (!isnan(VALUE(*run, WORST_STEP))) {
        CHECK_AT_MOST(step_s, VALUE(*run, WORST_STEP));
        CHECK_AT_MOST(VALUE(*run, MFU), 1);
    }
}

TEST(folding_changes_nothing_and_totals_add_up)
{
    int tried = 0, simulated = 0;
    FOR_EACH_SEED (250) {
        random_scenario scenario = random_scenario_of(random_workload());
        results folded = try_to_simulate(members_of(&scenario), (ss_sim_options){0});
        tried++;
        if (!has_result(&folded))
            continue;
        simulated++;
        check_accounts(&folded);
        results whole =
            try_to_simulate(members_of(&scenario), (ss_sim_options){.keeps_everything = true});
        if (CHECK_EQUAL(whole.status, SS_OK))
            check_same_results(&folded, &whole);
    }
    in_case("all seeds");
    CHECK_AT_MOST(0.6 * tried, simulated);
}

static void check_xml_equals_description(random_scenario scenario)
{
    results described = try_to_simulate(members_of(&scenario), (ss_sim_options){0});
    /* An XML platform has no links to host memory. */
    if (!has_result(&described) || strstr(scenario.workload, "train.offload") != NULL)
        return;
    int nodes = (scenario.gpus + scenario.ranks_per_node - 1) / scenario.ranks_per_node;
    const char *xml = platform_xml(scenario.platform, nodes * scenario.gpus_per_node);
    const char *description = with_double_quotes(members_of(&scenario));
    scenario.platform = TEXT("'platform': '%s', ", temporary_file(".xml", xml));
    results loaded = try_to_simulate(members_of(&scenario), (ss_sim_options){0});
    in_case("the XML of {%s}", description);
    if (CHECK_TEXT(loaded.status == SS_OK ? "" : CELL(loaded, MESSAGE), ""))
        check_same_results(&loaded, &described);
}

TEST(xml_equals_its_description)
{
    FOR_EACH_SEED (60)
        check_xml_equals_description(
            random_scenario_of(one_in(2) ? SS_COLLECTIVE : random_workload()));
}

TEST(xml_of_many_nodes_equals_its_description)
{
    FOR_EACH_SEED (8) {
        random_scenario scenario = {.gpus = NUMBER(67, 70), .comm = "", .slow = ""};
        pick_platform(&scenario, 2);
        scenario.workload =
            TEXT("'collective': {'op': '%s', 'bytes': '1GiB'}, ", WORD("all_reduce", "all_to_all"));
        check_xml_equals_description(scenario);
    }
}

TEST(a_slower_part_never_helps_an_ideal_collective)
{
    FOR_EACH_SEED (100) {
        random_scenario scenario = random_scenario_of(SS_COLLECTIVE);
        scenario.comm = "'comm.model': 'ideal', ";
        double before_s = time_of(members_of(&scenario));
        scenario.slow = TEXT("%s%s", scenario.slow, random_slow_part(&scenario));
        CHECK_AT_MOST(before_s, time_of(members_of(&scenario)));
    }
}

TEST(closed_form_equals_the_simulated_lone_collective)
{
    FOR_EACH_SEED (150) {
        random_scenario scenario = random_scenario_of(SS_COLLECTIVE);
        const ss_plan *plan = plan_of(members_of(&scenario));
        if (plan->messages.count == 0 || plan->channels.items[0].axis.count < scenario.gpus)
            continue;
        results run = simulate_plan(plan);
        if (!has_result(&run))
            continue;
        ss_transfer transfer = ss_transfer_of(plan, 0);
        ss_price price;
        REQUIRE_OK(
            ss_comm_alone(&price, plan->comm, &transfer, (ss_group){0, 1, scenario.gpus}, &error));
        CHECK_CLOSE(VALUE(run, TIME), price.delay_s + price.wire_s, 1e-9);
    }
}

static bool try_to_plan(ss_plan *out, ss_workload workload)
{
    random_scenario scenario = random_scenario_of(workload);
    int status = ss_point_plan(out, scenario_of(members_of(&scenario)), SS_PLAIN_RUN, &error);
    CHECK(status != SS_EFAILED);
    return status == SS_OK;
}

static void check_bounds(const char *members, const results *run, bool are_rough)
{
    ss_plan plan;
    ss_bounds bounds;
    double time_s;
    ss_scenario *keys = scenario_of(members);
    if (are_rough) {
        keys->slots[SS_KEY_SCHEDULE].value = json_of("'1f1b'");
        keys->slots[SS_KEY_VIRTUAL_STAGES].value = json_of("1");
    }
    REQUIRE_OK(ss_point_prepare(&plan, keys, SS_NO_BOOST, &error));
    REQUIRE_OK(ss_workload_of(plan.scenario)->bounds(&bounds, &plan, are_rough, &error));
    int64_t shards = ss_axis_named(&plan.mesh, "shard").count;
    REQUIRE_OK(ss_bounds_time_s(&time_s, &bounds, &plan, shards, &error));
    CHECK_AT_MOST(time_s, VALUE(*run, TIME));
    bounds.room_bytes = VALUE(*run, PEAK_HBM) * (1 + TOLERANCE);
    CHECK(ss_bounds_allow(&bounds, shards));
}

/* A bound that is too high would make a search miss the best layout. The rough ones are worked out
 * for plain 1F1B, and must hold for any schedule. */
TEST(the_bounds_of_a_search_are_never_above_the_result)
{
    FOR_EACH_SEED (300) {
        random_scenario scenario = random_scenario_of(SS_TRANSFORMER);
        const char *members = members_of(&scenario);
        results run = try_to_simulate(members, (ss_sim_options){0});
        if (!has_result(&run))
            continue;
        double path_s;
        REQUIRE_OK(ss_longest_path_s(&path_s, plan_of(members), INFINITY, &error));
        CHECK_AT_MOST(path_s, VALUE(run, TIME));
        check_bounds(members, &run, false);
        check_bounds(members, &run, true);
    }
}

/* Adds what a rank sends to other ranks, and takes off what it receives, by message. */
static void add_traffic(double *balance, const ss_plan *plan, const ss_program *program)
{
    for (int64_t i = 0; i < program->ops.count; i++) {
        const ss_op *op = &program->ops.items[i];
        if (op->kind != SS_TRANSFER && op->kind != SS_RECEIVE)
            continue;
        const ss_channel *channel =
            &plan->channels.items[plan->messages.items[op->message].channel];
        double times = (double)program->times[i], bytes = (double)op->bytes;
        if (channel->is_pair)
            balance[op->message] += times * (op->kind == SS_RECEIVE ? -bytes : bytes);
        else if (plan->messages.items[op->message].is_uneven)
            balance[op->message] += times * (bytes - (double)op->received_bytes);
    }
}

TEST(bytes_sent_equal_bytes_received)
{
    FOR_EACH_SEED (200) {
        ss_plan plan;
        if (!try_to_plan(&plan, ONE_OF(ss_workload, SS_TRANSFORMER, SS_CONV, SS_EMBEDDING)))
            continue;
        for (int part = 0; part < plan.part_count; part++) {
            /* Skewed shares of tokens are rounded to whole bytes in each exchange. */
            double rounding_bytes = cJSON_IsNumber(ss_value(plan.scenario, SS_KEY_ROUTING))
                                        ? 2.0 * (double)(plan.mesh.ranks * plan.grad_accum *
                                                         ss_int(plan.scenario, SS_KEY_LAYERS))
                                        : 0;
            double *balance = SS_NEW(pool, double, plan.messages.count);
            for (int64_t rank = 0; rank < plan.mesh.ranks; rank++)
                add_traffic(balance, &plan, ss_program_of(&plan, part, rank));
            for (int64_t message = 0; message < plan.messages.count; message++)
                CHECK_WITHIN(balance[message], 0, rounding_bytes);
        }
    }
}

static int64_t elements_held(const ss_plan *plan, int64_t rank)
{
    int64_t elements = 0;
    SS_JSON_EACH (shard, ss_json_get(rank_json(plan, rank), "shards")) {
        ss_shape shape = ss_shape_from_json(ss_json_get(shard, "shape"));
        elements += ss_elements(&shape);
    }
    return elements;
}

TEST(shards_add_up_to_the_tensors)
{
    FOR_EACH_SEED (60) {
        ss_plan plan;
        if (!try_to_plan(&plan, SS_TENSORS) || ss_is(plan.scenario, SS_KEY_DP, "zero3"))
            continue; /* which shards only large tensors */
        int64_t elements = 0;
        for (int64_t rank = 0; rank < plan.mesh.ranks; rank++)
            elements += elements_held(&plan, rank);
        bool is_fsdp = ss_text(plan.scenario, SS_KEY_DP)[0] == 'f';
        CHECK_EQUAL(elements,
                    plan.parameters *
                        (is_fsdp ? ss_axis_named(&plan.mesh, "replica").count : plan.mesh.ranks));
    }
}
