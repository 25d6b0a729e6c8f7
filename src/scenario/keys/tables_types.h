/* The types that tables.def names. A part of key_types.h, whose macros it uses. */
static const ss_type sharding = {WORDS("data_parallel", "table_wise", "row_wise", "column_wise",
                                       "table_row_wise", "table_column_wise", "grid_shard",
                                       "auto")};
static const ss_type kernel = {WORDS("fused", "fused_uvm", "fused_uvm_caching", "dense")};
static const ss_type table = {
    FIELDS(OPTIONAL("name", text), REQUIRED("rows", extent), REQUIRED("dim", width),
           OPTIONAL("pooling", amount), OPTIONAL("sharding", sharding), OPTIONAL("kernel", kernel),
           OPTIONAL("min_width", width), OPTIONAL("cache_ratio", fraction))};
static const ss_type tables = {.text = true, LIST(table, 1, SS_MAX_LAYERS)};
static const ss_type widths = {LIST(width, 0, 1024)};
static const ss_type bottom_widths = {LIST(width, 2, 1024)};
