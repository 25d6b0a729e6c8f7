/* A tensor taken from one layout to another, and its gradient back along the same path. */
#include "base/checked.h"
#include "workload/kind.h"
#include "workload/reshard/paths.h"

#include <inttypes.h>

typedef struct {
    ss_plan *plan;
    ss_space space;
    int64_t element_bytes;
    bool is_forward_only, as_pytorch;
    ss_placement from, to;
    ss_moves path;

    /* For pricing moves. */
    ss_comm comm;
    double crowding[SS_MAX_DIMS][SS_PATTERN_COUNT]; /* by axis; 0 until it is known */
    ss_map price_index;
    ss_reals prices_s;
    int status;
    ss_error error;
} resharding;

static const ss_collective collectives[] = {[SS_MOVE_GATHER] = SS_ALL_GATHER,
                                            [SS_MOVE_ALL_TO_ALL] = SS_ALL_TO_ALL,
                                            [SS_MOVE_ALL_REDUCE] = SS_ALL_REDUCE,
                                            [SS_MOVE_REDUCE_SCATTER] = SS_REDUCE_SCATTER};

static int64_t move_bytes(const resharding *r, const ss_move *move, ss_move_kind kind, int64_t rank)
{
    int64_t size = r->space.mesh.extent[move->axis];
    if (size == 1 || kind == SS_MOVE_NOTHING)
        return 0;
    int64_t bytes = ss_mul(ss_move_elements(&r->space, move, rank), r->element_bytes);
    return kind == SS_MOVE_SPLIT ? 2 * (bytes / size)
                                 : bytes; /* a split reads and writes its piece */
}

/* Every group along the axis runs at once, so the busiest link carries the loads of them all. */
static int price_axis(double *out_s, resharding *r, int axis, ss_transfer transfer)
{
    ss_tracer *tracer = &r->comm.tracer;
    ss_axis groups = ss_axis_of_shape(&r->space.mesh, axis);
    ss_price price;
    SS_TRY(ss_comm_alone(&price, &r->comm, &transfer, ss_group_on(groups, 0), &r->error));
    double *crowding = &r->crowding[axis][ss_pattern_of(&transfer)];
    if (*crowding == 0) {
        double alone_s = tracer->footprint.shared_s, together_s;
        SS_TRY(
            ss_trace_all_groups(&together_s, tracer, ss_pattern_of(&transfer), groups, &r->error));
        *crowding = alone_s > 0 ? together_s / alone_s : 1;
    }
    *out_s = price.delay_s + price.wire_s * *crowding;
    return SS_OK;
}

/* Rank 0 has the largest pieces. */
static double step_s(resharding *r, const ss_move *move, ss_move_kind kind)
{
    int64_t bytes = move_bytes(r, move, kind, 0);
    if (bytes == 0 || kind == SS_MOVE_SPLIT)
        return ss_copy_s(&r->plan->devices.of[0], (double)bytes);
    uint64_t key = SS_HASH_OF(move->axis, kind, bytes);
    int64_t index = ss_map_find(&r->price_index, key);
    if (index < 0) {
        double time_s = 0;
        if (r->status == SS_OK)
            r->status = price_axis(&time_s, r, move->axis,
                                   (ss_transfer){.op = collectives[kind], .bytes = (double)bytes});
        index = ss_map_intern(r->plan->pool, &r->price_index, key, r->prices_s.count);
        SS_PUSH(r->plan->pool, r->prices_s, time_s);
    }
    return r->prices_s.items[index];
}

static double move_s(const ss_move *move, void *context)
{
    resharding *r = context;
    return step_s(r, move, ss_move_forward(move)) +
           (r->is_forward_only ? 0 : step_s(r, move, ss_move_backward(move)));
}

static int read_mesh(resharding *r, ss_error *err)
{
    ss_plan *plan = r->plan;
    ss_scenario *scenario = plan->scenario;
    ss_shape mesh = ss_shape_from_json(ss_value(scenario, SS_KEY_MESH));
    if (mesh.dims > 0) {
        int64_t last = mesh.extent[mesh.dims - 1];
        ss_derive(scenario, SS_KEY_N_SHARDS, (double)last);
        if (ss_elements(&mesh) != plan->cluster->ranks)
            return ss_invalid(err, "reshard.mesh has %" PRId64 " ranks, but gpus is %" PRId64,
                              ss_elements(&mesh), plan->cluster->ranks);
        if (ss_int(scenario, SS_KEY_N_SHARDS) != last)
            return ss_invalid(
                err, "n_shards is not the last axis of reshard.mesh, %" PRId64 "; give one of them",
                last);
    }
    SS_TRY(ss_plan_set_plain_mesh(plan, err));
    ss_mesh named = {.count = mesh.dims};
    for (int axis = 0; axis < mesh.dims; axis++)
        named.axes[axis] = (ss_mesh_axis){.name = axis + 1 < mesh.dims ? "replica" : "shard",
                                          .size = mesh.extent[axis],
                                          .label = ss_format(plan->pool, "axis%d", axis)};
    if (mesh.dims > 0)
        SS_TRY(ss_plan_set_mesh(plan, named, err));
    r->space.mesh = ss_mesh_shown(&plan->mesh).shape;
    return SS_OK;
}

