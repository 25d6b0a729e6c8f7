#include "results/rows.h"

#include "io/file.h"
#include "io/text.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

static void add_heading(ss_header *header, ss_pool *pool, const char *name, ss_heading heading)
{
    SS_PUSH(pool, header->names, name);
    SS_PUSH(pool, header->headings, heading);
}

static void add_key(ss_header *header, ss_pool *pool, const char *path)
{
    int key = ss_key_find(path);
    const ss_type *type = key < 0 ? NULL : ss_keys[key].type;
    bool is_text = type != NULL && type->text && type->items == NULL;
    add_heading(header, pool, path,
                (ss_heading){SS_FROM_KEY, is_text ? SS_TEXT_CELL : SS_JSON_CELL,
                             type == NULL ? SS_PLAIN : type->unit, -1, 0, true});
}

/* The columns that repeat a key. Where the sweep varies their name, its column stands for them. */
static const struct {
    ss_column column;
    ss_key key;
} echoes[] = {{SS_COLUMN_PLATFORM, SS_KEY_PLATFORM},
              {SS_COLUMN_MODEL, SS_KEY_MODEL},
              {SS_COLUMN_SEQ_LEN, SS_KEY_SEQ_LEN},
              {SS_COLUMN_OPTIMIZER_NAME, SS_KEY_OPTIMIZER}};

static int echoed_key(int column)
{
    for (int i = 0; i < SS_COUNT(echoes); i++)
        if ((int)echoes[i].column == column)
            return (int)echoes[i].key;
    return -1;
}

static int refuse_measured(const char *name, ss_error *err)
{
    int distance = INT_MAX;
    const char *likely = "time_s";
    for (int column = 0; column < SS_COLUMN_COUNT; column++)
        if (ss_is_nearer(&distance, name, ss_columns[column].name))
            likely = ss_columns[column].name;
    return ss_invalid(err, "measured.%.80s names no result column; did you mean \"measured.%s\"?",
                      name, likely);
}

static int add_copied(ss_header *header, ss_pool *pool, int64_t sheet_column, ss_error *err)
{
    const char *name = header->study->column_names.items[sheet_column];
    if (ss_starts_with(name, "note.")) {
        add_heading(
            header, pool, name,
            (ss_heading){SS_FROM_POINTS_FILE, SS_TEXT_CELL, SS_PLAIN, -1, sheet_column, false});
        return SS_OK;
    }
    const char *compared = name + strlen("measured.");
    int column = ss_column_find(compared);
    if (column < 0)
        return refuse_measured(compared, err);
    const ss_column_info *info = &ss_columns[column];
    add_heading(
        header, pool, name,
        (ss_heading){SS_FROM_POINTS_FILE, SS_JSON_CELL, info->unit, column, sheet_column, false});
    if (info->kind == SS_NUMBER_CELL)
        add_heading(
            header, pool, ss_format(pool, "error.%s", compared),
            (ss_heading){SS_FROM_COMPARING, SS_NUMBER_CELL, SS_PLAIN, column, sheet_column, false});
    return SS_OK;
}

/* In bytes and seconds, or NAN. A fraction may be written as a percentage. */
static double read_measurement(ss_pool *pool, const char *text, const ss_column_info *column)
{
    double value;
    if (column == &ss_columns[SS_COLUMN_MFU] && ss_ends_with(text, "%"))
        return ss_parse_number(&value, ss_copy_text(pool, text, strlen(text) - 1)) ? value / 100
                                                                                   : NAN;
    return ss_parse_quantity(&value, text, column->unit) ? value : NAN;
}

typedef enum { UNREADABLE, ZERO, NEGATIVE, ABOVE_ONE, FAULT_COUNT, NO_FAULT = FAULT_COUNT } fault;

static const char *const fault_texts[FAULT_COUNT] = {
    [UNREADABLE] = "is not a number with a known unit, so it has no error",
    [ZERO] = "is 0, so it has no relative error",
    [NEGATIVE] = "is negative",
    [ABOVE_ONE] = "is above 1; write a fraction, or add %",
};

static fault fault_of(double value, int column)
{
    return isnan(value)                           ? UNREADABLE
           : value == 0                           ? ZERO
           : value < 0                            ? NEGATIVE
           : column == SS_COLUMN_MFU && value > 1 ? ABOVE_ONE
                                                  : NO_FAULT;
}

