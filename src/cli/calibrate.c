/* simshard calibrate: a machine description fitted to measurements. */
#include "fit/calibrate.h"
#include "cli/commands.h"
#include "cli/output.h"

int ss_command_calibrate(const ss_arguments *args, ss_error *err)
{
    ss_observations all = {.pool = args->pool,
                           .platform = ss_option_text(args, SS_OPTION_PLATFORM),
                           .sets = ss_platform_sets(args),
                           .op = ss_option_text(args, SS_OPTION_OP)};
    int workers;
    SS_TRY(ss_chosen_workers(&workers, args, err));
    const cJSON *checked, *description;
    if (all.op != NULL)
        SS_TRY(ss_type_check(&checked, args->pool, ss_keys[SS_KEY_OP].type,
                             ss_json_own(args->pool, cJSON_CreateString(all.op)), "--op", err));
    for (int64_t i = 0; i < args->operands.count; i++)
        SS_TRY(ss_observations_read(&all, args->operands.items[i], err));
    SS_TRY(ss_calibrate(&description, &all, workers, err));
    for (int64_t i = 0; i < all.remarks.count; i++) {
        ss_error_set(err, "%s", all.remarks.items[i]); /* which makes the user's text printable */
        ss_say("%s", err->message);
    }
    ss_buffer text = ss_buffer_new(args->pool);
    ss_json_append_pretty(&text, description);
    return ss_print(&text, err);
}
