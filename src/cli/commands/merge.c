/* simshard merge FILE.csv...: the slices of a sweep as one file. */
#include "sweep/merge.h"

#include "cli/commands.h"
#include "cli/output.h"

#include <inttypes.h>

static int write_merged(ss_merge *merge, const ss_arguments *args, ss_error *err)
{
    const char *path = ss_option_text(args, SS_OPTION_CSV);
    ss_buffer text = ss_buffer_new(args->pool);
    ss_output output;
    SS_TRY(ss_output_open(&output, path != NULL ? path : "-", 0, err));
    for (;;) {
        SS_TRY(ss_merge_read(&text, merge, err));
        if (text.length == 0)
            return ss_output_close(&output, err);
        SS_TRY(ss_output_write(&output, &text, err));
    }
}

int ss_command_merge(const ss_arguments *args, ss_error *err)
{
    ss_merge *merge;
    ss_merge_findings findings;
    SS_TRY(ss_check_outputs(args, &args->operands, err));
    SS_TRY(ss_merge_open(&merge, &findings, args->pool, &args->operands, err));
    ss_warn(&findings.warnings);
    SS_TRY(write_merged(merge, args, err));
    if (findings.failed_rows > 0)
        return ss_failed(err, "%" PRId64 " of the points failed; --resume runs a slice's again",
                         findings.failed_rows);
    return SS_OK;
}
