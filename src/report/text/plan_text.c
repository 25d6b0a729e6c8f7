#include "report/plan_view.h"

#include "report/text/prose.h"
#include "results/outcome.h"

#include <inttypes.h>

enum { SHARDS_SHOWN = 16, NAME_WIDTH = 24 };

static void append_parameters(ss_buffer *out, double count, const char *what)
{
    if (count >= 1e9)
        ss_appendf(out, "; %.4g billion %s", count / 1e9, what);
    else if (count >= 1e6)
        ss_appendf(out, "; %.4g million %s", count / 1e6, what);
    else
        ss_appendf(out, "; %.0f %s", count, what);
}

static void append_overview(ss_buffer *out, const ss_plan *plan, int64_t rank)
{
    ss_shown_mesh mesh = ss_mesh_shown(&plan->mesh);
    ss_appendf(out, "%" PRId64 " GPUs on %" PRId64 " node%s, as a mesh of", plan->mesh.ranks,
               plan->cluster->nodes, plan->cluster->nodes > 1 ? "s" : "");
    for (int axis = 0; axis < mesh.shape.dims; axis++)
        ss_appendf(out, "%s %s %" PRId64, axis > 0 ? " x" : "", mesh.labels[axis],
                   mesh.shape.extent[axis]);
    if (plan->parameters > 0)
        append_parameters(out, (double)plan->parameters, "parameters");
    if (plan->frozen_parameters > 0)
        append_parameters(out, (double)(plan->parameters - plan->frozen_parameters), "trained");
    ss_append(out, "\n");
    SS_JSON_EACH (detail, plan->details)
        if (detail->child != NULL)
            ss_append_wrapped(
                out,
                ss_format(out->pool, "%s: %s", detail->string, ss_chain_text(out->pool, detail)),
                4);
    for (int64_t i = 0; i < plan->scenario->notes->count; i++)
        ss_append_wrapped(out, ss_format(out->pool, "Note: %s", plan->scenario->notes->items[i]),
                          4);
    ss_appendf(out, "\nRank %" PRId64 ", on node %" PRId64 ", at", rank,
               ss_cluster_node(plan->cluster, rank));
    for (int axis = 0; axis < mesh.shape.dims; axis++)
        ss_appendf(out, "%s %s %" PRId64, axis > 0 ? "," : "", mesh.labels[axis],
                   ss_index_on(ss_axis_of_shape(&mesh.shape, axis), rank));
    ss_append(out, " (--rank shows another)\n");
}

static void append_shards(ss_buffer *out, const cJSON *facts)
{
    const cJSON *shards = ss_json_get(facts, "shards"),
                *blocks = ss_json_get(ss_json_get(facts, "optimizer"), "blocks");
    int shown = 0, count = cJSON_GetArraySize(shards);
    ss_append(out, count > 0 ? "\nHolds\n" : "");
    SS_JSON_EACH (shard, shards) {
        if (shown++ == SHARDS_SHOWN) {
            ss_appendf(out, "  and %d more; --json lists them all\n", count - SHARDS_SHOWN);
            break;
        }
        ss_append(out, "  ");
        ss_append_padded(out, ss_fit_text(out->pool, ss_json_text(shard, "name", ""), NAME_WIDTH),
                         -NAME_WIDTH);
        ss_appendf(out, " %s at %s", ss_json_print(out->pool, ss_json_get(shard, "shape")),
                   ss_json_print(out->pool, ss_json_get(shard, "offset")));
        if (ss_json_get(shard, "sharding") != NULL)
            ss_appendf(out, ", %s, %s", ss_json_text(shard, "sharding", ""),
                       ss_json_text(shard, "kernel", ""));
        ss_append(out, "\n");
    }
    if (cJSON_GetArraySize(blocks) > 0)
        ss_appendf(out, "  It preconditions %d blocks.\n", cJSON_GetArraySize(blocks));
}