static int read_ends(resharding *r, ss_error *err)
{
    const ss_scenario *scenario = r->plan->scenario;
    const char *from = ss_text(scenario, SS_KEY_FROM), *to = ss_text(scenario, SS_KEY_TO);
    int64_t dim = ss_int(scenario, SS_KEY_SHARD_DIM);
    r->as_pytorch = ss_is_pytorch_notation(from != NULL ? from : to != NULL ? to : "");
    r->from = r->to = ss_replicated();
    if (from != NULL)
        SS_TRY_IN(ss_placement_parse(&r->from, &r->space, from, err), err, "reshard.from");
    if (to != NULL) {
        if (ss_given(scenario, SS_KEY_SHARD_DIM))
            ss_note(scenario, "shard_dim has no effect when reshard.to is given");
        SS_TRY_IN(ss_placement_parse(&r->to, &r->space, to, err), err, "reshard.to");
        return SS_OK;
    }
    if (dim < 0 || dim >= r->space.tensor.dims)
        return ss_invalid(err,
                          "shard_dim: the tensor has no dimension %" PRId64 "; expected 0 to %d",
                          dim, r->space.tensor.dims - 1);
    r->to = ss_placement_with(&r->to, r->space.mesh.dims - 1, (int)dim);
    return SS_OK;
}

/* The start, each operator's choices, and the end. */
static int read_stages(ss_placements *stages, resharding *r, ss_error *err)
{
    ss_pool *pool = r->plan->pool;
    int64_t count = 1;
    SS_PUSH(pool, stages[0], r->from);
    SS_JSON_EACH (accepted, ss_value(r->plan->scenario, SS_KEY_VIA)) {
        SS_JSON_EACH (text, accepted) {
            ss_placement placement;
            SS_TRY_IN(ss_placement_parse(&placement, &r->space, text->valuestring, err), err,
                      "reshard.via.%" PRId64, count - 1);
            SS_PUSH(pool, stages[count], placement);
        }
        count++;
    }
    SS_PUSH(pool, stages[count], r->to);
    return SS_OK;
}

static void add_layout(cJSON *list, const resharding *r, const ss_placement *placement)
{
    const char *text = ss_placement_text(r->plan->pool, &r->space, placement, r->as_pytorch);
    cJSON_AddItemToArray(list, cJSON_CreateString(text));
}

static void record_path(const resharding *r, const ss_placements *chosen)
{
    cJSON *details = ss_json_own(r->plan->pool, cJSON_CreateObject());
    cJSON *path = cJSON_AddArrayToObject(details, "path"),
          *via = cJSON_AddArrayToObject(details, "via");
    add_layout(path, r, &r->from);
    for (int64_t i = 0; i < r->path.count; i++)
        add_layout(path, r, &r->path.items[i].to);
    for (int64_t i = 1; i + 1 < chosen->count; i++)
        add_layout(via, r, &chosen->items[i]);
    r->plan->details = details;
}

static int find_path(resharding *r, ss_error *err)
{
    static ss_planner *const planners[] = {ss_plan_shortest, ss_plan_colossalai, ss_plan_dtensor};
    ss_plan *plan = r->plan;
    int planner = ss_choice(plan->scenario, SS_KEY_PLANNER);
    /* Prices are estimates, so optimal also simulates the other planners' paths. */
    plan->variant_count = planner == 0 ? SS_COUNT(planners) : 1;
    int64_t count = cJSON_GetArraySize(ss_value(plan->scenario, SS_KEY_VIA)) + 2;
    ss_placements *stages = SS_NEW(plan->pool, ss_placements, count), chosen;
    SS_TRY(read_stages(stages, r, err));
    SS_TRY(ss_comm_init(&r->comm, plan->scenario, plan->cluster, plan->k, err));
    ss_resharder resharder = {plan->pool, &r->space, ss_all_moves, move_s, r};
    SS_TRY(ss_plan_through(&r->path, &chosen, &resharder, planners[planner + plan->variant], stages,
                           count, err));
    record_path(r, &chosen);
    if (r->status != SS_OK)
        *err = r->error;
    return r->status;
}

static int64_t piece_bytes(const resharding *r, const ss_placement *placement, int64_t rank)
{
    ss_piece piece = ss_local_piece(&r->space, placement, rank);
    return ss_mul(ss_elements(&piece.shape), r->element_bytes);
}

