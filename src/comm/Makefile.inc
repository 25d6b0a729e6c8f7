libsimshard_a_SOURCES += \
	src/comm/all_to_all.c \
	src/comm/comm.c \
	src/comm/comm.h \
	src/comm/group.h \
	src/comm/known_traces.c \
	src/comm/nccl.c \
	src/comm/price.c \
	src/comm/price.h \
	src/comm/ring_traffic.c \
	src/comm/rings.c \
	src/comm/rings.h \
	src/comm/traffic.c \
	src/comm/traffic.h \
	src/comm/window.h
