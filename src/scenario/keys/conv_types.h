/* The types that conv.def names. A part of key_types.h, whose macros it uses. */
static const ss_type layer_op = {WORDS("conv", "pool", "norm", "relu")};
static const ss_type window_side = {WHOLE(1, 1024)};
static const ss_type window = {WHOLE(1, 1024), LIST(window_side, 1, 3)};
static const ss_type margin = {WHOLE(0, 1024), LIST(few, 1, 3)};
static const ss_type layer = {WORDS("pool", "norm", "relu"),
                              FIELDS(REQUIRED("op", layer_op), OPTIONAL("out_channels", width),
                                     OPTIONAL("kernel", window), OPTIONAL("stride", window),
                                     OPTIONAL("padding", margin), OPTIONAL("dilation", window),
                                     OPTIONAL("groups", width), OPTIONAL("periodic", flag),
                                     OPTIONAL("transposed", flag), OPTIONAL("bias", flag))};
static const ss_type layers = {WHOLE(1, SS_MAX_LAYERS), LIST(layer, 1, SS_MAX_LAYERS)};
static const ss_type conv_input = {LIST(width, 3, 5)};
