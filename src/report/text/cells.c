#include "report/text/cells.h"

#include "io/text.h"

const char *ss_short_name(const char *path)
{
    static const char *const vague[] = {"name",   "model", "type", "base",
                                        "factor", "dtype", "link", NULL};
    const char *dot = strrchr(path, '.');
    if (ss_equal(path, "optimizer.name"))
        return "optimizer";
    if (ss_path_is_under(path, "platform.nodes") || ss_path_is_under(path, "platform.tiers"))
        return path + sizeof "platform";
    return dot == NULL || ss_find_word(vague, dot + 1) >= 0 || (dot[1] >= '0' && dot[1] <= '9')
               ? path
               : dot + 1;
}

const char *ss_human_cell(ss_pool *pool, const ss_row *row, int64_t place)
{
    const ss_heading *heading = &row->header->headings.items[place];
    const char *cell = row->cells[place], *mesh = ss_row_text(row, SS_COLUMN_MESH);
    /* A list of n_shards shows only in the mesh, after the replicas. */
    if (place == row->header->place_of[SS_COLUMN_N_SHARDS] &&
        ss_row_text(row, SS_COLUMN_SHARD_DIM)[0] == '[' && strchr(mesh, ',') != NULL)
        return ss_format(pool, "[%s", strchr(mesh, ',') + 1);
    double value;
    if (heading->kind == SS_TEXT_CELL || !ss_parse_number(&value, cell))
        return cell;
    if (heading->source == SS_FROM_COMPARING)
        return ss_format(pool, "%+.1f%%", 100 * value);
    if (ss_equal(row->header->names.items[place], ss_keys[SS_KEY_NIC_BANDWIDTH].path))
        return ss_format(pool, "%.4g Gb/s", 8 * value / 1e9); /* as NICs are sold */
    if (heading->column == SS_COLUMN_MFU || heading->column == SS_COLUMN_GOODPUT)
        return ss_format(pool, "%.1f%%", 100 * value);
    bool is_count = heading->source == SS_FROM_KEY || heading->column < SS_COLUMN_TIME ||
                    heading->column == SS_COLUMN_SLOWEST_RANK ||
                    heading->column == SS_COLUMN_STEPS || heading->column == SS_COLUMN_SEQ_LEN;
    if (heading->unit == SS_PLAIN && is_count)
        return cell;
    if (heading->column >= SS_COLUMN_PERF_TOTAL_VARIATION &&
        heading->column <= SS_COLUMN_DDR_MAX_OVER_MEAN)
        return ss_format(pool, "%.2f", value);
    return ss_format(pool, "%s", ss_human(value, heading->unit).text);
}
