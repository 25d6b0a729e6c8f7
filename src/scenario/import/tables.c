#include "scenario/import/formats.h"

#include "io/sheet.h"
#include "io/text.h"
#include "scenario/keys.h"
#include "scenario/keys/tables_fields.h"

#include <inttypes.h>
#include <limits.h>

static const ss_type *table_type(void)
{
    return ss_keys[SS_KEY_TABLES].type->items;
}

static bool is_size_column(const char *name)
{
    ss_table_field field = ss_table_field_named(name);
    return field == SS_TABLE_ROWS || field == SS_TABLE_DIM;
}

/* The field that a column's title spells, such as numEmbeddings; else NULL, and a warning. */
static const char *field_of_column(ss_sheet *sheet, ss_pool *pool, const char *title)
{
    const char *name = ss_sheet_plain_name(pool, title), *hint = "";
    int distance = INT_MAX;
    for (const ss_field *field = table_type()->fields; field->name != NULL; field++) {
        if (ss_table_field_named(field->name) == SS_TABLE_FIELD_COUNT)
            continue;
        if (ss_is_spelling_of(name, field->name))
            return field->name;
        if (ss_is_nearer(&distance, name, field->name))
            hint = ss_format(pool, "; did you mean \"%s\"?", field->name);
    }
    if (!ss_starts_with(name, "note."))
        SS_PUSH(pool, sheet->warnings,
                ss_format(pool, "the column \"%.80s\" is left out%s", title, hint));
    return NULL;
}

static int read_cell(cJSON *table, ss_pool *pool, const ss_sheet *sheet, int64_t row,
                     int64_t column, const char *name, ss_error *err)
{
    const char *cell = ss_sheet_cell(sheet, row, column);
    ss_table_field field = ss_table_field_named(name);
    if (cJSON_GetObjectItemCaseSensitive(table, name) != NULL)
        return ss_invalid(err, "two columns have this name; keep one of them");
    if (field == SS_TABLE_POOLING && cell[0] == '[') {
        cJSON *list;
        SS_TRY(ss_json_parse(&list, pool, cell, err));
        cJSON_AddItemToObject(table, name, cJSON_Duplicate(list, true));
        return SS_OK;
    }
    if (field != SS_TABLE_NAME && !ss_equal(name, "feature_names"))
        SS_TRY(ss_sheet_value(&cell, pool, sheet, row, column, err));
    if (cell[0] != '\0')
        cJSON_AddStringToObject(table, name, cell);
    return SS_OK;
}

static int read_table(cJSON *tables, ss_pool *pool, const ss_sheet *sheet, const ss_texts *names,
                      int64_t row, ss_error *err)
{
    cJSON *table = cJSON_CreateObject();
    cJSON_AddItemToArray(tables, table);
    for (int64_t column = 0; column < names->count; column++)
        if (names->items[column] != NULL)
            SS_TRY_IN(read_cell(table, pool, sheet, row, column, names->items[column], err), err,
                      "%s", names->items[column]);
    /* Checked here as well, where the line is still known. */
    const cJSON *checked;
    SS_TRY(ss_type_check(&checked, pool, table_type(), table, "table", err));
    return ss_table_fields_read(&(ss_table_fields){0}, checked, err);
}

int ss_import_tables(ss_source *source, ss_pool *pool, ss_error *err)
{
    ss_sheet sheet;
    SS_TRY(ss_sheet_parse(&sheet, pool, source->text, is_size_column, err));
    ss_texts names = {0};
    for (int64_t column = 0; column < sheet.names.count; column++)
        SS_PUSH(pool, names, field_of_column(&sheet, pool, sheet.names.items[column]));
    cJSON *tables = ss_json_own(pool, cJSON_CreateArray());
    for (int64_t row = 0; row < sheet.lines.count; row++)
        SS_TRY_IN(read_table(tables, pool, &sheet, &names, row, err), err, "line %" PRId64,
                  sheet.lines.items[row]);
    source->json = tables;
    source->warnings = sheet.warnings;
    return SS_OK;
}
