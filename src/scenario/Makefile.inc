libsimshard_a_SOURCES += \
	src/scenario/catalog.c \
	src/scenario/catalog.h \
	src/scenario/grid.c \
	src/scenario/grid.h \
	src/scenario/idle_keys.c \
	src/scenario/idle_keys.h \
	src/scenario/input_hash.c \
	src/scenario/input_hash.h \
	src/scenario/key_types.h \
	src/scenario/key_types_platform.h \
	src/scenario/keys.c \
	src/scenario/keys.def \
	src/scenario/keys.h \
	src/scenario/resolve.c \
	src/scenario/review.c \
	src/scenario/scenario.c \
	src/scenario/scenario.h \
	src/scenario/schema.c \
	src/scenario/schema.h \
	src/scenario/spellings.c \
	src/scenario/spellings.h \
	src/scenario/study.c \
	src/scenario/study.h \
	src/scenario/type.c \
	src/scenario/type.h
