#include "report/plan_view.h"

#include "base/checked.h"
#include "workload/table.h"

#include <inttypes.h>

int ss_shown_parts(const ss_plan *plan)
{
    return plan->part_count > 2 ? 2 : plan->part_count;
}

int ss_op_facts_of(ss_op_facts *out, const ss_plan *plan, const ss_program *program,
                   const ss_op *op, int64_t rank, ss_error *err)
{
    *out = (ss_op_facts){.name = op->activity == SS_COPY_WORK ? "copy" : "compute",
                         .peer = -1,
                         .stream = op->stream};
    if (op->kind == SS_KERNEL)
        return SS_OK;
    out->name = ss_activity_name(op->activity);
    out->group = ss_port_group(plan, &program->ports.items[op->port], rank);
    out->transfer = ss_transfer_of(plan, op->message);
    out->transfer.bytes = (double)op->bytes;
    if (ss_is_host_link(op->stream)) {
        out->name = op->stream == SS_TO_HOST_STREAM ? "to_host" : "from_host";
        out->transfer.algorithm = SS_DIRECT;
        return SS_OK;
    }
    if (out->transfer.is_pair) {
        out->name = op->kind == SS_RECEIVE ? "recv" : "send";
        out->peer = ss_member(out->group, op->kind != SS_RECEIVE);
    }
    return ss_comm_choose(plan->comm, &out->transfer, out->group, err);
}

int ss_op_pieces(ss_op_facts *out, int *count, const ss_plan *plan, const ss_program *program,
                 const ss_op *op, int64_t rank, ss_error *err)
{
    *count = 1;
    SS_TRY(ss_op_facts_of(out, plan, program, op, rank, err));
    if (out->transfer.halo == SS_NO_HALO)
        return SS_OK;
    ss_op_facts piece = *out;
    int64_t members = piece.group.count, own = ss_position_in(piece.group, rank);
    *count = 0;
    for (int64_t next = own - 1; next <= own + 1; next += 2) {
        if (piece.transfer.halo == SS_OPEN_HALO && (next < 0 || next == members))
            continue;
        piece.peer = ss_member(piece.group, (next + members) % members);
        piece.name = "send";
        piece.stream = next < own ? SS_SEND_DOWN_STREAM : SS_SEND_UP_STREAM;
        out[(*count)++] = piece;
        piece.name = "recv";
        piece.stream = next < own ? SS_RECEIVE_UP_STREAM : SS_RECEIVE_DOWN_STREAM;
        out[(*count)++] = piece;
    }
    return SS_OK;
}

static cJSON *group_to_json(ss_group group)
{
    cJSON *ranks = cJSON_CreateArray();
    for (int64_t i = 0; i < group.count; i++)
        cJSON_AddItemToArray(ranks, cJSON_CreateNumber((double)ss_member(group, i)));
    return ranks;
}

cJSON *ss_rank_facts(ss_pool *pool, const ss_plan *plan, int64_t rank)
{
    ss_axis replicas = ss_axis_named(&plan->mesh, "replica"),
            shards = ss_axis_named(&plan->mesh, "shard");
    ss_place at = ss_cluster_place(plan->cluster, rank);
    int64_t node = at.node, first = rank - at.local;
    ss_group neighbours = {first, 1, ss_cluster_node_end(plan->cluster, rank) - first};
    cJSON *json = ss_json_own(pool, cJSON_CreateObject());
    ss_json_add_int(json, "rank", rank);
    ss_json_add_int(json, "node", node);
    ss_json_add_int(json, "replica_idx", ss_index_on(replicas, rank));
    ss_json_add_int(json, "shard_idx", ss_index_on(shards, rank));
    ss_json_add_int(json, "replica_root", ss_group_on(shards, rank).first);
    cJSON_AddBoolToObject(json, "is_replica_root", ss_index_on(shards, rank) == 0);
    cJSON_AddBoolToObject(json, "is_in_first_replica", ss_index_on(replicas, rank) == 0);
    cJSON_AddBoolToObject(json, "is_logging_rank", rank == 0);
    cJSON_AddItemToObject(json, "dp_sibling_ranks", group_to_json(ss_group_on(replicas, rank)));
    cJSON_AddItemToObject(json, "mp_sibling_ranks", group_to_json(ss_group_on(shards, rank)));
    cJSON_AddItemToObject(json, "ranks_on_my_node", group_to_json(neighbours));
    ss_shape mesh = ss_mesh_shown(&plan->mesh).shape, coordinates = mesh;
    for (int axis = 0; axis < mesh.dims; axis++)
        coordinates.extent[axis] = ss_index_on(ss_axis_of_shape(&mesh, axis), rank);
    cJSON_AddItemToObject(json, "coordinates", ss_shape_to_json(&coordinates));
    cJSON_AddArrayToObject(json, "shards");
    if (ss_workload_of(plan->scenario)->describe != NULL)
        ss_workload_of(plan->scenario)->describe(json, pool, plan, rank);
    return json;
}

/* An object's text without its closing brace, for more members to follow. */
static void append_open(ss_buffer *out, ss_pool *pool, const cJSON *object)
{
    const char *text = ss_json_print(pool, object);
    ss_append_bytes(out, text, strlen(text) - 1);
}

