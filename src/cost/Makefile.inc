libsimshard_a_SOURCES += \
	src/cost/compute.def \
	src/cost/constants.c \
	src/cost/constants.def \
	src/cost/constants.h \
	src/cost/kernels.c \
	src/cost/kernels.h \
	src/cost/network.def \
	src/cost/ranges.def \
	src/cost/work.c \
	src/cost/work.h
