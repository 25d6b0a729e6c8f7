#include "scenario/import/formats.h"

#include "io/sheet.h"
#include "io/text.h"
#include "scenario/keys.h"

#include <inttypes.h>

static bool is_table_column(const char *name)
{
    return ss_equal(name, "rows") || ss_equal(name, "dim");
}

static int read_table(cJSON *tables, ss_pool *pool, const ss_sheet *sheet, int64_t row,
                      ss_error *err)
{
    cJSON *table = cJSON_CreateObject();
    cJSON_AddItemToArray(tables, table);
    for (int64_t column = 0; column < sheet->names.count; column++) {
        const char *name = ss_sheet_plain_name(pool, sheet->names.items[column]);
        const char *cell = ss_sheet_cell(sheet, row, column);
        if (!ss_equal(name, "name") && !ss_starts_with(name, "note."))
            SS_TRY_IN(ss_sheet_value(&cell, pool, sheet, row, column, err), err, "%s", name);
        if (cell[0] != '\0' && !ss_starts_with(name, "note."))
            cJSON_AddStringToObject(table, name, cell);
    }
    /* Checked here as well, where the line is still known. */
    const cJSON *checked;
    return ss_type_check(&checked, pool, ss_keys[SS_KEY_TABLES].type->items, table, "table", err);
}

int ss_import_tables(ss_source *source, ss_pool *pool, ss_error *err)
{
    ss_sheet sheet;
    SS_TRY(ss_sheet_parse(&sheet, pool, source->text, is_table_column, err));
    cJSON *tables = ss_json_own(pool, cJSON_CreateArray());
    for (int64_t row = 0; row < sheet.lines.count; row++)
        SS_TRY_IN(read_table(tables, pool, &sheet, row, err), err, "line %" PRId64,
                  sheet.lines.items[row]);
    source->json = tables;
    source->warnings = sheet.warnings;
    return SS_OK;
}