static void emit_move(ss_builder *builder, const resharding *r, const ss_move *move, int64_t rank)
{
    bool is_forward = builder->phase == SS_FORWARD;
    ss_move_kind kind = is_forward ? ss_move_forward(move) : ss_move_backward(move);
    int64_t bytes = move_bytes(r, move, kind, rank);
    const char *name = ss_placement_text(r->plan->pool, &r->space,
                                         is_forward ? &move->to : &move->from, r->as_pytorch);
    ss_axis axis = ss_axis_of_shape(&r->space.mesh, move->axis);
    if (kind == SS_MOVE_SPLIT || kind == SS_MOVE_NOTHING)
        ss_emit_copy(builder, name, (double)bytes);
    else
        ss_emit(builder,
                ss_collective_op(r->plan, SS_COMPUTE_STREAM, axis, collectives[kind], bytes), name);
}

static int add_programs(int32_t *program, const resharding *r, int64_t rank, ss_error *err)
{
    ss_plan *plan = r->plan;
    ss_builder forward = ss_builder_new(plan, SS_FORWARD),
               backward = ss_builder_new(plan, SS_BACKWARD);
    ss_hold(&forward, SS_ACTIVATION_MEMORY, piece_bytes(r, &r->from, rank));
    for (int64_t i = 0; i < r->path.count; i++) {
        const ss_move *move = &r->path.items[i];
        ss_hold(&forward, SS_ACTIVATION_MEMORY, piece_bytes(r, &move->to, rank));
        emit_move(&forward, r, move, rank);
        ss_release(&forward, SS_ACTIVATION_MEMORY, piece_bytes(r, &move->from, rank));
    }
    SS_TRY(ss_builder_finish(program, &forward, &plan->parts[0], err));
    if (r->is_forward_only)
        return SS_OK;
    for (int64_t i = r->path.count - 1; i >= 0; i--)
        emit_move(&backward, r, &r->path.items[i], rank);
    return ss_builder_finish(program, &backward, &plan->parts[1], err);
}

/* Ranks whose pieces are equally large all along the path share a program. */
static uint64_t kind_of(const resharding *r, int64_t rank)
{
    uint64_t hash = ss_hash_int(0, piece_bytes(r, &r->from, rank));
    for (int64_t i = 0; i < r->path.count; i++) {
        const ss_move *move = &r->path.items[i];
        hash = ss_hash_int(ss_hash_int(hash, piece_bytes(r, &move->to, rank)),
                           ss_move_elements(&r->space, move, rank));
    }
    return hash;
}

static void describe(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank)
{
    (void)pool;
    const resharding *r = plan->state;
    ss_piece from = ss_local_piece(&r->space, &r->from, rank),
             to = ss_local_piece(&r->space, &r->to, rank);
    ss_describe_shard(json, "from", &from.shape, &from.offset);
    ss_describe_shard(json, "to", &to.shape, &to.offset);
}

static int plan_resharding(ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    SS_TRY(ss_require(scenario, SS_KEY_SHAPE, err));
    resharding *r = SS_NEW(plan->pool, resharding, 1);
    r->plan = plan;
    r->space.tensor = ss_shape_from_json(ss_value(scenario, SS_KEY_SHAPE));
    r->element_bytes = ss_bytes_per_element(scenario, SS_KEY_RESHARD_DTYPE);
    r->is_forward_only = ss_flag(scenario, SS_KEY_FORWARD_ONLY);
    plan->state = r;
    if (ss_elements(&r->space.tensor) > INT64_C(1) << 50)
        return ss_invalid(err, "reshard.shape: more than the limit of 2^50 elements");
    SS_TRY(read_mesh(r, err));
    SS_TRY(read_ends(r, err));
    SS_TRY(find_path(r, err));
    int32_t *program_of = ss_plan_add_part(plan, SS_FORWARD, 1)->program_of;
    if (!r->is_forward_only) {
        ss_part *backward = ss_plan_add_part(plan, SS_BACKWARD, 1);
        backward->program_of = program_of;
        backward->starts_together = true;
    }
    ss_map program_of_kind = {0};
    for (int64_t rank = 0; rank < plan->mesh.ranks; rank++) {
        int64_t next = plan->parts[0].programs.count;
        program_of[rank] =
            (int32_t)ss_map_intern(plan->pool, &program_of_kind, kind_of(r, rank), next);
        if (program_of[rank] == next)
            SS_TRY(add_programs(&program_of[rank], r, rank, err));
    }
    return SS_OK;
}

const ss_workload_kind ss_workload_reshard = {.plan = plan_resharding,
                                              .describe = describe,
                                              .unmeasured = "resharding",
                                              .why_uneven =
                                                  "it has the largest shard or the most to copy"};
