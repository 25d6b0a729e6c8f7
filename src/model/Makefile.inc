libsimshard_a_SOURCES += \
	src/model/constants.c \
	src/model/constants.h \
	src/model/convnet.c \
	src/model/convnet.h \
	src/model/kernels.c \
	src/model/kernels.h \
	src/model/layer_costs.c \
	src/model/layer_costs.h \
	src/model/params.c \
	src/model/params.h \
	src/model/transformer.c \
	src/model/transformer.h \
	src/model/constants.def
