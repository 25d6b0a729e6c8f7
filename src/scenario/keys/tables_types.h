/* The types that tables.def names. A part of key_types.h, whose macros it uses. */

/* After `auto` come the abbreviations of TorchRec's planner, in the same order. */
static const ss_type sharding = {WORDS("data_parallel", "table_wise", "row_wise", "column_wise",
                                       "table_row_wise", "table_column_wise", "grid_shard", "auto",
                                       "DP", "TW", "RW", "CW", "TWRW", "TWCW", "GRID")};
/* After `dense` come the kernels of inference, which keep a table where the first three do. */
static const ss_type kernel = {WORDS("fused", "fused_uvm", "fused_uvm_caching", "dense", "quant",
                                     "quant_uvm", "quant_uvm_caching")};
static const ss_type table_dtype = {
    WORDS("fp64", "fp32", "fp16", "bf16", "fp8", "int8", "uint8", "int4", "int2")};
static const ss_type pooling = {WORDS("sum", "mean"), REAL(0, 1e6)};
static const ss_type pooling_factors = {REAL(0, 1e6), LIST(amount, 1, 1024)};
static const ss_type feature_count = {WHOLE(1, 1024)};
static const ss_type feature_names = {.text = true, LIST(text, 0, 1024)};
static const ss_type any_number = {REAL(-1e18, 1e18)};

/* tables_fields.c says which of these mean the same, and which act. */
static const ss_type table = {FIELDS(
    OPTIONAL("name", text), OPTIONAL("rows", extent), OPTIONAL("dim", width),
    OPTIONAL("pooling", pooling), OPTIONAL("sharding", sharding), OPTIONAL("kernel", kernel),
    OPTIONAL("min_width", width), OPTIONAL("cache_ratio", fraction), OPTIONAL("dtype", table_dtype),
    OPTIONAL("features", feature_count),
    /* TorchRec's */
    OPTIONAL("num_embeddings", extent), OPTIONAL("hash_size", extent),
    OPTIONAL("embedding_dim", width), OPTIONAL("emb_dim", width),
    OPTIONAL("pooling_factor", pooling_factors), OPTIONAL("pooling_factors", pooling_factors),
    OPTIONAL("sharding_type", sharding), OPTIONAL("compute_kernel", kernel),
    OPTIONAL("min_partition", width), OPTIONAL("caching_ratio", fraction),
    OPTIONAL("cache_load_factor", fraction), OPTIONAL("data_type", table_dtype),
    OPTIONAL("feature_names", feature_names),
    /* The rest of its EmbeddingBagConfig */
    OPTIONAL("weight_init_min", any_number), OPTIONAL("weight_init_max", any_number),
    OPTIONAL("init_fn", text), OPTIONAL("need_pos", flag), OPTIONAL("input_dim", any_number),
    OPTIONAL("num_embeddings_post_pruning", any_number), OPTIONAL("total_num_buckets", any_number),
    OPTIONAL("use_virtual_table", flag), OPTIONAL("virtual_table_eviction_policy", text),
    OPTIONAL("enable_embedding_update", flag))};
static const ss_type tables = {.text = true, LIST(table, 1, SS_MAX_LAYERS)};
static const ss_type widths = {LIST(width, 0, 1024)};
static const ss_type bottom_widths = {LIST(width, 2, 1024)};
