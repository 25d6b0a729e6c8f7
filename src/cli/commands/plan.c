/* simshard plan: what each rank holds and does. */
#include "cli/commands.h"
#include "cli/output.h"
#include "fit/multiplier_needs.h"
#include "report/plan_view.h"
#include "scenario/idle_keys.h"
#include "sweep/point.h"

#include <inttypes.h>

/* About a gigabyte and a half of text. */
#define MOST_NUMBERS 2.5e8

/* Finds the missing routes and unusable settings that a simulation would. */
static int check_transfers(const ss_plan *plan, ss_error *err)
{
    ss_graph graph;
    for (int part = 0; part < plan->part_count; part++)
        SS_TRY(ss_graph_build(&graph, plan->pool, plan, part, err));
    return ss_comm_review(plan->comm, plan->scenario, err);
}

static int print_json(const ss_plan *plan, int64_t first, int64_t count, ss_error *err)
{
    if (ss_rank_json_numbers(plan, first) * (double)count > MOST_NUMBERS)
        return ss_invalid(err,
                          "the plan of %" PRId64
                          " ranks is above the limit of %.0f numbers; choose one "
                          "rank with --rank, or leave out --json",
                          count, MOST_NUMBERS);
    ss_buffer text = ss_buffer_new(plan->pool);
    ss_append_plan_head_json(&text, plan);
    ss_append(&text, ",\n\"ranks\":[\n");
    for (int64_t rank = first; rank < first + count; rank++) {
        SS_TRY(ss_append_rank_json(&text, plan, rank, err));
        ss_append(&text, rank + 1 < first + count ? ",\n" : "]}\n");
        SS_TRY(ss_print(&text, err));
    }
    return SS_OK;
}

static void warn_of_idle_keys(const ss_plan *plan)
{
    const ss_scenario *scenario = plan->scenario;
    ss_buffer uses = ss_buffer_new(scenario->pool);
    ss_idle_keys idle = {.pool = scenario->pool};
    ss_append_key_uses(&uses, scenario);
    ss_append_multiplier_uses(&uses, plan);
    ss_idle_keys_add(&idle, uses.bytes);
    ss_texts warnings = ss_idle_key_warnings(&idle);
    ss_warn(&warnings);
}

int ss_command_plan(const ss_arguments *args, ss_error *err)
{
    ss_study study;
    ss_scenario scenario;
    ss_plan plan;
    int64_t point, rank = 0;
    SS_TRY(ss_load_study(&study, args, err));
    SS_TRY(ss_chosen_point(&point, args, &study, "plan", err));
    SS_TRY(ss_study_point(&scenario, args->pool, &study, point, err));
    SS_TRY(ss_point_plan(&plan, &scenario, SS_PLAIN_RUN, err));
    SS_TRY(ss_option_int(&rank, args, SS_OPTION_RANK, 0, plan.mesh.ranks - 1, err));
    SS_TRY(check_transfers(&plan, err));
    warn_of_idle_keys(&plan);
    if (ss_has_option(args, SS_OPTION_JSON))
        return print_json(&plan, rank, ss_has_option(args, SS_OPTION_RANK) ? 1 : plan.mesh.ranks,
                          err);
    ss_buffer text = ss_buffer_new(args->pool);
    SS_TRY(ss_append_plan_text(&text, &plan, rank, err));
    return ss_print(&text, err);
}
