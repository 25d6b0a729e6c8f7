/* The table of result columns. */
#ifndef SS_RESULTS_COLUMNS_H
#define SS_RESULTS_COLUMNS_H

#include "base/units.h"

typedef enum {
#define COLUMN(id, ...) SS_COLUMN_##id,
#include "results/columns.def"
#undef COLUMN
    SS_COLUMN_COUNT
} ss_column;

/* How a cell's text is to be taken. A JSON cell that is no JSON is text. */
typedef enum { SS_NUMBER_CELL, SS_TEXT_CELL, SS_JSON_CELL } ss_cell_kind;

typedef struct {
    const char *name;
    ss_cell_kind kind;
    ss_quantity unit;
    const char *help;
} ss_column_info;

extern const ss_column_info ss_columns[SS_COLUMN_COUNT];

/* The columns of the ranks file. New ones go at the end. */
typedef enum {
    SS_RANK_POINT,
    SS_RANK_RANK,
    SS_RANK_NODE,
    SS_RANK_COMPUTE,
    SS_RANK_EXPOSED_COMM,
    SS_RANK_IDLE,
    SS_RANK_OPTIMIZER,
    SS_RANK_PEAK_HBM,
    SS_RANK_PEAK_DDR,
    SS_RANK_FINGERPRINT,
    SS_RANK_GPU,
    SS_RANK_COLUMN_COUNT
} ss_rank_column;

extern const char *const ss_rank_columns[SS_RANK_COLUMN_COUNT];

/* The column with this name, or -1. */
int ss_column_find(const char *name);

#endif