/* Warns of the first cell with each fault, and refuses one that is ambiguous. */
static int check_measured(ss_header *header, ss_pool *pool, const ss_heading *heading,
                          ss_error *err)
{
    const ss_study *study = header->study;
    const ss_column_info *column = &ss_columns[heading->column];
    const char *first[FAULT_COUNT] = {0};
    int64_t rows[FAULT_COUNT] = {0};
    for (int64_t row = 0; row < study->count; row++) {
        const char *text;
        int64_t line = study->points.lines.items[row];
        SS_TRY_IN(ss_sheet_value(&text, pool, &study->points, row, heading->sheet_column, err), err,
                  "%s: line %" PRId64, study->points_label, line);
        fault found = *text == '\0'
                          ? NO_FAULT
                          : fault_of(read_measurement(pool, text, column), heading->column);
        if (found != NO_FAULT && rows[found]++ == 0)
            first[found] =
                ss_format(pool, "%s: line %" PRId64 ": measured.%s \"%.40s\" %s",
                          study->points_label, line, column->name, text, fault_texts[found]);
    }
    for (int i = 0; i < FAULT_COUNT; i++)
        if (rows[i] > 0)
            SS_PUSH(pool, header->warnings,
                    rows[i] == 1
                        ? first[i]
                        : ss_format(pool, "%s (and %" PRId64 " more rows)", first[i], rows[i] - 1));
    return SS_OK;
}

static int add_all_copied(ss_header *header, ss_pool *pool, ss_error *err)
{
    const ss_study *study = header->study;
    for (int64_t i = 0; i < study->column_names.count; i++) {
        if (!ss_is_copied_column(study->column_names.items[i]))
            continue;
        SS_TRY_IN(add_copied(header, pool, i, err), err, "%s", study->points_label);
        if (SS_LAST(header->headings)->source == SS_FROM_COMPARING)
            SS_TRY(check_measured(header, pool, SS_LAST(header->headings), err));
    }
    return SS_OK;
}

int ss_header_make(ss_header *out, ss_pool *pool, const ss_study *study, const ss_texts *varied,
                   int64_t late, ss_error *err)
{
    *out = (ss_header){.study = study,
                       .fingerprint = ss_format(pool, "%016" PRIx64 "-v" PACKAGE_VERSION,
                                                ss_hash_int(study->hash, study->count))};
    for (int column = 0; column < SS_COLUMN_COUNT; column++) {
        const ss_column_info *info = &ss_columns[column];
        int64_t swept = echoed_key(column) >= 0 ? ss_index_of(&out->names, info->name) : -1;
        out->place_of[column] = swept >= 0 ? swept : out->names.count;
        if (swept >= 0)
            continue;
        add_heading(out, pool, info->name,
                    (ss_heading){SS_FROM_RESULT, info->kind, info->unit, column, 0,
                                 ss_contains(varied, info->name)});
        for (int64_t i = 0; column == SS_COLUMN_SHARD_DIM && i < varied->count - late; i++)
            if (ss_column_find(varied->items[i]) < 0 || ss_is_section(varied->items[i]))
                add_key(out, pool, varied->items[i]);
        if (column == SS_COLUMN_VIA)
            SS_TRY(add_all_copied(out, pool, err));
    }
    for (int64_t i = varied->count - late; i < varied->count; i++)
        add_key(out, pool, varied->items[i]);
    return SS_OK;
}

bool ss_is_same_input(const char *fingerprint, const char *other)
{
    return strncmp(fingerprint, other, strcspn(fingerprint, "-") + 1) == 0;
}

static const char *number_cell(ss_pool *pool, double value)
{
    return isfinite(value) ? ss_format(pool, "%s", ss_exact(value).text) : "";
}

static const char *value_cell(ss_pool *pool, const cJSON *value)
{
    if (value == NULL || cJSON_IsNull(value))
        return "";
    return cJSON_IsString(value)   ? value->valuestring
           : cJSON_IsNumber(value) ? number_cell(pool, value->valuedouble)
                                   : ss_json_print(pool, value);
}

/* A measurement in bytes and seconds, or NAN. */
static double measured_value(ss_pool *pool, const ss_study *study, int64_t point,
                             const ss_heading *heading)
{
    const char *text;
    ss_error unused;
    bool is_readable =
        heading->column >= 0 && ss_columns[heading->column].kind == SS_NUMBER_CELL &&
        ss_sheet_value(&text, pool, &study->points, point, heading->sheet_column, &unused) == SS_OK;
    return is_readable ? read_measurement(pool, text, &ss_columns[heading->column]) : NAN;
}

