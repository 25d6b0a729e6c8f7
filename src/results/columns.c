#include "results/columns.h"

#include "io/text.h"

const ss_column_info ss_columns[SS_COLUMN_COUNT] = {
#define COLUMN(id, name, kind, unit, help) {name, SS_##kind##_CELL, unit, help},
#include "results/columns.def"
#undef COLUMN
};

const char *const ss_rank_columns[SS_RANK_COLUMN_COUNT] = {
    "point",          "rank",        "node",        "compute_s",
    "exposed_comm_s", "idle_s",      "optimizer_s", "peak_hbm_bytes",
    "peak_ddr_bytes", "fingerprint", "gpu"};

int ss_column_find(const char *name)
{
    for (int column = 0; column < SS_COLUMN_COUNT; column++)
        if (ss_equal(ss_columns[column].name, name))
            return column;
    return -1;
}
