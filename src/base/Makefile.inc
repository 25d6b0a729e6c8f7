libsimshard_a_SOURCES += \
	src/base/buffer.c \
	src/base/buffer.h \
	src/base/checked.h \
	src/base/child.c \
	src/base/child.h \
	src/base/error.c \
	src/base/error.h \
	src/base/heap.c \
	src/base/heap.h \
	src/base/map.c \
	src/base/map.h \
	src/base/pool.c \
	src/base/pool.h \
	src/base/units.c \
	src/base/units.h
