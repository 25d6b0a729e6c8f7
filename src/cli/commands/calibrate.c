/* simshard calibrate: a machine description fitted to measurements. */
#include "fit/calibrate.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "io/text.h"

/* Keys are the platform's, but for those that say how a log was run. */
static ss_texts chosen_sets(const ss_arguments *args)
{
    ss_texts sets = ss_platform_sets(args);
    for (int64_t i = 0; i < sets.count; i++) {
        const char *typed = args->values[SS_OPTION_SET].items[i];
        if (ss_starts_with(typed, "comm.") || ss_starts_with(typed, "ranks_per_node="))
            sets.items[i] = typed;
    }
    return sets;
}

int ss_command_calibrate(const ss_arguments *args, ss_error *err)
{
    ss_observations all = {.pool = args->pool,
                           .platform = ss_option_text(args, SS_OPTION_PLATFORM),
                           .sets = chosen_sets(args)};
    int workers;
    SS_TRY(ss_chosen_workers(&workers, args, err));
    SS_TRY(ss_option_int(&all.gpus, args, SS_OPTION_GPUS, 1, SS_MAX_GPUS, err));
    const cJSON *checked = NULL, *description;
    const char *op = ss_option_text(args, SS_OPTION_OP);
    if (op != NULL)
        SS_TRY(ss_type_check(&checked, args->pool, ss_keys[SS_KEY_OP].type,
                             ss_json_own(args->pool, cJSON_CreateString(op)), "--op", err));
    all.op = cJSON_GetStringValue(checked);
    for (int64_t i = 0; i < args->operands.count; i++)
        SS_TRY(ss_observations_read(&all, args->operands.items[i], err));
    SS_TRY(ss_calibrate(&description, &all, workers, err));
    for (int64_t i = 0; i < all.remarks.count; i++)
        ss_say("%s", all.remarks.items[i]);
    ss_buffer text = ss_buffer_new(args->pool);
    ss_json_append_pretty(&text, description);
    return ss_print(&text, err);
}
