/* Resharding planners against ColossalAI and PyTorch, and against brute force. */
#include "random.h"
#include "vectors.h"

#include "io/text.h"
#include "workload/reshard/paths.h"

#include <math.h>

static const char *const layouts[] = {"R,R",   "S0,R",  "S1,R",  "R,S0", "R,S1",
                                      "S0,S1", "S1,S0", "S01,R", "R,S01"};
enum { LAYOUTS = SS_COUNT(layouts) };

typedef struct {
    const cJSON *input;
    ss_space space;
} priced_mesh;

/* ColossalAI's prices, quirks included: all are by the elements held before the move. */
static double colossalai_price(const priced_mesh *mesh, const ss_move *move, ss_move_kind kind)
{
    if (kind == SS_MOVE_SPLIT)
        return 100;
    ss_shape held = ss_local_piece(&mesh->space, &move->from, 0).shape;
    double ranks = (double)mesh->space.mesh.extent[move->axis];
    double traffic =
        item_in(mesh->input, "beta", move->axis) * (ranks - 1) / ranks * (double)ss_elements(&held);
    return item_in(mesh->input, "alpha", move->axis) +
           (kind == SS_MOVE_GATHER ? traffic + 0.1 : traffic / 2 + 0.001);
}

static double colossalai_cost(const ss_move *move, void *context)
{
    const priced_mesh *mesh = context;
    return colossalai_price(mesh, move, ss_move_forward(move)) +
           (ss_json_flag(mesh->input, "forward_only", false)
                ? 0
                : colossalai_price(mesh, move, ss_move_backward(move)));
}

static priced_mesh mesh_of(const cJSON *input)
{
    return (priced_mesh){input, {shape_in(input, "shape"), shape_in(input, "mesh")}};
}

static const char *layout_text(const priced_mesh *mesh, const ss_placement *placement)
{
    return ss_placement_text(pool, &mesh->space, placement, false);
}

TEST(moves_equal_those_of_colossalai)
{
    FOR_EACH_CASE (vector, "reshard_moves") {
        priced_mesh mesh = mesh_of(vector.input);
        ss_placement from;
        ss_moves moves = {0};
        REQUIRE_OK(ss_placement_parse(&from, &mesh.space, text_in(vector.input, "src"), &error));
        ss_colossalai_moves(&moves, pool, &mesh.space, &from, &from);
        if (!CHECK_EQUAL(moves.count, cJSON_GetArraySize(vector.expected)))
            continue;
        for (int i = 0; i < moves.count; i++) {
            const ss_move *move = &moves.items[i];
            const cJSON *expected = cJSON_GetArrayItem(vector.expected, i);
            CHECK_TEXT(layout_text(&mesh, &move->to), text_in(expected, "dst"));
            CHECK_EQUAL(move->axis, int_in(expected, "axis"));
            CHECK_CLOSE(colossalai_price(&mesh, move, ss_move_forward(move)),
                        item_in(expected, "cost", 0), 1e-9);
            CHECK_CLOSE(colossalai_price(&mesh, move, ss_move_backward(move)),
                        item_in(expected, "cost", 1), 1e-9);
        }
    }
}

static int find_path(ss_moves *path, double *cost, priced_mesh *mesh, ss_planner *planner)
{
    ss_resharder resharder = {pool, &mesh->space, ss_colossalai_moves, colossalai_cost, mesh};
    ss_placement from, to;
    *path = (ss_moves){0};
    *cost = 0;
    SS_TRY(ss_placement_parse(&from, &mesh->space, text_in(mesh->input, "src"), &error));
    SS_TRY(ss_placement_parse(&to, &mesh->space, text_in(mesh->input, "dst"), &error));
    SS_TRY(planner(path, &resharder, &from, &to, &error));
    for (int64_t i = 0; i < path->count; i++)
        *cost += colossalai_cost(&path->items[i], mesh);
    return SS_OK;
}

static void check_paths(const vector_case *vector)
{
    priced_mesh mesh = mesh_of(vector->input);
    ss_moves path;
    double cost;
    int status = find_path(&path, &cost, &mesh, ss_plan_colossalai);
    CHECK_EQUAL(status, expects_refusal(vector) ? SS_EINVALID : SS_OK);
    if (status != SS_OK)
        return;
    CHECK_CLOSE(cost, item_in(vector->expected, "summed", 2), 1e-9);
    for (int i = 0; i < path.count; i++)
        CHECK_TEXT(
            cJSON_GetStringValue(cJSON_GetArrayItem(ss_json_get(vector->expected, "path"), i + 1)),
            layout_text(&mesh, &path.items[i].to));
    REQUIRE_OK(find_path(&path, &cost, &mesh, ss_plan_shortest));
    CHECK_CLOSE(cost, real_in(vector->expected, "shortest_total"), 1e-9);
}

TEST(greedy_and_shortest_paths_cost_the_same_at_the_prices_of_colossalai)
{
    static const char *const files[] = {"reshard_1d_and_edge", "reshard_2d_all_pairs",
                                        "reshard_3d_sample"};
    for (int i = 0; i < SS_COUNT(files); i++)
        FOR_EACH_CASE (vector, files[i])
            check_paths(&vector);
}

static const char *in_pytorch_notation(const cJSON *placements)
{
    ss_buffer text = ss_buffer_new(pool);
    SS_JSON_EACH (placement, placements) {
        const char *word = placement->valuestring;
        ss_separate(&text, ",");
        ss_append(&text, word[0] == 'S'   ? TEXT("Shard(%s)", word + 1)
                         : word[0] == 'P' ? "Partial()"
                                          : "Replicate()");
    }
    return text.bytes;
}

