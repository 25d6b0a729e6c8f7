/* The types that conv.def names. A part of key_types.h, whose macros it uses. */
#define PLAIN_LAYERS \
    "pool", "norm", "relu", "upsample", "global_pool", "save", "swap", "join", "add"
static const ss_type layer_op = {WORDS("conv", PLAIN_LAYERS)};
static const ss_type window_side = {WHOLE(1, 1024)};
static const ss_type window = {WHOLE(1, 1024), LIST(window_side, 1, 3)};
static const ss_type margin = {WORDS("same", "valid"), WHOLE(0, 1024), LIST(few, 1, 3)};
static const ss_type flag_per_extent = {.flag = true, LIST(flag, 1, 3)};
static const ss_type layer = {
    WORDS(PLAIN_LAYERS),
    FIELDS(REQUIRED("op", layer_op), OPTIONAL("out_channels", width), OPTIONAL("kernel", window),
           OPTIONAL("stride", window), OPTIONAL("padding", margin), OPTIONAL("dilation", window),
           OPTIONAL("groups", width), OPTIONAL("periodic", flag_per_extent),
           OPTIONAL("transposed", flag), OPTIONAL("bias", flag), OPTIONAL("scale_factor", window))};
static const ss_type layers = {WHOLE(1, SS_MAX_LAYERS), LIST(layer, 1, SS_MAX_LAYERS)};
static const ss_type conv_input = {LIST(width, 3, 5)};
static const ss_type level_width = {WHOLE(1, 1 << 16)};
static const ss_type level_widths = {WHOLE(1, 1 << 16), LIST(level_width, 1, 15)};