static void append_memory(ss_buffer *out, const ss_plan *plan, int64_t rank)
{
    ss_memory peak = ss_peak_memory(plan, rank);
    ss_buffer text = ss_buffer_new(out->pool);
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        if (peak.of[kind] > 0) {
            ss_separate(&text, ", ");
            ss_appendf(&text, "%s %s", ss_memory_name(kind),
                       ss_human((double)peak.of[kind], SS_BYTES).text);
        }
    if (text.length > 0) {
        ss_append(out, "\nAt its peak\n  ");
        ss_append_wrapped(out, text.bytes, 2);
    }
    double host_bytes = (double)ss_program_of(plan, 0, rank)->ddr_bytes;
    if (host_bytes > 0)
        ss_appendf(out, "  and %s in host memory\n", ss_human(host_bytes, SS_BYTES).text);
}

void ss_append_group(ss_buffer *out, ss_group group)
{
    ss_appendf(out, "ranks %" PRId64 ", %" PRId64, group.first, ss_member(group, 1));
    if (group.count > 2)
        ss_appendf(out, "%s%" PRId64, group.count > 3 ? " .. " : ", ",
                   ss_member(group, group.count - 1));
}

static void append_piece(ss_buffer *out, const ss_plan *plan, const ss_op *op,
                         const ss_op_facts *facts, int64_t rank)
{
    ss_appendf(out, "  %-10s%-15s", ss_phase_name(op->phase),
               op->activity == SS_RECOMPUTE_WORK ? "recompute" : facts->name);
    ss_append_padded(out, ss_fit_text(out->pool, op->name, NAME_WIDTH - 4), 4 - NAME_WIDTH);
    if (op->kind == SS_KERNEL) {

        ss_appendf(out, "%9s\n",
                   ss_human(ss_kernel_s(op, ss_gpu_of_rank(plan, rank)), SS_SECONDS).text);
        return;
    }
    if (ss_is_host_link(op->stream)) {
        ss_appendf(out, "%9s\n", ss_human((double)op->bytes, SS_BYTES).text);
        return;
    }
    ss_appendf(out, "%9s  %s/%s, ", ss_human((double)op->bytes, SS_BYTES).text,
               ss_algorithm_name(facts->transfer.algorithm),
               ss_protocol_name(facts->transfer.protocol));
    if (facts->peer >= 0)
        ss_appendf(out, "rank %" PRId64, facts->peer);
    else
        ss_append_group(out, facts->group);
    ss_append(out, "\n");
}

static int append_op(ss_buffer *out, const ss_plan *plan, const ss_program *program,
                     const ss_op *op, int64_t rank, ss_error *err)
{
    ss_op_facts pieces[SS_MOST_PIECES];
    int count;
    SS_TRY(ss_op_pieces(pieces, &count, plan, program, op, rank, err));
    for (int i = 0; i < count; i++)
        append_piece(out, plan, op, &pieces[i], rank);
    return SS_OK;
}

static int append_call(ss_buffer *out, const ss_plan *plan, const ss_program *program, int64_t call,
                       int64_t rank, ss_error *err)
{
    ss_span routine = program->routines.items[program->calls.items[call]];
    if (program->loop_count > 0 && call == program->loop_start)
        ss_appendf(out, "  -- %" PRId64 " times over:\n", program->loop_count);
    for (int64_t i = routine.start; i < routine.start + routine.length; i++)
        if (ss_is_work(&program->ops.items[i]))
            SS_TRY(append_op(out, plan, program, &program->ops.items[i], rank, err));
    if (call + 1 == program->loop_end)
        ss_append(out, "  -- then:\n");
    return SS_OK;
}

int ss_append_plan_text(ss_buffer *out, const ss_plan *plan, int64_t rank, ss_error *err)
{
    append_overview(out, plan, rank);
    append_shards(out, ss_rank_facts(out->pool, plan, rank));
    append_memory(out, plan, rank);
    ss_append(out, "\nDoes, in the order of issue\n");
    for (int part = 0; part < ss_shown_parts(plan); part++) {
        const ss_program *program = ss_program_of(plan, part, rank);
        for (int64_t call = 0; call < program->calls.count; call++)
            SS_TRY(append_call(out, plan, program, call, rank, err));
    }
    return SS_OK;
}