void ss_append_plan_head_json(ss_buffer *out, const ss_plan *plan)
{
    cJSON *head = ss_json_own(plan->pool, cJSON_CreateObject());
    cJSON_AddRawToObject(head, "parameters", ss_exact((double)plan->parameters).text);
    cJSON_AddRawToObject(head, "trainable_parameters",
                         ss_exact((double)(plan->parameters - plan->frozen_parameters)).text);
    int64_t active = plan->active_parameters > 0 ? plan->active_parameters : plan->parameters;
    cJSON_AddRawToObject(head, "active_parameters", ss_exact((double)active).text);
    ss_shown_mesh shown = ss_mesh_shown(&plan->mesh);
    cJSON *mesh = cJSON_AddObjectToObject(head, "mesh");
    cJSON_AddItemToObject(mesh, "names", cJSON_CreateStringArray(shown.labels, shown.shape.dims));
    cJSON_AddItemToObject(mesh, "shape", ss_shape_to_json(&shown.shape));
    SS_JSON_EACH (detail, plan->details)
        cJSON_AddItemToObject(head, detail->string, cJSON_Duplicate(detail, true));
    const ss_texts *notes = plan->scenario->notes;
    cJSON_AddItemToObject(head, "notes",
                          notes->count > 0
                              ? cJSON_CreateStringArray(notes->items, (int)notes->count)
                              : cJSON_CreateArray());
    cJSON_AddItemToObject(head, "scenario",
                          cJSON_Duplicate(ss_scenario_to_json(plan->scenario, NULL), true));
    append_open(out, plan->pool, head);
}

static void append_piece(ss_buffer *out, const ss_plan *plan, const ss_op *op,
                         const ss_op_facts *facts, int64_t rank)
{
    ss_appendf(out, "{\"phase\":\"%s\",\"op\":\"%s\",\"stream\":\"%s\",\"name\":",
               ss_phase_name(op->phase), facts->name, ss_stream_name(facts->stream));
    ss_json_append_text(out, op->name);
    if (op->kind == SS_KERNEL) {

        ss_appendf(out, ",\"work\":\"%s\",\"time_s\":%s}", ss_activity_name(op->activity),
                   ss_exact(ss_kernel_s(op, ss_gpu_of_rank(plan, rank))).text);
        return;
    }
    if (ss_is_host_link(op->stream)) {
        ss_appendf(out, ",\"bytes\":%" PRId64 "}", op->bytes);
        return;
    }
    if (facts->peer >= 0)
        ss_appendf(out, ",\"peer\":%" PRId64, facts->peer);
    for (int64_t i = 0; facts->peer < 0 && i < facts->group.count; i++)
        ss_appendf(out, "%s%" PRId64 "%s", i == 0 ? ",\"group\":[" : ",",
                   ss_member(facts->group, i), i + 1 == facts->group.count ? "]" : "");
    ss_appendf(out, ",\"bytes\":%" PRId64 ",\"algorithm\":\"%s\",\"protocol\":\"%s\"}", op->bytes,
               ss_algorithm_name(facts->transfer.algorithm),
               ss_protocol_name(facts->transfer.protocol));
}

static int append_op(ss_buffer *out, const ss_plan *plan, const ss_program *program,
                     const ss_op *op, int64_t rank, ss_error *err)
{
    ss_op_facts pieces[SS_MOST_PIECES];
    int count;
    SS_TRY(ss_op_pieces(pieces, &count, plan, program, op, rank, err));
    for (int i = 0; i < count; i++) {
        ss_append(out, i > 0 ? ",\n" : "");
        append_piece(out, plan, op, &pieces[i], rank);
    }
    return SS_OK;
}

int ss_append_rank_json(ss_buffer *out, const ss_plan *plan, int64_t rank, ss_error *err)
{
    ss_pool *scratch = ss_pool_new();
    append_open(out, scratch, ss_rank_facts(scratch, plan, rank));
    ss_pool_free(scratch);
    ss_append(out, ",\"ops\":[");
    const char *separator = "\n";
    for (int part = 0; part < ss_shown_parts(plan); part++) {
        const ss_program *program = ss_program_of(plan, part, rank);
        ss_cursor at = {0};
        for (const ss_op *op; (op = ss_next_op(&at, program)) != NULL;) {
            if (!ss_is_work(op))
                continue;
            ss_append(out, separator);
            SS_TRY(append_op(out, plan, program, op, rank, err));
            separator = ",\n";
        }
    }
    ss_append(out, "]}");
    return SS_OK;
}

double ss_rank_json_numbers(const ss_plan *plan, int64_t rank)
{
    double numbers = (double)(ss_axis_named(&plan->mesh, "replica").count +
                              ss_axis_named(&plan->mesh, "shard").count);
    for (int part = 0; part < ss_shown_parts(plan); part++) {
        const ss_program *program = ss_program_of(plan, part, rank);
        for (int64_t i = 0; i < program->ops.count; i++) {
            const ss_op *op = &program->ops.items[i];
            int64_t members = op->kind == SS_TRANSFER
                                  ? ss_port_group(plan, &program->ports.items[op->port], rank).count
                                  : 0;
            /* The text around an operation's numbers is as long as twenty more. */
            numbers += !ss_is_work(op) ? 0 : (double)(program->times[i] * (20 + members));
        }
    }
    return numbers;
}