TEST(the_planner_dtensor_issues_what_pytorch_does)
{
    FOR_EACH_CASE (vector, "dtensor") {
        const cJSON *input = vector.input;
        const ss_plan *plan = plan_of(
            TEXT("'platform': 'dgx-h100', 'forward_only': true, 'reshard': {'planner': 'dtensor', "
                 "'mesh': %s, 'shape': %s, 'dtype': '%s', 'from': '%s', 'to': '%s'}",
                 json_in(input, "mesh"), json_in(input, "shape"), dtype_in(input, "dtype", NULL),
                 in_pytorch_notation(ss_json_get(input, "src")),
                 in_pytorch_notation(ss_json_get(input, "dst"))));
        ss_buffer actual = ss_buffer_new(pool), expected = ss_buffer_new(pool);
        SS_JSON_EACH (op, ss_json_get(rank_json(plan, int_in(input, "rank")), "ops"))
            if (ss_json_get(op, "group") != NULL)
                ss_appendf(&actual, "%s %s %.0f; ", text_in(op, "op"), json_in(op, "group"),
                           real_in(op, "bytes"));
        SS_JSON_EACH (collective, ss_json_get(vector.expected, "collectives")) {
            const cJSON *op = collective->child, *group = op->next;
            double pieces = ss_equal(op->valuestring, "all_gather") ? cJSON_GetArraySize(group) : 1;
            if (group->next->valuedouble > 0)
                ss_appendf(&expected, "%s %s %.0f; ", op->valuestring, ss_json_print(pool, group),
                           pieces * group->next->valuedouble);
        }
        CHECK_TEXT(actual.bytes, expected.bytes);
    }
}

static const char *matrix_from(const char *from, const char *to)
{
    return TEXT("'platform': {'base': 'dgx-h100', 'gpus_per_node': 4, 'nics_per_node': 2}, "
                "'reshard': {'shape': [8192, 4096], 'mesh': [2, 4], 'from': '%s', 'to': '%s'}, ",
                from, to);
}

static void time_all_pairs(double times_s[LAYOUTS][LAYOUTS], const char *more)
{
    for (int a = 0; a < LAYOUTS; a++)
        for (int b = 0; b < LAYOUTS; b++)
            times_s[a][b] = time_of(TEXT("%s%s", matrix_from(layouts[a], layouts[b]), more));
}

static void check_no_detour_is_faster(double times_s[LAYOUTS][LAYOUTS])
{
    for (int a = 0; a < LAYOUTS; a++) {
        CHECK_EQUAL(times_s[a][a], 0);
        for (int b = 0; b < LAYOUTS; b++)
            for (int c = 0; c < LAYOUTS; c++) {
                in_case("%s to %s by way of %s", layouts[a], layouts[c], layouts[b]);
                CHECK_AT_MOST(times_s[a][c], times_s[a][b] + times_s[b][c]);
            }
    }
}

/* Lets two operators each accept a few layouts, and tries every choice. */
static void check_solver(double times_s[LAYOUTS][LAYOUTS], const char *more)
{
    int64_t from = random_between(0, LAYOUTS - 1), to = random_between(0, LAYOUTS - 1);
    int64_t first = random_between(0, LAYOUTS - 3), second = random_between(0, LAYOUTS - 2);
    double best_s = INFINITY;
    for (int64_t a = first; a < first + 3; a++)
        for (int64_t b = second; b < second + 2; b++)
            best_s = fmin(best_s, times_s[from][a] + times_s[a][b] + times_s[b][to]);
    CHECK_CLOSE(
        time_of(TEXT("%s%s'reshard.via': [['%s', '%s', '%s'], ['%s', '%s']]",
                     matrix_from(layouts[from], layouts[to]), more, layouts[first],
                     layouts[first + 1], layouts[first + 2], layouts[second], layouts[second + 1])),
        best_s, 1e-6);
}

TEST(costs_are_consistent_and_the_solver_equals_brute_force)
{
    static const char *const modes[] = {"", "'forward_only': true, "};
    double times_s[LAYOUTS][LAYOUTS];
    for (int mode = 0; mode < SS_COUNT(modes); mode++) {
        time_all_pairs(times_s, modes[mode]);
        check_no_detour_is_faster(times_s);
        FOR_EACH_SEED (10)
            check_solver(times_s, modes[mode]);
    }
}

TEST(optimal_is_never_slower_than_another_planner)
{
    FOR_EACH_SEED (30) {
        random_scenario scenario = random_scenario_of(SS_RESHARD);
        results other = try_to_simulate(members_of(&scenario), (ss_sim_options){0});
        if (other.status == SS_OK)
            CHECK_AT_MOST(time_of(TEXT("%s'reshard.planner': 'optimal'", members_of(&scenario))),
                          VALUE(other, TIME));
    }
}

TEST(a_split_sends_nothing_forward_and_gathers_backward)
{
    for (int to = 1; to < LAYOUTS; to++) {
        const char *members = matrix_from("R,R", layouts[to]);
        CHECK_EQUAL(VALUE(simulate(TEXT("%s'forward_only': true", members)), COMM), 0);
        CHECK_AT_MOST(8192 * 4096 * 2,
                      bytes_in_ops(rank_json(plan_of(members), 0), "backward", "all_gather", NULL));
    }
}
