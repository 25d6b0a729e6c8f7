/* simshard export: the flags that launch one point. */
#include "cli/commands.h"
#include "cli/output.h"
#include "report/launch/launch.h"
#include "sweep/point.h"

static int chosen_target(int *out, const ss_arguments *args, ss_error *err)
{
    const char *name = ss_option_text(args, SS_OPTION_TO);
    if (name == NULL)
        return ss_invalid(err, "export needs --to torchtitan or --to megatron");
    *out = ss_find_word(ss_launch_targets, name);
    if (*out < 0)
        return ss_invalid(err, "--to: \"%.60s\" is not valid; expected torchtitan or megatron",
                          name);
    return SS_OK;
}

int ss_command_export(const ss_arguments *args, ss_error *err)
{
    ss_study study;
    ss_scenario scenario;
    ss_plan plan;
    ss_launch launch;
    ss_outcome outcome;
    int64_t point;
    int target;
    SS_TRY(chosen_target(&target, args, err));
    SS_TRY(ss_load_study(&study, args, err));
    SS_TRY(ss_chosen_point(&point, args, &study, "export", err));
    SS_TRY(ss_study_point(&scenario, args->pool, &study, point, err));
    SS_TRY(ss_point_plan(&plan, &scenario, SS_PLAIN_RUN, err));
    SS_TRY(ss_launch_of(&launch, &plan, target, err));
    ss_outcome_from_plan(&outcome, &plan);
    if (!outcome.fits)
        ss_say("warning: this point does not fit in memory");
    ss_warn(&launch.warnings);
    ss_say("%s", launch.ranks);
    ss_buffer text = ss_buffer_new(args->pool);
    ss_appendf(&text, "%s\n", launch.flags);
    return ss_print(&text, err);
}