static const char *result_cell(ss_pool *pool, const ss_header *header, int column, int64_t point,
                               const ss_outcome *outcome)
{
    if (column == SS_COLUMN_POINT)
        return number_cell(pool, (double)point);
    if (column == SS_COLUMN_FINGERPRINT)
        return header->fingerprint;
    if (column == SS_COLUMN_SWEEP_POINTS)
        return number_cell(pool, *header->fingerprint != '\0' ? (double)header->study->count : NAN);
    return outcome->texts[column] != NULL ? outcome->texts[column]
                                          : number_cell(pool, outcome->values[column]);
}

static const char *cell_of(const ss_header *header, int64_t place, int64_t point,
                           const ss_scenario *scenario, const ss_outcome *outcome)
{
    const ss_heading *heading = &header->headings.items[place];
    ss_pool *pool = scenario->pool;
    if (heading->source == SS_FROM_KEY ||
        (heading->source == SS_FROM_RESULT && heading->column == SS_COLUMN_SHARD_DIM))
        return value_cell(pool, ss_scenario_value_at(scenario, header->names.items[place]));
    int key = heading->source == SS_FROM_RESULT ? echoed_key(heading->column) : -1;
    if (key >= 0)
        return (ss_keys[key].serves & SS_SERVES_WORKLOAD(scenario->workload)) != 0
                   ? ss_valid_utf8(pool, value_cell(pool, ss_value(scenario, (ss_key)key)))
                   : "";
    if (heading->source == SS_FROM_RESULT)
        return result_cell(pool, header, heading->column, point, outcome);
    double measured = measured_value(pool, header->study, point, heading);
    if (heading->source == SS_FROM_COMPARING)
        return number_cell(pool, outcome->values[heading->column] / measured - 1);
    return isnan(measured) ? ss_sheet_cell(&header->study->points, point, heading->sheet_column)
                           : number_cell(pool, measured);
}

static ss_row make_row(const ss_header *header, int64_t point, const ss_scenario *scenario,
                       const ss_outcome *outcome)
{
    ss_row row = {header, SS_NEW(scenario->pool, const char *, header->names.count)};
    for (int64_t place = 0; place < header->names.count; place++)
        row.cells[place] = cell_of(header, place, point, scenario, outcome);
    return row;
}

ss_row ss_row_of_outcome(const ss_header *header, int64_t point, const ss_outcome *outcome)
{
    return make_row(header, point, outcome->plan->scenario, outcome);
}

ss_row ss_row_of_failure(const ss_header *header, int64_t point, const ss_scenario *scenario,
                         int status, const char *message)
{
    ss_outcome outcome = {0};
    for (int column = 0; column < SS_COLUMN_COUNT; column++) {
        int key = ss_key_find(ss_columns[column].name);
        ss_integers given =
            ss_json_integers(scenario->pool, key < 0 ? NULL : ss_value(scenario, (ss_key)key));
        outcome.values[column] = given.count > 0 ? 1 : NAN;
        for (int64_t i = 0; i < given.count; i++)
            outcome.values[column] *= (double)given.items[i];
    }
    outcome.texts[SS_COLUMN_STATUS] = status == SS_EINVALID ? "invalid" : "failed";
    outcome.texts[SS_COLUMN_MESSAGE] = ss_valid_utf8(scenario->pool, message);
    return make_row(header, point, scenario, &outcome);
}

void ss_row_pack(ss_buffer *out, const ss_row *row)
{
    for (int64_t place = 0; place < row->header->names.count; place++)
        ss_append_bytes(out, row->cells[place], strlen(row->cells[place]) + 1);
}

ss_row ss_row_unpack(ss_pool *pool, const ss_header *header, const char **bytes)
{
    ss_row row = {header, SS_NEW(pool, const char *, header->names.count)};
    for (int64_t place = 0; place < header->names.count; place++) {
        row.cells[place] = *bytes;
        *bytes += strlen(*bytes) + 1;
    }
    return row;
}

ss_row ss_row_copy(ss_pool *pool, const ss_row *row)
{
    ss_buffer packed = ss_buffer_new(pool);
    ss_row_pack(&packed, row);
    return ss_row_unpack(pool, row->header, &(const char *){packed.bytes});
}

const char *ss_row_text(const ss_row *row, ss_column column)
{
    return row->cells[row->header->place_of[column]];
}

double ss_row_number(const ss_row *row, ss_column column)
{
    double value;
    return ss_parse_number(&value, ss_row_text(row, column)) ? value : NAN;
}

int64_t ss_row_point(const ss_row *row)
{
    return (int64_t)ss_row_number(row, SS_COLUMN_POINT);
}

bool ss_row_is(const ss_row *row, const char *status)
{
    return ss_equal(ss_row_text(row, SS_COLUMN_STATUS), status);
}
